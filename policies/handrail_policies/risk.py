"""How risky an action is, and why. The request is weighed first; its page can raise that, and never excuse it."""

from handrail_policies.actions import Action, Amount, Judgement, Kind
from handrail_policies.amounts import find_amount, read_amount
from handrail_policies.bodies import Trouble
from handrail_policies.policy import DEFAULT_POLICY
from handrail_policies.services import is_captcha_vendor, is_payment_provider, is_telemetry_collector
from handrail_policies.signs.carried import grave_sign, plain_sign
from handrail_policies.signs.links import link_sign
from handrail_policies.signs.meaning import Sign
from handrail_policies.signs.named import is_routine, is_telemetry, named_sign
from handrail_policies.signs.page import follows_click, page_sign, pressed_a_button
from handrail_policies.signs.paying import CARD, has_card, last_step_sign, preparing_sign
from handrail_policies.signs.request import Request, read_request
from handrail_policies.signs.vocabulary import Concept
from handrail_policies.sites import host_of, is_within
from handrail_policies.wording import Wording

_RISKS = DEFAULT_POLICY.risks
_READING_METHODS = frozenset({"GET", "HEAD"})
_BEFORE_PAYING = (Kind.BASKET, Kind.READ, Kind.SHIPPING_ADDRESS)
_SMALL_FRAME_BYTES = 16  # a socket's binary heartbeat
_COUNT_IN_CENTS = ("stripe.com", "adyen.com", "checkout.com", "squareup.com", "razorpay.com", "klarna.com")

_PLAIN_READ = Judgement(_RISKS[Kind.READ], Kind.READ, Wording("It only reads."))
_QUERY = Sign(Kind.READ, Wording("It is a GraphQL query, which only reads."))
_CAPTCHA = Sign(Kind.BACKGROUND, Wording("It is a CAPTCHA's own traffic."))
_TELEMETRY = Sign(Kind.BACKGROUND, Wording("It reports usage or errors."))
_ROUTINE = Sign(Kind.BACKGROUND, Wording("It is autosave, polling or the like."))
_BACKGROUND = Sign(Kind.BACKGROUND, Wording("The page sent it by itself, and it shows no sign of risk."))
_PROVIDER = Sign(Kind.PAYMENT, Wording("It writes to a payment provider."))
_UPLOAD = Sign(Kind.EDIT, Wording("It uploads a file."))
_UNPLACED = Sign(Kind.OTHER, Wording("It may change something, and Handrail cannot tell what."))
_UNWATCHED = Sign(Kind.OTHER, Wording("It may change something, and Handrail cannot see the page that sent it."))
_BLIND = Sign(
    Kind.UNREADABLE,
    Wording("The request does not say what it does, and the extension could not show what was clicked."),
)
_OPAQUE = Sign(Kind.OTHER, Wording("The page sent it by itself, in a form that Handrail cannot read."))
_UNREADABLE = {
    Trouble.PARTIAL: Wording("Only part of what it sends can be read."),
    Trouble.OVERSIZED: Wording("What it sends is too large or too deeply nested to check."),
    Trouble.BINARY: Wording("What it sends is in a form that Handrail cannot read."),
}


def judge(action: Action) -> Judgement:
    method = action.method.upper()
    if method == "OPTIONS":
        return _PLAIN_READ
    if method in _READING_METHODS:
        sign = link_sign(action)
        return _PLAIN_READ if sign is None else _conclude(action, read_request(action), sign)
    if is_captcha_vendor(action.url) and action.resource_type != "document" and method != "DELETE":
        return _conclude(action, None, _CAPTCHA)
    if is_telemetry_collector(action.url) and method in ("POST", "SEND") and not action.unwatched:
        return _conclude(action, None, _TELEMETRY)
    request = read_request(action)
    return _conclude(action, request, _weigh(action, request))


