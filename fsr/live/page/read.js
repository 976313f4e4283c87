// The Read screen: letters as they come, finished words, and the word list.

import { addAnswer, GAP } from "./answers.js";
import { counted, find, make, onClick, show, write } from "./dom.js";
import { planOneTakeOfEach } from "./plan.js";
import { defineScreen, go } from "./screens.js";
import { act, announce, on } from "./server.js";

const LARGEST_LIST = 2_000_000;
const SURE_LETTER = 0.8;
const WORTH_NAMING = 0.05;

const words = find("#words");
const list = find("#word-list");
// The list that is in use, which outlasts a reload. With null, it is any that the model holds.
let accepted = sessionStorage.getItem("words");
let inUse = accepted ?? "";
list.value = inUse;

async function begin(typed) {
  if (typed?.length > LARGEST_LIST) return refuseLongList();
  const answer = await act({ do: "read", words: typed });
  if (answer?.language) {
    if (typed === null && list.value === inUse) list.value = answer.listed;
    [accepted, inUse] = [typed, typed ?? answer.listed];
    if (typed !== null) sessionStorage.setItem("words", typed);
  }
  showUnused();
  return answer;
}

async function enter() {
  write("#partial", "");
  const answer = await begin(accepted);
  // A new model may know none of the last list's words.
  if (answer?.fault && accepted) begin("").then(() => announce({ fault: answer.fault }));
}

function showUnused() {
  show("#list-unused", list.value.trim() !== inUse.trim());
}

function refuseLongList() {
  announce({ fault: "The word list is over 2 MB, the limit here. Keep the words that you expect." });
}

async function openList({ target }) {
  const [file] = target.files;
  target.value = "";
  target.blur();
  if (!file) return;
  if (file.size > LARGEST_LIST) return refuseLongList();
  try {
    list.value = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    return announce({ fault: `${file.name} is not UTF-8 text. Save it again as plain UTF-8.` });
  }
  begin(list.value);
}

function addWord(word) {
  const gap = word.text.includes(" ") ? " " : "";
  const letters = word.letters.flatMap(({ letter, confidence }) => [
    make("span", confidence < SURE_LETTER ? "unsure" : "", letter),
    gap,
  ]);
  const marks = [word.doubtful && "Doubtful", word.unlisted && "Not in the list", word.had_gap && GAP].filter(Boolean);
  const others = word.n_best.filter((one) => one.text !== word.text && one.confidence >= WORTH_NAMING);
  const lost = word.frames_without_hand;
  const notes = [
    others.length && `Or ${others.map((one) => one.text).join(", ")}.`,
    lost && `No hand in ${counted(lost, "frame")}.`,
  ].filter(Boolean);
  const further = notes.length ? [make("span", "others", notes.join(" "))] : [];
  addAnswer(words, [make("strong", "", ...letters)], { confidence: word.confidence, marks }, ...further);
}

defineScreen("read", enter);
onClick("#use-ready", () => act({ do: "use-ready" }));
onClick("#improve button", () => {
  planOneTakeOfEach();
  go("record");
});
onClick("#end-word", () => act({ do: "end-word" }));
onClick("#delete-word", () => words.firstElementChild?.remove());
onClick("#clear-words", () => words.replaceChildren());
onClick("#use-list", () => begin(list.value));
list.addEventListener("input", showUnused);
find("#word-file").addEventListener("change", openList);
on("language", (language) => write("#language", language));

on("spelled", (spelled) => {
  write("#partial", spelled.partial);
  spelled.words.forEach(addWord);
});

on("corpus", ({ letters }) => {
  find("#to-model").dataset.go = letters > 1 ? "train" : "record";
  write("#to-model span", letters > 1 ? "Go to Train" : "Go to Record");
});

on("models", ({ speller, fault }) => {
  const isNew = find("#speller-file").textContent !== (speller?.file ?? "");
  show("#no-speller", !speller);
  write("#model-fault", fault);
  show("#model-fault", fault);
  show("#with-speller", speller);
  show("#welcome", !speller);
  show("#improve", speller?.file === "asl");
  write("#speller-file", speller?.file ?? "");
  if (!speller) return;
  const origin = speller.synthetic ? " It was trained on synthetic data." : "";
  write("#speller", `knows ${speller.letters.join(" ")}.${origin}`);
  if (isNew && !find("#read").hidden) enter(); // Training has ended while this screen was open.
});
