// Catches toasts, alerts and live regions as they appear.

const NOTICE_REGIONS = `[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], output,
  [class*=toast i], [id*=toast i], [class*=snackbar i], [id*=snackbar i], [class*=flash i], .alert, .notice,
  .notification, .message, [class*=-notification i], [class*=-message i], [class*=-msg i], [class*=notyf i]`;
const NOTICE_BURST = 8;
const NOTICE_EVERY_MS = 1000;
const MAX_NOTICE = 500;
const MAX_REGIONS = 200;

class Notices {
  /** @type {WeakMap<Element, {text: string, clicks: number}>} */
  #said = new WeakMap();
  #clicks = 0;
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
    for (const region of this.#roots.query(NOTICE_REGIONS).slice(0, MAX_REGIONS)) this.#newText(region, false);
  }

  /** The answer to a click must get through, however much a ticker has said before. */
  expectNews() {
    this.#clicks += 1;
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
    for (const [region, isRewritten] of this.#touchedBy(records)) {
      const text = this.#newText(region, isRewritten);
      if (text && text.length <= MAX_NOTICE) news.push(text);
    }
    // A toast and its parts all look like regions; the whole is reported once.
    const wholes = [...new Set(news)].filter((text) => !news.some((other) => other !== text && other.includes(text)));
    for (const text of wholes.slice(0, Math.floor(this.#allowance))) {
      this.#allowance -= 1;
      this.#report(text);
    }
  }

  /**
   * @param {Element} region
   * @param {boolean} isRewritten the same words, written again after another click, are a second message
   */
  #newText(region, isRewritten) {
    const isWorthReading = region.isConnected && !fieldAt(/** @type {HTMLElement} */ (region)) && isRendered(region);
    const text = isWorthReading ? this.#roots.text(region) : "";
    const before = this.#said.get(region) ?? { text: "", clicks: 0 };
    if (text === before.text && !(isRewritten && before.clicks < this.#clicks)) return "";
    this.#said.set(region, { text, clicks: this.#clicks });
    const old = new Set(text === before.text ? [] : before.text.split("\n"));
    const fresh = text.split("\n").filter((line) => !old.has(line));
    return tidy(fresh.join(" "), MAX_NOTICE + 1);
  }

  /** @param {MutationRecord[]} records */
  #touchedBy(records) {
    /** @type {Map<Element, boolean>} whether each was written to */
    const regions = new Map();
    /** @type {Set<Element>} */
    const restyled = new Set();
    for (const { type, target, addedNodes } of records.slice(-MAX_REGIONS)) {
      const element = isElement(target) ? target : (parentOf(target) ?? /** @type {ShadowRoot} */ (target).host);
      if (!isElement(element) || element.localName === BANNER_TAG) continue;
      if (type === "attributes") restyled.add(element);
      const added = [...addedNodes].filter((node) => node.nodeName.toLowerCase() !== BANNER_TAG);
      const around = closestTo(element, NOTICE_REGIONS);
      if (around && around !== document.body) regions.set(around, added.length > 0 || !!regions.get(around));
      for (const node of added.filter(isElement)) {
        if (node.matches(NOTICE_REGIONS)) regions.set(node, true);
        for (const inner of node.querySelectorAll(NOTICE_REGIONS)) regions.set(inner, true);
      }
    }
    // An animation restyles an element on every frame; only regions that it shows or hides are worth reading.
    for (const element of restyled) {
      for (const inner of element.querySelectorAll(NOTICE_REGIONS)) {
        if (!regions.has(inner) && isRendered(inner) !== !!this.#said.get(inner)?.text) regions.set(inner, false);
      }
    }
    return [...regions].slice(0, MAX_REGIONS);
  }
}
