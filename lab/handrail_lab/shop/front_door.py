"""The layer next to the socket: it logs each write, and can hang up instead of answering."""

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handrail_lab.shop.records import Write
from handrail_lab.shop.store import Store

MAX_BODY_BYTES = 1_000_000
_LOSE_REPLY = "shop.lose_reply"


def lose_reply(request: Request) -> None:
    """Close this request's connection without sending a byte of its response."""
    request.scope[_LOSE_REPLY] = True


class FrontDoor:
    def __init__(self, app: ASGIApp, store: Store) -> None:
        self._app = app
        self._store = store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD", "OPTIONS"):
            await self._app(scope, receive, send)
            return
        body, more = b"", True
        while more and len(body) <= MAX_BODY_BYTES:
            message = await receive()
            body, more = body + message.get("body", b""), message.get("more_body", False)
        content_type = Headers(scope=scope).get("content-type", "")
        self._store.log_write(Write(scope["method"], scope["path"], content_type, body))
        if len(body) > MAX_BODY_BYTES:
            await PlainTextResponse(f"A request may have {MAX_BODY_BYTES} bytes at most.", 413)(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def answer(message: Message) -> None:
            if not scope.get(_LOSE_REPLY):
                await send(message)

        await self._app(scope, replay, answer)
        if scope.get(_LOSE_REPLY):
            # ASGI has no way to hang up. Uvicorn's `send` is a method of the object that holds the connection.
            send.__self__.transport.close()  # type: ignore[attr-defined]
            while (await receive())["type"] != "http.disconnect":
                pass
