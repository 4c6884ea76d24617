"""Makes text from pages and agents safe to print."""

import re

_BREAKS = re.compile("[\t\n\r\u2028\u2029]+")
# C0 and C1 controls (which start every escape sequence), marks that reorder text, and lone surrogates.
_ACTIVE = re.compile("[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that cannot act on a terminal, or pass for a line of Handrail's own. What would act is spelt out."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], _BREAKS.sub(" ", text))
