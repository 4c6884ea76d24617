"""What stands around a press: its dialog, the headings, a price or a card."""

import re

from handrail_policies.actions import Action, Kind
from handrail_policies.amounts import has_sum, read_amount
from handrail_policies.signs.meaning import VERBS, Meaning, Sign, meaning_of
from handrail_policies.signs.paying import is_card_number
from handrail_policies.signs.press import (
    CONTROL,
    LOW_KINDS,
    QUOTED,
    SENTENCE,
    read_caption,
    without_typed,
)
from handrail_policies.signs.routes import route_of
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words, read_name, read_words
from handrail_policies.wording import Wording

_HEADING = Wording("The page's heading")
PRICED = Sign(Kind.PAYMENT, Wording("The control that was clicked names a price."))
_TOTAL = Sign(Kind.PAYMENT, Wording("It confirms a page that shows a total or holds a card."))
_QUESTION = re.compile(r"[^\n?？؟!！。.;]+(?:[?？؟]|(?<=[\u0370-\u03ff]);)")  # Greek asks with a semicolon
_AFTER_NUMBER = re.compile(r"(?<![^\W\d])\d\s?([^\W\d]{2,12})")
PER_PERIOD = re.compile(r"\d\W{0,3}\w{0,3}\s?/\s?[^\W\d]")
GENERIC = C.YES | C.COMMIT | C.NEXT | C.SAVE | C.CHANGE | C.JOIN | C.BEGIN | C.CREATE | C.RESUME
_ALTERS = C.CREATE | C.CHANGE | C.REMOVE
_WEIGHTY = C.CREDENTIAL | C.ACCESS | C.PAYMENT_METHOD
_MAY_CHARGE = VERBS | C.SUBSCRIBE | C.YES | C.PLAN | C.CHECKOUT | C.OBTAIN | C.SIGN_UP


def holds_card(action: Action) -> bool:
    return any(field.type != "textarea" and is_card_number(field.value) for field in action.fields[:2000])


def questions_in(text: str) -> list[str]:
    return _QUESTION.findall(QUOTED.sub(" ", text))


def dialog_question(action: Action) -> str:
    """The first thing that its dialog asks. Empty if it asks nothing."""
    return next(iter(questions_in(action.dialog[:1000])), "")


def dialog_meaning(action: Action, slight: C = C.NOTHING) -> Meaning | None:
    """Something grave that the dialog asks or warns of. Its other text may be a whole form, with every button."""
    text = without_typed(action.dialog[:4000], action)[:1000]
    sentences = [sentence.strip() for sentence in SENTENCE.findall(text) if sentence.strip()]
    asked = [sentence for sentence in sentences if sentence.endswith(("?", "？"))]
    agrees = read_caption(action).has(C.YES) and not action.fields
    for sentence in dict.fromkeys(asked[:3] + sentences[:1]):
        words = read_words(sentence)
        if sentence not in asked and words.length > 16:
            words = read_words(" ".join(sentence.split()[:4])[:40])
        if words.has(C.DELETE | C.REMOVE):
            words = words.about(slight)
        elif agrees and sentence in asked and words.has(C.ACCESS | C.CREDENTIAL):
            words = words.about(C.CHANGE)  # whatever its verb, a site asks before it changes these
        meaning = meaning_of(words)
        if meaning and meaning.is_high:
            return meaning
        if words.has(C.COMMIT | C.SUBSCRIBE | C.PAY_FIRST) and _names_cost(sentence) and C.BASKET not in slight:
            return None if words.has(C.BASKET | C.SHIPPING) else Meaning.PAYS
    whole = read_words(text)
    if whole.has(C.CHARGED):
        return Meaning.PAYS
    if whole.has(C.WARNING) and C.BASKET not in slight:
        return Meaning.DELETES if whole.has(C.DELETE | C.REMOVE) else Meaning.IS_FINAL
    return None


