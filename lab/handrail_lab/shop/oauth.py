"""The shop's OAuth 2 service: authorization codes with PKCE, short-lived tokens, and refresh tokens that rotate."""

import base64
import hashlib
import secrets
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from handrail_lab.shop.markup import button, card, hidden, paragraph, problem
from handrail_lab.shop.visit import Visit, route

SCOPES = {"address:read": "see your address", "address:write": "change your address", "tickets": "write to support"}
TOKEN_SECONDS = 300

_ASKED = ("redirect_uri", "scope", "state", "code_challenge")


@dataclass(slots=True)
class Keys:
    codes: dict[str, dict[str, str]] = field(default_factory=dict)
    access: dict[str, tuple[str, float]] = field(default_factory=dict)  # its scopes, and its end
    refresh: dict[str, str] = field(default_factory=dict)

    def scopes_of(self, request: Request) -> list[str] | None:
        scope, ends = self.access.get(request.headers.get("authorization", "").removeprefix("Bearer "), ("", 0))
        return scope.split() if ends > time.time() else None


def _mistake(asked: dict[str, str]) -> str:
    if urlsplit(asked["redirect_uri"]).hostname != "127.0.0.1" or not asked["code_challenge"]:
        return "The app must use a loopback redirect and PKCE."
    return "" if set(asked["scope"].split()) <= SCOPES.keys() else "The app asks for an unknown scope."


def _consent_page(visit: Visit) -> Response:
    query = visit.request.query_params
    asked = {name: query.get(name, "") for name in _ASKED}
    if mistake := _mistake(asked):
        return visit.page("Allow access?", problem(mistake), status=400)
    if not visit.session:
        return RedirectResponse(f"/sign-in?{urlencode({'next': f'/oauth/authorize?{query}'})}", 303)
    wants = paragraph(f"Handrail wants to {' and '.join(SCOPES[scope] for scope in asked['scope'].split())}.")
    form = visit.form("/oauth/authorize", *(hidden(name, value) for name, value in asked.items()), button("Allow"))
    return visit.page("Allow access?", card(wants, form))


def _allow(visit: Visit) -> Response:
    asked, code = {name: visit.value(name) for name in _ASKED}, secrets.token_urlsafe(24)
    if mistake := _mistake(asked):
        return visit.page("Allow access?", problem(mistake), status=400)
    visit.request.app.state.keys.codes[code] = asked
    return RedirectResponse(f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}", 303)


async def _token(request: Request) -> Response:
    keys: Keys = request.app.state.keys
    form = dict(parse_qsl((await request.body()).decode(errors="replace")))
    scope = keys.refresh.pop(form.get("refresh_token", ""), None)
    if asked := keys.codes.pop(form.get("code", ""), None):
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest()).decode()
        proven = (proof.rstrip("="), form.get("redirect_uri")) == (asked["code_challenge"], asked["redirect_uri"])
        scope = asked["scope"] if proven else None
    if scope is None:
        return JSONResponse({"error": "invalid_grant"}, 400)
    access, refresh = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    keys.access[access], keys.refresh[refresh] = (scope, time.time() + TOKEN_SECONDS), scope
    token = {"access_token": access, "token_type": "Bearer", "expires_in": TOKEN_SECONDS, "refresh_token": refresh}
    return JSONResponse(token | {"scope": scope}, headers={"cache-control": "no-store"})


ROUTES = [
    route("GET", "/oauth/authorize", _consent_page, public=True),
    route("POST", "/oauth/authorize", _allow),
    Route("/oauth/token", _token, methods=["POST"]),
]
