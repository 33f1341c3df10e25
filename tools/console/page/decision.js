// The latest decision, and the ways to accept or overrule it.

import { ATTEND_PERIOD } from "./controls.js";
import { $, html, rebuild, set, watcher, write } from "./dom.js";
import { isAttentive } from "./driving.js";
import { SLOTS, choiceInWords, isDirection } from "./fan.js";
import { bind } from "./keys.js";
import { Fetched, act, ask } from "./link.js";
import { drawSituation } from "./situation.js";
import { isLive, paints, state } from "./state.js";

export const CHOICE_KEYS = "zxcvbnm";

const preview = new Fetched();
const isAnotherRobot = watcher();
let waiting; // whether the robot should hold its decisions
let choosing = null; // from the first arrow key until Enter: the decision, which stays on show, and a slot

// Given a decision on named features, only its own point is offered.
export function decisionPoints(decision) {
  const points = state.robot?.choices ?? [];
  if (decision?.features) {
    const { point } = decision;
    return { others: (new Map(points).get(point) ?? []).map((choice) => ({ point, choice })), inWords: (_, choice) => String(choice) };
  }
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

function shown() {
  const latest = state.status?.decision && { ...state.status.decision, run: state.robot.run };
  if (!choosing) return latest;
  const same = ["run", "tick", "point"].every((key) => latest?.[key] === choosing.decision[key]);
  return same ? latest : { ...choosing.decision, seconds_left: 0 };
}

function answer(decision, point, choice) {
  choosing = null;
  act("answer", { decision, point, choice });
}

const pointAt = (slot) => answer(shown(), decisionPoints().direction, slot);

bind("play", [...CHOICE_KEYS], (key) => {
  const picked = decisionPoints(shown()).others[CHOICE_KEYS.indexOf(key)];
  if (picked && shown()) answer(shown(), picked.point, picked.choice);
});

bind("play", ["arrowleft", "arrowright"], (key) => {
  const [decision, { direction }] = [shown(), decisionPoints(shown())];
  if (!decision || !direction) return;
  const from = choosing?.slot ?? (decision.point === direction ? decision.choice : 7);
  choosing = { decision, slot: Math.min(Math.max(from + (key === "arrowleft" ? 1 : -1), 0), SLOTS - 1) };
});

// For the gamepad, which has no Z and X.
bind("play", ["arrowup", "arrowdown"], (key) => {
  const [decision, { others }] = [shown(), decisionPoints(shown())];
  if (!decision || !others.length) return;
  const from = choosing?.other ?? others.findIndex((each) => each.choice === decision.choice);
  choosing = { decision, other: (from + (key === "arrowdown" ? 1 : 2 * others.length - 1)) % others.length };
});

bind("play", "enter", () => {
  const decision = shown();
  if (!decision) return;
  const { point, choice } = decisionPoints(decision).others[choosing?.other] ?? decision;
  if (choosing?.slot !== undefined) pointAt(choosing.slot);
  else answer(decision, point, choice);
});

bind("play", "backspace", () => (choosing = null));
bind("play", "u", () => act("undo"));
bind("play", "p", () => act("attend", { waiting: (waiting = !waiting) }));

setInterval(() => {
  if (waiting && state.view === "play" && isLive(state.robot) && isAttentive()) {
    ask("attend", { waiting }).catch(() => {});
  }
}, 1000 * ATTEND_PERIOD);

function confirmInWords({ direction, others, inWords }) {
  if (!choosing) return "Accept";
  return `Store ${others[choosing.other]?.choice ?? inWords(direction, choosing.slot)}`;
}

// Which past decisions the coach's pick would change.
function paintPreview({ direction, others }) {
  if (choosing) {
    const { point, choice } = others[choosing.other] ?? { point: direction, choice: choosing.slot };
    preview.follow("preview", { decision: choosing.decision, point, choice });
  }
  write($("preview"), choosing ? (preview.value ?? "") : "");
}

paints("play", () => {
  if (isAnotherRobot(state.robot.name)) choosing = null;
  waiting ??= state.setup.simulated; // merely looking at a real robot must not slow its play
  const [decision, points, sweep] = [shown(), decisionPoints(shown()), state.status?.fan];
  const { direction, others, inWords } = points;
  const pending = decision?.seconds_left > 0 && isLive(state.robot);
  const fan = !decision || (decision.slots && String(sweep?.slots) === String(decision.slots)) ? sweep : decision;
  const own = decision && decision.point === direction ? { proposal: decision.proposal, choice: decision.choice } : {};
  drawSituation($("fan"), fan, { ...own, yours: choosing?.slot }, decision && direction ? pointAt : null);

  $("decision").classList.toggle("pending", pending);
  // Automata that make no decisions get the room.
  $("decision").parentElement.classList.toggle("undecided", Boolean(state.status?.bundle) && !decision);
  $("wait").ariaPressed = waiting;
  write($("choice"), decision ? inWords(decision.point, decision.choice) + (pending ? "?" : "") : "none yet");
  write($("source"), decision ? sourceInWords(decision, inWords) : "Once the robot has swept the field, its choice shows here.");
  set($("countdown"), { max: state.setup.wait, value: decision?.seconds_left ?? 0 });
  const onChoice = (point, choice) => answer(shown(), point, choice);
  rebuild($("choices"), [others, Boolean(decision)], () => choiceButtons(others, decision && onChoice));
  write($("confirm").firstChild, confirmInWords(points));
  $("confirm").disabled = !pending && !choosing;
  paintPreview(points);
  write($("fan-hint"), decision && direction ? "Direction: click the fan, or ← →" : "");
});
