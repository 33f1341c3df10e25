// Choosing an automaton's features and states from what the robot and the library offer.

import { $, html, rebuild } from "./dom.js";
import { editOrders, enteredOrders, paintOrders } from "./orders.js";
import { changeLibrary, chooseAutomaton, definition, leaveLesson, library, written } from "./shelf.js";
import { paint, paints, showView } from "./state.js";

const TARGETS = [$("first-target"), $("second-target")];

let isNew = true;

class Chooser {
  chosen = [];
  #chosenRow = html("div", { class: "row chosen" });
  #offeredRow = html("div", { class: "row scroll" });
  #filter = html("input", { placeholder: "Filter, or type one and press Enter", oninput: paint });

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

// Beyond two targets, the last is repeated, to show how such a name is typed.
const withTargets = (name, count) => written(name, Array.from({ length: count }, (_, place) => TARGETS[Math.min(place, 1)].value));

function edit(automaton) {
  leaveLesson();
  isNew = !automaton;
  $("title").value = automaton ? written(automaton.name, automaton.parameters) : "";
  $("title").disabled = !isNew;
  $("one-shot").checked = Boolean(automaton?.one_shot);
  features.chosen = automaton?.features.map(({ name }) => name) ?? [];
  states.chosen = automaton?.states.slice(1).filter((name) => !Object.hasOwn(automaton.orders ?? {}, name)) ?? [];
  $("controller").checked = Boolean(automaton?.orders);
  editOrders(automaton?.orders ?? {});
  showView("define");
  $("title").focus();
}

$("new").onclick = () => edit(null);
$("edit").onclick = () => edit(definition());
$("cancel").onclick = () => showView("teach");
for (const control of [$("title"), $("controller"), ...TARGETS]) control.oninput = paint;
$("define").onclick = async () => {
  const orders = $("controller").checked ? enteredOrders() : null;
  if (orders === undefined) return;
  const defined = await changeLibrary("define", {
    title: $("title").value,
    features: features.chosen,
    states: states.chosen,
    one_shot: $("one-shot").checked,
    orders,
    new: isNew,
  });
  if (!defined) return;
  chooseAutomaton(defined.name);
  showView("teach");
};

paints("define", () => {
  if (!library.value) return;
  const { offer, automata } = library.value;
  const [title, parameters = ""] = $("title").value.split(/[()]/);
  paintTargets([...new Set([...parameters.split(",").map((each) => each.trim()).filter(Boolean), ...offer.targets])]);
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
