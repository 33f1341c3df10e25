// Teaching colours.

import { Clicks } from "./clicks.js";
import { $, html, write } from "./dom.js";
import { bind } from "./keys.js";
import { act, ask } from "./link.js";
import { Picker } from "./picker.js";
import { drawPicture } from "./picture.js";
import { paints, state } from "./state.js";

// A class, its name, its colour in the preview, and its key.
const BRUSHES = [
  [3, "Ball", "#ff7800", "z"], [4, "Yellow goal", "#ffeb00", "x"], [5, "Blue goal", "#005aff", "c"],
  [0, "None of these", "#000", "v"], [1, "Carpet", "#00be00", "b"], [2, "Lines", "#fff", "n"],
];

const clicks = new Clicks("colours", (samples) => ({ samples }), () => picker.judgeAgain());
const picker = new Picker("colours", preview, teach);
let brush = 3;

async function preview(picture) {
  const seen = await ask("preview_colours", { number: picture.number, samples: clicks.all });
  drawPicture($("colours-preview"), seen);
  write($("colours-found"), `${seen.ball ? "ball found" : "no ball found"}, ${seen.posts.length} of the posts`);
  return picture;
}

async function teach(place) {
  const robot = state.robot;
  const sample = await act("sample_colour", { ...place, colour: brush });
  if (sample) clicks.add(sample, robot);
}

for (const [colour, name, look, key] of BRUSHES) {
  const button = html("button", { "data-key": key }, html("kbd", {}, key.toUpperCase()), ` ${name} `, html("span"));
  button.style.setProperty("--class", look);
  $("brushes").append(button);
  bind("colours", key, () => (brush = colour));
}

paints("colours", () => {
  clicks.paint("A class without clicks stays as it is.", picker.shown?.colours);
  const samples = clicks.all;
  BRUSHES.forEach(([colour], place) => {
    const [button, count] = [$("brushes").children[place], samples.filter(([each]) => each === colour).length];
    button.ariaPressed = colour === brush;
    write(button.lastChild, count ? `(${count})` : "");
  });
});
