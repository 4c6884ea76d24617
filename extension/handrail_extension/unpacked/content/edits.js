// Remembers what each field showed before the agent edited it.
//
// A script can set a value without any event, so values are looked at often: when an edit is announced only
// afterwards, the last look is its earlier value.

const SAVING_REQUESTS = ["fetch", "xmlhttprequest"];
const FILLING_MS = 1500;
const FORMATTING = "a, b, strong, i, em, u, s, code, img, li, table, blockquote, h1, h2, h3";
const MAX_FIELDS = 300;
const MAX_FIELD_CHARACTERS = 400_000;

class Edits {
  /** @type {HTMLElement[]} */
  fields = [];
  /** @type {WeakMap<Element, string>} */
  #seen = new WeakMap();
  /** @type {WeakMap<Element, string>} */
  #initial = new WeakMap();
  /** @type {Set<HTMLElement>} changed with no event, at a time when the page had no cause to */
  #unannounced = new Set();
  /** @type {WeakSet<Element>} their earlier text, put back, would have lost its links and pictures */
  #wereFormatted = new WeakSet();
  /** @type {WeakSet<Element>} */
  #typedByPerson = new WeakSet();
  /** @type {{at: number, values: Map<Element, string>, isSaved: boolean} | undefined} */
  #attempt;
  /** @type {WeakMap<Element, number>} when each was added to a page that had loaded */
  #addedAt = new WeakMap();
  /** @type {Map<HTMLElement, {picker: HTMLElement, shown: string, value: string}>} by the input that holds the choice */
  #opened = new Map();
  #hasLooked = false;
  #answeredAt = Number.NEGATIVE_INFINITY;
  #editedAt = 0;
  #hasTicked = false;

