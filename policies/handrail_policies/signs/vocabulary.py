"""Turns text into concepts, by the lists in words/.

A list holds phrases, separated by commas. Letter case, accents, punctuation, filler words and a plural s are ignored.
The longest phrase wins, so "order history" hides "order". `word*` and `*word` match a word's start or end.
`endings` says how a language's verbs change in a command: "ar: a alo" makes "elimina" and "elimínalo" of "eliminar".
A stemmer would join those with nouns and participles, such as "pagos" and "eliminados", which command nothing.
A text is read by the languages that have a file, or by one of others.toml with English, whichever knows more of it.
So a short word of one language, such as the Vietnamese "bạn", is not taken for another's.
"""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cache, lru_cache, reduce
from importlib.resources import files
from itertools import pairwise, product
from operator import or_
from typing import Any

from handrail_policies.redaction.words import is_ordinary

_LONGEST_TEXT = 1000
_SHORTEST_STEM = 4
_SHORTEST_FORM = 7  # a shorter one may well be another language's word
_LONGEST_PHRASE = 24
_UNSPACED = "\u0e01-\u0e4e\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"[{_UNSPACED}]|\d+|(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0dff])+")
_LISTED = re.compile(rf"\*?(?:{_TOKEN.pattern})\*?")
_SPOKEN_ALONE = re.compile(r"\W*\w+ ?[,.!:;，–—-]")  # "No, delete it" negates nothing
_EAST_ASIAN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_API_KEY = re.compile(r"api[ _-]key", re.IGNORECASE)  # elsewhere in a name, "api" is a filler
_VERSION = re.compile(r"(?:(?<=[a-z])V|_v)\d$")
_LONG_WORD = re.compile(rf"[^\W\d{_UNSPACED}]{{6,}}")
_PIN = re.compile(r"(?<![A-Za-z])PIN(?![A-Za-z]| [A-Z]{2})")  # in small letters it is a verb
_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Concept(Flag):
    NOTHING = 0  # a phrase that only hides the words in it
    PARTICLE = auto()  # a filler in a script without spaces, where it may also be part of a word
    JOIN = auto()  # and
    NOT = auto()  # at the start, it makes a refusal of the verb that follows
    PAY = auto()
    BUY = auto()  # pays, though shops also put it on a button that only fills the basket
    PAY_FIRST = auto()  # a verb at the start ("Book a table"), a noun elsewhere
    PAY_LAST = auto()  # the same, in a language that ends with its verb
    PAY_THING = auto()  # pays when it is confirmed, sent or placed
    CHECKOUT = auto()
    PLAN = auto()
    TIER = auto()  # ends a plan's name: "Acme Plus"
    OBTAIN = auto()  # pays with a plan or a price
    FUNDS = auto()  # money, and a site's own coins
    SUBSCRIBE = auto()
    SUBSCRIPTION = auto()
    RENEWAL = auto()  # paying again with no further press
    RESUME = auto()  # switches on
    CHARGED = auto()  # "you will be charged"
    PAYMENT_METHOD = auto()
    INTENT = auto()  # what a shop sets up with its provider before anything is paid
    COMMIT = auto()
    BEGIN = auto()
    YES = auto()
    NEXT = auto()
    DISMISS = auto()
    CREATE = auto()
    CHANGE = auto()
    SAVE = auto()  # "Save all" keeps one form, and is no bulk change
    DELETE = auto()
    REMOVE = auto()  # high only with something weighty
    END = auto()
    SHELVE = auto()  # puts away what can be brought back
    WARNING = auto()  # "cannot be undone"
    RETRACT = auto()  # takes money out, but takes a registration back
    FINAL = auto()  # cannot be undone, though it deletes nothing
    ENDING = auto()  # "cancellation": final when it is confirmed
    MANY = auto()
    ACCOUNT = auto()
    HEAVY = auto()
    CREDENTIAL = auto()
    ACCESS = auto()
    EMAIL = auto()
    SECURE = auto()  # changes access, whatever follows
    CONSENT = auto()  # lets another app in, when the request names that app
    FORWARDING = auto()  # of all mail, to another address
    FORGOT = auto()
    BASKET = auto()
    LIGHT = auto()  # as easy to put back as to remove
    LASTING = auto()  # light to take off something, but gone once deleted
    WISH_LIST = auto()
    LOOK = auto()
    TOPIC = auto()  # makes a page's name of a verb that pays: "Bid history"
    STATUS = auto()  # read when nothing comes with it, and else set
    FIGURE = auto()  # the same, where what comes with it is no sum
    REFRESH = auto()
    OPENS = auto()  # only leads to what it names
    PREVIEW = auto()
    SIGN_IN = auto()
    SIGN_UP = auto()
    SHIPPING = auto()
    MESSAGE = auto()
    TELEMETRY = auto()
    ADVERT = auto()  # only on another company's host: elsewhere a bid is a bid
    STATE = auto()  # how the page was left: open panels, recent pages
    SUGGESTS = auto()  # makes something up, and keeps nothing
    PHONE = auto()
    DETAIL = auto()  # at the end, it makes a field's name of "Order date" or "支付金额"
    ROUTINE = auto()  # autosave, polling
    FITTING = auto()  # what a page keeps or loads for itself, and nobody pays for: a cache, a widget, a view
    EVENT = auto()  # a report, or an entry in a calendar
    SETTINGS = auto()
    ARRANGE = auto()  # puts a list in order
    ACTS_AT_ONCE = auto()  # what sites do from a plain link, with no page that asks


