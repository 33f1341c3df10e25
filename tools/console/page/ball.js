// Teaching a patterned ball.

import { Clicks } from "./clicks.js";
import { $, html, rebuild, write } from "./dom.js";
import { bind } from "./keys.js";
import { act, ask, say } from "./link.js";
import { Picker } from "./picker.js";
import { paints, state } from "./state.js";

const MAX_CLICKS = 50;

const packed = (all) => ({ clicks: all.map((click) => click.packed) });
const clicks = new Clicks("ball", packed, () => picker.judgeAgain());
const picker = new Picker("ball", preview, teach);
let isBall = true;

async function preview(picture) {
  return { ...picture, ball: await ask("preview_ball", { number: picture.number, ...packed(clicks.all) }) };
}

async function teach(place) {
  if (clicks.all.length >= MAX_CLICKS) return say(`The limit is ${MAX_CLICKS} clicks. Take some back first.`, true);
  const robot = state.robot;
  const click = await act("click_ball", { ...place, is_ball: isBall });
  if (click) clicks.add(click, robot);
}

bind("ball", "c", () => {
  const { ball, width, height } = picker.shown ?? {};
  if (ball) picker.pointAt([ball[0] / width, ball[1] / height]);
});
bind("ball", ["z", "x"], (key) => (isBall = key === "z"));

function thumbnail(click) {
  const name = click.is_ball ? "ball" : "false ball";
  return html(
    "button", { class: String(click.is_ball), title: `Take back this ${name}`, onclick: () => clicks.remove([click]) },
    html("img", { src: click.photo, alt: name }),
  );
}

paints("ball", () => {
  clicks.paint("Click the ball where it has no ring.");
  const all = clicks.all;
  rebuild($("ball-clicks"), all.map((click) => [click.is_ball, click.photo]), () => all.map(thumbnail));
  write($("ball-found"), picker.shown ? (picker.shown.ball ? "ball found" : "no ball found") : "");
  $("is-ball").ariaPressed = isBall;
  $("false-ball").ariaPressed = !isBall;
});
