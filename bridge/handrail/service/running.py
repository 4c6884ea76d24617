"""The only thing that a front end talks to: events come out, and commands go in.

Everything here runs on the event loop that called `start`. Another thread may read `journal`, `status` and
`questions`, and must hand every other call to that loop.
"""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass

from handrail.agents.snippets import Tool
from handrail.browser.everyday import Guarding
from handrail.browser.watch.remote import Remote
from handrail.faults import Fault
from handrail.home import Home
from handrail.protocol import commands as c
from handrail.protocol.events import Ending, Prompt, QuestionKind, StatusChanged
from handrail.protocol.intent import ErrandResult, Intent
from handrail.protocol.records import GrantRecord, StepKind, StepRecord, TaskRecord, TaskState
from handrail.service.assembly import MY_DETAILS, AlreadyRunning, Assembly
from handrail.service.sign_in import sign_in
from handrail.story.task import TaskStory, read_story
from handrail.supervisor.tasks.tasks import Task
from handrail.vault import KeyringBackend
from handrail_policies.actions import Channel, State
from handrail_policies.wording import Wording

__all__ = ["AlreadyRunning", "Running", "Service", "Status"]

_NOT_UNCERTAIN = Wording("That action is not waiting to be checked.")
_NOT_RUNNING = Wording("That task is not running.")
_NO_CHECK = Wording("The page no longer shows the check.")
_NO_LINK = Wording("The link to this order cannot be read, because the key that sealed it is gone.")


@dataclass(frozen=True, slots=True)
class Running:
    task_id: str
    agent: str
    paused: bool


@dataclass(frozen=True, slots=True)
class Halted:
    """An agent that the person has paused or stopped. `Steer(command="resume", grant=grant_id)` releases it."""

    grant_id: str
    agent: str
    is_stopped: bool
    has_task: bool


