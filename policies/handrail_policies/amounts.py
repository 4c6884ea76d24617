"""Sums of money, as pages write them and as Handrail shows them. What could be read in two ways is unknown."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from babel.numbers import format_currency, format_decimal, get_currency_precision

from handrail_policies.actions import Amount
from handrail_policies.wording import Wording

# Those that are looked for in text. The rest of ISO 4217 has too many ordinary words, such as ALL and TOP.
CODES = frozenset({
    "AED", "ARS", "AUD", "BDT", "BGN", "BHD", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK", "EGP", "EUR",
    "GBP", "HKD", "HUF", "IDR", "ILS", "INR", "ISK", "JOD", "JPY", "KES", "KRW", "KWD", "MAD", "MOP", "MXN", "MYR",
    "NGN", "NOK", "NZD", "OMR", "PEN", "PHP", "PKR", "PLN", "QAR", "RON", "RSD", "RUB", "SAR", "SEK", "SGD", "THB",
    "TND", "TRY", "TWD", "UAH", "UGX", "USD", "UYU", "VND", "XAF", "XOF", "ZAR",
})  # fmt: skip
SIGNS = {
    "US$": "USD", "$US": "USD", "CA$": "CAD", "C$": "CAD", "$CA": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD",
    "HK$": "HKD", "NT$": "TWD", "S$": "SGD", "MX$": "MXN", "R$": "BRL", "CN¥": "CNY", "JP¥": "JPY", "RMB": "CNY",
    "€": "EUR", "£": "GBP", "E£": "EGP", "₹": "INR", "₩": "KRW", "₽": "RUB", "руб": "RUB", "₺": "TRY", "TL": "TRY",
    "₪": "ILS", "₫": "VND", "đ": "VND", "฿": "THB", "₴": "UAH", "грн": "UAH", "₱": "PHP", "₦": "NGN", "zł": "PLN",
    "Kč": "CZK", "Ft": "HUF", "lei": "RON", "Rp": "IDR", "RM": "MYR", "円": "JPY", "日元": "JPY", "美元": "USD",
    "欧元": "EUR", "歐元": "EUR", "英镑": "GBP", "港元": "HKD", "港币": "HKD", "港幣": "HKD", "人民币": "CNY",
    "원": "KRW", "Euro": "EUR", "euros": "EUR", "euro": "EUR", "$": "$", "¥": "¥", "元": "元", "kr": "kr", "Rs": "Rs",
}  # fmt: skip
SHARED_SIGNS = {
    "$": {"USD", "CAD", "AUD", "NZD", "HKD", "TWD", "SGD", "MXN", "ARS", "CLP", "COP", "UYU"},
    "¥": {"JPY", "CNY", "元"},
    "元": {"CNY", "TWD", "HKD", "¥"},
    "kr": {"SEK", "NOK", "DKK", "ISK"},
    "Rs": {"INR", "PKR", "LKR", "NPR"},
}
_SHOWN_BY_SIGN = frozenset({"EUR", "GBP", "USD", "INR", "KRW", "JPY", "CNY"})
_ENGLISH = "en_001"  # the world's, which tells US$ from other dollars
_SCALES = {
    "百": 2, "千": 3, "천": 3, "万": 4, "萬": 4, "만": 4, "百万": 6, "千万": 7, "亿": 8, "億": 8, "억": 8,
    "k": 3, "K": 3, "thousand": 3, "Tsd": 3, "тыс": 3, "rb": 3, "ribu": 3, "lakh": 5, "lakhs": 5, "crore": 7,
    "million": 6, "millions": 6, "Million": 6, "Millionen": 6, "Mio": 6, "millones": 6, "млн": 6, "jt": 6, "juta": 6,
    "billion": 9, "bn": 9, "Mrd": 9,
}  # fmt: skip


def _any_of(*words: str) -> str:
    """A word of an alphabet must stand alone."""
    letter = "[A-Za-zÀ-ÿа-я]"
    return "|".join(
        f"(?<!{letter})" * bool(re.match(letter, word))
        + re.escape(word)
        + f"(?!{letter})" * bool(re.match(letter, word[-1]))
        for word in sorted(words, key=len, reverse=True)
    )


_CURRENCY = _any_of(*SIGNS, *CODES)
_NUMBER = r"\d{1,3}(?:[ '’]\d{3}(?!\d)){1,5}(?:[.,]\d{1,2})?|\d+(?:[.,]\d+)*"
_PART = re.compile(rf"({_NUMBER})(?: ?({_any_of(*_SCALES)})\.?)?")
_FIGURE = rf"(?:(?:{_NUMBER})[百千万萬亿億천만억]+(?: ?(?=\d[\d,천만]*원)|(?=\d))){{0,3}}{_PART.pattern}"
_MONEY = re.compile(
    rf"(?:(?P<code>{_any_of(*CODES)}) ?(?=[$¥]))?(?:(?P<before>{_CURRENCY})(?:(?<=[a-z])\.)? ?)?(?P<figure>{_FIGURE})"
    rf"(?:[.,]-)?(?: ?(?P<after>{_CURRENCY})(?(before)(?! ?\d)|(?!\d)))?"
)
_RESPELT = (
    (re.compile(r"(?<=[$£€])\.(?=\d)"), "0."),
    (re.compile(r"(?<=\d)([€$£])(\d\d)(?![\d.,]?\d)"), r",\2\1"),  # 49€99
    (re.compile(r"(?<=\d)元(\d)角(?:(\d)分)?"), r".\1\2元"),
)
_RAISED = re.compile("[.,]?([⁰¹²³⁴-⁹]+)")
_TOTAL_WORD = re.compile(
    r"(?<!sub)(?<!sub-)(?<!sous-)total|gesamt|(?<!zwischen)summe|\b(?:due|amount|montant|importe)\b|betrag"
    r"|[合总總][计計额額]|[应應实實需]付|金[额額]|請求",
    re.I,
)
_PAY_WORD = re.compile(r"\b(?:pay|payer|pagar|charged?|zahlen)\b|支付|付款", re.I)
# What stands before a sum that is not the one to pay: an earlier price, a saving, a tax that is included.
_ASIDE = re.compile(
    r"(?:\b(?:was|rrp|uvp|statt|instead of|au lieu de|antes|saved?|savings?|incl|including|includes|inkl|dont)\b"
    r"|原价|原價|已优惠|节省|(?<!\w)[-−]$)[.:]? ?$",
    re.I,
)
# A multiple, an instalment, a range, cents that stand apart, or a scale that depends on the language.
_OPEN_BEFORE = re.compile(r"(?:\d ?[x×*]|\b(?:payments|instal+ments) of|\d ?[-–~]) ?$", re.I)
_OPEN_AFTER = re.compile(r" ?(?:[x×*] ?\d|[-–~] ?\W{0,3}\d|(?:[mMB]|mil|Cr)\b)| [.,]? ?\d\d(?: ?[^\w\s%/.,:]|$)|¢")
_LONGEST_TEXT = 400


@dataclass(frozen=True, slots=True)
class _Sum:
    amount: Amount | None  # None if it is a sum, but it is not clear which
    start: int
    end: int


def read_amount(text: str, source: Literal["request", "page"]) -> Amount | None:
    """The sum in text such as `Order total £41.50`, `1.234,56 €` or `¥1.2万`.

    Of several it takes the first after a word for "total" or "pay", unless a rival stands right beside it.
    """
    text = _plain(text)
    figures = list(_MONEY.finditer(text))
    priced = [figure for figure in figures if figure["before"] or figure["after"]]
    if not priced:
        is_alone = len(figures) == 1 and not any(map(str.isalpha, text[figures[0].end() :]))
        return _sum(figures[0], source).amount if is_alone else None
    sums = [_sum(figure, source) for figure in priced if not _ASIDE.search(text[: figure.start()][-16:])]
    caption = _TOTAL_WORD.search(text) or _PAY_WORD.search(text)
    if captioned := [each for each in sums if caption and each.start >= caption.start()]:
        first, *later = captioned
        is_beside = later and not text[first.end : later[0].start].strip()
        sums = [first, later[0]] if is_beside else [first]
    agree = all(same_amount(each.amount, sums[0].amount) for each in sums)
    return sums[0].amount if sums and agree else None


def has_sum(text: str) -> bool:
    """Whether it names money, even if it is not clear how much."""
    return read_amount(text, "page") is not None or any(
        figure["before"] or figure["after"] for figure in _MONEY.finditer(_plain(text))
    )


def same_amount(one: Amount | None, other: Amount | None) -> bool:
    """Whether both are known and may be the same sum, wherever each was read."""
    return bool(one and other and one.value == other.value and may_be_same_currency(one.currency, other.currency))


def totals(amounts: Iterable[Amount]) -> list[Amount]:
    """One for each currency."""
    sums: dict[str, Amount] = {}
    for amount in amounts:
        so_far = sums[amount.currency].value if amount.currency in sums else 0
        sums[amount.currency] = replace(amount, value=so_far + amount.value)
    return list(sums.values())


def format_amount(amount: Amount, language: str = "en") -> str:
    locale = _ENGLISH if language == "en" else language
    if amount.currency in _SHOWN_BY_SIGN:
        return format_currency(amount.value, amount.currency, locale=locale, decimal_quantization=False)
    number = format_decimal(amount.value, f"#,##0.{'0' * _places(amount)}".rstrip("."), locale)
    return amount.currency + number if amount.currency in ("$", "¥") else f"{number} {amount.currency}".strip()


def said_amount(amount: Amount) -> Wording:
    return Wording.each(lambda language: format_amount(amount, language))


def plain_number(amount: Amount) -> str:
    """For programs and spreadsheets: `1234.50`."""
    return f"{amount.value:.{_places(amount)}f}"


def parse_currency(text: str) -> str:
    """The code for what a person types: `eur`, `€`. A sign that several currencies share stays a sign."""
    typed = unicodedata.normalize("NFKC", text).strip()
    if typed in SIGNS or typed.upper() in SIGNS:
        return SIGNS.get(typed) or SIGNS[typed.upper()]
    if re.fullmatch(r"[A-Za-z]{3}|", typed):
        return typed.upper()
    raise ValueError(f"{typed[:40]!r} is not a currency. Write a three-letter code such as EUR")


def may_be_same_currency(one: str, other: str) -> bool:
    if not one or not other or one == other:
        return True
    return other in SHARED_SIGNS.get(one, ()) or one in SHARED_SIGNS.get(other, ())


def _places(amount: Amount) -> int:
    """Its currency's decimal places, or more if it has more."""
    whole = amount.currency in ("¥", "元") and int(amount.value.as_tuple().exponent) >= 0
    written = -int(amount.value.normalize().as_tuple().exponent)
    return max(0 if whole else get_currency_precision(amount.currency), written)


