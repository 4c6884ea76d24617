"""The address of an order's own page, which often lets in whoever has it."""

import re

from handrail_policies.actions import Action, Risk
from handrail_policies.outcomes import Evidence
from handrail_policies.redaction.masks import DOTS
from handrail_policies.risk import judge
from handrail_policies.sites import path_of

_LONGEST = 2000
_ORIGIN = re.compile(r"https?://[^/?#]*")
_PART = re.compile(r"[^/?#&=;]+")
_WORDS = re.compile(r"_?(?:(?:[a-z]{1,13}|\d{1,6})(?:[-_.]|$)){1,6}")


def order_page(evidence: Evidence, shown: str) -> str:
    """`shown` is where the tab stands after a confirmed order. "" unless that is a new page, and safe to open again."""
    request = evidence.request
    if request is None or not _ORIGIN.match(shown) or len(shown) > _LONGEST:
        return ""
    earlier = {request.page_url, request.tab_url, request.url if request.writes else ""}
    if shown in earlier or (path_of(shown) == "/" and "?" not in shown and "#" not in shown):
        return ""
    return shown if judge(Action("GET", shown, resource_type="document")).risk is Risk.LOW else ""


def without_secrets(link: str, reference: str | None) -> str:
    """Any part may be the key to the order, so only plain words and its reference stay."""
    origin = _ORIGIN.match(link)
    start = origin.end() if origin else 0
    rest = _PART.sub(lambda part: part[0] if part[0] == reference or _WORDS.fullmatch(part[0]) else DOTS, link[start:])
    return link[:start] + rest
