// A camera picture with its classes, free space, ball, posts and robots.

import { nextFrame, pause, rebuild, set, svg } from "./dom.js";
import { isLive, state } from "./state.js";

const PERIOD = 100; // ms between requests at the least; the console holds a live picture until it is due

export function drawPicture(element, { photo, classes, width, height, free, ball, posts, robots }) {
  rebuild(element, null, () => [svg("image", { class: "photo" }), svg("image", { class: "classes" }), svg("g")]);
  const [photoImage, classesImage, findings] = element.children;
  set(element, { viewBox: `0 0 ${width} ${height}` });
  set(photoImage, { href: photo, width, height });
  set(classesImage, { href: classes, width, height });
  findings.replaceChildren(
    svg("polyline", { class: "free", points: free.join(" ") }),
    ...posts.map(([, cx, cy]) => svg("circle", { class: "post", cx, cy, r: width / 60 })),
    ...robots.map(([column, row, across, jersey]) =>
      svg("rect", { class: "robot", x: column - across / 2, y: row, width: across, height: height / 40, fill: jersey ?? "none" }),
    ),
    ...(ball ? [svg("circle", { class: "ball", cx: ball[0], cy: ball[1], r: ball[2] + width / 100 })] : []),
  );
}

// Calls `take` a few times a second, but only while it is wanted and the tab is in sight.
export async function whileWatched(isWanted, take) {
  for (;;) {
    await nextFrame();
    const taking = isLive(state.robot) && isWanted() ? take().catch(() => {}) : null; // the banner tells of a lost link
    await Promise.all([taking, pause(PERIOD)]);
  }
}
