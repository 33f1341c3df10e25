// Teaching a patterned ball. Clicks are kept in the browser, through a crash too, until they are sent.

import { $, html, pointIn, rebuild, set, svg, write } from "./dom.js";
import { bind } from "./keys.js";
import { Fetched, act, ask, say } from "./link.js";
import { drawPicture, whileWatched } from "./picture.js";
import { paint, paints, remember, remembered, state } from "./state.js";

const MAX_CLICKS = 50;
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const STEP = 1 / 80; // of the picture, for each press of an arrow

const onRobot = new Fetched();
let draft = remembered("ball clicks", null); // null: the robot's own
let isBall = true;
let frozen = false;
let shown = null; // the picture, with the ball that the clicks would find
let cursor = [0.5, 0.5]; // as shares of the picture

const clicks = () => draft ?? onRobot.value ?? [];
const packed = () => clicks().map((click) => click.packed);

function draw() {
  if (!shown) return;
  drawPicture($("ball-picture"), shown);
  const [x, y, arm] = [cursor[0] * shown.width, cursor[1] * shown.height, shown.width / 60];
  const cross = svg("path", { class: "cursor" });
  set(cross, { d: `M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}` });
  $("ball-picture").lastChild.append(cross);
  write($("ball-found"), shown.ball ? "ball found" : "no ball found");
}

async function preview(picture) {
  const ball = await ask("preview_ball", { number: picture.number, clicks: packed() });
  if (frozen && shown && picture.number !== shown.number) return;
  shown = { ...picture, ball };
  draw();
}

function setDraft(changed) {
  remember("ball clicks", (draft = changed));
  if (shown) preview(shown).catch((error) => say(error.message, true));
  paint();
}

async function teach([x, y], is_ball) {
  if (!shown || Math.min(x, y) < 0 || Math.max(x, y) > 1) return;
  if (clicks().length >= MAX_CLICKS) return say(`The limit is ${MAX_CLICKS} clicks. Take some back first.`, true);
  const click = await act("click_ball", { number: shown.number, x, y, is_ball });
  if (click) setDraft([...clicks(), click]);
}

async function changeRobot(action, args) {
  if ((await act(action, args)) === undefined) return;
  onRobot.value = await ask("robot_ball");
  setDraft(null);
}

whileWatched(
  () => state.view === "ball" && !frozen,
  async () => {
    const picture = await ask("picture", { size: 320 });
    if (picture) await preview(picture);
  },
);

$("ball-picture").onclick = (event) => {
  if (!shown) return;
  const point = pointIn($("ball-picture"), event);
  teach([point.x / shown.width, point.y / shown.height], isBall);
};

bind("ball", Object.keys(ARROWS), (key) => {
  cursor = cursor.map((share, axis) => Math.min(Math.max(share + STEP * ARROWS[key][axis], 0), 1));
  draw();
});
bind("ball", "c", () => {
  if (shown?.ball) cursor = [shown.ball[0] / shown.width, shown.ball[1] / shown.height];
  draw();
});
bind("ball", "enter", () => teach(cursor, isBall));
bind("ball", ["z", "x"], (key) => (isBall = key === "z"));
bind("ball", "f", () => (frozen = !frozen));
bind("ball", "u", () => setDraft(clicks().slice(0, -1)));
$("clear-ball").onclick = () => setDraft([]);
$("previous-ball").onclick = () => changeRobot("previous_ball");
$("send-ball").onclick = () => changeRobot("send_ball", { clicks: packed(), everyone: $("ball-everyone").checked });

function thumbnail(click) {
  const name = click.is_ball ? "ball" : "false ball";
  const button = html("button", { class: click.is_ball ? "true" : "false", title: `Take back this ${name}` });
  button.append(html("img", { src: click.photo, alt: name }));
  button.onclick = () => setDraft(clicks().filter((each) => each.packed !== click.packed));
  return button;
}

paints(null, () => (frozen &&= state.view === "ball"));
paints("ball", () => {
  onRobot.follow("robot_ball");
  rebuild($("ball-clicks"), clicks().map((click) => [click.is_ball, click.photo]), () => clicks().map(thumbnail));
  $("is-ball").ariaPressed = isBall;
  $("false-ball").ariaPressed = !isBall;
  $("freeze-ball").ariaPressed = frozen;
  $("send-ball").disabled = !onRobot.value;
  const sent = clicks().length ? "The robot has these clicks." : "Click the ball where it has no ring.";
  write($("ball-state"), draft ? "Not sent to the robot yet." : sent);
  $("ball-state").classList.toggle("warning", Boolean(draft));
});
