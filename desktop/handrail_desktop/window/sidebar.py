"""The pages' names, and under them the state of everything that the person relies on."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy

from handrail.service import Status
from handrail_desktop.window.context import WindowContext
from handrail_desktop.window.feed import News
from handrail_desktop.window.kit.controls import Button, Glyph, Text
from handrail_desktop.window.kit.icons import app_icon
from handrail_desktop.window.kit.language import Words, say, tooltip
from handrail_desktop.window.kit.marks import Mark, smaller
from handrail_desktop.window.kit.panels import STRETCH, Slot, column, row
from handrail_desktop.window.kit.theme import colour
from handrail_desktop.window.pages.page import Page
from handrail_policies.wording import Wording


class Sidebar(QFrame):
    def __init__(self, context: WindowContext, pages: Sequence[type[Page]]) -> None:
        super().__init__()
        self._context = context
        self._shown: list[tuple[Mark, Words]] = []
        self.setProperty("look", "side")
        self.setFixedWidth(max(212, self.fontMetrics().horizontalAdvance("x" * 27)))
        self.buttons = {page.name: _PageButton(context, page) for page in pages}
        self.health = Slot(7)
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(26, 26))
        brand = row(logo, Text("Handrail", "heading", wrap=False), STRETCH, gap=10, margins=(8, 2, 0, 16))
        foot = column(self.health, margins=(10, 0, 0, 4))
        self.setLayout(column(brand, *self.buttons.values(), STRETCH, foot, gap=2, margins=12))
        self.take(None)

    def mark_open(self, name: str) -> None:
        for page, button in self.buttons.items():
            button.setChecked(page == name)

    def take(self, news: News | None) -> None:
        for button in self.buttons.values():
            if (count := button.page.badge(self._context, news)) is not None:
                button.count = count
                button.present()
                button.update()
        health = _health(self._context.service.status, self._context.starting)
        if health != self._shown:
            self._shown = health
            self.health.put(*(_HealthLine(*line) for line in health))


class _PageButton(Button):
    def __init__(self, context: WindowContext, page: type[Page]) -> None:
        self.page, self.count = page, 0
        super().__init__(page.title, partial(context.page_wanted.emit, page.name), "page", icon=page.icon)
        self.setCheckable(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def present(self) -> None:
        super().present()
        self.setAccessibleDescription(str(self.count or ""))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count:
            return
        text = str(self.count) if self.count < 1000 else "999+"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(smaller(self.font()))
            width = max(20, painter.fontMetrics().horizontalAdvance(text) + 12)
            place = QRectF(self.width() - width - 10, self.height() / 2 - 10, width, 20)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour("solid"))
            painter.drawRoundedRect(place, 10, 10)
            painter.setPen(QColor("white"))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


class _HealthLine(QFrame):
    def __init__(self, mark: Mark, more: Words) -> None:
        super().__init__()
        self._more = more
        text = Text(mark.words, "small")
        self.setLayout(row(Glyph(mark.icon, mark.tone, 14), text, grow=text))
        self.present()

    def present(self) -> None:
        self.setToolTip(tooltip(self._more))
        self.setAccessibleDescription(say(self._more))


def _health(status: Status, starting: bool) -> list[tuple[Mark, Words]]:
    """Each line, with what its tooltip adds."""

    def good(words: Wording) -> tuple[Mark, Words]:
        return Mark(words, "done", "good"), ""

    def bad(words: Wording, more: Words = "") -> tuple[Mark, Words]:
        return Mark(words, "warning", "caution"), more

    browser = good(Wording("Browser running"))
    extension = good(Wording("Extension connected"))
    if not status.browser:
        idle = Wording("Browser starting…") if starting else Wording("Browser closed")
        browser = Mark(idle, "clock"), Wording("It opens when an agent needs it.")
        extension = Mark(Wording("Extension not running"), "clock"), ""
    elif not status.extension:
        alone = Wording("Handrail cannot see the page, so it judges each request alone and asks more often.")
        extension = bad(Wording("Extension down: judging more strictly"), alone)
    keyring = good(Wording("Keyring in use"))
    if status.keyring_warning:
        keyring = bad(Wording("No keyring: keys last until you quit"), status.keyring_warning)
    policy = good(Wording("Policy in force"))
    if status.policy_problem:
        policy = bad(Wording("Policy has a mistake: using the last good one"), status.policy_problem)
    port = [bad(Wording("Agents' addresses have changed"), status.port_warning)] if status.port_warning else []
    return [browser, extension, keyring, policy, *port]
