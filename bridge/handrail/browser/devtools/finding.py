"""Finds a Chromium-family browser."""

import os
import shutil
import sys
from pathlib import Path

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
_LINUX_PLACES = ("/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge", "/opt/brave.com/brave/brave")
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "BraveSoftware/Brave-Browser/Application/brave.exe",
)


def installed_browsers() -> list[str]:
    """Each once, in the order of preference."""
    found: dict[str, str] = {}
    for program in filter(None, map(shutil.which, (*_COMMANDS, *usual_places(sys.platform)))):
        found.setdefault(os.path.realpath(program), program)
    return list(found.values())


def find_browser(preferred: str = "") -> str:
    """HANDRAIL_BROWSER, else the preferred one if it is still installed, else the first that is."""
    if chosen := os.environ.get("HANDRAIL_BROWSER", "").strip():
        if found := shutil.which(os.path.expanduser(chosen)):
            return found
        raise Fault(f"HANDRAIL_BROWSER names {chosen!r}, but there is no such browser to run. Correct it, or unset it.")
    if installed := installed_browsers():
        return preferred if preferred in installed else installed[0]
    raise Fault(
        "No browser was found. Install Chromium, Google Chrome or Microsoft Edge, "
        "or set HANDRAIL_BROWSER to the path of one."
    )


def usual_places(platform: str) -> list[str]:
    if platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        return [str(folder / f"{app}.app/Contents/MacOS/{app}") for app in _MAC_APPS for folder in folders]
    if platform == "win32":
        roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
        return [str(Path(root, program)) for root in roots for program in _WINDOWS_PROGRAMS]
    return list(_LINUX_PLACES)
