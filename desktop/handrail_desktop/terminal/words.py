"""Speaks to a person at a terminal: steps as they happen, and one question at a time."""

import time

import click

from handrail.browser.task_controls import TaskControls
from handrail.service import Service
from handrail.supervisor.events import (
    Ending,
    Event,
    OutcomeFound,
    Prompt,
    QuestionAsked,
    QuestionChanged,
    QuestionEnded,
    QuestionKind,
    StatusChanged,
    StepAdded,
    TaskEnded,
    Trouble,
)
from handrail_desktop.plain_text import printable
from handrail_desktop.terminal.answers import give_answer
from handrail_desktop.terminal.notices import Notices

# A "yes" that was meant for a question that has just ended must not land on the one that took its place.
REPLACED_SECONDS = 1.0

_HELP = "Type pause, resume, stop, undo (to list what can be undone) or undo ID. Ctrl-D quits."
_MEANINGS = {
    QuestionKind.APPROVAL: {"y": "approve", "yes": "approve", "approve": "approve"}
    | dict.fromkeys(("", "n", "no", "deny"), "deny"),
    QuestionKind.CHALLENGE: {"resume": "resume", "r": "resume", "stop": "deny"},
}
_CHOICES = {
    QuestionKind.APPROVAL: "Type yes to send it once, or no (the default).",
    QuestionKind.CHALLENGE: "Type resume to go on, or stop to end the task.",
}


class Words:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._notices = Notices(service)
        self._shown: Prompt | None = None
        self._replaced_at = float("-inf")

    def greet(self) -> None:
        _say("Handrail is ready. Point your agent at this address, which lasts until you quit:")
        _say(f"  {self._service.cdp_url()}", _HELP)
        self._notices.print_new()

    def tell(self, event: Event) -> None:
        match event:
            case StepAdded(step) if not step.background:
                risk = f"  [{step.action.risk} risk, id {step.id}]" if step.action else ""
                _say(f"{time.strftime('%H:%M:%S', time.localtime(step.at))}  {step.sentence.en}{risk}")
            case OutcomeFound():
                receipt = f" Receipt: {event.reference}" if event.reference else ""
                _say(f"          {event.state.capitalize()}. {event.finding.en}{receipt}")
            case QuestionAsked(prompt) if prompt.kind is QuestionKind.DELAY:
                _say(f"          It is sent shortly. To cancel it, type: undo {prompt.id}")
            case QuestionAsked():
                self._show_next()
            case QuestionChanged(prompt) if self._shown and prompt.id == self._shown.id:
                if (prompt.warnings, prompt.requests) != (self._shown.warnings, self._shown.requests):
                    self._shown, self._replaced_at = None, time.monotonic()
                    self._show_next()
            case QuestionEnded() if self._shown and event.id == self._shown.id:
                if event.ending in (Ending.EXPIRED, Ending.WITHDRAWN):
                    _say(f"That question is {event.ending}. {event.why.en if event.why else ''}")
                self._shown = None
                self._show_next()
                self._replaced_at = time.monotonic() if self._shown else self._replaced_at
            case TaskEnded(task_id) if task := self._service.journal.task(task_id):
                counts = f"{task.low} low, {task.medium} medium and {task.high} high-risk actions"
                _say(f"The task has ended, with {counts}. See it again with: handrail show {task.id}")
            case Trouble(message):
                _say(message.en)
            case StatusChanged():
                self._notices.print_new()

    async def hear(self, line: str) -> None:
        word, _, subject = line.strip().lower().partition(" ")
        prompt = self._shown
        if prompt and (answer := _MEANINGS[prompt.kind].get(word)) and not subject:
            if answer == "approve" and time.monotonic() - self._replaced_at < REPLACED_SECONDS:
                _say("The question has just changed. Read it, then answer again.")
            elif problem := await give_answer(self._service, prompt.id, answer):
                _say(problem)
        elif word == "undo" and subject:
            _say(await give_answer(self._service, subject.strip(), "undo") or "Undone.")
        elif word == "undo":
            entries = self._service.journal.undos()
            _say(*[f"{e.action_id}  {e.sentence.en}  {e.promise.en}" for e in entries] or ["There is nothing to undo."])
        elif word in (
            controls := {"pause": TaskControls.pause, "resume": TaskControls.resume, "stop": TaskControls.stop}
        ):
            controls[word](self._service.controls)
        elif word:
            _say(_CHOICES[prompt.kind] if prompt else f"No question is waiting. {_HELP}")

    def _show_next(self) -> None:
        waiting = [prompt for prompt in self._service.questions if prompt.kind is not QuestionKind.DELAY]
        if self._shown is None and waiting:
            self._shown = waiting[0]
            _say("", *question_lines(self._shown), f"  {_CHOICES[self._shown.kind]}")


def question_lines(prompt: Prompt) -> list[str]:
    amount = [f"Amount: {prompt.amount}, read from the {prompt.amount_source}"] if prompt.amount else []
    details = [
        *(f"WARNING: {warning.en}" for warning in prompt.warnings),
        f"Agent: {prompt.agent}" + (f", for “{prompt.goal}”" if prompt.goal else ""),
        *([f"Site: {prompt.host}"] if prompt.host else []),
        *amount,
        *(f"{change.label}: {f'{change.old} → ' if change.old else ''}{change.new}" for change in prompt.changes),
        f"Why: {prompt.reason.en}",
        *(f"Request: {request}" for request in prompt.requests),
        *(f"| {line}" for line in prompt.to_copy.splitlines()),
    ]
    return [f"? {prompt.headline.en}", *(f"  {line}" for line in details)]


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))
