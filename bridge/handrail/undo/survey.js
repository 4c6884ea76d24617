// The body of a function, which follows the extension's own scripts: so a field or a button has the same name here
// as it had when the agent used it.

const roots = new Roots(() => {});
roots.discover();
const fields = roots.query(FIELDS);
const rows = about ? roots.query(ROWS).filter((row) => tidy(row.innerText, 5000).includes(about)) : [];
// A row's buttons may show only on hover.
const isOffered = (control) => isRendered(control) || rows.includes(closestTo(control, ROWS));
const controls = new Map();
for (const control of roots.query(`${CONTROLS}, [onclick]`)) {
  if (!isField(control) && isOffered(control)) controls.set(control, nameOf(control));
}
// Buttons that are only styled elements.
const named = new Set(controls.values());
for (const { label, shape } of clicks.filter(({ label }) => !label || !named.has(label))) {
  const tag = /^[a-z][\w-]*/.exec(shape)?.[0] ?? "div, span, a";
  const fits = (each) => (label ? tidy(each.textContent) === label || nameOf(each) === label : shapeOf(each) === shape);
  const found = roots.query(tag).filter((each) => !isField(each) && each.textContent.length < 2000 && isRendered(each) && fits(each));
  for (const each of found) if (!found.some((inner) => inner !== each && each.contains(inner))) controls.set(each, label);
}
const indexes = (group) => group.map((field) => fields.indexOf(field));

return {
  fields,
  controls: [...controls.keys()],
  seen: {
    text: rows.length ? rows.map((row) => row.innerText).join("\n") : roots.text(document.body, 200_000),
    fields: fields.map((field, index) => ({
      ...describeField(field, null),
      ...(typeOfField(field) === "password" && { value: "" }),
      index,
      option: isToggle(field) ? (field.localName === "input" ? field.value : "on") : "",
      // One that is locked until "Edit" is pressed has not been reached yet.
      visible: isRendered(field) && !field.disabled && (!field.readOnly || isChoice(field)),
    })),
    forms: [...new Set(fields.map(formOf))].map((form) => indexes(fields.filter((field) => formOf(field) === form))),
    controls: [...controls].map(([control, label], index) => {
      const [shape, row] = [label ? "" : shapeOf(control), closestTo(control, ROWS)];
      const isWanted = clicks.some((click) => click.label === label && (label || click.shape === shape));
      return {
        index,
        role: roleOf(control),
        label,
        shape,
        subject: isWanted || (about && tidy(rowAround(control)?.textContent, 5000).includes(about)) ? subjectOf(control) : "",
        fields: isWanted ? indexes(fieldsAround(control, fields)) : [],
        listed: !!rowAround(control) && !closestTo(control, "nav, aside, [role=navigation], [role=tablist]"),
        elsewhere: rows.length > 0 && !!row && !rows.includes(row),
      };
    }),
  },
};
