// Turns DOM events into steps. Events made by scripts count too: agents click and fill that way.

const WHOLE_VALUE_MS = 300;
const SAME_GESTURE_MS = 500;
const DRAG_PIXELS = 12;
const MOVING_KEYS = /^(?:Arrow|Page|Home$|End$)/;
const IDLE_KEYS = /^(?:Tab|Escape|Shift|Control|Alt|Meta|CapsLock|Dead|Process|Unidentified)$/;
// With Ctrl or Meta these select, copy, paste, undo, style or erase text.
const EDITING_KEYS = /^(?:[acvxyzbiu ]|Backspace|Delete|Insert)$/i;
const CLICKED_BY_KEY = "a[href], button, summary, input";

class Recorder {
  /** @type {HTMLElement | undefined} */
  lastControl;
  /** @type {{field: HTMLElement, before: string, at: number} | undefined} */
  #typing;
  #typingTimer = 0;
  /** @type {(() => void) | undefined} */
  #afterKey;
  /** @type {{form: HTMLFormElement, at: number} | undefined} */
  #collected;
  /** @type {{form: HTMLFormElement, at: number} | undefined} */
  #submitted;
  /** @type {{field: HTMLElement, before: string} | undefined} the drop-down that was last opened */
  #picker;
  /** @type {{target: HTMLElement, x: number, y: number, isReported: boolean} | undefined} held down, or not yet a click */
  #pointer;
  #openedUrl = "";
  #roots;
  #edits;
  #report;

  /**
   * @param {Roots} roots
   * @param {Edits} edits
   * @param {(event: PageEvent, at?: number) => void} report
   */
  constructor(roots, edits, report) {
    this.#roots = roots;
    this.#edits = edits;
    this.#report = report;
  }

  /**
   * @param {Event} event
   * @param {HTMLElement} target
   */
  take(event, target) {
    const field = fieldAt(target);
    if (/^(?:pointerdown|click|keydown)$/.test(event.type)) this.#openPicker(target);
    if (event.type === "click") this.#click(event, target);
    else if (event.type === "submit") this.#submit(target, /** @type {SubmitEvent} */ (event).submitter);
    else if (event.type === "formdata") this.#collect(/** @type {HTMLFormElement} */ (target));
    else if (event.type.startsWith("pointer")) this.#point(/** @type {PointerEvent} */ (event), target);
    else if (isEscapeFromDialog(event, target))
      this.#use("clicked", target, !event.isTrusted, null, "key", describeKey("Escape"));
    else if (!field && event.type === "keydown") this.#shortcut(/** @type {KeyboardEvent} */ (event), target);
    else if (!field) return;
    else if (event.type === "keydown") this.#key(/** @type {KeyboardEvent} */ (event), field);
    else if (event.type === "beforeinput") this.#type(field, valueOfField(field));
    else if (event.type === "focusout") this.flush();
    else this.#change(event, field);
  }

