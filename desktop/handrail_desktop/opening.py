"""Opens the window, once it is known that Qt can run."""

import os
from collections.abc import Callable

import click

from handrail.faults import Fault
from handrail.home import Home
from handrail.service import AlreadyRunning, Service
from handrail.service_thread import ServiceThread
from handrail_desktop.qt_check import check_qt, has_display
from handrail_desktop.wishes import Wish, tell_window

_TOLD = {
    Wish.SHOW: "Handrail is already running, and has brought its window forward.",
    Wish.DEMO: "Handrail is already running, so the demo runs in its window.",
}


def open_window(
    *,
    port: int | None = None,
    wish: Wish = Wish.SHOW,
    when_ready: Callable[[ServiceThread], None] | None = None,
    in_tray: bool = False,
) -> int:
    if not has_display() and not os.environ.get("QT_QPA_PLATFORM"):
        raise Fault("There is no display for the window. `handrail serve` does the same work in the terminal.")
    check_qt()
    from handrail_desktop.window.app import run_window

    def make_service() -> Service | None:
        try:
            return Service(Home.find(), headless=not has_display(), port=port)
        except AlreadyRunning:
            if in_tray or port is not None or not handed_to_window(wish):
                raise
        return None

    return run_window(make_service, demo=wish is Wish.DEMO, when_ready=when_ready, in_tray=in_tray)


def handed_to_window(wish: Wish) -> bool:
    if taken := tell_window(Home.find(), wish):
        click.echo(_TOLD[wish])
    return taken
