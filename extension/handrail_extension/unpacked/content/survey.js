// Finds where each word and field is in the view.

const MAX_WORDS = 12_000;
// Text just outside the view is read too: a caption there may show that what follows is private.
const CONTEXT_PIXELS = 150;
const LONG_TEXT = 1000;
const WORDS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,40}/gu;
const UNWALKED = new Set(["script", "style", "head", "noscript", "template", "option", "optgroup"]);
const EMBEDDED = new Set(["iframe", "frame", "object", "embed", "fencedframe"]);
const SMALLEST_QR_PIXELS = 60;
const NOT_PLAIN_TEXT = [...EMBEDDED, "input", "select", "textarea", "slot", "[contenteditable]"].join();

/**
 * @typedef {{x: number, y: number, window: Window}} Place where a document's corner is in the view
 * @typedef {{node: Text, from: number, to: number, box: Box, place: Place, block: Element}} Run
 * @typedef {{texts: {text: string, box: Box}[], rest: string}} Signature all that is legible, and where
 */

/** One walk over what is drawn. */
class Survey {
  /** @type {Run[]} */
  runs = [];
  /** @type {{field: HTMLElement, box: Box, place: Place}[]} */
  fields = [];
  /** @type {Box[]} */
  covered = [];
  /** @type {(Document | ShadowRoot)[]} */
  roots = [];
  view = visibleArea();
  /** @type {Map<Document, Place>} */
  #places = new Map();
  #range = new Range();
  /** @type {Set<Element>} those that hold something other than plain text */
  #mixed = new Set();

  constructor() {
    this.#addRoot(document);
    this.#walk(document.documentElement, { x: -this.view.x, y: -this.view.y, window }, document.documentElement);
  }

  /** @returns {Signature} */
  signature() {
    const fields = this.fields.map(({ field, box }) => [valueOfField(field), field.getAttribute("placeholder"), box]);
    return {
      texts: this.runs.map(({ node, from, to, box }) => ({ text: node.data.slice(from, to), box })),
      rest: JSON.stringify([this.view, this.covered, fields, this.runs.length]),
    };
  }

