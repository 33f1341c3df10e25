// One graph. It is drawn once; after that only its colours change.

import { PRESSABLE, rebuild, set, svg } from "./dom.js";

const MARGIN = 8, LINE_HEIGHT = 14, MOST_ZOOM = 1.4;

function arrowhead([tipX, tipY], [baseX, baseY]) {
  const [x, y] = [(tipY - baseY) * 0.45, (baseX - tipX) * 0.45];
  return svg("polygon", { points: [tipX, tipY, baseX + x, baseY + y, baseX - x, baseY - y] });
}

function drawArrow({ from, to, conditions, label }, [tip, start, ...curve], place) {
  const top = place && place[1] - (LINE_HEIGHT * (label.length - 1)) / 2;
  return svg(
    "g", { class: "arrow" },
    svg("title", {}, [`${from} → ${to}`, ...conditions].join("\n")),
    svg("path", { d: `M${start}C${curve.join(" ")}` }),
    arrowhead(tip, curve.at(-1)),
    place && label.map((line, row) => svg("text", { x: place[0], y: top + row * LINE_HEIGHT }, line)),
  );
}

function drawBox({ name, text, width, height }, [x, y], onBox) {
  return svg(
    "g", { class: "box", ...(onBox && PRESSABLE), onclick: () => onBox?.(name) },
    svg("title", {}, name),
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 8 }),
    svg("text", { x, y }, text),
  );
}

// `boxClass` and `arrowClass` say how each is lit now.
export function drawGraph(element, graph, { boxClass, arrowClass, onBox }) {
  const { clientWidth, clientHeight } = element;
  const zoom = ({ size }) => Math.min(clientWidth / (size[0] + 2 * MARGIN), clientHeight / (size[1] + 2 * MARGIN), MOST_ZOOM);
  const layout = graph.layouts.reduce((best, each) => (zoom(each) > zoom(best) ? each : best));
  if (!zoom(layout)) return;
  const [width, height] = [clientWidth / zoom(layout), clientHeight / zoom(layout)];
  set(element, { viewBox: [(layout.size[0] - width) / 2, -(layout.size[1] + height) / 2, width, height].join(" ") });
  rebuild(element, [graph.boxes, graph.arrows, layout.size], () => [
    graph.arrows.map((arrow, number) => drawArrow(arrow, layout.curves[number], layout.labels[number])),
    graph.boxes.map((box, number) => drawBox(box, layout.boxes[number], onBox)),
  ]);
  const classes = [
    ...graph.arrows.map((arrow) => `arrow ${arrowClass(arrow)}`),
    ...graph.boxes.map((box) => `box ${boxClass(box.name)}`),
  ];
  classes.forEach((name, number) => set(element.children[number], { class: name }));
}
