// Finds the grand total in a page's text.

/** Captions in English, Chinese, Japanese, German, French and Spanish; those of an earlier row win. */
const TOTAL_CAPTIONS = [
  [
    "grand total|order total|total due|amount due|balance due|total to pay|amount to pay|you pay|total payable",
    "实付|實付|应付|應付|需付|待支付|支付金额|订单总[额计价]|訂單總[額計]",
    "ご?請求(?:金)?額|お?支払い?(?:金額|合計|総額)|総合計|注文合計",
    "gesamtsumme|gesamtbetrag|endbetrag|zu zahlen|rechnungsbetrag",
    "total ttc|(?:total|montant|net) à payer|total de la commande|total général",
    "total a pagar|importe total|total del pedido",
  ],
  ["total", "合计|合計|总计|總計|总[额价]|總[額價]|总金额|総額", "gesamt|gesamtpreis|summe"],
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
const CURRENCY_MARK = "(?:[A-Z]{0,2}\\p{Sc}|\\b(?!TTC|VAT|IVA|TVA|GST)[A-Z]{3}\\b|円|元|zł|kr\\.?|Kč)";
const FIGURE = "\\d(?:\\d|[.,'’](?=\\d)|[ \\u00a0\\u202f](?=\\d{3}\\b)){0,20}";
const MONEY = new RegExp(`${CURRENCY_MARK}\\s?${FIGURE}|${FIGURE}\\s?${CURRENCY_MARK}|${FIGURE}[.,]\\d\\d\\b`, "u");

/**
 * The caption and amount as the page wrote them, or "". Of equal captions the last wins, as on a bill.
 * @param {string} text
 */
function findTotal(text) {
  const lines = text.split("\n").map((line) => (line.length > 300 ? "" : line.replaceAll("\t", " ")));
  for (const caption of TOTAL_CAPTIONS.filter((each) => each.test(text))) {
    for (let at = lines.length - 1; at >= 0; at--) {
      const found = caption.exec(lines[at]);
      if (!found) continue;
      const rest = lines[at].slice(found.index);
      // A price is often set in pieces, on the lines below its caption.
      const below = [1, 2].map((count) => [rest, ...lines.slice(at + 1, at + 1 + count)].join(" "));
      const isBare = (/** @type {string} */ line) => line.replace(MONEY, "").length <= rest.length + 12;
      const total = [rest, ...(rest.length <= 40 ? below.filter(isBare) : [])].find((line) => MONEY.test(line));
      const money = total && MONEY.exec(total);
      if (!total || !money) continue;
      const before = lines[at].slice(Math.max(0, found.index - 10), found.index);
      if (!PARTIAL_TOTALS.test(before + total.slice(0, money.index)))
        return total.slice(0, money.index + money[0].length);
    }
  }
  return "";
}
