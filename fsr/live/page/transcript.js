// Copy or save the words that were read, the oldest first.

import { find, make, onClick, write } from "./dom.js";

const NOTICE_MILLISECONDS = 2000;

const rows = () => [...find("#words").children].reverse();
const textOf = (row, part) => row.querySelector(part).textContent;

onClick("#copy-words", async () => {
  const text = rows().map((row) => textOf(row, "strong")).join(" ");
  const outcome = navigator.clipboard.writeText(text).then(() => "Copied.");
  write("#copied", await outcome.catch(() => "The browser does not allow copying."));
  setTimeout(() => write("#copied", ""), NOTICE_MILLISECONDS);
});

onClick("#save-words", () => {
  const lines = rows().map((row) => `${textOf(row, "strong")}\t${textOf(row, ".verdict")}\n`);
  const link = make("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "text/plain" }));
  link.download = "words.txt";
  link.click();
  URL.revokeObjectURL(link.href);
});