@dataclass(frozen=True, slots=True)
class Status:
    browser: bool
    extension: bool  # without it, requests are judged alone and more strictly
    keyring_warning: Wording | None
    key_is_in_file: bool
    policy_problem: str | None
    port_warning: Wording | None
    running: tuple[Running, ...]
    halted: tuple[Halted, ...]  # also those that have left
    everyday_connected: bool
    everyday_port: int  # 0 if none could be opened
    everyday_problem: str
    signing_in: bool  # the person has the profile in an ordinary browser
    everyday_guarding: Guarding

    @property
    def paused(self) -> tuple[str, ...]:
        return tuple(each.agent for each in self.halted if not each.is_stopped)

    @property
    def stopped(self) -> tuple[str, ...]:
        return tuple(each.agent for each in self.halted if each.is_stopped)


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
        self._parts = parts = Assembly(home, headless=headless, port=port, keyring=keyring, clock=clock)
        self._core = parts.core
        self.home, self.headless = home, headless
        self.start, self.stop = parts.start, parts.stop
        self.events = parts.core.events
        # What the person keeps.
        self.journal, self.grants, self.policy_file = parts.journal, parts.grants, parts.core.policy_file
        self.undo, self.errands, self.vault = parts.undo, parts.errands, parts.vault
        self.ahead = parts.core.ahead
        self.wallet = parts.core.wallet
        self.store = parts.store
        self.built_in, self.person = parts.built_in, parts.person

    @property
    def stopping(self) -> bool:
        return self._parts.stopping

    @property
    def status(self) -> Status:
        parts, pauses = self._parts, self._core.pauses
        at_work = {task.grant.id for task in self._core.tasks.running()}
        halted = ((grant, halt) for key, halt in pauses.halted.items() if (grant := self.grants.get(key)))
        return Status(
            parts.browser_running,
            parts.browser_running and parts.link.connected,
            parts.vault.warning,
            parts.vault.key_file is not None,
            self.policy_file.problem,
            parts.port_warning,
            tuple(Running(task.id, task.grant.agent, pauses.is_paused(task)) for task in self._core.tasks.running()),
            tuple(Halted(grant.id, grant.agent, halt == "stopped", grant.id in at_work) for grant, halt in halted),
            bool(parts.everyday.browsers),
            parts.everyday.port,
            parts.everyday.problem,
            not parts.browser_running and parts.signing_in,
            parts.everyday.guarding,
        )

    @property
    def questions(self) -> list[Prompt]:
        return self._core.questions.waiting()

    def unsent(self) -> list[StepRecord]:
        """What was waiting when the last run ended, until the person dismisses it."""
        return [step for step in map(self.journal.step, tuple(self._parts.unsent)) if step]

    def story(self, task: TaskRecord) -> TaskStory:
        running = self._core.tasks.get(task.id)
        return read_story(self.journal, task, is_paused=running is not None and self._core.pauses.is_paused(running))

    async def do(self, command: c.Command, by: str) -> Wording | None:
        """Carry out what the person said at the front end `by`. Returns why it did nothing, if it did nothing."""
        match command:
            case c.Answer():
                return self._core.questions.answer(command, by)
            case c.Extend():
                self._core.questions.extend(command.id)
            case c.Steer(task=str(task), command="pause" | "resume") if not self._core.tasks.get(task):
                return _NOT_RUNNING
            case c.Steer(task=str(task)) if not (self._core.tasks.get(task) or self.journal.task(task)):
                return _NOT_RUNNING  # one that has ended may still have tabs and questions
            case c.Steer():
                self._parts.controls.steer(command)
            case c.ReopenCheck():
                reopened = [await each.challenges.reopen(command.task) for each in self._parts.supervisions()]
                return None if any(reopened) else _NO_CHECK
            case c.Settle():
                return None if self._core.outcomes.settle(command.id, worked=command.worked) else _NOT_UNCERTAIN
            case c.Dismiss() if command.id in self._parts.unsent:
                self._parts.unsent.remove(command.id)
                self.events.emit(StatusChanged())
            case c.Dismiss():
                self.undo.mark_reviewed(command.id)
            case c.MarkOrder():
                return self._core.receipts.mark(command.id, None if command.state == "stands" else State(command.state))
            case c.Undo() if any(each.id == command.id and each.kind is QuestionKind.DELAY for each in self.questions):
                return self._core.questions.answer(c.Answer(id=command.id, revision=0, answer="deny"), by)
            case c.Undo():
                result = await self.undo.run(command.id, overwrite=command.overwrite)
                return None if result.status == "undone" else result.message
        return None

    async def ask(self, prompt: Prompt, seconds: float) -> bool:
        """A front end's own question, which releases no request. Cancelling withdraws it."""
        question = self._core.questions.ask(prompt, seconds)
        try:
            return await question.wait() is Ending.APPROVED
        finally:
            self._core.questions.end(question, Ending.WITHDRAWN)

    def remote(self, question_id: str) -> Remote | None:
        """The way to see and work the tab in which that question needs the person, if there is one."""
        return next((each.remote for each in self._parts.supervisions() if each.remote.tab(question_id)), None)

    async def doubt_resuming(self, question_id: str) -> Wording | None:
        """Says so, once, if that question's page still shows its check."""
        doubts = [await each.challenges.doubt_resuming(question_id) for each in self._parts.supervisions()]
        return next(filter(None, doubts), None)

    def has_unpassed_check(self, task_id: str) -> bool:
        return any(each.challenges.unpassed(task_id) for each in self._parts.supervisions())

    def keep_tabs_from(self, is_off_limits: Callable[[str], bool]) -> None:
        """The gate drops every request whose URL this is true of."""
        self._core.is_off_limits = is_off_limits

    def cdp_url(self, grant: GrantRecord | None = None, task: Task | None = None) -> str:
        """The address for an agent. Without a grant, that of the built-in agent, which lasts for this run."""
        return self._parts.gateway.url((grant or self.built_in).id, task)

    def snippet(self, tool: Tool, grant: GrantRecord) -> str:
        """What the person copies to connect that tool. Like `cdp_url`, it may be called from any thread."""
        return tool.snippet(self.cdp_url(grant), self.policy_file.policy.question_seconds)

    def start_practice(self, agent: str, goal: str, words: str = "", sites: list[str] | None = None) -> Task:
        """A task of the demo or the lab, with a grant of its own. What it buys counts in no total."""
        task = self._core.tasks.start(self.grants.give_for_run(agent, sites=sites), goal=goal, words=words, named=True)
        task.practice = True
        return task

    def note(self, task: Task, sentence: Wording, channel: Channel = Channel.WEB) -> None:
        self._core.timeline.note(task, StepKind.NOTE, sentence, channel=channel)

    async def wait_for_outcomes(self, task: Task) -> None:
        await self._core.outcomes.wait_for_sent(task.id)

    def end_task(
        self, task: Task, state: TaskState = TaskState.FINISHED, *, report: str = "", claimed: bool | None = None
    ) -> None:
        self._core.tasks.end(task, state, report=report, claimed_success=claimed)

    async def place_windows(self, task: Task, area: dict[str, int]) -> None:
        """Where on the screen its windows open."""
        (await self._parts.browser()).tabs.areas[task] = area

    async def check_browser(self) -> str:
        """Which browser is used. Raises Fault if it lacks something."""
        return await (await self._parts.browser()).check()

    async def sign_in(self, site: str) -> None:
        """Opens the profile as an ordinary browser, and returns when the person has closed it. Raises Fault."""
        await sign_in(self.home, site, self._parts.follow_sign_in)

    async def open_for_person(self, url: str) -> None:
        """A window of the person's own in the supervised browser, to check on a site."""
        if not url.startswith(("http://", "https://")):
            raise Fault("Only web addresses can be opened.")
        await (await self._parts.browser()).tabs.create(None, {"url": url, "newWindow": True})

    async def open_order(self, order_id: str) -> Wording | None:
        """Opens its page for the person. Returns why it did nothing, if it did nothing."""
        if not (link := self._core.receipts.link(order_id)):
            return _NO_LINK
        await self.open_for_person(link)
        return None

    async def run_errand(self, intent: Intent) -> ErrandResult:
        return await self.errands.run(intent, self.person)

    @property
    def language(self) -> str:
        """That of what is stored in one language only: a name, a goal or a result."""
        return self._core.timeline.language

    @language.setter
    def language(self, language: str) -> None:
        self._core.timeline.language = language

    def my_details(self) -> list[str]:
        """Values that are masked wherever they turn up. They are kept in the vault."""
        return self._parts.my_details()

    def set_my_details(self, values: list[str]) -> None:
        values = [value.strip() for value in values if value.strip()]
        self._parts.vault.put(MY_DETAILS, json.dumps(values))
        self._core.set_my_details(values)

    def save_policy(self, text: str) -> None:
        """Raises PolicyError, and changes nothing, if the text has a mistake."""
        self.policy_file.save(text)
        self._parts.housekeeping.refresh_policy()
