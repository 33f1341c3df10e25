// Looking after the library: renaming, deleting, restoring and merging.

import { $, html, rebuild } from "./dom.js";
import { changeLibrary, leaveLesson, library } from "./shelf.js";
import { paints } from "./state.js";

const change = (action, args) => Promise.resolve(leaveLesson()).then(() => changeLibrary(action, args));
const onEnter = (action) => (event) => event.key === "Enter" && !event.repeat && action();
const button = (label, name, onclick) => html("button", { "aria-label": `${label} ${name}`, onclick }, label);
const row = (kind, ...cells) => html("tr", { class: kind }, cells.map((cell) => html("td", {}, cell)));

function keptRow({ name, samples, unsaved }) {
  const rename = () => change("rename", { name, new_name: input.value });
  const input = html("input", { value: name, "aria-label": `Name of ${name}`, maxlength: 200, onkeydown: onEnter(rename) });
  const buttons = [button("Rename", name, rename), " ", button("Delete", name, () => change("delete", { name }))];
  return row("", input, samples, unsaved ? "changed" : "saved", buttons);
}

const deletedRow = (name) => row("off", name, "", "deleted", button("Restore", name, () => change("undelete", { name })));

const merge = () => change("merge", { path: $("merge-path").value });
$("merge").onclick = merge;
$("merge-path").onkeydown = onEnter(merge);

paints("library", () => {
  library.follow("automata");
  const { automata = [], deleted = [] } = library.value ?? {};
  rebuild($("library-rows"), [automata, deleted], () => [automata.map(keptRow), deleted.map(deletedRow)]);
});
