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
  }
  p { margin: 0; }
  p:not(:empty) + slot { display: block; font-size: 13px; font-weight: 400; }`;

/** What is drawn. Neither the page nor an agent's text of it reaches in here. */
const bannerBox = /** @type {{box?: HTMLElement, pictures: number}} */ ({ pictures: 0 });

/** Handrail's own pictures show the page without the banner. Returns what brings it back. */
function hideBanner() {
  const count = (/** @type {number} */ by) => {
    bannerBox.pictures += by;
    bannerBox.box?.style.setProperty("opacity", bannerBox.pictures ? "0" : "1");
  };
  count(1);
  return () => count(-1);
}

class Banner {
  /** @type {HTMLElement | undefined} */
  #element;
  #notice = "";
  #forPerson = "";

  /**
   * @param {string} notice "" for none
   * @param {string} forPerson the same in the person's language, if that is another
   */
  show(notice, forPerson = "") {
    this.#notice = notice;
    this.#forPerson = forPerson;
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
    const translation = bannerBox.box?.firstChild;
    if (translation && translation.textContent !== this.#forPerson) translation.textContent = this.#forPerson;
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
  const translation = document.createElement("p");
  translation.setAttribute("aria-hidden", "true");
  box.append(translation, document.createElement("slot"));
  box.style.opacity = bannerBox.pictures ? "0" : "1";
  bannerBox.box = box;
  element.attachShadow({ mode: "closed" }).append(style, box);
  return element;
}