  /** Report the page, if its address is new. */
  open() {
    const url = location.href.slice(0, 8000);
    const page = url.replace(/#(?![!/]).*/, ""); // a jump within the page opens nothing
    if (window !== top || page === this.#openedUrl) return;
    this.#openedUrl = page;
    this.#scan();
    const filled = this.#edits.fields.filter((field) => !isToggle(field) && field !== this.#typing?.field);
    const fields = this.#edits.describeAll(filled.filter(valueOfField));
    this.#report({
      kind: "opened",
      url,
      title: tidy(document.title),
      fields,
      order: readOrder(this.#roots.text(document.body)).order,
    });
  }

  isTyping() {
    return !!this.#typing;
  }

  /** Whether a press has begun that is not reported yet. */
  isPressing() {
    return !!this.#afterKey || this.#pointer?.isReported === false;
  }

  /** Report the run of typing that is under way. */
  flush() {
    this.#finishKey();
    clearTimeout(this.#typingTimer);
    const typing = this.#typing;
    if (!typing) return;
    if (!this.#openedUrl) this.open();
    this.#typing = undefined;
    this.#edits.end(typing.field);
    if (valueOfField(typing.field) !== typing.before) this.#reportField(typing.field, typing.at);
  }

  /** A request is on its way. A page may have sent it as the pointer went down, with no click to follow. */
  settle() {
    this.flush();
    this.#reportPointer("click");
  }

  /** `form.submit()` fires no submit event. It collects the form's data and then navigates. */
  navigating() {
    this.settle();
    const collected = this.#collected;
    this.#collected = undefined;
    if (collected && performance.now() - collected.at < SAME_GESTURE_MS) this.#submit(collected.form, null);
  }

  /**
   * @param {Event} event
   * @param {HTMLElement} target
   */
  #click(event, target) {
    const control = controlAt(target);
    const pointer = event.isTrusted ? this.#pointer : undefined;
    if (pointer) this.#pointer = undefined;
    if (pointer?.isReported) return;
    const label = /** @type {HTMLLabelElement | null} */ (closestTo(target, "label"));
    // The browser passes a label's click on to its control.
    if (label?.control && label.control !== control && !control.matches(CONTROLS)) return;
    const drawn = control.matches(CONTROLS) ? null : switchBeside(control);
    if (drawn) {
      this.#edits.begin(drawn, valueOfField(drawn));
      this.#use("clicked", drawn, !event.isTrusted, this.#choiceBy(drawn, false));
      return;
    }
    if (control.matches("input:is([type=checkbox], [type=radio])")) {
      this.#beginChoice(control, true);
    } else if (control.matches(ARIA_TOGGLES)) {
      const group = control.matches("[role=radio]") ? closestTo(control, "[role=radiogroup]") : null;
      const members = /** @type {NodeListOf<HTMLElement> | undefined} */ (group?.querySelectorAll("[role=radio]"));
      for (const member of members ?? [control]) this.#edits.begin(member, valueOfField(member));
    } else if (fieldAt(control) || control.localName === "option") {
      this.#report({ kind: "touched", in_pause: false }); // entering a field is no step
      return;
    } else if (roleOf(control) === "button") {
      // A locked field is edited by the button beside it, as a key is by "Generate".
      const { field } = onlyFieldBeside(control, 3);
      if (field?.matches("input[readonly]")) this.#edits.begin(field, valueOfField(field));
    }
    this.#use("clicked", control, !event.isTrusted, this.#choiceBy(control));
  }

  /**
   * @param {PointerEvent} event
   * @param {HTMLElement} target
   */
  #point({ type, clientX: x, clientY: y, isTrusted }, target) {
    const pointer = this.#pointer;
    if (type === "pointerdown") {
      this.#edits.look();
      if (isTrusted) this.#pointer = { target, x, y, isReported: false };
    } else if (type === "pointermove") {
      if (pointer && Math.hypot(x - pointer.x, y - pointer.y) > DRAG_PIXELS) this.#reportPointer("drag");
    } else if (pointer) {
      // The click follows in this same task, if it comes at all.
      setTimeout(() => {
        if (this.#pointer !== pointer) return;
        this.#reportPointer(type === "pointercancel" ? "drag" : "click");
        this.#pointer = undefined;
      });
    }
  }

  /** @param {SeenControl["how"]} how */
  #reportPointer(how) {
    const pointer = this.#pointer;
    if (!pointer || pointer.isReported) return;
    const control = controlAt(pointer.target);
    // What a click on these chooses shows only when it comes.
    const chooses = fieldAt(control) || closestTo(control, `label, option, ${PICKER_OPTIONS}`) || switchBeside(control);
    if (chooses) {
      this.#pointer = undefined;
      this.#report({ kind: "touched", in_pause: false });
    } else {
      pointer.isReported = true;
      this.#use("clicked", control, false, null, how);
    }
  }

  /**
   * A key that types nothing: the page may have a shortcut for it.
   * @param {KeyboardEvent} event
   * @param {HTMLElement} target
   */
  #shortcut({ key, isTrusted, repeat }, target) {
    if (repeat || !key || IDLE_KEYS.test(key)) return;
    const control = controlAt(target);
    const activates = key === "Enter" || key === " ";
    if (MOVING_KEYS.test(key)) {
      if (roleOf(control) === "slider") this.#slide(control, !isTrusted);
    } else if (!(activates && isTrusted && control.matches(CLICKED_BY_KEY))) {
      const isNamed = activates && control.matches(`${CONTROLS}, [tabindex]`);
      this.#use("clicked", control, !isTrusted, null, "key", isNamed ? undefined : describeKey(key));
    }
  }

