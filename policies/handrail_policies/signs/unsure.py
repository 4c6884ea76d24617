"""A write that nothing places, or a press that cannot be read, with money or a warning in view."""

import re

from handrail_policies import order_words
from handrail_policies.actions import Action, Kind
from handrail_policies.amounts import has_sum
from handrail_policies.services import is_payment_provider
from handrail_policies.signs.keys import is_in_list, last_name, roles_of
from handrail_policies.signs.meaning import VERBS, Sign, meaning_of
from handrail_policies.signs.page import UNSURE
from handrail_policies.signs.paying import is_bank_account
from handrail_policies.signs.press import follows_click, pressed_a_button, pressed_caption, read_caption
from handrail_policies.signs.request import Request
from handrail_policies.signs.routes import route_of
from handrail_policies.signs.surroundings import GENERIC, dialog_question, holds_card, names_price, names_running_price
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words, concepts_in, is_in_known_language, read_name, read_words

_MONEY = C.PAY | C.BUY | C.PAY_THING | C.CHECKOUT | C.SUBSCRIPTION
_TAKES = GENERIC & ~C.SAVE | C.OBTAIN | C.PLAN | C.TIER | C.SUBSCRIBE | C.SIGN_UP
_OF_ANY_FRAMEWORK = C.CREATE | C.CHANGE | C.SAVE | C.OPENS | C.ACTS_AT_ONCE | C.MESSAGE  # `update`, `Default.aspx`
_CHARGES = frozenset({"amount", "price", "handed_token", "means_to_pay"})
_WORD = re.compile(r"[^\W\d]{4}")
_ID_KEY = re.compile(r"(?:\b|_)id(?:[A-Z_]|$)|Id$")
_SUM = re.compile(r"\d[\d.,]{0,12}[.,]\d\d")


def unsure_sign(action: Action, request: Request, placed: Sign | None) -> Sign | None:
    """For a write that no caption places. `placed` is what the request says by itself."""
    caption = read_caption(action)
    if caption.has(C.DISMISS):
        return None
    is_unread = follows_click(action) and (_is_foreign(action, caption) or _asks_in_unknown_language(action))
    trades = _trades(request)
    if placed and not (trades and placed.kind is Kind.MESSAGE) and not (is_unread and _is_vague(placed, request)):
        return None
    if action.control is not None and action.control.consequential:
        return UNSURE
    if not placed and follows_click(action) and _site_thinks_it_grave(action):
        return UNSURE
    # A provider's script talks to it all through a checkout. To charge with no press, it must say how much or how.
    if action.control is None and is_payment_provider(action.url) and not _CHARGES & request.by_role.keys():
        return None
    in_view = trades or _page_shows_stakes(action) or _confirms_by_password(action, request)
    if follows_click(action) and not in_view:
        in_view = _press_shows_stakes(action) or (not placed and _is_about_money(action, request, caption))
    return UNSURE if in_view and pressed_a_button(action) else None


def _site_thinks_it_grave(action: Action) -> bool:
    """It draws the control so, or asks "are you sure?" of something that has no ordinary name."""
    asked = read_words("" if action.fields else dialog_question(action))
    is_doubted = asked.has(C.YES) and meaning_of(asked) is None
    return is_doubted or bool(action.control and action.control.look)


def fits_an_order(action: Action, request: Request, placed: Sign, *, is_named: bool) -> bool:
    """Beside a total, a note or an address may be a part of the order, and "create" or PUT says nothing against one."""
    caption = read_caption(action)
    if not (follows_click(action) and caption.length and has_sum(action.page_total)):
        return False
    if placed.kind is Kind.MESSAGE and not is_named:
        return not caption.has(C.MESSAGE)
    confirms = caption.has(C.COMMIT | C.CHECKOUT) and not caption.concepts & ~(C.COMMIT | C.CHECKOUT | C.YES)
    has_no_object = not concepts_in(*request.segments[-2:], *request.operations) & ~_OF_ANY_FRAMEWORK
    is_weak = placed.kind is Kind.EDIT or (placed.kind is Kind.SHIPPING_ADDRESS and not is_named)
    is_weak = is_weak or (placed.kind is Kind.MESSAGE and not request.values("message_text"))
    return confirms and not caption.unknown and is_weak and has_no_object


