"""The page's files, which are the same for everybody, and what only a paired phone gets."""

import asyncio
import base64
import hashlib
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Route

from handrail.faults import Fault
from handrail.jobs import first_of
from handrail.phone import history
from handrail.phone.cards import Card, as_json
from handrail.phone.pairing import Failures, Pairing
from handrail.phone.store import PhoneStore
from handrail.phone.waiting import Waiting, is_for_phone
from handrail.phone.words import PAGE_WORDS
from handrail.protocol.commands import COMMAND, Answer
from handrail.service import Service
from handrail.service.parts import NOT_WAITING, Input
from handrail_policies.sites import host_of
from handrail_policies.wording import language_of

REST_SECONDS = 0.25  # between two states that differ only in steps
BEAT_SECONDS = 2.0  # the page takes a longer silence for a lost connection
KEY_SECONDS = 400 * 86_400  # the most that browsers allow; each visit renews it
MOST_INPUTS = 200

_PAGE = Path(__file__).with_name("page")
# Some systems' own tables call a script plain text, and a browser then refuses it.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_PRIVATE = "/handrail"

Endpoint = Callable[[Request], Awaitable[Response]]


class _Claim(BaseModel):
    secret: str


class _Length(BaseModel):
    n: int = Field(history.SHOWN, ge=1)


class _Inputs(BaseModel):
    inputs: list[Input] = Field(max_length=MOST_INPUTS)


