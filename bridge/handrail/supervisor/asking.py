"""Puts an action to the person, and waits for the answer for as long as a copy of it can still be sent."""

import asyncio
import contextlib
from collections.abc import Awaitable

from handrail.supervisor.events import Ending, Prompt, QuestionKind
from handrail.supervisor.proposals import Case
from handrail.supervisor.questions import Question, Questions
from handrail.supervisor.timeline import MAX_TEXT, Timeline
from handrail_policies.amounts import format_amount
from handrail_policies.redaction import Redactor
from handrail_policies.sentences import headline
from handrail_policies.sites import host_of

# A second click on a form cancels the first request just before it makes the next. Both are one question.
REJOIN_SECONDS = 1.0
PICTURE_SECONDS = 5.0


async def first_of(*waits: Awaitable[object]) -> None:
    tasks = [asyncio.ensure_future(wait) for wait in waits]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()


async def until_abandoned(case: Case) -> None:
    while True:
        for hold in tuple(case.holds):
            await hold.gone.wait()
        await asyncio.sleep(REJOIN_SECONDS)
        if case.abandoned:
            return


class Asking:
    def __init__(self, questions: Questions, timeline: Timeline, redactor: Redactor) -> None:
        self._questions = questions
        self._timeline = timeline
        self._redactor = redactor

    async def ask(self, case: Case, kind: QuestionKind, seconds: float) -> Ending:
        question = case.question = self._question_for(case, kind, seconds)
        for hold in case.holds:
            hold.asked = kind is QuestionKind.APPROVAL
            hold.waits.set()
        picture = asyncio.ensure_future(self._illustrate(case, question))
        try:
            await first_of(question.wait(), until_abandoned(case))
        finally:
            picture.cancel()
        if case.batch is None or all(member.abandoned for member in case.batch.cases if member.question is question):
            self._questions.end(question, Ending.WITHDRAWN, case.holds[-1].why_gone)
        return question.ending or Ending.WITHDRAWN

    def _question_for(self, case: Case, kind: QuestionKind, seconds: float) -> Question:
        batch = case.batch
        if batch is None:
            return self._questions.ask(self._prompt(case, kind, [case]), seconds)
        unsent = [member for member in batch.cases if not member.over]
        if batch.question is None:
            batch.question = self._questions.ask(self._prompt(case, kind, unsent), seconds)
        elif len(unsent) != len(batch.question.prompt.requests):
            self._questions.amend(batch.question, requests=self._requests(unsent))
        return batch.question

    async def _illustrate(self, case: Case, question: Question) -> None:
        if case.proposal.picture and question.prompt.id == case.id:
            with contextlib.suppress(TimeoutError):
                if picture := await asyncio.wait_for(case.proposal.picture(), PICTURE_SECONDS):
                    self._questions.amend(question, picture=picture)
                    self._timeline.illustrate(case.task_id, case.id, picture, None)

    def _prompt(self, case: Case, kind: QuestionKind, shown: list[Case]) -> Prompt:
        action, judgement, live = case.action, case.judgement, self._redactor.live_text
        return Prompt(
            case.id,
            kind,
            case.task_id,
            case.task.grant.agent,
            live(case.task.goal),
            (case.headline or case.proposal.headline or headline(action, judgement)).map(live),
            judgement.reason.map(live),
            host=host_of(action.url),
            risk=judgement.risk,
            amount=format_amount(judgement.amount) if judgement.amount else "",
            amount_source=judgement.amount.source if judgement.amount else "",
            warnings=tuple(case.warnings),
            changes=self._timeline.changes(action.fields, live=True),
            requests=self._requests(shown),
            body=self._timeline.pairs(action, live=True),
            why=live(case.task.why),
            to_copy=live(case.proposal.text),
        )

    def _requests(self, cases: list[Case]) -> tuple[str, ...]:
        return tuple(
            f"{case.action.method} {self._redactor.live_url(case.action.url[: MAX_TEXT * 4])[:MAX_TEXT]}"
            for case in cases
        )
