// Choosing an automaton's features and states from what the robot and the library offer.

import { $, html, rebuild, watcher, write } from "./dom.js";
import { editOrders, enteredOrders, paintOrders, typedOrders } from "./orders.js";
import { changeLibrary, chooseAutomaton, definition, leaveLesson, library, written } from "./shelf.js";
import { paint, paints, remember, remembered, showView } from "./state.js";

const TARGETS = [$("first-target"), $("second-target")];
const SPOT = [$("spot-x"), $("spot-y")];

let isNew = true;
let isEdited = watcher();

class Chooser {
  chosen = [];
  #chosenRow = html("div", { class: "row chosen" });
  #offeredRow = html("div", { class: "row scroll" });
  #filter = html("input", { "aria-label": "Filter", placeholder: "Filter, or type one and press Enter", oninput: paint });

  constructor(element) {
    element.append(this.#chosenRow, this.#filter, this.#offeredRow);
    this.#filter.onkeydown = ({ key, target }) => {
      if (key === "Enter" && target.value.trim()) this.#toggle(target.value.trim());
    };
  }

  #toggle(name, byPointer) {
    this.chosen = this.chosen.includes(name) ? this.chosen.filter((each) => each !== name) : [...this.chosen, name];
    this.#filter.value = "";
    paint();
    if (byPointer) this.#filter.focus(); // what is typed next filters
  }

  paint(offered) {
    const button = (name) =>
      html("button", { "aria-pressed": this.chosen.includes(name), onclick: (event) => this.#toggle(name, event.pointerType === "mouse") }, name);
    const matching = offered.filter((name) => name.toLowerCase().includes(this.#filter.value.trim().toLowerCase()));
    rebuild(this.#chosenRow, this.chosen, () => (this.chosen.length ? this.chosen.map(button) : [html("small", {}, "Click some below.")]));
    rebuild(this.#offeredRow, [matching, this.chosen], () => matching.map(button));
  }
}

const [features, states] = [new Chooser($("choose-features")), new Chooser($("choose-states"))];

function paintTargets(targets) {
  for (const [place, select] of TARGETS.entries()) {
    rebuild(select, targets, () => targets.map((target, number) => new Option(target, target, false, number === place)));
  }
}

// The point of the field that has been typed in, as a target. It is offered first, so that it gets chosen.
const typedSpot = () =>
  SPOT.every((each) => each.value && each.validity.valid) ? [`at ${SPOT.map((each) => each.valueAsNumber).join(" ")} cm`] : [];

// Beyond two targets, the last is repeated, to show how such a name is typed.
const withTargets = (name, count) => written(name, Array.from({ length: count }, (_, place) => TARGETS[Math.min(place, 1)].value));

// All that the coach has entered. It is kept in the browser until Done or Cancel.
const draft = () => ({
  title: $("title").value,
  features: features.chosen,
  states: states.chosen,
  one_shot: $("one-shot").checked,
  orders: $("controller").checked ? typedOrders() : null,
  new: isNew,
});

function fill(entered) {
  isNew = entered.new;
  isEdited = watcher();
  Object.assign($("title"), { value: entered.title, disabled: !isNew });
  $("one-shot").checked = entered.one_shot;
  [features.chosen, states.chosen] = [entered.features, entered.states];
  $("controller").checked = Boolean(entered.orders);
  editOrders(entered.orders ?? []);
  showMistakes({});
}

function showMistakes(mistakes) {
  for (const field of ["title", "orders", "features", "states"]) {
    write($(`${field}-mistake`), mistakes[field] ? `${mistakes[field][0].toUpperCase()}${mistakes[field].slice(1)}` : "");
  }
  $("title").ariaInvalid = Boolean(mistakes.title);
}

function edit(automaton) {
  leaveLesson();
  fill({
    title: automaton ? written(automaton.name, automaton.parameters) : "",
    features: automaton?.features.map(({ name }) => name) ?? [],
    states: automaton?.states.slice(1).filter((name) => !Object.hasOwn(automaton.orders ?? {}, name)) ?? [],
    one_shot: Boolean(automaton?.one_shot),
    orders: automaton?.orders && Object.entries(automaton.orders),
    new: !automaton,
  });
  showView("define");
  $("title").focus();
}

// Teach leads back to an unfinished definition.
export function resumeEditing() {
  const kept = remembered("definition", null);
  if (!kept) return false;
  fill(kept);
  showView("define");
  return true;
}

function close() {
  showView("teach");
  remember("definition", null);
}

$("new").onclick = () => resumeEditing() || edit(null);
$("edit").onclick = () => resumeEditing() || edit(definition());
$("cancel").onclick = close;
$("editor").oninput = paint;
$("define").onclick = async () => {
  const { orders = null, mistake } = $("controller").checked ? enteredOrders() : {};
  const defined = mistake ? { mistakes: { orders: mistake } } : await changeLibrary("define", { ...draft(), orders });
  showMistakes(defined?.mistakes ?? {});
  if (!defined?.name) return;
  chooseAutomaton(defined.name);
  close();
};

paints("define", () => {
  if (isEdited(draft())) remember("definition", draft());
  if (!library.value) return;
  const { offer, automata } = library.value;
  const [title, parameters = ""] = $("title").value.split(/[()]/);
  paintTargets([...new Set([...typedSpot(), ...parameters.split(",").map((each) => each.trim()).filter(Boolean), ...offer.targets])]);
  const spell = (offered) => offered.map(([name, { targets }]) => withTargets(name, targets));
  const call = ({ name, parameters: own }) => withTargets(name, own.length);
  const children = automata.filter(({ name, saved }) => saved && name !== title.trim());
  const skills = spell(Object.entries(offer.skills)).filter((name) => name !== "start");
  const isOwn = (name) => library.value.own_states.includes(name);
  const controls = $("controller").checked;
  $("orders").hidden = !controls;
  if (controls) paintOrders([...children.map(call), ...skills.filter((name) => !isOwn(name))]);
  features.paint(spell(Object.entries(offer.features).filter(([, { shared }]) => shared || !controls)));
  states.paint([
    ...children.filter(({ orders }) => Boolean(orders) === controls).map(call),
    ...skills.filter((name) => isOwn(name) || !controls),
  ]);
});
