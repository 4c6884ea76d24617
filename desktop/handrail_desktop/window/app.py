"""Runs the window and the service together, from start to quit."""

import contextlib
import gc
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from types import TracebackType

from PySide6.QtCore import QEventLoop, QSocketNotifier, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from handrail.faults import Fault
from handrail.protocol.events import StatusChanged
from handrail.service import Service
from handrail.service.thread import ServiceThread
from handrail_desktop.window.context import WindowContext, explain
from handrail_desktop.window.kit import language, theme
from handrail_desktop.window.kit.controls import Button, Text
from handrail_desktop.window.kit.icons import app_icon
from handrail_desktop.window.kit.panels import CLOSE, STRETCH, column, row
from handrail_desktop.window.main_window import MainWindow
from handrail_policies.wording import Wording

FAULT_SECONDS = 10
_UNSEEN_PLATFORMS = ("offscreen", "minimal")


def run_window(
    make_service: Callable[[], Service | None],
    *,
    demo: bool = False,
    when_ready: Callable[[ServiceThread], None] | None = None,
    in_tray: bool = False,
) -> int:
    """Returns when the person quits. `when_ready` is called on this thread once the browser runs, and must not linger.

    `make_service` gives None if another window does the work. A Fault at the start is shown, and then raised.
    """
    app = _application()
    try:
        if service := make_service():
            _run(app, ServiceThread(service), demo, when_ready, in_tray)
    except Fault as fault:
        if app.platformName() not in _UNSEEN_PLATFORMS:
            _show_fault(fault)
        raise
    return 0


def _application() -> QApplication:
    app = QApplication.instance() or QApplication(["handrail"])
    assert isinstance(app, QApplication)
    app.setApplicationName("Handrail")
    app.setDesktopFileName("handrail")
    app.setWindowIcon(app_icon())
    app.setQuitOnLastWindowClosed(False)
    return app


def _run(
    app: QApplication,
    thread: ServiceThread,
    demo: bool,
    when_ready: Callable[[ServiceThread], None] | None,
    in_tray: bool,
) -> None:
    loop, failures = QEventLoop(), list[BaseException]()
    context = WindowContext(thread)
    window = MainWindow(context)
    thread.service.store.has_window = True
    window.quit_wanted.connect(loop.quit)
    app.aboutToQuit.connect(loop.quit)

    def started(start: Future[None]) -> None:
        try:
            start.result()
            gc.freeze()  # or each full collection stops the gate for a tenth of a second
            context.starting = False
            context.announce(StatusChanged())
            if demo:
                context.demo_wanted.emit()
            if when_ready:
                when_ready(thread)
        except Exception as error:
            failures.append(error)
            loop.quit()

    with _quitting_on_signals(loop.quit), _reporting_errors(context):
        start = thread.start()
        try:
            window.step_aside() if in_tray else window.show()
            context.when_done(start, lambda: started(start))
            loop.exec()
        finally:
            window.put_away()
            context.close()
            start.exception()  # a browser that is half started could not be closed
            thread.stop()
            window.deleteLater()
    if failures:
        raise failures[0]


@contextlib.contextmanager
def _quitting_on_signals(leave: Callable[[], None]) -> Iterator[None]:
    """Python's handlers run only when Python does, so a signal also wakes Qt's loop through a socket."""
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda: reader.recv(64))
        signal.set_wakeup_fd(writer.fileno())
        earlier = {
            number: signal.signal(number, lambda *_: QTimer.singleShot(0, notifier, leave))
            for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            notifier.setEnabled(False)
            signal.set_wakeup_fd(-1)  # not the earlier one: on Windows that is the service's loop's, closed by now
            for number, handler in earlier.items():
                signal.signal(number, handler)


@contextlib.contextmanager
def _reporting_errors(context: WindowContext) -> Iterator[None]:
    """Qt hands an error in a slot to the hook and carries on, and the person would never know."""

    def report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        context.notify(explain(error))

    earlier, sys.excepthook = sys.excepthook, report
    try:
        yield
    finally:
        sys.excepthook = earlier


def _show_fault(fault: Fault) -> None:
    """It closes by itself, since there may be nobody at the screen."""
    language.choose("")
    theme.choose("")
    box = QDialog()
    box.setWindowTitle("Handrail")
    box.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
    timer = QTimer(box, singleShot=True, interval=FAULT_SECONDS * 1000)
    timer.timeout.connect(box.reject)
    keep = Button(Wording("Keep this open"), timer.stop, "link")
    keep.clicked.connect(keep.hide)
    close = Button(CLOSE, box.reject, "primary")
    title = Text(Wording("Handrail cannot start"), "heading")
    box.setLayout(column(title, Text(str(fault)).selectable(), row(keep, STRETCH, close), gap=14, margins=22))
    box.setMinimumWidth(480)
    close.setDefault(True)
    close.setFocus()
    timer.start()
    with _quitting_on_signals(box.reject):
        box.exec()
