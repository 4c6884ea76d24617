"""Wires the rooms together. This is the only thing that a front end talks to.

Everything here runs on the event loop that called `start`. Another thread may read `journal`, `status` and
`questions`, and must hand every other call to that loop.
"""

import asyncio
import contextlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass

from filelock import FileLock, Timeout

from handrail.agents.control import Control
from handrail.agents.gateway import Gateway
from handrail.agents.snippets import Tool
from handrail.browser.companion.link import Link
from handrail.browser.everyday import Everyday
from handrail.browser.supervised import SupervisedBrowser, Supervision
from handrail.browser.task_controls import TaskControls
from handrail.faults import Fault
from handrail.grants import Grants
from handrail.home import Home
from handrail.intents import Errands
from handrail.jobs import Jobs
from handrail.journal import Journal, JournalFault
from handrail.journal.records import GrantRecord, TaskState
from handrail.protocol.intent import ErrandResult, Intent
from handrail.protocol.link import Press, Report
from handrail.supervisor.events import Ending, Events, Prompt, StatusChanged
from handrail.supervisor.housekeeping import keep_house, refresh_policy
from handrail.supervisor.policy_file import PolicyFile
from handrail.supervisor.supervisor import Supervisor
from handrail.supervisor.tasks import Task
from handrail.undo import Undo
from handrail.vault import KeyringBackend, Vault
from handrail_policies.wording import Wording

_QUITTING = Wording("Handrail was closed before the person answered.")
_PORT_TAKEN = Wording(
    "Another program uses port {port}, so agents' addresses are different until Handrail is next started."
)

_STRAY = Wording("A site, in the background")


class AlreadyRunning(Fault):
    """Another process has this home."""


@dataclass(frozen=True, slots=True)
class Status:
    browser: bool
    extension: bool  # without it, requests are judged alone and more strictly
    keyring_warning: Wording | None
    policy_problem: str | None
    port_warning: Wording | None
    paused_grants: frozenset[str]


