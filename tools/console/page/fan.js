// The 15 slots of free space, as the robot faces them: slot 0 is on the right.

import { DIRECTIONS } from "./controls.js";
import { PRESSABLE, rebuild, set, svg } from "./dom.js";

const SLOTS = DIRECTIONS.length;
const RADIUS = 200, REACH = 5; // units of the drawing, and the metres that they stand for

// `slot` may be fractional.
function at(slot, radius) {
  const angle = ((slot + 0.5) * Math.PI) / SLOTS;
  return [radius * Math.cos(angle), -radius * Math.sin(angle)];
}

const wedge = (slot, outer, inner = 0) =>
  `M${at(slot - 0.5, inner)}L${at(slot - 0.5, outer)}A${outer},${outer} 0 0 0 ${at(slot + 0.5, outer)}L${at(slot + 0.5, inner)}Z`;

function label(slot, radius, text, kind) {
  const [x, y] = at(slot, radius);
  return svg("text", { x, y, class: kind }, text);
}

function pointer([kind, slot]) {
  const [tip, barb] = [at(slot, 150), (side) => at(slot + side * 0.35, 134)];
  return svg("path", { class: `pointer ${kind}`, d: `M0,0L${tip}M${barb(-1)}L${tip}L${barb(1)}` });
}

function goalWord(slot) {
  if (slot >= 0 && slot < SLOTS) return label(Math.min(Math.max(slot, 2), 12), RADIUS + 24, "goal", "goal-word");
  return svg("text", { x: slot < 0 ? 140 : -140, y: 28, class: "goal-word" }, "goal behind");
}

export const isDirection = (choices) => choices?.length === SLOTS && choices.every((choice, slot) => choice === slot);

export const choiceInWords = (choice, direction) => (direction ? DIRECTIONS[choice] : String(choice));

// `pointers` gives a slot for any of proposal, choice and yours.
export function drawFan(element, fan, pointers = {}, onSlot = null) {
  set(element, { viewBox: "-222 -236 444 274" });
  element.classList.toggle("clickable", Boolean(onSlot));
  element.onclick = (event) => {
    const slot = event.target.closest(".slot");
    if (slot) onSlot?.(Number(slot.dataset.slot));
  };
  const slots = fan?.slots ?? Array(SLOTS).fill(null);
  const inGoal = (slot) => slot === fan?.goal_slot || fan?.goal_flags?.[slot];
  rebuild(element, [slots, fan?.goal_slot, fan?.goal_flags, pointers, Boolean(onSlot)], () => [
    slots.map((free, slot) =>
      svg(
        "g", { class: `slot ${free === null ? "unseen" : ""} ${inGoal(slot) ? "goal" : ""}`, "data-slot": slot, ...(onSlot && PRESSABLE) },
        svg("title", {}, `${DIRECTIONS[slot]}: ${free === null ? "not seen" : `${free.toFixed(2)} m free`}`),
        svg("path", { class: "whole", d: wedge(slot, RADIUS) }),
        svg("path", { class: "free", d: wedge(slot, (RADIUS * (free ?? 0)) / REACH) }),
        svg("path", { class: "rim", d: wedge(slot, RADIUS + 11, RADIUS + 3) }),
        label(slot, RADIUS - 12, free === null ? "?" : `${parseInt(DIRECTIONS[slot]) || 0}°`),
      ),
    ),
    [1, 2, 3, 4].flatMap((metres) => {
      const radius = (RADIUS * metres) / REACH;
      return [
        svg("path", { class: "ring", d: `M${radius},0A${radius},${radius} 0 0 0 ${-radius},0` }),
        svg("text", { x: radius, y: 10 }, `${metres} m`),
      ];
    }),
    fan && goalWord(fan.goal_slot),
    Object.entries(pointers).filter(([, slot]) => slot != null).map(pointer),
  ]);
}
