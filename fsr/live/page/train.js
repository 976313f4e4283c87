// The Train screen: progress, and then what is confused.

import { counted, find, make, markCurrent, onClick, show, write } from "./dom.js";
import { defineScreen, go } from "./screens.js";
import { act, ask, on } from "./server.js";

const POLL_MILLISECONDS = 400;
const MOST_NAMED = 8;
const HELD_OUT =
  "A second model read these takes without having learnt from them. It knew the same signer's " +
  "other takes, so whole words and new signers will be harder.";
const LEARNT =
  "This is no test: the model has learnt from these same takes, so it will do worse on new " +
  "ones. Record each letter twice or more for a fair check.";
const CUT_OFF = "Training ended when the server stopped. Train again.";

const origin = find("#origin");
const fromReady = () => origin.value === "ready";
const train = () => act({ do: "train", from_ready: fromReady() });

let isOriginChosen = false;
let corpus;
let wasRunning = false;
let wasCutOff = false;
let poll;

function showTraining(training) {
  wasCutOff = !training && (wasCutOff || wasRunning);
  const { running, file, confusions, fault } = training ?? { fault: wasCutOff ? CUT_OFF : "" };
  wasRunning = running;
  if (training && (running || !isOriginChosen)) origin.value = training.from_ready ? "ready" : "nothing";
  const hasLetters = corpus.letters > 1;
  const isFresh = Boolean(file) && !training.outdated && training.from_ready === fromReady();
  origin.disabled = Boolean(running);
  show("#progress", running);
  show("#result", isFresh && confusions);
  show("#training-fault", fault);
  write("#training-fault", fault ?? "");
  show("#nothing-recorded", !hasLetters && !running);
  show("#begin-training", hasLetters && !running && !isFresh);
  show("#trained", isFresh);
  show("#train-again", hasLetters && !running && isFresh && !confusions);
  show("#stop-training", running);
  find("#again").replaceChildren(...((isFresh && confusions?.again) || []).map(makeRetakeButton));
  show("#saved-model", isFresh);
  write("#saved-model code", file ?? "");
  if (confusions) showConfusions(confusions);
  clearTimeout(poll);
  if (running) {
    showProgress(training);
    poll = setTimeout(() => ask({ do: "status" }), POLL_MILLISECONDS);
  }
}

function makeRetakeButton([signer, letters], place) {
  const named = letters.length > MOST_NAMED ? counted(letters.length, "letter") : letters.join(", ");
  const button = make("button", "", `Record ${named} again, as ${signer} `);
  if (place === 0) {
    button.dataset.key = "r";
    button.append(make("kbd", "", "R"));
  }
  button.addEventListener("click", () => go("record", { signer, letters }));
  return button;
}

function showProgress({ file, step, seconds }) {
  markCurrent(find("#learning"), !file);
  markCurrent(find("#checking"), file);
  find("#learning").classList.toggle("complete", Boolean(file));
  if (step.share === null) find("#step-bar").removeAttribute("value");
  else find("#step-bar").value = step.share;
  write("#step", `${step.doing}…`);
  write("#elapsed", `${seconds} s`);
}

function showConfusions({ held_out: isHeldOut, tested, right, mistakes, untested }) {
  const takes = counted(tested, isHeldOut ? "unseen take" : "training take");
  write("#score", `${right} of ${takes} read right`);
  write("#basis", isHeldOut ? HELD_OUT : LEARNT);
  find("#basis").className = isHeldOut ? "quiet" : "warning";
  show("#mistakes", mistakes.length);
  const rows = mistakes.map(({ signer, meant, read, count, of }) => {
    const cells = [signer, meant, read || "nothing", `${count} of ${counted(of, "take")}`];
    return make("tr", "", ...cells.map((cell) => make("td", "", cell)));
  });
  find("#mistakes tbody").replaceChildren(...rows);
  show("#untested", untested.length);
  write("#untested", `Not checked, for lack of a second take: ${untested.join(", ")}`);
}

defineScreen("train", () => {});
onClick("#begin-training", train);
onClick("#train-again", train);
onClick("#stop-training", () => act({ do: "stop-training" }));
on("training", showTraining);

origin.addEventListener("change", () => {
  isOriginChosen = true;
  act({ do: "status" });
});

// Until the user chooses, training goes on from where the model in use came from.
on("models", ({ speller }) => {
  if (!isOriginChosen && !wasRunning) origin.value = speller?.from_ready ? "ready" : "nothing";
});

on("corpus", (shown) => {
  corpus = shown;
  const { takes, letters } = corpus;
  const enough = `There are ${counted(takes, "take")} of ${letters} letters to learn from.`;
  const tooLittle = "There is too little to learn from. Record at least two letters first.";
  write("#material", letters > 1 ? enough : tooLittle);
});
