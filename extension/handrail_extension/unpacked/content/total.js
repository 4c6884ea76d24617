// Finds the bill among a page's cells: its totals and the priced rows around them. The app chooses among them.

const MAX_BILL_ROWS = 60;
const LONGEST_ROW = 110;
const BILL_REACH = 12; // rows on either side of a total

/**
 * @typedef {object} PricedRow
 * @property {string} text its caption and its sums
 * @property {number} start its first cell
 * @property {number} at the cell of its last sum
 */

/**
 * The bill, one row a line, and the cell of its likeliest total.
 * @param {Cell[]} cells
 * @returns {{text: string, at: number} | null}
 */
function findBill(cells) {
  const value = (/** @type {PricedRow} */ row) => centsOf(cells[row.at].text);
  // An empty basket in the site's header says nothing of this page.
  const priced = pricedRows(cells).filter((row) => value(row) || !isHeader(cells[row.at]));
  // Small print has totals of its own, such as that of an example of credit. It counts only where no row is one.
  const isProse = (/** @type {PricedRow} */ row) => cells[row.at].text.length > LONGEST_ROW;
  const hasRow = priced.some((row) => !isProse(row) && isCaptioned(row.text, ORDER_WORDS.total));
  const rows = priced.filter((row) => !isProse(row) || !(hasRow || ORDER_WORDS.offer.test(cells[row.at].text)));
  const captioned = (/** @type {RegExp[]} */ ...captions) =>
    rows.filter(({ text }) => captions.some((caption) => isCaptioned(text, caption)));
  let totals = captioned(ORDER_WORDS.due, ORDER_WORDS.grand, ORDER_WORDS.total);
  if (!totals.length) {
    totals = rows.filter((_, at) => addsUpTo(cells, rows, at)).slice(-1);
    const named = rows.findLastIndex(({ at, text }) => cells[at].namedTotal && !ORDER_WORDS.partial.test(text));
    if (named >= 0 && value(rows[named]) > Math.max(0, ...totals.map(value))) {
      // The markup calls an item's sum a total too, so greater ones nearby stay in question.
      const near = rows
        .slice(Math.max(0, named - 4), named + 5)
        .filter((row) => row === rows[named] || !cells[row.at].link);
      totals = near.filter((row) => value(row) >= value(rows[named]));
    }
    for (const row of totals) row.text = `= ${row.text}`;
  }
  if (!totals.length) totals = captioned(ORDER_WORDS.amount, ORDER_WORDS.entryFee);
  const plans = rows.filter(({ text }) => ORDER_WORDS.nowThen.test(text));
  if (!totals.length && plans.length === 1) totals = plans; // several are still to be chosen from
  if (!totals.length && rows.length === 1 && isUnderOrderTitle(cells, rows[0])) totals = rows;
  if (!totals.length) return null;
  const places = totals.map((row) => rows.indexOf(row));
  const greatest = totals.reduce((one, other) => (value(other) >= value(one) ? other : one));
  const reach = value(greatest) ? BILL_REACH : MAX_BILL_ROWS;
  const bill = rows
    .map((row, at) => ({ row, at, away: Math.min(...places.map((place) => Math.abs(place - at))) }))
    .filter(({ away }) => away <= reach)
    .sort((one, other) => one.away - other.away || value(other.row) - value(one.row))
    .slice(0, MAX_BILL_ROWS)
    .sort((one, other) => one.at - other.at);
  return { text: bill.map(({ row }) => row.text.slice(0, 200)).join("\n"), at: greatest.at };
}

/**
 * A narrow page folds its bill away behind one sum. The hidden bill counts if that sum is its total.
 * @param {Cell[]} cells
 * @returns {Cell[]} with what is hidden; or as they are
 */
function withFoldedBill(cells) {
  const shown = cells.filter((cell) => cell.folded && !isHeader(cell) && hasMoney(cell.text));
  if (!shown.length || findBill(cells)) return cells;
  const all = readCells(document.body, true);
  const bill = findBill(all);
  return bill && shown.some(({ text }) => centsOf(text) === centsOf(all[bill.at].text)) ? all : cells;
}

/**
 * @param {Cell[]} cells
 * @param {PricedRow} row
 */
function isUnderOrderTitle(cells, row) {
  const title = cells.slice(Math.max(0, row.start - 8), row.start).findLast((cell) => cell.heading)?.text ?? "";
  return ORDER_WORDS.listTitle.test(title) && ORDER_WORDS.order.test(title);
}

/** @param {Cell} cell */
function isHeader(cell) {
  return cell.aside || cell.path.some((box) => box.startsWith("header."));
}

/**
 * @param {string} row
 * @param {RegExp} caption
 */
