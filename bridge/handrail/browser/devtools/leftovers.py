"""A browser that outlived an earlier Handrail keeps its profile locked."""

import contextlib
from pathlib import Path

import psutil

WAIT_SECONDS = 5


def end_leftovers(profile: Path) -> None:
    """Only Handrail starts a browser on this profile with a pipe, and only one Handrail has a home at a time."""
    ended = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            line = " ".join([*process.cmdline(), "--"])  # Chromium rewrites its arguments as one on Linux
            if " --remote-debugging-pipe " in line and f" --user-data-dir={profile} --" in line:
                process.kill()
                ended.append(process)
    psutil.wait_procs(ended, WAIT_SECONDS)