  /**
   * Note every field's value.
   * @param {boolean} blameAgent whether a change since the last look is the agent's rather than the page's
   */
  look(blameAgent = false) {
    const hasTicked = this.#hasTicked;
    this.#hasTicked = false;
    for (const field of this.fields) {
      const [before, now] = [this.#seen.get(field), valueOfField(field)];
      // A box such as "All" ticks others, which announce nothing.
      const follows = hasTicked && before !== undefined && before !== now && typeOfField(field) === "checkbox";
      if (follows && !this.#initial.has(field)) this.#initial.set(field, before);
      const isEdit = blameAgent && before !== undefined && before !== now && typeOfField(field) !== "hidden";
      if (isEdit && !this.#initial.has(field)) {
        this.begin(field, before);
        this.#unannounced.add(field);
      }
      if (before === undefined) typeOfField(field); // it may be a password only for now
      if (before === undefined && this.#hasLooked) this.#addedAt.set(field, performance.now());
      this.#seen.set(field, now);
    }
    this.#hasLooked = true;
    for (const [input, { picker, shown, value }] of this.#opened) {
      if (!input.isConnected) this.#opened.delete(input);
      const isUnshown = valueOfField(input) !== value && valueOfField(picker) === shown;
      if (isUnshown && !this.#initial.has(input)) this.#initial.set(input, value);
    }
  }

  /**
   * A drop-down that a script draws keeps its choice in an input beside it, and may go on showing the old one.
   * @param {HTMLElement} picker
   */
  open(picker) {
    const shown = valueOfField(picker);
    this.begin(picker, shown);
    for (const input of picker.parentElement?.querySelectorAll("input") ?? []) {
      const holdsChoice = input.matches("[name]:is([type=hidden], [aria-hidden=true])");
      if (holdsChoice && !this.#opened.has(input)) this.#opened.set(input, { picker, shown, value: input.value });
    }
  }

  /**
   * Whether a script's event announces the page's own filling of a blank field, just after drawing it or fetching
   * its data. Taken for an edit, its undo would empty the field.
   * @param {HTMLElement} field
   */
  isFilledByPage(field) {
    if (field.localName === "select" || field.matches(":focus") || this.#initial.has(field)) return false;
    if (this.lastSeen(field)) return false;
    const isNew = !this.#seen.has(field) && (this.#hasLooked || document.readyState !== "complete");
    const causedAt = Math.max(this.#answeredAt, this.#addedAt.get(field) ?? Number.NEGATIVE_INFINITY);
    return isNew || performance.now() - causedAt < FILLING_MS;
  }

  /** The fields that were edited with no event, each given once. */
  takeUnannounced() {
    const fields = [...this.#unannounced];
    this.#unannounced.clear();
    return fields;
  }

  /** @param {HTMLElement} field */
  lastSeen(field) {
    return this.#seen.get(field) ?? defaultOf(field);
  }

  /**
   * The agent is editing a field that showed `before`.
   * @param {HTMLElement} field
   * @param {string} before
   */
  begin(field, before) {
    if (this.#attempt?.isSaved) {
      for (const [sent, value] of this.#attempt.values) {
        // The request may only have fetched a locked field's new value.
        if (sent.matches("input[readonly]") && this.#initial.has(sent)) this.#initial.set(sent, value);
        else this.#initial.delete(sent);
      }
      this.#attempt = undefined;
    }
    // A field that now gets a real edit was, after all, filled by the page.
    if (this.#unannounced.delete(field) || !this.#initial.has(field)) this.#initial.set(field, before);
    if (field.isContentEditable && field.querySelector(FORMATTING)) this.#wereFormatted.add(field);
    this.#typedByPerson.delete(field);
    this.#editedAt = performance.now();
    this.#hasTicked = typeOfField(field) === "checkbox";
  }

  /** @param {HTMLElement} field */
  end(field) {
    this.#seen.set(field, valueOfField(field));
  }

  /** @param {HTMLElement} field */
  leaveToPerson(field) {
    this.#typedByPerson.add(field);
    this.#initial.delete(field);
    this.end(field);
  }

  /** @param {Element} field */
  isPrivate(field) {
    return this.#typedByPerson.has(field);
  }

  /** @param {HTMLElement} field */
  describe(field) {
    const initial = this.#initial.get(field) ?? valueOfField(field);
    return describeField(field, this.#wereFormatted.has(field) && initial !== valueOfField(field) ? null : initial);
  }

  /**
   * Every edited field, and its namesakes, among which it is known by position. Then as many others as fit.
   * One edited field that did not fit is listed with no earlier value, so that nobody takes the rest for all.
   * @param {HTMLElement[]} fields
   */
  describeAll(fields) {
    const open = fields.filter((field) => !this.isPrivate(field));
    const edited = new Set(
      open.filter((field) => (this.#initial.get(field) ?? valueOfField(field)) !== valueOfField(field)),
    );
    const names = new Set([...edited].map((field) => field.getAttribute("name")));
    const namesakes = open.filter((field) => names.has(field.getAttribute("name")));
    /** @type {Map<HTMLElement, SeenField>} */
    const described = new Map();
    let room = MAX_FIELD_CHARACTERS;
    for (const field of new Set([...edited, ...namesakes.slice(0, 10 * MAX_FIELDS), ...open.slice(0, MAX_FIELDS)])) {
      const seen = this.describe(field);
      const size = JSON.stringify(seen).length;
      if (size <= room) {
        room -= size;
        described.set(field, seen);
      } else if (edited.has(field)) {
        described.set(field, { ...seen, value: "", shown: "", initial: null });
        break;
      }
    }
    return open.flatMap((field) => described.get(field) ?? []);
  }

  /**
   * A script may be about to send these fields.
   * @param {HTMLElement[]} fields
   */
  attempt(fields) {
    const earlier = this.#attempt?.isSaved ? this.#attempt : undefined;
    const values = new Map([...(earlier?.values ?? []), ...fields.map((field) => entryOf(field))]);
    this.#attempt = { at: performance.now(), values, isSaved: !!earlier };
  }

  /**
   * A request that succeeded after an attempt makes its values the earlier ones, from the next edit on.
   * @param {PerformanceEntry[]} entries
   */
  noteRequests(entries) {
    const calls = /** @type {PerformanceResourceTiming[]} */ (entries).filter(({ initiatorType }) =>
      SAVING_REQUESTS.includes(initiatorType),
    );
    if (calls.length) this.#answeredAt = performance.now();
    const attempt = this.#attempt;
    if (!attempt || attempt.isSaved) return;
    attempt.isSaved = calls.some(
      ({ startTime, responseStatus }) => startTime >= attempt.at - 1 && responseStatus >= 200 && responseStatus < 400,
    );
    if (attempt.isSaved && this.#editedAt > attempt.at) {
      for (const [field, sent] of attempt.values) if (this.#initial.has(field)) this.#initial.set(field, sent);
      this.#attempt = undefined;
    }
  }
}

/**
 * @param {HTMLElement} field
 * @returns {[HTMLElement, string]}
 */
function entryOf(field) {
  return [field, valueOfField(field)];
}

/** @param {HTMLElement} field */
function defaultOf(field) {
  if (field instanceof HTMLSelectElement) {
    const marked = [...field.options].filter((option) => option.defaultSelected);
    const chosen = marked.length || field.multiple ? marked : [...field.options].slice(0, 1);
    return chosen.map((option) => option.value).join("\n");
  }
  const { defaultValue, defaultChecked, value } = /** @type {HTMLInputElement} */ (field);
  return isToggle(field) ? (defaultChecked ? value : "") : (defaultValue ?? "");
}
