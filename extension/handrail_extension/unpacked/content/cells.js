// A page as a person reads it: runs of text in order, without what is crossed out or only spoken.

const MAX_CELL_NODES = 30_000;
const UNREAD = "script, style, svg, del, s, strike, option, handrail-banner";
/** @type {[keyof Marks, string][]} */
const CELL_MARKS = [
  ["heading", "h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]"],
  ["link", "a[href]"],
  ["button", "button, [role=button], a[class*=btn], a[class*=button]"],
  ["address", "address, [itemprop=address]"],
  ["aside", "nav, body > header, [role=navigation], [role=contentinfo], body > footer, body > * > footer, #footer"],
];

/**
 * @param {HTMLElement} within
 * @returns {Cell[]}
 */
function readCells(within) {
  /** @type {Cell[]} */
  const cells = [];
  /** @type {Cell | undefined} the one that text still runs into */
  let open;
  /** @type {HTMLElement | undefined} */
  let lastHolder;
  let count = 0;

  /** @type {(text: string, holder: HTMLElement, path: string[], marks: Marks) => void} */
  const write = (text, holder, path, marks) => {
    const last = cells.at(-1);
    if (!text.trim()) {
      if (open) open.text += " ";
      return;
    }
    const mended = last && lastHolder && joinPrice(last.text, text, () => isMinor(holder, lastHolder ?? holder));
    lastHolder = holder;
    if (last && mended) last.text = mended;
    else if (open && open.button === marks.button) open.text += text;
    else {
      open = { text, path, ...marks };
      cells.push(open);
    }
  };

  /** @type {(element: HTMLElement, around: string[], inherited: Marks) => void} */
  const walk = (element, around, inherited) => {
    if (++count > MAX_CELL_NODES || around.length > 200 || element.matches(UNREAD)) return;
    const style = getComputedStyle(element);
    const path = [...around, `${element.localName}.${count}`];
    if (
      isField(element) &&
      (isToggle(element) ? style.display !== "none" || isLabelled(element) : isRendered(element))
    ) {
      open = lastHolder = undefined;
      cells.push({ path, ...inherited, ...fieldCell(element) });
      if (!isToggle(element)) return;
    }
    if (!isSeen(element, style)) return;
    const marks = { ...inherited };
    for (const [mark, selector] of CELL_MARKS) if (element.matches(selector)) marks[mark] = true;
    const runsOn = /^(?:inline|contents)/.test(style.display) && element.localName !== "br";
    if (!runsOn) open = undefined;
    for (const child of childrenOf(element)) {
      if (isElement(child)) walk(child, path, marks);
      else if (child.nodeType === Node.TEXT_NODE && style.visibility === "visible")
        write(child.nodeValue ?? "", element, path, marks);
    }
    if (!runsOn) open = undefined;
  };

  walk(within, [], {});
  return cells.map((cell) => ({ ...cell, text: tidy(cell.text, 400) }));
}

/**
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 */
function isSeen(element, style) {
  if (style.display === "none" || style.textDecorationLine.includes("line-through")) return false;
  return style.position !== "absolute" || (style.opacity !== "0" && element.offsetWidth * element.offsetHeight > 1);
}

/**
 * A box that is drawn by its label is often not rendered itself.
 * @param {HTMLElement} toggle
 */
function isLabelled(toggle) {
  const { labels } = /** @type {HTMLInputElement} */ (toggle);
  return [...(labels ?? [])].some(isRendered);
}

/**
 * Whether one piece of a price is set raised or small beside the piece before it.
 * @param {HTMLElement} piece
 * @param {HTMLElement} before
 */
function isMinor(piece, before) {
  const size = (/** @type {HTMLElement} */ element) => Number.parseFloat(styleOf(element, "font-size"));
  const near = ancestry(before).slice(0, 3);
  const line = ancestry(piece).slice(0, 3);
  const shared = line.findIndex((element) => near.includes(element));
  if (shared < 0) return false;
  const own = line.slice(0, shared);
  return (
    !own.some((element) => element.matches("td, th")) &&
    (size(piece) < 0.9 * size(before) ||
      own.some(
        (element) =>
          element.matches("sup, [class*=cents i], [class*=fraction i], [class*=decimal i]") ||
          /super|top/.test(styleOf(element, "vertical-align")),
      ))
  );
}

/**
 * @param {HTMLElement} field
 * @returns {Pick<Cell, "text" | "field">}
 */
function fieldCell(field) {
  const { name, id, label, autocomplete, type, value, shown } = describeField(field, null);
  const kind = type === "radio" || type === "checkbox" ? type : "entry";
  const text = kind === "entry" && type !== "password" && value ? shown || value : "";
  return {
    text,
    field: { kind, ticked: kind !== "entry" && !!value, label, names: `${autocomplete} ${name} ${id} ${type}` },
  };
}
