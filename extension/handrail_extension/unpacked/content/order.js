// What a page says is being bought, from whom, where it goes and how it is paid for.

/**
 * Reading cells is slow on a large page, so it is done only where the text or a field promises something.
 * @param {string} text the page's
 * @param {HTMLElement | null} dialog the one around the control, whose total comes before the page's
 * @param {HTMLElement | null} control
 * @returns {{page_total: string, order: SeenOrder | null}}
 */
function readOrder(text, dialog = null, control = null) {
  const name = control && control.localName !== "form" ? nameOf(control) : "";
  const caption = name.length <= 120 ? name : "";
  const added = control && ORDER_WORDS.add.test(caption) ? productAround(control) : "";
  const hasAddress = ORDER_WORDS.anyAddressCaption.test(text) || (!!control && hasAddressForm(control));
  // The price on an option is that of a delivery or a fee; the price on a button is what it charges.
  const isOption = !!control && (isField(control) || !!closestTo(control, "label, [role=radio], [role=option]"));
  const isPriced = !isOption && hasMoney(caption);
  if (!document.body) return { page_total: "", order: null };
  const mayEnd = isPriced || (!isOption && ORDER_WORDS.ending.test(caption));
  const isEarly = !!control && !mayEnd && hasFurtherStep(text, control, dialog);
  // In the page's plain text, a currency's mark may have run into the word before it.
  const mayHaveBill = hasMoney(text) || ORDER_WORDS.total.test(text) || ORDER_WORDS.due.test(text);
  const cells = hasAddress || isPriced || mayHaveBill ? readCells(document.body) : [];
  const bills = [dialog ? readCells(dialog) : [], withFoldedBill(cells)].map((each) => {
    const bill = findBill(each);
    // Without a total, the button that names the price stands for it.
    const end = bill?.at ?? (isPriced ? each.findLastIndex((cell) => cell.button && hasMoney(cell.text)) : -1);
    return { text: bill?.text ?? "", items: end < 0 ? [] : findItems(each, end) };
  });
  const bill = bills.find((each) => each.text)?.text ?? "";
  const renewal = bill || control || hasAddress ? findRenewal(cells) : "";
  const isOrder = bill || hasAddress || added || isPriced || isEarly || hasMoney(renewal);
  if (!isOrder) return { page_total: "", order: null };
  const order = {
    shop: shopName(),
    items: bills.find((each) => each.items.length)?.items ?? (bill && !bills[0].text ? foldedItems(cells) : []),
    address: findAddress(cells),
    invoice_address: findInvoiceAddress(cells),
    payment: findPayment(cells),
    renewal,
    added,
    alters_basket: ORDER_WORDS.drop.test(caption),
    has_further_step: isEarly,
  };
  return { page_total: bill && isPriced ? `${bill}\n> ${caption}` : bill, order };
}

/**
 * Many checkouts show the sums, and fold the list of things away.
 * @param {Cell[]} seen
 */
function foldedItems(seen) {
  const all = readCells(document.body, true);
  const bill = all.length > seen.length ? findBill(all) : null;
  return bill ? findItems(all, bill.at, seen) : [];
}

/** @param {HTMLElement} control */
function hasAddressForm(control) {
  const fields = [...(formOf(control)?.querySelectorAll("input") ?? [])].slice(0, 100);
  return fields.some(
    ({ value, name, autocomplete }) => value && ADDRESS_PARTS.postcode.test(`${name} ${autocomplete}`),
  );
}

/**
 * The name of what an "Add to basket" button adds: the first heading of the smallest box that has one.
 * @param {HTMLElement} control
 */
function productAround(control) {
  for (const box of ancestry(control)) {
    const heading = box.querySelector("h1") ?? box.querySelector("h2, h3, h4, [itemprop=name]");
    if (heading) return tidy(contentOf(heading), 200);
  }
  return "";
}

function shopName() {
  const names = "meta[property='og:site_name'], meta[name=application-name], meta[name=apple-mobile-web-app-title]";
  // Some sites give each page's title as the application's name.
  const declared = [...document.querySelectorAll(names)].find(
    (meta) => meta.hasAttribute("property") || tidy(meta.getAttribute("content")) !== tidy(document.title),
  );
  const banners = [...document.querySelectorAll("header, [role=banner], a[href='/'], [class*=logo i]")].slice(0, 8);
  const brands = [location.hostname, ...banners.map((banner) => contentOf(banner))];
  const name = tidy(declared?.getAttribute("content")).split(/ [-–|] /)[0];
  return (
    (isStepTitle(name) && !lettersOf(location.hostname).includes(lettersOf(name)) ? "" : name.slice(0, 80)) ||
    nameInTitle(tidy(document.title), brands) ||
    nameOnLogo()
  );
}

/** The text of the picture that leads to the site's own front page. A longer one is a slogan. */
function nameOnLogo() {
  const logo = document.querySelector(":is([id*=logo i], [class*=logo i]):is(header *) img[alt], #logo img[alt]");
  const name = tidy(logo?.getAttribute("alt")?.replace(/\b(?:logo|home(?:page)?)\b/gi, ""));
  return logo?.closest("a")?.host === location.host && name.length <= 30 && lettersOf(name) ? name : "";
}

