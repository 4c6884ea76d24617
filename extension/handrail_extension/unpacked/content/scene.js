// What surrounds a control, and what a page says as a whole.

const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";
const LOOKS_LIKE_DIALOG = /modal|dialog|popup|popover|popconfirm|overlay|drawer|lightbox|message-?box|confirm/i;
const INVALID_FIELDS = "[aria-invalid=true], :user-invalid, .is-invalid, .invalid, .error, .field-error, .input-error";
const ERROR_WRAPPERS = ".has-error, .is-error, .has-danger, .field_with_errors, .errors, .error";
const PLAIN_LINKS = "a[href]:not([href^='#'], [href^='javascript:' i], [href=''], [role=button])";
const HEADINGS = "h1, h2, h3, h4, h5, h6, legend, [role=heading], .card-header, .card-title, .panel-heading";
const ROWS = "tr, li, article, [role=row], [role=listitem]";

/**
 * @param {HTMLElement} control
 * @param {Roots} roots
 * @param {Edits} edits
 * @returns {Scene}
 */
function describeScene(control, roots, edits) {
  return {
    ...describeView(roots, control),
    fields: edits.describeAll(fieldsAround(control, edits.fields)),
    section: sectionOf(control),
    row: tidy(rowAround(control)?.innerText),
    subject: subjectOf(control),
    shape: shapeOf(control),
    handle: handleOf(control),
    is_in_dialog: !!dialogAround(control),
    charset: formOf(control)?.getAttribute("accept-charset")?.trim().split(/[\s,]/)[0] || document.characterSet,
  };
}

/**
 * What is in view. With no control, the dialog is the one that stands open.
 * @param {Roots} roots
 * @param {HTMLElement | null} control
 * @returns {Scene}
 */
function describeView(roots, control) {
  const dialog = control ? dialogAround(control) : (roots.query(DIALOGS).findLast(isRendered) ?? null);
  const text = roots.text(document.body, 200_000);
  const headings = roots.query("h1, h2, h3, [role=heading]").filter(isRendered).slice(0, 20);
  return {
    page_url: location.href.slice(0, 8000),
    page_title: tidy(document.title),
    headings: headings.map((heading) => tidy(contentOf(heading), 200)).filter(Boolean),
    dialog: roots.text(dialog, 2000),
    ...readOrder(text, dialog, control),
    text: text.slice(0, 20_000),
    fields: [],
    section: "",
    row: "",
    subject: "",
    shape: "",
    handle: "",
    is_in_dialog: false,
    charset: "",
  };
}

/**
 * The heading that a control stands under. One that sends a form of several sections stands under none of them.
 * @param {HTMLElement} control
 */
function sectionOf(control) {
  const within = (/** @type {Element} */ element) =>
    [...element.querySelectorAll(HEADINGS)].filter((each) => isRendered(each) && !each.querySelector(HEADINGS));
  const [form, dialog] = [formOf(control), dialogAround(control)];
  const [field, last] = form ? [[...form.querySelectorAll(FIELDS)].find(isRendered), within(form).pop()] : [];
  const spansSeveral = field && last && field.compareDocumentPosition(last) & Node.DOCUMENT_POSITION_FOLLOWING;
  if (spansSeveral && control.matches("[type=submit], button:not([type])")) return "";
  for (const around of ancestry(control)) {
    if (around === dialog || around === document.body) break;
    for (let before = around.previousElementSibling; before; before = before.previousElementSibling) {
      // Another section or row, or a menu, keeps its heading to itself.
      const isAlike = before.localName === around.localName && before.className === around.className;
      const isApart =
        before.matches(`${ROWS}, section, fieldset, nav, aside`) || (isAlike && before.querySelector(CONTROLS));
      const heading = before.matches(HEADINGS) ? before : isApart ? null : within(before).pop();
      if (heading && isRendered(heading)) return tidy(contentOf(heading), 200);
    }
  }
  return "";
}

/**
 * The list entry around a control: what tells it from the same control in the other entries.
 * @param {HTMLElement} control
 */
function rowAround(control) {
  const isRepeated = (/** @type {HTMLElement} */ element) =>
    !element.matches("td, th, [role=cell], [role=gridcell]") &&
    [element.previousElementSibling, element.nextElementSibling].some(
      (other) =>
        other?.localName === element.localName &&
        other.classList[0] === element.classList[0] &&
        other.querySelector(control.localName),
    );
  const own = tidy(control.textContent);
  for (const around of ancestry(control).slice(1, 12)) {
    if (around === document.body) break;
    const isRow = around.matches(ROWS) || isRepeated(around);
    if (isRow && tidy(around.textContent) !== own) return around;
  }
  return null;
}

