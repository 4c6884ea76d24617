// The body of a function, which follows the extension's own scripts: so a field or a button has the same name here
// as it had when the agent used it.

const roots = new Roots(() => {});
roots.discover();
const fields = roots.query(FIELDS);
const controls = roots.query(`${CONTROLS}, [onclick]`).filter((control) => !isField(control) && isRendered(control));
const names = controls.map(nameOf);
if (caption && !names.includes(caption)) {
  // A button that is only a styled element.
  const said = roots.query("div, span, a").filter((element) => tidy(element.textContent, 400) === caption);
  for (const control of new Set(said.filter(isRendered).map(controlAt))) {
    controls.push(control);
    names.push(caption);
  }
}
const indexes = (group) => group.map((field) => fields.indexOf(field));
const rows = reference ? roots.query(ROWS).filter((row) => row.innerText.includes(reference)) : [];
const isElsewhere = (control) => rows.length > 0 && !!closestTo(control, ROWS) && !rows.includes(closestTo(control, ROWS));

return {
  fields,
  controls,
  seen: {
    url: location.href,
    text: rows.length ? rows.map((row) => row.innerText).join("\n") : roots.text(document.body, 200_000),
    fields: fields.map((field, index) => ({
      ...describeField(field, null),
      ...(typeOfField(field) === "password" && { value: "" }),
      index,
      option: isToggle(field) ? (field.localName === "input" ? field.value : "on") : "",
      visible: isRendered(field),
      locked: field.matches(":disabled, [aria-disabled=true]"),
    })),
    forms: [...new Set(fields.map(formOf))].map((form) => indexes(fields.filter((field) => formOf(field) === form))),
    controls: controls.map((control, index) => ({
      index,
      role: roleOf(control),
      label: names[index],
      fields: names[index] === caption ? indexes(fieldsAround(control, fields)) : [],
      elsewhere: isElsewhere(control),
    })),
  },
};
