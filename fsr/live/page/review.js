// The signer's takes of one letter or word, as moving skeletons. Each can be removed or moved.

import { find, make, onClick, show, write } from "./dom.js";
import { act, ask, on } from "./server.js";
import { bones } from "./skeleton.js";

const USES = { train: "training", test: "testing", dev: "development" };
const MARGIN = 0.08;
const REST_SECONDS = 0.4;

let label = null;
let playing = [];

export async function openReview(chosen, text) {
  await act({ do: "pause" });
  label = chosen;
  write("#review h2", `Takes of ${text}`);
  await refresh();
  find("#review").scrollIntoView({ block: "nearest" });
}

export function closeReview() {
  [label, playing] = [null, []];
  show("#review", false);
}

async function refresh() {
  const takes = label && (await ask({ do: "takes", label }))?.takes;
  if (!(label && takes)) return;
  playing = [];
  find("#review ul").replaceChildren(...takes.map(makeTake));
  write("#record-again", takes.length ? "Record all again" : "Record it");
  show("#review", true);
}

function makeTake({ id, split, hands, seconds, fault }) {
  const other = split === "train" ? "test" : "train";
  const buttons = [[`Move to ${USES[other]}`, other], ["Remove", null]].map(([text, to]) => {
    const button = make("button", "", text);
    button.addEventListener("click", () => act({ do: "move", id, split: to }).then(refresh));
    return button;
  });
  const about = make("small", "quiet", fault || `For ${USES[split]}, ${seconds.toFixed(1)} s`);
  about.title = id;
  return make("li", "", makePlayer(hands, seconds), about, ...buttons);
}

function makePlayer(hands, seconds) {
  const picture = find("#take").content.firstElementChild.cloneNode(true);
  const points = hands.filter(Boolean).flat();
  if (!points.length) return picture;
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  const margin = MARGIN * Math.max(width, height);
  picture.setAttribute("viewBox", [left - margin, top - margin, width + 2 * margin, height + 2 * margin].join(" "));
  playing.push({ path: picture.firstElementChild, hands, seconds });
  return picture;
}

function play(milliseconds) {
  for (const { path, hands, seconds } of playing) {
    const share = ((milliseconds / 1000) % (seconds + REST_SECONDS)) / seconds;
    const hand = hands[Math.min(Math.floor(share * hands.length), hands.length - 1)];
    path.setAttribute("d", hand ? bones(hand) : "");
  }
  requestAnimationFrame(play);
}

onClick("#record-again", () => act({ do: "again", label }));
onClick("#close-review", closeReview);
onClick("#undo", () => act({ do: "undo" }).then(refresh));
on("undoable", (isUndoable) => show("#undo", isUndoable));
on("connected", () => show("#undo", false));
requestAnimationFrame(play);
