// The behaviour: which automaton uses which, and the states of one, with the active path lit.

import { $, write } from "./dom.js";
import { drawGraph } from "./graph.js";
import { Fetched } from "./link.js";
import { isLive, paint, paints, state } from "./state.js";
import { lesson, taught } from "./shelf.js";

const UNFAMILIAR_FOR = 10; // s

const running = new Fetched();
const history = new Map(); // by automaton: its latest state and the one before
let chosen = null;

function choose(name) {
  chosen = name;
  $("follow").checked = false;
  paint();
}

const nameOf = (call) => call.split(/[(#]/)[0].trim();

// A controller's later states are those of the controllers that it runs as states.
const controllerPath = ({ controller, path }) =>
  controller ? path.map((now, level) => [nameOf(level ? path[level - 1] : controller), now]) : [];

// Pairs of automaton and state, from the top.
export function activePath(hierarchy) {
  const status = isLive(state.robot) ? state.status : null;
  const playing = status?.automata && [...(status.team?.groups ?? []).flatMap(controllerPath), ...status.automata.path];
  if (status?.driver === "behaviour") return playing ?? [["", status.activity]];
  if (state.view !== "teach" || !lesson() || !state.robot.mine) return [];
  return [[hierarchy.root, lesson().state], ...(playing ?? []).filter(([name]) => name !== hierarchy.root)];
}

function paintHierarchy(hierarchy) {
  const path = activePath(hierarchy);
  const [active, graphs] = [new Map(path), new Map(hierarchy.automata)];
  for (const [name, now] of path) {
    if (history.get(name)?.[0] !== now) history.set(name, [now, history.get(name)?.[0]]);
  }
  if ($("follow").checked && path.length) chosen = path.at(-1)[0];
  const shown = graphs.has(chosen) && $("overview").clientWidth ? chosen : hierarchy.root;
  if (hierarchy.overview) {
    const below = new Map(path.slice(1).map(([name], level) => [path[level][0], name]));
    drawGraph($("overview"), hierarchy.overview, {
      boxClass: (name) => `${active.has(name) ? "active" : ""} ${name === shown ? "shown" : ""}`,
      arrowClass: ({ from, to }) => (below.get(from) === to ? "taken" : ""),
      onBox: choose,
    });
  }
  const [now, before] = active.has(shown) ? history.get(shown) : [];
  drawGraph($("states"), graphs.get(shown), {
    boxClass: (name) => (name === now ? "active" : ""),
    arrowClass: ({ from, to }) => (from === now ? "open" : from === before && to === now ? "taken" : ""),
  });
  return graphs.get(shown);
}

$("enlarge").onclick = () => write($("enlarge"), $("hierarchy").classList.toggle("large") ? "Shrink" : "Enlarge");

paints("play teach", () => {
  const teaching = state.view === "teach";
  if (!teaching) running.follow("robot_graph", {}, state.status?.bundle);
  const hierarchy = teaching ? taught()?.graph : running.value;
  $("overview").toggleAttribute("hidden", !hierarchy?.overview);
  $("states").toggleAttribute("hidden", !hierarchy);
  $("follow-label").hidden = !hierarchy?.overview;
  const graph = hierarchy && paintHierarchy(hierarchy);
  const nothing = teaching ? "" : running.problem || (running.loaded ? "This behaviour declares no outline." : "");
  write($("graph-note"), hierarchy ? "" : nothing);
  const recent = state.status?.automata?.unfamiliar.find(({ age }) => age < UNFAMILIAR_FOR);
  const leftOut = graph?.left_out ? `${graph.left_out} arrows are left out` : "";
  write($("unfamiliar"), recent ? `untaught situation: ${recent.automaton}, in ${recent.state}` : leftOut);
});
