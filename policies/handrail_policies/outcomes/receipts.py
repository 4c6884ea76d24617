"""What the page after an order says that it cost."""

from handrail_policies.actions import Amount
from handrail_policies.amounts import has_sum, read_amount
from handrail_policies.order_words import words
from handrail_policies.outcomes.evidence import Evidence

_MOST_LINES = 500


def receipt_total(evidence: Evidence) -> Amount | None:
    """None unless the rows that are new and named as totals agree on one sum."""
    lines = [line.strip()[:200] for line in evidence.page_text.splitlines() if line.strip()][:_MOST_LINES]
    before = {line.strip() for line in evidence.before_text.splitlines()}
    found = set()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if any(words(name).search(line) for name in ("total", "grand")) and not words("partial").search(line):
            row = (line,) if has_sum(line) else (line, following)
            if row[-1] not in before and (amount := read_amount(" ".join(row), "page")) and amount.value > 0:
                found.add(amount)
    amount = found.pop() if len(found) == 1 else None
    return amount if amount and amount.currency and not amount.lesser else None
