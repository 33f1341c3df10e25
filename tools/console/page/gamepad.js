// A gamepad with the standard layout. Its buttons press keys, and its sticks walk and look.

import { press } from "./keys.js";

const BUTTONS = {
  1: "escape", 0: "enter", 2: "t", 3: "g", 4: "1", 5: "2", 7: "3", 8: "u", 9: "p",
  12: "arrowup", 13: "arrowdown", 14: "arrowleft", 15: "arrowright",
};
const DEAD_ZONE = 0.2;
export const CENTRED = [0, 0, 0, 0, 0];

let wasPressed = null;
let centred = false; // a stick that is leant on, or sticks, counts only once it has been let go

export function distrustSticks() {
  centred = false;
}

// Gives the sticks as -1 to 1: forward, left, turn left, look left, look down.
export function readGamepad(mayPress) {
  const pad = navigator.getGamepads().find((each) => each?.mapping === "standard");
  if (!pad) {
    wasPressed = null;
    centred = false;
    return CENTRED;
  }
  const before = wasPressed;
  wasPressed = pad.buttons.map((button) => button.pressed);
  const pressed = Object.keys(BUTTONS).filter((number) => wasPressed[number] && !before?.[number]);
  const keys = pressed.map((number) => BUTTONS[number]);
  if (keys.includes("escape")) press("escape");
  else if (mayPress && before) keys.forEach(press); // the press that wakes a pad means nothing
  const live = (axis) => (Math.sign(axis) * Math.max(0, Math.abs(axis) - DEAD_ZONE)) / (1 - DEAD_ZONE);
  const sticks = [-pad.axes[1], -pad.axes[0], -pad.axes[2], 0, pad.axes[3]].map(live);
  centred ||= sticks.every((stick) => stick === 0);
  return centred ? sticks : CENTRED;
}