function isCaptioned(row, caption) {
  const text = row.replace(/\([^()\d]{20,}\)/g, "");
  const found = caption.exec(text);
  const sum = found && money().any.exec(text.slice(found.index));
  if (caption !== ORDER_WORDS.total && ORDER_WORDS.offer.test(text) && ORDER_WORDS.period.test(text)) return false;
  if (!found || !sum || sum.index > 60 || text.length > 300) return false;
  return !ORDER_WORDS.partial.test(text.slice(Math.max(0, found.index - 12), found.index + sum.index));
}

/**
 * Whether the rows above add up to this one, and it is set as a total is.
 * @param {Cell[]} cells
 * @param {PricedRow[]} rows
 * @param {number} at
 */
function addsUpTo(cells, rows, at) {
  const [row, above, below] = [rows[at], rows[at - 1], rows[at + 1]];
  const cell = cells[row.at];
  const cents = centsOf(cell.text);
  if (cell.link || cell.aside || cents <= 0 || ORDER_WORDS.partial.test(row.text)) return false;
  const hasControl = (/** @type {number} */ from, /** @type {number} */ to) =>
    cells.slice(from, to).some(({ link, button }) => link || button);
  // Things on offer have a link or a button each, and are all set alike.
  if (!above || row.at - above.at > 8 || hasControl(above.at + 1, row.at)) return false;
  const standsOut = cell.namedTotal || (cell.weight ?? 0) > (cells[above.at].weight ?? 0);
  const isLast = !below || hasControl(row.at + 1, below.start + 1);
  let sum = 0;
  for (let term = at - 1; term >= Math.max(0, at - BILL_REACH); term--) {
    sum += centsOf(cells[rows[term].at].text);
    if (sum === cents && (term < at - 1 ? standsOut || isLast : standsOut && row.start < row.at)) return true;
  }
  return false;
}

/** @param {Cell[]} cells */
function pricedRows(cells) {
  const declined = declinedLabels(cells);
  /** @type {PricedRow[]} */
  const rows = [];
  for (const [at, cell] of cells.entries()) {
    if (!hasMoney(cell.text) || (hasWords(cell) && declined.some((label) => label.includes(cell.text)))) continue;
    const last = rows.at(-1);
    const start = captionStart(cells, at, last ? last.at + 1 : 0);
    const own = cells.slice(start, at + 1).map(({ text }) => text.replace(/^[-−–] /, "-"));
    const next = cells[at + 1]?.text ?? "";
    if (isCurrencyMark(next) && !/\p{Sc}/u.test(cell.text)) own.push(`${own.pop()} ${next}`);
    else if (ORDER_WORDS.period.exec(next)?.index === 0 && next.length <= 12) own.push(next);
    // A bar keeps a count from running into a price, and a currency's code belongs to its sum.
    const text = own.filter(Boolean).reduce((line, part, place, parts) => {
      return `${line}${isCurrencyMark(parts[place - 1]) ? " " : " | "}${part}`;
    });
    const isBare = !cells.slice(start, at + 1).some(hasWords);
    if (last && isBare && start === last.at + 1 && isBeside(cells, last, at))
      Object.assign(last, { text: `${last.text} | ${text}`, at });
    else rows.push({ text, start, at });
  }
  return rows;
}

/**
 * Where the caption of a sum starts: at the words before it, or at the start of a box that is just that row.
 * @param {Cell[]} cells
 * @param {number} at
 * @param {number} first the first cell that no other row has taken
 */
function captionStart(cells, at, first) {
  const isRemark = (/** @type {Cell} */ { text }) =>
    /^[(（]/.test(text) || ORDER_WORDS.included.exec(text)?.index === 0;
  const isCaption = (/** @type {Cell} */ cell) => hasWords(cell) && !isRemark(cell) && !/^\d/.test(cell.text);
  const words = cells[at].text.slice(0, money().any.exec(cells[at].text)?.index);
  if (isCaption({ ...cells[at], text: words })) return at;
  let start = at;
  while (start > Math.max(first, at - 4) && (start === at || !isCaption(cells[start]))) start--;
  const [from, to] = boxAround(cells, at, sharedDepth(cells[start], cells[at]));
  return start < at && to - from <= 4 ? Math.max(from, first) : start;
}

/**
 * Whether a further sum stands in the row, and not in a box of its own after it.
 * @param {Cell[]} cells
 * @param {PricedRow} row
 * @param {number} at
 */
function isBeside(cells, row, at) {
  const [start, last] = [cells[row.start], cells[row.at]];
  const isOnlyRemark = !hasMoney(row.text.replace(/[(（][^)）]*[)）]/g, ""));
  return isOnlyRemark || sharedDepth(start, cells[at]) >= sharedDepth(start, last) - (start === last ? 1 : 0);
}

/** @param {Cell} cell */
function hasWords({ text }) {
  return /\p{L}/u.test(withoutMoney(text)) && !isCurrencyMark(withoutMoney(text));
}
