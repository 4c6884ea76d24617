// Notices checks that need a person, by what is visible. It looks and scrolls, and never touches one.

// A vendor's script gets this long to show that its widget is of the invisible kind.
const MOUNT_GRACE_MS = 1500;
const SHORTEST_TOKEN = 20;
const CODE_FIELDS = "input:is(:not([type]), [type=text], [type=tel], [type=number], [type=password]):read-write";

class Challenges {
  /** Whether something could change without any mutation to announce it: a token, a fade, a grace period. */
  isUnsettled = false;
  /** @type {WeakMap<Element, number>} */
  #firstSeen = new WeakMap();
  /** @type {WeakSet<Element>} code fields that were sent */
  #answered = new WeakSet();
  /** @type {WeakSet<Element>} */
  #seenEmpty = new WeakSet();
  /** @type {Set<ChallengeRow>} */
  #saidSolved = new Set();
  /** @type {HTMLElement | undefined} the one that was last reported */
  #latest;
  #roots;

  /** @param {Roots} roots */
  constructor(roots) {
    this.#roots = roots;
    addEventListener("message", ({ data, origin }) => {
      const row = CHALLENGE_ROWS.find(({ frame, saysSolved }) => frame?.test(`${origin}/`) && saysSolved?.(data));
      if (row) this.#saidSolved.add(row);
    });
  }

