// Plays a plan of harmless page behaviour. Each step sends under its own `to`, and resolves when it has been taken.
const text = (size, tag) => `${tag} é账 `.padEnd(size, "lorem ipsum ");
const json = (value) => ({ headers: { "content-type": "application/json" }, body: JSON.stringify(value) });
const pause = (ms) => new Promise((go) => setTimeout(go, ms));
const loaded = (element) => new Promise((go) => (document.body.appendChild(element).onload = go));
const make = (name, properties) => Object.assign(document.createElement(name), properties);
const range = (count) => [...Array(count).keys()];
const opened = (to) =>
  new Promise((go) => {
    const socket = new WebSocket(`ws://${location.host}/socket?${to}`);
    socket.onopen = () => go(socket);
  });
const form = (to, properties) => {
  const element = make("form", { action: to, method: "post", ...properties });
  element.append(make("input", { name: "note", value: text(30, to) }));
  return document.body.appendChild(element);
};
const inWorker = (Kind, step) =>
  new Promise((go) => {
    const worker = new Kind(`${SCRIPT}?${step.to}`);
    (worker.port ?? worker).onmessage = go;
    (worker.port ?? worker).postMessage(step);
  });

const STEPS = {
  read: ({ to }) => fetch(`${to}?q=lanterns`),
  image: ({ to }) => new Promise((go) => Object.assign(new Image(), { onerror: go, src: to })),
  fetch: ({ to, size, method }) => fetch(to, { method, ...json({ text: text(size, to) }) }),
  "fetch to another site": ({ to, size }) => fetch(OTHER + to, { method: "POST", ...json({ text: text(size, to) }) }),
  redirected: ({ to, size }) => fetch(`${to}?redirect=307&to=${to}-on`, { method: "POST", body: text(size, to) }),
  XHR: ({ to, size }) =>
    new Promise((go) => {
      const call = Object.assign(new XMLHttpRequest(), { onloadend: go });
      call.open("POST", to);
      call.send(new URLSearchParams({ note: text(size, to) }));
    }),
  beacon: ({ to }) => navigator.sendBeacon(to, text(40, to)),
  saves: async ({ to, count, size }) => {
    const calls = [];
    for (const n of range(count)) {
      calls.push(fetch(to, { method: "PUT", ...json({ text: text(n % 2 ? 20 : size, n) }) }));
      await pause(10);
    }
    await Promise.all(calls);
  },
  "like changes": ({ to, count }) => Promise.all(range(count).map((n) => fetch(`${to}/${n}`, { method: "PATCH" }))),
  socket: async ({ to, count, size }) => {
    const socket = await opened(to);
    for (const n of range(count)) {
      const message = JSON.stringify({ type: "edit", doc: to, text: text(n % 2 ? 20 : size, n) });
      socket.send([message, new Blob([message]), new TextEncoder().encode(message)][n % 3]);
    }
    socket.close();
    await new Promise((go) => (socket.onclose = go));
  },
  events: ({ to }) =>
    new Promise((go) => {
      const stream = new EventSource(`/stream?${to}`);
      stream.onmessage = () => go(stream.close());
    }),
  "streamed reply": async ({ to }) => {
    const reader = (await fetch(`/stream?${to}`, { method: "POST", ...json({ text: to }) })).body.getReader();
    await reader.read();
    await reader.cancel();
  },
  upload: ({ to, size }) => {
    const body = new FormData();
    body.append("file", new File([text(size * 8, to)], "notes.txt"));
    return fetch(to, { method: "POST", body });
  },
  download: ({ to }) => make("a", { href: `${FILE}?${to}`, download: "notes.csv" }).click(),
  "form into a frame": async ({ to }) => {
    const frame = make("iframe", { name: to, src: BLANK });
    await loaded(frame);
    form(to, { target: to }).submit();
    await new Promise((go) => (frame.onload = go));
  },
  frame: ({ inner }) => inFrame(inner, ""),
  "frame of another site": ({ inner }) => inFrame(inner, OTHER),
  worker: ({ inner }) => inWorker(Worker, inner),
  "shared worker": ({ inner }) => inWorker(SharedWorker, inner),
};

const inFrame = (step, origin) =>
  new Promise((go) => {
    addEventListener("message", ({ data }) => data === step.to && go());
    document.body.append(make("iframe", { src: `${origin}${PAGE}#${encodeURIComponent(JSON.stringify(step))}` }));
  });

// What is sent last, with no wait before the page is left.
const LAST_WORDS = {
  nothing: () => () => {},
  beacon: (to) => () => STEPS.beacon({ to }),
  fetch: (to) => () => STEPS.fetch({ to, size: 20, method: "PUT" }).catch(() => {}),
  socket: (to) => opened(to).then((socket) => () => socket.send(JSON.stringify({ type: "seen", doc: to }))),
};
const LEAVING = {
  link: (to) => make("a", { href: to }).click(),
  script: (to) => location.assign(to),
  form: (to) => form(to).submit(),
  "form with a file": (to) => form(to, { enctype: "multipart/form-data" }).submit(),
};

async function play({ steps, last, leave, to }) {
  const running = [];
  for (const step of steps) {
    running.push(STEPS[step.kind](step));
    if (step.awaited) await running.at(-1);
  }
  await Promise.all(running);
  (await LAST_WORDS[last](`${to}-last`))();
  LEAVING[leave](`${to}-next`);
}

const serve = (port) => (port.onmessage = ({ data }) => STEPS[data.kind](data).then(() => port.postMessage("done")));
if (!globalThis.document) {
  serve(globalThis);
  globalThis.onconnect = ({ ports }) => serve(ports[0]);
} else if (window !== top) {
  const step = JSON.parse(decodeURIComponent(location.hash.slice(1)));
  STEPS[step.kind](step).then(() => parent.postMessage(step.to, "*"));
}
