// One meaning for each key in each view. Buttons with `data-key` and the gamepad press keys too.

import { $, write } from "./dom.js";
import { ask, say } from "./link.js";
import { paint, state } from "./state.js";

const bindings = [];
const down = new Map(); // what each physical key meant when it went down
export const holding = new EventTarget();

export const heldKeys = () => [...down.values()];

export function bind(views, keys, handler) {
  for (const key of [keys].flat()) bindings.push({ views: views?.split(" "), key, handler });
}

export function press(pressed) {
  const binding = bindings.find(({ views, key }) => key === pressed && (!views || views.includes(state.view)));
  binding?.handler(pressed);
  if (binding) paint();
  return Boolean(binding);
}

export function letGo() {
  down.clear();
  holding.dispatchEvent(new Event("change"));
}

bind(null, [" ", "escape"], () => {
  ask("stop").catch(() => say("The stop did NOT reach the console. Use the robot's button.", true));
  letGo();
});

const isTyping = () => document.activeElement?.matches("input:not([type])");

addEventListener("keydown", (event) => {
  const key = event.shiftKey && /^g$/i.test(event.key) ? "shift+g" : event.key.toLowerCase();
  if (key === "escape" || (key === " " && !isTyping())) {
    event.preventDefault(); // Space must not also press the button that has the focus
    if (!event.repeat) press(key);
  } else if (event.ctrlKey || event.metaKey || event.altKey) {
    letGo(); // a shortcut can swallow the release of other keys
  } else if (!isTyping() && !(key === "enter" && event.target.matches("button:focus-visible"))) {
    if (event.repeat && !key.startsWith("arrow")) return;
    down.set(event.code, key);
    holding.dispatchEvent(new Event("change"));
    if (press(key)) event.preventDefault();
  }
});

addEventListener("keyup", (event) => {
  if (event.key === " " && !isTyping()) event.preventDefault();
  if (down.delete(event.code)) holding.dispatchEvent(new Event("change"));
});

addEventListener("click", (event) => {
  const control = event.target.closest("button, input[type=checkbox]");
  if (event.detail) control?.blur(); // so that Enter keeps its own meaning after a click
  if (control?.dataset.key) press(control.dataset.key);
});

// An open list would take the keys for itself.
addEventListener("change", (event) => event.target.matches("select") && event.target.blur());
addEventListener("contextmenu", letGo);

for (const kind of ["focusin", "focusout"]) {
  addEventListener(kind, () => write($("stop-key"), isTyping() ? "Esc" : "Space"));
}
