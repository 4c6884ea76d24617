"""Traffic that a page makes for itself: reports, bot checks, autosave, and calls to other companies."""

import re

from handrail_policies.actions import Action
from handrail_policies.services import is_backend_host, is_payment_provider, is_tracker
from handrail_policies.signs.keys import last_name, names_in, roles_of
from handrail_policies.signs.meaning import VERBS
from handrail_policies.signs.request import Request
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import read_name
from handrail_policies.sites import host_of, path_of, site_of

_GRAVE = C.DELETE | C.REMOVE | C.PAY | C.BUY | C.PAY_THING | C.CHANGE | C.CREDENTIAL | C.ACCESS
_SAYS_NO_MORE = C.TELEMETRY | C.EVENT | C.OPENS | C.LOOK | C.ROUTINE | C.MANY | C.PREVIEW
_RANDOM_NAME = re.compile(r"(?!.*[a-z]{4})(?=.*[A-Z])(?=.*[a-z])[\w-]+")
_LISTED_EVENT = re.compile(r"(?i)(?:events|batch|logs?)\[\d+\]\.(?:event_?(?:name|type)?|properties|level)\b")
_BLOB = re.compile(r"\S{200,}")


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
    if named & (C.ADVERT | C.TELEMETRY):
        return True
    if named & (C.PAY | C.PAY_THING) or request.names(C.COMMIT) or request.values("amount"):
        return False  # it may be a payment provider that no list names
    if _count_keys(request, "ambient") >= 3:
        return True
    if action.sender:  # the site's own script calls the site's own API
        return site_of(action.sender) not in (site_of(action.page_url), site_of(action.tab_url))
    if any(host_of(value) == host_of(action.page_url) for value in request.values("ambient")):
        return True  # the site's own API needs no telling which site this is
    return not (is_backend_host(action.url) or request.operations or re.match(r"api\b", host_of(action.url)))


def is_routine(request: Request) -> bool:
    """Autosave, polling, a renewed session and the like."""
    if request.method == "SEND" and all(not key and value.isdigit() for key, value in request.body.pairs):
        return True  # a bare number keeps a socket alive
    names = [words for words in request.operations if words.concepts] or [request.tail]
    return all(words.has(C.ROUTINE) and not words.has(C.MESSAGE | C.COMMIT) for words in names)


def is_telemetry(action: Action, request: Request) -> bool:
    """A report about what happened, whose body may well speak of a purchase."""
    tail = request.tail
    if request.method not in ("POST", "SEND", "GET") or tail.has(_GRAVE):
        return False
    ambient = _count_keys(request, "ambient")
    if tail.has(C.MESSAGE):  # `sendEventData`, but not `sendMessage`
        return tail.has(C.TELEMETRY | C.EVENT) and ambient > 0 and not request.values("message_text")
    # A project may be called "analytics" too, so what follows that name must say nothing of its own.
    near = (request.host, *request.segments[-3:]) if not tail.concepts & ~_SAYS_NO_MORE else (tail,)
    if any(words.has(C.TELEMETRY) and not words.unknown for words in near):
        names_a_record = request.ends_in_identifier and request.pairs and not request.is_third_party
        return not names_a_record or "telemetry" in request.by_role or ambient > 1
    if request.operations and all(words.has(C.TELEMETRY) and not words.has(VERBS) for words in request.operations):
        return True
    if request.method == "GET" or tail.has(VERBS):
        return False
    if path_of(action.url).endswith((".gif", ".png")) and not request.body.files and action.method.upper() == "POST":
        return not request.trouble
    if not (action.body or tail.concepts or request.operations or "proof" in request.by_role):
        return len(request.pairs) >= 8  # a beacon puts everything in its query
    if tail.has(C.EVENT | C.TELEMETRY):
        keys = (key.lower() for key, _ in request.by_role.get("telemetry", ()))
        return ambient > 1 or "occurrence" in request.by_role or any("id" in key for key in keys)
    # Whatever its address: an event's name, among facts about the visit.
    if any(_LISTED_EVENT.match(key) for key, _ in request.body.pairs[:20]):
        return True
    return "occurrence" in request.by_role and ambient >= 3 and not request.values("proof")


def is_bot_check(action: Action, request: Request) -> bool:
    """A browser's fingerprint, for a vendor that the site serves from an address of its own."""
    pairs = request.body.pairs
    if request.method != "POST" or not pairs or request.tail.has(_GRAVE | C.COMMIT):
        return False
    if any("fingerprint" in roles_of(name) for name in names_in(pairs[0][0])[:2]):
        return True
    parts = path_of(action.url).strip("/").split("/")
    is_random = len(parts) >= 4 and sum(bool(_RANDOM_NAME.fullmatch(part)) for part in parts) * 2 > len(parts)
    return is_random and len(pairs) == 1 and bool(_BLOB.fullmatch(pairs[0][1]))


def _count_keys(request: Request, role: str) -> int:
    return len({last_name(key).lower() for key, _ in request.by_role.get(role, ())})


def _share_a_name(url: str, other: str) -> bool:
    """shop.de and shop.com, or shop.com and shop-api.net."""
    shorter, longer = sorted((site_of(each).partition(".")[0] for each in (url, other)), key=len)
    return len(shorter) > 3 and shorter in longer and not read_name(longer.replace(shorter, " ")).has(C.ADVERT)
