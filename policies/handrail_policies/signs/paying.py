"""The requests of a purchase, known by their shape: a card, a token for one, a last step, and what only prepares."""

import re

from handrail_policies.actions import Action, Kind
from handrail_policies.redaction.checksums import is_iban
from handrail_policies.services import is_payment_provider
from handrail_policies.signs.keys import is_set, roles_of
from handrail_policies.signs.meaning import Meaning, Sign, meaning_of
from handrail_policies.signs.request import Request, read_request
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words, concepts_in, read_name, read_words
from handrail_policies.wording import Wording

CARD = Sign(Kind.PAYMENT, Wording("It carries a card's details or a payment token."))
CARRIED = Wording("What the request carries")
_LAST_STEP = Sign(Kind.PAYMENT, Wording("It completes a payment."))
_RENEWS = Sign(Kind.PAYMENT, Wording("It switches automatic renewal on."))
_PREPARES = Sign(Kind.PREVIEW, Wording("It prepares a payment, and carries no means to pay."))
_LOOKS_UP = Sign(Kind.READ, Wording("It looks up a card's first digits."))

_ISSUED = re.compile(r"(?:4\d|5[1-5]|2[2-7]|35|6[025])\d{14}|3[47]\d{13}")
_NUMBERS = frozenset({"identifier", "selection", "ambient", "proof", "token"})
_CIPHERTEXT = re.compile(r"[\w+/=.$%:|-]{24,}")
# Providers begin a token with its sort.
_TOKEN = re.compile(r"(?:pm(?=\w*\d)|ctoken|tokn|tokencc|tokenbank)_\w{6,}|(?:cnon|ccof|wnon):[\w-]{6,}")
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{11,30}")
_OF_DELIVERY = re.compile(r"shipping|delivery|address", re.IGNORECASE)
_MONEY_KEY = re.compile(r"payment|amount", re.IGNORECASE)
CHOICE_ROLES = frozenset({"radio", "checkbox", "option", "tab"})


def carries_card(action: Action) -> bool:
    """Whether it sends a card's number, in clear or encrypted. A token or the first digits are no card."""
    return has_card(read_request(action))


def has_card(request: Request) -> bool:
    if any(map(is_card_number, request.values("card_number"))):
        return True
    if any(_CIPHERTEXT.fullmatch(value) for value in request.values("sealed_card")):
        return True
    # Under a key of any other name, one long number in forty passes for a card's. Reports are full of those.
    is_report = request.is_third_party or "occurrence" in request.by_role or len(request.by_role.get("ambient", ())) > 2
    return ("card_detail" in request.by_role or not is_report) and any(
        _ISSUED.fullmatch(value.replace(" ", "")) and is_card_number(value) and not roles_of(key) & _NUMBERS
        for key, value in request.pairs
        if len(value) < 20
    )