/**
 * The name of the thing that a control's list entry stands for.
 * @param {HTMLElement} control
 */
function subjectOf(control) {
  const row = rowAround(control);
  if (!row) return "";
  const titles = row.querySelectorAll(
    "h1, h2, h3, h4, h5, [role=heading], :is([class*=title i], [class*=name i], strong, b)",
  );
  const names = [...titles, ...row.querySelectorAll("a[href], td, th, [role=cell], [role=gridcell]"), row].map(
    (part) => {
      const texts = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        const holder = /** @type {HTMLElement} */ (texts.currentNode.parentElement);
        const isShown = isRendered(holder) && holder.getBoundingClientRect().height > 1; // not only for screen readers
        const text = tidy(texts.currentNode.nodeValue, 200);
        if (/[\p{L}\d]/u.test(text) && isShown && !control.contains(holder) && !closestTo(holder, "button"))
          return text;
      }
      return "";
    },
  );
  return names.find(Boolean) ?? "";
}

/** @param {HTMLElement} control */
function shapeOf(control) {
  const icon = control.matches("svg, i, img") ? control : control.querySelector("svg, i, img, [class*=icon i]");
  const drawn = icon?.querySelector("path[d], use");
  const looks =
    drawn?.getAttribute("d") ??
    drawn?.getAttribute("href") ??
    icon?.getAttribute("src") ??
    icon?.getAttribute("class") ??
    control.getAttribute("class");
  return tidy(`${control.localName} ${looks ?? ""}`, 200);
}

/** @param {HTMLElement} control */
function dialogAround(control) {
  const floats = (/** @type {HTMLElement} */ element) => /fixed|absolute/.test(styleOf(element, "position"));
  const isNamedSo = (/** @type {HTMLElement} */ element) =>
    LOOKS_LIKE_DIALOG.test(`${element.getAttribute("id")} ${element.getAttribute("class")}`);
  const around = ancestry(control).slice(1, -2);
  return closestTo(control, DIALOGS) ?? around.find((element) => isNamedSo(element) && floats(element)) ?? null;
}

/**
 * The fields of a control's form, or else of the nearest region that has any.
 * @param {HTMLElement} control
 * @param {HTMLElement[]} fields
 */
function fieldsAround(control, fields) {
  const form = formOf(control);
  if (form) return fields.filter((field) => formOf(field) === form);
  if (control.matches(PLAIN_LINKS)) return [];
  const loose = fields.filter((field) => field !== control && (!formOf(field) || dialogAround(field)));
  const lines = loose.map((field) => new Set(ancestry(field)));
  const dialog = dialogAround(control);
  for (const region of ancestry(control)) {
    const inside = loose.filter((_, at) => lines[at].has(region));
    if (inside.length || region === dialog) return isField(control) ? [control, ...inside] : inside;
    // A button may stand just outside the form that its script sends.
    const forms = region === document.body ? [] : region.querySelectorAll("form");
    if (forms.length === 1) return fields.filter((field) => formOf(field) === forms[0]);
  }
  return isField(control) ? [control] : [];
}

/**
 * @param {Roots} roots
 * @returns {Reading}
 */
function readPage(roots) {
  const isInvalid = (/** @type {HTMLElement} */ field) =>
    // A form that was emptied after it was sent is not one with errors.
    (field.matches(INVALID_FIELDS) &&
      (!field.matches(":user-invalid") || field.matches(":focus, [aria-invalid=true]"))) ||
    ancestry(field)
      .slice(1, 4)
      .some((around) => around.matches(ERROR_WRAPPERS));
  return {
    kind: "reading",
    url: location.href.slice(0, 8000),
    title: tidy(document.title),
    text: roots.text(document.body),
    invalid_fields: roots.query(FIELDS).filter((field) => isRendered(field) && isInvalid(field)).length,
    challenge: null,
    links: linksIn(roots),
    published: roots
      .query("footer, [role=contentinfo], #footer, .footer, a[href^='tel:']")
      .filter((part) => !part.closest("main, article, section, form, dialog"))
      .slice(0, 20)
      .map((part) => part.innerText)
      .join("\n")
      .slice(0, 20_000),
  };
}

/** @param {string} point its x and y in the view */
function isLinkAt(point) {
  const [x, y] = point.split(" ").map(Number);
  return Number.isFinite(x + y) && !!closestTo(document.elementFromPoint(x, y), PLAIN_LINKS);
}

/** @param {Roots} roots */
function linksIn(roots) {
  let room = 100_000;
  const links = new Set(roots.query("a[href]").map((link) => String(/** @type {HTMLAnchorElement} */ (link).href)));
  return [...links].filter((link) => {
    room -= link.startsWith("http") ? link.length : 0;
    return link.startsWith("http") && room > 0;
  });
}
