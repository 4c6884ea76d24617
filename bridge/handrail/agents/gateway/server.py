"""Listens for agents, and checks who they are."""

import contextlib
import json
import os
import secrets
from collections.abc import Awaitable, Callable
from http import HTTPStatus

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from handrail.agents.gateway.copies import Copies
from handrail.agents.gateway.downloads import Downloads
from handrail.agents.gateway.relay import Relay
from handrail.agents.gateway.resources import Resources
from handrail.browser.companion.link import SILENT
from handrail.browser.devtools.cdp import CdpError, Json
from handrail.browser.supervised import SupervisedBrowser
from handrail.browser.watch import notices
from handrail.browser.watch.tabs import Owner
from handrail.faults import Fault
from handrail.grants import Grants
from handrail.home import Home
from handrail.jobs import Jobs
from handrail.journal.records import GrantRecord, TaskState, Waiting
from handrail.supervisor.core import Core
from handrail.supervisor.tasks import Task

# Written out again with escapes, it must still fit the 100 MB that the browser's pipe takes.
MAX_MESSAGE_BYTES = 16 * 1024 * 1024

Handler = Callable[[ServerConnection, GrantRecord], Awaitable[None]]

_CUT_OFF = "This agent's access to Handrail was revoked or has expired. Ask the person."


