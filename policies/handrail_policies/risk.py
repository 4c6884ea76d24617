"""How risky an action is, and why. The request is weighed first; its page can raise that, and never excuse it."""

import re
from dataclasses import replace

from handrail_policies.actions import Action, Amount, Effect, Judgement, Kind, Risk
from handrail_policies.amounts import has_sum, read_amount
from handrail_policies.bodies import Trouble
from handrail_policies.checkouts import at_plain_address, does_something_else, has_further_step
from handrail_policies.policy import DEFAULT_POLICY
from handrail_policies.request_amounts import find_amount
from handrail_policies.services import is_captcha_vendor, is_payment_provider, is_telemetry_collector
from handrail_policies.signs.background import (
    clears_session,
    ends_session,
    goes_to_outsider,
    is_aside,
    is_bot_check,
    is_routine,
    is_telemetry,
    only_listens,
    renews_session,
)
from handrail_policies.signs.carried import grave_sign, lists_one_thing, only_looks_up, plain_sign
from handrail_policies.signs.changes import only_rewords
from handrail_policies.signs.links import as_posted, link_sign
from handrail_policies.signs.meaning import VERBS, Meaning, Sign
from handrail_policies.signs.named import OPERATION, named_sign
from handrail_policies.signs.page import UNSURE, backs_out, leaves_basket, page_sign
from handrail_policies.signs.paying import CARD, CARRIED, has_card, last_step_sign, other_use_of_name, preparing_sign
from handrail_policies.signs.press import (
    CONTROL,
    follows_click,
    press_meaning,
    pressed_a_button,
    pressed_caption,
    read_caption,
)
from handrail_policies.signs.reading import ASKS_AFTER, redraws, surely_reads
from handrail_policies.signs.request import Request, read_request
from handrail_policies.signs.routes import is_pages_own, without_path
from handrail_policies.signs.unsure import fits_an_order, may_order_basket, spending_sign, takes_offer, unsure_sign
from handrail_policies.signs.vocabulary import Concept
from handrail_policies.wording import Wording

_RISKS = DEFAULT_POLICY.risks
_READING_METHODS = frozenset({"GET", "HEAD"})
_SAFE_METHODS = frozenset({"OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY"})  # by their standards
_BEFORE_PAYING = (Kind.BASKET, Kind.READ, Kind.SHIPPING_ADDRESS)
_TAKES_AWAY = Concept.DELETE | Concept.REMOVE
_SLIGHT = (*_BEFORE_PAYING, Kind.PREVIEW, Kind.SIGN_IN)
# Where addresses are numbered, as in `selectList05013.do`, their words are the same for all.
_SERIAL_NAME = re.compile(r"[a-z]\d{4}[^/]*$")
_SMALL_FRAME_BYTES = 16  # a socket's binary heartbeat

_PLAIN_READ = Judgement(_RISKS[Kind.READ], Kind.READ, Wording("It only reads."))
EARLIER_STEP = Sign(Kind.PREVIEW, Wording("It is a step of a checkout, and the page shows that it is not the last."))
_QUERY = Sign(Kind.READ, Wording("It is a GraphQL query, which only reads."))
_CAPTCHA = Sign(Kind.BACKGROUND, Wording("It is a CAPTCHA's own traffic."))
_TELEMETRY = Sign(Kind.BACKGROUND, Wording("It reports usage or errors."))
_OUTSIDER = Sign(Kind.BACKGROUND, Wording("The page sent it to another company, and it shows no sign of risk."))
_SUGGESTION = Sign(Kind.READ, Wording("It asks for a suggestion, and sets nothing."))
_ROUTINE = Sign(Kind.BACKGROUND, Wording("It is autosave, polling or the like."))
_BACKGROUND = Sign(Kind.BACKGROUND, Wording("The page sent it by itself, and it shows no sign of risk."))
_PROVIDER = Sign(Kind.PAYMENT, Wording("It writes to a payment provider."))
_UPLOAD = Sign(Kind.EDIT, Wording("It uploads a file."))
_KEY_PRESS = Sign(Kind.EDIT, Wording("It erases characters in a text that is being edited."))
_UNPLACED = Sign(Kind.OTHER, Wording("It may change something, and Handrail cannot tell what."))
_UNWATCHED = Sign(Kind.OTHER, Wording("It may change something, and Handrail cannot see the page that sent it."))
_BLIND = Sign(
    Kind.UNREADABLE,
    Wording("The request does not say what it does, and the extension could not show what was clicked."),
)
_OPAQUE = Sign(Kind.OTHER, Wording("The page sent it by itself, in a form that Handrail cannot read."))
_SAID: dict[Effect | None, Wording] = {
    "edit": Wording("The agent says that it changes something."),
    "message": Wording("The agent says that it sends a message."),
    "payment": Wording("The agent says that it pays or orders."),
    "delete": Wording("The agent says that it deletes something."),
    "security": Wording("The agent says that it changes sign-in details or access."),
}
_UNREADABLE = {
    Trouble.PARTIAL: Wording("Only part of what it sends can be read."),
    Trouble.OVERSIZED: Wording("What it sends is too large or too deeply nested to check."),
    Trouble.BINARY: Wording("What it sends is in a form that Handrail cannot read."),
}


