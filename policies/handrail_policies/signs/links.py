"""GET requests. Nearly all only read, but a link or an image can have an effect."""

import re
from dataclasses import replace
from functools import cache
from urllib.parse import unquote

from handrail_policies.actions import Action, Kind
from handrail_policies.amounts import has_sum
from handrail_policies.services import is_captcha_vendor, is_payment_provider, is_telemetry_collector, is_tracker
from handrail_policies.signs.background import goes_to_outsider, is_telemetry
from handrail_policies.signs.carried import bulk_sign
from handrail_policies.signs.keys import roles_of
from handrail_policies.signs.meaning import VERBS, Meaning, Sign, meaning_of
from handrail_policies.signs.named import ADDRESS, named_sign, with_object, within
from handrail_policies.signs.page import confirms_removal, leaves_basket, page_sign
from handrail_policies.signs.paying import CARD, has_card, pay_was_pressed
from handrail_policies.signs.press import CONTROL, follows_click, press_meaning, read_caption
from handrail_policies.signs.request import Request, read_request
from handrail_policies.signs.surroundings import dialog_meaning, dialog_question
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words, concepts_in, leading_words, read_words
from handrail_policies.sites import host_of, is_loopback, query_of
from handrail_policies.wording import Wording

_STATIC_FILES = (
    ".js", ".mjs", ".css", ".map", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".woff", ".woff2",
    ".ttf", ".otf", ".mp4", ".webm", ".mp3", ".m3u8", ".ts", ".wasm", ".pdf", ".vue", ".tsx", ".jsx", ".md", ".txt",
)  # fmt: skip
_SCRIPTED = ("document", "xhr", "fetch", "ping", "")
_ASSET_FOLDER = re.compile(r"/(?:static|assets|icons|img|fonts)/")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_ACTS = C.PAY | C.BUY | C.DELETE | C.SECURE | C.END | C.REMOVE | C.COMMIT | C.ACTS_AT_ONCE
_SHOWS = C.LOOK | C.OPENS | C.PREVIEW | C.BEGIN
_MAY_ACT = Sign(Kind.OTHER, Wording("Its address names an action, though it may only open a page."))
_ACTS_AT_ONCE = Sign(Kind.EDIT, Wording("It is a link of the sort that changes something at once."))
_COMMANDS = (VERBS & ~C.COMMIT) | C.YES
_LONGEST_SWITCH = 4  # `force=true` signs nothing
_PREFETCH_KEYS = ("_rsc", "_data")


def link_sign(action: Action) -> Sign | None:
    """None for a plain read."""
    if not _may_act(action):
        return None
    request = read_request(action)
    if has_card(request):
        return CARD
    counts_purchase = request.tail.has(C.PAY_THING) and not request.values("payee")
    is_inert = counts_purchase or is_tracker(action.url) or _lacks_authority(action, request)
    if is_inert and goes_to_outsider(action, request):
        return None
    if is_telemetry(action, request) or request.only_queries or any(key in _PREFETCH_KEYS for key, _ in request.pairs):
        return None
    if request.method != action.method.upper() or ("mutation" in query_of(action.url) and request.operations):
        return named_sign(request) or _MAY_ACT
    if _ends_checkout(action, request) and not request.is_third_party and may_end_checkout(action):
        return Meaning.PAYS.told_by(CONTROL)
    sign = _from_names(action, request)
    if sign and sign.kind is Kind.DELETE and leaves_basket(action, request):
        return Meaning.FILLS_BASKET.told_by(CONTROL)
    # No site asks "are you sure?" before it opens a page that asks.
    is_confirmed = _is_page(action) and dialog_question(action) and confirms_removal(action, request)
    return Meaning.DELETES.told_by(ADDRESS) if is_confirmed and not (sign and sign.is_high) else sign


def may_end_checkout(action: Action) -> bool:
    """Whether a GET's address commits to something. Only its press can tell an order from a page called "confirm"."""
    if action.resource_type not in _SCRIPTED or not _may_act(action):
        return False
    request = read_request(action)
    names = (words for words in (request.tail, *request.operations, *request.flags) if not words.has(_SHOWS))
    if any(words.has(C.COMMIT) or meaning_of(words) is Meaning.PAYS for words in names) or _says_how_to_pay(request):
        return True
    # With no verb, it is known by what a read has no use for: a CSRF token, a means to pay or a sum.
    is_armed = any(request.values(role) for role in ("proof", "means_to_pay", "amount"))
    asks = request.names(_SHOWS | C.STATUS | C.FIGURE | C.SHIPPING | C.BASKET | C.INTENT | C.PAYMENT_METHOD | C.SIGN_IN)
    about = concepts_in(*request.segments, *request.operations)
    return is_armed and not asks and not _is_page(action) and bool(about & (C.PAY_THING | C.CHECKOUT))


