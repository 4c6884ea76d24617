"""Questions that wait for the person. Each ends exactly once; a dialog only shows it."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from handrail.supervisor.events import (
    Ending,
    Events,
    Prompt,
    QuestionAsked,
    QuestionChanged,
    QuestionEnded,
    QuestionKind,
)
from handrail_policies.wording import Wording

_ANSWERS = {
    QuestionKind.APPROVAL: {Ending.APPROVED, Ending.DENIED},
    QuestionKind.CHALLENGE: {Ending.RESUMED, Ending.DENIED},
    QuestionKind.DELAY: {Ending.APPROVED, Ending.DENIED},
}


class Question:
    def __init__(self, prompt: Prompt, seconds: float | None) -> None:
        self.prompt = prompt
        self.seconds = seconds
        self.ending: Ending | None = None
        self.why: Wording | None = None
        self.ended_at = 0.0
        self.timer: asyncio.TimerHandle | None = None
        self.over = asyncio.Event()

    async def wait(self) -> Ending:
        await self.over.wait()
        assert self.ending is not None
        return self.ending


class Questions:
    def __init__(self, events: Events, clock: Callable[[], float]) -> None:
        self._events = events
        self._clock = clock
        self._open: dict[str, Question] = {}

    def waiting(self) -> list[Prompt]:
        """Oldest first."""
        return [question.prompt for question in tuple(self._open.values())]

    def ask(self, prompt: Prompt, seconds: float | None) -> Question:
        question = self._open[prompt.id] = Question(prompt, seconds)
        self._start_timer(question)
        self._events.emit(QuestionAsked(question.prompt))
        return question

    def answer(self, question_id: str, ending: Ending) -> bool:
        """The person's answer. False if it came too late, or does not fit the question."""
        question = self._open.get(question_id)
        if question is None or ending not in _ANSWERS[question.prompt.kind]:
            return False
        # Timers stand still while the computer sleeps; the promised time does not.
        if ending is Ending.APPROVED and self._clock() > (question.prompt.expires_at or float("inf")):
            self.end(question, Ending.EXPIRED)
            return False
        self.end(question, ending)
        return True

    def extend(self, question_id: str) -> None:
        """The person is reading it, so its time starts again."""
        if question := self._open.get(question_id):
            self._start_timer(question)
            self._events.emit(QuestionChanged(question.prompt))

    def amend(self, question: Question, **fields: Any) -> None:
        if question.ending is None:
            question.prompt = replace(question.prompt, **fields)
            self._events.emit(QuestionChanged(question.prompt))

    def end(self, question: Question, ending: Ending, why: Wording | None = None) -> None:
        if question.ending is not None:
            return
        question.ending, question.why, question.ended_at = ending, why, self._clock()
        if question.timer:
            question.timer.cancel()
        del self._open[question.prompt.id]
        question.over.set()
        self._events.emit(QuestionEnded(question.prompt.id, ending, why))

    def refuse_all(self, why: Wording, task_id: str | None = None) -> None:
        """Refuse the actions that wait, of one task or of all."""
        for question in tuple(self._open.values()):
            if task_id in (None, question.prompt.task_id) and question.prompt.kind is not QuestionKind.CHALLENGE:
                self.end(question, Ending.DENIED, why)

    def _start_timer(self, question: Question) -> None:
        if question.seconds is None:
            return
        if question.timer:
            question.timer.cancel()
        question.timer = asyncio.get_running_loop().call_later(question.seconds, self.end, question, Ending.EXPIRED)
        question.prompt = replace(question.prompt, expires_at=self._clock() + question.seconds)