/** @param {string} text */
function isStepTitle(text) {
  const { listTitle, payment, billing, vagueAddressCaption, addressCaption, stepCounter, reviewStage } = ORDER_WORDS;
  const kinds = [listTitle, payment, billing, vagueAddressCaption, addressCaption, stepCounter, reviewStage];
  return kinds.some((words) => words.test(text));
}

/**
 * The first or last part of a title, if the host or the page's header repeats it, or if the rest only says "Checkout".
 * @param {string} title
 * @param {string[]} brands
 */
function nameInTitle(title, brands) {
  const parts = title.split(/ (?:[^\p{L}\d\s&+]|::)(?: |$)|[|｜_]/u).filter(lettersOf);
  const ends = [parts.at(-1), parts[0]].map((part) => part?.trim() ?? "");
  const named = ends.filter((part) => part && !isStepTitle(part));
  // A header may repeat the step's title too, but a site's name seldom stands alone in a title.
  const repeated = brands
    .slice(0, parts.length > 1 ? undefined : 1)
    .map((brand) => named.find((part) => lettersOf(brand).includes(lettersOf(part))))
    .find(Boolean);
  const isPlain = parts.length === 2 && named.length === 1 && !/\d/.test(named[0]);
  const inHost = parts.find(
    (part) => lettersOf(part).length > 3 && lettersOf(brands[0]).includes(lettersOf(part)) && !isStepTitle(part),
  );
  return (inHost?.trim() ?? repeated ?? (isPlain ? named[0] : "")).slice(0, 80);
}

/** @param {Cell[]} cells */
function findPayment(cells) {
  const page = cells.filter((cell) => !cell.aside);
  const chosen = page.findIndex(
    ({ field }) => field?.kind === "radio" && field.ticked && ORDER_WORDS.payment.test(field.names),
  );
  const captioned = page.map((cell, at) => {
    const isCaption = !cell.field && !cell.link && !cell.button && ORDER_WORDS.paymentCaption.test(cell.text);
    return isCaption ? linesUnder(page, at, ORDER_WORDS.paymentCaption) : [];
  });
  // Under a section that is shut there is only the next one's number.
  const stated = captioned.find((lines) => lines.some(({ text }) => text.length > 2 || /\p{L}/u.test(text)));
  const lines = chosen >= 0 ? optionOf(page, chosen) : (stated ?? []);
  const texts = lines.map((line) => line.text).filter(Boolean);
  const cards = page.filter((cell) => !cell.field && cell.text.length <= 80 && ORDER_WORDS.savedCard.test(cell.text));
  // Several lines are a choice that is still open, or the labels of a form.
  const isOne = texts.length === 1 || chosen >= 0 || (texts.length === 2 && ORDER_WORDS.savedCard.test(texts[1]));
  const isLabel = page.some(({ field }) => field?.kind === "entry" && field.label === texts[0]);
  // A logo beside the name repeats it.
  if (isOne && !isLabel) return tidy(texts.slice(0, 2).join(" "), 120).replace(/^(.+) \1$/i, "$1");
  return cards.length === 1 ? cards[0].text.replace(/^[^\d:：]{1,24}[:：] ?/, "") : "";
}

/** @param {Cell[]} cells */
function findRenewal(cells) {
  const declined = declinedLabels(cells);
  const said = cells.flatMap((cell, at) => {
    if (cell.aside || cell.field) return [];
    if (!ORDER_WORDS.renews.test(cell.text) && !ORDER_WORDS.period.test(cell.text)) return [];
    if (declined.some((label) => label.includes(cell.text))) return [];
    const isSum = (text = "") => hasMoney(text) && !withoutMoney(text);
    const [before, after] = [cells[at - 1]?.text, cells[at + 1]?.text];
    let { text } = cell;
    if (!hasMoney(text) && ORDER_WORDS.period.exec(text)?.index === 0 && text.length <= 20 && isSum(before))
      text = `${before} ${text}`;
    else if (!hasMoney(text) && text.length <= 60 && isSum(after)) text = `${text} ${after}`;
    // An advert for instalments names its lender or its terms, if not in this cell then beside it.
    const beside = cells.slice(Math.max(0, at - 2), at + 3).filter((other) => {
      const [start, end] = boxAround(cells, at, sharedDepth(cell, other));
      return end - start <= 4;
    });
    const isAdvert = beside.some((other) => ORDER_WORDS.offer.test(`${other.text} ${other.picture ?? ""}`));
    if ((isAdvert || text.length > 160) && !ORDER_WORDS.renews.test(text)) return [];
    return ORDER_WORDS.renews.test(text) || hasMoney(text) ? [text] : [];
  });
  return (said.find((text) => hasMoney(text)) ?? said[0] ?? "").slice(0, 240);
}
