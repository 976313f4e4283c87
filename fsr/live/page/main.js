// Start the page, and show whether the server is there.

import { closeCamera, openCamera } from "./camera.js";
import { show, write } from "./dom.js";
import "./keys.js";
import "./rate.js";
import "./read.js";
import "./record.js";
import { currentScreen, go } from "./screens.js";
import { ask, connect, on } from "./server.js";
import "./skeleton.js";
import "./train.js";
import "./transcript.js";
import "./write.js";

function firstScreen(models) {
  if (models?.air) return "write";
  return models?.speller ? "read" : "record";
}

on("connected", async (isConnected) => {
  const status = isConnected && (await ask({ do: "status" }));
  show("#stopped", !status);
  show("main", status);
  show("nav", status);
  if (status) {
    go(currentScreen() ?? firstScreen(status.models));
    openCamera();
  } else {
    show("#fault", false);
    closeCamera();
  }
});

on("fault", (message) => {
  write("#fault", message);
  show("#fault", message);
});

on("overdue", (requests) => {
  const hung = "fsr does not answer, so nothing is recorded or read. If this lasts, look at its terminal.";
  write("#waiting", requests.includes("read") ? "Loading the model and the word list…" : hung);
  show("#waiting", requests.length);
});

connect();