def judge(action: Action) -> Judgement:
    judgement = _judge(action)
    if action.resource_type in ("fetch", "xhr") and action.writes and is_pages_own(action):
        judgement = _as_call(action, judgement)
    if judgement.kind is Kind.PAYMENT or judgement.unsure:
        judgement = _as_earlier_step(action) or judgement
    declared = _declared(action, judgement)
    return _conclude(action, read_request(action), declared) if declared else judgement


def _as_call(action: Action, judged: Judgement) -> Judgement:
    """A script's write to its page's own address, as a server action is. That address names the page, not the deed."""
    if action.unwatched or judged.kind in (Kind.PAYMENT, Kind.SHIPPING_ADDRESS):
        return judged  # a checkout's steps have their own rule
    found = _judge(plain := without_path(action))
    if judged.risk is Risk.HIGH:
        only_loads = action.call and (not follows_click(action) or press_meaning(action) is Meaning.READS)
        return found if only_loads else judged
    if found.risk is not Risk.HIGH:
        return judged
    match judged.kind:
        case Kind.BASKET:
            stands = (found.kind is Kind.PAYMENT or found.unsure) and may_order_basket(action)
        case Kind.SIGN_IN | Kind.OTHER:  # there, a password is typed twice, and a total may stand beside it
            stands = not found.unsure and _judge(replace(plain, spent=True)).risk is not Risk.HIGH
        case _:
            stands = True
    return found if stands else judged


def _as_earlier_step(action: Action) -> Judgement | None:
    if (plain := at_plain_address(action)) is None:
        return None
    if (
        has_further_step(action)
        and _judge(replace(plain, control=None, page_total="", fields=())).risk is not Risk.HIGH
    ):
        return _conclude(action, None, EARLIER_STEP)
    if not does_something_else(action) or (found := _judge(plain)).risk is Risk.HIGH:
        return None
    return found if found.kind in (Kind.BACKGROUND, Kind.BASKET) else _conclude(action, None, EARLIER_STEP)


def _declared(action: Action, judged: Judgement) -> Sign | None:
    """What the agent says that its act does, where that is graver. It says nothing of a page's own traffic."""
    if action.effect not in _SAID or action.spent or action.chatter or action.method.upper() in _SAFE_METHODS:
        return None
    said = Sign(Kind(str(action.effect)), _SAID[action.effect])
    risk = _RISKS[said.kind]
    if not risk.exceeds(judged.risk) and (risk is not judged.risk or judged.kind not in (Kind.OTHER, Kind.UNREADABLE)):
        return None
    if action.method.upper() in _READING_METHODS:
        # A bare address opens the page that asks, and the act stays open for what that page sends.
        may_act = action.resource_type in ("document", "") and ("?" in action.url or judged.kind is not Kind.READ)
        return said if said.is_high and may_act and not action.in_frame else None
    if judged.kind is Kind.BACKGROUND:
        return said if judged.reason == _BACKGROUND.reason else None
    if judged.kind in (Kind.READ, Kind.SIGN_IN) and action.resource_type in ("fetch", "xhr", "ping"):
        named = _named(action, request := read_request(action))
        return None if named and named.kind is judged.kind and not request.values("password") else said
    return said