  /** The pictures in view that have the shape of a QR code. */
  squares() {
    return this.roots.flatMap((root) => {
      const place = this.#places.get(root.ownerDocument ?? /** @type {Document} */ (root));
      if (!place) return [];
      const drawn = [...root.querySelectorAll("img, canvas, svg, table, [role=img], [style*=background]")];
      return drawn
        .map((each) => placed(each.getBoundingClientRect(), place))
        .filter((box) => box[2] >= SMALLEST_QR_PIXELS && Math.abs(box[2] - box[3]) < box[2] / 8)
        .filter((box) => this.#isNear(box, 0));
    });
  }

  /** The text in reading order, with the place of each word. */
  words() {
    /** @type {Layout["words"]} */
    const words = [];
    let [text, length] = ["", 0];
    /** @type {{run: Run, box: Box, endsInSpace: boolean} | undefined} */
    let last;
    for (const run of this.runs) {
      const source = run.node.data.slice(run.from, run.to);
      const keepsLines = source.includes("\n") && /^(?:pre|break)/.test(styleOf(run.block, "white-space"));
      let position = 0;
      for (const { 0: word, index } of source.matchAll(WORDS)) {
        const boxes = this.#boxes(run.node, run.from + index, run.from + index + word.length, run.place);
        const skipped = source.slice(position, index);
        position = index + word.length;
        if (!boxes.length) continue;
        let gap = keepsLines && skipped.includes("\n") ? "\n" : skipped && " ";
        if (last && last.run !== run) gap = gapBetween(last, run, boxes[0], gap);
        const start = length + gap.length;
        length = start + [...word].length;
        text += gap + word;
        for (const box of boxes) words.push([start, length, box]);
        last = { run, box: boxes[boxes.length - 1], endsInSpace: position < source.length };
      }
      if (words.length > MAX_WORDS) return null;
    }
    return { text, words };
  }

  /**
   * @param {Element} element
   * @param {Place} place
   * @param {Element} block the nearest element that does not run on in a line
   */
  #walk(element, place, block) {
    const tag = element.localName;
    if (tag === "html") this.#places.set(element.ownerDocument, place);
    if (UNWALKED.has(tag) || this.#isOutOfView(element, place)) return;
    const { display, visibility, opacity, contentVisibility } = getComputedStyle(element);
    if (display === "none" || opacity === "0") return;
    if (EMBEDDED.has(tag)) {
      if (visibility === "visible") this.#enter(/** @type {HTMLIFrameElement} */ (element), place);
      if (tag !== "object") return;
    }
    const isControl = tag === "input" || tag === "select" || tag === "textarea";
    if (visibility === "visible" && (isControl || element.hasAttribute("contenteditable"))) {
      const box = placed(element.getBoundingClientRect(), place);
      if (this.#isNear(box, 0) && !isToggle(element)) {
        this.fields.push({ field: /** @type {HTMLElement} */ (element), box, place });
      }
    }
    if (isControl || contentVisibility === "hidden") return;
    const root = shadowOf(element, true);
    if (root) this.#addRoot(root);
    const inner = display === "inline" || display === "contents" ? block : element;
    const isShut = tag === "details" && !element.hasAttribute("open");
    for (const child of root?.childNodes ?? (tag === "slot" ? childrenOf(element) : element.childNodes)) {
      if (isShut && child.nodeName !== "SUMMARY" && !(isElement(child) && child.checkVisibility())) continue;
      if (isElement(child)) this.#walk(child, place, inner);
      else if (child.nodeType === Node.TEXT_NODE && visibility === "visible") {
        this.#addText(/** @type {Text} */ (child), place, inner);
      }
    }
  }

  /** @param {Document | ShadowRoot} root */
  #addRoot(root) {
    this.roots.push(root);
    for (const part of [...root.querySelectorAll(NOT_PLAIN_TEXT), ...rootsIn(root).map(({ host }) => host)]) {
      /** @type {Element | null} */
      let around = part;
      for (; around && !this.#mixed.has(around); around = around.parentElement) this.#mixed.add(around);
    }
  }

  /**
   * An element's own box proves nothing, as what is inside can be drawn anywhere. A range covers all of its text.
   * @param {Element} element
   * @param {Place} place
   */
  #isOutOfView(element, place) {
    if (this.#mixed.has(element)) return false;
    this.#range.selectNode(element);
    const box = placed(this.#range.getBoundingClientRect(), place);
    return box[2] > 0 && box[3] > 0 && !this.#isNear(box, CONTEXT_PIXELS);
  }

  /**
   * @param {Text} node
   * @param {Place} place
   * @param {Element} block
   */
  #addText(node, place, block) {
    if (!/\S/.test(node.data)) return;
    for (let from = 0; from < node.length; from += LONG_TEXT) {
      const to = Math.min(node.length, from + LONG_TEXT);
      this.#range.setStart(node, from);
      this.#range.setEnd(node, to);
      const box = placed(this.#range.getBoundingClientRect(), place);
      if (this.#isNear(box, CONTEXT_PIXELS)) this.runs.push({ node, from, to, box, place, block });
    }
  }

  /**
   * @param {HTMLIFrameElement} frame
   * @param {Place} place
   */
  #enter(frame, place) {
    const box = placed(frame.getBoundingClientRect(), place);
    if (!this.#isNear(box, 0)) return;
    const inside = frame.contentDocument;
    const isUpright = ancestry(frame).every((around) => {
      const { transform, rotate, scale, zoom } = getComputedStyle(around);
      return /^none|^matrix\(1, 0, 0, 1,/.test(transform) && rotate === "none" && scale === "none" && zoom === "1";
    });
    if (!inside?.defaultView || !inside.documentElement || !isUpright) {
      this.covered.push(box);
      return;
    }
    const x = box[0] + frame.clientLeft + Number.parseFloat(styleOf(frame, "padding-left"));
    const y = box[1] + frame.clientTop + Number.parseFloat(styleOf(frame, "padding-top"));
    this.#addRoot(inside);
    this.#walk(inside.documentElement, { x, y, window: inside.defaultView }, inside.documentElement);
  }

  /**
   * @param {Text} node
   * @param {number} from
   * @param {number} to
   * @param {Place} place
   */
  #boxes(node, from, to, place) {
    this.#range.setStart(node, from);
    this.#range.setEnd(node, to);
    return [...this.#range.getClientRects()].map((rectangle) => placed(rectangle, place));
  }

  /**
   * @param {Box} box
   * @param {number} margin
   */
  #isNear([x, y, width, height], margin) {
    const isAcross = x + width > -margin && x < this.view.width + margin;
    return width > 0 && height > 0 && isAcross && y + height > -margin && y < this.view.height + margin;
  }
}

/** The part of the page that a screenshot shows, scroll bars included. */
function visibleArea() {
  const { scale, offsetLeft, offsetTop, width, height } = /** @type {VisualViewport} */ (visualViewport);
  const side = (/** @type {number} */ visible, /** @type {number} */ whole) => {
    const bar = whole - visible * scale;
    return scale === 1 || (bar > 0 && bar < 25) ? whole / scale : visible;
  };
  return { x: offsetLeft, y: offsetTop, width: side(width, innerWidth), height: side(height, innerHeight) };
}

/**
 * @param {DOMRect} rectangle
 * @param {Place} place
 * @returns {Box}
 */
function placed({ x, y, width, height }, place) {
  return [Math.round(x + place.x), Math.round(y + place.y), Math.ceil(width), Math.ceil(height)];
}

/**
 * What separates the text of two nodes, going by how they are drawn: a number is often set in several elements.
 * @param {{run: Run, box: Box, endsInSpace: boolean}} last
 * @param {Run} run
 * @param {Box} box the first word's
 * @param {string} space what `run` starts with
 */
function gapBetween(last, run, [x, y, , height], space) {
  const [lastX, lastY, lastWidth, lastHeight] = last.box;
  const isSpaced = !!space || last.endsInSpace;
  if (y < lastY + lastHeight / 2 && lastY < y + height / 2) {
    return isSpaced || Math.abs(x - lastX - lastWidth) > 2 ? " " : "";
  }
  const isAfterBreak = run.node.previousSibling?.nodeName === "BR" || last.run.node.nextSibling?.nodeName === "BR";
  if (last.run.block !== run.block || isAfterBreak) return "\n";
  return isSpaced ? " " : "";
}
