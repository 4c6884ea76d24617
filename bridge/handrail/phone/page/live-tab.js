// The paused tab as it looks now, and the person's taps, drags and typing on their way to it.

import { button, element, notice, show, words } from "./elements.js";
import { post } from "./link.js";
import { Stage } from "./stage.js";

const BUSY_MS = 40;
const STILL_MS = 300;
const PATIENCE_MS = 10_000;
const MOST_INPUTS = 200;
const ZOOM_STEP = 1.5;

export class LiveTab {
  #path;
  #isWatching = false;
  #isSending = false;
  allPassed = Promise.resolve();
  #mark = "";
  #typed = "";
  #passed = 0;
  #isSecret = false;
  #listed = "[]";
  /** @type {string | null} */
  #dialogWords = null;
  /** @type {object[]} */
  #unsent = [];
  #stage = new Stage((what, shares) => {
    if (what === "down") this.#leaveField();
    this.#pass({ do: what, ...shares });
  });
  #where = element("p", { className: "where" }, words.connecting);
  #dialog = element("div", { role: "alert" });
  #options = element("div", { className: "options", role: "group" });
  #nextTab = tool("⧉", words.nextTab, () => {
    this.#leaveField();
    this.#pass({ do: "next_tab" });
  });
  #field = element("input", {
    type: "password",
    placeholder: words.typeHere,
    ariaLabel: words.typeHere,
    autocomplete: "one-time-code",
    autocapitalize: "off",
    spellcheck: false,
    maxLength: 1000,
  });

  /** @param {string} question its id */
  constructor(question) {
    this.#path = `questions/${question}/tab`;
    const stage = this.#stage;
    stage.picture.alt = words.liveTab;
    const scroll = (/** @type {number} */ views) =>
      this.#pass({ do: "scroll", views, ...stage.sharesOf(stage.centre) });
    const pan = tool("✥", words.movePicture, () => {
      stage.isPanning = !stage.isPanning;
      pan.ariaPressed = String(stage.isPanning);
    });
    pan.ariaPressed = "false";
    this.#nextTab.hidden = true;
    this.#field.oninput = () => this.#type();
    this.#field.onkeydown = ({ key, isComposing }) => {
      if (!isComposing && (key === "Enter" || (key === "Backspace" && !this.#field.value))) this.#key(key);
    };
    const view = [
      tool("−", words.zoomOut, () => stage.zoomBy(1 / ZOOM_STEP)),
      tool("+", words.zoomIn, () => stage.zoomBy(ZOOM_STEP)),
      pan,
      tool("↑", words.scrollUp, () => scroll(-0.5)),
      tool("↓", words.scrollDown, () => scroll(0.5)),
      this.#nextTab,
    ];
    const keys = [
      tool("⌫", words.backspace, () => this.#key("Backspace")),
      tool("⇥", words.tab, () => this.#key("Tab")),
      tool("⏎", words.enter, () => this.#key("Enter")),
    ];
    this.element = element(
      "div",
      { className: "live" },
      this.#where,
      this.#dialog,
      element("div", { className: "view" }, stage.element, this.#options),
      element("div", { className: "tools" }, ...view),
      element("div", { className: "tools" }, this.#field, ...keys),
    );
  }

  /** Fetches pictures for as long as it is in the page. */
  async watch() {
    if (this.#isWatching) return;
    this.#isWatching = true;
    while (this.element.isConnected) {
      const hasChanged = await this.#look().catch(() => this.#showWhere(null));
      await new Promise((resolve) => setTimeout(resolve, hasChanged || this.#isSending ? BUSY_MS : STILL_MS));
    }
    this.#showWhere(null);
    this.#isWatching = false;
  }

  async #look() {
    const passed = this.#isSending ? -1 : this.#passed;
    const reply = await fetch(`handrail/${this.#path}?has=${this.#mark}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const { host, dialog, focus, tabs, mark, picture } = await reply.json();
    if (picture) {
      this.#stage.picture.src = `data:image/jpeg;base64,${picture}`;
      this.#mark = mark;
    }
    this.#showWhere(mark ? host : null);
    if (dialog !== this.#dialogWords) this.#showDialog(dialog);
    this.#nextTab.hidden = tabs < 2;
    this.#showOptions(focus.options);
    if (focus.is_secret || passed === this.#passed) this.#hideTyping(focus.is_secret);
    return Boolean(picture);
  }

  /** @param {boolean} isSecret */
  #hideTyping(isSecret) {
    if (this.#isSecret && !isSecret) this.#forgetTyping();
    this.#isSecret = isSecret;
    this.#field.type = isSecret ? "password" : "text";
  }

  /** Until the computer has said what the next field is, it may be a password's. */
  #leaveField() {
    this.#forgetTyping();
    this.#isSecret = false;
    this.#field.type = "password";
  }

  /** @param {[place: number, words: string, isChosen: boolean][]} options of the drop-down that is open */
  #showOptions(options) {
    if (this.#listed === JSON.stringify(options)) return;
    this.#listed = JSON.stringify(options);
    const choose = (/** @type {number | null} */ option) => () => this.#pass({ do: "choose", option });
    const buttons = options.map(([place, text, isChosen]) =>
      Object.assign(button(text || "—", choose(place)), { ariaPressed: String(isChosen) }),
    );
    show(this.#options, ...(options.length ? [...buttons, button(words.cancel, choose(null), "link")] : []));
    this.#options.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string | null} host null while the picture may be out of date, and so cannot be touched */
  #showWhere(host) {
    this.#where.textContent = host ?? words.noTab;
    this.#stage.element.inert = host === null;
  }

  /** @param {string | null} text */
  #showDialog(text) {
    this.#dialogWords = text;
    const close = (/** @type {boolean} */ accept) => () => this.#pass({ do: "dialog", accept });
    const buttons = [button(words.cancel, close(false)), button(words.ok, close(true))];
    const says = words.pageSays.replace("{words}", () => text ?? "");
    const box = element("div", { className: "note" }, says, element("div", { className: "buttons" }, ...buttons));
    show(this.#dialog, ...(text === null ? [] : [box]));
  }

  /** A phone's keyboard rewrites words as it goes and names no keys, so the difference is what is passed on. */
  #type() {
    const [was, is] = [[...this.#typed], [...this.#field.value]];
    let same = 0;
    while (same < was.length && was[same] === is[same]) same++;
    this.#typed = this.#field.value;
    for (const _ of was.slice(same)) this.#pass({ do: "key", key: "Backspace" });
    if (is.length > same) this.#pass({ do: "type", text: is.slice(same).join("") });
  }

  /** @param {string} key */
  #key(key) {
    if (key === "Backspace") this.#forgetTyping();
    else this.#leaveField();
    this.#pass({ do: "key", key });
  }

  #forgetTyping() {
    this.#typed = "";
    this.#field.value = "";
  }

  /**
   * One request at a time keeps the order. After a failure the rest is dropped, so that none of it lands late.
   * @param {object} input
   */
  #pass(input) {
    this.#unsent.push(input);
    this.#passed++;
    if (!this.#isSending) this.allPassed = this.#sendAll();
  }

  async #sendAll() {
    this.#isSending = true;
    while (this.#unsent.length) {
      const reply = await post(this.#path, { inputs: this.#unsent.splice(0, MOST_INPUTS) }).catch(() => undefined);
      if (reply?.ok) continue;
      this.#unsent = [];
      // The input that passes a check also ends its question, which is no failure.
      if (reply?.status !== 404 && this.element.isConnected) notice(words.notPassed);
    }
    this.#isSending = false;
  }
}

/**
 * @param {string} sign
 * @param {string} name
 * @param {() => unknown} pressed
 */
function tool(sign, name, pressed) {
  return Object.assign(button(sign, pressed), { ariaLabel: name, title: name });
}
