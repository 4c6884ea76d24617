// Listens to this document while its tab is supervised. Otherwise only the time of the last press is kept.
//
// For the few milliseconds until the worker has said which it is, clicks and typing are kept in this script's
// memory, so that a new tab's first steps are not lost. In any other tab they are then dropped.

const DOM_EVENTS = [
  "click",
  "pointerdown",
  "pointermove",
  "pointerup",
  "pointercancel",
  "keydown",
  "beforeinput",
  "input",
  "change",
  "focusout",
  "submit",
  "formdata",
];
const SHOWING_ATTRIBUTES = ["class", "style", "hidden", "open", "src", "type", "aria-hidden", "aria-invalid"];
const BUSY_MS = 3000;
const BUSY_TICK_MS = 50;
const IDLE_TICK_MS = 1000;
const SURVEY_EVERY_MS = 200;
const TYPING_MS = 500;
const TITLE_MS = 100;

function startWatcher() {
  /** @type {Watcher | undefined} */
  let watcher;
  let onHeard = () => {};
  const firstPress = new FirstPress(async () => {
    channel.open();
    if (channel.state) return;
    await new Promise((resolve) => {
      onHeard = () => setTimeout(resolve);
    });
  });
  const channel = new Channel(
    firstPress,
    (state) => {
      firstPress.follow(!!state);
      if (state) {
        watcher ??= new Watcher(channel);
        watcher.follow(state);
        onHeard();
      } else {
        watcher?.stop();
        watcher = undefined;
      }
    },
    (what, mark) => watcher?.answer(what, mark) ?? null,
  );
  watcher = new Watcher(channel);
  /** @type {FrameGlobals} */
  const shared = { pictureField: (field) => (watcher?.edits.isPrivate(field) ? null : describeAsDrawn(field)) };
  Object.assign(globalThis, shared);
  chrome.runtime.onMessage.addListener((_message, _sender, respond) => {
    channel.open();
    respond();
  });
  document.addEventListener("prerenderingchange", () => channel.open());
  channel.open();
}

class Watcher {
  edits = new Edits();
  #roots = new Roots((root) => this.#attach(root));
  #recorder = new Recorder(this.#roots, this.edits, (event, at) => this.#report(event, at));
  #notices = new Notices(this.#roots, (text, tone) => this.#report({ kind: "noticed", text, tone }));
  #challenges = new Challenges(this.#roots);
  #layouts = new Layouts();
  #banner = new Banner();
  #listening = new AbortController();
  #mutations = new MutationObserver((records) => this.#mutated(records));
  #requests = new PerformanceObserver((list) => this.#requested(list.getEntries()));
  /** @type {WeakSet<Event>} */
  #handled = new WeakSet();
  #isSupervised = false;
  #isPaused = false;
  #isLoaded = false;
  #isStale = true;
  #isReworded = false;
  #typingUntil = 0;
  #busyUntil = 0;
  #surveyAfter = 0;
  #timer = 0;
  #tickAt = Number.POSITIVE_INFINITY;
  #channel;

  /** @param {Channel} channel */
  constructor(channel) {
    this.#channel = channel;
    this.#listen();
  }

