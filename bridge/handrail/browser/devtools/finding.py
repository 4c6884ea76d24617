"""Finds the Chromium-family browsers, and a folder in which each can keep its profile."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from handrail.browser.devtools.systems import SYSTEM
from handrail.faults import Fault

_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "brave-browser",
    "chrome",
    "msedge",
)


@dataclass(frozen=True, slots=True)
class Installed:
    program: str
    snap: str = ""  # its name as a snap, or
    flatpak: str = ""  # its id as a Flatpak

    @classmethod
    def at(cls, program: str) -> "Installed":
        path = Path(program)
        if path.parent.match("flatpak/exports/bin"):
            return cls(program, flatpak=path.name)
        if path.resolve().name == "snap":
            return cls(program, snap=path.name)
        with suppress(OSError), path.open("rb") as file:  # Ubuntu's chromium-browser is a script that runs the snap
            if script := re.match(rb"(?s)#!.*\bexec /snap/bin/([\w-]+)", file.read(8192)):
                return cls(program, snap=script[1].decode())
        return cls(program)

    @property
    def confined(self) -> bool:
        return bool(self.snap or self.flatpak)

    def reachable(self, profile: Path) -> Path:
        """A snap can write only in its own folder, and in those of the person's that are not hidden."""
        inside = profile.relative_to(Path.home()).parts if profile.is_relative_to(Path.home()) else ()
        if not self.snap or (inside and not inside[0].startswith(".")):
            return profile
        mark = hashlib.sha256(os.fsencode(profile)).hexdigest()[:12]
        return Path.home() / "snap" / self.snap / "common" / f"handrail-{mark}"

    def command(self, *writable: Path) -> list[str]:
        if not self.flatpak:
            return [self.program]
        folders = (f"--filesystem={folder}:create" for folder in writable)
        return [shutil.which("flatpak") or "flatpak", "run", "--die-with-parent", *folders, self.flatpak]


def installed_browsers() -> list[Installed]:
    """The one that HANDRAIL_BROWSER names, or else each once, with confined ones last. Raises Fault if none."""
    if chosen := named_browser():
        if program := shutil.which(os.path.expanduser(chosen)):
            return [Installed.at(program)]
        raise Fault(f"HANDRAIL_BROWSER names {chosen!r}, but there is no such browser to run. Correct it, or unset it.")
    found: dict[str, Installed] = {}
    for each in map(Installed.at, filter(None, map(shutil.which, (*_COMMANDS, *SYSTEM.places())))):
        found.setdefault(each.snap or each.flatpak or os.path.realpath(each.program), each)
    if not found:
        raise Fault(
            "No browser was found. Install Chromium, Google Chrome or Microsoft Edge, "
            "or set HANDRAIL_BROWSER to the path of one."
        )
    return sorted(found.values(), key=lambda each: each.confined)


def named_browser() -> str:
    return os.environ.get("HANDRAIL_BROWSER", "").strip()


def find_browser() -> str:
    return installed_browsers()[0].program
