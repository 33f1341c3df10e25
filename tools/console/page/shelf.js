// The library: which automaton is being taught, with which targets, and saving and sending it.

import { $, html, rebuild, write } from "./dom.js";
import { bind } from "./keys.js";
import { Fetched, act, ask, say, surroundings } from "./link.js";
import { isLive, isPupil, paint, paints, remember, remembered, state } from "./state.js";

export const library = new Fetched({ shared: true });
const detail = new Fetched({ shared: true });
const bindings = new Map(remembered("bindings", []));
let chosen = remembered("automaton", null);

export const written = (name, targets) => (targets.length ? `${name}(${targets.join(", ")})` : name);

export function definition() {
  const automata = library.value?.automata ?? [];
  return automata.find(({ name }) => name === chosen) ?? automata[0];
}

function boundTo(parameter) {
  const targets = library.value.offer.targets;
  return targets.includes(bindings.get(parameter)) ? bindings.get(parameter) : targets[0];
}

export const root = () => definition() && written(definition().name, definition().parameters.map(boundTo));

// Its graph, rules and samples.
export const taught = () => (detail.value && detail.value.graph.root === definition()?.name ? detail.value : null);

// The robot whose features are sampled: for a controller the one that runs it, and else the one on show.
export const pupil = () => (isPupil(state.robot) && state.robots.find(({ name }) => name === state.lesson.leader)) || state.robot;

// Its report, if this tab is teaching it the chosen automaton.
export function lesson() {
  const robot = pupil();
  const report = isLive(robot) && robot.status.lesson;
  return report && report.root === root() && isPupil(robot) && state.lesson.root === root() ? report : null;
}

export function startLesson() {
  const level = definition().orders ? Number($("level").value) : null;
  act("start_lesson", { root: root(), everyone: $("teach-everyone").checked, level });
}

// The names of the groups that a player stands in, below the whole team; or undefined.
function groupsOf(player, group) {
  for (const [name, member] of Object.entries(group)) {
    if (member === player) return [];
    const below = typeof member === "object" && groupsOf(player, member);
    if (below) return [name, ...below];
  }
}

export async function changeLibrary(action, args, robot) {
  const result = await act(action, args, robot);
  if (state.lesson) ask("review").catch((error) => say(error.message, true));
  library.refresh();
  detail.refresh();
  return result;
}

// A lesson must not carry on out of sight, or with a definition that has changed.
export function leaveLesson() {
  if (state.lesson) return act("end_lesson");
}

export function chooseAutomaton(name) {
  leaveLesson();
  remember("automaton", (chosen = name));
  paint();
}

function binding(parameter) {
  const onchange = (event) => {
    leaveLesson();
    remember("bindings", [...bindings.set(parameter, event.target.value)]);
  };
  const options = library.value.offer.targets.map((each) => new Option(each, each, false, each === boundTo(parameter)));
  return html("label", {}, `${parameter} is `, html("select", { onchange }, options));
}

$("automata").onchange = (event) => chooseAutomaton(event.target.value);
$("level").onchange = leaveLesson;
$("send").onclick = () => act("send", { root: root(), everyone: $("teach-everyone").checked });
$("roll-back").onclick = () => act("roll_back", { everyone: $("teach-everyone").checked || Boolean(definition()?.orders) });
bind("teach", "s", () => definition() && changeLibrary("save", { name: definition().name }));
bind("teach", "u", () => definition() && changeLibrary("undo_samples", { name: definition().name }));
// The command line may have changed the library meanwhile.
addEventListener("focus", () => [library, detail].forEach((each) => each.refresh()));

paints("teach define", () => {
  library.follow("automata");
  const current = definition();
  if (current) detail.follow("automaton", { name: current.name });
  const automata = library.value?.automata ?? [];
  rebuild($("automata"), [automata.map(({ name, parameters }) => [name, parameters]), current?.name], () =>
    automata.map(({ name, parameters }) => new Option(written(name, parameters), name, false, name === current.name)),
  );
  rebuild($("bindings"), [current?.parameters, library.value?.offer.targets], () => current?.parameters.map(binding) ?? []);
  const around = surroundings();
  const groups = ["the whole team", ...(around ? groupsOf(around.player, around.formation) : [])];
  rebuild($("level"), groups, () => groups.map((name, level) => new Option(name, level)));
  $("level-label").hidden = !current?.orders || groups.length < 2;
  $("teach-everyone").parentElement.hidden = Boolean(current?.orders); // a controller is always for the team
  $("automata").hidden = !current;
  $("new").classList.toggle("primary", !current);
  for (const id of ["edit", "save", "send"]) $(id).disabled = !current;
  const problem = library.problem || detail.problem;
  write($("saved"), problem || (current ? (current.unsaved ? "changed since it was saved" : "saved") : ""));
  $("saved").classList.toggle("warning", Boolean(problem));
});