  /**
   * A slider moves in many small steps, which are one act.
   * @param {HTMLElement} slider
   * @param {boolean} isByScript
   */
  #slide(slider, isByScript) {
    if (this.lastControl !== slider) this.#use("clicked", slider, isByScript, null, "drag");
  }

  /** @param {HTMLElement} target */
  #openPicker(target) {
    if (closestTo(target, PICKER_OPTIONS)) return;
    // What shows the choice often lies over a drop-down's input.
    const parent = target.matches(FIELDS) ? null : parentOf(target);
    const beside = parent ? this.#edits.fields.filter((field) => field !== parent && parent.contains(field)) : [];
    const field = closestTo(target, PICKERS) ?? (beside.length === 1 ? beside[0] : null);
    this.#picker = field?.matches(PICKERS) ? { field, before: valueOfField(field) } : undefined;
    if (this.#picker) this.#edits.open(this.#picker.field);
  }

  /**
   * What a click chooses. A real box has flipped by now; one that a script draws has not.
   * @param {HTMLElement} control
   * @returns {SeenField | null}
   */
  #choiceBy(control, hasFlipped = control.localName === "input") {
    if (this.#picker && closestTo(control, PICKER_OPTIONS)) {
      return { ...describeField(this.#picker.field, this.#picker.before), value: nameOf(control) };
    }
    if (!isToggle(control)) return null;
    const field = describeField(control, null);
    const ticked = control.localName === "input" ? /** @type {HTMLInputElement} */ (control).value : "on";
    if (field.type === "radio") return { ...field, value: ticked };
    const isTicked = hasFlipped === !!field.value;
    return { ...field, value: isTicked ? ticked : "", initial: isTicked ? "" : ticked };
  }

  /**
   * @param {HTMLElement} form
   * @param {HTMLElement | null} submitter
   */
  #submit(form, submitter) {
    this.#submitted = { form: /** @type {HTMLFormElement} */ (form), at: performance.now() };
    this.#collected = undefined;
    this.#use("submitted", submitter ?? form, !submitter);
  }

  /** @param {HTMLFormElement} form */
  #collect(form) {
    const at = performance.now();
    if (this.#submitted?.form === form && at - this.#submitted.at < SAME_GESTURE_MS) return;
    // A form that opens elsewhere does not navigate this document.
    if (/^(?!_self$)./i.test(form.getAttribute("target") ?? "")) this.#submit(form, null);
    else this.#collected = { form, at };
    this.#edits.look(true);
  }

  /**
   * @param {"clicked" | "submitted"} kind
   * @param {HTMLElement} control
   * @param {boolean} isByScript whether the same script may just have set values
   * @param {SeenField | null} choice
   * @param {SeenControl["how"]} how
   * @param {SeenControl} [named] in place of the control's own description
   */
  #use(kind, control, isByScript, choice = null, how = "click", named = undefined) {
    this.flush();
    this.open();
    this.#scan();
    if (!isToggle(control)) this.#edits.look(isByScript);
    for (const field of this.#edits.takeUnannounced()) this.#reportField(field);
    const scene = describeScene(control, this.#roots, this.#edits);
    if (choice?.type === "checkbox") {
      // A box that a script draws flips only after this, and may then be saved at once.
      const same = scene.fields.filter((f) => f.type === "checkbox" && f.id === choice.id && f.label === choice.label);
      if (same.length === 1) same[0].value = choice.value;
    }
    const isForm = control.localName === "form";
    const described = named ?? (isForm ? describeForm(control) : describeControl(control, how));
    if (!isForm) this.lastControl = control;
    const used = { control: described, scene };
    this.#report(kind === "clicked" ? { kind, ...used, choice } : { kind, ...used });
    if (!isToggle(control) || !formOf(control)) this.#edits.attempt(fieldsAround(control, this.#edits.fields));
  }

  /**
   * @param {KeyboardEvent} event
   * @param {HTMLElement} field
   */
  #key(event, field) {
    const { key, altKey } = event;
    const isEditing = event.isComposing || [IDLE_KEYS, MOVING_KEYS, EDITING_KEYS].some((keys) => keys.test(key));
    // Alt types letters on some keyboards, with Ctrl or without.
    if ((event.ctrlKey || event.metaKey) && !altKey && !isEditing && key !== "Enter") {
      this.#shortcut(event, field);
    } else if (isChoice(field)) {
      this.#edits.look();
    } else if (key !== "Enter" || event.isComposing) {
      if (roleOf(field) === "slider" && MOVING_KEYS.test(event.key)) this.#slide(field, !event.isTrusted);
      // Input masks cancel the key and set the value themselves, with no further event.
      if (event.isTrusted) this.#type(field, valueOfField(field));
      if (!isEditing && (altKey || /^F\d+$/.test(key))) this.#reportIfTaken(event, field, describeKey(key));
    } else if (field.localName === "input" || event.ctrlKey || event.metaKey) {
      // Where Enter clicks the form's button, that click is the step.
      if (!event.isTrusted || field.localName !== "input" || !defaultButton(formOf(field))) {
        this.#use("clicked", field, !event.isTrusted, null, "key");
      } else {
        this.flush();
        this.#reportIfTaken(event, field);
      }
    } else {
      // In a message box Enter sends, and in a notebook Shift+Enter runs; elsewhere either is only a new line.
      this.#reportIfTaken(event, field, event.shiftKey ? describeKey(key) : undefined);
    }
  }

  /**
   * Report a key as a step if the page takes it for itself, which shows only once its handlers have run.
   * @param {KeyboardEvent} event
   * @param {HTMLElement} field
   * @param {SeenControl} [named] in place of the field's own description
   */
  #reportIfTaken(event, field, named = undefined) {
    this.#finishKey();
    this.#scan();
    const [typed, scene] = [this.#edits.describe(field), describeScene(field, this.#roots, this.#edits)];
    const [at, value] = [Date.now(), valueOfField(field)];
    this.#afterKey = () => {
      if (!event.defaultPrevented || valueOfField(field).length > value.length) return;
      if (this.#typing?.field === field) {
        const isChanged = this.#typing.before !== value;
        this.#typing = undefined;
        if (isChanged) this.#report({ kind: "filled", field: typed, origin: location.origin }, at);
      }
      this.#report({ kind: "clicked", control: named ?? describeControl(field, "key"), scene, choice: null }, at);
      this.#edits.attempt([field]);
    };
    setTimeout(() => this.#finishKey());
  }

  #finishKey() {
    const finish = this.#afterKey;
    this.#afterKey = undefined;
    finish?.();
  }

  /**
   * @param {HTMLElement} field
   * @param {string} before
   */
  #type(field, before) {
    clearTimeout(this.#typingTimer);
    if (this.#typing?.field !== field) this.flush();
    this.#edits.begin(field, before);
    this.#typing = { field, before: this.#typing?.before ?? before, at: Date.now() };
    this.lastControl = field;
  }

  /**
   * @param {Event} event an input or a change
   * @param {HTMLElement} field
   */
  #change(event, field) {
    if (typeOfField(field) === "hidden") return;
    if (!event.isTrusted && this.#edits.isFilledByPage(field)) {
      this.#edits.end(field);
      return;
    }
    const [before, now] = [this.#edits.lastSeen(field), valueOfField(field)];
    if (roleOf(field) === "slider") {
      this.#edits.begin(field, before);
      this.#slide(field, false);
    }
    if (isChoice(field)) {
      this.#choose(field, before !== now || (event.isTrusted && event.type === "input"));
      return;
    }
    if (before !== now && (this.#typing?.field !== field || !event.isTrusted)) this.#type(field, before);
    this.#edits.end(field);
    // A pause between keys ends nothing, as that would report a prefix. A value set in one go is whole.
    const inserted = /** @type {InputEvent} */ (event).data?.length ?? Math.abs(now.length - before.length);
    if (event.type === "change" && event.isTrusted) this.flush();
    else if (inserted > 1 && !(/** @type {InputEvent} */ (event).isComposing)) {
      clearTimeout(this.#typingTimer);
      this.#typingTimer = setTimeout(() => this.flush(), WHOLE_VALUE_MS);
    }
  }

  /**
   * @param {HTMLElement} field
   * @param {boolean} isChanged
   */
  #choose(field, isChanged) {
    if (!isChanged) return;
    this.flush();
    this.open();
    this.#beginChoice(field, false);
    this.lastControl = field;
    this.#reportField(field);
    for (const member of this.#groupOf(field)) this.#edits.end(member);
    if (!formOf(field)) this.#edits.attempt(this.#groupOf(field));
  }

  /**
   * @param {HTMLElement} field
   * @param {boolean} isClick a checkbox has already flipped when its click is announced
   */
  #beginChoice(field, isClick) {
    const { type, checked, value } = /** @type {HTMLInputElement} */ (field);
    if (isClick && type === "checkbox") this.#edits.begin(field, checked ? "" : value);
    else for (const member of this.#groupOf(field)) this.#edits.begin(member, this.#edits.lastSeen(member));
  }

  /** @param {HTMLElement} field */
  #groupOf(field) {
    const name = field.getAttribute("name");
    if (!name || !field.matches("[type=radio]")) return [field];
    const radios = this.#roots.query("input[type=radio]");
    return radios.filter((radio) => radio.getAttribute("name") === name && formOf(radio) === formOf(field));
  }

  /**
   * @param {HTMLElement} field
   * @param {number} [at]
   */
  #reportField(field, at) {
    if (this.#edits.isPrivate(field)) return;
    const seen = this.#edits.describe(field);
    if (isChoice(field)) this.#report({ kind: "chosen", field: seen, scene: describeView(this.#roots, field) }, at);
    else this.#report({ kind: "filled", field: seen, origin: location.origin }, at);
  }

  #scan() {
    this.#roots.discover();
    this.#edits.fields = this.#roots.query(FIELDS);
  }
}

/**
 * @param {Event} event
 * @param {HTMLElement} target
 */
function isEscapeFromDialog(event, target) {
  const { type, key, isComposing } = /** @type {KeyboardEvent} */ (event);
  return type === "keydown" && key === "Escape" && !isComposing && !!dialogAround(target);
}

/**
 * A letter is left out: it may be part of a secret that was typed beside its field.
 * @param {string} key
 * @returns {SeenControl}
 */
function describeKey(key) {
  return { role: "generic", label: key.length > 1 ? key : "", how: "key", look: "" };
}

/**
 * A form sent without a button goes by the name of the button that would have sent it.
 * @param {HTMLElement} form
 * @returns {SeenControl}
 */
function describeForm(form) {
  const button = defaultButton(form);
  return {
    role: "form",
    label: button ? nameOf(button) : declaredName(form),
    how: "click",
    look: button ? lookOf(button) : "",
  };
}

/**
 * @param {HTMLElement | null} form
 * @returns {HTMLElement | null}
 */
function defaultButton(form) {
  return form?.querySelector("button:not([type=button], [type=reset]), input:is([type=submit], [type=image])") ?? null;
}
