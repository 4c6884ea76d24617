// Finds where an order goes among a page's cells. Of several addresses with none chosen, it takes none.

const MAX_ADDRESS_LINES = 9;
const POSTCODE =
  /\b\d{4,6}\b|〒|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|[省市区區県].*[路街道号號町丁]/u;

/** @param {Cell[]} cells */
function findAddress(cells) {
  const page = cells.filter((cell) => !cell.aside);
  const captioned = [enteredAddress(page), ...shownAddresses(page)].filter(Boolean);
  const found = captioned.length ? captioned : namedAddresses(page);
  // The same address is often shown twice, once cut short.
  const fullest = found.reduce((one, other) => (other.length > one.length ? other : one), "");
  const agree = found.every((address) =>
    address.split(", ").every((line) => lettersOf(fullest).includes(lettersOf(line))),
  );
  return agree ? fullest.slice(0, 400) : "";
}

/**
 * Where nothing is delivered, the invoice's address is the only one. A list of terms gives it as a form does.
 * @param {Cell[]} cells
 */
function findInvoiceAddress(cells) {
  const page = cells.filter((cell) => !cell.aside);
  if (page.some(({ text, field }) => ORDER_WORDS.shipping.test(field?.label ?? text))) return "";
  const asFields = page.map((cell, at) => {
    const isValue = at > 0 && /^dd\./.test(cell.path.at(-1) ?? "") && page[at - 1].path.at(-1)?.startsWith("dt.");
    const field = isValue ? { kind: "entry", ticked: false, label: page[at - 1].text, names: "" } : cell.field;
    return /** @type {Cell} */ ({ ...cell, field });
  });
  return enteredAddress(asFields, true).slice(0, 400);
}

/**
 * The address in a form. A billing address counts only if the order goes there too.
 * @param {Cell[]} cells
 */
function enteredAddress(cells, goesToBilling = false) {
  /** @type {Record<"billing" | "shipping", [string, string][]>} */
  const groups = { billing: [], shipping: [] };
  let heading = "";
  for (const { field, text, heading: isHeading } of cells) {
    if (isHeading && !field && !ORDER_WORDS.label.test(text)) heading = text;
    if (field?.kind === "checkbox") goesToBilling ||= joinsAddresses(field.label, field.ticked);
    if (field?.kind !== "entry" || !text) continue;
    const said = [field.names.replace(/[_[\]]/g, " "), field.label];
    const part = Object.entries(ADDRESS_PARTS).find(([, words]) => said.some((each) => words.test(each)))?.[0];
    const owner = [said.join(" "), heading].find(
      (words) => ORDER_WORDS.billing.test(words) || ORDER_WORDS.shipping.test(words),
    );
    if (part) groups[owner && ORDER_WORDS.billing.test(owner) ? "billing" : "shipping"].push([part, text]);
  }
  const hasStreet = (/** @type {[string, string][]} */ group) => group.some(([part]) => part === "street");
  const group = goesToBilling && !hasStreet(groups.shipping) ? groups.billing : groups.shipping;
  if (!hasStreet(group)) return "";
  const lines = ["name", "street", "town", "region", "postcode", "country"].map((wanted) => {
    const texts = group.flatMap(([part, text]) => (part === wanted ? [text] : []));
    // A second field for one of these is there for autofill.
    return (wanted === "region" || wanted === "country" ? texts.slice(0, 1) : texts).join(" ");
  });
  const address = lines.filter(Boolean).join(", ");
  return /\d/.test(address) && address.length > 8 ? address : "";
}

/**
 * Whether a box makes the two addresses one. To name both does, unless it says that they differ.
 * @param {string} label
 * @param {boolean} ticked
 */
function joinsAddresses(label, ticked) {
  const named = [ORDER_WORDS.shipping, ORDER_WORDS.billing].filter((words) => words.test(label)).length;
  if (named && ORDER_WORDS.otherAddress.test(label)) return !ticked;
  return ticked && (named === 2 || (named === 1 && ORDER_WORDS.sameAddress.test(label)));
}

/**
 * Those under a caption that plainly means delivery, or else under a vaguer one.
 * @param {Cell[]} cells
 */
