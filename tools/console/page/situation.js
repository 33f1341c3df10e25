// What a decision or a correction faced: the fan, or named features.

import { html, rebuild } from "./dom.js";
import { drawFan } from "./fan.js";

const inWords = (value) => (value === null ? "missing" : typeof value === "number" ? +value.toFixed(3) : value);

// The table of features follows `fan` in the page. `rest` is for drawFan.
export function drawSituation(fan, situation, ...rest) {
  const [table, features] = [fan.nextElementSibling, situation?.features];
  fan.style.display = features ? "none" : "";
  table.hidden = !features;
  if (!features) return drawFan(fan, situation, ...rest);
  rebuild(table, features, () =>
    Object.entries(features).map(([name, value]) => html("tr", {}, html("th", {}, name), html("td", {}, String(inWords(value))))),
  );
}