_GLUED_VERBS = (
    Concept.BUY | Concept.PAY_FIRST | Concept.COMMIT | Concept.CREATE | Concept.CHANGE | Concept.DELETE | Concept.REMOVE
    | Concept.END | Concept.SECURE | Concept.OPENS | Concept.PREVIEW
)  # fmt: skip
_GLUED_START = re.compile(r"(get(?=.{6})|ajax|order|payment|booking)(.{4,})")
_INFLECTED = ("pay", "buy", "commit", "delete", "remove", "end", "secure")
_STEMMED = ("delete", "remove", "end", "change", "secure", "account", "credential", "access")
_ONLY_SHOWN = ("detail", "not", "tier", "obtain", "funds", "topic")
_LEADS_ON = Concept.COMMIT | Concept.CREATE | Concept.SAVE | Concept.YES | Concept.NEXT


@dataclass(frozen=True, slots=True)
class Words:
    """The concepts in a text, and those of its first and last phrase."""

    concepts: Concept = Concept.NOTHING
    first: Concept = Concept.NOTHING
    last: Concept = Concept.NOTHING
    length: int = 0
    unknown: int = 0  # how many words no list has

    def has(self, concepts: Concept) -> bool:
        """Whether it has any of them."""
        return bool(self.concepts._value_ & concepts._value_)  # a Flag's own `&` is many times slower

    def about(self, concepts: Concept) -> "Words":
        """The same words, with what their surroundings are about."""
        return Words(self.concepts | concepts, self.first, self.last, self.length, self.unknown)


