// Finds the things bought among a page's cells. A row is the smallest box that has both a price and words.

const MAX_ITEMS = 100;
const MAX_PRICES = 400;
const MAX_ROW_CELLS = 16;

/** Ways to write a quantity. */
const counts = () => [
  ORDER_WORDS.statedQuantity,
  /(?:×|(?<![\d\p{Script=Latin}]|\d )x) ?(\d{1,4})$/u,
  /^X ?(\d{1,4})$/u,
  /\([x×] ?(\d{1,4})\)/u,
  /(?<!\d ?)× ?(\d{1,4})(?![\d.,]?\d| ?[a-z×])/u,
  /^(\d{1,4}) ?(?:×|x(?![a-z]))(?! ?\d)/u,
  /^(\d{1,4}) ?(?:pcs?|st(?:k|ück)\.?|[件个個本点])$/iu,
];

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {number | null} quantity
 * @property {Cell[]} cells
 * @property {string} shape the same for rows of one list
 * @property {number} depth of the smallest box that has both it and the total
 */

/**
 * @param {Cell[]} cells
 * @param {number} totalAt the cell of the total
 * @param {Cell[] | null} seen if some cells are hidden, those that are not. The items must then come to a sum in these
 * @returns {SeenItem[]}
 */
function findItems(cells, totalAt, seen = null) {
  const rows = withoutCharges(findRows(cells, totalAt), cells, totalAt);
  // A row with a link is a thing on offer, whose price may equal another's by chance.
  const offered = new Set(rows.filter((row) => row.cells.some((cell) => cell.link)).flatMap((row) => row.cells));
  const sums = (seen ?? cells).filter((cell) => hasMoney(cell.text) && !offered.has(cell));
  const depths = [...new Set(rows.map((row) => row.depth))].sort((one, other) => other - one);
  const nearestFirst = depths.map((depth) => rows.filter((row) => row.depth >= depth));
  const counted = nearestFirst.map((near) => {
    const shapes = new Set(near.filter((row) => row.quantity).map((row) => row.shape));
    return near.filter((row) => shapes.has(row.shape));
  });
  // What stands after the total, with no quantity, is most often something else on offer.
  const above = nearestFirst.map((near) => near.filter((row) => cells.indexOf(row.cells[0]) < totalAt));
  // In any language, a thing bought may have a picture and a charge has none.
  const pictured = nearestFirst.map((near) => near.filter((row) => row.cells.some(isPictured)));
  const shown = pictured.filter((list) => addsUp(list, sums));
  const lists = [...counted, ...shown, ...above].filter((list) => list.length);
  const alike = [...new Set(rows.map((row) => row.shape))].map((shape) => rows.filter((row) => row.shape === shape));
  const guess = seen ? [] : lists[0];
  const chosen = [...lists, ...nearestFirst, ...alike].find((list) => addsUp(list, sums)) ?? guess ?? [];
  const items = chosen.slice(0, MAX_ITEMS).map(({ name, quantity }) => ({ name, quantity }));
  return chosen.length > MAX_ITEMS ? [...items, { name: "…", quantity: null }] : items;
}

/**
 * What stands between a subtotal and the total with no count is a charge, whatever it is called.
 * @param {Row[]} rows
 * @param {Cell[]} cells
 * @param {number} totalAt
 */
function withoutCharges(rows, cells, totalAt) {
  const taken = new Set(rows.flatMap((row) => row.cells));
  const from = cells.slice(0, totalAt).findIndex((cell, at) => {
    return !taken.has(cell) && ORDER_WORDS.partial.test(cell.text) && hasMoney(`${cell.text} ${cells[at + 1].text}`);
  });
  const between = new Set(from < 0 ? [] : cells.slice(from, totalAt));
  const charges = rows.filter((row) => between.has(row.cells[0]));
  // A basket's subtotal may also head the page, above its things.
  const hasThing = charges.some((row) => row.quantity || row.cells.some((cell) => cell.link || isPictured(cell)));
  return hasThing ? rows : rows.filter((row) => !charges.includes(row));
}

/** @param {Cell} cell */
const isPictured = (cell) => cell.picture !== undefined;

/**
 * Whether the rows come to a sum that the page shows elsewhere.
 * @param {Row[]} rows
 * @param {Cell[]} sums
 */
function addsUp(rows, sums) {
  const own = new Set(rows.flatMap((row) => row.cells));
  const price = (/** @type {Row} */ row) => Math.max(0, ...row.cells.map((cell) => centsOf(cell.text)));
  const asLines = rows.reduce((sum, row) => sum + price(row), 0);
  const asUnits = rows.reduce((sum, row) => sum + price(row) * (row.quantity ?? 1), 0);
  return asLines > 0 && sums.some((cell) => !own.has(cell) && [asLines, asUnits].includes(centsOf(cell.text)));
}

