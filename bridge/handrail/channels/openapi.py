"""Operations, read from an OpenAPI 3.0 or 3.1 document. Only its own `$ref`s are followed; nothing is fetched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from handrail.channels.documents import BadDocument, parse_json_or_yaml
from handrail.protocol.lenient import fold, nearest
from handrail_policies.scopes import Scopes, parse_scopes

MAX_DOCUMENT_BYTES = 20_000_000

_METHODS = ("get", "head", "put", "post", "patch", "delete")
_MAX_HOPS = 50
_CALLBACK = re.compile(r"\{\$request\.(?:(body)#/([^}]+)|(query|header)\.([^}]+))\}")


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    place: str  # path, query, header or cookie
    required: bool


@dataclass(frozen=True, slots=True)
class Scheme:
    """A way to be let in: `authorization_code`, `client_credentials`, or a `token` that the person has made."""

    flow: str
    authorization_url: str = ""
    token_url: str = ""
    refresh_url: str = ""
    header: str = "Authorization"
    prefix: str = "Bearer "


@dataclass(frozen=True, slots=True)
class Operation:
    id: str
    method: str
    path: str
    summary: str
    parameters: tuple[Parameter, ...]
    content_type: str
    schema: Any
    security: tuple[tuple[Scheme, Scopes], ...]  # any one will do; none if it is open
    callback: tuple[str, str] | None  # where the request may give an address to call back: place and name

    @property
    def reads(self) -> bool:
        return self.method in ("GET", "HEAD")

    @property
    def idempotency_header(self) -> str:
        headers = (each.name for each in self.parameters if each.place == "header")
        return next((name for name in headers if "idempotency" in name.lower()), "")


class OpenApi:
    def __init__(self, data: bytes | str, what: str = "The OpenAPI document") -> None:
        """Raises BadDocument, as do the methods. An operation is read when it is asked for."""
        self.what = what
        self._root = parse_json_or_yaml(data, what, MAX_DOCUMENT_BYTES)
        version = _text(_get(self._root, "openapi"))
        if not re.match(r"3\.[01](?!\d)", version):
            other = version or _text(_get(self._root, "swagger"))
            found = f"it is version {other[:20]}" if other else "it has no “openapi” version"
            raise BadDocument(f"{what} must be OpenAPI 3.0 or 3.1, and {found}.")

    @property
    def server(self) -> str:
        first = self.resolve(next(iter(_list(_get(self._root, "servers"))), None))
        url = _text(_get(first, "url")) or "/"
        for name, variable in _dict(_get(first, "variables")).items():
            url = url.replace(f"{{{name}}}", _text(_get(variable, "default")))
        return url

    @property
    def scopes(self) -> Scopes:
        flows = (flow for scheme in self._schemes().values() for flow in _dict(_get(scheme, "flows")).values())
        return frozenset(scope for flow in flows for scope in _dict(_get(flow, "scopes")))

    def names(self) -> list[str]:
        return [_text(_get(body, "operationId")) or f"{method} {path}" for method, path, _, body in self._entries()]

    def operation(self, name: str) -> Operation:
        """By its operationId, or as `PUT /address`."""
        entries = list(self._entries())
        for same in (str, _loose):
            for method, path, item, body in entries:
                if same(name) in (same(_text(_get(body, "operationId"))), same(f"{method} {path}")):
                    return self._operation(method, path, item, body)
        elsewhere = any(_is_remote(_get(item, "$ref")) for item in _dict(_get(self._root, "paths")).values())
        hint = "Some of its paths are a $ref to another file, which is not fetched." if elsewhere else ""
        raise BadDocument(f"{self.what} has no operation “{name[:80]}”. {hint or nearest(name, self.names())}")

    def resolve(self, node: Any) -> Any:
        for _ in range(_MAX_HOPS):
            target = node.get("$ref") if isinstance(node, dict) else None
            if not isinstance(target, str):
                return node
            if _is_remote(target):
                raise BadDocument(f"{self.what} refers to {target[:200]}, which is not fetched. Put that part in it.")
            node = self._root
            for part in unquote(target).split("/")[1:]:
                inner = dict(enumerate(node)) if isinstance(node, list) else _dict(node)
                node = {str(key): value for key, value in inner.items()}.get(part.replace("~1", "/").replace("~0", "~"))
            if node is None:
                raise BadDocument(f"{self.what} refers to {target[:200]}, which is not in it.")
        raise BadDocument(f"{self.what} has a $ref that leads back to itself.")

    def typed(self, value: Any, schema: Any) -> Any:
        """Mappings give text. Where the schema wants a number or a truth value, it gets one."""
        shapes = list(self._shapes(schema))
        if isinstance(value, dict):
            known = {name: each for shape in shapes for name, each in _dict(_get(shape, "properties")).items()}
            spelled = {_loose(name): name for name in known}
            names = {key: str(key if key in known else spelled.get(_loose(key), key)) for key in value}
            return {name: self.typed(value[key], known.get(name)) for key, name in names.items()}
        if isinstance(value, list):
            items = next((found for shape in shapes if (found := _get(shape, "items"))), None)
            return [self.typed(each, items) for each in value]
        types = {fold(_text(each)) for shape in shapes for each in _list(_get(shape, "type"))}
        if not isinstance(value, str) or "string" in types:
            return value
        if "boolean" in types and value.lower() in ("true", "false"):
            return value.lower() == "true"
        if types & {"integer", "number"} and re.fullmatch(r"-?[0-9]{1,18}", value):
            return int(value)
        return float(value) if "number" in types and re.fullmatch(r"-?[0-9]{1,18}\.[0-9]+", value) else value

    def _shapes(self, schema: Any) -> Iterator[Any]:
        unseen, seen = [schema], set()
        while unseen:
            shape = self.resolve(unseen.pop())
            if isinstance(shape, dict) and id(shape) not in seen:
                seen.add(id(shape))
                yield shape
                unseen.extend(each for key in ("allOf", "anyOf", "oneOf") for each in _list(_get(shape, key)))

    def _entries(self) -> Iterator[tuple[str, str, Any, Any]]:
        for path, given in _dict(_get(self._root, "paths")).items():
            if path.startswith("/") and not _is_remote(_get(given, "$ref")):
                item = self.resolve(given)
                for method in _METHODS:
                    if isinstance(body := _get(item, method), dict):
                        yield method.upper(), path, item, body

    def _operation(self, method: str, path: str, item: Any, body: Any) -> Operation:
        parameters = {}
        for each in map(self.resolve, [*_list(_get(item, "parameters")), *_list(_get(body, "parameters"))]):
            name, place = _text(_get(each, "name")), fold(_text(_get(each, "in")))
            required = place == "path" or _text(_get(each, "required")).lower() == "true"
            parameters[name, place] = Parameter(name, place, required)
        for name in re.findall(r"\{([^{}]+)\}", path):
            parameters.setdefault((name, "path"), Parameter(name, "path", True))
        content = _dict(_get(self.resolve(_get(body, "requestBody")), "content"))
        kind = min(content, key=lambda kind: ("json" not in kind.lower(), "urlencoded" not in kind.lower()), default="")
        callbacks = (key for each in _dict(_get(body, "callbacks")).values() for key in _dict(self.resolve(each)))
        callback = next(filter(None, map(_CALLBACK.fullmatch, callbacks)), None)
        return Operation(
            _text(_get(body, "operationId")) or f"{method} {path}",
            method,
            path,
            _text(_get(body, "summary"))[:200],
            tuple(parameters.values()),
            kind.lower(),
            _get(content.get(kind), "schema"),
            self._security(body),
            (callback[1] or callback[3], callback[2] or callback[4]) if callback else None,
        )

    def _security(self, body: Any) -> tuple[tuple[Scheme, Scopes], ...]:
        own = _get(body, "security")
        options = [_dict(option) for option in _list(_get(self._root, "security") if own is None else own)]
        schemes = {fold(name): scheme for name, scheme in self._schemes().items()}
        usable = tuple(
            (scheme, parse_scopes(map(_text, _list(scopes))))
            for option in options
            if len(option) == 1
            for name, scopes in option.items()
            if (scheme := _scheme(schemes.get(fold(name))))
        )
        if options and not usable and all(options):
            raise BadDocument(f"{self.what} offers neither OAuth 2 nor a token in a header for this operation.")
        return usable

    def _schemes(self) -> dict[str, Any]:
        schemes = _dict(_get(_get(self._root, "components"), "securitySchemes"))
        return {name: self.resolve(scheme) for name, scheme in schemes.items()}


def _scheme(given: Any) -> Scheme | None:
    kind, flows = _loose(_text(_get(given, "type"))), _get(given, "flows")
    if kind == "oauth2":
        for name in ("authorization_code", "client_credentials"):
            if flow := _get(flows, name):
                urls = (_text(_get(flow, key)) for key in ("authorizationUrl", "tokenUrl", "refreshUrl"))
                return Scheme(name, *urls)
    if kind == "apikey" and fold(_get(given, "in")) == "header":
        return Scheme("token", header=_text(_get(given, "name")), prefix="")
    if kind in ("oauth2", "openidconnect") or (kind == "http" and fold(_get(given, "scheme")) == "bearer"):
        return Scheme("token")
    return None


def _loose(word: str) -> str:
    return str(fold(word)).replace("_", "")


def _get(node: Any, key: str) -> Any:
    if not isinstance(node, dict):
        return None
    return node[key] if key in node else next((node[each] for each in node if _loose(each) == _loose(key)), None)


def _is_remote(target: Any) -> bool:
    return isinstance(target, str) and not target.startswith("#")


def _dict(node: Any) -> dict[str, Any]:
    return node if isinstance(node, dict) else {}


def _list(node: Any) -> list[Any]:
    return node if isinstance(node, list) else [] if node is None else [node]


def _text(node: Any) -> str:
    return "" if node is None or isinstance(node, dict | list) else str(node).strip()
