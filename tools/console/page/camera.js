// The live camera.

import { $, watcher, write } from "./dom.js";
import { ask } from "./link.js";
import { drawPicture, whileWatched } from "./picture.js";
import { paints, state } from "./state.js";

const VIEWS = "play teach";
const STALE_AFTER = 2000; // ms

const isNewSetup = watcher();
let shown = { robot: null, at: 0 };

whileWatched(
  () => VIEWS.includes(state.view) && $("camera-on").checked,
  async () => {
    const robot = state.robot.name;
    const picture = await ask("picture", { size: $("sharp").checked ? 320 : 160, live: true });
    if (!picture) return;
    drawPicture($("camera-picture"), picture);
    shown = { robot, at: performance.now() };
  },
);

paints(VIEWS, () => {
  if (isNewSetup(state.setup.simulated)) $("sharp").checked = state.setup.simulated;
  const stale = shown.robot !== state.robot.name || performance.now() - shown.at > STALE_AFTER;
  $("camera-picture").classList.toggle("stale", stale);
  $("camera-picture").classList.toggle("plain", !$("show-classes").checked);
  write($("camera-note"), stale ? "No live picture" : "");
});
