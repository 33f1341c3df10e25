// The field from above: what the robots believe and, in the simulator, what is true and can be dragged.

import { $, pointIn, rebuild, set, svg, write } from "./dom.js";
import { act } from "./link.js";
import { isLive, paints, state } from "./state.js";

const ROBOT_RADIUS = 0.2, BALL_RADIUS = 0.11; // m; larger than life, to be seen from afar

const map = $("field-map");
const [ground, truth, beliefs] = [svg("g"), svg("g"), svg("g")];
map.append(ground, truth, beliefs);
let drag = null;

// The drawing's y runs down the screen.
const placed = ([x, y, heading = 0]) => `translate(${x} ${-y}) rotate(${(-heading * 180) / Math.PI})`;
const disc = (kind, r, cx = 0) => svg("circle", { class: kind, r, cx });
const box = (kind, x, y, right, top) => svg("rect", { class: kind, x, y: -top, width: right - x, height: top - y });
const player = () => [svg("path", { class: "nose", d: "M.42,0L.1,.16V-.16Z" }), disc("player", ROBOT_RADIUS)];

function toField([x, y, heading], [ahead, left]) {
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  return [x + cos * ahead - sin * left, y + sin * ahead + cos * left];
}

function pitch({ carpet: [length, width], lines, circle, goal: [end, post] }) {
  return [
    box("carpet", -length, -width, length, width),
    lines.map((line) => box("line", ...line)),
    disc("circle", circle),
    box("yellow", end, -post, end + 0.25, post),
    box("blue", -end - 0.25, -post, -end, post),
  ];
}

// `place` makes the request for a point on the field.
function movable(element, place) {
  element.classList.add("movable");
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
  const [length, width] = state.setup.field.carpet;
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
  const element = svg("g", { class: "robot-mark" }, player(), movable(disc("grip", 0.16, 0.38), turn));
  return movable(element, (point) => act("place_robot", { name, ...point, heading: pose()[2] }));
}

function paintTruth(scene) {
  const names = Object.keys(scene?.robots ?? {});
  rebuild(truth, [names, scene?.blockers.length], () => scene ? [
    scene.blockers.map((_, number) => movable(disc("blocker", 0.15), (point) => act("place_blocker", { number, ...point }))),
    names.map(trueRobot),
    movable(svg("g", { id: "true-ball" }, disc("grip", 0.18), disc("ball", BALL_RADIUS)), (point) => act("place_ball", point)),
  ] : []);
  if (!scene) return;
  [...scene.blockers, ...Object.values(scene.robots), scene.ball].forEach((place, number) => {
    set(truth.children[number], { transform: placed(place) });
    truth.children[number].classList.toggle("shown", names[number - scene.blockers.length] === state.robot.name);
  });
}

const locationOf = (robot) => (isLive(robot) ? robot.status.location?.pose : null);

function belief(robot, pose, withGoal = false) {
  const { ball, goal } = robot.status;
  const at = (point, kind, radius) => set(disc(kind, radius), { transform: placed(toField(pose, point)) });
  const outline = state.scene ? "belief" : "";
  return svg(
    "g", { class: `${outline} ${robot === state.robot ? "shown" : ""}` },
    (!outline || locationOf(robot)) && svg("g", { transform: placed(pose) }, player()),
    ball && at(ball, "ball", BALL_RADIUS * (outline ? 1.6 : 1)),
    withGoal && goal && at(goal, "yellow", 0.2),
  );
}

function nameTag(robot) {
  const pose = state.scene?.robots[robot.name] ?? locationOf(robot);
  return pose && state.robots.length > 1 ? [svg("text", { x: pose[0], y: -pose[1] - 0.42 }, robot.name.slice(0, 16))] : [];
}

map.onpointermove = map.onpointerup = dragTo;
map.onpointercancel = () => (drag = null);
$("reset-field").onclick = () => act("reset_field");

paints("play teach", () => {
  const { scene, robot, robots, setup } = state;
  const onField = Boolean(scene || locationOf(robot));
  set(map, { viewBox: onField ? "-3.5 -2.4 7 4.8" : "-4.4 -4.5 8.8 6" });
  rebuild(ground, onField, () => (onField ? pitch(setup.field) : [1, 2, 3, 4].map((metres) => disc("range", metres))));
  paintTruth(scene);
  if (onField) {
    const poseOf = (each) => locationOf(each) ?? (isLive(each) && scene?.robots[each.name]);
    beliefs.replaceChildren(...robots.filter(poseOf).map((each) => belief(each, poseOf(each))), ...robots.flatMap(nameTag));
  } else {
    beliefs.replaceChildren(...(isLive(robot) ? [belief(robot, [0, 0, Math.PI / 2], true)] : []));
  }
  $("reset-field").hidden = !scene;
  const believed = onField ? "as the robots believe it" : "not localised: around the robot, rings of 1 m";
  write($("field-note"), scene ? "drag things · outlines: beliefs" : believed);
});
