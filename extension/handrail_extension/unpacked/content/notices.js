// Catches toasts, alerts and live regions as they appear.

const NOTICE_REGIONS = `[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], output,
  [class*=toast i], [id*=toast i], [class*=snackbar i], [id*=snackbar i], [class*=flash i], .alert, .notice,
  .notification, .message, [class*=-notification i], [class*=-message i], [class*=-msg i], [class*=notyf i]`;
const NOTICE_BURST = 8;
const NOTICE_EVERY_MS = 1000;
const MAX_NOTICE = 500;
const MAX_REGIONS = 200;

class Notices {
  /** @type {WeakMap<Element, string>} */
  #said = new WeakMap();
  #allowance = NOTICE_BURST;
  #countedAt = 0;
  #roots;
  #report;

  /**
   * @param {Roots} roots
   * @param {(text: string) => void} report
   */
  constructor(roots, report) {
    this.#roots = roots;
    this.#report = report;
  }

  /** What a page came with is part of the page, not news. */
  skipPresent() {
    for (const region of this.#roots.query(NOTICE_REGIONS).slice(0, MAX_REGIONS)) this.#newText(region);
  }

  /** The answer to a click must get through, however much a ticker has said before. */
  expectNews() {
    this.#allowance = NOTICE_BURST;
  }

  /** @param {MutationRecord[]} records */
  take(records) {
    const now = performance.now();
    this.#allowance = Math.min(NOTICE_BURST, this.#allowance + (now - this.#countedAt) / NOTICE_EVERY_MS);
    this.#countedAt = now;
    if (this.#allowance < 1) return;
    /** @type {string[]} */
    const news = [];
    for (const region of regionsTouchedBy(records)) {
      const text = this.#newText(region);
      if (text && text.length <= MAX_NOTICE) news.push(text);
    }
    // A toast and its parts all look like regions; the whole is reported once.
    const wholes = [...new Set(news)].filter((text) => !news.some((other) => other !== text && other.includes(text)));
    for (const text of wholes.slice(0, Math.floor(this.#allowance))) {
      this.#allowance -= 1;
      this.#report(text);
    }
  }

  /** @param {Element} region */
  #newText(region) {
    const isWorthReading = region.isConnected && !fieldAt(/** @type {HTMLElement} */ (region)) && isRendered(region);
    const text = isWorthReading ? tidy(this.#roots.text(region, 4 * MAX_NOTICE), 4 * MAX_NOTICE) : "";
    const before = this.#said.get(region) ?? "";
    this.#said.set(region, text);
    return text.startsWith(`${before} `) ? text.slice(before.length + 1) : before.includes(text) ? "" : text;
  }
}

/** @param {MutationRecord[]} records */
function regionsTouchedBy(records) {
  /** @type {Set<Element>} */
  const regions = new Set();
  for (const { type, target, addedNodes } of records.slice(-MAX_REGIONS)) {
    const element = isElement(target) ? target : (parentOf(target) ?? /** @type {ShadowRoot} */ (target).host);
    if (!element || element.localName === BANNER_TAG) continue;
    const around = closestTo(element, NOTICE_REGIONS);
    if (around && around !== document.body) regions.add(around);
    for (const changed of type === "attributes" ? [element] : addedNodes) {
      if (!isElement(changed) || changed.localName === BANNER_TAG) continue;
      if (changed.matches(NOTICE_REGIONS)) regions.add(changed);
      for (const inner of changed.querySelectorAll(NOTICE_REGIONS)) regions.add(inner);
    }
  }
  return [...regions].slice(0, MAX_REGIONS);
}
