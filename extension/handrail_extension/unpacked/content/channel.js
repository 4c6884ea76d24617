// This document's line to the worker. It keeps each event until the app has it, so a worker restart loses none.

const MAX_UNSENT = 200;
const RECONNECT_MS = 50;

class Channel {
  /** @type {TabState | null | undefined} null if the tab is not supervised; undefined until the worker has said */
  state;
  /** @type {chrome.runtime.Port | undefined} */
  #port;
  /** @type {Map<string, FrameEvent>} */
  #unsent = new Map();
  /** @type {Sight | undefined} */
  #sight;
  #name = crypto.getRandomValues(new Uint32Array(3)).join("-");
  #count = 0;
  #failures = 0;
  #toldUnreported = false;
  #firstPress;
  #onState;
  #onCall;

  /**
   * @param {FirstPress} firstPress
   * @param {(state: TabState | null) => void} onState called while `state` is still the earlier one
   * @param {(what: Call["what"], mark: string) => FrameResult} onCall
   */
  constructor(firstPress, onState, onCall) {
    this.#firstPress = firstPress;
    this.#onState = onState;
    this.#onCall = onCall;
  }

  open() {
    if (this.#port) return;
    try {
      this.#port = chrome.runtime.connect();
    } catch {
      this.#take(null); // the extension was unloaded; its successor brings a script of its own
      return;
    }
    this.#port.onMessage.addListener((message) => this.#receive(message));
    this.#port.onDisconnect.addListener(() => {
      void chrome.runtime?.lastError;
      this.#port = undefined;
      setTimeout(() => this.open(), RECONNECT_MS * 2 ** Math.min(this.#failures++, 7));
    });
    if (this.state) this.#sendKept();
    this.#toldUnreported ||= this.#firstPress.wasMissed;
    this.#post({ type: "press", isUnreported: this.#toldUnreported });
    if (this.#sight) this.#post({ type: "sight", sight: this.#sight });
  }

  /** @param {PageEvent} event */
  report(event, at = Date.now()) {
    /** @type {FrameEvent} */
    const message = { type: "event", id: `${this.#name}:${++this.#count}`, at, event, isEarly: !this.state };
    this.#unsent.set(message.id, message);
    if (this.#unsent.size > MAX_UNSENT) this.#unsent.delete(this.#unsent.keys().next().value ?? "");
    if (this.state) this.#post(message);
  }

  /** @param {Sight} sight */
  show(sight) {
    if (JSON.stringify(sight) === JSON.stringify(this.#sight)) return;
    this.#sight = sight;
    this.#post({ type: "sight", sight });
  }

  /**
   * A page that then waits for a synchronous request cannot be asked.
   * @param {boolean} isPressing
   */
  notePressing(isPressing) {
    const isUnreported = isPressing || this.#firstPress.wasMissed;
    if (isUnreported !== this.#toldUnreported) this.#post({ type: "press", isUnreported });
    this.#toldUnreported = isUnreported;
  }

  /** A document that ends before it has heard from the worker leaves it to the worker to keep or drop its events. */
  leave() {
    if (this.state === undefined) this.#sendKept();
  }

  /** @param {ToFrame} message */
  #receive(message) {
    this.#failures = 0;
    if (message.type === "ack") {
      this.#unsent.delete(message.id);
    } else if (message.type === "state") {
      this.#take(message.state);
    } else if (message.type === "check_press") {
      this.#firstPress.isChecked = message.isChecked;
    } else {
      /** @type {FrameResult} */
      let result = null;
      try {
        if (this.state === undefined) this.#sendKept();
        if (this.state) result = this.#onCall(message.what, message.mark);
        if (message.what === "settle" && this.#firstPress.wasMissed) result = { kind: "missed" };
      } finally {
        this.#post({ type: "reply", id: message.id, result });
      }
    }
  }

  /** @param {TabState | null} state */
  #take(state) {
    if (state && this.state === undefined) this.#sendKept();
    this.#onState(state);
    this.state = state;
    if (state) return;
    this.#unsent.clear();
    this.#sight = undefined;
    this.#port?.disconnect();
    this.#port = undefined;
  }

  #sendKept() {
    for (const message of this.#unsent.values()) this.#post(message);
  }

  /** @param {FromFrame} message */
  #post(message) {
    try {
      this.#port?.postMessage(message);
    } catch {
      // The worker has just stopped. What matters is sent again on reconnecting.
    }
  }
}
