// The latest decision, and the ways to accept or overrule it. The session keeps what the arrows have picked.

import { ATTEND_PERIOD } from "./controls.js";
import { $, html, rebuild, set, write } from "./dom.js";
import { isAttentive } from "./driving.js";
import { choiceInWords, isDirection } from "./fan.js";
import { ARROWS, bind } from "./keys.js";
import { act, ask } from "./link.js";
import { drawSituation } from "./situation.js";
import { isLive, paints, state } from "./state.js";

const CHOICE_KEYS = "zxcvbnm";
const LEASE = 2000; // ms for which a robot waits after a reminder

let wanted; // whether the robot should hold its decisions
let attended = {}; // the robot that last confirmed that it will, and when it was asked

// Given a decision on named features, only its own point is offered.
export function decisionPoints(decision) {
  const all = state.robot?.choices ?? [];
  if (decision?.features) {
    const { point } = decision;
    return { others: (new Map(all).get(point) ?? []).map((choice) => ({ point, choice })), inWords: (_, choice) => String(choice) };
  }
  const points = all.filter(([point]) => state.robot.fan_points.includes(point));
  return {
    direction: points.find(([, choices]) => isDirection(choices))?.[0],
    others: points
      .filter(([, choices]) => !isDirection(choices))
      .flatMap(([point, choices]) => choices.map((choice) => ({ point, choice }))),
    inWords: (point, choice) => choiceInWords(choice, isDirection(new Map(points).get(point))),
  };
}

export function sourceInWords(decision, inWords) {
  const { point, source, correction, similarity, choice, proposal } = decision;
  const by = source === "correction" ? `correction ${correction} (${similarity.toFixed(2)} alike)` : `the ${source}`;
  return `${point}, by ${by}${choice === proposal ? "" : `, in place of ${inWords(point, proposal)}`}`;
}

export const choiceButtons = (choices, onChoice) =>
  choices.map(({ point, choice }, place) =>
    html(
      "button", { title: point, disabled: onChoice ? null : "", onclick: () => onChoice(point, choice) },
      `${choice} `, CHOICE_KEYS[place] && html("kbd", {}, CHOICE_KEYS[place].toUpperCase()),
    ),
  );

export function bindChoiceKeys(view, shownDecision, onChoice) {
  bind(view, [...CHOICE_KEYS], (key) => {
    const picked = decisionPoints(shownDecision()).others[CHOICE_KEYS.indexOf(key)];
    if (picked) onChoice(picked.point, picked.choice);
  });
}

// The arrows that a decision has on the fan.
export const pointersOf = (decision, direction) =>
  decision && decision.point === direction ? { proposal: decision.proposal, choice: decision.choice } : {};

const answer = (point, choice) => act("answer", { point, choice });

function attend() {
  const { name, run } = state.robot;
  const asked = { name, run, at: performance.now() };
  return ask("attend", { waiting: true }).then(() => (attended = asked), () => {}); // the banner tells of a lost link
}

const isWaiting = () =>
  wanted && isLive(state.robot) && attended.name === state.robot.name && attended.run === state.robot.run && performance.now() - attended.at < LEASE;

bindChoiceKeys("play", () => state.status?.decision, answer);
bind("play", Object.keys(ARROWS), (key) => act("choose", { arrow: key.slice("arrow".length) }));
bind("play", "enter", () => act("confirm"));
bind("play", "backspace", () => act("drop_pick"));
bind("play", "u", () => act("undo"));
bind("play", "p", () => act("attend", { waiting: (wanted = !wanted) }));

setInterval(() => wanted && state.view === "play" && isLive(state.robot) && isAttentive() && attend(), 1000 * ATTEND_PERIOD);

paints("play", () => {
  wanted ??= state.setup.simulated && !state.setup.match; // merely looking must not slow a game
  const { decision, fan: sweep } = state.status ?? {};
  const { direction, others, inWords } = decisionPoints(decision);
  const { pick, timing, mine } = state.robot;
  const open = Boolean(decision) && isLive(state.robot) && !mine;
  const pending = open && decision.seconds_left > 0;
  const fan = !decision || (decision.slots && String(sweep?.slots) === String(decision.slots)) ? sweep : decision;
  const yours = pick && pick.point === direction ? pick.choice : null;
  drawSituation($("fan"), fan, { ...pointersOf(decision, direction), yours }, open && direction ? (slot) => answer(direction, slot) : null);

  $("decision").classList.toggle("pending", pending);
  // Automata that make no decisions get the room.
  $("decision").parentElement.classList.toggle("undecided", Boolean(state.status?.bundle) && !decision);
  $("wait").ariaPressed = isWaiting();
  write($("wait-note"), wanted && !isWaiting() && !isAttentive() ? "It waits only while this tab has the focus." : "");
  write($("choice"), decision ? inWords(decision.point, decision.choice) + (pending ? "?" : "") : "none yet");
  write($("source"), decision ? sourceInWords(decision, inWords) : "Once the robot has swept the field, its choice shows here.");
  write($("timing"), decision && mine ? "You drive. Stop or hand back to correct this." : timing);
  set($("countdown"), { max: state.setup.wait, value: decision?.seconds_left ?? 0 });
  rebuild($("choices"), [others, open], () => choiceButtons(others, open && answer));
  write($("confirm").firstChild, pick ? `${pending ? "Now" : "Next time"}: ${inWords(pick.point, pick.choice)}` : "Accept");
  $("confirm").disabled = !pending && !(open && pick);
  write($("preview"), pick?.preview ?? "");
  write($("fan-hint"), open && direction ? "Direction: click the fan, or ← →" : "");
});
