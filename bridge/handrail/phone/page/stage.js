// A picture that can be zoomed and moved with two fingers. What one finger does in it is the tab's.

import { element } from "./elements.js";

const MOST_ZOOM = 8;
const SECOND_FINGER_MS = 200; // for a pinch to show itself, before the first finger counts as a press
const TAP_PIXELS = 5;

/** @typedef {{x: number, y: number}} Point */

export class Stage {
  /** With this, one finger moves the picture as well. */
  isPanning = false;
  picture = element("img", { draggable: false });
  element = element("div", { className: "stage" }, this.picture);
  #zoom = 1;
  /** @type {Map<number, Point>} */
  #fingers = new Map();
  /** @type {{from: Point, isSent: boolean} | undefined} */
  #press;
  #timer = 0;
  #touch;

  /** @param {(what: "down" | "move" | "up", shares: Point) => void} touch */
  constructor(touch) {
    this.#touch = touch;
    this.element.onpointerdown = (event) => this.#down(event);
    this.element.onpointermove = (event) => this.#move(event);
    this.element.onpointerup = this.element.onpointercancel = (event) => this.#up(event);
    this.element.oncontextmenu = (event) => event.preventDefault();
  }

  get centre() {
    const { x, y, width, height } = this.element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  }

  /** @param {Point} point */
  sharesOf(point) {
    const { x, y, width, height } = this.picture.getBoundingClientRect();
    const share = (/** @type {number} */ part) => Math.min(1, Math.max(0, part || 0));
    return { x: share((point.x - x) / width), y: share((point.y - y) / height) };
  }

  /**
   * What was under `from` comes to lie under `to`.
   * @param {number} factor
   */
  zoomBy(factor, from = this.centre, to = from) {
    const held = this.sharesOf(from);
    this.#zoom = Math.min(MOST_ZOOM, Math.max(1, this.#zoom * factor));
    this.picture.style.width = `${this.#zoom * 100}%`;
    const { x, y, width, height } = this.picture.getBoundingClientRect();
    this.element.scrollBy(x + held.x * width - to.x, y + held.y * height - to.y);
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const point = { x: event.clientX, y: event.clientY };
    this.element.setPointerCapture(event.pointerId);
    this.#release([...this.#fingers.values()][0]);
    this.#fingers.set(event.pointerId, point);
    if (this.#fingers.size === 1 && !this.isPanning && event.target === this.picture) {
      this.#press = { from: point, isSent: false };
      this.#timer = setTimeout(() => this.#begin(), SECOND_FINGER_MS);
    }
  }

  /** @param {PointerEvent} event */
  #move(event) {
    if (!this.#fingers.has(event.pointerId)) return;
    const point = { x: event.clientX, y: event.clientY };
    const before = spread([...this.#fingers.values()]);
    const after = spread([...this.#fingers.set(event.pointerId, point).values()]);
    if (!this.#press) {
      this.zoomBy(after.width / before.width || 1, before.middle, after.middle);
    } else if (this.#press.isSent || spread([this.#press.from, point]).width > TAP_PIXELS) {
      this.#begin();
      this.#touch("move", this.sharesOf(point));
    }
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const point = this.#press?.isSent ? this.#fingers.get(event.pointerId) : this.#press?.from;
    if (event.type === "pointerup") this.#begin();
    this.#release(point);
    this.#fingers.delete(event.pointerId);
  }

  #begin() {
    if (!this.#press || this.#press.isSent) return;
    this.#press.isSent = true;
    this.#touch("down", this.sharesOf(this.#press.from));
  }

  /** @param {Point | undefined} point */
  #release(point) {
    clearTimeout(this.#timer);
    if (this.#press?.isSent && point) this.#touch("up", this.sharesOf(point));
    this.#press = undefined;
  }
}

/** @param {Point[]} fingers */
function spread([one, other = one]) {
  const middle = { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2 };
  return { middle, width: Math.hypot(one.x - other.x, one.y - other.y) };
}
