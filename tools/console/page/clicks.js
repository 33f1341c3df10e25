// Clicks that teach a robot to see. What is not sent yet is kept in the browser, through a crash too.
// It is kept for each robot, and as changes to what that robot holds, so that it never replaces newer clicks.

import { $, write } from "./dom.js";
import { bind } from "./keys.js";
import { Fetched, act, ask, say } from "./link.js";
import { paint, remember, remembered, state } from "./state.js";

const NONE = { added: [], removed: [] };

// Each of `unwanted` takes out one that equals it.
function without(clicks, unwanted) {
  const left = clicks.map((click) => JSON.stringify(click));
  for (const click of unwanted) {
    const place = left.lastIndexOf(JSON.stringify(click));
    if (place >= 0) left.splice(place, 1);
  }
  return left.map((click) => JSON.parse(click));
}

const changed = (clicks, { added, removed }) => [...without(clicks, removed), ...added];

export class Clicks {
  #onRobot = new Fetched();
  #sending = false;

  // `what` names the view, its controls and the console's actions. `packed` makes the arguments of a send.
  constructor(what, packed, onChange) {
    Object.assign(this, { what, packed, onChange });
    bind(what, "u", () => this.remove(this.all.slice(-1)));
    $(`clear-${what}`).onclick = () => this.remove(this.all);
    $(`send-${what}`).onclick = () => this.#send();
    $(`previous-${what}`).onclick = () => act(`previous_${what}`, this.#recipients).then(() => this.#reload());
    for (const kind of ["focus", "storage"]) addEventListener(kind, () => this.#onRobot.refresh());
  }

  get #recipients() {
    return { everyone: $(`${this.what}-everyone`).checked };
  }

  #draft(robot = state.robot) {
    return remembered(`${this.what} of ${robot.name}`, NONE);
  }

  #keep(draft, robot = state.robot) {
    remember(`${this.what} of ${robot.name}`, draft);
    this.onChange();
    paint();
  }

  get all() {
    return changed(this.#onRobot.value ?? [], this.#draft());
  }

  add(click, robot) {
    const { added, removed } = this.#draft(robot);
    this.#keep({ added: [...added, click], removed }, robot);
  }

  remove(clicks) {
    const { added, removed } = this.#draft();
    this.#keep({ added: without(added, clicks), removed: [...removed, ...without(clicks, added)] });
  }

  async #reload() {
    const robot = state.robot;
    const held = await ask(`robot_${this.what}`).catch(() => null);
    if (robot.name === state.robot.name) this.#onRobot.value = held;
    this.#onRobot.refresh();
    this.onChange();
  }

  async #send() {
    const [robot, sent, recipients] = [state.robot, this.#draft(), this.#recipients];
    this.#sending = true;
    paint();
    const held = await ask(`robot_${this.what}`).catch((error) => say(error.message, true));
    if (held) {
      const clicks = changed(held, sent);
      const answer = await act(`send_${this.what}`, { ...this.packed(clicks), ...recipients }, robot);
      await this.#reload();
      // This robot may have them although a teammate failed.
      if (answer !== undefined || JSON.stringify(this.#onRobot.value) === JSON.stringify(clicks)) {
        const { added, removed } = this.#draft(robot);
        this.#keep({ added: without(added, sent.added), removed: without(removed, sent.removed) }, robot);
      }
    }
    this.#sending = false;
  }

  // `version` is anything that changes with the robot's clicks.
  paint(advice, version) {
    this.#onRobot.follow(`robot_${this.what}`, {}, version);
    const unsent = Object.values(this.#draft()).some((clicks) => clicks.length);
    const note = $(`${this.what}-state`);
    $(`send-${this.what}`).disabled = !this.#onRobot.value || this.#sending;
    write(note, unsent ? `Not sent to ${state.robot.name} yet.` : this.all.length ? "The robot has these clicks." : advice);
    note.classList.toggle("warning", unsent);
  }
}