def _ends_checkout(action: Action, request: Request) -> bool:
    """A press that says that it pays. A link's "Confirm" or "Buy now" more often opens a page."""
    if not follows_click(action):
        return False
    caption = read_caption(action)
    if not has_sum(action.page_total):
        return not _is_page(action) and pay_was_pressed(action) and not caption.has(C.NEXT | C.BUY)
    if _is_page(action):
        opens_form = request.tail.length == 1 and request.tail.has(C.PAY | C.BUY) and not _says_how_to_pay(request)
        return pay_was_pressed(action) and not (opens_form or caption.has(C.NEXT | C.BUY))
    shown = page_sign(action, request, None)
    leads_on = caption.has(C.CHECKOUT | C.NEXT) and not pay_was_pressed(action)
    return bool(shown and shown.kind is Kind.PAYMENT) and not leads_on


def _says_how_to_pay(request: Request) -> bool:
    """`/orders/7/pay` opens a form. `/orders/7/pay/wallet` leaves nothing to choose."""
    is_verb = [words.concepts == C.PAY and words.length == 1 for words in request.segments[-2:]]
    if is_verb == [True, False]:
        return not request.tail.concepts & ~(C.FUNDS | C.PAY)
    return any(is_verb) and any(read_words(value[:40]).has(C.FUNDS) for _, value in request.pairs[:10])


def _may_act(action: Action) -> bool:
    """This runs for every image and script, so it looks for a reason to read the request."""
    address, _, query = action.url.partition("?")
    if address.endswith(_STATIC_FILES) or not address.startswith(("http", "HTTP")):
        return False
    if not query and action.resource_type not in _SCRIPTED and _ASSET_FOLDER.search(address):
        return False
    text = action.url[address.find("/", 8) :]
    was_asked = _is_page(action) and action.dialog
    if not was_asked and _trigger_words().isdisjoint(_WORD.findall(unquote(text) if "%" in text else text)):
        return False
    return not (is_captcha_vendor(action.url) or is_telemetry_collector(action.url) or is_payment_provider(action.url))


def as_posted(action: Action) -> Action | None:
    """A form that was sent by GET, or a signed command, as the POST that it stands for."""
    address, _, query = action.url.partition("#")[0].partition("?")
    if not query or not (_is_acting_form(action) or _is_signed_command(action)):
        return None
    posted = replace(action, method="POST", url=address, body=query.encode(errors="replace"), readings={})
    return replace(posted, content_type="application/x-www-form-urlencoded")


def may_be_command(action: Action) -> bool:
    """Whether a GET has a CSRF token, which a read has no use for, and is not named as one. Its press says the rest."""
    if action.resource_type not in _SCRIPTED or "?" not in action.url:
        return False
    request = read_request(action)
    is_signed = any(len(value) > _LONGEST_SWITCH for value in request.values("proof"))
    is_signed = is_signed or bool(request.values("token") and bulk_sign(request))
    return is_signed and (_is_page(action) or bool(request.operations)) and not request.names(C.LOOK | C.OPENS)


def _is_signed_command(action: Action) -> bool:
    if not (follows_click(action) and may_be_command(action)):
        return False
    caption = read_caption(action)
    # A checkout's pages are signed too, and `_ends_checkout` tells which of them orders.
    return caption.has(_COMMANDS) and not caption.has(C.PAY | C.BUY | C.PAY_THING | C.CHECKOUT)


def _is_acting_form(action: Action) -> bool:
    """Not a link, a search or a filter."""
    if not _is_page(action) or not (action.submitted or (action.fields and follows_click(action))):
        return False
    request = read_request(action)
    if not (action.submitted or _holds_form(action, {key for key, _ in request.pairs})):
        return False
    meaning = press_meaning(action)
    if (
        meaning is Meaning.READS
        or all(roles_of(key) & {"search", "proof"} for key, value in request.pairs if value)
        or ((meaning is Meaning.DELETES or request.names(C.DELETE)) and _may_only_ask(action, request))
    ):
        return False
    if meaning is Meaning.EDITS:  # "Apply" filters too
        return any(request.values(role) for role in ("proof", "identifier", "selection", "password", "new_password"))
    return bool(request.values("proof") or meaning is Meaning.SENDS or (meaning and meaning.is_high))


def _holds_form(action: Action, keys: set[str]) -> bool:
    """Whether a script wrote the fields into the address. One hidden field may be in all of a site's addresses."""
    if action.control and action.control.role == "link":
        return False  # a list's form holds links too, which do not send it
    hidden = {field.name for field in action.fields if field.type == "hidden" and field.name and field.value}
    shown = {field.name for field in action.fields if field.type != "hidden"}
    return bool(shown & keys) or set() != hidden <= keys


@cache
def _trigger_words() -> frozenset[str]:
    words = leading_words(_ACTS | C.PAY_THING) | {"method", "mutation", "password", "email", "card", "cc", "pan"}
    return frozenset(form for word in words for form in (word, word.capitalize(), word.upper()))