/**
 * @param {Cell[]} cells
 * @param {number} totalAt
 */
function findRows(cells, totalAt) {
  const hasHeader = cells.some((cell) => ORDER_WORDS.quantity.test(cell.text));
  const wordy = new Set(cells.filter(nameIn));
  const isAnchor = (/** @type {Cell} */ cell) =>
    !cell.aside && !cell.button && !cell.field && (hasMoney(cell.text) || countIn(cell.text) !== null);
  /** @type {Row[]} */
  const rows = [];
  /** @type {Set<Cell>} */
  const taken = new Set();
  const anchors = [...cells.keys()].filter((at) => at !== totalAt && isAnchor(cells[at]));
  const nearest = anchors.sort((one, other) => Math.abs(one - totalAt) - Math.abs(other - totalAt));
  for (const at of nearest.slice(0, MAX_PRICES).sort((one, other) => one - other)) {
    if (taken.has(cells[at])) continue;
    const { path } = cells[at];
    let [depth, start, end] = [path.length, at, at + 1];
    do [start, end] = boxAround(cells, at, --depth);
    while (depth > 0 && !path[depth].startsWith("tr.") && !cells.slice(start, end).some((cell) => wordy.has(cell)));
    // A row may go on around a part of it that has words of its own, such as a size beside the price.
    while (depth > 0 && isOneRow(cells, boxAround(cells, at, depth - 1), [start, end], totalAt))
      [start, end] = boxAround(cells, at, --depth);
    if ((start <= totalAt && totalAt < end) || path[depth].startsWith("dl.") || isFlatList(cells.slice(start, end)))
      [start, end] = runAround(cells, at, [start, Math.min(end, totalAt > at ? totalAt : end)], wordy);
    const own = cells.slice(start, end).filter((cell) => !taken.has(cell));
    for (const cell of own) taken.add(cell);
    const item = itemOf(own, hasHeader);
    const shape = [path.slice(0, depth + 1).map((box) => box.split(".")[0]), own.some((cell) => hasMoney(cell.text))];
    if (item) rows.push({ ...item, cells: own, shape: `${shape}`, depth: sharedDepth(cells[at], cells[totalAt]) });
  }
  return rows;
}

/**
 * Whether several names, each with its price, stand side by side with no box around each pair.
 * @param {Cell[]} cells
 */
function isFlatList(cells) {
  const kinds = cells.map((cell) => (nameIn(cell) ? "n" : "") + (hasMoney(cell.text) ? "p" : "")).join("");
  const areSiblings = cells.every(({ path }) => path.at(-2) === cells[0].path.at(-2));
  return areSiblings && /^(?:n+p+){2,}$/.test(kinds);
}

/**
 * A row of a list without boxes: from the name before a price, up to the next name.
 * @param {Cell[]} cells
 * @param {number} at
 * @param {[number, number]} box
 * @param {Set<Cell>} wordy
 * @returns {[number, number]}
 */
function runAround(cells, at, [first, last], wordy) {
  let [start, end] = [at, at + 1];
  while (start > first && !wordy.has(cells[start]) && !hasMoney(cells[start - 1].text)) start--;
  while (end < last && !wordy.has(cells[end]) && !cells[end].field && !cells[end].button) end++;
  return [start, end];
}

/**
 * Whether a wider box is still the same row: it adds no second price or count, and no title of the whole list.
 * @param {Cell[]} cells
 * @param {[number, number]} wider
 * @param {[number, number]} row
 * @param {number} totalAt
 */
function isOneRow(cells, [start, end], [from, to], totalAt) {
  if (end - start > MAX_ROW_CELLS || (start <= totalAt && totalAt < end)) return false;
  const [own, more] = [cells.slice(from, to), [...cells.slice(start, from), ...cells.slice(to, end)]];
  const entry = own[0].path.findLast((box) => /^(?:tr|li|article)\./.test(box));
  if (entry && own.every((cell) => cell.path.includes(entry))) {
    const isInside = more.every((cell) => cell.path.includes(entry));
    if (!isInside || entry.startsWith("tr.")) return isInside;
  }
  if (own.some((cell) => (cell.link || cell.heading) && nameIn(cell)) && more.some(nameIn)) return false;
  const isPrice = (/** @type {Cell} */ cell) => hasMoney(cell.text);
  const isCount = (/** @type {Cell} */ cell) => countIn(cell.text) !== null;
  const isRepeated = [isPrice, isCount].some((test) => own.some(test) && more.some(test));
  return (
    !isRepeated &&
    !more.some((cell) => ORDER_WORDS.listTitle.test(cell.text) || (cell.heading && ORDER_WORDS.time.test(cell.text)))
  );
}

