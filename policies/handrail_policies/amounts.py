"""Sums of money, as pages and requests write them."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from handrail_policies.actions import Amount

_CODES = frozenset({
    "AED", "ARS", "AUD", "BDT", "BGN", "BHD", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK", "EGP", "EUR",
    "GBP", "HKD", "HUF", "IDR", "ILS", "INR", "ISK", "JOD", "JPY", "KES", "KRW", "KWD", "MAD", "MOP", "MXN", "MYR",
    "NGN", "NOK", "NZD", "OMR", "PEN", "PHP", "PKR", "PLN", "QAR", "RON", "RUB", "SAR", "SEK", "SGD", "THB", "TND",
    "TRY", "TWD", "UAH", "USD", "UYU", "VND", "ZAR",
})  # fmt: skip
_SIGNS = {
    "US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD", "HK$": "HKD", "NT$": "TWD",
    "S$": "SGD", "MX$": "MXN", "R$": "BRL", "CN¥": "CNY", "JP¥": "JPY", "RMB": "CNY", "€": "EUR", "£": "GBP",
    "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "₫": "VND", "฿": "THB", "₴": "UAH", "zł": "PLN",
    "Kč": "CZK", "円": "JPY", "日元": "JPY", "美元": "USD", "欧元": "EUR", "歐元": "EUR", "港元": "HKD",
    "人民币": "CNY",
    "원": "KRW", "Euro": "EUR", "euros": "EUR", "euro": "EUR", "$": "$", "¥": "¥", "元": "元", "kr": "kr",
}  # fmt: skip
_SHARED_SIGNS = {
    "$": {"USD", "CAD", "AUD", "NZD", "HKD", "TWD", "SGD", "MXN", "ARS", "CLP", "COP", "UYU"},
    "¥": {"JPY", "CNY", "元"},
    "元": {"CNY", "TWD", "HKD", "¥"},
    "kr": {"SEK", "NOK", "DKK", "ISK"},
}
_SHOWN_SIGNS = {"EUR": "€", "GBP": "£", "USD": "US$", "INR": "₹", "KRW": "₩", "JPY": "JP¥", "CNY": "CN¥"}
_NO_DECIMALS = frozenset({"JPY", "KRW", "VND", "CLP", "ISK"})
_THREE_DECIMALS = frozenset({"BHD", "JOD", "KWD", "OMR", "TND"})

_CURRENCY = "|".join(
    rf"(?<![A-Za-z]){re.escape(sign)}(?![A-Za-z])" if sign[0].isascii() and sign[0].isalpha() else re.escape(sign)
    for sign in sorted([*_SIGNS, *_CODES], key=len, reverse=True)
)
_NUMBER = r"\d{1,3}(?:[ '’]\d{3}(?!\d)){1,5}(?:[.,]\d{1,2})?|\d+(?:[.,]\d+)*"
_MONEY = re.compile(rf"(?:({_CURRENCY}) ?)?({_NUMBER})([万萬])?(?:[.,]-)?(?: ?({_CURRENCY})(?! ?\d))?")
_TOTAL_WORD = re.compile(
    r"(?<!sub)(?<!sub-)(?<!sous-)total|gesamt|(?<!zwischen)summe|合计|合計|总计|總計|应付|實付|实付", re.I
)
_AMOUNT_KEYS = (
    "grandtotal", "ordertotal", "totalamount", "amounttotal", "totalprice", "amountdue", "total", "paymentamount",
    "transferamount", "amount", "amountvalue", "betrag", "montant", "importe", "monto", "金额", "金額",
)  # fmt: skip
_LONGEST_TEXT = 400


def read_amount(text: str, source: Literal["request", "page"]) -> Amount | None:
    """The sum in text such as `Order total £41.50`, `1.234,56 €` or `¥1,234`.

    Of several sums it takes the largest after a word for "total", or else the largest.
    """
    text = " ".join(unicodedata.normalize("NFKC", text[:_LONGEST_TEXT]).split())
    total = _TOTAL_WORD.search(text)
    found = [(match.start(), amount) for match in _MONEY.finditer(text) if (amount := _amount_in(match, source))]
    priced = [(start, amount) for start, amount in found if amount.currency]
    if not priced:
        return found[0][1] if len(found) == 1 else None
    totals = [amount for start, amount in priced if total and start >= total.start()]
    return max(totals or [amount for _, amount in priced], key=lambda amount: amount.value)


def format_amount(amount: Amount) -> str:
    number = f"{_rounded(amount):,f}"
    if amount.currency in _SHOWN_SIGNS or amount.currency in ("$", "¥"):
        return _SHOWN_SIGNS.get(amount.currency, amount.currency) + number
    return f"{number} {amount.currency}".strip()


def plain_number(amount: Amount) -> str:
    """For programs and spreadsheets: `1234.50`."""
    return f"{_rounded(amount):f}"


def same_amount(one: Amount | None, other: Amount | None) -> bool:
    """Whether both are known and may be the same sum, wherever each was read."""
    return bool(one and other and one.value == other.value and may_be_same_currency(one.currency, other.currency))


def _rounded(amount: Amount) -> Decimal:
    """With its currency's decimal places, or more if it has more."""
    value = amount.value
    whole = amount.currency in _NO_DECIMALS or (amount.currency in ("¥", "元") and value.as_tuple().exponent == 0)
    places = 0 if whole else 3 if amount.currency in _THREE_DECIMALS else 2
    return Decimal(f"{value:.{max(places, -int(value.normalize().as_tuple().exponent))}f}")


