// The robot's stored corrections.

import { decisionPoints } from "./decision.js";
import { $, dateInWords, html, rebuild, write } from "./dom.js";
import { bind } from "./keys.js";
import { Fetched, act } from "./link.js";
import { drawSituation } from "./situation.js";
import { paint, paints, state } from "./state.js";

const CHANGES = { active: ["disable", "Disable"], disabled: ["enable", "Enable"], undone: ["enable", "Restore"] };

const list = new Fetched();
let page = 0;
let inspected = null;

const change = (action, args) => act(action, args).then(() => list.refresh());

function inspect(id) {
  inspected = id;
  paint();
}

function row({ id, point, choice, fired, created, misfit, state: standing }, current, inWords) {
  const [action, label] = CHANGES[standing];
  const given = created ? dateInWords(created) : "";
  return html(
    "tr", { class: standing === "active" && !misfit ? "" : "off", "aria-current": id === current?.id, tabindex: 0, onclick: () => inspect(id) },
    [id, point, inWords(point, choice), `${fired}×`, given, misfit && standing === "active" ? "never fires" : standing].map((cell) => html("td", {}, cell)),
    html("td", {}, html("button", { onclick: () => change(action, { ids: [id] }) }, label)),
  );
}

bind("corrections", "u", () => change("undo"));
$("disable-all").onclick = () => change("disable", { ids: null });
$("enable-all").onclick = () => change("enable", { ids: null });
$("older").onclick = () => (page = list.value.page + 1);
$("newer").onclick = () => (page = Math.max(list.value.page - 1, 0));
document.querySelector("[data-view=corrections]").addEventListener("click", () => list.refresh());

paints("corrections", () => {
  list.follow("corrections", { page }, state.status?.corrections, state.status?.decision?.tick);
  const { corrections = [], total = 0, more = false } = list.value ?? {};
  const { direction, inWords } = decisionPoints();
  const current = corrections.find(({ id }) => id === inspected) ?? corrections[0];
  rebuild($("stored-rows"), [corrections, current, direction], () => corrections.map((each) => row(each, current, inWords)));
  write($("stored-count"), `${state.status?.corrections ?? 0} of ${total} in force`);
  write($("stored-note"), list.problem || (list.value && !total ? "None yet. Overrule a decision under Play." : ""));
  $("older").hidden = !more;
  $("newer").hidden = !list.value?.page;
  write($("inspected-choice"), current ? `${current.id}: ${inWords(current.point, current.choice)}` : "");
  write($("inspected-misfit"), current?.misfit ? `It never fires: ${current.misfit}. See touchline corrections adapt.` : "");
  drawSituation($("inspected-fan"), current, { choice: current && current.point === direction ? current.choice : null });
});
