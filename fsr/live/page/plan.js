// The form that says who records what.

import { find, make, show, write } from "./dom.js";
import { on } from "./server.js";

const OWN_LIST = { letters: "Letters, with spaces between them", words: "Words, one on each line" };

const form = find("#plan");
const fields = form.elements;
const preset = find("#preset");
const typed = { letters: "", words: "" };

let isFilled = false;

const kind = () => preset.selectedOptions[0].dataset.kind;

export function currentPlan() {
  return {
    signer: fields.signer.value,
    kind: kind(),
    text: preset.value || fields.text.value,
    takes: fields.takes.value,
    split: fields.split.value,
    countdown: fields.countdown.value,
    letter_seconds: fields.letter_seconds.value,
    video: fields.video.checked,
  };
}

export function onPlanChange(action) {
  form.addEventListener("input", action);
}

export function planOneTakeOfEach() {
  preset.selectedIndex = 0;
  fields.takes.value = 1;
  fields.split.value = "train";
  showPlan();
}

// What is wrong with a number, in the form's own words.
export function planFault() {
  const field = form.querySelector(":invalid");
  if (!field) return "";
  const number = field.step === "any" ? "a number" : "a whole number";
  return `${field.labels[0].textContent.trim()}: type ${number} from ${field.min} to ${field.max}.`;
}

function showPlan() {
  if (fields.text.value !== typed[kind()]) fields.text.value = typed[kind()];
  show("#own-list", !preset.value);
  write("#own-list span", OWN_LIST[kind()]);
  write("#consent", `${fields.signer.value.trim() || "The signer"} agrees to be filmed, with face and room.`);
}

fields.text.addEventListener("input", () => (typed[kind()] = fields.text.value));
fields.signer.addEventListener("input", () => (fields.video.checked = false)); // Each agrees for themselves.
form.addEventListener("input", showPlan);
form.addEventListener("submit", (event) => event.preventDefault());

on("plan", (plan) => {
  if (isFilled) return; // The server was restarted, and the form stays as the user has it.
  isFilled = true;
  for (const name of ["signer", "takes", "split", "countdown", "letter_seconds"]) {
    fields[name].value = plan[name];
  }
  const alike = [...preset.options].filter((option) => option.dataset.kind === plan.kind);
  (alike.find((option) => option.value === plan.text) ?? alike.at(-1)).selected = true;
  if (!preset.value) typed[plan.kind] = plan.text;
  // Video is not taken over: whoever has opened the page has not agreed to it.
  fields.video.checked = false;
  showPlan();
});

on("corpus", ({ folder, signers }) => {
  write("#folder", folder);
  find("#signers").replaceChildren(...signers.map((signer) => make("option", "", signer)));
});
