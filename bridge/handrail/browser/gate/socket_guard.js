// Runs in every supervised page and worker before its own scripts. WebSocket messages pass all network hooks,
// so each is shown to Handrail here, and leaves only when Handrail names its id, which nobody else can know.
(({ binding, door, maxBytes }) => {
  const scope = globalThis;
  if (!scope.WebSocket || door in scope) return;
  const prototype = WebSocket.prototype;
  const { send, close } = prototype;
  prototype.send = undefined; // should anything below fail, nothing is sent
  const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const { stringify } = JSON;
  const random = crypto.getRandomValues.bind(crypto);
  // A worker that has not started yet lacks `queueMicrotask`, and others of its functions.
  const soon = async (work) => work(await 0);
  const getter = (name) => getOwnPropertyDescriptor(prototype, name).get;
  const [stateOf, urlOf, bufferedOf] = ["readyState", "url", "bufferedAmount"].map(getter);
  const lines = new WeakMap();
  const waiting = new Map();
  const [OPEN, CLOSING] = [1, 2];
  let tell = scope[binding];
  let news = [];

  const newId = () => random(new Uint32Array(4)).join("-");

  // With no binding there is nobody to ask, and the message stays held.
  const report = (item) => {
    if (news.push(item) > 1) return;
    soon(() => {
      const items = news;
      news = [];
      (tell ??= scope[binding])?.(stringify(items));
    });
  };

  const lineOf = (socket) => {
    if (!lines.has(socket)) {
      const line = { name: newId(), ids: new Set(), bytes: 0, reading: undefined, closing: undefined };
      lines.set(socket, line);
      socket.addEventListener("close", () => {
        for (const id of line.ids) if (waiting.delete(id)) report({ id, gone: true });
      });
    }
    return lines.get(socket);
  };

  // The page may change a buffer after sending it, so what is shown and what is sent are one private copy.
  const frozen = (data) => {
    if (data instanceof Blob) return data;
    if (data instanceof ArrayBuffer) return new Uint8Array(data).slice();
    if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
    return `${data}`;
  };

  const shown = (data) => {
    const whole = data.length <= maxBytes;
    if (typeof data === "string") return { text: data.slice(0, maxBytes), whole };
    return { base64: btoa(Array.from(data.subarray(0, maxBytes), (byte) => String.fromCharCode(byte)).join("")), whole };
  };

  // Reading a Blob takes time, and the messages after it must not be shown before it.
  const show = (line, about, data) => {
    if (!line.reading && !(data instanceof Blob)) return report({ ...about, ...shown(data) });
    const read = async () => (data instanceof Blob ? new Uint8Array(await data.slice(0, maxBytes + 1).arrayBuffer()) : data);
    const reading = Promise.resolve(line.reading)
      .then(read)
      .then(shown, () => ({ whole: false }))
      .then((content) => {
        if (line.reading === reading) line.reading = undefined;
        report({ ...about, ...content });
      });
    line.reading = reading;
  };

  prototype.send = {
    send(data) {
      // In any other state the browser's own method throws or discards.
      if (apply(stateOf, this, []) !== OPEN) return apply(send, this, [data]);
      const [id, line, copy] = [newId(), lineOf(this), frozen(data)];
      if (line.closing) return;
      waiting.set(id, { socket: this, line, copy });
      line.ids.add(id);
      line.bytes += copy.size ?? copy.length;
      show(line, { id, socket: line.name, url: apply(urlOf, this, []) }, copy);
    },
  }.send;

  prototype.close = {
    close(...args) {
      const line = lines.get(this);
      if (!line?.ids.size) return apply(close, this, args);
      line.closing ??= args;
    },
  }.close;

  // To the page, a held message is one that the network has not taken yet.
  defineProperty(prototype, "bufferedAmount", {
    get() {
      return apply(bufferedOf, this, []) + (lines.get(this)?.bytes ?? 0);
    },
  });
  defineProperty(prototype, "readyState", {
    get() {
      const state = apply(stateOf, this, []);
      return state === OPEN && lines.get(this)?.closing ? CLOSING : state;
    },
  });

  // No hook sees a socket's address either. One that an agent's script opens to another host is shown first, and
  // meanwhile the script has a stand-by. A site's own scripts have addresses in their stack, and never wait.
  const Native = WebSocket;
  const opening = new Map();
  const isOfSite = (address) => {
    const { stack } = new Error();
    if (!URL.canParse(address) || new URL(address).host === location.host) return true;
    return typeof stack !== "string" || !stack.includes("\n") || /\bhttps?:\/\//.test(stack);
  };
  const standBy = (address, protocols = []) => {
    const [id, url, names] = [newId(), new URL(address).href.replace(/^http/, "ws"), [protocols].flat()];
    const front = Object.assign(new EventTarget(), { url, readyState: 0, close: () => answer(id, false) });
    const fire = (event) => {
      front.readyState = { open: OPEN, close: 3 }[event.type] ?? front.readyState;
      front.dispatchEvent(event);
    };
    const types = ["open", "message", "error", "close"];
    for (const type of types) front.addEventListener(type, (event) => front[`on${type}`]?.(event));
    opening.set(id, (allowed) => {
      if (!allowed) return [new Event("error"), new CloseEvent("close", { code: 1006 })].forEach(fire);
      const socket = Object.assign(new Native(url, names), { binaryType: front.binaryType ?? "blob" });
      Object.assign(front, { send: socket.send.bind(socket), close: socket.close.bind(socket) });
      for (const type of types) socket.addEventListener(type, (event) => fire(new event.constructor(type, event)));
    });
    report({ id, socket: id, url, text: names.join(" ") });
    return front;
  };
  scope.WebSocket = prototype.constructor = new Proxy(Native, {
    construct: (_, args, target) => (isOfSite(args[0]) ? Reflect.construct(Native, args, target) : standBy(...args)),
  });

  // False if the socket had closed. Nothing if this message has had its answer.
  const answer = (id, allowed) => {
    const begin = opening.get(id);
    if (opening.delete(id)) return begin(allowed) ?? true;
    if (!waiting.has(id)) return;
    const { socket, line, copy } = waiting.get(id);
    const open = apply(stateOf, socket, []) === OPEN;
    waiting.delete(id);
    line.ids.delete(id);
    line.bytes -= copy.size ?? copy.length;
    if (allowed) apply(send, socket, [copy]);
    if (line.closing && !line.ids.size) apply(close, socket, line.closing);
    return open;
  };
  defineProperty(scope, door, { value: answer });
  // While a page is being left, DevTools cannot reach it. The extension then brings the ids.
  scope.addEventListener(door, ({ detail }) => {
    for (const id of `${detail}`.split(" ")) if (answer(id, true)) report({ id, sent: true });
  });

  // These could not be held. Sites that use them fall back to a WebSocket.
  delete scope.WebSocketStream;
  if (scope.document) delete scope.WebTransport;
  else defineProperty(scope, "WebTransport", { value: undefined, configurable: false }); // a worker gets it later
})