def may_order_basket(action: Action) -> bool:
    """On a basket's own page, most presses change a line or hand in the one code that was typed."""
    caption = pressed_caption(action)
    if sum(field.changed for field in action.fields[:200]) == 1 or caption.has(C.CHECKOUT | C.BUY | C.NEXT):
        return False
    return caption.has(C.COMMIT) or _is_foreign(action, caption)


def _cannot_read(action: Action, caption: Words) -> bool:
    if action.control is None or not caption.unknown or caption.has(VERBS | C.NEXT | C.YES):
        return False
    return not caption.concepts or not is_in_known_language(action.control.label)


def _is_foreign(action: Action, caption: Words) -> bool:
    """On a page whose total can be read, a plain word that no list has is the name of a choice, such as "Express"."""
    label = action.control.label if action.control else ""
    is_known_page = bool(_WORD.search(action.page_total)) and is_in_known_language(action.page_total)
    return _cannot_read(action, caption) and not (is_in_known_language(label) or (is_known_page and label.isascii()))


def _asks_in_unknown_language(action: Action) -> bool:
    return bool(asked := dialog_question(action)) and not is_in_known_language(asked)


def _is_vague(placed: Sign, request: Request) -> bool:
    """An order may be a PUT, or go to a basket's or a checkout's address. A search or a new quantity is no order."""
    if placed.kind is Kind.BASKET:
        return not request.names(C.BASKET | C.WISH_LIST | VERBS) and not {"count", "item"} & request.by_role.keys()
    if placed.kind is Kind.MESSAGE:
        return not request.values("message_text")
    return placed.kind in (Kind.EDIT, Kind.PREVIEW, Kind.SHIPPING_ADDRESS) and not request.names(C.LOOK | C.LIGHT)


def _page_shows_stakes(action: Action) -> bool:
    has_field = any(each.autocomplete == "cc-number" or "sealed_card" in roles_of(each.name) for each in action.fields)
    warns = not action.fields and read_words(action.dialog[:300]).has(C.DELETE | C.WARNING | C.FINAL)
    return warns or has_field or holds_card(action) or names_price(action.page_total)


def _press_shows_stakes(action: Action) -> bool:
    """A price on the control or in its dialog, or a question that may be a warning."""
    # A link or a long caption with a price is a product's tile.
    is_button = action.control is not None and action.control.role != "link" and read_caption(action).length <= 6
    texts = (action.control.label if action.control and is_button else "", "" if action.fields else action.dialog[:300])
    has_price = any(map(names_price, texts)) or any(map(names_running_price, action.headings[:3]))
    # A language with no list may have a currency's sign that is unknown too.
    has_total = has_sum(action.page_total) and not is_in_known_language(action.page_total)
    return has_price or has_total or _asks_in_unknown_language(action)


def _trades(request: Request) -> bool:
    """A price and a quantity, with no text: an order, a sale or a paid gift, though it be named `sendGift`."""
    return _carries_sum(request, "price") and bool(request.values("count")) and not _edits(request)


def spending_sign(action: Action, request: Request) -> Sign | None:
    """A press creates or obtains something, and its request says what with: a saved card, or a sum."""
    if request.place & (C.BASKET | C.CHECKOUT | C.PAYMENT_METHOD):
        return None
    caption = read_caption(action)
    if pressed_a_button(action) and (_sets_only_a_sum(request) or _confirms_money(request, caption)):
        return UNSURE
    if pressed_a_button(action) and names_price(action.page_total) and _enrols(request, caption):
        return UNSURE
    changes_order = (caption.has(C.CHANGE) and caption.has(C.PAY_THING)) or _updates_order(request)
    if pressed_a_button(action) and changes_order and _carries_sum(request, "price"):
        return UNSURE  # a new limit for an order that stands
    if request.method != "POST":
        return None
    if _offers(request, caption):
        return UNSURE
    is_priced = _carries_sum(request, "amount") or _carries_sum(request, "price") or request.place & C.PAY_THING
    obtains = caption.first & C.OBTAIN and not caption.has(C.NEXT) and is_priced
    is_paid_for = request.names(C.CREATE) and request.values("means_to_pay")
    return UNSURE if obtains or is_paid_for or _sends_to_account(request) or _spends_coins(request) else None