def _judge(action: Action) -> Judgement:
    method = action.method.upper()
    if method in _SAFE_METHODS:
        return _PLAIN_READ
    if method in _READING_METHODS:
        return _judge_get(action)
    if is_captcha_vendor(action.url) and action.resource_type != "document" and method != "DELETE":
        return _conclude(action, None, _CAPTCHA)
    if is_telemetry_collector(action.url) and method in ("POST", "SEND") and not action.unwatched:
        return _conclude(action, None, _TELEMETRY)
    request = read_request(action)
    return _conclude(action, request, _weigh(action, request))


def _judge_get(action: Action) -> Judgement:
    sign = link_sign(action)
    if not (sign and sign.is_high) and (posted := as_posted(action)) and (found := judge(posted)).risk is not Risk.LOW:
        return found
    return _PLAIN_READ if sign is None else _conclude(action, read_request(action), sign)


def _weigh(action: Action, request: Request) -> Sign:
    """First what the request says by itself, then whether it is the page's own traffic, then what was clicked."""
    navigates = action.resource_type == "document"
    reports = not navigates and is_telemetry(action, request)
    named = None if reports else _named(action, request)
    # A shop's own preview may repeat the card that its next step will charge.
    previews = named and named.kind is Kind.PREVIEW and not request.is_third_party
    if has_card(request) and (not previews or is_payment_provider(action.url)):
        return CARD
    if reports:
        return _TELEMETRY
    if not navigates and renews_session(action, request):
        return _ROUTINE
    outsider = goes_to_outsider(action, request)
    # A tracker hears of every purchase, but is not told to delete what was just clicked.
    deletes = named and named.kind is Kind.DELETE and pressed_caption(action).has(Concept.DELETE)
    if outsider and only_listens(action, request, named) and not deletes:
        return _OUTSIDER
    if named and named.is_high:
        return named
    is_pressed_away = request.method == "DELETE" and pressed_caption(action).has(_TAKES_AWAY)
    routine = not (navigates or is_pressed_away or request.body.files) and is_routine(request)
    if grave := grave_sign(action, request, named, describes=outsider or routine or action.chatter):
        return _as_order(action, request, grave) or grave
    if outsider:
        return named if named and named.kind is Kind.MESSAGE and request.values("message_text") else _OUTSIDER
    if request.trouble:
        return _weigh_unreadable(action, request.trouble)
    if routine or is_aside(action, request):
        return _ROUTINE
    return _CAPTCHA if not navigates and is_bot_check(action, request) else _weigh_click(action, request, named)


def _as_order(action: Action, request: Request, grave: Sign) -> Sign | None:
    """Beside a total, a list of things may be the basket's lines."""
    if not (grave.kind is Kind.BULK and follows_click(action) and has_sum(action.page_total)):
        return None
    shown = page_sign(action, request, None) or UNSURE
    return shown if shown.kind is Kind.PAYMENT or shown.unsure else None


def _named(action: Action, request: Request) -> Sign | None:
    path_is_grave = request.method == "DELETE" or request.tail.has(Concept.DELETE | Concept.PAY | Concept.PAY_THING)
    if request.only_queries and not path_is_grave:
        return _QUERY
    if request.names(Concept.SUGGESTS) and len(request.pairs) < 2 and not request.place & Concept.ACCOUNT:
        return _SUGGESTION
    named = preparing_sign(action, request) or named_sign(request)
    if not (named and named.is_high) and redraws(request):
        return ASKS_AFTER
    return named and _in_context(action, request, named)


