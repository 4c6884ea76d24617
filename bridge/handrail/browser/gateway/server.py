"""Listens for agents, and checks who they are."""

import contextlib
import os
import secrets
from collections.abc import Awaitable, Callable
from http import HTTPStatus

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from handrail.browser.cdp import CdpError
from handrail.browser.gateway.relay import Relay
from handrail.browser.supervised import SupervisedBrowser
from handrail.browser.tabs import Owner
from handrail.faults import Fault
from handrail.grants import Grants
from handrail.home import Home
from handrail.journal.records import GrantRecord, TaskState
from handrail.supervisor.supervisor import Supervisor
from handrail.supervisor.tasks import Task
from handrail.vault import Vault

Handler = Callable[[ServerConnection, GrantRecord], Awaitable[None]]


class Gateway:
    def __init__(
        self,
        grants: Grants,
        supervisor: Supervisor,
        browser: Callable[[], Awaitable[SupervisedBrowser]],
        home: Home,
        vault: Vault,
    ) -> None:
        self.port = 0
        self._grants = grants
        self._supervisor = supervisor
        self._browser = browser
        self._server: Server | None = None
        self._routes: dict[str, Handler] = {}
        self._one_offs: dict[str, Owner] = {}
        self._owners: set[Owner] = set()

    async def start(self, port: int) -> None:
        try:
            self._server = await serve(
                self._serve,
                "127.0.0.1",
                port,
                process_request=self._check,
                compression=None,
                max_size=1 << 26,
                ping_interval=None,
                close_timeout=1,
            )
        except OSError as error:
            raise Fault(f"Handrail cannot listen on port {port}: {os.strerror(error.errno or 0)}.") from error
        self.port = next(iter(self._server.sockets)).getsockname()[1]

    async def stop(self) -> None:
        if self._server:
            self._server.close()
            await self._server.wait_closed()

    def url(self, grant_id: str, task: Task | None = None) -> str:
        return f"ws://127.0.0.1:{self.port}/{self._grants.token(grant_id)}/cdp" + (f"/{task.id}" if task else "")

    def route(self, name: str, handler: Handler) -> None:
        self._routes[name] = handler

    def open_for(self, owner: Owner) -> str:
        token = secrets.token_hex(24)
        self._one_offs[token] = owner
        return f"ws://127.0.0.1:{self.port}/{token}/cdp"

    def _check(self, socket: ServerConnection, request: Request) -> Response | None:
        token = request.path.split("/")[1]
        if "Origin" in request.headers:
            return socket.respond(HTTPStatus.FORBIDDEN, "Web pages cannot connect to Handrail.\n")
        try:
            if token not in self._one_offs:
                self._grants.check(token)
        except Fault as fault:
            return socket.respond(HTTPStatus.FORBIDDEN, f"{fault}\n")
        return None

    async def _serve(self, socket: ServerConnection) -> None:
        assert socket.request
        token, name, task_id = [*socket.request.path.split("/")[1:], "", ""][:3]
        tasks = self._supervisor.tasks
        owner = self._one_offs.pop(token, None)
        own = owner is not None
        if owner is None:
            grant = self._grants.check(token)
            if name in self._routes:
                await self._routes[name](socket, grant)
                return
            owner = Owner(tasks.get(task_id) or tasks.current(grant))
        browser = await self._browser()
        for tab in browser.tabs.supervised():
            if (
                not own
                and tab.owner
                and tab.owner not in self._owners
                and tab.owner.task.grant.id == owner.task.grant.id
            ):
                browser.tabs.give(tab, owner)
        self._owners.add(owner)
        try:
            with contextlib.suppress(ConnectionClosed, CdpError):
                await Relay(socket, browser, self._supervisor, owner, own or bool(task_id)).run()
        finally:
            self._owners.discard(owner)
            if own:
                for tab in browser.tabs.supervised():
                    if tab.owner is owner:
                        browser.cdp.post("Target.closeTarget", {"targetId": tab.id})
            elif not owner.task.named:
                tasks.end(owner.task, TaskState.LEFT)