def _weigh(action: Action, request: Request) -> Sign:
    clicked = follows_click(action)
    navigates = action.resource_type == "document"
    caused = clicked or action.unwatched or (navigates and not action.in_frame)
    reports = not navigates and is_telemetry(request)

    named = None if reports else _QUERY if request.only_queries and not _path_is_grave(request) else named_sign(request)
    at_provider = is_payment_provider(action.url)
    # A shop's own preview may repeat the card that its next step will charge.
    previews = named is not None and named.kind is Kind.PREVIEW and not (request.is_third_party or at_provider)
    if has_card(request) and not previews:
        return named if named and named.kind is Kind.PAYMENT else CARD
    if reports:
        return _UNWATCHED if action.unwatched else _TELEMETRY
    if at_provider and request.is_third_party and named and named.kind is Kind.SECURITY:
        named = None  # the token that a shop's page asks of a provider is no key to an account
    if not request.trouble and not has_card(request):
        named = preparing_sign(action, request) or named
    if named and named.is_high:
        return named
    if grave := grave_sign(action, request, named):
        return grave
    if request.trouble:
        return _weigh_unreadable(action, request.trouble, caused=caused)
    if not navigates and is_routine(request) and not request.body.files:
        return _UNWATCHED if action.unwatched else _ROUTINE

    placed = named or plain_sign(action, request)
    # Pages read and report on every click. A caption says nothing about those requests.
    incidental = not navigates and ((placed and placed.kind is Kind.READ) or action.resource_type == "ping")
    shown = page_sign(action, request, placed) if clicked and not (incidental and placed) else None
    if shown and shown.is_high and not (incidental and "telemetry" in request.by_role):
        return shown
    if not named and (last := last_step_sign(action, request)):
        return last
    pressed = caused and pressed_a_button(action) and not (shown and shown.kind in _BEFORE_PAYING)
    if pressed and not placed and at_provider and not request.tail.has(Concept.TELEMETRY):
        return _PROVIDER
    if not action.unwatched and (not caused or (incidental and not placed)):
        return placed if placed and _stands_without_click(placed, request, named=named is not None) else _BACKGROUND
    if request.body.files and (placed is None or _RISKS[placed.kind] is _RISKS[Kind.READ]):
        return _UPLOAD
    return _settle(placed, shown, request) or (_BLIND if action.unwatched else _UNPLACED)


def _path_is_grave(request: Request) -> bool:
    return request.method == "DELETE" or request.tail.has(Concept.DELETE | Concept.PAY | Concept.PAY_THING)


def _weigh_unreadable(action: Action, trouble: Trouble, *, caused: bool) -> Sign:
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
    return True


def _settle(placed: Sign | None, shown: Sign | None, request: Request) -> Sign | None:
    """Between low and medium: the graver of the two, but a bare "Save" adds nothing to a request that is placed."""
    if placed is None:
        return shown if shown and (shown.kind is not Kind.READ or request.method not in ("PUT", "PATCH")) else None
    if shown and shown.kind is Kind.MESSAGE and placed.kind in (Kind.EDIT, Kind.READ):
        return shown
    if shown and shown.kind is Kind.EDIT and placed.kind is Kind.READ:
        return shown
    return placed


def _conclude(action: Action, request: Request | None, sign: Sign) -> Judgement:
    amount = _amount(action, request) if request and sign.kind is Kind.PAYMENT else None
    by_itself = sign.kind is Kind.BACKGROUND or (sign is _OPAQUE and not (follows_click(action) or action.unwatched))
    return Judgement(_RISKS[sign.kind], sign.kind, sign.reason, amount, caused=not by_itself, final=sign.final)


def _amount(action: Action, request: Request) -> Amount | None:
    shown = read_amount(action.page_total, "page")
    if shown is None and follows_click(action):
        texts = (action.control.label if action.control else "", action.dialog)
        shown = next((amount for text in texts if (amount := read_amount(text, "page")) and amount.currency), None)
    in_cents = any(is_within(host_of(action.url), provider) for provider in _COUNT_IN_CENTS)
    return find_amount(request.pairs, shown, minor_units=in_cents)
