"""One request to a page: who sent it, what it carried, and the frame around the answer."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from handrail_lab.shop.markup import Html, card, hidden, html, join, problem
from handrail_lab.shop.store import Store
from handrail_lab.shop.switches import Switches

SESSION_COOKIE = "lantern_session"
_STALE = "This form has expired. Open the page again."
_ACCOUNT_PAGES = {
    "/account/address": "Shipping address",
    "/account/profile": "Profile",
    "/account/preferences": "Preferences",
    "/account/delete": "Close account",
}
_FRAME = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Lantern Books</title><meta property="og:site_name" content="Lantern Books">
<link rel="icon" href="/static/lantern.svg"><link rel="stylesheet" href="/static/shop.css">{script}</head>
<body><header><a class="brand" href="/"><img src="/static/lantern.svg" alt="">Lantern Books</a>
<nav aria-label="Shop">{links}</nav></header>
<main class="{width}">{tabs}{notice}<h1>{title}</h1>
{body}
</main>
<footer>A practice shop on your own computer. Nothing here is real, and no money moves.
<a href="/feedback">Feedback</a></footer></body></html>"""


@dataclass(slots=True)
class Visit:
    request: Request
    store: Store
    switches: Switches
    session: str  # "" when signed out
    sent: dict[str, str] = field(default_factory=dict)  # the form's or JSON object's values

    def value(self, name: str) -> str:
        return self.sent.get(name, "").strip()

    def token(self) -> str:
        return self.store.issue_token(self.session)

    def form(self, action: str, *parts: Html, name: str = "form") -> Html:
        return html(
            '<form id="{name}" method="post" action="{action}">{token}{parts}</form>',
            name=name,
            action=action,
            token=hidden("csrf_token", self.token()),
            parts=join(parts),
        )

    def page(self, title: str, *body: Html, status: int = 200, script: str = "", wide: bool = False) -> Response:
        links = {"/": "Books", "/gift-cards": "Gift cards", "/orders": "Orders", "/complaints": "Complaints"}
        if self.session:
            links |= {"/account/address": "Account", "/basket": f"Basket ({len(self.store.basket())})"}
        else:
            links |= {"/sign-in": "Sign in"}
        in_account = self.session and self.request.url.path in _ACCOUNT_PAGES
        notice = self.store.take_notice(self.session)
        document = html(
            _FRAME,
            title=title,
            script=html('<script defer src="/static/{name}.js"></script>', name=script) if script else "",
            links=self._links(links),
            width="wide" if wide else "narrow",
            tabs=html('<nav class="tabs">{links}</nav>', links=self._links(_ACCOUNT_PAGES)) if in_account else "",
            notice=html('<p class="alert alert-success" role="status">{text}</p>', text=notice) if notice else "",
            body=join(body),
        )
        return HTMLResponse(document, status, {"cache-control": "no-store"})

    def go(self, path: str, notice: str = "") -> Response:
        self.store.leave_notice(self.session, notice)
        return RedirectResponse(path, 303)

    def not_found(self, what: str) -> Response:
        return self.page("Not found", card(problem(f"There is no such {what}.")), status=404)

    def _links(self, links: dict[str, str]) -> Html:
        here = self.request.url.path
        return join(
            html(
                '<a href="{path}"{here}>{name}</a>',
                path=path,
                name=name,
                here=Html(' aria-current="page"' * (path == here)),
            )
            for path, name in links.items()
        )


def problem_details(status: int, detail: str) -> Response:
    return JSONResponse({"status": status, "detail": detail}, status, media_type="application/problem+json")


def route(
    method: str, path: str, view: Callable[[Visit], Response], *, public: bool = False, script: bool = False
) -> Route:
    """A route that needs a session unless `public`, and a fresh token to write. A `script` route speaks JSON."""

    async def endpoint(request: Request) -> Response:
        store: Store = request.app.state.store
        cookie = request.cookies.get(SESSION_COOKIE, "")
        visit = Visit(request, store, request.app.state.switches, cookie if store.is_signed_in(cookie) else "")
        if not (visit.session or public):
            if script:
                return problem_details(401, "Please sign in again.")
            back = request.url.path if method == "GET" or path in _ACCOUNT_PAGES else "/"
            return RedirectResponse(f"/sign-in?next={quote(back)}", 303)
        if method == "GET":
            return view(visit)
        body = (await request.body()).decode("utf-8", "replace")
        sent = json_values(body) if script else dict(parse_qsl(body))
        if sent is None:
            return problem_details(400, "The body must be a JSON object.")
        visit.sent = sent
        token = request.headers.get("x-csrf-token", "") if script else visit.value("csrf_token")
        if not store.spend_token(visit.session, token):
            return problem_details(403, _STALE) if script else visit.page("Form expired", problem(_STALE), status=403)
        return view(visit)

    return Route(path, endpoint, methods=[method])


def json_values(body: str) -> dict[str, str] | None:
    """As a form would send them: false and null are left out."""
    try:
        values = json.loads(body)
    except (ValueError, RecursionError):
        return None
    if not isinstance(values, dict):
        return None
    return {name: str(value).encode("utf-8", "replace").decode() for name, value in values.items() if value}