def surroundings_sign(action: Action, caption: Words, meaning: Meaning | None, kind: Kind | None) -> Sign | None:
    """A caption such as "Confirm" means whatever its page is about."""
    if meaning and meaning.kind in LOW_KINDS and meaning is not Meaning.SIGNS_IN:
        return None
    label = action.control.label if action.control and caption.length else ""
    may_charge = caption.has(_MAY_CHARGE) or caption.first & (C.MESSAGE | C.SIGN_IN)
    if kind not in LOW_KINDS and may_charge and _names_cost(label):
        fills_basket = caption.first & (C.CREATE | C.SAVE) and not caption.has(C.FUNDS | C.OBTAIN)
        fills_basket = fills_basket and not (caption.last & C.PAY_FIRST and not action.page_total)
        return None if fills_basket and not names_running_price(label) else PRICED
    if kind not in LOW_KINDS and caption.first & C.CREATE and names_running_price(action.page_total):
        return _TOTAL
    if meaning is Meaning.SIGNS_IN or kind in (
        Kind.MESSAGE,
        Kind.SIGN_IN,
        Kind.BASKET,
        Kind.SHIPPING_ADDRESS,
        Kind.READ,
    ):
        return None
    texts = [without_typed(text[:300], action) for text in (*action.headings[:3], _title(action))]
    headings = [read_words(text) for text in texts]
    shows_sum, has_card = has_sum(action.page_total), holds_card(action)
    sells = any(words.has(C.PLAN | C.CHECKOUT) for words in (*headings, read_name(route_of(action.page_url))))
    sells = sells or any(map(names_running_price, (*action.headings[:3], action.dialog[:300])))
    if caption.has(C.SUBSCRIBE) and not caption.has(C.LIGHT | C.EMAIL) and (shows_sum or has_card or sells):
        return Meaning.SUBSCRIBES.told_by(_HEADING)
    if caption.has(C.CHECKOUT) and not caption.has(C.BEGIN | C.NEXT) and kind is None:
        return Meaning.PAYS.told_by(CONTROL)
    confirms = (
        caption.has(C.YES | C.COMMIT) and not caption.has(C.NEXT) and not caption.concepts & ~(GENERIC | C.MESSAGE)
    )
    writes_text = any(field.type == "textarea" and field.value for field in action.fields[:2000])
    is_about_cookies = caption.has(C.YES) and "cookie" in f"{action.dialog[:300]} {route_of(action.url)}".lower()
    if is_about_cookies:
        return None
    if confirms and (has_card or (shows_sum and not writes_text and kind is None)) and caption.unknown < 2:
        return _TOTAL
    if kind is Kind.PREVIEW or writes_text:
        return None
    is_bare = not caption.concepts & ~GENERIC and not caption.unknown
    agrees = (caption.first | caption.last) & C.YES or (is_bare and caption.has(C.COMMIT | C.NEXT))
    found = _answered(action, texts, caption) if agrees else None
    if not found and (confirms or is_bare):
        # Further down, a settings page has headings for each of its other forms.
        near = headings if caption.has(C.YES) and not caption.has(C.NEXT) else [*headings[:1], headings[-1]]
        for heading in (read_words(without_typed(action.section[:300], action)), *near):
            # A setting's heading names it, and leaves the verb to the button.
            words = heading.about(C.SAVE) if heading.has(C.FORWARDING) and caption.length else heading
            said = meaning_of(words) if words.unknown <= 4 or caption.has(C.YES) else None
            if said and said.is_high and _fits(said, words, caption, confirms=confirms):
                return said.told_by(_HEADING)
    return found.told_by(_HEADING) if found else None


def section_sign(action: Action, caption: Words) -> Sign | None:
    """A bare verb takes its object from the heading that it stands under: "Disable", under "Two-step sign-in"."""
    if not caption.has(_ALTERS) or caption.concepts & ~(_ALTERS | GENERIC) or caption.unknown:
        return None
    changed = [field for field in action.fields[:2000] if field.changed]
    if caption.has(C.CHANGE) and changed and all(field.type in ("text", "textarea") for field in changed):
        return None  # it renames one of them
    own = action.section or action.dialog.partition("\n")[0]
    texts = [own] if own else [*action.headings[:1], _title(action)]
    if any(text.strip().lower().endswith(("admin", "staff")) for text in texts):
        return None  # that stands over all the pages of a back office
    found = (meaning_of(caption.about(_named_by(read_words(text[:300])))) for text in texts)
    return next((each.told_by(_HEADING) for each in found if each and each.kind in (Kind.SECURITY, Kind.DELETE)), None)


