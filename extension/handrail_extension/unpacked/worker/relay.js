// Carries messages between the app and the content scripts of supervised tabs.

import { Frame, Frames, summon } from "./frames.js";
import { Guard, hostOf } from "./guard.js";
import { Lookout } from "./lookout.js";
import { Outbox, sizeOf } from "./outbox.js";
import { Pairing } from "./pairing.js";
import { MAX_MESSAGE_BYTES } from "./protocol.js";
import { AppSocket } from "./socket.js";
import { clearBadge, showBadge } from "./status.js";
import { Tabs } from "./tabs.js";

// How long a restarted worker gives a tab's frames to reconnect, before it believes that a check has gone.
const REJOIN_MS = 500;
/** @type {TabState} */
const LOST = {
  mode: "paused",
  notice:
    "Handrail cannot guard this tab now, so it blocks all that this tab would send. Do not retry. Tell the person.",
  for_person: "",
  handed_over: true,
};
const COMING_BACK =
  "Handrail cannot guard this tab yet, so it blocks all that this tab would send. It is coming back by itself. " +
  "Go on, and if a step fails, try it again.";
const TRY_AGAIN =
  "Handrail blocked a request of this page while it was setting up its guard. That request was not sent. " +
  "If your last step failed, try it again.";

export class Relay {
  socket = new AppSocket(
    (message) =>
      message.type === "carried"
        ? this.guard.carrier.fromApp(message.message)
        : this.#inTurn(() => this.#fromApp(message)),
    () => {
      if (!this.isOwnBrowser) this.guard.linkChanged();
      this.#inTurn(() => this.#linkChanged());
    },
  );
  guard = new Guard(this.socket, (tabIds) => this.#inTurn(() => tabIds.map((tabId) => this.#tell(tabId))));
  lookout = new Lookout(this.guard);
  pairing = new Pairing();
  isOwnBrowser = false;
  #isSeeking = false;
  tabs = new Tabs();
  #frames = new Frames();
  #outbox = new Outbox(this.socket);
  /** @type {Record<string, string>} the check that each target was last reported to show */
  #challenges = {};
  #isRejoining = false;
  /** @type {Promise<unknown>} */
  #turn = this.#restore();

  /** @param {Address} address */
  linkTo(address) {
    this.#inTurn(() => {
      this.isOwnBrowser = true;
      chrome.storage.session.set({ address });
      if (!this.socket.connected) this.socket.open(address);
    });
  }

  /** In a browser that Handrail did not start, look for the app that it is paired with. */
  async seek() {
    await this.#turn;
    if (this.isOwnBrowser || this.socket.isOpen || this.#isSeeking) return;
    this.#isSeeking = true;
    const found = await this.pairing.find().finally(() => {
      this.#isSeeking = false;
    });
    this.lookout.follow(this.pairing.isPaired);
    if (found) this.socket.use(found.socket, found.token, () => this.seek());
    else if (this.pairing.status === "offline") this.socket.retryLater(() => this.seek());
    // Timers stop when the worker sleeps.
    if (this.pairing.status === "offline") chrome.alarms.create({ periodInMinutes: 0.5 });
    else if (!found) chrome.alarms.clearAll();
    showBadge(this.statusOf());
  }

  async pair() {
    if (await this.pairing.pair()) await this.seek();
  }

  /**
   * @param {Press["button"]} button
   * @param {number} tabId
   */
  async press(button, tabId) {
    const tab = (await chrome.debugger.getTargets()).find((target) => target.tabId === tabId)?.id ?? "";
    this.socket.send({ type: "press", button, tab });
  }

  /**
   * A press in a new tab waits for this. True if the tab is supervised.
   * @param {number} tabId
   * @param {boolean} isTrusted
   */
  async checkPress(tabId, isTrusted) {
    await this.lookout.look();
    if (isTrusted) this.lookout.forget(tabId);
    if (!this.guard.supervised.has(tabId)) return false;
    await this.guard.ready();
    return this.guard.supervised.has(tabId);
  }

  /** @param {number} tabId */
  canRelease(tabId) {
    return this.isOwnBrowser ? !!this.tabs.stateOf(tabId)?.handed_over : this.guard.supervised.has(tabId);
  }

  /** @returns {Status} */
  statusOf(tabId = chrome.tabs.TAB_ID_NONE) {
    const { connected, problem } = this.socket;
    if (this.guard.isLost(tabId)) return "lost";
    if (connected) return this.tabs.stateOf(tabId)?.mode ?? "unsupervised";
    if (!this.isOwnBrowser) return this.pairing.code ? "pairing" : this.pairing.status;
    return problem === "update_app" || problem === "update_extension" ? problem : "offline";
  }

  /** Resolves when the worker knows what it knew before it was stopped. */
  ready() {
    return this.#turn;
  }

  /** @param {chrome.runtime.Port} port */
  admit(port) {
    const tabId = port.sender?.tab?.id;
    if (tabId === undefined) return;
    const frame = new Frame(port, tabId);
    // A prerendered page is not what the tab shows; it connects again when it is.
    if (port.sender?.documentLifecycle === "prerender") {
      frame.post({ type: "state", state: null });
      return;
    }
    this.#frames.all.add(frame);
    frame.hasUnreportedPress = !this.isOwnBrowser; // until it says otherwise: the page may be older than its guard
    if (!this.isOwnBrowser) frame.post({ type: "check_press", isChecked: this.lookout.checksPress(tabId) });
    let turn = this.#greet(frame).catch(console.error);
    /** @param {() => void} work */
    const inOrder = (work) => {
      turn = turn.then(work).catch(console.error);
    };
    port.onMessage.addListener((message) => inOrder(() => this.#fromFrame(frame, message)));
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      inOrder(() => {
        frame.end();
        this.#frames.all.delete(frame);
        if (!frame.isTop) this.#reportChallenge(tabId);
      });
    });
  }

  /**
   * A navigation resets a tab's badge. A page with a content script has got it back on connecting.
   * @param {number} tabId
   */
  loaded(tabId) {
    if (!this.#frames.top(tabId)) this.#showBadge(tabId);
  }

  /** @param {number} tabId */
  #showBadge(tabId) {
    if (this.#stateOf(tabId)) showBadge(this.statusOf(tabId), tabId);
  }

  /**
   * @param {number} tabId
   * @returns {TabState | null}
   */
  #stateOf(tabId) {
    const { guard } = this;
    if (guard.isLost(tabId)) return guard.isComingBack(tabId) ? { ...LOST, notice: COMING_BACK } : LOST;
    const state = this.isOwnBrowser || guard.supervised.has(tabId) ? this.tabs.stateOf(tabId) : null;
    if (state?.notice) guard.turnedBack.delete(tabId);
    return state && guard.turnedBack.has(tabId) ? { ...state, notice: TRY_AGAIN } : state;
  }

  /** @param {number} tabId */
  #tell(tabId) {
    const state = this.#stateOf(tabId);
    const frames = this.#frames.of(tabId);
    for (const frame of frames) frame.post({ type: "check_press", isChecked: this.lookout.checksPress(tabId) });
    this.#postState(tabId, state);
    if (state) this.#showBadge(tabId);
    else clearBadge(tabId);
    if (state && !frames.length) summon(tabId);
  }

  /**
   * Told that it is not supervised, a page drops what it has seen and hangs up. So one between guards is told nothing.
   * @param {number} tabId
   * @param {TabState | null} state
   */
  #postState(tabId, state) {
    if (!state && this.guard.supervised.has(tabId)) return;
    for (const frame of this.#frames.of(tabId)) frame.post({ type: "state", state });
  }

  /** @param {() => unknown} work */
  #inTurn(work) {
    this.#turn = this.#turn.then(work).catch(console.error);
    return this.#turn;
  }

  async #restore() {
    const stored = /** @type {Stored} */ (await chrome.storage.session.get(null));
    this.#challenges = stored.challenges ?? {};
    for (const report of stored.reports ?? []) this.#outbox.add(report);
    await this.tabs.replace(stored.states ?? {});
    this.isOwnBrowser = !!stored.address;
    if (stored.address) this.socket.open(stored.address);
    else this.guard.linkChanged().then(() => this.seek());
    showBadge("offline");
    this.#isRejoining = Object.keys(this.#challenges).length > 0;
    setTimeout(() => {
      this.#isRejoining = false;
      for (const tabId of this.tabs.ids()) this.#reportChallenge(tabId);
    }, REJOIN_MS);
  }

  #linkChanged() {
    showBadge(this.statusOf());
    for (const tabId of this.tabs.ids()) this.#showBadge(tabId);
    this.#outbox.resend();
  }

  /** @param {Frame} frame */
  async #greet(frame) {
    await this.#turn;
    if (!this.tabs.stateOf(frame.tabId)) {
      // A new tab's document can get here before the app's word that the tab is supervised.
      await this.socket.roundTrip();
      await this.#inTurn(() => this.tabs.locate());
    }
    frame.post({ type: "state", state: this.#stateOf(frame.tabId) });
    if (frame.isTop) this.#showBadge(frame.tabId);
  }

  /** @param {Watch | Ack | Call} message */
  async #fromApp(message) {
    if (message.type === "ack") this.#outbox.remove(message.id);
    else if (message.type === "watch") await this.#watch(message.tabs);
    else this.#answer(message).catch(console.error); // not awaited: one busy tab must not hold up the others
  }

  /** @param {Record<string, TabState>} states */
  async #watch(states) {
    const before = new Map(this.tabs.ids().map((tabId) => [tabId, JSON.stringify(this.tabs.stateOf(tabId))]));
    await this.tabs.replace(states);
    for (const tabId of this.tabs.ids()) {
      if (JSON.stringify(this.tabs.stateOf(tabId)) === before.get(tabId)) continue;
      this.#postState(tabId, this.#stateOf(tabId));
      this.#showBadge(tabId);
      if (!before.has(tabId)) summon(tabId);
    }
    for (const tabId of this.tabs.release()) this.#tell(tabId);
    this.#challenges = Object.fromEntries(Object.entries(this.#challenges).filter(([target]) => target in states));
    chrome.storage.session.set({ states, challenges: this.#challenges });
  }

  /** @param {Call} call */
  async #answer(call) {
    if (this.tabs.tabOf(call.tab) === undefined) await this.tabs.locate();
    const tabId = this.tabs.tabOf(call.tab);
    /** @type {Reply} */
    const reply = { type: "reply", id: call.id, result: null };
    if (tabId !== undefined) reply.result = await this.#frames.answer(tabId, call);
    else if (call.what === "settle") reply.result = { kind: "done" };
    if (tabId !== undefined && call.what === "settle" && (await this.#lacksRecorder(tabId))) reply.result = null;
    this.socket.send(sizeOf(reply) > MAX_MESSAGE_BYTES ? { ...reply, result: null } : reply);
  }

  /**
   * In the person's browser, a page may be older than the extension.
   * @param {number} tabId
   */
  async #lacksRecorder(tabId) {
    if (this.isOwnBrowser || this.#frames.top(tabId)) return false;
    return !!hostOf((await chrome.tabs.get(tabId).catch(() => {}))?.url);
  }

  /**
   * @param {Frame} frame
   * @param {FromFrame} message
   */
  #fromFrame(frame, message) {
    const state = this.tabs.stateOf(frame.tabId);
    if (message.type === "reply") {
      // In Handrail's own browser, a press before a tab was supervised was the person's.
      const counts = message.result?.kind === "missed" ? !this.isOwnBrowser : state;
      frame.answer(message.id, counts ? message.result : null);
    } else if (message.type === "sight") {
      frame.sight = message.sight;
      this.#reportChallenge(frame.tabId);
    } else if (message.type === "press") {
      frame.hasUnreportedPress = message.isUnreported;
    } else if (message.type === "event") {
      const { at, event, isEarly } = message;
      const id = String(message.id);
      const taken = () => frame.post({ type: "ack", id });
      if (!state || (isEarly && state.mode === "paused") || !frame.isWithinRate()) taken();
      else this.#outbox.add({ type: "report", id, tab: this.tabs.targetOf(frame.tabId), at, event }, taken);
    }
  }

  /** @param {number} tabId */
  #reportChallenge(tabId) {
    const tab = this.tabs.targetOf(tabId);
    // Between two documents nothing is known: the next may show the same check.
    if (!tab || this.#isRejoining || !this.#frames.top(tabId)?.sight) return;
    const vendor = this.#frames.challenge(tabId);
    if (vendor === (this.#challenges[tab] ?? null)) return;
    if (vendor) this.#challenges[tab] = vendor;
    else delete this.#challenges[tab];
    chrome.storage.session.set({ challenges: this.#challenges });
    const event = /** @type {const} */ ({ kind: "challenge", vendor });
    this.#outbox.add({ type: "report", id: crypto.randomUUID(), tab, at: Date.now(), event });
  }
}