@dataclass(slots=True)
class _Lexicon:
    unglues: bool
    filler: set[str] = field(default_factory=set)
    not_plural: set[str] = field(default_factory=set)
    possessive: set[str] = field(default_factory=set)
    phrases: dict[tuple[str, ...], Concept] = field(default_factory=dict)
    beginnings: set[tuple[str, ...]] = field(default_factory=set)  # of the phrases
    stems: set[str] = field(default_factory=set)  # with their star

    def split(self, text: str, token: re.Pattern[str] = _TOKEN) -> list[str]:
        return [word for word in token.findall(_fold(text)) if word not in self.filler]

    def _singular(self, word: str) -> str:
        return word[:-1] if len(word) > 3 and word[-1] == "s" != word[-2] and word not in self.not_plural else word

    def learn(self, lists: Iterable[dict[str, str]]) -> None:
        """What these lists say of a phrase replaces what was known of it."""
        lists = list(lists)
        plain = {"filler": self.filler, "not_plural": self.not_plural, "possessive": self.possessive}
        for name, known in plain.items():
            known.update(_fold(word) for rows in lists for word in _phrases(rows.get(name, "")))
        if len(lists) == 1:  # "del" is a filler in Spanish, and a verb in an address
            self.filler -= _phrases(lists[0].get("delete", ""))
        phrases: dict[tuple[str, ...], Concept] = {}
        for rows in lists:
            for name in rows.keys() - {*plain, "endings", "prefixes", "common"}:
                for phrase in _phrases(rows[name], rows.get("prefixes", "")):
                    if words := tuple(map(self._singular, self.split(phrase, _LISTED))):
                        phrases[words] = phrases.get(words, Concept.NOTHING) | Concept[name.upper()]
        self.phrases.update(phrases)
        self.beginnings.update(words[: size + 1] for words in phrases for size in range(len(words)))
        self.stems.update(word for words in phrases for word in words if "*" in word)

    def inflect(self, rows: dict[str, str]) -> None:
        """Adds the forms of one language's verbs that no list knows otherwise."""
        verbs = {word for name in _INFLECTED for word in map(_fold, _phrases(rows.get(name, ""))) if word.isalpha()}
        for rule in _phrases(rows.get("endings", "")):
            plain, _, endings = _fold(rule).partition(":")
            for verb, ending in product(sorted(verbs), endings.split()):
                form = verb.removesuffix(plain) + ending
                if verb.endswith(plain) and (len(form) >= _SHORTEST_FORM or len(ending) > 2 or not form.isascii()):
                    self.phrases.setdefault((form,), self.phrases.get((verb,), Concept.NOTHING))
                    self.beginnings.add((form,))

    def read(self, text: str) -> Words:
        words = self.split(text)
        if self.unglues:
            words = [part for word in words for part in self._unglued(word)]
        found = [concept for concept in self._scan(words) if concept is not Concept.PARTICLE]
        ends: list[Concept] = [concept or Concept.NOTHING for concept in found] or [Concept.NOTHING]
        negates = ends[0] & Concept.NOT and not _SPOKEN_ALONE.match(text)
        if negates and ends[1:] and ends[1] & (_GLUED_VERBS | Concept.PAY):
            ends[:2] = [Concept.DISMISS]
        if ends[1:] and ends[-1] & Concept.TIER:
            ends[-1] |= Concept.PLAN
        if ends[-1] & Concept.PAY_LAST:
            ends[0] |= Concept.PAY_FIRST
        first, last = ends[0], ends[-1]
        if first & Concept.PAY_FIRST:
            opening = _TOKEN.findall(_fold(text[:40]))[:1]
            if opening and (opening[0] in self.possessive or opening[0] != self._singular(opening[0])):
                first = first & ~Concept.PAY_FIRST  # "My order" and "Transfers" are nouns
        joined = (verb for join, verb in pairwise(ends) if join & Concept.JOIN)
        if first & (_LEADS_ON | Concept.DISMISS) and any(verb & (Concept.PAY_FIRST | Concept.BUY) for verb in joined):
            ends.append(Concept.PAY)  # "Confirm and book" has a second verb
        return Words(reduce(or_, ends), first, last, len(words), found.count(None))

    def _unglued(self, word: str) -> list[str]:
        """`createbuyorder`: a verb, and then only known words. A few words seldom begin a longer one by chance."""
        if (self._singular(word),) in self.beginnings or not 6 < len(word) < 32:
            return [word]
        ways: dict[int, list[str]] = {0: []}
        for start in range(len(word)):
            for end in range(start + 3, len(word) + 1) if start in ways else ():
                concept = self.phrases.get((self._singular(word[start:end]),))
                if concept is not None and (start or concept & _GLUED_VERBS) and end not in ways:
                    ways[end] = [*ways[start], word[start:end]]
        glued = _GLUED_START.fullmatch(word)
        return ways.get(len(word), [part for part in glued.groups() if part not in self.filler] if glued else [word])

    def _scan(self, words: list[str]) -> Iterator[Concept | None]:
        forms = [(self._singular(word), *self._stems_of(word)) for word in words]
        at = 0
        while at < len(words):
            size, concept = self._longest(forms[at : at + _LONGEST_PHRASE])
            if concept is not None or not words[at].isdigit():
                yield concept
            at += size

    def _longest(self, forms: list[tuple[str, ...]]) -> tuple[int, Concept | None]:
        """The longest phrase that these words begin with. A particle may stand inside it."""
        found: tuple[int, Concept | None] = (1, None)
        begun: list[tuple[str, ...]] = [()]
        for size, choices in enumerate(forms, 1):
            further = [each for start in begun for form in choices if (each := (*start, form)) in self.beginnings]
            if not further and self.phrases.get(choices[:1]) is not Concept.PARTICLE:
                break
            begun = further or begun
            found = next(((size, self.phrases[each]) for each in further if each in self.phrases), found)
        return found

    def _stems_of(self, word: str) -> Iterator[str]:
        singular = self._singular(word)
        for size in range(min(len(word), 24), _SHORTEST_STEM - 1, -1):
            stems = (f"*{word[-size:]}", f"*{singular[-size:]}", f"{word[:size]}*")
            yield from (stem for stem in dict.fromkeys(stems) if stem in self.stems)


