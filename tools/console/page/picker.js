// Pointing at a place in a live picture, with the mouse or with arrows and Enter. F freezes the picture.

import { $, pointIn, svg, watcher } from "./dom.js";
import { ARROWS, bind } from "./keys.js";
import { ask, say } from "./link.js";
import { drawPicture, whileWatched } from "./picture.js";
import { paints, state } from "./state.js";

const STEP = 1 / 80; // of the picture, for each press of an arrow

export class Picker {
  shown = null; // the picture
  cursor = [0.5, 0.5]; // as shares of it
  #frozen = false;

  // `judge` gives a picture as it should be drawn. `onPick` gets the place, with the picture's number.
  constructor(view, judge, onPick) {
    Object.assign(this, { element: $(`${view}-picture`), judge });
    const isAnotherRobot = watcher();
    const pick = (x, y) => Math.min(x, y) >= 0 && Math.max(x, y) <= 1 && onPick({ number: this.shown.number, x, y });
    this.element.onclick = (event) => {
      const point = pointIn(this.element, event);
      if (this.shown) pick(point.x / this.shown.width, point.y / this.shown.height);
    };
    bind(view, "enter", () => this.shown && pick(...this.cursor));
    bind(view, "f", () => (this.#frozen = !this.#frozen));
    bind(view, Object.keys(ARROWS), (key) =>
      this.pointAt(this.cursor.map((share, axis) => Math.min(Math.max(share + STEP * ARROWS[key][axis], 0), 1))),
    );
    whileWatched(
      () => state.view === view && !this.#frozen,
      async () => this.#show(await ask("picture", { size: 320, live: true })),
    );
    paints(null, () => {
      if (isAnotherRobot(state.robot?.name)) this.shown = null;
      this.#frozen &&= state.view === view && Boolean(this.shown);
      this.element.classList.toggle("stale", !this.shown);
      $(`freeze-${view}`).ariaPressed = this.#frozen;
    });
  }

  async #show(picture) {
    const isWanted = () => picture.robot === state.robot.name && (!this.#frozen || picture.number === this.shown.number);
    if (!picture || !isWanted()) return;
    const judged = await this.judge(picture);
    if (!isWanted()) return;
    this.shown = judged;
    this.pointAt(this.cursor);
  }

  judgeAgain() {
    this.#show(this.shown).catch((error) => say(error.message, true));
  }

  pointAt(cursor) {
    this.cursor = cursor;
    if (!this.shown) return;
    drawPicture(this.element, this.shown);
    const [x, y, arm] = [cursor[0] * this.shown.width, cursor[1] * this.shown.height, this.shown.width / 60];
    this.element.lastChild.append(svg("path", { class: "cursor", d: `M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}` }));
  }
}
