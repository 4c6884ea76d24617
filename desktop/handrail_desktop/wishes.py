"""How a second `handrail` asks the open window to come forward or run the demo: by a file that the window removes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path

from filelock import FileLock, Timeout

from handrail.home import Home

TAKE_SECONDS = 30


class Wish(StrEnum):
    SHOW = "show"
    DEMO = "demo"


@contextmanager
def listening(home: Home) -> Iterator[Path]:
    """Gives the folder to watch. The lock, which ends with its process, tells a window from `handrail serve`."""
    _folder(home).mkdir(mode=0o700, exist_ok=True)
    take(home)  # what a window that crashed has left
    with FileLock(_folder(home) / "lock", mode=0o600):
        yield _folder(home)


def take(home: Home) -> list[Wish]:
    taken = []
    for wish in Wish:
        with suppress(OSError):
            (_folder(home) / wish).unlink()
            taken.append(wish)
    return taken


def tell_window(home: Home, wish: Wish) -> bool:
    """Whether an open window took it."""
    _folder(home).mkdir(mode=0o700, exist_ok=True)
    with suppress(Timeout), FileLock(_folder(home) / "lock", blocking=False, mode=0o600):
        return False
    file, deadline = _folder(home) / wish, time.monotonic() + TAKE_SECONDS
    file.touch(mode=0o600)
    while file.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    return wish not in take(home)


def _folder(home: Home) -> Path:
    return home.folder / "window"
