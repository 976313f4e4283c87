// Show one screen at a time. The address remembers which.

import { find, markCurrent } from "./dom.js";
import { act } from "./server.js";

const entries = new Map();

export function defineScreen(name, enter) {
  entries.set(name, enter);
}

export function currentScreen() {
  const name = location.hash.slice(1);
  return entries.has(name) ? name : null;
}

export function go(name, ...details) {
  history.replaceState(null, "", `#${name}`);
  for (const part of document.querySelectorAll("[data-screens]")) {
    part.toggleAttribute("hidden", !part.dataset.screens.split(" ").includes(name));
  }
  for (const step of document.querySelectorAll("nav button")) {
    markCurrent(step, step.dataset.go === name);
  }
  find(`#${name}`).focus({ preventScroll: true });
  act({ do: "rest" });
  return entries.get(name)(...details);
}

addEventListener("click", ({ target }) => {
  const button = target.closest("[data-go]");
  if (button) go(button.dataset.go);
});

addEventListener("hashchange", () => go(currentScreen() ?? "record"));