def is_card_number(value: str) -> bool:
    digits = re.sub(r"[ -]", "", value[:30])
    if not re.fullmatch(r"[2-6][0-9]{12,18}", digits):
        return False
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(number // 10 + number % 10 for number in doubled) % 10 == 0


def is_bank_account(value: str) -> bool:
    return bool(_IBAN.fullmatch(value)) and is_iban(value)


def has_token(request: Request) -> bool:
    return bool(request.values("payment_token")) or any(_TOKEN.fullmatch(value) for _, value in request.pairs)


def preparing_sign(action: Action, request: Request) -> Sign | None:
    """A look-up of a card's first digits, or an intent made before anyone pressed Pay."""
    acts = C.COMMIT | C.PAY | C.BUY | C.DELETE | C.END | C.SECURE
    if request.method == "DELETE" or request.names(acts) or request.flags or request.trouble or action.unwatched:
        return None
    if has_token(request) or has_card(request):
        return None
    # Elsewhere than at a provider, a bare "bin" may be any container.
    prefix = request.values("card_prefix") or (is_payment_provider(action.url) and "bin" in dict(request.pairs))
    if prefix and not request.names(C.PAY_THING):
        return _LOOKS_UP if len(request.body.pairs) < 12 and request.method == "POST" else None
    is_intent = request.names(C.INTENT) and not request.values("confirms")
    return _PREPARES if is_intent and not pay_was_pressed(action) else None


def other_use_of_name(action: Action, request: Request) -> Sign | None:
    """A name such as "checkout", "book" or "renew" need not command. What is carried may show that it does not."""
    caption = read_words(action.control.label if action.control else "")
    if step := _named_step(action, request, caption):
        return step.told_by(CARRIED)
    if request.names(C.PAY | C.BUY | C.COMMIT) or request.flags or request.trouble or action.unwatched:
        return None
    is_choice = request.method == "PUT" and not caption.has(C.YES | C.COMMIT | C.NEXT)
    if action.page_total and not is_choice:
        return None  # there, only the page can show that a step is not the last
    keys = [key for key, value in request.pairs if is_set(value) and not roles_of(key) & {"proof", "plumbing"}]
    has_money = any(request.values(role) for role in ("amount", "price", "means_to_pay", "handed_token"))
    # A page may save all its choices when one is picked. A button may be the order's, whatever it is called.
    is_picked = is_choice and not has_money and action.control and action.control.role not in ("button", "link")
    if keys and (any if is_picked else all)(map(_OF_DELIVERY.search, keys)):
        is_step = request.place & C.CHECKOUT or action.url == action.page_url
        is_pressed = caption.concepts == C.NEXT or (is_choice and caption.length)
        return Meaning.SHIPS.told_by(CARRIED) if is_step and is_pressed else None
    has_title = any(" " in (each.initial or "") and "record_title" in roles_of(each.name) for each in action.fields)
    only_saves = caption.concepts == C.SAVE | C.CHANGE and not caption.unknown and "record_title" in request.by_role
    is_noun = (has_title or only_saves) and request.ends_in_identifier and not request.tail.has(C.PAY_THING)
    names_nothing = not keys and len(request.segments) == 1 and request.path.replace("/", "").isalpha()
    return Meaning.EDITS.told_by(CARRIED) if is_noun or (names_nothing and request.tail.has(C.REFRESH)) else None


def _named_step(action: Action, request: Request, caption: Words) -> Meaning | None:
    """With no total in view, a bare "checkout" may be where a basket's button leads, or where an address is given."""
    said = concepts_in(request.tail, *request.operations, *request.flags)
    if action.page_total or action.unwatched or request.trouble or said & (C.PAY | C.BUY | C.PAY_FIRST):
        return None
    if said & C.CHECKOUT and meaning_of(caption) is Meaning.SHIPS and not caption.has(C.COMMIT):
        return Meaning.SHIPS
    is_its_caption = action.control is not None and action.control.label in request.values("operation")
    is_bare = caption.has(C.CHECKOUT) and caption.length == 1
    is_baskets = read_name(action.url.rstrip("/").rpartition("/")[2][:60]).has(C.BASKET)
    return Meaning.PREVIEWS if is_bare and is_its_caption and is_baskets else None


def last_step_sign(action: Action, request: Request) -> Sign | None:
    """For a write that nothing else places. Its click may be old: the card went to a provider first."""
    names = [words for words in (request.tail, *request.operations) if words.has(C.COMMIT) and not words.has(C.BEGIN)]
    at_provider = is_payment_provider(action.url)
    is_bare = any(not words.unknown for words in names)
    if is_bare and (at_provider or (request.place & (C.BUY | C.PAY) and not action.page_total)):
        return _LAST_STEP
    has_money = any(_MONEY_KEY.search(key) for key, _ in request.body.pairs)
    if names and has_money and (at_provider or request.place & (C.CHECKOUT | C.PAY_THING | C.PAY)):
        return _LAST_STEP
    hands_over = request.values("handed_token") and not request.is_third_party
    return _LAST_STEP if (is_bare or (names and has_money) or hands_over) and pay_was_pressed(action) else None


def renewal_sign(action: Action, request: Request) -> Sign | None:
    """A setting that makes the site charge again. A whole record repeats it, so there the page must show the change."""
    goes_on = request.values("renewal") or ("ends_renewal" in request.by_role and not request.values("ends_renewal"))
    if not goes_on or switches_renewal_off(request):
        return None
    shown = [each for each in action.fields[:200] if "renewal" in roles_of(each.name) or _says_renewal(each.label)]
    is_set_now = any(each.value != each.initial for each in shown) if shown else len(request.body.pairs) <= 6
    return _RENEWS if is_set_now else None


def _says_renewal(label: str) -> bool:
    return read_words(label[:100]).has(C.RENEWAL)


def switches_renewal_off(request: Request) -> bool:
    flags = [value for _, value in request.by_role.get("renewal", ()) or request.by_role.get("switch", ())]
    return bool(flags) and not any(is_set(value) and value.lower() != "disabled" for value in flags)


def pay_was_pressed(action: Action) -> bool:
    label = action.control.label if action.control and action.control.role not in CHOICE_ROLES else ""
    return meaning_of(read_words(label)) in (Meaning.PAYS, Meaning.SUBSCRIBES)
