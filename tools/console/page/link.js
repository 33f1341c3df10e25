// Requests to the console, and what the coach is told of them.

import { $, watcher, write } from "./dom.js";
import { paint, remember, remembered, state } from "./state.js";

const MESSAGE_LASTS = 10000, WARNING_LASTS = 30000; // ms

const waiting = new Map();
let expiry;
let socket;
let lastId = 0;

function takeToken() {
  if (!location.hash) return;
  remember("token", location.hash.slice(1));
  history.replaceState(null, "", "/");
}
addEventListener("hashchange", takeToken);
takeToken();

const token = () => `token=${encodeURIComponent(remembered("token", ""))}`;

// Why the console turns this page away; empty if it does not, or if there is none.
export const refusal = () => fetch(`/admit?${token()}`).then((answer) => answer.text(), () => "");

export function connect() {
  socket?.close();
  socket = new WebSocket(`ws://${location.host}/socket?${token()}`);
  socket.onmessage = (event) => {
    const { id, result, error } = JSON.parse(event.data);
    if (error) waiting.get(id)?.reject(Object.assign(new Error(error.message), error));
    else waiting.get(id)?.resolve(result);
    waiting.delete(id);
  };
  return new Promise((resolve, reject) => {
    socket.onopen = resolve;
    socket.onclose = () => {
      const error = new Error("The console has gone.");
      for (const request of waiting.values()) request.reject(error);
      waiting.clear();
      reject(error);
    };
  });
}

export function ask(action, args = {}, robot = state.robot) {
  if (socket?.readyState !== WebSocket.OPEN) return Promise.reject(new Error("There is no link to the console."));
  const shown = { robot: robot?.name, run: robot?.run, tick: robot?.status?.tick, stamp: state.stamp };
  socket.send(JSON.stringify({ id: ++lastId, action, arguments: args, ...shown }));
  return new Promise((resolve, reject) => waiting.set(lastId, { resolve, reject }));
}

export function say(text, warning = false) {
  write($("message"), text);
  $("message").classList.toggle("warning", warning);
  clearTimeout(expiry);
  if (text) expiry = setTimeout(say, warning ? WARNING_LASTS : MESSAGE_LASTS, "");
}

// Asks on the coach's behalf and shows the answer. Gives undefined if it failed.
export async function act(action, args, robot) {
  try {
    const result = await ask(action, args, robot);
    say(typeof result === "string" ? result : (result?.message ?? ""));
    return result;
  } catch (error) {
    say(error.message, true);
  }
}

// Something that the console is asked for again whenever what it depends on changes.
export class Fetched {
  value = null;
  loaded = false;
  problem = "";
  #changed = watcher();
  #isAnotherRobot = watcher();
  #revision = 0;
  #busy = false;
  #shared;

  // Unless it is `shared` by all robots, one robot's is never shown for another.
  constructor({ shared = false } = {}) {
    this.#shared = shared;
  }

  follow(action, args = {}, ...dependsOn) {
    const robot = state.robot;
    if (this.#isAnotherRobot(robot.name) && !this.#shared) Object.assign(this, { value: null, loaded: false });
    if (this.#busy || !this.#changed(action, args, robot.name, robot.run, dependsOn, this.#revision)) return;
    this.#busy = true;
    ask(action, args)
      .then(
        (value) => (this.#shared || robot.name === state.robot.name) && Object.assign(this, { value, loaded: true, problem: "" }),
        (error) => {
          Object.assign(this, { value: null, problem: error.message });
          setTimeout(() => this.#revision++, 2000);
        },
      )
      .then(() => {
        this.#busy = false;
        paint();
      });
  }

  refresh() {
    this.#revision++;
    paint();
  }
}

const around = new Fetched();

// The shown robot's player number, formation and field, once they are known.
export function surroundings() {
  around.follow("surroundings", {}, state.status?.game?.ends_changed);
  return around.value;
}
