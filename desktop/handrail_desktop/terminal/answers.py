"""Carries out what the person typed."""

from handrail.service import Service
from handrail.supervisor.events import Ending, QuestionKind

ENDINGS = {"approve": Ending.APPROVED, "deny": Ending.DENIED, "resume": Ending.RESUMED}


async def give_answer(service: Service, subject: str, answer: str) -> str | None:
    """Returns why it did nothing, if it did nothing."""
    prompt = next((prompt for prompt in service.questions if prompt.id == subject), None)
    if answer == "undo":
        if prompt and prompt.kind is QuestionKind.DELAY:
            service.answer(subject, Ending.DENIED)
            return None
        result = await service.undo.run(subject)
        return None if result.status == "undone" else result.message.en
    if answer not in ENDINGS:
        return f"{answer[:40]!r} is no answer. Use approve, deny, resume or undo."
    if prompt is None:
        return f"No question {subject[:40]!r} is waiting. It may have been answered, withdrawn or expired."
    if not service.answer(subject, ENDINGS[answer]):
        return f"{answer!r} does not answer this {prompt.kind} question."
    return None
