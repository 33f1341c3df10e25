// Keeps the page up to date with the console. Each import brings one part of the page to life.

import "./robots.js";
import "./camera.js";
import "./field.js";
import "./decision.js";
import "./hierarchy.js";
import "./corrections.js";
import "./teach.js";
import "./library.js";
import "./ball.js";
import "./colours.js";
import "./replay.js";
import "./match.js";
import { nextFrame, pause } from "./dom.js";
import { release } from "./driving.js";
import { resumeEditing } from "./editor.js";
import { resendStop } from "./keys.js";
import { ask, connect, refusal, say } from "./link.js";
import { isLive, paint, paints, showView, state } from "./state.js";

const SILENCE = 1500; // ms after which the page no longer claims to know who drives
const VIEW_PERIOD = 40; // ms at the least, however many robots report

const sections = document.querySelectorAll("main section");
const tabs = document.querySelectorAll("nav button");
for (const section of sections) section.style.gridArea = section.id;
for (const tab of tabs) {
  tab.onclick = () => {
    say("");
    if (!(tab.dataset.view === "teach" && resumeEditing())) showView(tab.dataset.view);
  };
}

paints(null, () => {
  document.querySelector("main").dataset.view = state.view;
  for (const section of sections) section.hidden = !section.dataset.views.split(" ").includes(state.view);
  document.querySelector("main").inert = !state.connected;
  for (const button of document.querySelectorAll("#banner button:not(#stop)")) button.disabled = !state.connected;
  document.body.classList.toggle("unlinked", !isLive(state.robot));
  const shown = state.view === "define" ? "teach" : state.view;
  for (const tab of tabs) tab.ariaPressed = tab.dataset.view === shown;
});

function lose() {
  if (state.connected) {
    say("");
    release(); // a key that is still held must not move the robot once the console answers again
  }
  state.connected = false;
  paint();
}

async function see() {
  const silence = setTimeout(lose, SILENCE);
  const view = await ask("see").finally(() => clearTimeout(silence));
  Object.assign(state, view, { connected: true });
  paint();
}

for (;;) {
  try {
    await connect();
    Object.assign(state, { setup: await ask("hello"), refusal: "" });
    resendStop();
    if (state.view === "match" && !state.setup.match) showView("play");
    for (;;) {
      await Promise.all([see(), pause(VIEW_PERIOD)]);
      await nextFrame();
    }
  } catch {
    lose();
    state.refusal = await refusal();
    paint();
    await pause(1000);
  }
}
