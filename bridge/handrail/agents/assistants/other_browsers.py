"""Finds the browsers with which an assistant would go around Handrail."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from handrail.agents.assistants.catalogue import Assistant, Change
from handrail.agents.assistants.settings import Settings
from handrail_policies.wording import Wording

ENTRY = "handrail"

_BROWSER = re.compile(
    r"playwright|puppeteer|selenium|stagehand|skyvern|devtools|browser|chrom(e|ium)|firefox|safari", re.I
)
_THROUGH_HANDRAIL = re.compile(r"://127\.0\.0\.1:\d+/[0-9a-f]{48}\b")


@dataclass(frozen=True, slots=True)
class OtherBrowser:
    name: Wording
    off: Change | None  # None if the person has to switch it off in the assistant


def other_browsers(assistant: Assistant) -> list[OtherBrowser]:
    """Those that are on. Raises Fault."""
    settings = Settings(assistant.file)

    def current(change: Change) -> Any:
        return (settings if change.file == assistant.file else Settings(change.file)).get(change.path)

    def is_off(change: Change) -> bool:
        value = current(change)
        return isinstance(value, list) and change.value in value if change.listed else value == change.value

    found = [
        OtherBrowser(each.name, each.off)
        for each in assistant.built_in
        if not is_off(each.off) and (each.on_by_default or current(each.off))
    ]
    for name in dict.fromkeys(name for name, entry in _servers(assistant, settings) if _is_browser(name, entry)):
        off = assistant.server_off(name) if assistant.server_off else None
        if off is None or not is_off(off):
            found.append(OtherBrowser(Wording("the MCP server “{name}”").format(name=name), off))
    return found


def _servers(assistant: Assistant, settings: Settings) -> Iterator[tuple[str, Any]]:
    yield from _members(settings.get(assistant.servers))
    for project, _ in _members(settings.get(("projects",))):  # where `claude mcp add` puts a server by default
        yield from _members(settings.get(("projects", project, *assistant.servers)))


def _members(value: Any) -> list[tuple[str, Any]]:
    return [(str(key), inner) for key, inner in value.items()] if isinstance(value, dict) else []


def _is_browser(name: str, entry: Any) -> bool:
    if name == ENTRY or not isinstance(entry, dict) or entry.get("disabled") or _THROUGH_HANDRAIL.search(str(entry)):
        return False
    return bool(_BROWSER.search(f"{name} {entry.get('command')} {entry.get('args')} {entry.get('url')}"))
