// Keeps the page up to date with the console. Each import brings one part of the page to life.

import "./robots.js";
import "./camera.js";
import "./field.js";
import "./decision.js";
import "./hierarchy.js";
import "./corrections.js";
import "./teach.js";
import "./editor.js";
import "./ball.js";
import "./colours.js";
import "./replay.js";
import { nextFrame, pause } from "./dom.js";
import { ask, connect, say } from "./link.js";
import { paint, paints, showView, state } from "./state.js";

const SILENCE = 2000; // ms after which the page no longer claims to know who drives
const VIEW_PERIOD = 40; // ms at the least, however many robots report

const sections = document.querySelectorAll("section");
const tabs = document.querySelectorAll("nav button");
for (const section of sections) section.style.gridArea = section.id;
for (const tab of tabs) {
  tab.onclick = () => {
    say("");
    showView(tab.dataset.view);
  };
}

paints(null, () => {
  document.querySelector("main").dataset.view = state.view;
  for (const section of sections) section.hidden = !section.dataset.views.split(" ").includes(state.view);
  const shown = state.view === "define" ? "teach" : state.view;
  for (const tab of tabs) tab.ariaPressed = tab.dataset.view === shown;
});

function lose() {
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
    state.setup = await ask("hello");
    for (;;) {
      await Promise.all([see(), pause(VIEW_PERIOD)]);
      await nextFrame();
    }
  } catch {
    lose();
    await pause(1000);
  }
}
