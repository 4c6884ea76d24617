"""Traffic that a page makes for itself: reports, bot checks, autosave, and calls to other companies."""

import base64
import re
from dataclasses import replace

from handrail_policies.actions import Action, Kind
from handrail_policies.services import is_backend_host, is_payment_provider, is_tracker
from handrail_policies.signs.keys import last_name, names_in, roles_of
from handrail_policies.signs.meaning import VERBS, Meaning, Sign
from handrail_policies.signs.press import commands_nothing, press_meaning, pressed_caption
from handrail_policies.signs.request import Request, is_past_tense, read_request
from handrail_policies.signs.routes import route_of
from handrail_policies.signs.surroundings import holds_card
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words, concepts_in, read_name
from handrail_policies.sites import host_of, site_of

_GRAVE = C.DELETE | C.REMOVE | C.PAY | C.BUY | C.PAY_THING | C.CHANGE | C.CREDENTIAL | C.ACCESS
_SAYS_NO_MORE = C.TELEMETRY | C.EVENT | C.OPENS | C.LOOK | C.ROUTINE | C.MANY | C.PREVIEW
_OF_THE_SITE = C.DELETE | C.REMOVE | C.END | C.BUY | C.PAY_FIRST | C.SECURE | C.CHECKOUT | C.BASKET | C.ACCOUNT
_AT_STAKE = (
    (VERBS & ~(C.COMMIT | C.CREATE)) | C.PAY_THING | C.PAY_FIRST | C.CHECKOUT | C.BASKET | C.PLAN | C.SUBSCRIBE
    | C.PAYMENT_METHOD | C.CREDENTIAL | C.ACCESS | C.SETTINGS | C.EMAIL | C.PHONE
)  # fmt: skip
_STAKE_KEY = re.compile(
    r"(?i)pay(?!load)|price|amount|total|car[dt]|plan|tier|order|qty|quant|offer|mail|pass|role|renew"
)
_EVENT_KEY = re.compile(r"(?i)event|(?:\be|log|action|hit)_?type")
_REPORTED = re.compile(r"(?i)(?:\b|_|page)(?:click|tapp?|view|impression|scroll|shown)(?:ed)?$")
_API_HOST = re.compile(r"api|app|www|shop|store|secure|my|ql|gateway|gw|rpc|serv|backend|bff|mobile|^m$")
_OF_A_REFRESH = frozenset({"refresh_token", "sign_in_code", "client", "proof", "plumbing", "ambient", "operation"})
_SORTS_OF_REPORT = frozenset({"track", "page", "pageview", "event", "identify"})
_TOKEN = re.compile(r"(?i)token[^/]*/?$")
_NUMBERED = re.compile(r"/(?!v\d|oauth2)[^/]*\d")
_WORD = re.compile(r"\b(?!graphql)[a-z]{4}")
_LEADS_BACK = re.compile(r"(?i)return|redirect|next|back|success|cancel|continue")
_RANDOM_NAME = re.compile(r"(?!.*[a-z]{4})(?=.*[A-Z])(?=.*[a-z])[\w-]+")
_LISTED_EVENT = re.compile(r"(?i)(?:events|batch|logs?)\[\d+\]\.(?:\w+\.)?(?:event_?(?:name|type)?|properties|level)\b")
_IN_LIST = re.compile(r"(?:^|\.)(\w+)\[\d+\]\.(.+)")
_WRAPPED_JSON = re.compile(r"(?=eyJ|W3si)(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_SHORTEST_BLOB = 200


def goes_to_outsider(action: Action, request: Request) -> bool:
    """Whether another company receives it, which is neither the site's own API nor a payment provider."""
    if not request.is_third_party or request.method == "DELETE" or is_payment_provider(action.url):
        return False
    if (action.resource_type == "document" and not action.in_frame) or _share_a_name(action.url, action.page_url):
        return False
    if is_tracker(action.url):
        return True
    prose = {field.value for field in action.fields if field.changed and " " in field.value}
    if request.method in ("PUT", "PATCH") or any(value in prose for _, value in request.pairs):
        return False
    named = request.place | request.host.concepts
    if named & (C.ADVERT | C.TELEMETRY) or "visitor" in request.by_role:
        return True
    can_charge = request.values("amount") and {"handed_token", "means_to_pay", "payee"} & request.by_role.keys()
    if named & (C.PAY | C.PAY_THING) or request.names(C.COMMIT) or can_charge:
        return False  # it may be a payment provider that no list names
    if _count_keys(request, "ambient") >= 3:
        return True
    if action.sender:  # the site's own script calls the site's own API
        return site_of(action.sender) not in (site_of(action.page_url), site_of(action.tab_url))
    if any(host_of(value) == host_of(action.page_url) for value in request.values("ambient")):
        return True  # the site's own API needs no telling which site this is
    if is_backend_host(action.url):
        return False
    if not (request.operations or re.match(r"api\b", host_of(action.url))):
        return True
    # The sender is unknown. A site's own API is seldom elsewhere, so one that names another subject is not it.
    has_subject = bool(request.operations or _WORD.search(request.path))
    return has_subject and not concepts_in(*request.segments, *request.operations) & _OF_THE_SITE


def only_listens(action: Action, request: Request, named: Sign | None) -> bool:
    """Whether an outsider is of a sort that is told of orders, or hands out tokens, and does nothing grave itself."""
    where = request.place | request.host.concepts
    if is_tracker(action.url) or where & C.ADVERT:
        return True
    if named is None or action.resource_type == "document" or request.names(VERBS & ~(C.CREATE | C.PAY | C.BUY)):
        return False
    if named.kind is Kind.PAYMENT:
        return bool(where & C.TELEMETRY or "visitor" in request.by_role) and not request.values("payee")
    is_its_own = _TOKEN.search(request.path) or "occurrence" in request.by_role
    is_for_widget = is_its_own and not where & (C.ACCOUNT | C.SETTINGS)
    sets_access = {"password", "public_key", "access"} & request.by_role.keys() or _press_is_about_access(action)
    return named.kind is Kind.SECURITY and bool(is_for_widget) and not sets_access


def renews_session(action: Action, request: Request) -> bool:
    """A page trades its token for a fresh one. The same words, after a press about keys, replace an API key."""
    if request.method != "POST" or len(request.body.pairs) > 8 or request.trouble or len(request.mutations) > 1:
        return False
    around = concepts_in(*request.segments[-2:], *request.operations)
    if around & (VERBS & ~C.CREATE | C.PAY_THING | C.SUBSCRIPTION) or _press_is_about_access(action):
        return False
    if {"password", "amount", "means_to_pay", "payment_token"} & request.by_role.keys():
        return False
    # One session of many, or one that is extended by so much, may be a parking meter's.
    is_own = not request.place & C.SETTINGS and not _NUMBERED.search(request.path)
    others = [key for key, _ in request.body.pairs if not roles_of(key) & _OF_A_REFRESH]
    # A key is made in a list of tokens, or in an account's settings. The page's own is the only one at its address.
    where = read_name(route_of(action.page_url)[-120:]).concepts | (request.place if request.pairs else C.NOTHING)
    is_token = request.path.lower().removesuffix(".json").endswith("token") and commands_nothing(action, request)
    is_unpressed = action.control is None and not action.unwatched and action.resource_type in ("fetch", "xhr")
    is_token = is_token or (is_unpressed and request.path.lower().endswith("token/new"))
    if is_own and is_token and not where & (C.ACCOUNT | C.SETTINGS):
        return not {"title", "access", "handed_token"} & request.by_role.keys()
    if request.values("refresh_token") or (is_own and around & C.REFRESH and around & C.CREDENTIAL):
        return len(others) <= 1
    return bool(is_own and around & C.REFRESH and around & C.SIGN_IN) and not others


def ends_session(action: Action, request: Request) -> bool:
    """To sign out, a page has its own token revoked."""
    signs_out = press_meaning(action) is Meaning.SIGNS_IN
    is_its_own = request.place & C.SIGN_IN and not request.place & C.SETTINGS and not _NUMBERED.search(request.path)
    return bool(signs_out and is_its_own) and request.tail.concepts == C.SECURE and len(request.pairs) <= 3


def clears_session(action: Action, request: Request) -> bool:
    """With no act, a page clears what it kept for this visit, which may be called an order."""
    named = concepts_in(request.tail, *request.operations)
    is_plain = C.REMOVE | C.SIGN_IN in named and not named & (C.DELETE | C.MANY) and "identifier" not in request.by_role
    return is_plain and action.control is None and not action.unwatched


def _press_is_about_access(action: Action) -> bool:
    meaning = press_meaning(action)
    return pressed_caption(action).has(C.CREDENTIAL) or (meaning is not None and meaning.kind is Kind.SECURITY)


def is_routine(request: Request) -> bool:
    """Autosave, polling, a renewed session and the like."""
    is_socket = request.method == "SEND" or ("transport", "polling") in request.pairs[:4]
    if is_socket and all(key in ("", "type") and value.isdigit() for key, value in request.body.pairs):
        return True  # a bare number keeps a socket alive
    if request.method == "PUT" and not request.pairs and request.tail.concepts == C.LOOK and request.place & C.MESSAGE:
        return True  # /messages/read
    names = [words for words in request.operations if words.concepts] or [request.tail]
    if is_socket and "channel" in request.by_role and not request.values("plan"):
        names = [words for words in names if words.length > 1 or not words.has(C.SUBSCRIBE)]  # it only listens
    return all(_names_routine(words, request) for words in names) and not request.values("means_to_pay")


def _names_routine(words: Words, request: Request) -> bool:
    """`sendHeartbeat` sends just that. `sendDraft` and `answerPoll` do more."""
    sends_it = C.MESSAGE | C.COMMIT in words.first and words.length == 2 and not words.has(C.LIGHT)
    commands = words.has(C.MESSAGE | C.COMMIT) and not (sends_it and not request.values("message_text"))
    return words.has(C.ROUTINE) and not commands and not words.first & (C.CHECKOUT | C.PAY_FIRST)


def is_aside(action: Action, request: Request) -> bool:
    """A script's POST in which nothing is at stake, and which shows that it is the page's own affair.

    It names a part of the page or a report, has the body of a report, or goes to a host that the site keeps apart.
    """
    if request.method != "POST" or action.resource_type not in ("fetch", "xhr", "ping") or action.unwatched:
        return False
    if request.body.files or request.flags or request.mutations:
        return False
    named = concepts_in(request.host, *request.segments, *request.operations)
    typed = {field.value for field in action.fields if field.changed}
    if named & _AT_STAKE or any(value in typed or _STAKE_KEY.search(key) for key, value in request.body.pairs):
        return False
    if _is_report(action, request):
        return True
    if named & (VERBS | C.MESSAGE):
        return False
    if request.names(C.TELEMETRY):
        return True
    # "Save" and "Delete" may well be meant for a widget, or for what another host keeps.
    is_fitting = all(words.last & C.FITTING for words in request.operations or [request.tail])
    return (is_fitting or _is_kept_apart(action, request)) and commands_nothing(action, request)


def _is_report(action: Action, request: Request) -> bool:
    """It names what happened, or tells only of the visit. A bare `event` may be one that tickets are sold for."""
    pairs = request.body.pairs[:200]
    if (len(pairs) > 2 and all("ambient" in roles_of(key) for key, _ in pairs)) or _lists_reports(pairs):
        return True
    if "proof" in request.by_role and not any("://" in value for _, value in pairs):
        return False  # a page that its server draws sends each click there to be carried out
    # Each event of a list has an id of its own.
    ids = (
        value for key, value in pairs if "." not in key and roles_of(key) & {"identifier", "ambient"} == {"identifier"}
    )
    names_record = any(re.search(r"\d", value) for value in ids)
    is_for_events = (action.resource_type == "ping" or request.names(C.EVENT)) and not names_record
    about = (value for key, value in pairs if is_for_events or _EVENT_KEY.search(key))
    seen = (value for _, value in ([] if names_record else pairs) if is_past_tense(value))
    return any(_REPORTED.search(value) or value.endswith("Event") for value in (*about, *seen))


def _lists_reports(pairs: list[tuple[str, str]]) -> bool:
    """Most of the body is a list of metrics, or of events that each say when they were seen."""
    listed = [(read_name(found[1]), last_name(found[2])) for key, _ in pairs if (found := _IN_LIST.search(key))]
    return len(listed) * 2 > len(pairs) and any(
        key == "metric" or (name.has(C.EVENT | C.TELEMETRY) and key in ("timestamp", "ts", "eventType"))
        for name, key in listed
    )


def _is_kept_apart(action: Action, request: Request) -> bool:
    """Sites give a host of its own to each side service. Their API has one too, and a call to that says little."""
    is_api = _API_HOST.search(host_of(action.url).partition(".")[0]) or "graphql" in action.url.lower()
    if is_api or not request.host.length or request.is_third_party or request.operations or action.call:
        return False
    if action.page_total or action.dialog or holds_card(action):
        return False  # there, an order that says nothing may go to any host
    keys = (roles_of(key) for key, _ in request.pairs)
    names_thing = any(roles & {"identifier", "item", "call", "selection"} and "ambient" not in roles for roles in keys)
    return not (names_thing or request.ends_in_identifier)


def is_telemetry(action: Action, request: Request) -> bool:
    """A report about what happened, whose body may well speak of a purchase."""
    tail = request.tail
    if request.method not in ("POST", "SEND", "GET") or tail.has(_GRAVE):
        return False
    if (inner := _unwrapped(action, request)) and _describes_visit(inner, read_request(inner)):
        return True
    if any(_LISTED_EVENT.match(key) for key, _ in request.body.pairs[:20]) and not tail.has(VERBS):
        return True
    ambient = _count_keys(request, "ambient")
    if tail.has(C.MESSAGE):  # `sendEventData`, but not `sendMessage`
        reports = (tail.has(C.TELEMETRY | C.EVENT) and ambient > 0) or _describes_visit(action, request)
        return reports and not request.values("message_text")
    # A project may be called "analytics" too, so what follows that name must say nothing of its own.
    near = (request.host, *request.segments[-3:]) if not tail.concepts & ~_SAYS_NO_MORE else (tail,)
    if any(words.has(C.TELEMETRY) and not words.unknown for words in near):
        names_a_record = request.ends_in_identifier and request.pairs and not request.is_third_party
        return not names_a_record or "telemetry" in request.by_role or ambient > 1 or _describes_visit(action, request)
    if request.operations and all(words.has(C.TELEMETRY) and not words.has(VERBS) for words in request.operations):
        return True
    if request.method == "GET" or tail.has(VERBS):
        return False
    if request.path.endswith((".gif", ".png")) and not request.body.files and action.method.upper() == "POST":
        return not request.trouble
    if not (action.body or tail.concepts or request.operations or "proof" in request.by_role):
        return len(request.pairs) >= (3 if action.resource_type == "ping" else 8)  # all of it is in the query
    if _describes_visit(action, request):
        return True
    if tail.has(C.EVENT | C.TELEMETRY):
        keys = (key.lower() for key, _ in request.by_role.get("telemetry", ()))
        return ambient > 1 or "occurrence" in request.by_role or any("id" in key for key in keys)
    # Whatever its address: an event's name, among facts about the visit.
    return "occurrence" in request.by_role and ambient >= 3 and not request.values("proof")


def _unwrapped(action: Action, request: Request) -> Action | None:
    """Analytics libraries send their JSON in base64, as the first value of a form that holds little else."""
    (key, value), *rest = request.body.pairs[:5] or [("", "")]
    if not _WRAPPED_JSON.fullmatch(value) or roles_of(key) or len(rest) > 3 or request.names(VERBS):
        return None
    if any(roles_of(other) - {"ambient", "plumbing"} for other, _ in rest):
        return None
    return replace(action, content_type="application/json", body=base64.b64decode(value), readings={})


def _describes_visit(action: Action, request: Request) -> bool:
    """A report that the site relays under an address of its own says which page it is about, or which visitor."""
    if request.method != "POST" or request.mutations or request.place & (C.CHECKOUT | C.PAY | C.PAY_THING):
        return False
    if {"proof", "means_to_pay", "payment_token", "payee", "password"} & request.by_role.keys():
        return False
    has_visitor = "visitor" in request.by_role
    commands = any(read_name(value).has(VERBS) for value in request.values("operation"))
    if not has_visitor and (commands or request.flags or request.names(C.DELETE | C.END | C.SECURE | C.CREDENTIAL)):
        return False
    page, pairs = _bare(action.page_url), request.pairs[:500]
    has_page = bool(page) and any(_bare(value) == page and not _LEADS_BACK.search(key) for key, value in pairs)
    has_event = any(not value.isdigit() for value in request.values("occurrence"))
    has_event = has_event or not _SORTS_OF_REPORT.isdisjoint(request.values("loose_operation"))
    has_event = has_event or any(map(is_past_tense, request.values("operation")))
    is_terse = len(pairs) > 2 and sum(len(last_name(key)) <= 2 for key, _ in pairs) * 3 >= len(pairs) * 2
    tells = has_event or (is_terse and not request.operations) or bool(request.place & C.TELEMETRY)
    tells = tells or action.resource_type == "ping"
    return has_page + has_visitor + tells >= 2


def _bare(url: str) -> str:
    return url.partition("#")[0].partition("?")[0]


def is_bot_check(action: Action, request: Request) -> bool:
    """A browser's fingerprint, for a vendor that the site serves from an address of its own."""
    pairs = request.body.pairs
    if request.method != "POST" or not pairs or request.tail.has(_GRAVE | C.COMMIT):
        return False
    if any("fingerprint" in roles_of(name) for name in names_in(pairs[0][0])[:2]):
        return True
    parts = request.path.strip("/").split("/")
    is_random = len(parts) >= 4 and sum(bool(_RANDOM_NAME.fullmatch(part)) for part in parts) * 2 > len(parts)
    return is_random and len(pairs) == 1 and len(pairs[0][1]) >= _SHORTEST_BLOB


def _count_keys(request: Request, role: str) -> int:
    return len({last_name(key).lower() for key, _ in request.by_role.get(role, ())})


def _share_a_name(url: str, other: str) -> bool:
    """shop.de and shop.com, or shop.com and shop-api.net."""
    shorter, longer = sorted((site_of(each).partition(".")[0] for each in (url, other)), key=len)
    return len(shorter) > 3 and shorter in longer and not read_name(longer.replace(shorter, " ")).has(C.ADVERT)