class Service:
    def __init__(
        self,
        home: Home,
        *,
        headless: bool = False,
        port: int | None = None,
        keyring: KeyringBackend | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        """Takes the home for itself and opens its files. Raises Fault. Subscribe to `events`, then `start`."""
        self.home = home
        self.headless = headless
        self.events = Events()
        self._port = port
        self._clock = clock
        self._jobs = Jobs()
        self._browser: SupervisedBrowser | None = None
        self._launching = asyncio.Lock()
        self.stopping = False
        self._port_warning: Wording | None = None
        self._stray: Task | None = None
        with contextlib.ExitStack() as opened:
            home.create()
            opened.callback(_lock(home).release)
            self.vault = Vault(home, keyring)
            self.journal = Journal.open(home)
            opened.callback(self.journal.close)
            self.journal.recover(clock())
            self.policy_file = PolicyFile(home.policy_file, self.journal)
            self.grants = Grants(self.journal, self.vault, clock)
            self.supervisor = Supervisor(self.journal, self.vault, self.policy_file, self.events, clock)
            self.supervisor.redactor.set_my_details(self.my_details())
            self.controls = TaskControls(self.supervisor, self.grants, self._supervisions, self._jobs)
            self.link = Link(self._on_report, self._on_press, lambda: self.events.emit(StatusChanged()))
            self.gateway = Gateway(self.grants, self.supervisor, self.browser, home)
            self.undo = Undo(self.supervisor, self.vault, self.grants, self.gateway.open_for, self.browser)
            self.gateway.before_clearing_cookies = self.undo.keep_cookies
            self.errands = Errands(
                self.supervisor, self.grants, self.vault, self.gateway.open_for, self.browser, home, self.undo
            )
            self.control = Control(self.supervisor, self.gateway, self.errands, self.controls.show_tabs)
            self.built_in = self.grants.give_for_run("Agent")
            self.everyday = Everyday(self.grants, self.supervisor, self._stray_task, self.controls.press)
            self.person = self.grants.give_for_run("Errands")  # for those that the person starts
            self.grants.on_revoke(self._on_revoke)
            self._files = opened.pop_all()

    async def start(self) -> None:
        try:
            await self.link.start()
            await self._open_gateway()
            await self.browser()
            await self.everyday.start()
        except BaseException:
            await self.stop()
            raise
        self._jobs.start(keep_house(self.supervisor, self.gateway.cut_off_lapsed))

    async def stop(self) -> None:
        if self.stopping:
            return
        self.stopping = True
        if self._browser:
            self._browser.supervision.gate.shut()
        self.supervisor.questions.refuse_all(_QUITTING)
        for task in self.supervisor.tasks.running():
            self.supervisor.tasks.end(task, TaskState.INTERRUPTED)
        await self._jobs.cancel()
        await self.errands.stop()
        await self.everyday.stop()
        await self.gateway.stop()
        if self._browser:
            await self._browser.close()
        await self.link.stop()
        with contextlib.suppress(JournalFault):
            self.journal.recover(self._clock())
        self._files.close()

    async def browser(self) -> SupervisedBrowser:
        """The supervised browser, started again if it has closed. Raises Fault."""
        async with self._launching:
            if self.stopping:
                raise Fault("Handrail is closing.")
            if self._browser is None or not self._browser.running:
                if self._browser:
                    await self._browser.close()
                self._browser = await SupervisedBrowser.launch(
                    self.home.browser_folder, self.link, self.supervisor, self._stray_task, headless=self.headless
                )
                self._jobs.start(self._mourn(self._browser))
                self.events.emit(StatusChanged())
            return self._browser

    @property
    def status(self) -> Status:
        running = self._browser is not None and self._browser.running
        return Status(
            running,
            running and self.link.connected,
            self.vault.warning,
            self.policy_file.problem,
            self._port_warning,
            self.supervisor.pauses.paused_grants(),
        )

    @property
    def questions(self) -> list[Prompt]:
        return self.supervisor.questions.waiting()

    def cdp_url(self, grant: GrantRecord | None = None) -> str:
        """The address for an agent. Without a grant, that of the built-in agent, which lasts for this run."""
        return self.gateway.url((grant or self.built_in).id)

    def snippet(self, tool: Tool, grant: GrantRecord) -> str:
        """What the person copies to connect that tool. Like `cdp_url`, it may be called from any thread."""
        return tool.snippet(self.cdp_url(grant), self.policy_file.policy.question_seconds)

    def answer(self, question_id: str, ending: Ending) -> bool:
        """The person's answer: APPROVED, DENIED or RESUMED. False if the question has ended already."""
        return self.supervisor.questions.answer(question_id, ending)

    def extend(self, question_id: str) -> None:
        self.supervisor.questions.extend(question_id)

    async def finish_task(self, task: Task, *, report: str = "", claimed_success: bool | None = None) -> None:
        """End a task that its agent has finished, once what it sent has an outcome."""
        await self.supervisor.outcomes.wait_for_sent(task.id)
        self.supervisor.tasks.end(task, TaskState.FINISHED, report=report, claimed_success=claimed_success)

    async def open_for_person(self, url: str = "chrome://newtab/") -> None:
        """A window of the person's own in the supervised browser: to sign in, or to check on a site."""
        if url != "chrome://newtab/" and not url.startswith(("http://", "https://")):
            raise Fault("Only web addresses can be opened.")
        await (await self.browser()).tabs.create(None, {"url": url, "newWindow": True})

    async def run_errand(self, intent: Intent) -> ErrandResult:
        return await self.errands.run(intent, self.person)

    def settle(self, action_id: str, *, worked: bool) -> bool:
        return self.supervisor.outcomes.settle(action_id, worked=worked)

    def my_details(self) -> list[str]:
        """Values that are masked wherever they turn up. They are kept in the keyring."""
        return list(json.loads(self.vault.get("my-details") or "[]"))

    def set_my_details(self, values: list[str]) -> None:
        values = [value.strip() for value in values if value.strip()]
        self.vault.put("my-details", json.dumps(values))
        self.supervisor.redactor.set_my_details(values)

    def save_policy(self, text: str) -> None:
        """Raises PolicyError, and changes nothing, if the text has a mistake."""
        self.policy_file.save(text)
        refresh_policy(self.supervisor)

    def _stray_task(self) -> Task:
        grant = self._stray.grant if self._stray else self.grants.give_for_run(self.supervisor.timeline.say(_STRAY))
        self._stray = self.supervisor.tasks.current(grant, self._stray)
        return self._stray

    async def _open_gateway(self) -> None:
        """Agents' addresses stay the same across restarts, so the first port is kept."""
        if self._port is not None:
            await self.gateway.start(self._port)
            return
        kept = self.journal.setting("gateway_port")
        try:
            await self.gateway.start(int(kept or 0))
        except Fault:
            await self.gateway.start(0)
            self._port_warning = _PORT_TAKEN.format(port=kept)
        if not kept:
            self.journal.put_setting("gateway_port", str(self.gateway.port))

    def _on_report(self, report: Report) -> None:
        if self._browser:
            self._browser.supervision.take_report(report)

    def _on_press(self, press: Press) -> None:
        if self._browser:
            self.controls.press(press, self._browser.tabs)

    def _supervisions(self) -> list[Supervision]:
        return [*([self._browser.supervision] if self._browser else []), *self.everyday.browsers.values()]

    def _on_revoke(self, grant: GrantRecord) -> None:
        self.supervisor.cut_off(grant.id)
        self.gateway.cut_off_lapsed()
        self.everyday.cut_off(grant.id)
        self.events.emit(StatusChanged())

    async def _mourn(self, browser: SupervisedBrowser) -> None:
        await browser.cdp.closed.wait()
        browser.tabs.close_all()
        self.events.emit(StatusChanged())


def _lock(home: Home) -> FileLock:
    lock = FileLock(home.folder / "lock", mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise AlreadyRunning(
            f"Handrail is already running with the data in {home.folder}. Use that one, or close it first."
        ) from None
    return lock
