// Draw the tracked hand over the picture, or say that there is none.

import { pictureSize } from "./camera.js";
import { find, line, show } from "./dom.js";
import { on } from "./server.js";

const CHAINS = [
  [0, 1, 2, 3, 4],
  [5, 6, 7, 8],
  [9, 10, 11, 12],
  [13, 14, 15, 16],
  [17, 18, 19, 20],
  [0, 5, 9, 13, 17, 0],
];
const PATIENCE_MILLISECONDS = 700;

let lastSeen = -Infinity;

export const bones = (points) => CHAINS.map((chain) => line(chain.map((joint) => points[joint]))).join("");

on("hand", (hand) => {
  const [width, height] = pictureSize();
  // Only the display is a mirror. The server sees and stores the camera's own view.
  const points = (hand ?? []).map(([x, y]) => [width - x, y]);
  find("#overlay").setAttribute("viewBox", `0 0 ${width} ${height}`);
  find("#bones").setAttribute("d", hand ? bones(points) : "");
  find("#joints").setAttribute("d", points.map((point) => line([point, point])).join(""));
  if (hand) lastSeen = performance.now();
  show("#no-hand", performance.now() - lastSeen > PATIENCE_MILLISECONDS);
});
