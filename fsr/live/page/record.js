// The Record screen: the cue, and what is missing.

import { counted, find, make, markCurrent, onClick, show, write } from "./dom.js";
import { currentPlan, onPlanChange, planForTraining } from "./plan.js";
import { defineScreen, go } from "./screens.js";
import { act, on } from "./server.js";

const ORDERS = { waiting: "Show your hand", countdown: "Get ready", recording: "Recording" };
const NO_RECORDER = { tiles: [], missing: 0, queued: 0, last: null, remark: "" };
const LONG_TEXT = 6;

let recorder = NO_RECORDER;
let prompt = null;

export async function recordAgain(labels) {
  planForTraining();
  if (await go("record")) act({ do: "again", labels });
}

async function prepare() {
  const plan = currentPlan();
  const answer = plan.text.trim() ? await act({ do: "prepare", plan }) : await act({ do: "rest" });
  if (!answer?.recorder) showRecorder(NO_RECORDER);
  return Boolean(answer?.recorder);
}

function showRecorder(shown) {
  recorder = shown;
  const { tiles, missing, seconds, queued, last, remark } = recorder;
  find("#tiles").replaceChildren(...tiles.map(makeTile));
  show("#count", tiles.length);
  write("#duration", seconds ? `about ${counted(Math.ceil(seconds / 60), "minute")}` : "");
  write("#start span", queued ? "Go on" : "Start");
  write("#missing", missing ? `${counted(missing, "take")} missing` : "No take is missing");
  show("#tiles-hint", tiles.some((tile) => tile.takes));
  write("#remark", remark);
  write("#redo span", `Redo ${last?.length <= LONG_TEXT ? last : "last"}`);
  find("#redo").disabled = !last;
  showPrompt(null);
}

function makeTile({ label, text, takes }) {
  const count = make("small", "", `${takes}/${recorder.wanted}`);
  const button = make("button", takes >= recorder.wanted ? "complete" : "", text, count);
  button.value = text;
  button.ariaLabel = `${text}: ${takes} of ${counted(recorder.wanted, "take")}. Record again`;
  button.addEventListener("click", () => act({ do: "again", labels: [label] }));
  return make("li", "", button);
}

function showPrompt(shown) {
  if (shown?.text !== prompt?.text) {
    for (const tile of document.querySelectorAll("#tiles button")) {
      markCurrent(tile, tile.value === shown?.text);
    }
  }
  prompt = shown;
  const isComplete = recorder.tiles.length > 0 && !recorder.missing && !recorder.queued;
  show("#start", !prompt && !isComplete);
  show("#pause", prompt);
  show("#recorded", !prompt && isComplete);
  find("#start").disabled = !recorder.tiles.length;
  find("#skip").disabled = !prompt;
  find("#cue").dataset.phase = prompt?.phase ?? "";
  find("#cue-text").classList.toggle("long", prompt?.text.length > LONG_TEXT);
  write("#cue-text", prompt?.text ?? "");
  write("#cue-order", prompt ? ORDERS[prompt.phase] : orderAtRest(isComplete));
  write("#cue-count", prompt?.phase === "countdown" ? `${Math.ceil(prompt.seconds) || 1}` : "");
  find("#cue-bar").value = prompt?.share ?? 0;
}

function orderAtRest(isComplete) {
  if (!recorder.tiles.length) return "Choose who records, and what";
  if (isComplete) return "All is recorded";
  return recorder.queued ? "Paused. Press Space to go on" : "Press Space to start recording";
}

defineScreen("record", prepare);
onPlanChange(prepare);
for (const order of ["start", "pause", "redo", "skip"]) onClick(`#${order}`, () => act({ do: order }));
on("recorder", showRecorder);
on("prompt", showPrompt);
