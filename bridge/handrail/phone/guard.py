"""What every request to the page passes first: its Host and Origin, and the headers of its reply."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handrail.phone.address import Address

MAX_BODY_BYTES = 32 * 1024

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app = app
        self._address = address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        status = self._refusal(scope["method"], scope["path"], Headers(scope=scope))
        await (Response(status_code=status) if status else self._app)(scope, receive, send_guarded)

    def _refusal(self, method: str, path: str, headers: Headers) -> int | None:
        origins, reads = self._address.origins_for(headers.get("host", "")), method in ("GET", "HEAD")
        if not origins:
            return 421
        if headers.get("origin", origins[0] if reads else None) not in origins:
            return 403
        # A link elsewhere may lead to the page, which is the same for everybody, and to nothing else.
        if path != "/" and headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return 403
        length = headers.get("content-length", "")
        if not reads and (not length.isdecimal() or "transfer-encoding" in headers):
            return 411
        return 413 if not reads and int(length) > MAX_BODY_BYTES else None
