"""Opens the window, once it is known that Qt can run."""

import os
from collections.abc import Callable

from handrail.faults import Fault
from handrail.home import Home
from handrail.service import Service
from handrail.service_thread import ServiceThread
from handrail_desktop.qt_check import check_qt, has_display


def open_window(
    *, port: int | None = None, when_ready: Callable[[ServiceThread], None] | None = None, in_tray: bool = False
) -> int:
    if not has_display() and not os.environ.get("QT_QPA_PLATFORM"):
        raise Fault("There is no display for the window. `handrail serve` does the same work in the terminal.")
    check_qt()
    from handrail_desktop.window.app import run_window

    return run_window(
        lambda: Service(Home.find(), headless=not has_display(), port=port), when_ready=when_ready, in_tray=in_tray
    )
