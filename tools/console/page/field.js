// The field from above: what the robots believe and, in the simulator, what is true and can be dragged.

import { $, pointIn, rebuild, set, svg, write } from "./dom.js";
import { ARROWS } from "./keys.js";
import { act, surroundings } from "./link.js";
import { isLive, paints, state } from "./state.js";

const ROBOT_RADIUS = 0.2, BALL_RADIUS = 0.11; // m; larger than life, to be seen from afar
const BEYOND_LINES = [0.4, 0.3]; // m past the goal line and the touchline that things can be dragged
const KEY_STEP = 0.1; // m for each press of an arrow

const map = $("field-map");
const [ground, truth, beliefs] = [svg("g"), svg("g"), svg("g")];
map.append(ground, truth, beliefs);
let drag = null;

// The drawing's y runs down the screen.
const placed = ([x, y, heading = 0]) => `translate(${x} ${-y}) rotate(${(-heading * 180) / Math.PI})`;
const disc = (kind, r, cx = 0) => svg("circle", { class: kind, r, cx });
const box = (kind, x, y, right, top) => svg("rect", { class: kind, x, y: -top, width: right - x, height: top - y });
const rolling = ([x1, y1], [x2, y2]) => svg("line", { class: "rolling", x1, y1: -y1, x2, y2: -y2 }); // for a second
const player = () => [svg("path", { class: "nose", d: "M.42,0L.1,.16V-.16Z" }), disc("player", ROBOT_RADIUS)];

function wearing(jersey, element) {
  element.style.stroke = jersey ?? "#7ff"; // each jersey's name is a CSS colour
  return element;
}

function toField([x, y, heading], [ahead, left]) {
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  return [x + cos * ahead - sin * left, y + sin * ahead + cos * left];
}

function pitch({ field, attacked }) {
  const [x, y, post] = [field.length / 2, field.width / 2, field.goal_width / 2];
  const area = (depth, width) => depth > 0 && width > 0 && box("line", x - depth, -width / 2, x, width / 2);
  const end = (colour, turn) =>
    svg(
      "g", { transform: `rotate(${turn})` },
      box("line", 0, -y, x, y),
      area(field.area_depth, field.area_width),
      area(field.goal_area_depth, field.goal_area_width),
      disc("line", 0.03, x - field.cross_distance),
      box(colour, x, -post, x + 0.25, post),
    );
  const other = attacked === "yellow" ? "blue" : "yellow";
  const goals = field.goal_look === "white" ? ["white", "white own"] : [attacked, other];
  return [box("carpet", -99, -99, 99, 99), disc("line", field.circle_diameter / 2), end(goals[0], 0), end(goals[1], 180)];
}

// `place` makes the request for a point on the field. Arrows move it from where it is drawn.
function movable(element, label, place) {
  element.classList.add("movable");
  set(element, { tabindex: 0, role: "application", "aria-label": `${label}: arrows move it` });
  element.onkeydown = (event) => {
    const step = event.target === element && ARROWS[event.key.toLowerCase()];
    if (!step) return;
    event.preventDefault();
    const drawn = map.getScreenCTM().inverse().multiply(element.getScreenCTM());
    const { x, y } = new DOMPoint(element.cx?.baseVal.value ?? 0, 0).matrixTransform(drawn);
    place({ x: x + KEY_STEP * step[0], y: -y - KEY_STEP * step[1] });
  };
  element.onpointerdown = (event) => {
    event.stopPropagation();
    map.setPointerCapture(event.pointerId);
    drag = { place, busy: false };
  };
  return element;
}

async function dragTo(event) {
  const moving = drag;
  if (event.type !== "pointermove") drag = null;
  if (!moving || (moving.busy && drag)) return;
  const { x, y } = pointIn(map, event);
  const { field } = surroundings();
  const [length, width] = [field.length / 2 + BEYOND_LINES[0], field.width / 2 + BEYOND_LINES[1]];
  moving.busy = true;
  await moving.place({ x: Math.min(Math.max(x, -length), length), y: Math.min(Math.max(-y, -width), width) });
  moving.busy = false;
}

function trueRobot(name) {
  const pose = () => state.scene.robots[name];
  const turn = ({ x, y }) => {
    const [fromX, fromY] = pose();
    return act("place_robot", { name, x: fromX, y: fromY, heading: Math.atan2(y - fromY, x - fromX) });
  };
  const element = svg("g", { class: "robot-mark" }, player(), movable(disc("grip", 0.16, 0.38), `The nose of ${name}`, turn));
  return movable(element, name, (point) => act("place_robot", { name, ...point, heading: pose()[2] }));
}

