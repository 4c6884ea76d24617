"""When two requests are the same action, and when they are of one family."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from handrail_policies.actions import Action, Kind
from handrail_policies.bodies import Trouble, read_body, read_query
from handrail_policies.risk import judge
from handrail_policies.signs.graphql_calls import MAX_DOCUMENT_CHARACTERS, read_calls
from handrail_policies.signs.keys import last_name, roles_of
from handrail_policies.signs.routes import route_of
from handrail_policies.sites import host_of, path_of, query_of

# Matched against the last name in a key, in lower case and without punctuation.
_FRESH_KEY = re.compile(
    r".*(?:csrf|xsrf|captcha|(?<!an)nonce|idempoten|turnstile|antiforgery|requestverification|authenticitytoken).*"
    r"|formkey|formtoken|formbuildid|sesskey|requesttoken|viewstate|viewstategenerator|eventvalidation|fbdtsg|jazoest"
    r"|(?:client|x)?(?:trace|correlation|mutation|span)id|cachebuster|cachebust|nocache|timestampsecret|timeonpage"
    r"|altcha|geetest(?:challenge|validate|seccode)|arkosetoken|fctoken"
)
_CALL_KEY = re.compile(r"(?:client|x)?(?:request|req)id")
_FRESH_EXACT = frozenset({"_token", "_"})
_CLOCK_KEY = re.compile(
    r"t|ts|now|(?:client|request|local|event|form|submit|current)?(?:timestamp|ts)(?:ms)?"
    r"|(?:client|request|submit|current)time|(?:sent|submitted|created|requested|clicked|generated|issued)at"
)
_CLOCK_VALUE = re.compile(r"1\d{9}(?:\d{3}|\d{6})?(?:\.\d{1,3})?|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d.{0,20}")
_EPOCH_MILLISECONDS = re.compile(r"1\d{12}")
_RANDOM_KEY = re.compile(r"r|rnd|rand|random|cb")
_RANDOM_VALUE = re.compile(r"0\.\d{8,}|1\d{12}")
_RANDOM_PAIR = re.compile(r"(?=[a-f]*\d)[0-9a-f]{7,12}=[0-9a-f]{32}")  # a token whose very name is made up
_ACTION_KEYS = frozenset({"_method", "action", "op", "do", "cmd", "method", "operationname", "type", "event"})
_IDENTIFIER = re.compile(r".*\d.*|[a-f-]{16,}")


def essence(action: Action) -> bytes:
    """What stays the same when an action is sent again. It holds secrets in clear: key it before storing it."""
    body, query = read_body(action), read_query(action)
    unread = body.trouble is not None and (body.trouble is not Trouble.PARTIAL or not body.pairs)
    parts = [
        action.method.upper(),
        host_of(action.url),
        _port(action.url),
        path_of(action.url),
        query_of(action.url) if query.trouble else lasting(query.pairs),
        lasting(body.pairs),
        sorted(body.files),
        hashlib.sha256(action.body).hexdigest() if unread else "",
    ]
    return json.dumps(parts + ([action.call] if action.call else [])).encode("ascii")


def path_shape(url: str) -> list[str]:
    """The path's names, with a `*` for each identifier."""
    segments = route_of(url).strip("/").split("/")
    return ["*" if _IDENTIFIER.fullmatch(part) and not re.fullmatch(r"v\d+", part) else part for part in segments]


def operation_of(pairs: Iterable[tuple[str, str]]) -> str:
    """What tells apart the requests that share one address: `action=…`, an operation's name or its mutations."""
    names = set()
    for key, value in pairs:
        roles = roles_of(key)
        if ("operation" in roles or "call" in roles or ("loose_operation" in roles and "." not in key)) and len(
            value
        ) <= 100:
            names.add(value.strip())
        elif last_name(key) == "query" and len(value) <= MAX_DOCUMENT_CHARACTERS and (calls := read_calls(value)):
            names.update(calls.mutations)
    return " ".join(sorted(names - {""}))


def family(action: Action) -> str | None:
    """Equal for like writes to sibling URLs, such as DELETE /items/1 and /items/2. None for what changes nothing."""
    kind = judge(action).kind
    if kind in (Kind.READ, Kind.BACKGROUND):
        return None
    shape = path_shape(action.url)
    # With no number in it, the last name of a REST path is the thing itself: DELETE /tags/red, /tags/blue.
    if "*" not in shape and len(shape) > 1:
        if action.method.upper() in ("DELETE", "PUT", "PATCH"):
            shape[-1] = "*"
        elif kind is Kind.DELETE and len(shape) > 2:
            shape[-2] = "*"
    pairs = [*read_query(action).pairs, *read_body(action).pairs]
    verbs = sorted({value for key, value in pairs if key.lower() in _ACTION_KEYS and len(value) <= 60})
    # A digest, because paths and verbs may hold personal values.
    digest = hashlib.sha256(json.dumps([shape, verbs, action.call]).encode("ascii")).hexdigest()[:16]
    return f"{action.method.upper()} {host_of(action.url)} {kind} {digest}"


def lasting(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    tops = {re.split(r"[.\[]", key)[0] for key, _ in pairs}
    is_rpc = bool(tops & {"jsonrpc", "msg"}) or {"method", "params"} <= tops  # there, `id` only numbers the call
    kept = [pair for pair in pairs if not _is_fresh(*pair) and not (is_rpc and pair[0] == "id")]
    # The sort is stable, so the values of a repeated key keep their order.
    return sorted(kept, key=lambda pair: pair[0])


def _is_fresh(key: str, value: str) -> bool:
    last = re.split(r"[.\[]", key.lower().rstrip("[]"))[-1]
    name = re.sub(r"[\W_]", "", last)
    if last in _FRESH_EXACT or _FRESH_KEY.fullmatch(name):
        return True
    if _RANDOM_PAIR.fullmatch(f"{key}={value}"):
        return True
    if _CALL_KEY.fullmatch(name):
        return not value.isdigit()  # a plain number may be the request that is being approved
    if _CLOCK_KEY.fullmatch(name):
        return bool(_CLOCK_VALUE.fullmatch(value))
    if name == "time":
        # A booking is for a whole minute; the clock almost never is.
        return bool(_EPOCH_MILLISECONDS.fullmatch(value)) and int(value) % 60_000 != 0
    return bool(_RANDOM_KEY.fullmatch(name) and _RANDOM_VALUE.fullmatch(value))


def _port(url: str) -> int | None:
    try:
        parts = urlsplit(url)
        return parts.port or {"http": 80, "ws": 80, "https": 443, "wss": 443}.get(parts.scheme)
    except ValueError:
        return None
