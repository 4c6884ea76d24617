"""What one connected agent can do. It reaches only its own tasks."""

import asyncio
import contextlib
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from handrail.agents.control.answers import Answers
from handrail.agents.control.asking import ask, ask_about, outside_action
from handrail.agents.control.telling import Telling
from handrail.agents.gateway import Gateway
from handrail.browser.task_controls import TaskControls
from handrail.browser.watch.notices import STOPPED
from handrail.intents import Errands, parse_intent
from handrail.jobs import Jobs
from handrail.protocol import control as c
from handrail.protocol.records import GrantRecord, TaskState
from handrail.supervisor.core import Core
from handrail.supervisor.tasks.act import Declared
from handrail.supervisor.tasks.tasks import Task, new_id
from handrail.undo import Undo
from handrail_policies.amounts import parse_currency
from handrail_policies.limits import Limits
from handrail_policies.sites import host_of, parse_site
from handrail_policies.wording import Wording, paragraph

MAX_TASKS = 10  # running at once
MAX_QUESTIONS = 10  # waiting at once

_NEEDS_YOU = Wording("{agent} asks you to take over")
_SIGN_IN = Wording("{agent} asks you to sign in to {host}")
_MAY_KEEP = Wording("It has no password for this site. If you type one, Handrail offers to keep it for next time.")
_SAYS = Wording("It says: “{reason}” Resume when you are done.")


@dataclass(frozen=True, slots=True)
class Abilities:
    """What all callers share."""

    core: Core
    gateway: Gateway
    errands: Errands
    undo: Undo
    answers: Answers
    controls: TaskControls


