// A recording: scrubbing through it, and teaching from what happened.

import { bindChoiceKeys, choiceButtons, decisionPoints, pointersOf, sourceInWords } from "./decision.js";
import { $, dateInWords, html, rebuild, set, watcher, write } from "./dom.js";
import { bind } from "./keys.js";
import { Fetched, act, say } from "./link.js";
import { drawPicture } from "./picture.js";
import { changeLibrary } from "./shelf.js";
import { drawSituation } from "./situation.js";
import { paint, paints, showView, state } from "./state.js";

const EVENTS_LISTED = 200; // around the moment on show
const LISTING_PERIOD = 5000; // ms
const SAME_GAME = 10; // s between the starts of recordings whose ticks go together

const [listing, moments, situations] = [new Fetched(), new Fetched({ shared: true }), new Fetched({ shared: true })];
const isNewPicture = watcher(), isNewEvent = watcher();
let recording = null;
let tick = 0;
let matchRobot = null; // whose recording of the present match is open

const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;
const moment = () => recording && moments.value;

function goTo(wanted) {
  if (recording && wanted !== undefined) tick = Math.min(Math.max(wanted, recording.first), recording.last);
  paint();
}

function show(opened, at) {
  if (opened.cut_short) say("Its end was cut off; the rest is here.");
  recording = opened;
  for (const each of [moments, situations]) Object.assign(each, { value: null }).refresh();
  listing.refresh();
  goTo(at ?? opened.first);
}

async function open() {
  say("Fetching…");
  const opened = await act("open_recording", { name: $("recordings").value });
  if (!opened) return;
  matchRobot = null;
  const sameGame = Math.abs(opened.date - recording?.date) < SAME_GAME && opened.events.some(({ goal }) => goal);
  const stays = sameGame || opened.name === recording?.name;
  show(opened, stays ? tick : opened.events.find(({ driver }) => driver !== "safety")?.tick);
}

// A tick of the present match, as the robot on show recorded it.
export async function openMoment(at) {
  const robot = (matchRobot = state.robot.name);
  showView("replay");
  say("Fetching…");
  const opened = await act("open_recording_at", { tick: at });
  if (opened && robot === matchRobot) show({ ...opened, robot }, at);
}

function correct(point, choice) {
  if (moment()?.status.decision) act("correct_moment", { tick: moment().tick, point, choice });
}

$("open-recording").onclick = open;
$("scrubber").oninput = (event) => goTo(Number(event.target.value));
document.querySelector("[data-view=replay]").addEventListener("click", () => listing.refresh());
bind("replay", "arrowdown", () => goTo(recording?.events.find((event) => event.tick > tick)?.tick));
bind("replay", "arrowup", () => goTo(recording?.events.findLast((event) => event.tick < tick)?.tick));
bind("replay", ["pageup", "pagedown"], (key) => goTo(tick + (key === "pagedown" ? 30 : -30)));
bind("replay", ["arrowleft", "arrowright"], (key) => goTo(tick + (key === "arrowright" ? 1 : -1)));
bind("replay", "u", () => changeLibrary("undo_moment"));
bindChoiceKeys("replay", () => moment()?.status.decision, correct);

function paintListing() {
  listing.follow("recordings", {}, Math.floor(performance.now() / LISTING_PERIOD));
  const { robot = [], laptop = [] } = listing.value ?? {};
  const option = ({ name }) => new Option(name, name, false, name === chosen);
  const group = (label, entries) => entries.length > 0 && html("optgroup", { label }, entries.map(option));
  const [entries, chosen] = [[...robot, ...laptop], $("recordings").value];
  rebuild($("recordings"), [robot.length, entries.map(({ name }) => name)], () => [group("On the robot", robot), group("On this laptop", laptop)]);
  entries.forEach(({ name, date, seconds, bytes }, place) => {
    const length = seconds === null ? `${(bytes / 1e6).toFixed(1)} MB` : clock(seconds);
    write($("recordings").options[place], [date && dateInWords(date), length, name].filter(Boolean).join(" · "));
  });
  write($("open-name"), recording ? [recording.robot, recording.name, dateInWords(recording.date)].filter(Boolean).join(" · ") : "");
  $("open-recording").disabled = !robot.length && !laptop.length;
  const note = $("open-recording").disabled ? "A robot records whenever it plays or is driven." : "Choose a recording, and open it.";
  write($("events-note"), recording ? "" : note);
}

