"""`--json`: one event a line out, one answer a line in."""

import json
import sys

from handrail.service import Service
from handrail.supervisor.events import (
    Event,
    OutcomeFound,
    Prompt,
    QuestionAsked,
    QuestionEnded,
    QuestionKind,
    StatusChanged,
    StepAdded,
    Trouble,
)
from handrail_desktop.terminal.answers import give_answer
from handrail_desktop.terminal.notices import Notices


class JsonLines:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._notices = Notices(service)

    def greet(self) -> None:
        _write(event="ready", cdp_url=self._service.cdp_url())
        self._notices.print_new()

    def tell(self, event: Event) -> None:
        match event:
            case StepAdded(step) if action := step.action:
                _write(
                    event="action",
                    id=step.id,
                    risk=action.risk,
                    method=action.method,
                    url=action.url,
                    task=step.task_id,
                    kind=action.kind,
                    reason=action.reason.en,
                )
            case QuestionAsked(prompt) if prompt.kind is not QuestionKind.DELAY:
                _write(event="question", **_question(prompt))
            case QuestionEnded():
                _write(event="question_ended", id=event.id, ending=event.ending)
            case OutcomeFound():
                _write(
                    event="outcome",
                    id=event.action_id,
                    state=event.state,
                    reference=event.reference,
                    reason=event.finding.en,
                )
            case Trouble(message):
                _write(event="error", message=message.en)
            case StatusChanged():
                self._notices.print_new()

    async def hear(self, line: str) -> None:
        if not line.strip():
            return
        try:
            said = json.loads(line)
            subject, answer = said["id"].strip(), said["answer"].strip().lower()
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            _write(event="error", message='An answer is one line of JSON, such as {"id": "…", "answer": "deny"}.')
            return
        if problem := await give_answer(self._service, subject, answer):
            _write(event="error", id=subject[:40], message=problem)


def _question(prompt: Prompt) -> dict[str, object]:
    return {
        "id": prompt.id,
        "kind": prompt.kind,
        "task": prompt.task_id,
        "agent": prompt.agent,
        "text": prompt.headline.en,
        "reason": prompt.reason.en,
        "host": prompt.host,
        "amount": prompt.amount or None,
        "amount_source": prompt.amount_source or None,
        "warnings": [warning.en for warning in prompt.warnings],
        "changes": [{"label": change.label, "old": change.old, "new": change.new} for change in prompt.changes],
        "requests": prompt.requests,
        "to_copy": prompt.to_copy or None,
        "expires_at": prompt.expires_at,
    }


def _write(**fields: object) -> None:
    sys.stdout.write(json.dumps(fields) + "\n")
    sys.stdout.flush()