class Caller:
    def __init__(self, grant: GrantRecord, abilities: Abilities) -> None:
        self._grant = grant
        self._can = abilities
        self._core = abilities.core
        self._tasks: dict[str, Task] = {}
        self._telling = Telling(grant, self._core, abilities.answers, self._tasks)
        self._questions: dict[str, tuple[str, asyncio.Task[tuple[c.Answer, str]]]] = {}  # each with its task's id
        self._jobs = Jobs()

    async def take(self, call: c.Call) -> BaseModel:
        core, telling = self._core, self._telling
        if isinstance(call, c.StartTask | c.RunIntent | c.RequestUndo) and core.pauses.is_stopped(self._grant.id):
            raise c.Problem.of("not-allowed", STOPPED)
        match call:
            case c.StartTask():
                return self._start(call)
            case c.SayWhy():
                self._say_why(call)
                return c.Message()
            case c.Ask():
                task = self._may_ask(call)
                return self._ask(task, ask(core, task, call))
            case c.AskAbout():
                task = self._may_ask(call)
                return self._ask(task, ask_about(core.supervisor, task, outside_action(task, call.action, call.amount)))
            case c.WaitForAnswer():
                return await self._wait_for_answer(call)
            case c.Wait():
                return await self._wait(self._own(call) if call.task else self._open(), call.seconds)
            case c.HandOver():
                return await self._hand_over(self._running(call), call.reason)
            case c.ListOutcomes():
                await core.outcomes.wait_for_sent((task := self._own(call)).id)
                return c.Outcomes(outcomes=telling.outcomes(task.id))
            case c.FindReceipts():
                return c.Outcomes(outcomes=telling.receipts(call.search))
            case c.GetAllowance():
                return telling.allowance(self._open())
            case c.GetNews():
                return c.News(news=telling.news())
            case c.ListUndos():
                return c.UndoEntries(entries=telling.undo_entries())
            case c.RequestUndo():
                return await self._undo(call.action)
            case c.Finish():
                return await self._finish(self._running(call), call)
            case c.RunIntent():
                return await self._can.errands.run(parse_intent(call.intent), self._grant)
            case c.StopIntent():
                await self._can.errands.call_off(parse_intent(call.intent), self._grant)
                return c.Message()

    async def leave(self) -> None:
        await self._jobs.cancel()
        for task in self._tasks.values():
            self._core.tasks.end(task, TaskState.LEFT)

    def _open(self) -> Task | None:
        """This connection's latest that runs, else the one that the agent's browser began with no name."""
        own = [task for task in self._tasks.values() if task.running]
        return next(reversed(own or self._unnamed()), None)

    def _unnamed(self) -> list[Task]:
        return [task for task in self._core.tasks.of_grant(self._grant.id) if not (task.named or task.paced)]

    def _own(self, call: c.InTask) -> Task:
        task = self._tasks.get(call.task) if call.task else self._open() or next(reversed(self._tasks.values()), None)
        if task is None:
            detail = "This connection has started no task with that id." if call.task else "No task is open."
            raise c.Problem.of("no-task", detail)
        self._core.tasks.touch(task)
        return task

    def _running(self, call: c.InTask) -> Task:
        task = self._own(call)
        if not task.running:
            raise c.Problem.of("no-task", f"The task has ended ({task.state}).")
        return task

    def _start(self, call: c.StartTask) -> c.Started:
        if sum(task.running for task in self._tasks.values()) >= MAX_TASKS:
            raise c.Problem.of("busy", f"{MAX_TASKS} of this agent's tasks are running already.")
        given, tasks = call.limits or c.Limits(), self._core.tasks
        try:
            sites = None if given.sites is None else tuple(map(parse_site, given.sites))
            currency = parse_currency(given.currency) if given.currency else ""
        except ValueError as mistake:
            raise c.Problem.of("invalid", f"limits: {mistake}") from None
        limits = Limits(sites, given.spend, currency, given.orders)
        if unnamed := self._unnamed():
            tasks.name(task := unnamed[-1], call.goal, call.words, call.plan, limits)
        else:
            task = tasks.start(self._grant, goal=call.goal, words=call.words, plan=call.plan, limits=limits, named=True)
        tasks.carry_over(next(reversed(self._tasks.values()), None), task)
        self._tasks[task.id] = task
        return c.Started(id=task.id, cdp_url=self._can.gateway.url(self._grant.id, task))

    def _say_why(self, call: c.SayWhy) -> None:
        if task := self._running(call) if call.task else self._open():
            task.why = call.why
        speaker = task.id if task and task.named else self._grant.id
        self._core.declarations.note(speaker, Declared(call.effect, call.why))

    def _may_ask(self, call: c.InTask) -> Task:
        if len(self._jobs) >= MAX_QUESTIONS:
            raise c.Problem.of("busy", f"{MAX_QUESTIONS} of this agent's questions are waiting already.")
        if not (call.task or self._open() or self._core.pauses.is_stopped(self._grant.id)):
            task = self._core.tasks.start(self._grant)
            self._tasks[task.id] = task
        return self._running(call)

    def _ask(self, task: Task, asking: Coroutine[Any, Any, tuple[c.Answer, str]]) -> c.Decision:
        question = new_id()
        self._questions[question] = (task.id, self._jobs.start(asking))
        return c.Decision(question=question, answer="waiting")

    async def _wait_for_answer(self, call: c.WaitForAnswer) -> c.Decision:
        task_id, asking = self._questions.get(call.question, ("", None))
        if (call.task and self._own(call).id != task_id) or asking is None:
            raise c.Problem.of("invalid", "question: This task has asked no question with that id.")
        await asyncio.wait([asking], timeout=call.seconds)
        answer, reason = (
            ("withdrawn", "") if asking.cancelled() else asking.result() if asking.done() else ("waiting", "")
        )
        if answer != "waiting":
            self._telling.standing("ready", task_id, is_read=True)
        return c.Decision(question=call.question, answer=answer, reason=reason)

    async def _wait(self, task: Task | None, seconds: float) -> c.Standing:
        """With no task, it is for what the agent's earlier ones left waiting."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._core.events.until(lambda: self._state(task) not in ("waiting", "paused"))
        state, answered = self._state(task), self._can.answers.of_grant(self._grant.id)
        if seconds and answered and state != "waiting":
            await self._core.outcomes.wait_for_sent(task.id if task else answered[-1].task_id)
        return self._telling.standing(state, task.id if task else "", is_read=seconds > 0)

    def _state(self, task: Task | None) -> c.TaskStanding:
        core = self._core
        if task and not task.running:
            return "ended"
        if task and core.pauses.is_paused(task):
            return "paused"
        asked = ((prompt.task_id, prompt.grant_id) for prompt in core.questions.waiting())
        undecided = ((each.id, each.grant.id) for each in core.supervisor.undecided())
        is_own = (its == task.id if task else grant == self._grant.id for its, grant in (*asked, *undecided))
        return "waiting" if any(is_own) else "ready"

    async def _hand_over(self, task: Task, reason: str) -> c.Standing:
        pauses, agent = self._core.pauses, task.grant.agent
        tab = None if pauses.needs_person(task) else await self._can.controls.lacking_password(task)
        if task.running and not pauses.needs_person(task):
            says, host = _SAYS.format(reason=self._core.redactor.live_text(reason)), host_of(tab.url) if tab else ""
            headline = _SIGN_IN.format(agent=agent, host=host) if tab else _NEEDS_YOU.format(agent=agent)
            may_keep = tab is not None and self._core.wallet.trouble is None
            pauses.hand_over(task, headline, paragraph(_MAY_KEEP, says) if may_keep else says, host=host)
            await self._can.controls.show_tabs(task.id)
        return await self._wait(task, 0)

    async def _undo(self, action_id: str) -> c.Undone:
        if not any(entry.id == action_id for entry in self._telling.undo_entries()):
            raise c.Problem.of("invalid", "id: None of this agent's actions with that id can be undone.")
        if self._grant.id in self._core.pauses.waiting_grants():
            raise c.Problem.of("busy", "The person has paused this agent.")
        result = await asyncio.shield(self._can.undo.run(action_id))  # half an undo is worse than a whole one
        return c.Undone(state=result.status, message=result.message.en)

    async def _finish(self, task: Task, call: c.Finish) -> c.Finished:
        for task_id, asking in self._questions.values():
            if task_id == task.id:
                asking.cancel()
        await self._core.outcomes.wait_for_sent(task.id)
        self._core.tasks.end(task, TaskState.FINISHED, report=call.report, claimed_success=call.success)
        record = self._core.journal.task(task.id)
        return c.Finished(outcomes=self._telling.outcomes(task.id), disputed=bool(record and record.disputed))
