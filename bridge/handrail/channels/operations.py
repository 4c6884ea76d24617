"""What an OpenAPI document says of one operation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from handrail_policies.scopes import Scopes


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    place: str  # path, query, header or cookie
    required: bool = False
    style: str = ""  # in lower case
    explode: bool = False
    allow_reserved: bool = False
    schema: Any = None
    content_type: str = ""  # in place of a style


@dataclass(frozen=True, slots=True)
class Scheme:
    """A way to be let in: `authorization_code`, `client_credentials`, or the person's own `token` or `basic` pair."""

    flow: str
    authorization_url: str = ""
    token_url: str = ""
    refresh_url: str = ""
    header: str = "Authorization"
    prefix: str = "Bearer "


OWN_SECRET = {"bearer": Scheme("token"), "basic": Scheme("basic", prefix="Basic ")}


@dataclass(frozen=True, slots=True)
class Operation:
    id: str
    method: str
    path: str
    summary: str
    parameters: tuple[Parameter, ...]
    content_type: str
    schema: Any
    needs_body: bool
    encoding: Mapping[str, Parameter]  # how a form writes its fields, where the document says
    server: str  # its own or its path's, if that is not the document's
    security: tuple[tuple[Scheme, Scopes], ...]  # any one will do; none if it is open
    callback: tuple[str, str] | None  # where the request may give an address to call back: place and name

    @property
    def reads(self) -> bool:
        return self.method in ("GET", "HEAD")

    @property
    def renews(self) -> bool:
        """Whether a fresh token can be had without the person."""
        return any(scheme.token_url for scheme, _ in self.security)

    @property
    def idempotency_header(self) -> str:
        headers = (each.name for each in self.parameters if each.place == "header")
        return next((name for name in headers if "idempotency" in name.lower()), "")
