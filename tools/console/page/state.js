// What the page shows. Each part registers a function that brings its elements up to date.

const LOST_AFTER = 1; // s without a status

export const remembered = (name, otherwise) => JSON.parse(localStorage.getItem(name)) ?? otherwise;
export const remember = (name, value) => localStorage.setItem(name, JSON.stringify(value));

export const state = {
  setup: null, // from the console's `hello`
  robots: [],
  lesson: null, // this tab's, as its session reports it
  scene: null, // the simulator's truth
  stamp: 0,
  connected: false,
  refusal: "", // why a console that runs does not let this page in
  stopUnheard: false, // whether the console has yet to answer the latest stop
  chosen: remembered("robot", null),
  view: remembered("view", "play"),
  get robot() {
    return this.robots.find((robot) => robot.name === this.chosen) ?? this.robots[0];
  },
  get status() {
    return this.robot?.status;
  },
};

export const isLive = (robot) => state.connected && robot?.status != null && robot.link_age < LOST_AFTER;

export const isPupil = (robot) => Boolean(state.lesson?.pupils.includes(robot.name));

const painters = [];

export function paints(views, painter) {
  painters.push([views?.split(" "), painter]);
}

export function paint() {
  for (const [views, painter] of painters) {
    try {
      if (!views || (state.setup && state.robot && views.includes(state.view))) painter();
    } catch (error) {
      reportError(error); // one panel's fault must not take the banner or the stop with it
    }
  }
}

export function showView(view) {
  state.view = view;
  if (view !== "define") remember("view", view);
  paint();
}