function paintEvents({ inWords, direction }) {
  const events = recording?.events ?? [];
  const current = events.findLastIndex((event) => event.tick <= tick);
  const from = Math.max(0, (Math.round((2 * current) / EVENTS_LISTED) - 1) * (EVENTS_LISTED / 2));
  const words = ({ goal, point, choice, driver, activity }) =>
    goal ?? (point ? `${point}: ${inWords(point, choice)}` : driver === "behaviour" ? activity : `${driver}: ${activity ?? "standing"}`);
  const row = (event) =>
    html(
      "tr", { class: event.point || event.goal ? "decided" : "", tabindex: 0, onclick: () => goTo(event.tick) },
      html("td", {}, clock(event.seconds)), html("td", {}, words(event)),
    );
  rebuild($("event-rows"), [recording?.name, events.length, from, direction], () => events.slice(from, from + EVENTS_LISTED).map(row));
  [...$("event-rows").children].forEach((element, place) => (element.ariaCurrent = from + place === current));
  if (isNewEvent(recording?.name, current)) $("event-rows").children[current - from]?.scrollIntoView({ block: "nearest" });
}

function paintDecision({ direction, others, inWords }) {
  const decision = moment()?.status.decision;
  drawSituation($("past-fan"), decision, pointersOf(decision, direction), decision && direction ? (slot) => correct(direction, slot) : null);
  write($("past-choice"), decision ? inWords(decision.point, decision.choice) : "none yet");
  write($("past-source"), decision ? sourceInWords(decision, inWords) : "");
  rebuild($("past-choices"), [others, Boolean(decision)], () => choiceButtons(others, decision && correct));
  write($("past-hint"), decision ? `Click what it should have been. ${state.robot.name} gets the correction.` : "");
}

function situationRow({ automaton, state: from, values, to, states }, level, at) {
  const button = (name) =>
    html("button", { onclick: () => changeLibrary("sample_moment", { tick: at, level, to: name }) }, name === from ? "stay" : name);
  return html(
    "div", { class: "situation" },
    html("h3", {}, `${automaton}: ${to === from ? `stayed in ${from}` : `went from ${from} to ${to}`}`),
    html("small", {}, values.map(([name, value]) => `${name} = ${value}`).join(" · ")),
    html("div", { class: "row" }, states.length ? ["Should be", ...states.map(button)] : "It is not in this laptop's library."),
  );
}

function paintSituations() {
  const wanted = Boolean(recording?.events.some((event) => event.activity?.includes(" > "))); // a path of automata
  $("past-samples").parentElement.classList.toggle("automata", wanted);
  $("past-samples").parentElement.classList.toggle("only", !recording?.events.some((event) => event.point));
  if (!wanted || !moment()) return;
  situations.follow("past_situations", { tick: moment().tick }, recording.name);
  const found = situations.value;
  rebuild($("situations"), found, () => found?.situations.map((each, level) => situationRow(each, level, found.tick)) ?? []);
  const note = found ? (found.situations.length ? "" : "No automaton chose at this tick, or the replay had departed from the recording.") : situations.problem || "Replaying…";
  write($("situations-note"), note);
}

paints("replay", () => {
  const points = decisionPoints();
  if (matchRobot && matchRobot !== state.robot.name) openMoment(tick);
  paintListing();
  if (recording) moments.follow("moment", { tick }, recording.name);
  const { seconds, status, picture } = moment() ?? {};
  set($("scrubber"), { min: recording?.first ?? 0, max: recording?.last ?? 0 });
  Object.assign($("scrubber"), { value: tick, disabled: !recording });
  write($("past-time"), status ? `${clock(seconds)} of ${clock(recording.duration)} · tick ${status.tick}` : moments.problem);
  write($("past-driver"), status ? `${status.driver}: ${status.activity ?? "standing"}` : "");
  if (picture && isNewPicture(picture.photo)) drawPicture($("past-picture"), picture);
  $("past-picture").classList.toggle("stale", !picture);
  paintEvents(points);
  paintDecision(decisionPoints(status?.decision));
  paintSituations();
});
