// A lesson: demonstrating states, letting the automaton try, and the rules and samples that result.

import { STATE_KEYS } from "./controls.js";
import { $, html, rebuild, watcher, write } from "./dom.js";
import { activePath } from "./hierarchy.js";
import { bind } from "./keys.js";
import { act, say } from "./link.js";
import { changeLibrary, definition, leaveLesson, lesson, pupil, root, startLesson, taught } from "./shelf.js";
import { isLive, isPupil, paint, paints, state } from "./state.js";

const MODES = { show: "you show it", try: "it tries", pause: "paused" };

const isAnotherLesson = watcher();
let explained = null; // a rule, whose samples are marked
let cursor = null; // for arrows and Enter

// Gives the answer, or undefined.
const teach = (action, args, how = act) => (lesson() ? how(action, args, pupil()) : say("Start the lesson first.", true));
const pick = (picked) => picked !== undefined && teach("pick", { state: picked }, changeLibrary);

function explain(rule) {
  explained = rule;
  paint();
}

bind("teach", [...STATE_KEYS], (key) => pick(definition()?.states[STATE_KEYS.indexOf(key)]));
bind("teach", ["arrowup", "arrowdown"], (key) => {
  const count = definition()?.states.length ?? 1;
  cursor = ((cursor ?? 0) + (key === "arrowdown" ? 1 : count - 1)) % count;
});
bind("teach", "enter", () => cursor !== null && pick(definition().states[cursor]));
bind("teach", "l", () => teach("try_out"));
bind("teach", "p", () => teach("pause"));
bind("teach", "backspace", () => teach("overrule"));
bind("teach", "?", () => teach("ask"));
bind("teach", [",", "."], (key) => teach("nudge_pick", { steps: key === "." ? 1 : -1 }, changeLibrary));
bind("teach", "w", async () => explain(await teach("why")));
bind("teach", "r", () => changeLibrary("retire"));
$("start-lesson").onclick = () => (lesson() ? leaveLesson() : startLesson());

function advice(report) {
  if (!definition()) return "The library is empty. Press New to define an automaton.";
  if (!report) return `Starting the lesson takes the ${definition().orders ? "whole group" : "robot"} over.`;
  if (report.error) return report.error;
  if (state.robots.some((robot) => isPupil(robot) && !robot.mine)) return "Press T to take over and carry on.";
  if (report.leads === false) return "The robots are agreeing on which runs the controller.";
  if (state.lesson.question) return state.lesson.question;
  const lost = state.status?.automata?.unfamiliar.find(({ age }) => age < 1);
  if (lost) return `${lost.automaton} was never shown this in ${lost.state}. Pick a state to show it.`;
  if (report.mode === "pause") return "Picks are recorded, but the robot stands.";
  return report.mode === "try" ? "Pick a state to correct it." : "Pick each state at the moment when it should begin.";
}

function valueInWords(value) {
  if (value === undefined) return "";
  return typeof value === "number" && !Number.isInteger(value) ? value.toFixed(2) : String(value ?? "missing");
}

function paintPast(report, features) {
  const transitions = report?.transitions ?? [];
  const inWords = (values) => features.map(({ name }, place) => `${name} ${valueInWords(values[place])}`).join(", ");
  rebuild($("went"), transitions, () =>
    transitions.map(({ state: from, to, values }) => html("li", {}, `${from} → ${to}: ${inWords(values)}`)),
  );
  const { strip = [], strip_place: chosen } = (report && state.lesson) || {};
  rebuild($("strip"), [strip, chosen], () =>
    strip.map((title, place) =>
      html("button", { title, "aria-current": place === chosen, onclick: () => teach("move_pick", { place }, changeLibrary) }),
    ),
  );
  write($("strip-moment"), strip.length ? `Last pick: ${strip[chosen]}. Late? Click the moment you meant. The comma key steps back.` : "");
}

function paintLesson() {
  const [report, states] = [lesson(), definition()?.states ?? []];
  const playing = isLive(state.robot) && state.status.driver === "behaviour" ? activePath() : [];
  const now = report && pupil().mine ? report.state : new Map(playing).get(definition()?.name);
  // The robot's values belong to the features that it was given, even if the library's have changed since.
  const features = (report ? state.lesson : definition())?.features ?? [];
  rebuild($("lesson-states"), states, () =>
    states.map((name, place) =>
      html("button", { onclick: () => pick(name) }, STATE_KEYS[place] && html("kbd", {}, STATE_KEYS[place].toUpperCase()), ` ${name}`),
    ),
  );
  [...$("lesson-states").children].forEach((button, place) => {
    button.ariaCurrent = states[place] === now;
    button.disabled = !report;
    button.classList.toggle("cursor", place === cursor);
  });
  rebuild($("features"), [features, report?.values], () =>
    features.map(({ name }, place) => [html("dt", {}, name), html("dd", {}, valueInWords(report?.values?.[place]))]),
  );
  paintPast(report, features);
  write($("lesson-mode"), (report && pupil().mine && MODES[report.mode]) || "");
  write($("start-lesson"), report ? "End lesson" : "Start lesson");
  $("start-lesson").classList.toggle("primary", !report);
  $("start-lesson").disabled = !definition();
  for (const button of $("lesson-keys").children) button.disabled = !report;
  $("overrule").disabled = !report?.transition;
  $("overrule").ariaPressed = Boolean(state.lesson?.overruling);
  $("pause").ariaPressed = report?.mode === "pause";
  $("retire").hidden = !state.lesson?.contradicted.length;
  write($("advice"), advice(report));
}

function sampleRow({ id, from, values, to, active }) {
  const onclick = () => changeLibrary("set_samples", { name: definition().name, ids: [id], active: !active });
  return html(
    "tr", { class: active ? "" : "off", "aria-current": Boolean(explained?.samples.includes(id)) },
    [id, from, ...values, to === from ? "stay" : to].map((cell) => html("td", {}, cell)),
    html("td", {}, html("button", { onclick }, active ? "Retire" : "Restore")),
  );
}

function paintLearned() {
  const { rules = [], samples = [], count = 0 } = taught() ?? {};
  write($("sample-count"), `${count} in use`);
  rebuild($("rules"), [rules, explained], () =>
    rules.map((rule) =>
      html("li", { "aria-current": rule.words === explained?.words, tabindex: 0, onclick: () => explain(rule) }, rule.words.replace("->", "→")),
    ),
  );
  const headings = ["No.", "In", ...(definition()?.features.map(({ name }) => name) ?? []), "To", ""];
  rebuild($("samples"), [samples, explained], () => samples.length ? [
    html("thead", {}, html("tr", {}, headings.map((heading) => html("th", {}, heading)))),
    html("tbody", {}, samples.map(sampleRow)),
  ] : []);
}

paints("teach", () => {
  if (isAnotherLesson(state.robot.name, root())) explained = cursor = null;
  paintLesson();
  paintLearned();
});