def _named_by(heading: Words) -> C:
    """The weighty thing that a short heading names: by its last word, or by a whole phrase such as "two factor"."""
    if heading.length > 3 or heading.has(C.LIGHT | C.SIGN_IN):
        return C.NOTHING
    is_phrase = heading.length - heading.unknown > 1 and heading.concepts == heading.first
    return (heading.first if is_phrase else heading.last) & _WEIGHTY


def _title(action: Action) -> str:
    return re.split(r" [|·–—-] ", action.page_title[:300])[0]


def _answered(action: Action, headings: list[str], caption: Words) -> Meaning | None:
    """What a yes agrees to, however it goes on: a heading that asks or warns, or the thing that the first one names."""
    first = next((text for text in headings if read_words(text).concepts), "")  # the site's name may come before it
    leads_on = not caption.has(C.YES | C.COMMIT)
    for text in headings:
        words = read_words(text)
        found = meaning_of(words)
        tells = text is first and found and (found.kind is Kind.DELETE or words.first & (C.COMMIT | C.SECURE))
        if found and found.is_high and ((tells and not leads_on) or questions_in(text)):
            return found
        is_offer = text is headings[0] and not action.dialog and words.length <= 2 and names_price(text)
        if words.has(C.CHARGED) or (is_offer and not leads_on):
            return Meaning.PAYS
    words = read_words(first)
    is_list = first.rstrip().endswith("s") or words.has(C.LOOK | C.OPENS | C.LIGHT | C.BASKET | C.SIGN_IN)
    if action.dialog or (is_list and not (words.has(C.ACCESS) and words.length > 4)) or caption.unknown:
        return None
    is_asked_for = words.has(C.ACCOUNT | C.HEAVY) or (1 < words.length <= 3 and not leads_on)
    if words.has(C.ACCESS) and is_asked_for and not (words.first | words.last) & C.MESSAGE:
        return Meaning.CHANGES_ACCESS
    most_unknown = 3 if words.has(C.ENDING) or words.first & C.PAY_THING else 1
    things = C.NOTHING if leads_on else C.ENDING | (C.NOTHING if caption.has(C.NEXT) else C.PAY_THING)
    found = meaning_of(words.about(C.COMMIT)) if words.unknown <= most_unknown and words.has(things) else None
    return found if found and found.is_high else None


def _fits(found: Meaning, heading: Words, caption: Words, *, confirms: bool) -> bool:
    """Whether a click on this caption could do what the heading says."""
    if heading.has(C.RENEWAL) and caption.has(C.RESUME | C.SAVE):
        return True
    if found.kind is Kind.PAYMENT:
        return confirms and heading.has(C.PAY | C.BUY | C.COMMIT | C.OBTAIN)
    is_plain = not heading.unknown or bool(heading.first & (C.DELETE | C.SECURE | C.FORWARDING))
    if found.kind is Kind.SECURITY:
        return caption.length > 0 and not caption.unknown and (confirms or is_plain)
    return confirms or (caption.has(C.NEXT) and is_plain)


def names_price(text: str) -> bool:
    amount = read_amount(text, "page")
    return has_sum(text) if amount is None else bool(amount.currency) and amount.value > 0


def _names_cost(label: str) -> bool:
    """In money, or in the site's own coins."""
    return names_price(label) or any(read_words(unit).first & C.FUNDS for unit in _AFTER_NUMBER.findall(label[:200]))


def names_running_price(text: str) -> bool:
    """Such as "$9/month". Any headline may hold a plain sum."""
    return names_price(text) and bool(PER_PERIOD.search(text) or read_words(text).has(C.PLAN))
