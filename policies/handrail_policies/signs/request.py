"""A request taken apart: its real method, the names that say what it does, and its keys."""

import re
from collections import defaultdict
from dataclasses import dataclass

from handrail_policies.actions import Action
from handrail_policies.bodies import Body, Trouble, read_body, read_query
from handrail_policies.signs.graphql_calls import MAX_DOCUMENT_CHARACTERS, Calls, read_calls
from handrail_policies.signs.keys import is_in_list, is_set, is_text_edit, last_name, names_in, roles_of
from handrail_policies.signs.meaning import VERBS, Meaning, meaning_of
from handrail_policies.signs.routes import route_of
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words, concepts_in, read_name
from handrail_policies.sites import host_of, site_of

_METHODS = frozenset({"POST", "PUT", "PATCH", "DELETE"})
_IDENTIFIER = re.compile(
    r"\d.*|[0-9a-fA-F-]{16,}|(?=.*\d)[\w-]{16,}|[a-z]{1,5}_(?=.*\d)\w+|.*[_-]\d+|.*@.*|[A-Z]+-?\d+"
)
_VERSION = re.compile(r"v\d[\w.]{0,8}")
_VERSIONED_NAME = re.compile(r"[A-Za-z][a-z]{2,}(?:[A-Z_][a-z]+){1,8}_?[Vv]\d")
_CALL = re.compile(r"(?:\S{0,100}[$./])?([a-z]{3,10}(?:[A-Z][a-z\d]*){1,10})")
_CALL_VERBS = C.OPENS | C.LOOK | C.CREATE | C.CHANGE | C.COMMIT | C.DELETE | C.REMOVE | C.END | C.PAY | C.BUY
# How a statement for a database begins, and the operation that it amounts to.
_STATEMENTS = {
    re.compile(r"(?:(?:drop|truncate) (?:table|database|schema)|delete from|alter table \S+ drop) "): "delete",
    re.compile(r"update \S+ set [^\s=]+ ?=(?!.* where )"): "updateAll",
    re.compile(r"update \S+ set [^\s=]+ ?=|insert into [^\s(]+ ?(?:\(|values|select)|alter table "): "update",
}
_OPERATION_NAME = re.compile(r"[^\s]{1,100}(?: [^\s]{1,30}){0,3}")
_PAST_TENSE = re.compile(r"(?i)([a-z]+(?:[_ .:-][a-z]+){0,5})[_ .:-](?:[a-z]{2,}[a-df-z]ed|shown|seen)")
_TYPED_FIELDS = frozenset({"text", "textarea", "search", "email", "url", "tel", "password", "contenteditable"})
_FLAG_VERBS = C.DELETE | C.PAY | C.BUY | C.COMMIT | C.SIGN_UP | C.END | C.BASKET | C.SECURE
_LISTED_ID = re.compile(r"[a-z]+(?:\[\d+\]|\.\d+)\.id")
_MOST_SEGMENTS = 40


@dataclass(frozen=True, slots=True)
class Request:
    method: str  # after any `_method` override
    path: str  # with a route that the query holds
    segments: tuple[Words, ...]  # of the path, without identifiers and titles
    host: Words  # the first name of a host that is not the page's: `metrics`, `cart`
    ends_in_identifier: bool
    operations: tuple[Words, ...]  # `action=place_order`, a mutation, a socket event
    flags: tuple[Words, ...]  # keys that are verbs: `delete=1`
    only_queries: bool  # GraphQL with no mutation
    mutations: tuple[str, ...]
    pairs: tuple[tuple[str, str], ...]  # of the query and the body
    by_role: dict[str, list[tuple[str, str]]]
    body: Body
    trouble: Trouble | None
    is_third_party: bool  # it goes to another site than the tab's, and than that of the frame that was clicked in

    @property
    def tail(self) -> Words:
        return self.segments[-1] if self.segments else Words()

    @property
    def place(self) -> C:
        """Every concept in the path."""
        return concepts_in(*self.segments)

    @property
    def mutates(self) -> bool:
        """Of a stored GraphQL operation, only the name says so."""
        return bool(self.mutations) or any(name.endswith("Mutation") for name in self.values("operation"))

    @property
    def names_only_an_account(self) -> bool:
        """As a request for a reset link does: an email address or a user name, and no secret."""
        usual = {"proof", "plumbing", "operation", "client"}
        said = [pair for pair in self.body.pairs if is_set(pair[1]) and not roles_of(pair[0]) & usual]
        # A button is sent with its caption for a value.
        said = [(key, value) for key, value in said if not value.lower().startswith(f"{key.lower()} ")]
        if self.method != "POST" or len(said) != 1:
            return False
        roles = roles_of(said[0][0])
        return "account_name" in roles or ("identity" in roles and "@" in said[0][1])

    @property
    def is_json(self) -> bool:
        return self.body.data.lstrip()[:1] == b"{"

    def other_keys(self, *roles: str) -> list[str]:
        """The body's keys, apart from those with these roles and those that any request has."""
        usual = {"proof", "identifier", "operation", "plumbing", *roles}
        return [key for key, _ in self.body.pairs if not roles_of(key) & usual]

    def names(self, concepts: C) -> bool:
        """Whether the end of the path or an operation has any of them."""
        return any(words.has(concepts) for words in (self.tail, *self.operations))

    def values(self, role: str) -> list[str]:
        """The values, other than empty or false ones, of keys with this role in keys.toml."""
        return [value for _, value in self.by_role.get(role, ()) if is_set(value)]