  /** @param {TabState} state */
  follow(state) {
    const isPaused = state.mode === "paused";
    if (isPaused && this.#isSupervised) this.#recorder.flush();
    const isResuming = this.#isPaused && !isPaused;
    this.#isPaused = isPaused;
    if (this.#channel.state?.notice && this.#channel.state.notice !== state.notice) this.#layouts.forgetAll();
    if (window === top) this.#banner.show(state.notice, state.for_person, state.mode === "paused");
    if (isResuming) this.edits.look();
    if (!this.#isSupervised) {
      this.#isSupervised = true;
      for (const root of this.#roots.all()) this.#observe(root);
      this.#requests.observe({ type: "resource" });
    }
    // By then the channel knows the state too.
    queueMicrotask(() => this.#load());
  }

  stop() {
    this.#isSupervised = false;
    this.#isPaused = true;
    this.#listening.abort();
    this.#mutations.disconnect();
    this.#requests.disconnect();
    this.#banner.show("");
    clearTimeout(this.#timer);
  }

  /**
   * @param {Call["what"]} what
   * @param {string} mark
   * @returns {FrameResult}
   */
  answer(what, mark) {
    if (what === "layout") return this.#isPaused ? null : this.#layouts.take(this.#recorder.lastControl);
    if (what === "verify") return this.#isPaused ? null : this.#layouts.verify(mark);
    if (what === "release") {
      const [type, ...ids] = mark.split(" ");
      window.dispatchEvent(new CustomEvent(type, { detail: ids.join(" ") }));
      return { kind: "done" };
    }
    if (what === "read") {
      if (mark !== "text" || this.#isStale) this.#survey();
      return readPage(this.#roots);
    }
    if (what === "check") return this.#challenges.find(mark === "scroll") ? { kind: "done" } : null;
    if (what === "link") return isLinkAt(mark) ? { kind: "done" } : null;
    if (what === "scene") return { kind: "shown", scene: describeView(this.#roots, null) };
    if (what === "aim") return this.#isLoaded ? aimAt(this.#roots, JSON.parse(mark)) : null;
    if (what === "refill") return this.#isLoaded && refill(this.#roots, JSON.parse(mark)) ? { kind: "done" } : null;
    this.#recorder.settle();
    this.#open();
    return { kind: "done" };
  }

  /** `document.open()` removes every listener, so this may be called again; the same listeners are not added twice. */
  #listen() {
    const options = { capture: true, signal: this.#listening.signal };
    for (const type of DOM_EVENTS) window.addEventListener(type, this.#onEvent, options);
    for (const type of ["DOMContentLoaded", "pagehide", "blur", "resize", "transitionend", "animationend"]) {
      window.addEventListener(type, this.#onWindowEvent, options);
    }
    for (const type of ["navigate", "currententrychange"]) {
      window.navigation?.addEventListener(type, this.#onWindowEvent, options);
    }
  }

  /** @param {ShadowRoot} root */
  #attach(root) {
    const options = { capture: true, signal: this.#listening.signal };
    for (const type of DOM_EVENTS) root.addEventListener(type, this.#onEvent, options);
    if (this.#isSupervised) this.#observe(root);
  }

  /** @param {Document | ShadowRoot} root */
  #observe(root) {
    this.#mutations.observe(root, {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: SHOWING_ATTRIBUTES,
      attributeOldValue: true,
    });
  }

  #onEvent = (/** @type {Event} */ event) => {
    if (event.type === "pointermove" && !(/** @type {PointerEvent} */ (event).buttons)) return;
    const target = event.composedPath()[0];
    if (this.#handled.has(event) || !isElement(target)) return;
    const closed = event.currentTarget === target || target.shadowRoot ? null : shadowOf(target, true);
    if (closed) {
      // The true target may be hidden in there. A listener added now still hears this event.
      this.#roots.add(closed);
      target.addEventListener(event.type, this.#onEvent, { once: true, signal: this.#listening.signal });
      return;
    }
    this.#handled.add(event);
    const root = target.getRootNode();
    if (root instanceof ShadowRoot) this.#roots.add(root);
    this.#requested(this.#requests.takeRecords());
    if (this.#isPaused) this.#leaveToPerson(event, target);
    else this.#recorder.take(event, target);
    this.#channel.notePressing(this.#recorder.isPressing());
    if (event.type === "click" || event.type === "submit") this.#notices.expectNews();
    this.#typingUntil = /keydown|input/.test(event.type) && !isSending(event, target) ? event.timeStamp + TYPING_MS : 0;
    if (this.#challenges.isUnsettled && isSending(event, target)) {
      this.#challenges.noteSent(fieldsAround(target, this.edits.fields));
    }
    this.#stir();
  };

  #onWindowEvent = (/** @type {Event} */ event) => {
    if (event.type === "DOMContentLoaded") {
      this.#load();
    } else if (event.type === "navigate") {
      if (!(/** @type {NavigateEvent} */ (event).destination.sameDocument)) this.#recorder.navigating();
    } else if (event.type === "currententrychange") {
      setTimeout(() => this.#recorder.isTyping() || this.#open(), TITLE_MS);
    } else if (event.type === "pagehide") {
      this.#recorder.flush();
      this.#channel.leave();
    } else if (event.type === "blur") {
      if (event.target === window) this.#recorder.flush();
    } else {
      this.#isStale = true;
      this.#schedule(SURVEY_EVERY_MS);
    }
  };

  /**
   * @param {Event} event
   * @param {HTMLElement} target
   */
  #leaveToPerson(event, target) {
    if (event.isTrusted && /^(?:pointerdown|keydown|input)$/.test(event.type))
      this.#channel.report({ kind: "touched", in_pause: true });
    const field = fieldAt(target);
    if (!field || !/input|change/.test(event.type) || isChoice(field)) return;
    this.edits.leaveToPerson(field);
    // The site may show it again, and the agent may send it, so the app must know what to mask.
    if (event.type === "input") this.#channel.report({ kind: "private", field: describeField(field, null) });
  }

  /**
   * @param {PageEvent} event
   * @param {number} [at]
   */
  #report(event, at) {
    if (!this.#isPaused) this.#channel.report(event, at);
  }

  #load() {
    if (!this.#isSupervised || document.readyState === "loading") return;
    if (!this.#isLoaded) {
      this.#isLoaded = true;
      this.#mutations.takeRecords();
      this.#survey();
      this.edits.look();
      this.#notices.skipPresent();
      this.#stir();
    }
    this.#open();
  }

  #open() {
    if (this.#isLoaded && !this.#isPaused) this.#recorder.open();
  }

  /** @param {MutationRecord[]} records */
  #mutated(records) {
    if (records.some(({ target }) => target === document)) this.#listen();
    for (const { attributeName, oldValue, target } of records) {
      if (attributeName === "type" && oldValue?.toLowerCase() === "password")
        oncePasswords.add(/** @type {Element} */ (target));
    }
    this.#banner.keep();
    if (!this.#isLoaded) return;
    const added = records.flatMap(({ addedNodes }) => [...addedNodes].filter(isElement));
    if (added.length) {
      for (const element of added.slice(0, 100)) this.#roots.discover(element);
      this.edits.fields = this.#roots.query(FIELDS);
      this.edits.look();
    }
    if (!this.#isPaused) this.#notices.take(records);
    this.#isReworded = true;
    this.#isStale ||= added.length > 0 || !records.every(isOfTextOnly);
    this.#stir();
  }

  /** @param {PerformanceEntry[]} entries */
  #requested(entries) {
    if (!entries.length) return;
    this.edits.noteRequests(entries);
    this.#stir();
  }

  /** Something happened, so for a while the page may fill fields or show a check. */
  #stir() {
    this.#busyUntil = performance.now() + BUSY_MS;
    this.#schedule(BUSY_TICK_MS);
  }

  /** @param {number} delay */
  #schedule(delay) {
    if (!this.#isLoaded || !this.#isSupervised || performance.now() + delay >= this.#tickAt) return;
    clearTimeout(this.#timer);
    this.#tickAt = performance.now() + delay;
    this.#timer = setTimeout(() => this.#tick(), delay);
  }

  #tick() {
    this.#tickAt = Number.POSITIVE_INFINITY;
    const now = performance.now();
    const isBusy = now < this.#busyUntil;
    // New words alone seldom bring a check or a field, so they wait for a pause in the typing.
    const wantsSurvey = this.#isStale || (this.#isReworded && now >= this.#typingUntil) || this.#challenges.isUnsettled;
    if (wantsSurvey && now >= this.#surveyAfter) this.#survey();
    this.edits.look(!isBusy && !this.#isPaused);
    if (isBusy && this.edits.fields.length) this.#schedule(BUSY_TICK_MS);
    else if (this.#isStale || this.#isReworded || (this.#isPaused && wantsSurvey)) this.#schedule(SURVEY_EVERY_MS);
    else if (this.#challenges.isUnsettled) this.#schedule(isBusy ? SURVEY_EVERY_MS : IDLE_TICK_MS);
    else if (this.edits.fields.length) this.#schedule(IDLE_TICK_MS);
  }

  #survey() {
    const started = performance.now();
    if (this.#isStale || this.#isReworded) this.#roots.discover();
    this.#isStale = false;
    this.#isReworded = false;
    this.edits.fields = this.#roots.query(FIELDS);
    this.#channel.show(this.#challenges.look());
    // However large and restless the page, this takes a twentieth of its time at most.
    this.#surveyAfter = started + Math.max(SURVEY_EVERY_MS, 20 * (performance.now() - started));
  }
}

/**
 * @param {Event} event
 * @param {HTMLElement} target
 */
function isSending(event, target) {
  if (event.type === "keydown") return /** @type {KeyboardEvent} */ (event).key === "Enter";
  return event.type === "submit" || (event.type === "click" && roleOf(controlAt(target)) === "button");
}

/** @param {MutationRecord} record */
function isOfTextOnly({ type, removedNodes }) {
  return type !== "attributes" && !Array.prototype.some.call(removedNodes, isElement);
}
