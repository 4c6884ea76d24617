// The content scripts of supervised tabs, one for each live document.

const MAX_TEXT = 20_000;
const WAKE_MS = 300;
const MAX_EVENTS_A_SECOND = 100;
const MAX_BURST = 500;

export class Frame {
  /** @type {Sight | undefined} */
  sight;
  isGone = false;
  hasUnreportedPress = false;
  #port;
  #calls = 0;
  /** @type {Map<number, (result: FrameResult) => void>} */
  #awaited = new Map();
  #allowance = MAX_BURST;
  #countedAt = performance.now();

  /**
   * @param {chrome.runtime.Port} port
   * @param {number} tabId
   */
  constructor(port, tabId) {
    this.#port = port;
    this.tabId = tabId;
    this.isTop = port.sender?.frameId === 0;
  }

  /** @param {ToFrame} message */
  post(message) {
    try {
      this.#port.postMessage(message);
    } catch {
      this.end(); // its document went before the news of that came
    }
  }

  /**
   * @param {Call["what"]} what
   * @returns {Promise<FrameResult>} null if the document goes first
   */
  ask(what, mark = "") {
    const id = ++this.#calls;
    return new Promise((resolve) => {
      this.#awaited.set(id, resolve);
      this.post({ type: "call", id, what, mark });
    });
  }

  /**
   * @param {number} id
   * @param {FrameResult} result
   */
  answer(id, result) {
    this.#awaited.get(id)?.(result);
    this.#awaited.delete(id);
  }

  /** A page that clicks in a loop must not use up the link that all tabs share. */
  isWithinRate() {
    const now = performance.now();
    this.#allowance = Math.min(MAX_BURST, this.#allowance + ((now - this.#countedAt) / 1000) * MAX_EVENTS_A_SECOND);
    this.#countedAt = now;
    if (this.#allowance < 1) return false;
    this.#allowance -= 1;
    return true;
  }

  end() {
    this.isGone = true;
    for (const id of this.#awaited.keys()) this.answer(id, null);
  }
}

export class Frames {
  /** @type {Set<Frame>} */
  all = new Set();

  /** @param {number} tabId */
  of(tabId) {
    return [...this.all].filter((frame) => frame.tabId === tabId && !frame.isGone);
  }

  /** @param {number} tabId */
  top(tabId) {
    return this.of(tabId).findLast((frame) => frame.isTop);
  }

  /**
   * @param {number} tabId
   * @param {Call} call
   * @returns {Promise<Reply["result"]>}
   */
  async answer(tabId, { what, mark }) {
    if (what === "settle" && mark === "blocked") {
      return this.of(tabId).some((frame) => frame.hasUnreportedPress) ? null : { kind: "done" };
    }
    // A document's connection may still be on its way. Its answer to this comes after it.
    if (!this.top(tabId)) await Promise.race([wake(tabId), new Promise((resolve) => setTimeout(resolve, WAKE_MS))]);
    if (what === "settle" || what === "release") {
      const results = await Promise.all(this.of(tabId).map((frame) => frame.ask(what, mark)));
      return results.some((result) => result?.kind === "missed") ? null : { kind: "done" };
    }
    if (what === "read") return this.#read(tabId, mark);
    const isAnywhere = what === "aim" || what === "refill" || what === "check";
    const result = await (isAnywhere ? this.#inFirstFrame(tabId, what, mark) : this.top(tabId)?.ask(what, mark));
    return result && result.kind !== "missed" ? result : null;
  }

  /**
   * The check that the tab shows. A frame's counts only if its parent shows a frame of that size.
   * @param {number} tabId
   */
  challenge(tabId) {
    return this.#shown(tabId).find((frame) => frame.sight?.vendor)?.sight?.vendor ?? null;
  }

  /**
   * One frame after another, so that only one of them acts.
   * @param {number} tabId
   * @param {Call["what"]} what
   * @param {string} mark
   */
  async #inFirstFrame(tabId, what, mark) {
    for (const frame of this.of(tabId)) {
      const result = await frame.ask(what, mark);
      if (result) return result;
    }
    return null;
  }

  /** @param {number} tabId */
  #shown(tabId) {
    const top = this.top(tabId);
    const shown = top ? [top] : [];
    const others = new Set(this.of(tabId).filter((frame) => !frame.isTop));
    for (const { sight } of shown) {
      for (const frame of others) {
        if (sight && frame.sight && isInside(frame.sight, sight)) {
          shown.push(frame);
          others.delete(frame);
        }
      }
    }
    return shown;
  }

  /**
   * @param {number} tabId
   * @param {string} mark
   * @returns {Promise<Reading | null>}
   */
  async #read(tabId, mark) {
    const top = await this.top(tabId)?.ask("read", mark);
    if (top?.kind !== "reading") return null;
    const reading = { ...top };
    const late = new Promise((resolve) => setTimeout(resolve, WAKE_MS, null));
    const inner = this.#shown(tabId).slice(1);
    /** @type {FrameResult[]} */
    const parts = await Promise.all(inner.map((frame) => Promise.race([frame.ask("read", mark), late])));
    for (const part of parts) {
      if (part?.kind !== "reading") continue;
      reading.text = `${reading.text}\n${part.text}`.trim().slice(0, MAX_TEXT);
      reading.invalid_fields += part.invalid_fields;
    }
    return { ...reading, challenge: this.challenge(tabId) };
  }
}

/**
 * @param {Sight} child
 * @param {Sight} parent
 */
function isInside({ depth, size }, parent) {
  const fits = (/** @type {number[]} */ other) => other.every((side, at) => Math.abs(side - size[at]) <= 2);
  return depth === parent.depth + 1 && Array.isArray(parent.frames) && parent.frames.some(fits);
}

/** @type {Set<number>} two injections at once would start two recorders */
const injecting = new Set();

/**
 * Have a tab's content scripts connect, and give it some if it has none.
 * @param {number} tabId
 */
export async function summon(tabId) {
  if ((await wake(tabId)) || injecting.has(tabId)) return;
  injecting.add(tabId);
  await inject(tabId);
  injecting.delete(tabId);
}

/**
 * False if it has no content scripts.
 * @param {number} tabId
 */
function wake(tabId) {
  return chrome.tabs.sendMessage(tabId, "wake").then(
    () => true,
    () => false,
  );
}

/**
 * Give the content script to documents that were open before the extension was loaded.
 * @param {number} tabId
 */
async function inject(tabId) {
  const files = chrome.runtime.getManifest().content_scripts?.[0].js ?? [];
  try {
    const target = { tabId, allFrames: true };
    const probes = await chrome.scripting.executeScript({ target, func: () => "startWatcher" in globalThis });
    const documentIds = probes.filter(({ result }) => result === false).map(({ documentId }) => documentId);
    if (documentIds.length) await chrome.scripting.executeScript({ target: { tabId, documentIds }, files });
  } catch {
    // A blank tab, or one of the browser's own pages: no extension may run there.
  }
}

/**
 * While another extension has a frame in a tab, the browser lets no other debugger in.
 * @param {number} tabId
 */
export async function removeForeignFrames(tabId) {
  const func = () => {
    /** @type {(Document | ShadowRoot)[]} */
    const roots = [document];
    for (const root of roots) {
      for (const element of root.querySelectorAll("*")) {
        if (element instanceof HTMLIFrameElement && element.src.startsWith("chrome-extension:")) element.remove();
        const inner = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
        if (inner) roots.push(inner);
      }
    }
  };
  await chrome.scripting.executeScript({ target: { tabId, allFrames: true }, func }).catch(() => {});
}
