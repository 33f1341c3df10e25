// While this tab drives and has the focus, it tells the console what is held. Silence stops the robot.

import { $ } from "./dom.js";
import { distrustSticks, readGamepad } from "./gamepad.js";
import { bind, holding, isHeld, letGo } from "./keys.js";
import { act, ask, say } from "./link.js";
import { isLive, paint, paints, remember, state } from "./state.js";

const DRIVING_VIEWS = "play corrections colours";
const PULSE_PERIOD = 50; // ms; an order lasts 250
const FORWARD = 0.3, BACK = 0.1, SIDEWAYS = 0.1, TURN = 0.6; // the robot cuts these down to what it can do
const GLANCE = 0.06; // rad for each pulse
const AHEAD = [0, 0.35];
const KICKS = { 1: "dribble", 2: "pass", 3: "shot" };

let look = null;
let sticks = [0, 0, 0, 0];
let focused = true;

export const isAttentive = () => focused && document.hasFocus() && !document.hidden;
const steers = () => DRIVING_VIEWS.includes(state.view);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const axis = (more, less, stick = 0) => (steers() ? clamp(isHeld(more) - isHeld(less) + stick, -1, 1) : 0);

function pulse() {
  if (!state.robot?.mine || !isLive(state.robot) || !isAttentive()) return;
  const forward = axis("w", "s", sticks[0]);
  const walk = [
    forward * (forward > 0 ? FORWARD : BACK),
    SIDEWAYS * axis("a", "d", sticks[1]),
    TURN * axis("q", "e", sticks[2]),
  ];
  ask("pulse", { walk, look, teaching: state.view === "teach" }).catch((error) => {
    if (error.code !== "late" && !error.message.startsWith("take over")) say(error.message, true);
  });
}

function glance() {
  const [yaw, pitch] = [axis("j", "l"), axis("k", "i", sticks[3])];
  if (!state.robot?.mine) {
    look = null;
  } else if (yaw || pitch) {
    look ??= AHEAD;
    look = [clamp(look[0] + GLANCE * yaw, -2, 2), clamp(look[1] + GLANCE * pitch, 0, 1.2)];
  }
}

function release() {
  letGo();
  distrustSticks();
  look = null;
  if (state.robot) ask("release").catch(() => {}); // without a link the robot stops by itself
}

export function chooseRobot(name) {
  if (name === state.robot.name) return;
  const sameLesson = state.view === "teach" && state.robot.lesson && state.robots.find((each) => each.name === name).lesson;
  if (!sameLesson) release();
  remember("robot", (state.chosen = name));
  paint();
}

setInterval(() => {
  sticks = readGamepad(isAttentive());
  glance();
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
bind(DRIVING_VIEWS, Object.keys(KICKS), (key) => act("kick", { strength: KICKS[key] }));
bind(DRIVING_VIEWS, [..."wsadqeijkl"], () => state.robot?.mine || say("Press T to take over first.", true));
bind(null, ["[", "]"], (key) => {
  const { robots, robot } = state;
  if (robot) chooseRobot(robots.at((robots.indexOf(robot) + (key === "]" ? 1 : -1)) % robots.length).name);
});

paints(null, () => ($("driving-keys").hidden = !(state.robot?.mine && steers())));