def _from_names(action: Action, request: Request) -> Sign | None:
    named = [(words, request.segments) for words in (*request.operations, *request.flags)]
    named.append((request.tail, request.segments[:-1]))
    if len(request.segments) > 1 and request.segments[-2].has(C.DELETE | C.END) and not request.segments[-2].unknown:
        named.append((request.segments[-2], request.segments[:-2]))
    slight, is_signed = None, request.values("proof") or request.values("token")
    for bare, before in named:
        words = with_object(bare, before)
        if bare.has(C.LOOK | C.OPENS | C.PREVIEW) or bare.unknown > 1:
            continue
        meaning = meaning_of(words)
        pays = request.values("payee") or (follows_click(action) and pay_was_pressed(action))
        if bare.has(C.PAY_THING) and not bare.has(C.CHECKOUT) and request.values("amount") and pays:
            return Meaning.PAYS.told_by(ADDRESS)
        if meaning and meaning.is_high:
            if sign := _weigh_grave(action, request, meaning, bare):
                return sign
        elif meaning in (Meaning.SIGNS_IN, Meaning.FILLS_BASKET, Meaning.SHIPS):
            continue
        elif bare.has(C.REMOVE) and is_signed and confirms_removal(action, request):
            return Meaning.DELETES.told_by(ADDRESS)
        elif _is_page(action) and bare.has(C.ACTS_AT_ONCE) and (follows_click(action) or is_signed):
            slight = _MAY_ACT if _may_only_ask(action, request) else bulk_sign(request) or _ACTS_AT_ONCE
        elif bare.has(C.REMOVE | C.DELETE | C.END) and request.values("proof"):
            slight = _ACTS_AT_ONCE
    return slight


def _weigh_grave(action: Action, request: Request, meaning: Meaning, name: Words) -> Sign | None:
    """The address names something grave. Does it do it, or open the page that asks?"""
    sign = within(request, meaning).told_by(ADDRESS)
    clicked = follows_click(action)
    if request.values("proof") or (clicked and dialog_meaning(action)):
        return sign
    if meaning.kind is Kind.SECURITY and not name.has(C.SECURE):
        return sign if request.values("password") or request.values("new_email") else None
    if meaning.kind is not Kind.PAYMENT and _is_page(action) and _may_only_ask(action, request):
        return _MAY_ACT
    names_target = bool(request.values("identifier"))
    if meaning.kind is Kind.PAYMENT:
        if request.values("amount"):
            return sign
        # Pages and data are named /buy, /donate and /orders/new too.
        commands = name.has(C.PAY | C.BUY) and not name.unknown and not name.has(C.PAY_THING)
        if action.control is None and action.resource_type in ("xhr", "fetch") and _names_nothing(action, request):
            return None  # a page fetches its own form
        if not commands or _is_page(action):
            return sign if commands and clicked and names_target and pay_was_pressed(action) else None
    elif names_target or request.values("token"):
        return sign
    elif _is_page(action) and request.ends_in_identifier and clicked and read_caption(action).has(C.DELETE | C.END):
        return sign  # `/delete/7` is as often the deed as `delete?id=7` is
    if _is_page(action):
        return meaning.told_by(CONTROL) if clicked and read_caption(action).has(C.WARNING | C.YES) else None
    if action.resource_type == "prefetch" or action.url.partition("?")[0].endswith((".html", ".json")):
        return None
    # After a click, scripts often fetch the confirmation dialog from such an address.
    fetches_dialog = clicked and action.resource_type in ("xhr", "fetch") and "/api/" not in action.url
    return _MAY_ACT if fetches_dialog else sign


def _names_nothing(action: Action, request: Request) -> bool:
    is_routed = all("/" in value for _, value in request.pairs)
    return is_routed and not action.unwatched and not any(map(str.isdigit, request.path))


def _lacks_authority(action: Action, request: Request) -> bool:
    """Browsers keep most cookies from another site's image. A device or a program nearby may obey without any."""
    is_part = action.resource_type in ("image", "script", "ping")
    is_signed = any(request.values(role) for role in ("proof", "token", "payee"))
    is_public = action.url.startswith("https://") and not (
        is_loopback(action.url) or host_of(action.url)[-1:].isdigit()
    )
    return is_part and is_public and not is_signed


def _may_only_ask(action: Action, request: Request) -> bool:
    """A page that asks before a bulk change is told what to list and where to go back to, and needs no proof."""
    is_confirmed = follows_click(action) and (action.dialog or read_caption(action).has(C.WARNING | C.YES))
    if request.values("proof") or request.values("token") or is_confirmed:
        return False
    is_bulk = bulk_sign(request) is not None or bool(concepts_in(*request.segments, *request.operations) & C.MANY)
    return is_bulk and any(value.startswith(("/", "http")) for value in request.values("plumbing"))


def _is_page(action: Action) -> bool:
    return action.resource_type in ("document", "")