class Gateway:
    def __init__(
        self, grants: Grants, core: Core, browser: Callable[[], Awaitable[SupervisedBrowser]], home: Home
    ) -> None:
        self.port = 0
        self.before_clearing_cookies: Callable[[str, list[Json]], None] = lambda *_: None
        self._grants = grants
        self._core = core
        self._browser = browser
        self._home = home
        self._server: Server | None = None
        self._resources: Resources | None = None
        self._routes: dict[str, Handler] = {}
        self._one_offs: dict[str, Owner] = {}
        self._relays: set[Relay] = set()
        self._absent: list[Task] = []  # paused, and left by their agents
        self._others: dict[ServerConnection, GrantRecord] = {}
        self._jobs = Jobs()
        core.tasks.on_end(self._on_task_end)

    async def start(self, port: int) -> None:
        try:
            self._server = await serve(
                self._serve,
                "127.0.0.1",
                port,
                process_request=self._check,
                compression=None,
                max_size=MAX_MESSAGE_BYTES,
                ping_interval=None,
                close_timeout=1,
                server_header=None,
                logger=SILENT,
            )
        except OSError as error:
            raise Fault(f"Handrail cannot listen on port {port}: {os.strerror(error.errno or 0)}.") from error
        self.port = next(iter(self._server.sockets)).getsockname()[1]

    async def stop(self) -> None:
        await self._jobs.cancel()
        for relay in self._relays:
            relay.hang_up("Handrail is closing.")
        if self._server:
            self._server.close()
            await self._server.wait_closed()

    def url(self, grant_id: str, task: Task | None = None) -> str:
        return f"ws://127.0.0.1:{self.port}/{self._grants.token(grant_id)}/cdp" + (f"/{task.id}" if task else "")

    def route(self, name: str, handler: Handler) -> None:
        """Serve `/TOKEN/name` with another protocol."""
        self._routes[name] = handler

    def open_for(self, owner: Owner) -> str:
        """An address for Handrail's own use, good for one connection."""
        token = secrets.token_hex(24)
        self._one_offs[token], owner.is_handrail = owner, True
        return f"ws://127.0.0.1:{self.port}/{token}/cdp"

    def cut_off_lapsed(self) -> None:
        """Hang up on every agent whose grant has been revoked or has expired."""
        for relay in self._relays:
            if not self._grants.is_live(relay.owner.task.grant.id):
                relay.hang_up(_CUT_OFF)
        for socket, grant in self._others.items():
            if not self._grants.is_live(grant.id):
                self._jobs.start(socket.close(CloseCode.POLICY_VIOLATION, _CUT_OFF))

    def _check(self, socket: ServerConnection, request: Request) -> Response | None:
        token, name, rest = _parts(request)
        if "Origin" in request.headers:
            return socket.respond(HTTPStatus.FORBIDDEN, "Web pages cannot connect to Handrail.\n")
        if token in self._one_offs:
            return None
        try:
            grant = self._grants.check(token)
        except Fault as fault:
            return socket.respond(HTTPStatus.FORBIDDEN, f"{fault}\n")
        if request.path.rstrip("/").endswith("/json/version"):
            return socket.respond(HTTPStatus.OK, json.dumps({"webSocketDebuggerUrl": self.url(grant.id)}))
        if name not in self._routes and (why := self._why_kept_out(grant)):
            return socket.respond(HTTPStatus.LOCKED, f"{why}\n")
        task = self._core.tasks.get(rest)
        if name == "cdp" and rest and (task is None or task.grant.id != grant.id):
            return socket.respond(HTTPStatus.GONE, "This address was for a task that has ended. Start another.\n")
        return None

    def _why_kept_out(self, grant: GrantRecord) -> str:
        """A script may connect in a pause, and wait. A tool that a model drives would time out without the reason."""
        pauses = self._core.pauses
        if pauses.is_stopped(grant.id):
            return notices.STOPPED
        if grant.waiting is Waiting.PAGE and grant.id in pauses.waiting_grants():
            return notices.PAUSED if grant.id in pauses.halted else notices.CHALLENGE
        return ""

    async def _serve(self, socket: ServerConnection) -> None:
        assert socket.request
        token, name, task_id = _parts(socket.request)
        try:
            if owner := self._one_offs.pop(token, None):
                await self._relay(socket, await self._current_resources(), owner, pinned=True)
            elif handler := self._routes.get(name):
                self._others[socket] = self._grants.check(token)
                await handler(socket, self._others[socket])
            else:
                await self._serve_agent(socket, self._grants.check(token), task_id)
        except (Fault, CdpError) as fault:
            await socket.close(CloseCode.INTERNAL_ERROR, str(fault).encode()[:120].decode(errors="ignore"))
        finally:
            self._others.pop(socket, None)

    async def _serve_agent(self, socket: ServerConnection, grant: GrantRecord, task_id: str) -> None:
        resources, tasks = await self._current_resources(), self._core.tasks
        pinned = tasks.get(task_id)
        left_paused = None if pinned else next((task for task in self._absent if task.grant.id == grant.id), None)
        if left_paused:
            self._absent.remove(left_paused)
        owner = Owner(pinned or tasks.current(grant, left_paused))
        present = {relay.owner for relay in self._relays}
        for tab in resources.browser.tabs.supervised():
            # An agent that comes back finds its tabs again, but not those of another task's copy.
            left = tab.owner and tab.owner not in present and tab.owner.task.grant.id == grant.id
            if left and tab.owner and (grant.sites is None or tab.owner.task is owner.task):
                resources.browser.tabs.give(tab, owner)
        try:
            await self._relay(socket, resources, owner, pinned=pinned is not None)
        finally:
            if not owner.task.named and not pinned:
                self._absent.append(owner.task)
                self._jobs.start(self._end_unless_rejoined(owner.task))

    async def _end_unless_rejoined(self, task: Task) -> None:
        """A paused task outlasts its connection, since the person may be at work in its tabs."""
        await self._core.pauses.wait(task)
        if task in self._absent:
            self._absent.remove(task)
            self._core.tasks.end(task, TaskState.LEFT)

    async def _relay(self, socket: ServerConnection, resources: Resources, owner: Owner, *, pinned: bool) -> None:
        relay = Relay(socket, resources, owner, pinned=pinned)
        self._relays.add(relay)
        try:
            with contextlib.suppress(ConnectionClosed):
                await relay.run()
        finally:
            self._relays.remove(relay)

    async def _current_resources(self) -> Resources:
        browser, core = await self._browser(), self._core
        if self._resources is None or self._resources.browser is not browser:
            downloads = Downloads(browser.cdp, browser.tabs, core.timeline, self._home.downloads_folder)
            copies = Copies(browser.cdp, browser.tabs, core.supervisor)
            self._resources = Resources(
                browser,
                core.tasks,
                core.pauses,
                core.timeline,
                core.outcomes,
                self._home,
                copies,
                downloads,
                self.before_clearing_cookies,
            )
        return self._resources

    def _on_task_end(self, task: Task) -> None:
        for relay in self._relays:
            if relay.owner.task is task and task.state is TaskState.STOPPED:
                relay.hang_up(notices.STOPPED if self._grants.is_live(task.grant.id) else _CUT_OFF)
        if self._resources:
            self._jobs.start(self._resources.copies.destroy(task))


def _parts(request: Request) -> tuple[str, str, str]:
    token, name, rest, *_ = [*request.path.partition("?")[0].split("/")[1:], "", "", ""]
    return token, name, rest