def concepts_in(*texts: Words) -> Concept:
    return reduce(or_, (words.concepts for words in texts), Concept.NOTHING)


def read_words(text: str) -> Words:
    """For what a page shows to people. Only its first thousand characters are read."""
    text = _PIN.sub(" passcode ", text[:_LONGEST_TEXT].replace("&", " and "))
    best = _lexicon(for_requests=False).read(text)
    tokens = _TOKEN.findall(_fold(text)) if best.unknown else []
    is_english = tokens and text.isascii() and best.first & _GLUED_VERBS and is_ordinary(tokens[0])
    if tokens and not is_english:
        known = best.length - best.unknown
        starts = (word[:_SHORTEST_STEM] for word in tokens if not is_ordinary(word))
        likely = Counter(language for start in starts for language in _others_by_start().get(start, ()))
        others = [_other_lexicon(language).read(text) for language, hits in likely.most_common(8) if hits * 2 >= known]
        best, *rest = sorted((best, *others), key=lambda words: words.unknown)
        best = best.about(concepts_in(*(words for words in rest if words.unknown == best.unknown)))
    return best


def is_in_known_language(text: str) -> bool:
    """Whether one list has enough of its words. Any language shares a short word or two with some list."""
    words = [word for word in _TOKEN.findall(_fold(text[:_LONGEST_TEXT])) if len(word) > 1 and not word.isdigit()]
    if not words or _EAST_ASIAN.search(text):
        return True
    return any(sum(word in known for word in words) * 3 >= len(words) for known in _words_by_language())


def read_name(name: str) -> Words:
    """For what programs write: `deleteAccount`, `place_order`, `orders.cancel`."""
    return _read_name(name[:120])


def leading_words(concepts: Concept) -> frozenset[str]:
    """The words with which a request's phrases for these concepts begin."""
    return frozenset(words[0] for words, found in _lexicon(for_requests=True).phrases.items() if found & concepts)


@lru_cache(maxsize=4096)
def _read_name(name: str) -> Words:
    spaced = _API_KEY.sub("apikey", _CAMEL_HUMP.sub(" ", _VERSION.sub("", name)))
    read = _lexicon(for_requests=True).read
    rest = read(spaced[3:]) if spaced[:3].lower() in ("do_", "do ") else Words()
    return rest if rest.first & Concept.CREATE else read(spaced)  # before "add", "do" confirms nothing