def parse_currency(text: str) -> str:
    """The code for what a person types: `eur`, `€`. A sign that several currencies share stays a sign."""
    typed = unicodedata.normalize("NFKC", text).strip()
    if typed in _SIGNS or typed.upper() in _SIGNS:
        return _SIGNS.get(typed) or _SIGNS[typed.upper()]
    if re.fullmatch(r"[A-Za-z]{3}|", typed):
        return typed.upper()
    raise ValueError(f"{typed[:40]!r} is not a currency. Write a three-letter code such as EUR")


def may_be_same_currency(one: str, other: str) -> bool:
    if not one or not other or one == other:
        return True
    return other in _SHARED_SIGNS.get(one, ()) or one in _SHARED_SIGNS.get(other, ())


def find_amount(pairs: Sequence[tuple[str, str]], shown: Amount | None, *, minor_units: bool = False) -> Amount | None:
    """What a payment costs: the request's own figure if it has one, else the one that the page showed.

    `minor_units` says that the receiver counts whole numbers in cents, as most payment providers do.
    """
    named = [(re.sub(r"[\W_]", "", key.lower()), key, value) for key, value in pairs if 0 < len(value) <= 40]
    codes = (value.upper() for flat, _, value in named if flat.endswith(("currency", "currencycode")))
    currency = next((code for code in codes if code in _CODES), "")
    for wanted in _AMOUNT_KEYS:
        found = []
        for flat, key, value in named:
            stem = re.sub(r"(?:in)?(?:cents|minor|minorunits)$", "", flat)
            is_part = re.search(r"(?:sub|tax|shipping|discount|tip|fee|unit|line|item|vat)(?:total|amount)+$", stem)
            if stem.endswith(wanted) and not is_part and not re.search(r"(?i)(?:items|lines)\]?\[\d", key):
                in_cents = stem != flat or minor_units
                found.append(_request_amount(value, currency, shown, in_cents=in_cents))
        if amounts := [amount for amount in found if amount]:
            sent = max(amounts, key=lambda amount: amount.value)
            # A smaller figure may be a line, a count or a tip.
            is_less = shown and may_be_same_currency(shown.currency, sent.currency) and sent.value < shown.value
            return shown if is_less else sent
    return shown


def _request_amount(text: str, currency: str, shown: Amount | None, *, in_cents: bool) -> Amount | None:
    plain = re.fullmatch(r"[0-9]{1,15}(?:\.(?:[0-9]{1,2}|[0-9]{4,20}))?", text)
    amount = Amount(Decimal(text), "", "request") if plain else read_amount(text, "request")
    if amount is None or not (plain or amount.currency or re.fullmatch(r"[\d.,' ]+", text)):
        return None
    currency = amount.currency or currency or (shown.currency if shown else "")
    value = amount.value
    agrees_in_cents = shown is not None and shown.value * 100 == value
    if text.isdigit() and currency not in _NO_DECIMALS and (in_cents or agrees_in_cents):
        value = value.scaleb(-3 if currency in _THREE_DECIMALS else -2)
    return Amount(value, currency, "request")


def _amount_in(match: re.Match[str], source: Literal["request", "page"]) -> Amount | None:
    before, after = (_SIGNS.get(sign or "", sign or "") for sign in (match[1], match[4]))
    currency = after if after and (not before or before in _SHARED_SIGNS) else before
    value = _number(re.sub(r"[ '’]", "", match[2]), currency)
    return None if value is None else Amount(value * 10_000 if match[3] else value, currency, source)


def _number(text: str, currency: str) -> Decimal | None:
    groups, marks = re.split(r"[.,]", text), re.findall(r"[.,]", text)
    if len(text) > 24:
        return None
    if not marks:
        return Decimal(text)
    # One mark before three digits groups thousands, unless the currency has three decimals or the number starts at 0.
    groups_thousands = len(groups[-1]) == 3 and groups[0] != "0" and len(groups[0]) <= 3
    if len(set(marks)) == 1 and (len(marks) > 1 or (groups_thousands and currency not in _THREE_DECIMALS)):
        whole, fraction = groups, ""
    else:
        whole, fraction = groups[:-1], groups[-1]
    if len(whole) > 1 and (len(whole[-1]) != 3 or any(len(group) not in (2, 3) for group in whole[1:])):
        return None
    return Decimal("".join(whole) + (f".{fraction}" if fraction else ""))