def read_request(action: Action) -> Request:
    return action.read_once("request", _read_request, action.fields, action.page_url, action.tab_url)


def _read_request(action: Action) -> Request:
    query, body = read_query(action), read_body(action)
    pairs = [*query.pairs, *body.pairs]
    documents = [value for key, value in pairs if last_name(key) in ("query", "mutation") and "{" in value]
    too_long = sum(len(document) for document in documents if "mutation" in document) > MAX_DOCUMENT_CHARACTERS
    read = [] if too_long else [read_calls(document) for document in documents]
    calls = [found for found in read if found]
    broken = any(
        found is None and text.lstrip().startswith("mutation") for found, text in zip(read, documents, strict=False)
    )
    pairs += [argument for found in calls for argument in found.arguments]

    by_role = defaultdict(list)
    for pair in pairs:
        for role in roles_of(pair[0]):
            by_role[role].append(pair)
    overrides = [value.upper() for key, value in by_role["method_override"] if "." not in key]
    overrides = sorted(_METHODS.intersection(overrides))  # DELETE sorts first
    method = action.method.upper()

    path = route_of(action.url, only_paths=True)
    # Some servers route by a parameter: index.php?route=account/delete.
    routes = [value for key, value in query.pairs if "operation" in roles_of(key) and "/" in value]
    parts = [part for part in "/".join([path.removesuffix(".do"), *routes]).split("/") if part][-_MOST_SEGMENTS:]
    segments = tuple(words for part in parts if _is_name(part) and (words := read_name(part)).length)
    names = _operation_names(action, pairs, by_role, calls, body, segments[-1] if segments else Words())
    if "," in (procedures := parts[-1] if parts else ""):  # tRPC joins a batch's procedures with commas
        names += procedures.split(",")[:100]
    operations = tuple(words for name in dict.fromkeys(names) if (words := read_name(name)).length)
    host, sites = host_of(action.url), {site_of(action.page_url), site_of(action.tab_url)} - {""}
    has_own_name = host not in (host_of(action.page_url), site_of(action.url)) and action.page_url
    return Request(
        host=read_name(host.partition(".")[0]) if has_own_name else Words(),
        method=overrides[0] if overrides and method != "DELETE" else method,
        path=path,
        segments=segments,
        ends_in_identifier=bool(parts) and not _is_name(parts[-1]),
        operations=operations,
        flags=_flags(action, pairs),
        only_queries=_only_queries(calls, read, by_role, path, names),
        mutations=tuple(mutation for found in calls for mutation in found.mutations),
        pairs=tuple(pairs),
        by_role=dict(by_role),
        body=body,
        trouble=body.trouble
        or query.trouble
        or (Trouble.OVERSIZED if too_long else Trouble.BINARY if broken else None),
        is_third_party=bool(sites) and site_of(action.url) not in sites,
    )


def is_past_tense(name: str) -> bool:
    """A command says what is to be done, and a report what was: `account_deleted`."""
    return (told := _PAST_TENSE.fullmatch(name)) is not None and not read_name(told[1]).has(VERBS)


def _is_name(segment: str) -> bool:
    """Not an identifier, and not a title such as `how-to-delete-a-branch`."""
    if segment.lower() == "2fa" or _VERSIONED_NAME.fullmatch(segment):
        return True
    if "_" in segment and read_name(segment).first & (C.OPENS | C.TELEMETRY):  # `get_v3_flags` is no `cus_9s6X`
        return True
    if len(segment) > 120 or _IDENTIFIER.fullmatch(segment) or _VERSION.fullmatch(segment):
        return False
    return segment.count("-") + segment.count(" ") < 2 or read_name(segment).unknown < 2


