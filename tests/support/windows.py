"""The real window in the test's own process, on a Rig, with ways to read it and press its buttons."""

import contextlib

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QListView, QPlainTextEdit, QWidget

from handrail_desktop.window.context import WindowContext
from handrail_desktop.window.main_window import MainWindow
from tests.support import rig as rigs


@contextlib.contextmanager
def opened_window(rig, language="en", theme="light"):
    """Needs pytest-qt's `qapp`. `window.open_page(name)` returns a page."""
    for name, value in {"language": language, "theme": theme}.items():
        rig.journal.put_setting(f"window/{name}", value)
    context = WindowContext(rig.thread)
    context.starting = False
    window = MainWindow(context)
    window.show()
    try:
        yield window
    finally:
        window.put_away()
        context.close()
        window.deleteLater()
        settle()


def settle():
    QApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def until(condition, what="the condition", page=None):
    """Like the rig's, with the window running meanwhile."""
    return rigs.until(lambda: settle() or condition(), what, page)


def shown(widget):
    """All the text that can be read in a widget now, a line for each label, button, editor and row of a list."""
    lines = []
    for child in filter(QWidget.isVisible, widget.findChildren(QWidget)):
        if isinstance(child, QLabel):
            lines.append(child.text())
        elif isinstance(child, QAbstractButton):
            lines.append(child.text() or child.accessibleName())
        elif isinstance(child, QPlainTextEdit):
            lines.append(child.toPlainText())
        elif isinstance(child, QListView):
            lines += [child.model().index(row, 0).data() for row in range(child.model().rowCount(child.rootIndex()))]
    return "\n".join(lines).replace("\u200b", "")


def wait_for_text(widget, text, page=None):
    try:
        until(lambda: text in shown(widget), repr(text), page)
    except AssertionError as late:
        raise AssertionError(f"{late}. What is shown:\n{shown(widget)}") from None


def controls(widget, name, kind=QWidget):
    """The visible controls that a screen reader calls by this name."""
    return [child for child in widget.findChildren(kind) if child.isVisible() and child.accessibleName() == name]


def control(widget, name, kind=QWidget):
    return until(lambda: [found for found in controls(widget, name, kind) if found.isEnabled()], repr(name))[0]


def press(widget, name):
    """Click a button, once it is there and enabled."""
    QTest.mouseClick(control(widget, name, QAbstractButton), Qt.MouseButton.LeftButton)
    settle()


def dialog():
    """The modal dialog that is open."""
    return until(QApplication.activeModalWidget, "a dialog")


def approval(page=None):
    def showing():
        return [top for top in QApplication.topLevelWidgets() if top.objectName() == "approval" and top.isVisible()]

    return until(showing, "the approval dialog", page)[0]