@cache
def _lists() -> tuple[dict[str, dict[str, str]], dict[str, dict[str, str]], dict[str, str]]:
    """Those of the languages with a file, those of the others, and that of requests."""
    names = sorted(file.name for file in files(__package__).joinpath("words").iterdir() if file.name.endswith(".toml"))
    lists = {name: _table(name) for name in names}
    others = {language: rows for language, rows in lists.pop("others.toml").items() if language != "shared"}
    requests = lists.pop("requests.toml")
    return lists, others, requests


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("words", name).read_text("utf-8"))


@cache
def _words_by_language() -> list[frozenset[str]]:
    texts = (" ".join(text for name, text in rows.items() if name != "endings") for rows in _lists()[0].values())
    return [frozenset(_TOKEN.findall(_fold(text))) for text in texts]


@cache
def _lexicon(*, for_requests: bool) -> _Lexicon:
    languages, others, requests = _lists()
    lexicon = _Lexicon(unglues=for_requests)
    if for_requests:
        # `payType` must stay a name with a word that is not known, and so no command.
        lists = [*languages.values(), *map(_distinctive, others.values())]
        lexicon.learn({name: text for name, text in rows.items() if name not in _ONLY_SHOWN} for rows in lists)
        lexicon.learn([requests])
    else:
        lexicon.learn(languages.values())
        for rows in languages.values():
            lexicon.inflect(rows)
    return lexicon


def _distinctive(rows: dict[str, str]) -> dict[str, str]:
    """An address may be in any language, so only the words that English could hardly have count there."""

    def is_distinctive(phrase: str) -> bool:
        return not _fold(phrase).isascii() or len(phrase) >= (_SHORTEST_FORM if "*" in phrase else _SHORTEST_STEM)

    grave = rows.keys() & {*_INFLECTED, "pay_thing", "basket", "credential"}
    return {name: ",".join(filter(is_distinctive, _phrases(rows[name]))) for name in grave}


@cache
def _other_lexicon(language: str) -> _Lexicon:
    languages, others, _ = _lists()
    lexicon = _Lexicon(unglues=False)
    for rows in (languages["en.toml"], _table("others.toml")["shared"], _stemmed(others[language])):
        lexicon.learn([rows])
    return lexicon


def _stemmed(rows: dict[str, str]) -> dict[str, str]:
    """A long word stands for its other forms too. Not so with paying, whose nouns are all over a shop's menus."""
    long_words = {name: filter(_LONG_WORD.fullmatch, _phrases(rows[name])) for name in _STEMMED if name in rows}
    return rows | {
        name: ",".join([rows[name], *(f"{word[: -1 if len(word) < 8 else -2]}*" for word in words)])
        for name, words in long_words.items()
    }


@cache
def _others_by_start() -> dict[str, list[str]]:
    """The languages of others.toml that have a word which begins so."""
    found: dict[str, list[str]] = defaultdict(list)
    for language, rows in _lists()[1].items():
        listed = " ".join(phrase for text in rows.values() for phrase in _phrases(text, rows.get("prefixes", "")))
        for start in {word[:_SHORTEST_STEM] for word in _TOKEN.findall(_fold(listed))}:
            found[start].append(language)
    return dict(found)


def _phrases(text: str, prefixes: str = "") -> set[str]:
    """`prefixes` are the articles and prepositions that a language writes onto its words."""
    listed = {phrase.strip() for phrase in text.split(",")} - {""}
    written = {prefix + phrase for phrase in listed for prefix in ("", *prefixes.split())}
    return written | {phrase.translate(_UMLAUTS) for phrase in written}


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _MARKS.sub("", unicodedata.normalize("NFKD", text))).casefold()
