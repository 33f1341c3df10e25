// Who drives, in the banner and on each robot's card.

import { $, html, rebuild, set, write } from "./dom.js";
import { chooseRobot } from "./driving.js";
import { isLive, paints, state } from "./state.js";

const LOW_BATTERY = 0.2;

const SIDE_DOUBTS = { lost: "not localised: no kicks", unsure: "unsure: no kicks", disputed: "disputed: no kicks" };

// A colour's name, a headline and the detail.
function driver(robot) {
  if (state.stopUnheard) return ["lost", "STOP NOT DELIVERED", "The console does not answer. Use the robot's button."];
  if (state.refusal) return ["lost", "NOT LET IN", state.refusal];
  if (!state.connected) {
    return ["lost", "NO CONSOLE", "It has gone or hangs. Run touchline coach, and open the address that it prints."];
  }
  if (!isLive(robot)) {
    const headline = robot?.stopping ? "STOP NOT DELIVERED" : "NO LINK";
    return ["lost", headline, robot?.problem ?? "waiting for the robot"];
  }
  const { driver: who, reason, activity, rule } = robot.status;
  if (who === "safety") return [who, "STOPPED", reason];
  if (who === "referee") return [who, "REFEREE HOLDS IT", reason];
  if (who !== "coach") return [who, `${who.toUpperCase()} DRIVES`, `${activity ?? "standing"}${rule ? ` (rule: ${rule})` : ""}`];
  return [robot.mine ? "you" : who, robot.mine ? "YOU DRIVE" : "ANOTHER COACH DRIVES", activity ?? "standing"];
}

// A label, a value, and whether it is a worry.
function readings(robot) {
  const { status, link_age: age } = robot;
  if (!status) return [];
  const { bundle, game, team, referee } = status;
  const silence = state.connected ? `${age.toFixed(0)} s ago` : "unknown";
  const differs = team && state.robots.some((each) => each.status?.team && each.status.bundle?.checksum !== bundle?.checksum);
  return [
    ["link", isLive(robot) ? `${Math.ceil(age * 10) / 10} s` : silence, !isLive(robot)],
    ["battery", `${Math.round(status.battery * 100)}% · ${Math.round(status.temperature)} °C`, status.battery < LOW_BATTERY],
    ["tick", `${(status.tick_seconds * 1000).toFixed(1)} ms`, status.tick_seconds > 1 / 30],
    ["bundle", bundle ? `v${bundle.version} ${bundle.checksum}` : "hand-coded", (bundle && !bundle.root) || differs],
    status.side in SIDE_DOUBTS && ["side", SIDE_DOUBTS[status.side], true],
    game && ["referee", gameInWords(game, referee), game.penalty || !referee.controller],
    team && [team.groups.some(({ leader }) => leader === team.player) ? "leads" : "role", roleInWords(team), team.solo],
  ].filter(Boolean);
}

function gameInWords({ penalty, penalty_seconds: seconds, stopped, state: phase, score }, { controller }) {
  if (penalty) return `penalised ${seconds ? `${seconds} s` : ""}`;
  return `${stopped ? "stopped" : phase}${controller ? ` ${score.join(":")}` : ", unheard"}`;
}

const roleInWords = ({ solo, groups }) => (solo ? "solo" : (groups.at(-1)?.role ?? "none"));

function card({ name }) {
  return html(
    "button", { class: "robot", title: name, onclick: () => chooseRobot(name) },
    html("span", { class: "name" }, name),
    html("span", { class: "who" }),
    html("dl"),
    html("span", { class: "fault warning" }),
  );
}

function paintCard(element, robot) {
  const [colour, headline] = driver(robot);
  const [, who, list, fault] = element.children;
  const rows = readings(robot);
  set(element, { "data-driver": colour, "aria-current": robot === state.robot });
  write(who, headline);
  rebuild(list, rows.map(([label]) => label), () => rows.map(([label]) => [html("dt", {}, label), html("dd")]));
  rows.forEach(([, value, worry], row) => {
    write(list.children[2 * row + 1], value);
    list.children[2 * row + 1].classList.toggle("warning", Boolean(worry));
  });
  const { last_error: error, recording_problem: unrecorded, referee, team } = robot.status ?? {};
  write(fault, error ?? referee?.problem ?? team?.problem ?? (unrecorded ? `not recording: ${unrecorded}` : ""));
}

paints(null, () => {
  const [colour, headline, detail] = driver(state.robot);
  const several = state.robots.length > 1;
  $("banner").dataset.driver = colour;
  write($("driver"), headline);
  write($("doing"), several && state.connected ? `${state.robot.name}: ${detail}` : String(detail));
  write($("go").firstChild, state.robot?.mine ? "Hand back " : "Go ");
  write($("stop").firstChild, several ? "STOP ALL " : "STOP ");
  document.body.classList.toggle("several", several);
  document.body.classList.toggle("crowd", state.robots.length > 3);
  rebuild($("robots"), state.robots.map((robot) => robot.name), () => state.robots.map(card));
  state.robots.forEach((robot, place) => paintCard($("robots").children[place], robot));
});
