"""Pauses: the person's own, and those for a check that needs a person. No agent can end one."""

import asyncio
from dataclasses import replace

from handrail.journal.records import StepKind, TaskState
from handrail.supervisor.events import Ending, Event, Events, PausesChanged, Prompt, QuestionEnded, QuestionKind
from handrail.supervisor.questions import Question, Questions
from handrail.supervisor.tasks import Task, Tasks, new_id
from handrail.supervisor.timeline import Timeline
from handrail_policies.wording import Wording

_PAUSED = Wording("You paused the agent")
_RESUMED = Wording("The agent goes on")
_GAVE_UP = Wording("You could not get past this, so the task ends")
_TASK_ENDED = Wording("The task has ended.")


class Pauses:
    def __init__(self, tasks: Tasks, questions: Questions, timeline: Timeline, events: Events) -> None:
        self._tasks = tasks
        self._questions = questions
        self._timeline = timeline
        self._events = events
        self._paused_grants: set[str] = set()  # by grant, so that connecting again is no way out
        self._needs: dict[str, tuple[Task, Question]] = {}
        events.subscribe(self._on_event)
        tasks.on_end(self._on_task_end)

    def is_paused(self, task: Task) -> bool:
        return task.grant.id in self._paused_grants or self.needs_person(task)

    def needs_person(self, task: Task) -> bool:
        return any(paused is task for paused, _ in self._needs.values())

    def paused_grants(self) -> frozenset[str]:
        return frozenset(self._paused_grants)

    async def wait(self, task: Task) -> None:
        """Returns when the task is not paused, or has ended."""
        changed = asyncio.Event()
        unsubscribe = self._events.subscribe(lambda event: changed.set() if isinstance(event, PausesChanged) else None)
        try:
            while task.running and self.is_paused(task):
                changed.clear()
                await changed.wait()
        finally:
            unsubscribe()

    def pause(self, task: Task) -> None:
        if task.grant.id not in self._paused_grants:
            self._paused_grants.add(task.grant.id)
            self._timeline.note(task, StepKind.PAUSE, _PAUSED)
            self._events.emit(PausesChanged())

    def resume(self, grant_id: str) -> None:
        """End the person's own pause of an agent, and whatever it waits for the person to do."""
        for task, question in tuple(self._needs.values()):
            if task.grant.id == grant_id:
                self._questions.end(question, Ending.RESUMED)
        if grant_id in self._paused_grants:
            self._paused_grants.remove(grant_id)
            for task in self._tasks.running():
                if task.grant.id == grant_id:
                    self._timeline.note(task, StepKind.PAUSE, _RESUMED)
            self._events.emit(PausesChanged())

    def hand_over(
        self, task: Task, headline: Wording, reason: Wording, *, host: str = "", to_copy: str = ""
    ) -> Question:
        """Pause the task until the person resumes it or gives up. It does not expire. `to_copy` is never stored."""
        prompt = Prompt(new_id(), QuestionKind.CHALLENGE, task.id, task.grant.agent, task.goal, headline, reason, host)
        self._timeline.note(task, StepKind.PAUSE, headline, result=self._timeline.say(reason))
        question = self._questions.ask(replace(prompt, to_copy=to_copy), None)
        if question.ending is None:
            self._needs[prompt.id] = (task, question)
            self._events.emit(PausesChanged())
        return question

    def _on_event(self, event: Event) -> None:
        if isinstance(event, QuestionEnded) and (need := self._needs.pop(event.id, None)):
            task = need[0]
            if event.ending is Ending.DENIED and task.running:
                self._timeline.note(task, StepKind.PAUSE, event.why or _GAVE_UP)
                self._tasks.end(task, TaskState.STOPPED)
            elif event.ending is Ending.RESUMED:
                self._tasks.touch(task)
                self._timeline.note(task, StepKind.PAUSE, event.why or _RESUMED)
            self._events.emit(PausesChanged())

    def _on_task_end(self, task: Task) -> None:
        for paused, question in tuple(self._needs.values()):
            if paused is task:
                self._questions.end(question, Ending.WITHDRAWN, _TASK_ENDED)
        if task.state is TaskState.STOPPED:
            self._paused_grants.discard(task.grant.id)
        self._events.emit(PausesChanged())