/**
 * @param {Cell[]} cells
 * @param {boolean} hasHeader whether the page speaks of quantities, so that a bare number is one
 */
function itemOf(cells, hasHeader) {
  const isOffer = (/** @type {Cell} */ { field, text, button, link }) =>
    field ? field.kind === "radio" : (button || link) && ORDER_WORDS.add.test(text);
  const isUnticked = cells[0]?.field?.kind === "checkbox" && !cells[0].field.ticked;
  if (isUnticked || cells.some(isOffer)) return null;
  const quantity = quantityOf(cells, hasHeader);
  // "2 items" and "Quantity 1" look alike in any language, and are a name only where there is no other.
  const isLabel = (/** @type {Cell} */ { text }) =>
    /^\d+ \p{L}+$|^\p{L}+ \d$/u.test(text) || ORDER_WORDS.listTitle.test(text);
  const wordy = cells.filter(nameIn);
  const named = wordy.every(isLabel) ? wordy : wordy.filter((cell) => !isLabel(cell));
  const captions = cells.flatMap(({ picture }) => picture || []);
  const name =
    named.find((cell) => captions.some((caption) => caption.startsWith(nameIn(cell)))) ??
    named.find((cell) => cell.heading) ??
    named.find((cell) => cell.link) ??
    named[0];
  // A title may be a number.
  if (!name)
    return quantity && /^\d{2,}$/.test(cells[0].text) && cells.length > 2 ? { name: cells[0].text, quantity } : null;
  const isCharge = (/** @type {Cell} */ cell) => !cell.link && ORDER_WORDS.charge.test(cell.text);
  const hasOwnPrice = cells.some((cell) => hasMoney(cell.text) && centsOf(cell.text) > 0 && !isCharge(cell));
  const isSentence = cells.length === 1 && money().any.exec(nameIn(name))?.index; // with its price in the middle
  // A field beside no count is for a gift card or a code.
  if (quantity === null && (isSentence || cells.some((cell) => cell.field?.kind === "entry"))) return null;
  if (ORDER_WORDS.billLine.test(nameIn(name)) || cells.some((cell) => centsOf(cell.text) < 0 && !hasOwnPrice))
    return null;
  const isTitle = ORDER_WORDS.listTitle.test(name.text.replace(/ ?[[(][^[(]*[\])]$/, ""));
  if (quantity === null && (!hasOwnPrice || isCharge(name) || isTitle)) return null;
  return { name: nameIn(name).slice(0, 200), quantity };
}

/**
 * @param {Cell[]} cells
 * @param {boolean} hasHeader
 */
function quantityOf(cells, hasHeader) {
  const numbers = cells.filter((cell) => /^\d{1,4}$/.test(cell.text));
  const entered = numbers.find(
    ({ field }) => field && /qty|quant|number|amount|updates/i.test(field.names + field.label),
  );
  const stated = cells.map((cell) => countIn(cell.text)).find((count) => count !== null);
  const bare = numbers.findLast((cell) => {
    const before = cells[cells.indexOf(cell) - 1]?.text ?? "";
    return /[:：]$/.test(before) ? ORDER_WORDS.quantity.test(before) : hasHeader || cell.text.length === 1;
  });
  return entered ? Number(entered.text) : (stated ?? (bare ? Number(bare.text) : null));
}

/** @param {string} text */
function countIn(text) {
  const rest = withoutMoney(text);
  const count = counts()
    .map((pattern) => pattern.exec(rest))
    .find(Boolean);
  return count ? Number(count[1]) : null;
}

/**
 * A cell's words without its price and count; "" if they cannot be a name.
 * @param {Cell} cell
 */
function nameIn(cell) {
  if (cell.field || cell.button || cell.column) return "";
  const price = [...cell.text.matchAll(money().every)].at(-1);
  const endsIt = price && cell.text.length - price.index - price[0].length <= 8;
  const priceless = endsIt ? cell.text.slice(0, price.index).trim() : cell.text;
  const rest = counts().reduce((text, count) => text.replace(count, ""), priceless);
  const name = rest.replace(/^(?:[\s:：,·–—@+-]|#\d{1,2} |[x×] )+|(?: @ .*|[\s:：,·–—@(-]+)$/g, "");
  const words = withoutMoney(name);
  if (money().any.exec(cell.text)?.index === 0 && ORDER_WORDS.charge.test(words)) return "";
  return /\p{L}.*\p{L}|\p{Script=Han}/u.test(words) && !ORDER_WORDS.label.test(words) && !isCurrencyMark(words)
    ? name
    : "";
}