class Routes:
    def __init__(self, service: Service, store: PhoneStore, pairing: Pairing, waiting: Waiting) -> None:
        self._service = service
        self._store = store
        self._pairing = pairing
        self._waiting = waiting
        self._failures = Failures(store.clock)
        # Browsers share cookies between a host's ports, where another Handrail may be.
        self._cookie = f"key-{service.vault.fingerprint(b'phone cookie')[:8]}"
        self._closed = False

    def app(self) -> Starlette:
        service, journal = self._service, self._service.journal
        private: dict[str, Endpoint] = {
            "POST /commands": self._command,
            "GET /tasks": _listing(partial(history.tasks, service)),
            "GET /tasks/{id}": _cards(lambda id: history.replay(service, id, 0)),
            "GET /tasks/{id}/{start:int}": _cards(lambda id, start: history.replay(service, id, min(start, 10**9))),
            "GET /receipts": _listing(partial(history.receipts, journal)),
            "GET /undo": _listing(partial(history.undos, service)),
            "GET /undo/{id}": self._undo_details,
            "GET /pictures/{id}": self._step_picture,
            "GET /questions/{id}/picture": self._question_picture,
            "GET /questions/{id}/tab": self._view,
            "POST /questions/{id}/tab": self._pass_on,
        }
        routes = [
            *(_file(f"/{file.name}", file) for file in _PAGE.iterdir() if file.suffix in _TYPES),
            _file("/", _PAGE / "index.html"),
            Route("/words", _words),
            Route(f"{_PRIVATE}/pair", self._pair, methods=["POST"]),
            Route(f"{_PRIVATE}/events", self._events),
        ]
        for name, endpoint in private.items():
            method, path = name.split()
            routes.append(Route(_PRIVATE + path, self._if_paired(endpoint), methods=[method]))
        refusals = {ValidationError: _refuse(400), ClientDisconnect: _refuse(400), Fault: _refuse(503)}
        return Starlette(routes=routes, exception_handlers=refusals)

    def close(self) -> None:
        self._closed = True
        self._waiting.wake()

    def _if_paired(self, endpoint: Endpoint) -> Endpoint:
        async def checked(request: Request) -> Response:
            await request.body()  # first, or a slow sender could outlast its revocation
            return await endpoint(request) if self._store.device(self._key(request)) else Response(status_code=401)

        return checked

    def _key(self, request: Request) -> str:
        return request.cookies.get(self._cookie, "")

    def _give_key(self, request: Request, response: Response, key: str) -> Response:
        secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
        response.set_cookie(
            self._cookie, key, KEY_SECONDS, path=_PRIVATE, secure=secure, httponly=True, samesite="strict"
        )
        return response

    async def _pair(self, request: Request) -> Response:
        """Without a link's secret, it renews the key of a phone that is paired already."""
        secret = _Claim.model_validate_json(await request.body()).secret
        known = self._key(request) if self._store.device(self._key(request)) else ""
        if not secret:
            return self._give_key(request, Response(), known) if known else Response(status_code=401)
        if self._failures.too_many(visitor := request.client.host if request.client else ""):
            return Response(status_code=429, headers={"Retry-After": "60"})
        key = known or secrets.token_urlsafe(32)
        if self._pairing.claim(secret, key, request.headers.get("user-agent", "")):
            return self._give_key(request, Response(), key)
        self._failures.note(visitor)
        return Response(status_code=401)

    async def _events(self, request: Request) -> Response:
        key = self._key(request)
        if device := self._store.device(key):
            self._store.note_seen(device)
        elif not self._pairing.code_of(key):
            return Response(status_code=401)
        lines = (f"data: {as_json(state, _language(request))}\n\n" async for state in self._states(key))
        return StreamingResponse(lines, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})

    async def _states(self, key: str) -> AsyncIterator[object]:
        """Each is whole, so that a page which has been away has nothing to catch up on."""
        told = None
        while not self._closed:
            changed, version, code = self._waiting.changed, self._waiting.version, self._pairing.code_of(key)
            if not code and not self._store.device(key):
                return
            if told == (code or version):
                yield None
            else:
                yield {"code": code} if code else {"now": time.time(), **self._waiting.state()}
            told = code or version
            await first_of(changed.wait(), self._until_steps(version), asyncio.sleep(BEAT_SECONDS))

    async def _until_steps(self, version: int) -> None:
        await asyncio.sleep(REST_SECONDS)
        await self._service.events.until(lambda: self._waiting.version != version)

    async def _command(self, request: Request) -> Response:
        command = COMMAND.validate_json(await request.body())
        subject = getattr(command, "id", None)
        if any(prompt.id == subject and not is_for_phone(prompt) for prompt in self._service.questions):
            return _json(request, {"problem": NOT_WAITING})
        # Once its question has ended, the phone cannot see the tab.
        is_resuming = isinstance(command, Answer) and command.answer == "resume"
        doubt = await self._service.doubt_resuming(str(subject)) if is_resuming else None
        return _json(request, {"problem": doubt or await self._service.do(command, "phone")})

    async def _undo_details(self, request: Request) -> Response:
        preview = await self._service.undo.preview(action_id := request.path_params["id"])
        return _json(request, [history.undo_details(self._service, action_id, preview)])

    async def _step_picture(self, request: Request) -> Response:
        step = self._service.journal.step(request.path_params["id"])
        return _picture(self._service.journal.picture(step.picture) if step and step.picture else None)

    async def _question_picture(self, request: Request) -> Response:
        prompt = self._waiting.prompt(request.path_params["id"])
        return _picture(prompt.picture if prompt else None)

    async def _view(self, request: Request) -> Response:
        """The page asks again as soon as it has drawn one, so a slow network gets fewer pictures, and no old ones."""
        remote = self._service.remote(question_id := request.path_params["id"])
        if (view := await remote.view(question_id) if remote else None) is None:
            return Response(status_code=404)
        mark = hashlib.sha256(view.picture).hexdigest()[:16] if view.picture else None
        fresh = view.picture if mark != request.query_params.get("has") else None
        picture = fresh and base64.b64encode(fresh).decode()
        about = {"host": host_of(view.url), "dialog": view.dialog, "focus": view.focus, "tabs": view.tabs}
        return _json(request, about | {"mark": mark, "picture": picture})

    async def _pass_on(self, request: Request) -> Response:
        inputs = _Inputs.model_validate_json(await request.body()).inputs
        remote = self._service.remote(question_id := request.path_params["id"])
        if remote and await remote.pass_on(question_id, inputs):
            return Response(status_code=204)
        return Response(status_code=502 if self._service.remote(question_id) else 404)


def _language(request: Request) -> str:
    return language_of(request.headers.get("accept-language", "").partition(",")[0].partition(";")[0].strip())


def _json(request: Request, value: object) -> Response:
    return Response(as_json(value, _language(request)), media_type="application/json")


def _picture(data: bytes | None) -> Response:
    return Response(data, media_type="image/jpeg") if data else Response(status_code=404)


def _cards(read: Callable[..., list[Card]]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return _json(request, await asyncio.to_thread(read, **request.path_params))

    return endpoint


def _listing(read: Callable[[int], list[Card]]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        n = min(_Length.model_validate(dict(request.query_params)).n, history.MOST_SHOWN)
        return _json(request, await asyncio.to_thread(read, n))

    return endpoint


def _file(path: str, file: Path) -> Route:
    async def endpoint(_: Request) -> Response:
        return FileResponse(file, media_type=_TYPES[file.suffix])

    return Route(path, endpoint)


def _refuse(status: int) -> Callable[[Request, Exception], Awaitable[Response]]:
    async def handler(request: Request, error: Exception) -> Response:
        return Response(status_code=status)

    return handler


async def _words(request: Request) -> Response:
    return _json(request, {**PAGE_WORDS, "language": _language(request)})
