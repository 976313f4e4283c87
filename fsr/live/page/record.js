// The Record screen: the cue, and what is missing.

import { counted, find, make, markCurrent, onClick, show, write } from "./dom.js";
import { currentPlan, onPlanChange, planFault } from "./plan.js";
import { closeReview, openReview } from "./review.js";
import { defineScreen } from "./screens.js";
import { act, announce, on } from "./server.js";

const ORDERS = { waiting: "Show your hand", countdown: "Get ready", recording: "Recording" };
const NO_RECORDER = { tiles: [], missing: 0, queued: 0, retakes: [], last: null, remark: "" };
const LONG_TEXT = 6;

let recorder = NO_RECORDER;
let prompt = null;

// Train can ask one signer for a `retake` of some letters. That leaves the form as it is.
async function prepare(retake) {
  const givenUp = recorder.retakes;
  const plan = retake ? planOf(retake) : currentPlan();
  const fault = planFault();
  const canRecord = plan.text.trim() && !fault;
  closeReview();
  show("#plan", !retake || fault);
  show("#retake", retake);
  if (retake) write("#retake .warning", `${retake.signer}, please record ${retake.letters.join(", ")} again. This replaces your training takes of them.`);
  for (const kind of ["letters", "words"]) show(`#how-${kind}`, kind === plan.kind);
  const answer = await act(canRecord ? { do: "prepare", plan, retake: Boolean(retake) } : { do: "rest" });
  if (!answer?.recorder) showRecorder(NO_RECORDER);
  if (fault) announce({ fault });
  if (givenUp.length && !retake) write("#remark", `The retake of ${givenUp.join(", ")} was not finished. The old takes stay.`);
}

function planOf({ signer, letters }) {
  const typed = currentPlan();
  const video = typed.video && typed.signer === signer;
  return { ...typed, signer, kind: "letters", text: letters.join(" "), takes: 1, split: "train", video };
}

// As the server has it, so that what is shown is what is used.
function showStanding({ signer, split, video }) {
  const use = make("strong", split, split === "test" ? "testing" : "training");
  const kept = video ? "with video" : "no video, only the hand's points";
  const parts = signer ? ["Signer ", make("strong", "", signer), " · for ", use, ` · ${kept}`] : [];
  find("#standing").replaceChildren(...parts);
  write("#filming", video ? `● Video of ${signer} is saved` : "");
}

function showRecorder(shown) {
  recorder = shown;
  showStanding(shown);
  const { tiles, missing, seconds, queued, last, remark } = recorder;
  find("#tiles").replaceChildren(...tiles.map(makeTile));
  show("#count", tiles.length);
  write("#duration", seconds ? `about ${counted(Math.ceil(seconds / 60), "minute")}` : "");
  write("#start span", queued && !find("#plan").hidden ? "Go on" : "Start");
  const lacking = missing ? `${counted(missing, "take")} missing` : "No take is missing";
  write("#missing", recorder.retakes.length ? `${counted(queued, "take")} to record again` : lacking);
  show("#tiles-hint", tiles.some((tile) => tile.takes));
  write("#remark", remark);
  write("#redo span", `Redo ${last?.length <= LONG_TEXT ? last : "last"}`);
  find("#redo").disabled = !last;
  showPrompt(null);
}

function makeTile({ label, text, takes }) {
  const count = make("small", "", `${takes}/${Math.max(takes, recorder.wanted)}`);
  const button = make("button", takes >= recorder.wanted ? "complete" : "", text, count);
  button.value = text;
  button.ariaLabel = `${text}: ${takes} of ${counted(recorder.wanted, "take")}. Show them`;
  button.addEventListener("click", () => openReview(label, text));
  return make("li", "", button);
}

function showPrompt(shown) {
  if (shown?.text !== prompt?.text) {
    for (const tile of document.querySelectorAll("#tiles button")) {
      markCurrent(tile, tile.value === shown?.text);
    }
  }
  prompt = shown;
  if (prompt) closeReview();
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
  return recorder.queued && !find("#plan").hidden ? "Paused. Press Space to go on" : "Press Space to start recording";
}

defineScreen("record", prepare);
onPlanChange(() => prepare());
for (const order of ["start", "pause", "redo", "skip"]) onClick(`#${order}`, () => act({ do: order }));
on("recorder", showRecorder);
on("prompt", showPrompt);
