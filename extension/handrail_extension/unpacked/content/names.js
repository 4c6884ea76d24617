// Roles and accessible names, after the W3C's accname.

const CONTROLS = `a[href], area[href], button, summary, input, select, textarea, [role=button], [role=link], [role=tab],
  [role^=menuitem], [role=option], [role=checkbox], [role=radio], [role=switch], [role=combobox], [role=treeitem]`;
/** @type {Record<string, string>} */
const ROLES_OF_TAGS = { a: "link", area: "link", button: "button", summary: "button", select: "combobox", img: "img" };
/** @type {Record<string, string>} */
const ROLES_OF_INPUTS = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};
/** @type {Record<string, string>} */
const DEFAULT_CAPTIONS = { submit: "Submit", reset: "Reset" };
// What stands between a field and its caption: a dialling code, a currency's sign, a language's tag.
const ADD_ON = /^(?:\P{L}+|[a-z]{2})$/u;
const BIN = /(?<![a-z])(?:trash(?:can)?|delete)(?![a-z])/;
const OUT_OF_BIN = /restore|undo|arrow|left|off/;
const DANGER = /(?<![a-z])(?:danger(?:ous)?|destructive|negative|color-error)$/;

/**
 * The control that a click on `target` uses.
 * @param {HTMLElement} target
 */
function controlAt(target) {
  const near = ancestry(target).slice(0, 6);
  return (
    closestTo(target, CONTROLS) ??
    near.find((element) => element.hasAttribute("onclick")) ??
    // The cursor is inherited, so the outermost element that has it is the one made clickable.
    near.findLast((element) => getComputedStyle(element).cursor === "pointer") ??
    target
  );
}

/**
 * @param {HTMLElement} element
 * @param {SeenControl["how"]} how
 * @returns {SeenControl}
 */
function describeControl(element, how) {
  const isPage = element === document.body || element === document.documentElement;
  const label = isPage ? "" : how === "drag" ? nameOfDragged(element) : nameOf(element);
  return { role: roleOf(element), label, how, look: isPage ? "" : lookOf(element) };
}

/**
 * A page's code names its icons and styles in English, whatever language the page speaks.
 * @param {HTMLElement} control
 * @returns {SeenControl["look"]}
 */
function lookOf(control) {
  if (isField(control) || control.querySelector(CONTROLS)) return "";
  const own = codeNamesOf(control);
  const parts = [...control.querySelectorAll("*")].slice(0, 8);
  // An icon font draws the word that it is given.
  const drawn = parts.filter((part) => part.matches("[class*=material-], mat-icon, md-icon, .v-icon"));
  const icons = [...parts.flatMap(codeNamesOf), ...drawn.map((part) => tidy(part.textContent, 40))];
  // By itself, a class of that name is the cross that closes a notice.
  const names = [...own.filter((name) => name !== "delete"), ...icons];
  if (names.some((name) => BIN.test(name) && !OUT_OF_BIN.test(name))) return "bin";
  if (names.some((name) => name.includes("heart"))) return ""; // red, and harmless
  return own.some((name) => DANGER.test(name)) ? "danger" : "";
}

/**
 * Without the classes that hold only in some state, as `aria-invalid:border-destructive` does.
 * @param {Element} element
 */
