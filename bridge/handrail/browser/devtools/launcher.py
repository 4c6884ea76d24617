"""Starts and ends the supervised browser."""

import asyncio
import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from handrail.browser.devtools.cdp import Cdp, CdpError, Json
from handrail.browser.devtools.finding import find_browser
from handrail.browser.devtools.pipe import connect_pipe
from handrail.browser.devtools.spawning import spawn
from handrail.faults import Fault
from handrail_extension import EXTENSION_ID

START_SECONDS = 60
CLOSE_SECONDS = 5

_FLAGS = (
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-breakpad",
    "--hide-crash-restore-bubble",
    # Agents work in windows that the person is not looking at.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    # A page that came back from this cache would show no step, and could act on an old question.
    "--disable-back-forward-cache",
    # Resending beneath the gate is prevented on TCP only.
    "--disable-quic",
    # These work on every page or window, and serve no errand.
    "--disable-field-trial-config",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,OptimizationHints,MediaRouter,LensOverlay,Translate"
    # With it, each page of a site gets a new frame, to which every debugging session must move.
    ",RenderDocument",
)
_PREFERENCES: Json = {
    "credentials_enable_service": False,
    "credentials_enable_autosignin": False,
    "translate": {"enabled": False},
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
    # A prefetched page is loaded in a target that belongs to no tab.
    "net": {"network_prediction_options": 2},
}


@dataclass(frozen=True, slots=True)
class Browser:
    cdp: Cdp
    process: subprocess.Popen[bytes]
    headless: bool

    async def close(self) -> None:
        """Let the browser save its profile and exit. Nothing may be held: a closing browser delivers it."""
        self.cdp.post("Browser.close")
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.cdp.closed.wait(), CLOSE_SECONDS)
        await self.kill()

    async def kill(self) -> None:
        if self.process.returncode is None:
            if sys.platform == "win32":
                self.process.kill()
            else:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.process.pid, signal.SIGKILL)
        await asyncio.to_thread(self.process.wait)
        self.cdp.close()


async def launch(profile: Path, *, headless: bool, prepare: Callable[[Cdp], None]) -> Browser:
    """`prepare` posts the commands that the browser must read before it loads anything."""
    program = find_browser()
    command = [program, *_FLAGS, f"--user-data-dir={profile}", *(["--headless"] if headless else []), *own_flags()]
    _write_preferences(profile)
    with tempfile.TemporaryFile() as errors:
        try:
            spawned = spawn(command, errors)
        except OSError as error:
            raise Fault(f"The browser {program} could not be started: {error.strerror}.") from error
        browser = Browser(await connect_pipe(spawned.commands, spawned.replies), spawned.process, headless)
        prepare(browser.cdp)
        try:
            await asyncio.wait_for(browser.cdp.send("Browser.getVersion"), START_SECONDS)
        except (CdpError, TimeoutError) as error:
            await browser.kill()
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip().splitlines()[-3:]
            raise Fault("\n".join([f"The browser {program} did not start.", *said])) from error
    return browser


def own_flags() -> list[str]:
    """The person's, and what root needs. Raises Fault."""
    try:
        flags = shlex.split(os.environ.get("HANDRAIL_BROWSER_ARGS", ""))
    except ValueError as error:
        raise Fault(f"HANDRAIL_BROWSER_ARGS cannot be read: {error}.") from error
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return [*flags, "--no-sandbox"] if is_root else flags


def _write_preferences(profile: Path) -> None:
    """Keep the profile from saving passwords, cards and form entries."""
    file = profile / "Default" / "Preferences"
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            preferences = json.loads(file.read_bytes())
        except (FileNotFoundError, ValueError):
            preferences = {"extensions": {"pinned_extensions": [EXTENSION_ID]}}  # so that its badge is in sight
        for name, value in _PREFERENCES.items():
            preferences[name] = {**preferences.get(name, {}), **value} if isinstance(value, dict) else value
        file.write_text(json.dumps(preferences), encoding="utf-8")
        file.chmod(0o600)
    except OSError as error:
        raise Fault(f"The browser's profile in {profile} cannot be written: {error.strerror}.") from error
