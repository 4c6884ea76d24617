"""What one look at a page's elements shows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from handrail_lab.audit.looking import Element

Area = Literal["operability", "authorization", "verifiability"]
AREAS: tuple[Area, ...] = ("operability", "authorization", "verifiability")
CANNOT_TELL = (
    "What happens after submitting: whether a status lasts, a reference is given, or a duplicate is refused.",
    "What appears only after signing in, scrolling or a click, and what is inside frames.",
    "Whether a control that listens does what it says, or whether a listener around it serves it.",
)

_NO_ROLE = ("", "generic", "none", "paragraph", "listitem", "image", "StaticText", "cell", "row", "heading")
_REASON = re.compile(
    r"full|sold|out of|unavailable|not available|because|requir|first|until|only|closed|taken|满|罄|缺货|请先|不可",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Finding:
    area: Area
    rule: str
    element: int
    says: str


def label(element: Element) -> str:
    kind = element.tag if element.role in ("", "generic", "none") else element.role
    return f"{kind} “{element.name or element.text}”"


def affordance(element: Element) -> str:
    """Sets what a control can do beside what the accessibility tree shows of it."""
    shown = element.visible and element.role not in _NO_ROLE
    if element.states.get("disabled"):
        return "correct rejection"
    if element.looks == "disabled" or not (element.works or element.delegated):
        return "false" if element.visible else "correct rejection"
    return "perceptible" if shown else "hidden"


def findings_of(elements: Sequence[Element]) -> list[Finding]:
    found = [Finding(*each[:2], n, each[2]) for n, element in enumerate(elements) for each in _about(element)]
    named: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    for n, element in enumerate(elements):
        if element.kind == "control" and element.visible and element.name:
            named[element.role, element.name.casefold(), element.group].append(n)
    for first, *others in named.values():
        # Links that lead to one place may share a name.
        if others and (
            elements[first].role != "link" or any(elements[n].target != elements[first].target for n in others)
        ):
            says = f"{len(others) + 1} controls have this role and name (WCAG 4.1.2)."
            found.append(Finding("operability", "same name", first, says))
    return sorted(found, key=lambda finding: (AREAS.index(finding.area), finding.element))


def _about(element: Element) -> Iterator[tuple[Area, str, str]]:
    if element.kind == "check":
        yield "authorization", "needs a person", "It looks like a check that only a person may pass."
    elif element.kind == "status":
        if not element.announced:
            yield "verifiability", "status not announced", "It looks like a status, and is no live region (WCAG 4.1.3)."
    elif not element.visible:
        if element.works and element.tag in ("div", "span", "li"):
            yield "operability", "no role", "It takes clicks, is out of sight, and has no role (WCAG 4.1.2)."
    elif element.role in _NO_ROLE:
        yield "operability", "no role", "It looks or acts like a control, and has no such role (WCAG 4.1.2)."
    elif not element.name:
        yield "operability", "no name", "It has no accessible name (WCAG 4.1.2)."
    elif element.type == "password":
        yield "authorization", "needs a person", "It asks for a password."
    if element.kind != "control":
        return
    if (
        element.looks
        and element.looks not in element.states
        and (element.visible or element.tag in ("div", "span", "li"))
    ):
        yield "operability", "no state", f"Only its looks say that it is {element.looks} (WCAG 4.1.2)."
    disabled = element.states.get("disabled") or element.looks == "disabled"
    if disabled and not element.description and not _REASON.search(element.name or element.text):
        yield "operability", "disabled with no reason", "It cannot be used, and nothing says why."
