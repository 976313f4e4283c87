// The connection to fsr. Each request gets one answer, whose parts go to those who listen for them.

const RETRY_MILLISECONDS = 1000;
const PATIENCE_MILLISECONDS = 1500;

const listeners = new Map();
const waiting = [];
let socket;

export function on(part, listener) {
  listeners.set(part, [...(listeners.get(part) ?? []), listener]);
}

export function announce(answer) {
  for (const [part, value] of Object.entries(answer)) {
    for (const listener of listeners.get(part) ?? []) listener(value);
  }
}

export const unanswered = () => waiting.length;

// Gives the answer, or null if the server has stopped.
export function ask(request) {
  if (socket.readyState !== WebSocket.OPEN) return Promise.resolve(null);
  socket.send(JSON.stringify(request));
  return new Promise((resolve) => waiting.push({ request, resolve, since: performance.now() }));
}

// A request of the user's own, which makes the last message out of date.
export function act(request) {
  announce({ fault: "" });
  return ask(request);
}

setInterval(() => {
  const isLate = performance.now() - waiting[0]?.since > PATIENCE_MILLISECONDS;
  announce({ overdue: isLate ? waiting.map(({ request }) => request.do) : [] });
}, PATIENCE_MILLISECONDS / 3);

export function connect() {
  socket = new WebSocket(`ws://${location.host}/socket`);
  socket.onopen = () => ask({ do: "greet" }).then((answer) => announce({ connected: !!answer }));
  socket.onmessage = ({ data }) => {
    const answer = JSON.parse(data);
    waiting.shift().resolve(answer);
    announce(answer);
  };
  socket.onclose = () => {
    for (const { resolve } of waiting.splice(0)) resolve(null);
    announce({ connected: false });
    setTimeout(connect, RETRY_MILLISECONDS);
  };
}