def _in_context(action: Action, request: Request, named: Sign) -> Sign | None:
    """The press, or what is carried, may show that a name is used in another sense."""
    match named.kind:
        case Kind.PAYMENT if _only_previews(action, request):
            return Meaning.PREVIEWS.told_by(OPERATION)
        case Kind.PAYMENT:
            return other_use_of_name(action, request) or named
        case Kind.DELETE if _erases_text(action, request):
            return _KEY_PRESS
        case Kind.DELETE if leaves_basket(action, request):
            return Meaning.FILLS_BASKET.told_by(CONTROL)
        case Kind.DELETE if clears_session(action, request):
            return None
        case Kind.DELETE if backs_out(action, request):
            return Meaning.PREVIEWS.told_by(CONTROL)
        case Kind.SECURITY if ends_session(action, request):
            return Meaning.SIGNS_IN.told_by(CONTROL)
        case Kind.SECURITY if request.names(Concept.END) and press_meaning(action) is Meaning.CANCELS:
            return Meaning.CANCELS.told_by(CONTROL)  # a membership may be a plan too
        case Kind.SECURITY if request.tail.concepts == Concept.ACCESS and only_rewords(action):
            return Meaning.EDITS.told_by(CARRIED)  # a note on a member
        case Kind.SECURITY if is_payment_provider(action.url):
            # The token that a shop's page asks of a provider is no key to an account.
            return named if is_payment_provider(action.tab_url or action.page_url or action.url) else None
        case Kind.BULK if only_looks_up(action, request) or lists_one_thing(request):
            return None
        case Kind.EDIT if _both_delete(action, request):
            return Meaning.DELETES.told_by(CONTROL)
        case Kind.READ:
            # A list's form posts its bulk actions back to the list.
            acts_on_page = action.resource_type == "document" and pressed_caption(action).has(VERBS)
            return None if acts_on_page or _SERIAL_NAME.search(request.path) else named
    return named


def _both_delete(action: Action, request: Request) -> bool:
    """A like or a label is taken off. What both the press and the request call deleted, such as a draft, is gone."""
    caption = pressed_caption(action)
    is_deed = request.method == "DELETE" or request.names(Concept.DELETE)
    return is_deed and caption.has(Concept.DELETE) and not caption.has(Concept.LOOK | Concept.LIGHT)


def _only_previews(action: Action, request: Request) -> bool:
    """The order's own address may rehearse it. Both the request and the press must say so."""
    is_pressed = press_meaning(action) is Meaning.PREVIEWS and pressed_caption(action).has(Concept.PREVIEW)
    return is_pressed and bool(request.values("preview"))


def _erases_text(action: Action, request: Request) -> bool:
    is_bare = all(words.length == 1 for words in request.operations) and not request.tail.has(Concept.DELETE)
    has_place = any(value.isdecimal() for _, value in request.by_role.get("text_place", ()))
    pressed = pressed_caption(action).has(Concept.DELETE)
    return action.method == "SEND" and is_bare and has_place and not pressed


def _is_caused(action: Action) -> bool:
    return follows_click(action) or action.unwatched or (action.resource_type == "document" and not action.in_frame)


def _weigh_click(action: Action, request: Request, named: Sign | None) -> Sign:
    clicked, caused = follows_click(action), _is_caused(action)
    placed = named or plain_sign(action, request)
    if placed and fits_an_order(action, request, placed, is_named=named is not None):
        placed = None
    # Pages read and report on every click. A caption says nothing about those requests.
    reads = surely_reads(action, request, placed)
    incidental = action.resource_type == "ping" or (reads and action.resource_type != "document")
    shown = page_sign(action, request, placed) if clicked and not (incidental and placed) else None
    if shown and shown.is_high and not (incidental and "telemetry" in request.by_role):
        return shown
    is_slight = any(sign and sign.kind in _SLIGHT for sign in (placed, shown))
    if clicked and not (incidental or is_slight) and (spends := spending_sign(action, request)):
        return spends
    if clicked and not (incidental or placed) and takes_offer(action):
        return UNSURE
    if not named and not action.chatter and (last := last_step_sign(action, request)):
        return last
    pressed = caused and pressed_a_button(action) and not (shown and shown.kind in _BEFORE_PAYING)
    pressed = pressed and not _only_advertises(action, request)
    if pressed and not placed and is_payment_provider(action.url) and not request.tail.has(Concept.TELEMETRY):
        return _PROVIDER
    is_in_view = action.control is None and (action.page_total or action.dialog or action.fields)
    if is_in_view and not (action.chatter or incidental) and (unsure := unsure_sign(action, request, placed)):
        return unsure
    if not action.unwatched and (not caused or (incidental and not placed)):
        stands = placed and not action.chatter and _stands_without_click(placed, request, named=named is not None)
        return placed if placed and stands else _BACKGROUND
    if request.body.files and (placed is None or _RISKS[placed.kind] is _RISKS[Kind.READ]):
        return _UPLOAD
    if clicked and not shown and (unsure := unsure_sign(action, request, placed)):
        return unsure
    if placed and placed.kind is Kind.READ and not reads and action.unwatched:
        placed = None
    return _settle(placed, shown, request) or (_BLIND if action.unwatched else _UNPLACED)