def _plain(text: str) -> str:
    # Two raised digits are cents, and one is a footnote. Normalising would make either part of the number.
    text = _RAISED.sub(lambda raised: f".{raised[1]}" if len(raised[1]) == 2 else " ", text[:_LONGEST_TEXT])
    text = "".join(char for char in unicodedata.normalize("NFKC", text) if unicodedata.category(char) != "Cf")
    text = " ".join(text.replace("\u066b", ".").replace("\u066c", ",").split())
    for spelling, plain in _RESPELT:
        text = spelling.sub(plain, text)
    return text


def _sum(match: re.Match[str], source: Literal["request", "page"]) -> _Sum:
    named = [SIGNS.get(sign, sign) for sign in match.group("code", "before", "after") if sign]
    currency = min(named, key=lambda sign: sign in SHARED_SIGNS, default="")
    is_open = _OPEN_BEFORE.search(match.string[: match.start()][-16:]) or _OPEN_AFTER.match(match.string, match.end())
    value = None if is_open else _value(match["figure"], currency)
    return _Sum(None if value is None else Amount(value, currency, source), *match.span())


def _value(figure: str, currency: str) -> Decimal | None:
    """Of `1,234.50`, `1.2万` or `3万5000`."""
    parts = _PART.findall(re.sub(r"(?<=\d)[ '’](?=\d)", "", figure))
    scales = [_SCALES.get(scale, 0) for _, scale in parts]
    # `1万2` is 12,000 in Chinese and 10,002 in Japanese.
    if scales != sorted(set(scales), reverse=True) or (len(parts) > 1 and not scales[-1] and len(parts[-1][0]) < 3):
        return None
    total = Decimal(0)
    for (digits, _), scale in zip(parts, scales, strict=True):
        if (number := _number(digits, currency)) is None:
            return None
        total += number.scaleb(scale)
    return total


def _number(text: str, currency: str) -> Decimal | None:
    groups, marks = re.split(r"[.,]", text), re.findall(r"[.,]", text)
    if len(text) > 24:
        return None
    if not marks:
        return Decimal(text)
    # One mark before three digits groups thousands, unless the currency has three decimals or the number starts at 0.
    groups_thousands = len(groups[-1]) == 3 and groups[0] != "0" and len(groups[0]) <= 3
    if groups_thousands and get_currency_precision(currency) == 3:
        if marks == [","]:
            return None  # a thousand dinars in Kuwait, and one in Tunisia
        groups_thousands = False
    if len(set(marks)) == 1 and (len(marks) > 1 or groups_thousands):
        whole, fraction = groups, ""
    else:
        whole, fraction = groups[:-1], groups[-1]
    if len(whole) > 1 and (len(whole[-1]) != 3 or any(len(group) not in (2, 3) for group in whole[1:])):
        return None
    return Decimal("".join(whole) + (f".{fraction}" if fraction else ""))
