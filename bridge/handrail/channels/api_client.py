"""Makes the calls of a site's OpenAPI document, each through the supervisor."""

import json
import string
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self
from urllib.parse import quote, urlencode, urljoin

from handrail.channels.adapter import RETRIES, STOPPED, Halt, Run, Sent, Unavailable
from handrail.channels.documents import BadDocument, read_file
from handrail.channels.manifest import Api, Call
from handrail.channels.mappings import as_text, fill
from handrail.channels.oauth import Tokens
from handrail.channels.openapi import MAX_DOCUMENT_BYTES, OpenApi, Operation, Scheme
from handrail.channels.transport import NotSent, ReplyLost, check_encrypted, exchange, parsed
from handrail.protocol.lenient import fold, nearest
from handrail.supervisor.proposals import Proposal
from handrail_policies.actions import Action, Channel, Kind, State
from handrail_policies.outcomes import Evidence, Finding, Reply, assess
from handrail_policies.scopes import Scopes, as_spelled, least
from handrail_policies.sites import origin_of, site_of
from handrail_policies.wording import Wording

LONGEST_WAIT_SECONDS = 3600

_NOT_LET_IN = (401, 402, 403)
_UNREACHABLE = Wording("The API cannot be reached.")
_NO_DOCUMENT = Wording("The API's document could not be fetched.")
_BEYOND = Wording("{operation} needs a scope that the intent does not declare.")
_REFUSED = Wording("The API answered {status}, and needs your authorization again. ")
_READ_ONLY = Wording("The API does not take this change ({status}).")
_BUSY = Wording("The API keeps answering “too many requests”.")
_QUOTA = Wording("Waiting {seconds} s for the API's quota")


@dataclass(frozen=True, slots=True)
class Request:
    operation: Operation
    url: str
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def action(self) -> Action:
        return Action(self.operation.method, self.url, self.headers.get("content-type", ""), self.body)


@dataclass(slots=True)
class _Tried:
    refreshed: bool = False
    asked: bool = False


