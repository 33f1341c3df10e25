// Making elements. Whatever is passed as a child becomes a text node, so a name is never read as markup.

export const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const set = (element, attributes) => fill(element, attributes, []);

// For a drawing that works as a button.
export const PRESSABLE = { role: "button", tabindex: 0 };

export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Tells whether its arguments differ from those of its last call.
export function watcher() {
  let last;
  return (...values) => last !== (last = JSON.stringify(values));
}

const watchers = new WeakMap();

// Rebuilds only on a change: a button that is replaced between press and release loses the click.
// The keyboard's focus keeps its place.
export function rebuild(element, from, children) {
  if (!watchers.has(element)) watchers.set(element, watcher());
  if (!watchers.get(element)(from)) return;
  const controls = () => [...element.querySelectorAll("button, input, select, [tabindex]")];
  const focused = controls().indexOf(document.activeElement);
  element.replaceChildren(...children().flat().filter(Boolean));
  controls()[focused]?.focus({ preventScroll: true });
}

// Where a pointer event lies, in an SVG element's own units.
export const pointIn = (element, event) =>
  new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());

export const dateInWords = (date) => new Date(date * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "short" });

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

// Never comes while the tab is hidden.
export const nextFrame = () => new Promise(requestAnimationFrame);
