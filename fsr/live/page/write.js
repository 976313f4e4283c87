// The Air-write screen: the fingertip's trail, and the digits that were read.

import { addAnswer, GAP } from "./answers.js";
import { pictureSize } from "./camera.js";
import { find, line, make, onClick, show, write } from "./dom.js";
import { defineScreen } from "./screens.js";
import { act, on } from "./server.js";

const SURE_ENOUGH = 0.5;
// A picture without width, as of a 1, would not be drawn.
const MARGIN = 0.001;

const digits = find("#digits");

function addReading({ text, is_digits: isDigits, confidence, had_gap: hadGap, stroke }) {
  const marks = [confidence < SURE_ENOUGH && "Doubtful", hadGap && GAP].filter(Boolean);
  const shown = isDigits ? make("strong", "", text) : make("span", "scribble", text);
  addAnswer(digits, [drawStroke(stroke), shown], { confidence, marks });
  write("#last-digits", isDigits ? text : "?");
}

function drawStroke(stroke) {
  const picture = find("#stroke").content.firstElementChild.cloneNode(true);
  const [xs, ys] = [0, 1].map((axis) => stroke.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const sides = [Math.max(...xs) - left, Math.max(...ys) - top].map((side) => side + MARGIN);
  picture.setAttribute("viewBox", [left, top, ...sides].join(" "));
  picture.firstElementChild.setAttribute("d", line(stroke));
  return picture;
}

defineScreen("write", () => act({ do: "write" }));

onClick("#clear-digits", () => {
  digits.replaceChildren();
  write("#last-digits", "");
});

on("written", ({ trail, readings }) => {
  const [, height] = pictureSize();
  find("#trail").setAttribute("d", line(trail.map(([x, y]) => [x * height, y * height])));
  readings.forEach(addReading);
});

on("models", ({ air }) => {
  show("#no-air", !air);
  show("#with-air", air);
  write("#air-model", air ? `The model has learnt from ${air.training}.` : "");
});