def _only_advertises(action: Action, request: Request) -> bool:
    """On a product's page, a provider is asked what to say of instalments whenever a size or a colour is chosen."""
    caption, keys = read_caption(action), request.by_role.keys()
    is_choice = caption.length > 0 and not caption.concepts and not (action.page_total or action.dialog)
    return is_choice and request.is_third_party and "amount" in keys and not {"handed_token", "means_to_pay"} & keys


def _weigh_unreadable(action: Action, trouble: Trouble) -> Sign:
    caused = _is_caused(action)
    if action.method.upper() == "SEND" and trouble is Trouble.BINARY and len(action.body) <= _SMALL_FRAME_BYTES:
        return _OPAQUE if caused else _BACKGROUND
    if caused:
        return Sign(Kind.UNREADABLE, _UNREADABLE[trouble])
    # Many pages stream binary by themselves. Few send what is cut off or huge, and that can hide anything.
    if trouble is Trouble.BINARY or (action.resource_type == "ping" and trouble is Trouble.PARTIAL):
        return _OPAQUE
    return Sign(Kind.UNREADABLE, _UNREADABLE[trouble])


def _stands_without_click(placed: Sign, request: Request, *, named: bool) -> bool:
    """A script or the Enter key can send a message or change a profile. Other edits with no click are autosave."""
    if placed.kind is Kind.MESSAGE:
        return named and request.method in ("POST", "SEND") and bool(request.values("message_text"))
    if placed.kind is Kind.EDIT:
        return request.method == "DELETE" or request.tail.has(Concept.ACCOUNT)
    if placed.kind is Kind.SIGN_IN and request.method == "SEND":  # a socket shows its token on every page
        return any(request.values(role) for role in ("password", "identity", "sign_in_code"))
    return True


def _settle(placed: Sign | None, shown: Sign | None, request: Request) -> Sign | None:
    """Between low and medium: the graver of the two, but a bare "Save" adds nothing to a request that is placed."""
    if placed is None:
        return shown if shown and (shown.kind is not Kind.READ or request.method not in ("PUT", "PATCH")) else None
    if shown and shown.kind is Kind.MESSAGE and placed.kind in (Kind.EDIT, Kind.READ):
        return shown
    if shown and shown.kind is Kind.EDIT and placed.kind is Kind.READ:
        return placed if request.names(Concept.REFRESH) and "since" in request.by_role else shown  # a poll fell due
    return placed


def _conclude(action: Action, request: Request | None, sign: Sign) -> Judgement:
    if action.unwatched and sign in (_TELEMETRY, _ROUTINE, _OUTSIDER):
        sign = _UNWATCHED
    amount = _amount(action, request) if request and sign.kind is Kind.PAYMENT else None
    by_itself = sign.kind is Kind.BACKGROUND or (sign is _OPAQUE and not (follows_click(action) or action.unwatched))
    return Judgement(_RISKS[sign.kind], sign.kind, sign.reason, amount, not by_itself, sign.final, sign.unsure)


def _amount(action: Action, request: Request) -> Amount | None:
    shown = read_amount(action.page_total, "page")
    if shown is None and follows_click(action):
        # Where the page's total is in doubt, so is a dialog that repeats it.
        texts = (action.control.label if action.control else "", "" if has_sum(action.page_total) else action.dialog)
        shown = next((amount for text in texts if (amount := read_amount(text, "page")) and amount.currency), None)
    return find_amount(action, request.pairs, shown)
