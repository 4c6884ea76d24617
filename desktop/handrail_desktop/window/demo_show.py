"""Runs the demo with the browser on the left of the screen and this window on the right."""

from PySide6.QtCore import QByteArray, QObject, QRect, Signal
from PySide6.QtWidgets import QWidget

from handrail_desktop.window.context import WindowContext
from handrail_desktop.window.feed import News
from handrail_desktop.window.kit.language import Words

_NARROWEST_BROWSER = 520  # about the least that Chromium allows
_WIDEST_WINDOW = 1100


def halves(screen: QRect, narrowest_window: int) -> tuple[QRect, QRect]:
    """The browser's place and the window's. They overlap on a screen too narrow for both."""
    window = min(max(narrowest_window, min(screen.width() * 3 // 5, _WIDEST_WINDOW)), screen.width())
    browser = max(_NARROWEST_BROWSER, screen.width() - window)
    return screen.adjusted(0, 0, browser - screen.width(), 0), screen.adjusted(screen.width() - window, 0, 0, 0)


class DemoShow(QObject):
    ended = Signal(str)  # its task's id

    def __init__(self, context: WindowContext, window: QWidget) -> None:
        super().__init__(window)
        self._context = context
        self._window = window
        self._running = False
        self.task_id = ""  # of the latest
        self._moved: tuple[QByteArray, QRect] | None = None  # from where, and to where

    def start(self) -> None:
        from handrail_desktop.demo import WATCHABLE_MS, Demo, practice_shop  # its web server would slow every start

        if self._running:
            return
        context = self._context
        # The shop stays open afterwards, so that the agent's changes can be undone.
        demo = Demo(context.service, context.until_quit.enter_context(practice_shop()))

        def follow(news: News) -> None:
            if demo.task_id in news.started:
                self.task_id = demo.task_id
                context.task_wanted.emit(demo.task_id, "")

        def end(why: Words | None) -> None:
            self._running = False
            context.news.disconnect(follow)
            context.notify(why) if why else self.ended.emit(demo.task_id)

        self._running, beside = True, self._make_room()
        area = {"left": beside.left(), "top": beside.top(), "width": beside.width(), "height": beside.height()}
        context.remember("welcomed", "yes")
        context.news.connect(follow)
        context.ask(lambda: demo.run(slow=WATCHABLE_MS, area=area), end, end)

    def geometry_to_keep(self) -> QByteArray:
        """The place that the person chose, and not the demo's."""
        if self._moved and self._window.size() == self._moved[1].size():
            return self._moved[0]
        return self._window.saveGeometry()

    def _make_room(self) -> QRect:
        window, earlier = self._window, self.geometry_to_keep()
        window.showNormal()
        edges = window.windowHandle().frameMargins()
        beside, own = halves(window.screen().availableGeometry(), window.minimumWidth() + edges.left() + edges.right())
        self._moved = earlier, own.marginsRemoved(edges)
        window.setGeometry(self._moved[1])
        return beside
