// Draws the cards that the computer describes.

import { button, element, show, words } from "./elements.js";
import { send } from "./link.js";

/**
 * @typedef {[text: string, tone: string]} Note
 * @typedef {{words: string, command: object, look: string, confirm: string}} Button
 * @typedef {{id: string, title: string, above: string, detail: string, at: number | null, marks: Note[],
 *   notes: Note[], facts: [string, string][], text: string, picture: string, request: string, link: string,
 *   buttons: Button[]}} Card
 */

/**
 * @param {Card} card
 * @param {"h1" | "h2"} level
 */
export function drawCard(card, level = "h2") {
  const marks = card.marks.map(([text, tone]) => element("span", { className: `mark ${tone}` }, text));
  const above = [card.above, card.at && moment(card.at)].filter(Boolean).join(" · ");
  const facts = card.facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  const title = card.link ? element("a", { href: card.link }, card.title) : card.title;
  return element(
    "article",
    { className: "card" },
    (above || marks.length > 0) && element("p", { className: "above" }, ...marks, above && element("span", {}, above)),
    element(level, { tabIndex: -1 }, title),
    card.detail && element("p", { className: "detail" }, card.detail),
    ...card.notes.map(([text, tone]) => element("p", { className: `note ${tone}` }, text)),
    facts.length > 0 && element("dl", {}, ...facts),
    card.text && element("p", { className: "text" }, card.text),
    card.picture && drawPicture(card.picture),
    card.request && element("details", {}, element("summary", {}, words.request), element("pre", {}, card.request)),
    card.buttons.length > 0 && element("div", { className: "buttons" }, ...card.buttons.map(drawButton)),
  );
}

/** A list that draws again only the cards that have changed, so nothing moves under a finger or a screen reader. */
export class CardList {
  /** @type {Map<string, HTMLElement>} */
  #drawn = new Map();
  #heading;

  constructor(title = "") {
    this.#heading = title ? [element("h2", { className: "group" }, title)] : [];
    this.element = element("section", { className: "list" });
  }

  /** @param {Card[]} cards */
  set(cards) {
    const keyed = cards.map((card) => ({ card, key: JSON.stringify(card) }));
    this.#drawn = new Map(keyed.map(({ card, key }) => [key, this.#drawn.get(key) ?? drawCard(card)]));
    show(this.element, ...(cards.length ? this.#heading : []), ...this.#drawn.values());
    return this.element;
  }
}

/** @param {string} src */
function drawPicture(src) {
  const picture = element("img", { loading: "lazy", src, alt: words.picture });
  const frame = element("div", { className: "picture" }, picture);
  picture.onclick = () => frame.classList.toggle("large");
  return frame;
}

/** @param {Button} described */
function drawButton(described) {
  const press = async () => {
    if (described.confirm && !confirm(described.confirm)) return;
    made.disabled = true;
    await send(described.command);
    made.disabled = false;
  };
  const made = button(described.words, press, described.look);
  return made;
}

/** @param {number} seconds */
function moment(seconds) {
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}
