// Teaching colours. Clicks are kept in the browser, through a crash too, until they are sent.

import { $, html, pointIn, write } from "./dom.js";
import { bind } from "./keys.js";
import { Fetched, act, ask, say } from "./link.js";
import { drawPicture, whileWatched } from "./picture.js";
import { paint, paints, remember, remembered, state } from "./state.js";

// A class, its name, its colour in the preview, and its key.
const BRUSHES = [
  [3, "Ball", "#ff7800", "z"], [4, "Yellow goal", "#ffeb00", "x"], [5, "Blue goal", "#005aff", "c"],
  [0, "None of these", "#000", "v"], [1, "Carpet", "#00be00", "b"], [2, "Lines", "#fff", "n"],
];

const onRobot = new Fetched();
let draft = remembered("clicks", null); // null: the robot's own
let brush = 3;
let frozen = false;
let shown = null; // the picture's number and size

const samples = () => draft ?? onRobot.value ?? [];

async function preview() {
  if (!shown) return;
  const seen = await ask("preview_colours", { number: shown.number, samples: samples() });
  drawPicture($("colours-preview"), seen);
  write($("colours-found"), `${seen.ball ? "ball found" : "no ball found"}, ${seen.posts.length} of the posts`);
}

function setDraft(clicks) {
  remember("clicks", (draft = clicks));
  preview().catch((error) => say(error.message, true));
  paint();
}

async function changeRobot(action, args) {
  if ((await act(action, args)) === undefined) return;
  onRobot.value = await ask("robot_colours");
  setDraft(null);
}

whileWatched(
  () => state.view === "colours" && !frozen,
  async () => {
    const picture = await ask("picture", { size: 320 });
    if (!picture || frozen) return;
    drawPicture($("colours-picture"), (shown = picture));
    await preview();
  },
);

$("colours-picture").onclick = async (event) => {
  if (!shown) return;
  const point = pointIn($("colours-picture"), event);
  const [x, y] = [point.x / shown.width, point.y / shown.height];
  if (Math.min(x, y) < 0 || Math.max(x, y) > 1) return;
  const sample = await act("sample_colour", { number: shown.number, x, y, colour: brush });
  if (sample) setDraft([...samples(), sample]);
};

for (const [colour, name, look, key] of BRUSHES) {
  const button = html("button", { "data-key": key }, html("kbd", {}, key.toUpperCase()), ` ${name} `, html("span"));
  button.style.setProperty("--class", look);
  $("brushes").append(button);
  bind("colours", key, () => (brush = colour));
}
bind("colours", "f", () => (frozen = !frozen));
bind("colours", "u", () => setDraft(samples().slice(0, -1)));
$("clear-colours").onclick = () => setDraft([]);
$("previous-colours").onclick = () => changeRobot("previous_colours");
$("send-colours").onclick = () => changeRobot("send_colours", { samples: samples(), everyone: $("colours-everyone").checked });

paints(null, () => (frozen &&= state.view === "colours"));
paints("colours", () => {
  onRobot.follow("robot_colours");
  BRUSHES.forEach(([colour], place) => {
    const [button, count] = [$("brushes").children[place], samples().filter(([each]) => each === colour).length];
    button.ariaPressed = colour === brush;
    write(button.lastChild, count ? `(${count})` : "");
  });
  $("freeze").ariaPressed = frozen;
  $("send-colours").disabled = !onRobot.value;
  const sent = samples().length ? "The robot has these clicks." : "A class without clicks stays automatic.";
  write($("colours-state"), draft ? "Not sent to the robot yet." : sent);
  $("colours-state").classList.toggle("warning", Boolean(draft));
});