function shownAddresses(cells) {
  for (const caption of [ORDER_WORDS.addressCaption, ORDER_WORDS.vagueAddressCaption]) {
    const isPlain = caption === ORDER_WORDS.addressCaption;
    const found = cells.flatMap((cell, at) => {
      if (cell.field || cell.button || cell.link || !caption.test(cell.text)) return [];
      const above = cells.slice(0, at).findLast((before) => before.heading);
      if (!isPlain && ORDER_WORDS.billing.test(above?.text ?? "")) return [];
      const lines = linesUnder(cells, at, caption).filter(
        ({ text }) =>
          ![ORDER_WORDS.time, ORDER_WORDS.contact, ORDER_WORDS.vagueAddressCaption].some((words) => words.test(text)),
      );
      const boxes = new Set(lines.map((line) => line.path.find((box) => box.startsWith("address."))).filter(Boolean));
      const text = (boxes.size ? lines.filter((line) => line.address) : lines).map((line) =>
        line.text.replace(/^[^\d:：]{1,24}[:：] ?|,$/g, ""),
      );
      const address = text.join(", ");
      const isAddress = boxes.size || POSTCODE.test(address) || (isPlain && /\d.*,|,.*\d/.test(address));
      return isAddress && boxes.size <= 1 && text.length <= MAX_ADDRESS_LINES ? [address] : [];
    });
    if (found.length) return found;
  }
  return [];
}

/**
 * Programmers name a delivery address in English, whatever the page speaks: its box, or the option that chooses it.
 * @param {Cell[]} cells
 */
function namedAddresses(cells) {
  const boxes = [...new Set(cells.map((cell) => cell.deliveryBox))].filter(Boolean);
  const options = cells.flatMap(({ field }, at) =>
    field?.kind === "radio" && field.ticked && NAMED_DELIVERY.test(field.names) ? [optionOf(cells, at)] : [],
  );
  const plain = boxes
    .map((box) => cells.filter((cell) => cell.deliveryBox === box))
    .filter((lines) => !lines.some(({ field, button, text }) => field || button || ORDER_WORDS.billing.test(text)));
  return [...options, ...plain]
    .map((lines) =>
      lines.filter(({ text, link, heading }) => text && !(link || heading || ORDER_WORDS.contact.test(text))),
    )
    .filter((lines) => lines.length <= MAX_ADDRESS_LINES)
    .map((lines) => lines.map((line) => line.text).join(", "))
    .filter((address) => POSTCODE.test(address));
}

/**
 * What a caption is about: the text after it in the smallest box that has any, or the option chosen there.
 * @param {Cell[]} cells
 * @param {number} at
 * @param {RegExp} caption
 */
function linesUnder(cells, at, caption) {
  const isText = (/** @type {Cell} */ cell) => !cell.field && !cell.button && !ORDER_WORDS.label.test(cell.text);
  const rest = { ...cells[at], text: cells[at].text.replace(caption, "") };
  if (ORDER_WORDS.label.test(rest.text)) rest.text = ""; // "(Edit)"
  let after = /** @type {Cell[]} */ ([]);
  for (let depth = rest.path.length - 1; depth >= 0 && !after.some(isText); depth--) {
    after = cells.slice(at + 1, boxAround(cells, at, depth)[1]).slice(0, 100);
    if (rest.text && !/^(?:span|b|strong|h\d)\./.test(rest.path[depth])) break;
  }
  const isPrice = (/** @type {Cell | undefined} */ cell) => /\p{Sc}|\d[.,]\d\d\b/u.test(cell?.text ?? "");
  const isNext = (/** @type {Cell} */ cell, /** @type {number} */ index) =>
    (cell.heading && index > 0) ||
    cell.field?.kind === "entry" ||
    [ORDER_WORDS.billing, ORDER_WORDS.otherCaption, ORDER_WORDS.paymentCaption, ORDER_WORDS.addressCaption].some(
      (next) => next.test(cell.text),
    ) ||
    (/^dt\./.test(cell.path.at(-1) ?? "") && index > 0) ||
    (!cell.address && (isPrice(cell) || (ORDER_WORDS.charge.test(cell.text) && isPrice(after[index + 1]))));
  const end = after.findIndex(isNext);
  const own = end < 0 ? after : after.slice(0, end);
  const options = own.filter((cell) => cell.field?.kind === "radio");
  const chosen = options.find((cell) => cell.field?.ticked);
  if (options.length) return chosen ? optionOf(cells, cells.indexOf(chosen)).filter(isText) : [];
  const box = own.findIndex((cell) => cell.field);
  const lines = (box < 0 ? own : own.slice(0, box)).filter((cell) => isText(cell) && !cell.link);
  return rest.text ? [rest, ...lines] : lines;
}

/**
 * The cells that belong to one radio button.
 * @param {Cell[]} cells
 * @param {number} at
 */
function optionOf(cells, at) {
  const label = cells[at].field?.label;
  if (label) return [{ text: label, path: [] }];
  for (let depth = cells[at].path.length - 1; depth >= 0; depth--) {
    const box = cells.slice(...boxAround(cells, at, depth));
    if (box.length > 1) return box.filter((cell) => cell.field?.kind === "radio").length === 1 ? box : [];
  }
  return [];
}