function paintTruth(scene) {
  const names = Object.keys(scene?.robots ?? {});
  rebuild(truth, [names, scene?.blockers.length], () => scene ? [
    scene.blockers.map((_, number) => movable(disc("blocker", 0.15), `Blocker ${number + 1}`, (point) => act("place_blocker", { number, ...point }))),
    names.map(trueRobot),
    movable(svg("g", { id: "true-ball" }, disc("grip", 0.18), disc("ball", BALL_RADIUS)), "The ball", (point) => act("place_ball", point)),
  ] : []);
  if (!scene) return;
  [...scene.blockers, ...Object.values(scene.robots), scene.ball].forEach((place, number) => {
    const [element, name] = [truth.children[number], names[number - scene.blockers.length]];
    const { team, penalty, fallen } = scene.players?.[name] ?? {};
    set(element, { transform: placed(place ?? [0, 0]), visibility: place ? "visible" : "hidden", "data-team": team });
    element.classList.toggle("shown", name === state.robot.name);
    element.classList.toggle("out", Boolean(penalty || fallen));
  });
}

// Where the ball must lie for a kick with either foot.
function kickSpots(pose, [x, y]) {
  return svg("g", { transform: placed(pose) }, [y, -y].map((cy) => set(disc("kick-spot", 0.04, x), { cy })));
}

// A robot believes that it attacks positive x, whichever end is its own in a match.
function inScene({ name }, pose) {
  const turned = pose && state.scene?.players && state.scene.players[name].team !== state.scene.left;
  return turned ? [-pose[0], -pose[1], pose[2] + Math.PI] : pose;
}

const locationOf = (robot) => (isLive(robot) ? inScene(robot, robot.status.location?.pose) : null);

function belief(robot, pose, withGoal = false) {
  const { ball, goal, robots = [], ball_velocity: velocity } = robot.status;
  const at = (point, kind, radius) => set(disc(kind, radius), { transform: placed(toField(pose, point)) });
  const outline = state.scene ? "belief" : "";
  return svg(
    "g", { class: `${outline} ${robot === state.robot ? "shown" : ""}` },
    (!outline || locationOf(robot)) && svg("g", { transform: placed(pose) }, player()),
    robots.map(([x, y, , jersey]) => wearing(jersey, at([x, y], "other-robot", ROBOT_RADIUS))),
    ball && velocity?.some(Boolean) && rolling(toField(pose, ball), toField(pose, [ball[0] + velocity[0], ball[1] + velocity[1]])),
    ball && at(ball, "ball", BALL_RADIUS * (outline ? 1.6 : 1)),
    withGoal && goal && at(goal, "yellow", 0.2),
  );
}

function nameTag(robot, place) {
  const number = robot.status?.team?.player ?? robot.status?.referee?.player ?? place + 1;
  const pose = state.scene?.robots[robot.name] ?? locationOf(robot);
  return pose && state.robots.length > 1 ? [svg("text", { x: pose[0], y: -pose[1] }, number)] : [];
}

map.onpointermove = map.onpointerup = dragTo;
map.onpointercancel = () => (drag = null);
$("reset-field").onclick = () => act("reset_field");

paints("play teach match", () => {
  const [{ scene, robot, robots }, around] = [state, surroundings()];
  const onField = Boolean(around && (scene || robots.some(locationOf)));
  const [length, width] = onField ? [around.field.length + 1, around.field.width + 0.8] : [];
  set(map, { viewBox: onField ? `${-length / 2} ${-width / 2} ${length} ${width}` : "-4.4 -4.5 8.8 6" });
  rebuild(ground, onField && around, () => (onField ? pitch(scene?.teams ? { ...around, attacked: "yellow" } : around) : [1, 2, 3, 4].map((metres) => disc("range", metres))));
  map.classList.toggle("patterned", around?.field.ball_look === "patterned");
  paintTruth(onField ? scene : null);
  if (onField) {
    const poseOf = (each) => locationOf(each) ?? (isLive(each) && scene?.robots[each.name]);
    const believers = (scene?.teams ? [robot] : robots).filter(poseOf);
    const kicker = robot.mine && around.kick_spot && (scene?.robots[robot.name] ?? poseOf(robot));
    beliefs.replaceChildren(...believers.map((each) => belief(each, poseOf(each))), ...robots.flatMap(nameTag));
    if (kicker) beliefs.append(kickSpots(kicker, around.kick_spot));
  } else {
    beliefs.replaceChildren(...(isLive(robot) ? [belief(robot, [0, 0, Math.PI / 2], true)] : []));
  }
  $("reset-field").hidden = !scene || Boolean(scene.teams);
  const lost = onField ? "this robot is not localised" : "not localised: around the robot, rings of 1 m";
  const believed = locationOf(robot) ? `as believed, ${Math.round(100 * robot.status.location.confidence)}% sure` : lost;
  const simulated = state.view === "teach" ? "drag things" : "drag things · outlines: beliefs";
  write($("field-note"), [around?.field.goal_look === "white" && `${around.field.name}, ${scene?.teams ? "AB"[scene.left] + " is " : ""}attacking to the right`, scene ? simulated : believed].filter(Boolean).join(" · "));
});