def _operation_names(
    action: Action,
    pairs: list[tuple[str, str]],
    by_role: dict[str, list[tuple[str, str]]],
    calls: list[Calls],
    body: Body,
    tail: Words,
) -> list[str]:
    is_socket = action.method.upper() == "SEND"
    named = [
        (key, value)
        for key, value in by_role["operation"]
        if value.upper() not in _METHODS - {"DELETE"} and not (calls and last_name(key) == "operationName")
        if key != "_method"
    ]
    if not calls:
        loose = [(key, value) for key, value in by_role["loose_operation"] if is_socket or last_name(key) == key]
        # Where the address has its own verb, `type=book` is the object.
        is_object = tail.has(C.REMOVE | C.DELETE | C.END | C.LIGHT | C.LOOK)
        loose = [pair for pair in loose if tail.concepts != C.LOOK or read_name(pair[1]).has(VERBS)]
        if not any(read_name(value).first & C.TELEMETRY for _, value in named):  # there, it is what happened
            named += [pair for pair in loose if not (is_object and read_name(pair[1]).concepts == C.PAY_FIRST)]
    # A key of any name may hold the verb, where it stands at the top and its value is nothing else.
    named += [
        (key, value)
        for key, value in pairs[:50]
        if value.lower() in ("delete", "destroy") and last_name(key) == key and not roles_of(key) and action.writes
    ]
    if action.writes:
        named += [pair for pair in read_query(action).pairs[:10] if _is_command(*pair)]
    calls_made = (_CALL.fullmatch(value) for _, value in ([] if calls else by_role["callee"][:50]))
    named += [("", call[1]) for call in calls_made if call and read_name(call[1]).first & _CALL_VERBS]
    named += [("", name) for _, value in by_role["statement"] if action.writes for name in _deeds_of(value)]
    if action.method.upper() != "GET" and tail.concepts != C.LOOK:  # there, a state is a filter
        named += [(key, value) for key, value in by_role["state"] if read_name(value).has(C.DELETE | C.END)]
    # Socket.IO and Phoenix put the event's name in a bare list, and XML in an element with no text.
    named += [(key, value) for key, value in body.pairs[:5] if not key and (is_socket or len(body.pairs) == 1)]
    if body.data.lstrip()[:1] == b"<":
        named += [("", key) for key, value in body.pairs[:50] if not value]
    typed = {
        field.value.strip() for field in action.fields if field.type in _TYPED_FIELDS and field.value != field.initial
    }
    names = [
        value
        for key, value in named
        if _OPERATION_NAME.fullmatch(value) and value not in typed and not is_text_edit(key) and "://" not in value
        if "state" in roles_of(key) or not is_past_tense(value)
        if not any("visitor" in roles_of(name) for name in names_in(key)[:-1])  # a stack trace lists calls too
    ]
    return [*map(_own_name, names)] + [mutation for found in calls for mutation in found.mutations]


def _is_command(key: str, value: str) -> bool:
    """Such as `a=updatePassword`. A value of three letters may stand for anything, and `t=default` is a setting."""
    if len(key) > 2 or roles_of(key) or len(value) < 4 or not value.isalpha() or (words := read_name(value)).unknown:
        return False
    return bool(words.first & (C.DELETE | C.REMOVE | C.END | C.SECURE) or (words.first & C.CHANGE and words.length > 1))


def _own_name(call: str) -> str:
    """`payment.move.line.read` reads, whatever its model is called."""
    *model, method = call.split(".")
    return method if len(model) > 1 and meaning_of(read_name(method)) is Meaning.READS else call


def _deeds_of(script: str) -> list[str]:
    statements = [" ".join(each.lstrip()[:2000].lower().split()) for each in script.split(";", 200)]
    return [name for pattern, name in _STATEMENTS.items() if any(map(pattern.match, statements))]


def _flags(action: Action, pairs: list[tuple[str, str]]) -> tuple[Words, ...]:
    """A submit button's name arrives as a key, often with no value."""
    is_form = not read_body(action).data.lstrip().startswith((b"{", b"["))
    unpressed = {field.name for field in action.fields if field.type not in ("submit", "button", "image")}
    entries = {field.name for field in action.fields if field.type == "select"}
    names = {
        re.sub(r"^\w+-\d+-", "", last_name(key))
        for key, value in pairs
        if (is_set(value) or (is_form and not value and key not in unpressed))
        and len(value) < 80
        and not is_text_edit(key)
        if not is_in_list(key) and "side" not in roles_of(key) and key not in entries
    }
    if is_form:  # `delete[row]` has its verb first
        tables = {key.partition("[")[0] for key, value in pairs if "[" in key and is_set(value)}
        names |= {name for name in tables if name.isalpha() and read_name(name).concepts == C.DELETE}
    else:  # a save may list the records that went
        lists = {names_in(key)[0] for key, value in pairs[:200] if is_set(value) and _LISTED_ID.fullmatch(key)}
        names |= {name for name in lists if read_name(name).concepts == C.DELETE}
    if action.method.upper() == "GET":  # `deleted=true` filters a list
        names = {name for name in names if not name.lower().endswith("ed")}
    found = (words for name in sorted(names) if not (words := read_name(name)).first & C.LOOK)
    return tuple(words for words in found if words.has(_FLAG_VERBS) and not words.unknown and words.length <= 4)


def _only_queries(
    calls: list[Calls], read: list[Calls | None], by_role: dict[str, list[tuple[str, str]]], path: str, names: list[str]
) -> bool:
    operation_names = {name for key, name in by_role["operation"] if last_name(key) == "operationName"}
    if calls:
        # A batch may mix written queries with stored operations, of which only the name is sent.
        return len(calls) == len(read) >= len(operation_names) and not any(found.mutations for found in calls)
    is_graphql = bool(operation_names) or "graphql" in path.lower()
    return is_graphql and bool(names) and all(name.endswith("Query") for name in names)
