// A list of what has been read, the newest first.

import { make } from "./dom.js";

// The page may stay open for hours.
const MOST_KEPT = 200;

export const GAP = "Pictures were lost";

export function addAnswer(list, parts, { confidence, marks }, ...further) {
  const percent = Math.min(99, Math.floor(100 * confidence)); // No model is certain.
  const verdict = [...marks, `${percent}% sure`].join(" · ");
  const row = [...parts, make("span", "verdict", verdict), ...further];
  list.prepend(make("li", marks.length ? "doubtful" : "", ...row));
  list.children[MOST_KEPT]?.remove();
  list.scrollTop = 0;
}
