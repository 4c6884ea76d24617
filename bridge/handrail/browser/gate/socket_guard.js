// Runs in every supervised page and worker before its own scripts. WebSocket messages pass all network hooks,
// so each is shown to Handrail here, and leaves only on Handrail's word, in the order in which it was sent.
(({ binding, door, secret, maxBytes }) => {
  const scope = globalThis;
  if (!scope.WebSocket || door in scope) return;
  const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const { stringify } = JSON;
  const prototype = WebSocket.prototype;
  const { send, close } = prototype;
  const stateOf = getOwnPropertyDescriptor(prototype, "readyState").get;
  const urlOf = getOwnPropertyDescriptor(prototype, "url").get;
  const queues = new WeakMap();
  const waiting = new Map();
  const OPEN = 1;
  let tell = scope[binding];
  let count = 0;

  // With no binding there is nobody to ask, and the message stays held.
  const report = (news) => (tell ??= scope[binding])?.(stringify(news));

  const flush = (socket) => {
    const queue = queues.get(socket);
    while (queue.length && queue[0].allowed !== undefined) {
      const { allowed, call, args } = queue.shift();
      if (allowed) apply(call, socket, args);
    }
  };

  const queueOf = (socket) => {
    if (!queues.has(socket)) {
      queues.set(socket, []);
      socket.addEventListener("close", () => {
        for (const { id } of queues.get(socket).splice(0)) if (waiting.delete(id)) report({ id, gone: true });
      });
    }
    return queues.get(socket);
  };

  // The page may change a buffer after sending it, so what is shown and what is sent are one private copy.
  const frozen = (data) => {
    if (data instanceof Blob) return data;
    if (data instanceof ArrayBuffer) return new Uint8Array(data).slice();
    if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
    return `${data}`;
  };

  const show = async (id, url, data) => {
    if (typeof data === "string") return report({ id, url, text: data.slice(0, maxBytes), whole: data.length <= maxBytes });
    const bytes = data instanceof Blob ? new Uint8Array(await data.slice(0, maxBytes + 1).arrayBuffer()) : data;
    const text = Array.from(bytes.subarray(0, maxBytes), (byte) => String.fromCharCode(byte)).join("");
    report({ id, url, base64: btoa(text), whole: bytes.length <= maxBytes });
  };

  prototype.send = {
    send(data) {
      // In any other state the browser's own method throws or discards.
      if (apply(stateOf, this, []) !== OPEN) return apply(send, this, [data]);
      const message = { id: ++count, socket: this, call: send, args: [frozen(data)], allowed: undefined };
      queueOf(this).push(message);
      waiting.set(message.id, message);
      show(message.id, apply(urlOf, this, []), message.args[0]);
    },
  }.send;

  prototype.close = {
    close(...args) {
      if (!queues.get(this)?.length) return apply(close, this, args);
      queues.get(this).push({ call: close, args, allowed: true });
    },
  }.close;

  defineProperty(scope, door, {
    value: (key, id, allowed) => {
      const message = key === secret && waiting.get(id);
      if (!message) return false;
      waiting.delete(id);
      message.allowed = allowed;
      const open = apply(stateOf, message.socket, []) === OPEN;
      flush(message.socket);
      return open;
    },
  });

  // These could not be held. Sites that use them fall back to a WebSocket.
  delete scope.WebSocketStream;
  delete scope.WebTransport;
})
