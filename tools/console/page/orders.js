// A controller's orders as a table: a row for each state, and a column for each member.

import { $, html, rebuild } from "./dom.js";
import { surroundings } from "./link.js";
import { paint } from "./state.js";

let rows = []; // each has a state's name, and a map from member to behaviour
let edits = 0;

const membersOf = (group) =>
  Object.entries(group).flatMap(([name, member]) => [name, ...(typeof member === "object" ? membersOf(member) : [])]);

function addRow() {
  rows.push({ name: "", order: new Map() });
  paint();
}
$("add-order").onclick = addRow;

// As pairs of state and order, which may be unfinished.
export const typedOrders = () => rows.filter(({ name, order }) => name || order.size).map(({ name, order }) => [name, Object.fromEntries(order)]);

export function editOrders(orders) {
  rows = orders.map(([name, order]) => ({ name, order: new Map(Object.entries(order)) }));
  edits++;
  addRow();
}

// Gives the `orders`, or a `mistake` if something that was typed would be lost.
export function enteredOrders() {
  const entered = rows
    .map(({ name, order }) => [name.trim(), [...order].filter(([, behaviour]) => behaviour.trim())])
    .filter(([name, order]) => name || order.length);
  const names = entered.map(([name]) => name);
  if (!names.length) return { mistake: "Give the controller a state with orders." };
  if (names.includes("") || new Set(names).size < names.length) return { mistake: "Give each state a name of its own." };
  return { orders: Object.fromEntries(entered.map(([name, order]) => [name, Object.fromEntries(order)])) };
}

export function paintOrders(behaviours) {
  const used = rows.flatMap(({ order }) => [...order.keys()]);
  const members = [...new Set(["all", "nearest", ...membersOf(surroundings()?.formation ?? {}), ...used])];
  const cell = (label, value, store, list) =>
    html("td", {}, html("input", { "aria-label": label, value, list, oninput: (event) => store(event.target.value) }));
  rebuild($("behaviours"), behaviours, () => behaviours.map((name) => new Option(name)));
  rebuild($("orders-table"), [edits, rows.length, members], () => [
    html("tr", {}, ["State", ...members].map((heading) => html("th", {}, heading))),
    rows.map((row) =>
      html(
        "tr", {},
        cell("state", row.name, (name) => (row.name = name)),
        members.map((member) => cell(member, row.order.get(member), (text) => row.order.set(member, text), "behaviours")),
      ),
    ),
  ]);
}