  /** @returns {Sight} */
  look() {
    this.isUnsettled = false;
    const frames = /** @type {HTMLIFrameElement[]} */ (this.#roots.query("iframe, frame"));
    const shown = frames.filter((frame) => isInSight(frame, 30));
    // A frame that a form was posted into has no address that its parent can see, so it names itself.
    // Where there is a token, only the parent can tell whether the check is solved.
    const own = window === top ? undefined : CHALLENGE_ROWS.find((row) => row.frame?.test(location.href));
    const ownVendor = own && !own.token ? own.vendor : null;
    return {
      vendor: own ? ownVendor : (this.#vendor(frames) ?? this.#codePrompt() ?? this.#box()),
      depth: location.ancestorOrigins.length,
      size: [innerWidth, innerHeight],
      frames: own ? [] : shown.map(innerSizeOf),
    };
  }

  /**
   * A code has no token to show that it was accepted, so sending it counts as the answer.
   * @param {HTMLElement[]} fields those around the control that was used
   */
  noteSent(fields) {
    for (const field of fields) if (valueOfField(field)) this.#answered.add(field);
  }

  /**
   * Whether the latest check is still there, answered or not.
   * @param {boolean} scroll it into view
   */
  find(scroll) {
    const check = this.#latest;
    if (!check?.isConnected || !isInSight(check, 0)) return false;
    const { top: above, bottom } = check.getBoundingClientRect();
    const isInView = window === top && above >= 0 && bottom <= innerHeight * 0.9;
    if (scroll && !isInView) check.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return true;
  }

  /**
   * @param {HTMLElement} check
   * @param {string} vendor
   */
  #found(check, vendor) {
    this.#latest = check;
    return vendor;
  }

  /** @param {HTMLIFrameElement[]} frames */
  #vendor(frames) {
    for (const row of CHALLENGE_ROWS) {
      const own = frames.filter(({ src }) => row.frame?.test(src) && !row.quietFrame?.test(src));
      const widgets = [...own, ...(row.widget ? this.#roots.query(row.widget) : [])];
      const mounts = row.mount ? this.#roots.query(row.mount) : [];
      if (!widgets.length && !mounts.length) continue;
      this.isUnsettled = true;
      const showing = [
        ...widgets.filter((widget) => isInSight(widget, own.some((frame) => frame === widget) ? 30 : 10)),
        ...mounts.filter((mount) => this.#staysEmpty(mount)),
      ];
      const unsolved = showing.find((widget) => !this.#isSolved(widget, row));
      if (unsolved) return this.#found(unsolved, row.vendor);
    }
    return null;
  }

  /** @param {HTMLElement} mount */
  #staysEmpty(mount) {
    if (mount.childElementCount || shadowOf(mount) || !isRendered(mount)) return false;
    if (!this.#firstSeen.has(mount)) this.#firstSeen.set(mount, performance.now());
    return performance.now() - (this.#firstSeen.get(mount) ?? 0) >= MOUNT_GRACE_MS;
  }

  /**
   * @param {HTMLElement} widget
   * @param {ChallengeRow} row
   */
  #isSolved(widget, row) {
    const { token, solved } = row;
    if (solved && this.#roots.query(solved).some(isRendered)) return true;
    if (!token) return false;
    // A page may have several widgets: the nearest token is this one's.
    for (const around of ancestry(widget)) {
      const tokens = /** @type {HTMLInputElement[]} */ ([...around.querySelectorAll(token)]);
      if (tokens.length) return tokens.some(({ value }) => value);
    }
    // A site may give the token's field a name of its own, or have none.
    const holder = closestTo(widget, "[data-sitekey]") ?? widget;
    const named = holder.getAttribute("data-response-field-name");
    const fields = /** @type {HTMLInputElement[]} */ ([
      ...(formOf(holder) ?? document).querySelectorAll("input[type=hidden]"),
    ]);
    for (const field of fields) if (!field.value) this.#seenEmpty.add(field);
    const holdsToken = (/** @type {HTMLInputElement} */ field) =>
      field.name === named ? field.value : this.#seenEmpty.has(field) && field.value.length >= SHORTEST_TOKEN;
    return this.#saidSolved.has(row) || fields.some(holdsToken);
  }

  #codePrompt() {
    for (const field of this.#roots.query(CODE_FIELDS).slice(0, MAX_FIELDS)) {
      const kind = kindOfCode(field);
      if (!kind) continue;
      this.isUnsettled = true;
      if (isInSight(field, 10) && !this.#isAnswered(field)) return this.#found(field, kind);
    }
    return null;
  }

  /**
   * A page that refuses a code empties the field or marks it, and then it is a prompt again.
   * @param {HTMLElement} field
   */
  #isAnswered(field) {
    if (!valueOfField(field) || field.matches("[aria-invalid=true]")) this.#answered.delete(field);
    return this.#answered.has(field);
  }

  #box() {
    const vendors = CHALLENGE_ROWS.flatMap(({ widget, mount }) => [widget ?? [], mount ?? []].flat()).join();
    for (const box of this.#roots.query(CHALLENGE_SIGNS.box).slice(0, 50)) {
      if (closestTo(box, CHALLENGE_SIGNS.quietBox)) continue;
      if (box.matches(vendors) || box.querySelector(vendors) || (box.innerText ?? "").length > 400) continue;
      const shown = (/** @type {string} */ selector) =>
        /** @type {HTMLElement[]} */ ([...box.querySelectorAll(selector)]).filter((part) => isInSight(part, 8));
      const ticks = shown("input[type=checkbox], [role=checkbox]");
      const codes = shown(CHALLENGE_SIGNS.picture).length ? shown(CODE_FIELDS) : [];
      const hasSlider = shown(CHALLENGE_SIGNS.slider).length > 0;
      if (!(ticks.length || codes.length || hasSlider) || !isInSight(box, 10)) continue;
      this.isUnsettled = true;
      const verdict = this.#tokenVerdict(box);
      if (verdict) continue;
      if (ticks.length && (verdict === false || !ticks.every(valueOfField))) return this.#found(box, "checkbox");
      if (codes.length && !codes.some((code) => this.#isAnswered(code))) return this.#found(codes[0], "image");
      if (hasSlider && !box.matches(SOLVED_BOX) && !shown(SOLVED_BOX).length) return this.#found(box, "slider");
    }
    return null;
  }

  /**
   * Whether a box's token has been filled; undefined if it has none. One that came filled in only names the puzzle.
   * @param {HTMLElement} box
   */
  #tokenVerdict(box) {
    const around = [box, ...(formOf(box)?.querySelectorAll(CHALLENGE_SIGNS.box) ?? [])];
    const named = formOf(box)?.querySelectorAll("input[type=hidden][name*=captcha i]") ?? [];
    const inside = around.flatMap((part) => [...part.querySelectorAll(CHALLENGE_SIGNS.token)]);
    const fields = /** @type {HTMLInputElement[]} */ ([...inside, ...named]);
    for (const field of fields) if (!field.value) this.#seenEmpty.add(field);
    const tokens = fields.filter((field) => this.#seenEmpty.has(field));
    return tokens.length ? tokens.some(({ value }) => value) : undefined;
  }
}

const SOLVED_BOX = "[class*=success i], [class*=solved i]:not([class*=unsolved i]), [class*=passed i], .verified";

/** @param {HTMLElement} field */
function kindOfCode(field) {
  const signs = CHALLENGE_SIGNS;
  const { labels, maxLength, inputMode, autocomplete } = /** @type {HTMLInputElement} */ (field);
  const attributes = ["name", "id", "placeholder", "aria-label"].map((name) => field.getAttribute(name) ?? "");
  const words = [...attributes, tidy(labels?.[0]?.textContent, 100)].join(" ").trim();
  if (autocomplete.includes("cc-") || signs.otherName.test(attributes[0])) return null;
  const sentCode = () => (formOf(field)?.querySelector(signs.newKey) ? null : "one_time_code");
  if (autocomplete.includes("one-time-code") && !signs.otherCode.test(attributes[0])) {
    const isShort = inputMode === "numeric" || (maxLength > 0 && maxLength <= 8);
    if (isShort || !words || signs.codeLike.test(words)) return sentCode();
  }
  if (signs.otherCode.test(words)) return null;
  if (signs.oneTimeCode.test(words)) return sentCode();
  if (signs.pictureCode.test(words)) return "image";
  // Beside a card number, a "verification code" is the one on the card.
  if (!signs.anyCode.test(words) || formOf(field)?.querySelector(signs.cardNumber)) return null;
  const near = ancestry(field)[2] ?? field;
  return [...near.querySelectorAll(signs.picture)].some((image) => isInSight(image, 16)) ? "image" : sentCode();
}

/**
 * Whether a person could see an element, scrolling if need be.
 * @param {Element} element
 * @param {number} least its smallest side, in pixels
 */
function isInSight(element, least) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const { width, height, right, bottom } = element.getBoundingClientRect();
  if (width < least || height < least) return false;
  const around = ancestry(element).slice(1);
  const scrolled = (/** @type {"scrollLeft" | "scrollTop"} */ side) =>
    around.reduce((sum, parent) => sum + Math.abs(parent[side]), 0);
  if (right + scrolled("scrollLeft") <= 0 || bottom + scrolled("scrollTop") <= 0) return false;
  const isShut = (/** @type {HTMLElement} */ parent) =>
    Math.min(parent.offsetWidth, parent.offsetHeight) < 2 && /hidden|clip/.test(styleOf(parent, "overflow"));
  return styleOf(element, "position") === "fixed" || !around.slice(0, -2).some(isShut);
}

/**
 * @param {HTMLElement} frame
 * @returns {[number, number]}
 */
function innerSizeOf(frame) {
  const padding = (/** @type {string} */ side) => Number.parseFloat(styleOf(frame, `padding-${side}`)) || 0;
  return [
    frame.clientWidth - padding("left") - padding("right"),
    frame.clientHeight - padding("top") - padding("bottom"),
  ];
}