class ApiClient:
    def __init__(self, run: Run, api: Api, document: OpenApi, server: str) -> None:
        self.document = document
        self.server = server
        self._run = run
        self._api = api
        self._core = run.means.core
        self._tokens = Tokens(run, api, server)
        self._planned: Scopes = frozenset()
        if api.quota:
            self._core.pacer.set_quota(site_of(server), api.quota.calls, api.quota.per_seconds)

    @classmethod
    async def open(cls, run: Run, api: Api) -> Self:
        manifest = run.site.manifest
        if api.document.startswith(("/", "http://", "https://")):
            base = manifest.address(api.document)
            try:
                reply = await exchange("GET", base, {}, limit=MAX_DOCUMENT_BYTES)
            except (NotSent, ReplyLost):
                raise Unavailable(_NO_DOCUMENT) from None
            if reply.status != 200:
                raise Unavailable(_NO_DOCUMENT)
            data = reply.body
        else:
            base, data = manifest.url, read_file(run.site.file.parent / api.document, MAX_DOCUMENT_BYTES)
        document = OpenApi(data)
        server = api.server or urljoin(base, document.server)
        if not api.server and site_of(server) != site_of(manifest.url):
            raise BadDocument(
                f"The OpenAPI document's server is {server[:200]}. If that is right, set it as api.server."
            )
        return cls(run, api, document, server.rstrip("/") + "/")

    def plan(self, calls: Iterable[Call | None]) -> None:
        """So that the person is asked once, for just what these calls need."""
        for call in filter(None, calls):
            if way := self._way_in(self.document.operation(call.operation)):
                self._planned |= way[1]

    def idempotency_header(self, operation: Operation) -> str:
        return operation.idempotency_header or self._api.idempotency_header

    def build(self, call: Call, values: Mapping[str, Any], callback: str = "") -> Request:
        """Raises NoValue or BadDocument."""
        operation = self.document.operation(call.operation)
        given = {fold(name): as_text(value) for name, value in fill(call.parameters, values).items()}
        body = self.document.typed(fill(call.body, values), operation.schema)
        if callback and operation.callback and operation.callback[0] == "body" and isinstance(body, dict):
            body[operation.callback[1]] = callback
        elif callback and operation.callback:
            given[fold(operation.callback[1])] = callback
        path, query, headers = operation.path, {}, {"accept": "application/json"}
        for each in operation.parameters:
            value = given.pop(fold(each.name), None)
            if value is None and each.required and each.name != operation.idempotency_header:
                raise BadDocument(f"{operation.id} needs the parameter “{each.name}”.")
            if value is not None and each.place == "path":
                if value in ("", ".", ".."):
                    raise BadDocument(f"“{value}” cannot stand for “{each.name}” in an address.")
                path = path.replace(f"{{{each.name}}}", quote(value, safe=""))
            elif value is not None and each.place == "header":
                headers[each.name] = quote(value, safe=string.punctuation + " ")
            elif value is not None:
                query[each.name] = value
        for name in given:
            known = (each.name for each in operation.parameters)
            raise BadDocument(f"{operation.id} has no parameter “{name}”. {nearest(name, known)}")
        url = self.server + path.lstrip("/") + (f"?{urlencode(query)}" if query else "")
        if body is None:
            return Request(operation, url, headers=headers)
        as_form = "urlencoded" in operation.content_type and isinstance(body, dict)
        text = urlencode(body, doseq=True) if as_form else json.dumps(body, ensure_ascii=False)
        kind = operation.content_type if as_form or "json" in operation.content_type else "application/json"
        return Request(operation, url, text.encode(), headers | {"content-type": kind})

    def following(self, request: Request, location: str) -> Request | None:
        """A read of where a 202 points. A token goes to the API's own origin only."""
        url = urljoin(request.url, location)
        return (
            Request(replace(request.operation, method="GET"), url) if origin_of(url) == origin_of(self.server) else None
        )

    async def read(self, request: Request, channel: Channel = Channel.API) -> Any:
        """The parsed answer, or None."""
        try:
            _, reply = await self._call(request, Proposal(request.action, channel))
        except Unavailable:
            return None
        return parsed(reply.body) if isinstance(reply, Reply) and reply.status // 100 == 2 else None

    async def write(self, request: Request, proposal: Proposal) -> tuple[Sent, Mapping[str, str]]:
        """With the reply's headers. The caller gives the action its outcome."""
        action_id, reply = await self._call(self._keyed(request), proposal)
        if isinstance(reply, str):
            return Sent(action_id, assess(Evidence(lost=f"the connection failed ({reply})"))), {}
        return Sent(action_id, assess(Evidence((reply,))), parsed(reply.body)), reply.headers

    async def send_cleared(self, request: Request) -> Reply:
        """For a message that the supervisor has cleared already. Raises NotSent or ReplyLost."""
        request, tried = self._keyed(request), _Tried()
        while True:
            headers = {**request.headers, **await self.credentials(request)}
            reply = await exchange(request.operation.method, request.url, headers, request.body)
            if reply.status not in _NOT_LET_IN or not await self._get_in(request, reply.status, tried):
                return reply

    async def credentials(self, request: Request, *, fresh: bool = False) -> dict[str, str]:
        if not (way := self._way_in(request.operation)):
            return {}
        check_encrypted(request.url)
        return await self._tokens.header(way[0], self._scopes(way[1]), fresh=fresh)

    def _keyed(self, request: Request) -> Request:
        key = {self.idempotency_header(request.operation) or "Idempotency-Key": self._run.handle["key"]}
        return replace(request, headers={**request.headers, **key})

    async def _get_in(self, request: Request, status: int, tried: _Tried) -> bool:
        """First a fresh token, and then the person. False once both have been tried."""
        if status == 401 and not tried.refreshed:
            tried.refreshed = True
            await self.credentials(request, fresh=True)
            return True
        if tried.asked:
            return False
        tried.asked, why = True, _REFUSED.format(status=status)
        if not (way := self._way_in(request.operation)):
            raise Halt(State.FAILED, why.map(str.strip))
        await self._tokens.authorize(way[0], self._scopes(way[1]), why)
        return True

    async def _call(self, request: Request, proposal: Proposal) -> tuple[str, Reply | str]:
        """It tries again only after an answer which shows that nothing was done. A lost reply is named, not retried."""
        run, tries, tried = self._run, count(), _Tried()
        while True:
            await self._await_quota(request)
            headers = {**request.headers, **await self.credentials(request)}
            clearance = await self._core.supervisor.clear(run.task, proposal)
            if not clearance.send:
                raise Halt(clearance.state or State.REFUSED, clearance.why or STOPPED)
            action_id = clearance.action_id or ""
            if not action_id:
                self._core.pacer.note_sent(site_of(request.url), Channel.API, Kind.READ, self._core.clock())
            try:
                reply = await exchange(request.operation.method, request.url, headers, request.body)
            except NotSent:
                self._core.outcomes.found(action_id, Finding(State.WITHDRAWN, _UNREACHABLE))
                await run.back_off(Channel.API, _UNREACHABLE, next(tries))
                continue
            except ReplyLost as lost:
                return action_id, str(lost)
            self._core.pacing.note_reply(request.url, Channel.API, reply.status, reply.headers.get("retry-after"))
            if reply.status not in (*_NOT_LET_IN, 405, 429, 501):
                return action_id, reply
            self._core.outcomes.found(action_id, replace(assess(Evidence((reply,))), state=State.FAILED))
            if reply.status in (405, 501):
                raise Unavailable(_READ_ONLY.format(status=reply.status))
            if reply.status == 429:
                if next(tries) >= RETRIES:
                    raise Halt(State.FAILED, _BUSY)
            elif not await self._get_in(request, reply.status, tried):
                raise Halt(State.FAILED, _REFUSED.format(status=reply.status).map(str.strip))

    async def _await_quota(self, request: Request) -> None:
        core = self._core
        await self._run.go_on()
        policy, site = core.policy_file.policy, site_of(request.url)
        if (seconds := core.pacer.wait_for(policy, site, Channel.API, Kind.READ, core.clock())) > 0:
            if seconds > LONGEST_WAIT_SECONDS:
                raise Halt(State.FAILED, _BUSY)
            self._run.note(Channel.API, _QUOTA.format(seconds=round(seconds)))
            await self._run.sleep(seconds)

    def _declared(self) -> Scopes | None:
        return as_spelled(self._run.errand.scope, self.document.scopes) if self._run.errand.scope else None

    def _scopes(self, needed: Scopes) -> Scopes:
        return self._declared() or self._planned | needed

    def _way_in(self, operation: Operation) -> tuple[Scheme, Scopes] | None:
        if not operation.security:
            return None
        scopes = least((scopes for _, scopes in operation.security), self._declared())
        if scopes is None:
            raise Halt(State.REFUSED, _BEYOND.format(operation=operation.id))
        return next(way for way in operation.security if way[1] == scopes)
