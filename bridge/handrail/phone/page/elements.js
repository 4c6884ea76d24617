// Builds elements from text only, and holds the page's words.

/** @type {Record<string, string>} */
export const words = {};

// These would let a page's text turn the words around it back to front.
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;
const NOTICE_MS = 8000;

/** @typedef {Node | string | false | null | undefined} Part */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Part[]} parts those that are empty are left out
 */
export function element(tag, properties, ...parts) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const part of parts) {
    if (part) made.append(typeof part === "string" ? part.replace(DIRECTION_MARKS, "\ufffd") : part);
  }
  return /** @type {HTMLElementTagNameMap[Tag]} */ (made);
}

/**
 * @param {string} caption
 * @param {() => unknown} onclick
 */
export function button(caption, onclick, className = "plain") {
  return element("button", { type: "button", className, onclick }, caption);
}

/**
 * A screen with nothing to press.
 * @param {string} title
 * @param {Part[]} parts
 */
export function message(title, ...parts) {
  const lines = parts.map((part) => (typeof part === "string" ? part && element("p", {}, part) : part));
  return element("div", { className: "message", role: "status" }, element("h1", {}, title), ...lines);
}

/**
 * Shows these in `place`. Those that are there already stay untouched, and keep the focus.
 * @param {Element} place
 * @param {Element[]} parts
 */
export function show(place, ...parts) {
  for (const child of [...place.children]) if (!parts.includes(child)) child.remove();
  for (const [index, part] of parts.entries()) {
    if (place.children[index] !== part) place.insertBefore(part, place.children[index] ?? null);
  }
}

let noticeTimer = 0;

/** @param {string} text */
export function notice(text) {
  const place = /** @type {HTMLElement} */ (document.getElementById("notice"));
  place.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => place.replaceChildren(), NOTICE_MS);
}