def takes_offer(action: Action) -> bool:
    """A button in a card with a price. In a shop it leads to a checkout, but a plan or a request is paid at once."""
    control, caption = action.control, read_caption(action)
    if control is None or control.role not in ("button", "switch") or not has_sum(action.row):
        return False
    if caption.concepts & ~_TAKES or not 0 < caption.length <= 4:
        return False
    agrees = caption.length == 1 and caption.has(C.YES | C.COMMIT) and not caption.has(C.NEXT | C.BEGIN)
    return agrees or bool(caption.first & C.OBTAIN or order_words.words("period").search(action.row))


def _offers(request: Request, caption: Words) -> bool:
    """What is sent with a price and no text is no message."""
    return bool(caption.first & C.COMMIT) and _carries_sum(request, "price") and not _edits(request)


def _confirms_by_password(action: Action, request: Request) -> bool:
    """A site that wants the password again, and no name, before it does something, thinks that grave itself."""
    is_asked_again = request.values("password") and not request.values("identity") and request.other_keys("password")
    return bool(is_asked_again) and C.COMMIT | C.YES in pressed_caption(action).concepts


def _enrols(request: Request, caption: Words) -> bool:
    """To "register" with no password opens no account, and a newsletter asks for little more than an address."""
    named = concepts_in(caption, request.tail, *request.operations)
    is_for_account = request.values("password") or named & (C.ACCOUNT | C.LIGHT)
    return bool(named & C.SIGN_UP) and not is_for_account and len(request.other_keys("email")) > 1


def _updates_order(request: Request) -> bool:
    return request.method in ("PUT", "PATCH") and request.tail.concepts == C.PAY_THING


def _sets_only_a_sum(request: Request) -> bool:
    """A bid or a tip is saved like any other value."""
    said = [key for key, _ in request.body.pairs if not roles_of(key) & {"proof", "identifier"}]
    besides = {last_name(key).lower() for key in said if "amount" not in roles_of(key)}
    is_money = besides == {"currency"} or (not besides and any(map(_SUM.fullmatch, request.values("amount"))))
    return is_money and _carries_sum(request, "amount") and not request.place & (C.LIGHT | C.SETTINGS)


def _confirms_money(request: Request, caption: Words) -> bool:
    """A bank may "save" a transfer at the press that confirms it."""
    if caption.length != 1 or C.COMMIT | C.YES not in caption.concepts or _edits(request):
        return False
    is_new_one = request.tail.concepts == C.CREATE and concepts_in(*request.segments[-3:]) & C.PAY_THING
    keys = (read_name(last_name(key)) for key, value in request.body.pairs[:20] if value and _ID_KEY.search(key))
    return bool(request.names(C.PAY_THING) or is_new_one or concepts_in(*keys) & C.PAY_THING)


def _sends_to_account(request: Request) -> bool:
    """An IBAN and a sum, whatever their keys are called."""
    values = [value for _, value in request.pairs[:200]]
    return any(map(is_bank_account, values)) and any(map(_SUM.fullmatch, values))


def _spends_coins(request: Request) -> bool:
    """A site's own money, whatever the press is called."""
    return any(
        read_name(last_name(key)).has(C.FUNDS) and value.strip("0").isdecimal()
        for key, value in request.by_role.get("price", ())
    )


def _is_about_money(action: Action, request: Request, caption: Words) -> bool:
    """Programs name money in English, whatever language their pages speak and whatever a brand calls paying."""
    if action.resource_type == "ping" or caption.has(C.NEXT) or request.is_third_party:
        return False
    has_account = any(is_bank_account(value) for _, value in request.pairs)
    has_figure = _carries_sum(request, "price") or _carries_sum(request, "amount")
    if request.values("means_to_pay") or ((has_figure or has_account) and not _edits(request)):
        return True
    if caption.has(C.COMMIT | C.YES) or request.names(C.COMMIT):
        return bool(request.place & _MONEY)
    page = read_name(route_of(action.page_url)[-120:]).concepts
    return _cannot_read(action, caption) and bool(request.place & _MONEY or page & (C.CHECKOUT | C.PAY))


def _carries_sum(request: Request, role: str) -> bool:
    return any(re.search("[1-9]", value) and not is_in_list(key) for key, value in request.by_role.get(role, ()))


def _edits(request: Request) -> bool:
    return request.method != "POST" or bool(request.values("title") or request.values("message_text"))
