// Tells the app what to mask in a screenshot, and whether the page stood still while it was taken.

/** Takes layouts, and says later whether each has held. */
class Layouts {
  /** @type {Map<string, {signature: Signature, hasFlickered: () => boolean, stop: () => void, showBanner: () => void}>} */
  #taken = new Map();

  /**
   * @param {HTMLElement | undefined} control
   * @returns {Layout | null}
   */
  take(control) {
    if (!isSteady()) return null;
    const showBanner = hideBanner();
    const survey = new Survey();
    const legible = survey.words();
    if (!legible) {
      showBanner();
      return null;
    }
    const mark = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.#taken.set(mark, { signature: survey.signature(), ...watchForFlicker(survey.roots), showBanner });
    setTimeout(() => this.#forget(mark), 10_000);
    // Each frame's own script knows what was once a password there, and what the person typed.
    const seen = survey.fields.map(({ field, box, place }) => {
      const picture = /** @type {Partial<FrameGlobals>} */ (place.window).pictureField;
      return { field: picture ? picture(field) : describeAsDrawn(field), box };
    });
    const corner = { x: -survey.view.x, y: -survey.view.y, window };
    return {
      kind: "layout",
      mark,
      width: survey.view.width,
      height: survey.view.height,
      ...legible,
      fields: seen.flatMap(({ field, box }) => (field ? [{ field, box }] : [])),
      covered: [...survey.covered, ...seen.flatMap(({ field, box }) => (field ? [] : [box]))],
      squares: survey.squares(),
      heading: [document.title, ...[...document.querySelectorAll("h1, h2")].map((each) => tidy(each.textContent))]
        .join("\n")
        .slice(0, 2000),
      control: control?.isConnected ? placed(control.getBoundingClientRect(), corner) : null,
    };
  }

  /**
   * @param {string} mark
   * @returns {Held | null}
   */
  verify(mark) {
    const taken = this.#taken.get(mark);
    const changed =
      taken && isSteady() && !taken.hasFlickered() && changesOf(taken.signature, new Survey().signature());
    this.#forget(mark);
    return changed ? { kind: "held", changed } : null;
  }

  /** A picture that the app has given up would keep the banner hidden. */
  forgetAll() {
    for (const mark of this.#taken.keys()) this.#forget(mark);
  }

  /** @param {string} mark */
  #forget(mark) {
    this.#taken.get(mark)?.stop();
    this.#taken.get(mark)?.showBanner();
    this.#taken.delete(mark);
  }
}

/**
 * Where text has changed within its line, as a ticker's does. Null if anything else has.
 * @param {Signature} before
 * @param {Signature} after
 */
function changesOf(before, after) {
  if (before.rest !== after.rest) return null;
  /** @type {Box[]} */
  const changed = [];
  for (const [at, { text, box }] of before.texts.entries()) {
    const [[x, y, width, height], [nowX, nowY, nowWidth, nowHeight]] = [box, after.texts[at].box];
    if (y !== nowY || height !== nowHeight || nowX >= x + width || x >= nowX + nowWidth) return null;
    if (text === after.texts[at].text && x === nowX && width === nowWidth) continue;
    const left = Math.min(x, nowX);
    changed.push([left, y, Math.max(x + width, nowX + nowWidth) - left, height]);
  }
  return changed;
}

/**
 * A list box shows all its options, not only the chosen one.
 * @param {HTMLElement} field
 * @returns {SeenField}
 */
function describeAsDrawn(field) {
  const described = describeField(field, null);
  const { multiple, size, options } = /** @type {HTMLSelectElement} */ (field);
  if (field.localName !== "select" || !(multiple || size > 1)) return described;
  return { ...described, shown: [...options].map(({ label }) => label).join("\n") };
}

/** While a page loads or cross-fades, the screen may still show the one before. */
function isSteady() {
  return (
    document.readyState !== "loading" &&
    !!document.documentElement &&
    !document.querySelector(":active-view-transition")
  );
}

/**
 * Two equal surveys miss what came and went between them.
 * @param {(Document | ShadowRoot)[]} roots
 */
function watchForFlicker(roots) {
  let hasFlickered = false;
  /** @type {Set<Node>} */
  const touched = new Set();
  /** @param {MutationRecord[]} records */
  const take = (records) => {
    for (const { type, target, addedNodes, removedNodes } of records) {
      const gone = type === "characterData" ? [target] : [...removedNodes];
      if (gone.some((node) => touched.has(node) && node.nodeName !== "SCRIPT" && node.textContent?.trim())) {
        hasFlickered = true;
      }
      for (const node of type === "characterData" ? [target] : addedNodes) touched.add(node);
    }
  };
  const observer = new MutationObserver(take);
  const listening = new AbortController();
  let scrolls = 0;
  for (const root of roots) {
    observer.observe(root, { subtree: true, childList: true, characterData: true });
    root.addEventListener("scroll", () => scrolls++, { capture: true, signal: listening.signal });
  }
  return {
    hasFlickered() {
      take(observer.takeRecords());
      // One scroll event may be the late news of a scroll that came before the first survey.
      return hasFlickered || scrolls > 1;
    },
    stop() {
      observer.disconnect();
      listening.abort();
    },
  };
}
