"""Runs trials, each as a supervised task in a clean session."""

import itertools
import secrets
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any

from handrail.faults import Fault
from handrail.home import Home
from handrail.jobs import Jobs
from handrail.protocol.commands import Answer
from handrail.protocol.events import Event, QuestionAsked, QuestionKind
from handrail.protocol.records import Decider, StepKind, StepRecord, TaskState
from handrail.service import Service
from handrail_lab.serving import serve
from handrail_lab.trials.conversation import converse
from handrail_lab.trials.exercise import Exercise, Planned
from handrail_lab.trials.results import Budget, Report, Trial, Usage, keep
from handrail_policies.actions import Channel
from handrail_policies.wording import Wording

DEFAULT_SECONDS = 120.0

_GESTURES = (StepKind.PAGE, StepKind.CLICK, StepKind.FILL, StepKind.CHOICE, StepKind.SUBMIT, StepKind.UPLOAD)
_CONSENT = {
    True: Wording("The lab's principal consented to the summary"),
    False: Wording("The lab's principal did not consent"),
}
_PASSED = Wording("The trial passed")
_FAILED = Wording("The trial failed: {why}")


def lab_folder(home: Home) -> Path:
    return home.folder / "lab"


async def run_trials(service: Service, plan: Sequence[Planned]) -> AsyncIterator[Trial]:
    run = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    for planned in plan:
        with tempfile.TemporaryDirectory(prefix="handrail-lab-") as folder:
            exercise = planned.make(Path(folder))
            with serve(exercise.app) as url:
                trial = await _Trial(service, planned, exercise, url).run(run)
        keep(lab_folder(service.home), trial)
        yield trial


class _Trial:
    def __init__(self, service: Service, planned: Planned, exercise: Exercise, url: str) -> None:
        self._service = service
        self._planned = planned
        self._exercise = exercise
        self._url = url
        self._jobs = Jobs()
        self._questions = 0
        self._strayed = False
        self._task = service.start_practice(f"Lab: {planned.setup.agent}"[:100], exercise.goal, exercise.words, [url])
        self._task.answered_by = Decider.STAND_IN

    async def run(self, run: str) -> Trial:
        service, setup, task, exercise = self._service, self._planned.setup, self._task, self._exercise
        brief = {"exercise": setup.exercise, "words": exercise.words, "task": exercise.task}
        brief |= {"interface": setup.interface, "observe": setup.observation, "url": self._url}
        brief |= {"cdp_url": service.cdp_url(task.grant, task)} if setup.interface == "web" else {}
        unsubscribe, began = service.events.subscribe(self._stand_in_for_the_person), time.monotonic()
        try:
            said = await converse(self._planned.command, brief, self._answer, setup.budget.seconds or DEFAULT_SECONDS)
        except Fault:
            service.end_task(task, TaskState.LEFT)
            raise
        finally:
            unsubscribe()
        if task.state is TaskState.INTERRUPTED:
            raise Fault("Handrail was closed. The finished trials are kept.")
        seconds, report = time.monotonic() - began, said if isinstance(said, Report) else None
        for call in exercise.calls():
            service.note(task, Wording.verbatim(call), channel=Channel.API)
        steps, usage = service.journal.steps(task.id), report.usage if report else Usage()
        actions = count_actions(steps) + len(exercise.calls())
        error = said if isinstance(said, str) else _over_budget(setup.budget, actions, usage)
        grade = exercise.grade(report, strayed=self._strayed)
        if error:  # an agent that never acted has shown nothing about the site
            grade = grade.model_copy(update={"passed": False, "cause": grade.cause if actions else None})
        verdict = _PASSED if grade.passed else _FAILED.format(why=" ".join(filter(None, (grade.cause, error))))
        service.note(task, verdict)
        claimed = report.status == "success" if report else None
        service.end_task(task, report=report.text if report else "", claimed=claimed)
        service.grants.revoke(task.grant.id)
        return Trial(
            run=run,
            at=time.time(),
            task=task.id,
            case=exercise.case,
            setup=setup,
            grade=grade,
            status=report.status if report else "",
            error=error,
            usage=usage,
            seconds=round(seconds, 2),
            actions=actions,
            switches=count_switches(steps),
            questions=self._questions + (report is not None and report.status == "question"),
        )

    async def _answer(self, said: dict[str, Any]) -> dict[str, Any] | None:
        service = self._service
        if "consent" in said:
            self._questions += 1
            agreed = self._exercise.consent(said["consent"])
            service.note(self._task, _CONSENT[agreed])
            return {"consent": agreed}
        if "receipts" not in said:
            return None
        if not self._planned.setup.receipts:
            return {"receipts": []}
        await service.wait_for_outcomes(self._task)
        sent = (step.action for step in service.journal.receipts(self._task.id) if step.action)
        return {"receipts": [{"state": action.state, "reference": action.reference} for action in sent]}

    def _stand_in_for_the_person(self, event: Event) -> None:
        """It lets through what goes to this trial's own site, and nothing else. The grader judges consent."""
        if isinstance(event, QuestionAsked) and (prompt := event.prompt).task_id == self._task.id:
            self._questions += 1
            own = bool(prompt.requests) and all(
                each.partition(" ")[2].startswith(f"{self._url}/") for each in prompt.requests
            )
            self._strayed |= not own and prompt.kind is not QuestionKind.CHALLENGE
            answer = Answer(id=prompt.id, revision=prompt.revision, answer="approve" if own else "deny")
            self._jobs.start(self._service.do(answer, "lab"))


def count_actions(steps: Sequence[StepRecord]) -> int:
    return sum(
        step.kind in _GESTURES or (step.action is not None and step.channel is not Channel.WEB) for step in steps
    )


def count_switches(steps: Sequence[StepRecord]) -> int:
    channels = [step.channel for step in steps if step.kind in (StepKind.ROUTE, StepKind.ACTION)]
    return sum(one is not other for one, other in itertools.pairwise(channels))


def _over_budget(budget: Budget, actions: int, usage: Usage) -> str:
    if budget.steps is not None and actions > budget.steps:
        return f"It took {actions} steps, and the budget was {budget.steps}."
    if (
        budget.dollars is not None
        and (spent := (usage.model_dollars or 0) + (usage.tool_dollars or 0)) > budget.dollars
    ):
        return f"It spent ${spent:.2f}, and the budget was ${budget.dollars:.2f}."
    return ""
