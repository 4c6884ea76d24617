"""Tries each browser until one works. A profile stays with its browser, since another could not read its sign-ins."""

import logging
import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from handrail.browser.devtools.finding import Installed, installed_browsers, named_browser
from handrail.faults import Fault

T = TypeVar("T")

log = logging.getLogger(__name__)


def owner_note(profile: Path) -> Path:
    """It names the program whose profile this is."""
    return profile.with_name(f"{profile.name}.txt")


async def first_that_works(profile: Path, attempt: Callable[[Installed, Path], Awaitable[T]]) -> T:
    """`attempt` raises Fault, and so does this, with every browser's cause."""
    note, owner, causes = owner_note(profile), "", list[str]()
    with suppress(OSError, ValueError):
        owner = note.read_text(encoding="utf-8")
    browsers = sorted(installed_browsers(), key=lambda each: each.program != owner)
    unused = not profile.exists()
    for number, browser in enumerate(browsers):
        own = unused or number == 0
        folder = profile if own else profile.with_name(f"{profile.name}-{Path(browser.program).name}")
        try:
            started = await attempt(browser, browser.reachable(folder))
        except Fault as fault:
            causes.append(str(fault))
            if unused and browsers[number + 1 :]:
                shutil.rmtree(profile, ignore_errors=True)
            continue
        for cause in causes:
            log.warning("%s\nHandrail uses %s instead, with sign-ins of its own.", cause, browser.program)
        if own and not named_browser():
            with suppress(OSError):
                note.touch(mode=0o600)
                note.write_text(browser.program, encoding="utf-8")
        return started
    raise Fault("\n".join(dict.fromkeys(causes)))
