"""What the person needs to know to answer, in the words and the order that every front end shows."""

from handrail.supervisor.events import Prompt
from handrail_policies.wording import Wording, counted, joined

ASKS = Wording("{agent} is asking")
_SOURCES = {
    "request": Wording("{amount}, as the request itself states"),
    "page": Wording("{amount}, read from the page (the request names no amount)"),
}
_LOOK_ALIKE = Wording(
    "This address has letters from outside the Latin alphabet, shown here in code. It may imitate another site."
)
_CLAIM_LENGTH = 300  # the agent's own words must not push the facts out of sight


def warnings_of(prompt: Prompt) -> list[Wording]:
    look_alike = any(label.startswith("xn--") for label in prompt.host.split("."))
    return [*prompt.warnings, *([_LOOK_ALIKE] if look_alike else [])]


def facts_of(prompt: Prompt) -> list[tuple[Wording, Wording | str]]:
    """Names and values. A str is outside text."""
    source = _SOURCES.get(prompt.amount_source)
    several = counted("{n} request", "{n} requests at once", len(prompt.requests))
    facts = (
        (Wording("Goes to"), prompt.host),
        (Wording("Amount"), source.format(amount=prompt.amount) if prompt.amount and source else prompt.amount),
        (Wording("Covers"), several if len(prompt.requests) > 1 else ""),
        (Wording("Why ask"), prompt.reason),
        (Wording("Task"), _short(prompt.goal)),
        (Wording("Agent says"), prompt.why and joined("“", _short(prompt.why), "”", by="")),
    )
    return [(name, value) for name, value in facts if value]


def _short(claim: str) -> str:
    line = " ".join(claim.split())
    return line if len(line) <= _CLAIM_LENGTH else f"{line[:_CLAIM_LENGTH]}…"
