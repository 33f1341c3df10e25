// What happens on the simulated field: its news, and a match's scoreboard and timeline.

import { $, html, rebuild, watcher, write } from "./dom.js";
import { bind } from "./keys.js";
import { Fetched, act } from "./link.js";
import { openMoment } from "./replay.js";
import { paints, state } from "./state.js";

const NEWS_LASTS = 6000; // ms
const SIDES = "AB";

const timeline = new Fetched({ shared: true });
const isNews = watcher(), isNewSpeed = watcher();
let newsEnds = 0;

const clock = (seconds) => `${seconds < 0 ? "-" : ""}${Math.floor(Math.abs(seconds) / 60)}:${String(Math.abs(seconds) % 60).padStart(2, "0")}`;

const pauseOrPlay = () => act("pause_match", { paused: !state.scene.paused });
$("pause-match").onclick = pauseOrPlay;
$("speed").onchange = () => act("set_speed", { speed: Number($("speed").value) });
bind("match", "p", pauseOrPlay);

function callInWords({ done, paused, stopped, state: phase, set_play: setPlay, kicking, secondary }) {
  if (done) return "full time";
  const call = setPlay === "none" ? "" : `, ${setPlay}${kicking === null ? "" : ` for ${SIDES[kicking]}`}`;
  return `${paused ? "PAUSED · " : ""}${stopped ? "stopped" : phase}${call}${secondary ? ` (${secondary} s)` : ""}`;
}

function paintScoreboard(scene) {
  scene.teams.forEach(({ name, messages, budget }, team) =>
    write($(`team-${team}`), `${SIDES[team]} ${name} · ${messages} messages sent, ${budget} left`),
  );
  write($("score"), scene.teams.map(({ score }) => score).join(":"));
  write($("game-clock"), `half ${scene.half} · ${clock(scene.clock)} · ${callInWords(scene)}`);
  write($("pause-match"), scene.paused ? "Play on" : "Pause");
  if (isNewSpeed(scene.speed)) $("speed").value = scene.speed;
  $("pause-match").disabled = scene.done;
}

paints(null, () => {
  const scene = state.connected ? state.scene : null;
  if (isNews(scene?.news)) newsEnds = performance.now() + NEWS_LASTS;
  write($("news"), (performance.now() < newsEnds && scene?.news?.text) || "");
  $("scoreboard").hidden = !scene?.teams;
  document.querySelector("nav [data-view=match]").hidden = !state.setup?.match;
  if (scene?.teams) paintScoreboard(scene);
});

paints("match", () => {
  timeline.follow("timeline", {}, state.scene.events);
  const events = timeline.value ?? [];
  const own = state.scene.players[state.robot.name].team;
  const row = ({ half, clock: left, words, tick, against }) =>
    html(
      "tr", { class: against === null ? "" : "decided", tabindex: 0, onclick: () => openMoment(tick) },
      html("td", {}, `${half} · ${clock(left)}`),
      html("td", {}, against === own ? `Goal against. ${words}` : words),
    );
  rebuild($("timeline-rows"), [events.length, own], () => events.map(row).reverse());
});
