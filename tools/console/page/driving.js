// While this tab drives and has the focus, it tells the console what is held. Silence stops the robot.

import { KICK_KEYS, LOOK_KEYS, WALK_KEYS } from "./controls.js";
import { $, write } from "./dom.js";
import { CENTRED, distrustSticks, readGamepad } from "./gamepad.js";
import { bind, heldKeys, holding, letGo } from "./keys.js";
import { act, ask, say } from "./link.js";
import { isLive, isPupil, paint, paints, remember, state } from "./state.js";

const DRIVING_VIEWS = "play corrections colours match";
const PULSE_PERIOD = 50; // ms; an order lasts 250

let sticks = CENTRED;
let focused = true;

export const isAttentive = () => focused && document.hasFocus() && !document.hidden;
const steers = () => DRIVING_VIEWS.includes(state.view);

function pulse() {
  if (!state.robot?.mine || !isLive(state.robot) || !isAttentive()) return;
  const held = steers() ? { keys: heldKeys(), sticks } : { keys: [], sticks: CENTRED };
  ask("hold", { ...held, teaching: state.view === "teach" }).catch((error) => {
    if (error.code !== "late" && !error.message.startsWith("take over")) say(error.message, true);
  });
}

export function release() {
  letGo();
  distrustSticks();
  if (state.robot) ask("release").catch(() => {}); // without a link the robot stops by itself
}

export function chooseRobot(name) {
  if (name === state.robot.name) return;
  const sameLesson = state.view === "teach" && isPupil(state.robot) && isPupil({ name });
  if (!sameLesson) release();
  remember("robot", (state.chosen = name));
  paint();
}

setInterval(() => {
  sticks = readGamepad(isAttentive());
  pulse();
}, PULSE_PERIOD);
holding.addEventListener("change", pulse);

addEventListener("focus", () => (focused = true));
addEventListener("blur", () => {
  focused = false;
  if (state.robot?.mine) say("This tab lost the focus, so the robot was stopped.", true);
  release();
});

bind(null, ["g", "shift+g"], (key) => act("go", { everyone: key !== "g" }));
bind(null, "t", () => {
  distrustSticks();
  act("take_over", { teaching: state.view === "teach" });
});
bind(DRIVING_VIEWS, Object.keys(KICK_KEYS), (key) => act("kick", { strength: KICK_KEYS[key] }));
bind(DRIVING_VIEWS, [...[...WALK_KEYS, ...LOOK_KEYS].join("")], () => state.robot?.mine || say("Press T to take over first.", true));
bind(null, ["[", "]"], (key) => {
  const { robots, robot } = state;
  if (robot) chooseRobot(robots.at((robots.indexOf(robot) + (key === "]" ? 1 : -1)) % robots.length).name);
});

paints(null, () => {
  $("driving-keys").hidden = !(isLive(state.robot) && state.robot.mine && steers());
  write($("kick-advice"), state.robot?.kick ?? "");
});
