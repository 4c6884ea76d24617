"""The gate for messages on an open WebSocket. Its other half, `socket_guard.js`, runs in the page."""

import base64
import json
import re
import secrets
from importlib.resources import files

from pydantic import BaseModel, ValidationError

from handrail.browser.devtools.cdp import Cdp, CdpError, Json
from handrail.browser.gate.describing import Describer
from handrail.browser.gate.holding import CANCELLED, MOVED_AWAY, TAB_CLOSED
from handrail.browser.watch.banners import Banners
from handrail.browser.watch.evidence import EvidenceCollector
from handrail.browser.watch.tabs import Tabs
from handrail.jobs import Jobs
from handrail.supervisor.proposals import Hold
from handrail.supervisor.supervisor import Supervisor
from handrail_policies.actions import Action, State
from handrail_policies.outcomes import Finding
from handrail_policies.wording import Wording

MAX_MESSAGE = 1024 * 1024

_NO_CONTEXT = re.compile("find context|uniqueContextId not found")

_Key = tuple[str, str, int]  # session, script context, the message's number there


class _Message(BaseModel):
    id: int
    gone: bool = False
    url: str = ""
    text: str | None = None
    base64: str = ""
    whole: bool = True

    def action(self) -> Action:
        body = base64.b64decode(self.base64) if self.text is None else self.text.encode()
        return Action("SEND", self.url, body=body, body_whole=self.whole, resource_type="websocket")


class SocketGate:
    def __init__(
        self,
        cdp: Cdp,
        supervisor: Supervisor,
        tabs: Tabs,
        describer: Describer,
        banners: Banners,
        collector: EvidenceCollector,
        jobs: Jobs,
    ) -> None:
        self._cdp = cdp
        self._supervisor = supervisor
        self._tabs = tabs
        self._describer = describer
        self._banners = banners
        self._collector = collector
        self._jobs = jobs
        self._holds: dict[_Key, Hold] = {}
        # A context's number may be used again in another process, so each is known by its unique id.
        self._contexts: dict[str, dict[int, str]] = {}
        self._binding, self._door, self._secret = (f"handrail_{secrets.token_hex(8)}" for _ in range(3))
        settings = {"binding": self._binding, "door": self._door, "secret": self._secret, "maxBytes": MAX_MESSAGE}
        source = files(__package__).joinpath("socket_guard.js").read_text(encoding="utf-8").rstrip(";\n")
        self._script = f"{source}({json.dumps(settings)})"
        tabs.on_guard(self._guard)
        cdp.on("Runtime.bindingCalled", self._on_message)
        cdp.on("Runtime.executionContextCreated", self._on_context)
        cdp.on("Runtime.executionContextDestroyed", self._on_context_gone)
        cdp.on("Runtime.executionContextsCleared", lambda _, session: self._withdraw(MOVED_AWAY, session))
        cdp.on("Target.detachedFromTarget", lambda params, _: self._withdraw(TAB_CLOSED, params["sessionId"]))

    def _guard(self, session: str, kind: str) -> None:
        self._cdp.post("Runtime.enable", session=session)
        self._cdp.post("Runtime.addBinding", {"name": self._binding}, session)
        if kind in ("page", "iframe"):
            script = {"source": self._script, "runImmediately": True}
            self._cdp.post("Page.addScriptToEvaluateOnNewDocument", script, session)
        else:
            self._cdp.post("Runtime.evaluate", {"expression": self._script}, session)

    def _on_context(self, params: Json, session: str) -> None:
        self._contexts.setdefault(session, {})[params["context"]["id"]] = params["context"]["uniqueId"]

    def _on_context_gone(self, params: Json, session: str) -> None:
        self._withdraw(MOVED_AWAY, session, params["executionContextUniqueId"])

    def _withdraw(self, why: Wording, session: str, context: str | None = None) -> None:
        known = self._contexts.pop(session, {})
        if context:
            self._contexts[session] = {number: other for number, other in known.items() if other != context}
        for key, hold in self._holds.items():
            if key[0] == session and context in (None, key[1]):
                hold.withdraw(why)

    def _on_message(self, params: Json, session: str) -> None:
        context = self._contexts.get(session, {}).get(params["executionContextId"])
        if params["name"] != self._binding or context is None:
            return
        try:
            message = _Message.model_validate(json.loads(params["payload"].encode(errors="replace")))
            action = message.action()
        except (ValidationError, ValueError, RecursionError):
            return  # it is never released
        key = (session, context, message.id)
        if message.gone and key in self._holds:
            self._holds[key].withdraw(CANCELLED)
        elif not message.gone and key not in self._holds:
            self._holds[key] = Hold()
            self._jobs.start(self._decide(key, action)).add_done_callback(lambda _: self._holds.pop(key))

    async def _decide(self, key: _Key, action: Action) -> None:
        described = await self._describer.describe(action, self._tabs.of_session(key[0]))
        if described is None:
            await self._tell(key, allowed=True)
            return
        hold = self._holds[key]
        deciding = self._supervisor.clear(described.task, described.proposal, hold)
        clearance = await self._banners.accompany(described.tab, hold, deciding)
        following = self._collector.follow(described.sending(clearance, None)) if clearance.ticket else None
        if not await self._tell(key, allowed=clearance.send) and following:
            following.cancel()
            clearance.report(Finding(State.WITHDRAWN, CANCELLED))

    async def _tell(self, key: _Key, *, allowed: bool) -> bool:
        """False if the socket is known to have gone."""
        session, context, number = key
        call = f"{self._door}({json.dumps(self._secret)}, {number}, {json.dumps(allowed)})"
        try:
            reply = await self._cdp.send("Runtime.evaluate", {"expression": call, "uniqueContextId": context}, session)
        except CdpError as error:
            return not _NO_CONTEXT.search(str(error))
        return reply["result"].get("value") is True
