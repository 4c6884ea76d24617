"""Carries one agent's messages to the browser and back."""

import asyncio
import json

from websockets.asyncio.server import ServerConnection

from handrail.browser.cdp import CdpError, Json
from handrail.browser.supervised import SupervisedBrowser
from handrail.browser.tabs import Owner, Tab
from handrail.jobs import Jobs
from handrail.journal.records import TaskState
from handrail.supervisor.supervisor import Supervisor


class Relay:
    def __init__(
        self, socket: ServerConnection, browser: SupervisedBrowser, supervisor: Supervisor, owner: Owner, pinned: bool
    ) -> None:
        self._socket = socket
        self._cdp = browser.cdp
        self._tabs = browser.tabs
        self._supervisor = supervisor
        self._owner = owner
        self._pinned = pinned
        self._root = ""
        self._sessions: set[str] = set()
        self._hidden: set[str] = set()
        self._outbox: asyncio.Queue[Json] = asyncio.Queue()
        self._jobs = Jobs()

    async def run(self) -> None:
        self._root = (await self._cdp.send("Target.attachToBrowserTarget"))["sessionId"]
        self._cdp.divert(self._root, self._on_event)
        self._jobs.start(self._pump())
        try:
            async for text in self._socket:
                if self._owner.task.state is TaskState.STOPPED:
                    return
                if not self._pinned:
                    self._owner.task = self._supervisor.tasks.current(self._owner.task.grant, self._owner.task)
                self._take(json.loads(text))
        finally:
            self._cdp.post("Target.detachFromTarget", {"sessionId": self._root})
            await self._jobs.cancel()

    def _take(self, command: Json) -> None:
        head = {key: command[key] for key in ("id", "sessionId") if key in command}

        def reply(answer: Json) -> None:
            self._outbox.put_nowait(head | {key: answer[key] for key in ("result", "error") if key in answer})

        async def create() -> None:
            try:
                tab = await self._tabs.create(self._owner, command["params"] | {"newWindow": True})
                reply({"result": {"targetId": tab.id}})
            except CdpError as error:
                reply({"error": {"code": -32000, "message": str(error)}})

        if command["method"] == "Target.createTarget":
            self._jobs.start(create())
        elif command["method"] == "Browser.close":
            reply({"result": {}})
        else:
            self._cdp.post(command["method"], command.get("params"), command.get("sessionId") or self._root, reply)

    def _on_event(self, event: Json) -> None:
        if event["method"] == "Target.attachedToTarget":
            self._cdp.divert(event["params"]["sessionId"], self._on_event)
        self._outbox.put_nowait(event)

    async def _pump(self) -> None:
        while True:
            message = await self._outbox.get()
            session = message.get("sessionId", "")
            if message.get("method") == "Target.attachedToTarget":
                info, child = message["params"]["targetInfo"], message["params"]["sessionId"]
                if session == self._root or info["type"] == "service_worker":
                    tab = await self._tabs.source(info["targetId"]) if info["type"] == "page" else None
                    if not isinstance(tab, Tab) or tab.owner is not self._owner:
                        self._hidden.add(child)
                        self._cdp.post(
                            "Runtime.runIfWaitingForDebugger",
                            session=child,
                            then=lambda _, c=child, s=session: self._cdp.post(
                                "Target.detachFromTarget", {"sessionId": c}, s
                            ),
                        )
                        continue
            if session in self._hidden:
                continue
            if session == self._root:
                del message["sessionId"]
            await self._socket.send(json.dumps(message))
