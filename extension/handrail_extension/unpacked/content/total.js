// Finds the grand total among a page's cells.

/** Captions in English, Chinese, Japanese, German, French and Spanish; those of an earlier row win. */
const TOTAL_CAPTIONS = [
  [
    "grand total|order total|total due|amount due|balance due|total to pay|amount to pay|you pay|total payable",
    "due today|实付|實付|应付|應付|需付|待支付|支付金额|订单总[额计价]|訂單總[額計]",
    "ご?請求(?:金)?額|お?支払い?(?:金額|合計|総額)|総合計|注文合計",
    "(?:gesamt|bestell|end|rechnungs)(?:summe|betrag)|zu zahlen",
    "total ttc|(?:total|montant|net) à payer|total de la commande|total général",
    "total a pagar|importe total|total del pedido",
  ],
  ["total|totale|totaal", "合计|合計|总计|總計|总[额价]|總[額價]|总金额|総額", "gesamt|gesamtpreis|summe"],
  ["amount", "金额|金額", "betrag", "montant", "importe"],
].map((row) => new RegExp(`(?<![a-zà-ÿ])(?:${row.join("|")})(?![a-zà-ÿ])`, "i"));

const PARTIAL_TOTALS = new RegExp(
  [
    "sub[ -]?total|(?:items?|basket|shipping|tax|discount) total|total (?:savings?|saved|discounts?|tax|vat|shipping)",
    "total (?:items?|weight|points)|before (?:tax|discount)|excl(?:\\.|uding)",
    "小计|小計|商品(?:总|合计|合計|金额)|优惠|運費|运费合计|税抜",
    "zwischensumme|netto|sous-total|total ht|sin iva",
  ].join("|"),
  "i",
);
const CURRENCY_MARK =
  "(?:[A-Z]{0,2}\\p{Sc}|\\b(?!TTC|VAT|IVA|TVA|GST|SKU|QTY)[A-Z]{3}\\b|円|元|원|zł|Kč|руб|\\b(?:kr|Rs|Rp|RM|Ft|lei)\\b\\.?)";
const FIGURE = "\\d(?:\\d|[.,'’](?=\\d)|[ \\u00a0\\u202f](?=\\d{3}\\b)|[千万萬亿億만]){0,20}";
// In "Qty 2 €30", the mark belongs to the figure that it touches.
const MARK_AFTER = `(?:${CURRENCY_MARK}|\\s${CURRENCY_MARK}(?!\\d))`;
const MONEY = new RegExp(`${CURRENCY_MARK}\\s?${FIGURE}|${FIGURE}${MARK_AFTER}|${FIGURE}[.,]\\d\\d\\b`, "u");
const EVERY_MONEY = new RegExp(MONEY, "gu");
const LONE_MARK = new RegExp(`^${CURRENCY_MARK}$`, "u");
const BILL_REACH = 24; // cells from one total to the next

/**
 * A price that is set in pieces, made whole; "" if `piece` is not part of what `before` ends with.
 * @param {string} before
 * @param {string} piece
 * @param {() => boolean} isMinor whether the piece is raised or small
 */
function joinPrice(before, piece, isMinor) {
  const [head, tail] = [before.trimEnd(), piece.trim()];
  const whole = /\d[\d.,]*$/.exec(head.slice(-30))?.[0];
  if (!whole)
    return /^\d/.test(tail) && LONE_MARK.test(head.trim()) ? `${head} ${piece}`.replace(/(\p{Sc}) +/u, "$1") : "";
  const hasCents = /[.,]\d\d$/.test(whole);
  if (/[.,]$/.test(whole) ? /^\d\d(?!\d)/.test(tail) : !hasCents && /^[.,]\d{0,2}(?!\d)/.test(tail)) return head + tail;
  if (!/^\d\d?(?:\s?[^\d\s.,]{1,3})?$/u.test(tail) || !isMinor()) return "";
  // Anything else that is raised is a footnote, or a count.
  if (hasCents || !/^\d\d/.test(tail)) return before === head ? `${head} (${tail})` : "";
  return head + (whole.includes(".") ? "," : ".") + tail;
}

/** @param {string} text */
function withoutMoney(text) {
  return text.replace(EVERY_MONEY, " ").trim();
}

/**
 * A sum's digits. They can be added to those of sums that are written in the same way.
 * @param {string} text
 */
function digitsOf(text) {
  const sum = [...text.matchAll(EVERY_MONEY)].at(-1);
  // A dash between a name and its price, with a space on both sides, is no minus.
  const isMinus = /(?:[-−]|^[-−] |− )$/.test(text.slice(0, sum?.index));
  return Number(sum?.[0].replace(/\D/g, "") ?? 0) * (isMinus ? -1 : 1);
}

/**
 * The caption and amount as the page wrote them, and the line that has the amount.
 * Of equal captions the last wins, as on a bill.
 * @param {string[]} lines
 * @returns {{text: string, at: number} | null}
 */
function findTotal(lines) {
  for (const [rank, caption] of TOTAL_CAPTIONS.entries()) {
    for (let at = lines.length - 1; at >= 0; at--) {
      const found = lines[at].length <= 300 && caption.exec(lines[at]);
      const total = found && totalFrom(lines, at, found.index);
      if (total) return (rank > 0 && laterTotal(lines, total.at)) || total;
    }
  }
  return null;
}

/**
 * @param {string[]} lines
 * @param {number} at the line of the caption
 * @param {number} start where in it the caption starts
 */
function totalFrom(lines, at, start) {
  const isPrice = (line = "x") => /\d|\p{Sc}/u.test(line) && withoutMoney(line.replace(/[(（].*/, "")).length <= 12;
  let [text, end] = [lines[at].slice(start), at];
  while (!MONEY.test(text) && end < at + 3 && text.length <= 60) {
    const next = lines[++end] ?? "";
    if (!isPrice(next) && !LONE_MARK.test(next) && !/^[(（].*[)）]$/.test(next)) return null;
    text += ` ${next}`;
  }
  const money = MONEY.exec(text);
  if (!money || PARTIAL_TOTALS.test(lines[at].slice(Math.max(0, start - 10), start) + text.slice(0, money.index)))
    return null;
  // A second sum may be the true one, beside an earlier price that is crossed out by a picture.
  const next = lines[end + 1] ?? "";
  const isRival = (MONEY.test(next) && !withoutMoney(next)) || (LONE_MARK.test(next) && !/\p{Sc}/u.test(text));
  return { text: (isRival ? `${text} ${next}` : text).slice(0, 200), at: end };
}

/**
 * Whatever its caption, a later sum that is this one plus the charges in between is the greater total.
 * @param {string[]} lines
 * @param {number} at
 */
function laterTotal(lines, at) {
  const first = digitsOf(lines[at]);
  let sum = first;
  for (let next = at + 1; next < Math.min(lines.length, at + BILL_REACH); next++) {
    if (!MONEY.test(lines[next])) continue;
    if (digitsOf(lines[next]) === sum && sum !== first) {
      const caption = withoutMoney(lines[next]) ? "" : `${lines[next - 1]} `;
      return { text: (caption + lines[next]).slice(0, 200), at: next };
    }
    sum += digitsOf(lines[next]);
  }
  return null;
}
