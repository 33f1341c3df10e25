// One meaning for each key in each view. Buttons with `data-key` and the gamepad press keys too.

import { $, watcher, write } from "./dom.js";
import { ask, say } from "./link.js";
import { paint, state } from "./state.js";

export const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const TYPING_VIEWS = ["define", "library"]; // where a stray letter must start nothing
const STOP_PATIENCE = 500, STOP_LASTS = 60000, DOUBLE_PRESS = 400; // ms

const bindings = [];
const down = new Map(); // what each physical key meant when it went down
export const holding = new EventTarget();
const isElsewhere = watcher();
let enteredAt = 0, stoppedAt = 0;
let byPointer = false; // whether the pointer was used last, rather than a key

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

function stopUnheard(unheard) {
  state.stopUnheard = unheard;
  paint();
}

function stop() {
  const late = setTimeout(stopUnheard, STOP_PATIENCE, true);
  say("");
  ask("stop")
    .finally(() => clearTimeout(late))
    .then(() => stopUnheard(false), () => stopUnheard(true));
  letGo();
}

bind(null, [" ", "escape"], () => {
  stoppedAt = performance.now();
  stop();
});

// For a console that answers again. An old stop is dropped, as a forgotten tab must not end a later game.
export function resendStop() {
  if (state.stopUnheard && performance.now() - stoppedAt < STOP_LASTS) stop();
  else state.stopUnheard = false;
}

const isTyping = () => document.activeElement?.matches("input:not([type])");

// Space always stops, so Enter works every control that has the focus.
function enter(event) {
  const { target } = event;
  if (!target.matches("button, [type=checkbox], [tabindex]:not(.scroll)")) return false;
  event.preventDefault();
  // Twice at one place is a double click, even if the first has replaced the control.
  const { top, right } = target.getBoundingClientRect();
  const twice = !isElsewhere(top, right, state.view) && event.timeStamp - enteredAt < DOUBLE_PRESS;
  enteredAt = event.timeStamp;
  if (!event.repeat && !twice) target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  return true;
}

addEventListener("keydown", (event) => {
  const key = event.shiftKey && /^g$/i.test(event.key) ? "shift+g" : event.key.toLowerCase();
  byPointer = false;
  if (key === "escape" || (key === " " && !isTyping())) {
    event.preventDefault(); // Space must not also press the button that has the focus
    if (!event.repeat) press(key);
  } else if (event.ctrlKey || event.metaKey || event.altKey) {
    letGo(); // a shortcut can swallow the release of other keys
  } else if (!(isTyping() || event.defaultPrevented || event.target.matches("select") || (key === "enter" && enter(event)))) {
    if ((event.repeat && !(key in ARROWS)) || TYPING_VIEWS.includes(state.view)) return;
    down.set(event.code, key);
    holding.dispatchEvent(new Event("change"));
    if (press(key)) event.preventDefault();
  }
});

addEventListener("keyup", (event) => {
  if (event.key === " " && !isTyping()) event.preventDefault();
  if (down.delete(event.code)) holding.dispatchEvent(new Event("change"));
});

addEventListener("pointerdown", () => (byPointer = true), true);

addEventListener("click", (event) => {
  // So that Enter keeps its own meaning after a click.
  if (event.detail) event.target.closest("button, [type=checkbox], [tabindex]")?.blur();
  // A double click is one gesture. Its second click would repeat the first, or hit what has taken its place.
  if (event.detail > 1 && !event.target.closest("#stop, input, label")) event.stopImmediatePropagation();
}, true);

addEventListener("click", (event) => {
  const key = event.target.closest("button")?.dataset.key;
  if (key) press(key);
});

// A list that has the focus takes the keys for itself.
addEventListener("change", (event) => byPointer && event.target.matches("select") && event.target.blur());
addEventListener("contextmenu", letGo);

for (const kind of ["focusin", "focusout"]) {
  addEventListener(kind, () => write($("stop-key"), isTyping() ? "Esc" : "Space"));
}