function codeNamesOf(element) {
  const values = ["data-icon", "icon", "data-testid", "data-variant", "color"].map((name) =>
    element.getAttribute(name),
  );
  const file = element.matches("use, img, input")
    ? (element.getAttribute("href") ?? element.getAttribute("xlink:href") ?? element.getAttribute("src"))
    : "";
  return [
    ...[...element.classList].filter((name) => !name.includes(":") || name.startsWith("i-")),
    ...values,
    file?.startsWith("data:") ? "" : file?.split(/[/#]/).pop(),
  ].map((name) =>
    tidy(name, 80)
      .replace(/(?<=[a-z])(?=[A-Z])/g, "-")
      .toLowerCase(),
  );
}

/**
 * A slider's knob has an arrow at most. What it does is written on its track.
 * @param {HTMLElement} knob
 */
function nameOfDragged(knob) {
  const tracks = ancestry(knob)
    .slice(1, 4)
    .filter((around) => !around.matches("body, html"));
  const names = [nameOf(knob), ...tracks.map((track) => declaredName(track) || tidy(contentOf(track)))];
  return names.find((name) => /\p{L}/u.test(name) && name.length <= 80) ?? "";
}

/** @param {HTMLElement} element */
function roleOf(element) {
  const declared = tidy(element.getAttribute("role"), 40).split(" ")[0];
  if (declared) return declared.toLowerCase();
  if (element.localName === "input")
    return ROLES_OF_INPUTS[/** @type {HTMLInputElement} */ (element).type] ?? "textbox";
  return ROLES_OF_TAGS[element.localName] ?? (isField(element) ? "textbox" : "generic");
}

/** @param {HTMLElement} element */
function nameOf(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  const takesValue = isField(element) && !element.matches(ARIA_TOGGLES);
  return (
    declaredName(element) ||
    tidy([...(labels ?? [])].map((label) => contentOf(label)).join(" ")) ||
    nativeName(element) ||
    (takesValue ? "" : tidy(contentOf(element))) ||
    tidy(element.getAttribute("title") || element.getAttribute("placeholder")) ||
    tidy(element.getAttribute("aria-placeholder")) ||
    (takesValue ? nearbyName(element) : "")
  );
}

/** @param {Element} element */
function declaredName(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const parts = tidy(element.getAttribute("aria-labelledby"))
    .split(" ")
    .map((id) => (id ? root.getElementById?.(id) : null))
    .filter((part) => part !== element || !element.matches(PICKERS))
    .map((part) => (part ? part.getAttribute("aria-label") || contentOf(part, !isRendered(part)) : ""));
  return tidy(parts.join(" ")) || tidy(element.getAttribute("aria-label"));
}

/** @param {Element} element */
function nativeName(element) {
  if (element.localName === "svg") return tidy(element.querySelector("title")?.textContent);
  if (element.matches("img, area, input[type=image]")) return tidy(element.getAttribute("alt"));
  if (!element.matches("input:is([type=submit], [type=reset], [type=button])")) return "";
  const { value, type } = /** @type {HTMLInputElement} */ (element);
  return tidy(value) || (DEFAULT_CAPTIONS[type] ?? "");
}

/**
 * The values of fields inside are left out, unlike in accname: a name must not carry what was typed.
 * @param {Element} element
 */
function contentOf(element, withHidden = false, budget = { nodes: 400 }) {
  let text = generated(element, "::before");
  for (const child of childrenOf(element)) {
    if (--budget.nodes < 0) break;
    if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
    if (!isElement(child) || child.matches(`script, style, ${BANNER_TAG}`) || isField(child)) continue;
    if (!withHidden && (child.getAttribute("aria-hidden") === "true" || !isRendered(child))) continue;
    const name = tidy(child.getAttribute("aria-label")) || nativeName(child);
    const inside = name || contentOf(child, withHidden, budget) || (child.getAttribute("title") ?? "");
    const runsOn = !name && child.localName !== "br" && /^(?:inline|contents)$/.test(getComputedStyle(child).display);
    text += runsOn ? inside : ` ${inside} `;
  }
  return text + generated(element, "::after");
}

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function generated(element, pseudo) {
  const quoted = /^"([^"]*)"$/.exec(getComputedStyle(element, pseudo).content)?.[1] ?? "";
  return quoted.replace(/\p{Private_Use}/gu, ""); // icon fonts
}

/**
 * Many forms merely put a caption beside a field, and it is the only hint that the field holds a secret.
 * @param {HTMLElement} field
 */
function nearbyName(field) {
  const side = field.matches("[type=checkbox], [type=radio]") ? "nextSibling" : "previousSibling";
  for (const around of ancestry(field).slice(0, 3)) {
    if (around.matches("form, body")) break;
    for (let node = around[side]; node; node = node[side]) {
      if (isElement(node) && node.matches("script, style, [type=hidden]")) continue;
      if (isElement(node) && (node.matches(`${FIELDS}, button, h1, h2`) || node.querySelector(FIELDS))) return "";
      const text = node.nodeType === Node.COMMENT_NODE ? "" : tidy(node.textContent);
      if (text && (side === "nextSibling" || !ADD_ON.test(text))) return text.length <= 60 ? text : "";
    }
  }
  return "";
}
