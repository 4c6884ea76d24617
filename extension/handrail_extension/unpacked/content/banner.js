// Tells the agent where it stands. The text is in the page's own tree, where every kind of agent can read it;
// the styles are in a shadow root, whose important rules outrank the page's.

const BANNER_TAG = "handrail-banner";
const BANNER_STYLE = `
  :host {
    all: initial !important; display: block !important; position: fixed !important; inset: 0 0 auto !important;
    z-index: 2147483647 !important; pointer-events: none !important;
  }
  :host::before, :host::after, :host::backdrop { display: none !important; }
  div {
    padding: 10px 16px; border-bottom: 3px solid #b45309; background: #fef3c7; color: #1c1917; direction: ltr;
    font: 600 16px/1.4 system-ui, sans-serif; overflow-wrap: anywhere;
  }`;

class Banner {
  /** @type {HTMLElement | undefined} */
  #element;
  #notice = "";

  /** @param {string} notice "" for none */
  show(notice) {
    this.#notice = notice;
    this.keep();
  }

  /** Put the banner back if the page has removed or covered it. */
  keep() {
    if (!this.#notice || !document.body) {
      this.#element?.remove();
      return;
    }
    this.#element ??= makeBanner();
    if (this.#element.textContent !== this.#notice) this.#element.textContent = this.#notice;
    if (this.#element.hasAttribute("aria-hidden")) this.#element.removeAttribute("aria-hidden");
    // All that is outside a modal dialog is hidden from the accessibility tree.
    const place = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.body;
    if (this.#element.parentNode === place) return;
    for (const stale of document.querySelectorAll(BANNER_TAG)) stale.remove();
    place.append(this.#element);
    this.#element.showPopover?.();
  }
}

function makeBanner() {
  const element = document.createElement(BANNER_TAG);
  element.setAttribute("role", "alert");
  element.setAttribute("popover", "manual");
  const [style, box] = [document.createElement("style"), document.createElement("div")];
  style.textContent = BANNER_STYLE;
  box.append(document.createElement("slot"));
  element.attachShadow({ mode: "closed" }).append(style, box);
  return element;
}
