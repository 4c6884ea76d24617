"""The pages' names, and under them the state of everything that the person relies on."""

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QTabBar

from handrail.service import Status
from handrail.story.marks import Mark
from handrail.story.names import SIGNING_IN
from handrail_desktop.window.context import WindowContext
from handrail_desktop.window.feed import News
from handrail_desktop.window.kit.controls import Button, Glyph, Text
from handrail_desktop.window.kit.icons import app_icon
from handrail_desktop.window.kit.language import Words, say, tooltip
from handrail_desktop.window.kit.mark_painting import smaller
from handrail_desktop.window.kit.panels import STRETCH, Slot, column, row
from handrail_desktop.window.kit.theme import colour
from handrail_desktop.window.pages import DAILY, OCCASIONAL, SECTION_OF, SET_UP, Section
from handrail_desktop.window.pages.page import Page
from handrail_policies.wording import Wording, joined

POLICY_MISTAKE = Wording("Policy has a mistake")
NARROW = 64  # with icons only


class Sidebar(QFrame):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._shown: list[tuple[Mark, Words]] = []
        self.setProperty("look", "side")
        self.wide = max(212, self.fontMetrics().horizontalAdvance("x" * 27))
        self.setFixedWidth(self.wide)
        daily, below = ([_SectionButton(context, each) for each in part] for part in (DAILY, OCCASIONAL))
        self.buttons = daily + below
        self.health = Slot(7)
        logo, self._name = QLabel(), Text("Handrail", "heading", wrap=False)
        logo.setPixmap(app_icon().pixmap(26, 26))
        brand = row(logo, self._name, STRETCH, gap=10, margins=(7, 2, 0, 16))
        foot = column(self.health, margins=(13, 14, 0, 4))
        self.setLayout(column(brand, *daily, STRETCH, *below, foot, gap=2, margins=12))
        self.take(None)

    def set_narrow(self, narrow: bool) -> None:
        if narrow != (self.width() == NARROW):
            self.setFixedWidth(NARROW if narrow else self.wide)
            self._name.setVisible(not narrow)
            for button in self.buttons:
                button.bare = narrow
                button.present()
            self._show_health()

    def mark_open(self, page: type[Page]) -> None:
        for button in self.buttons:
            button.setChecked(page in button.section.pages)
            if button.isChecked():
                button.page = page  # it leads back to the tab that was open last

    def take(self, news: News | None) -> None:
        for button in self.buttons:
            if (count := button.page.badge(self._context, news)) is not None:
                button.count = count
                button.present()
                button.update()
        health = _health(self._context.service.status, self._context.starting)
        if health != self._shown:
            self._shown = health
            self._show_health()

    def _show_health(self) -> None:
        self.health.put(*(_HealthLine(*line, bare=self.width() == NARROW) for line in self._shown))


class SectionTabs(QTabBar):
    """Above a page that shares its entry in the sidebar with others."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._section = SET_UP
        self.setExpanding(False)
        self.currentChanged.connect(lambda index: context.page_wanted.emit(self._section.pages[index].name))

    def mark_open(self, page: type[Page]) -> None:
        self._section = SECTION_OF[page]
        with QSignalBlocker(self):
            while self.count() > len(self._section.pages):
                self.removeTab(0)
            while self.count() < len(self._section.pages):
                self.addTab("")
            self.setCurrentIndex(self._section.pages.index(page))
        self.present()

    def present(self) -> None:
        self.setAccessibleName(say(self._section.title))
        for index, page in enumerate(self._section.pages):
            self.setTabText(index, say(page.title))


class _SectionButton(Button):
    def __init__(self, context: WindowContext, section: Section) -> None:
        self.section, self.page, self.count = section, section.pages[0], 0
        super().__init__(section.title, lambda: context.page_wanted.emit(self.page.name), "page", icon=section.icon)
        self.setCheckable(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def present(self) -> None:
        super().present()
        self.setAccessibleDescription(str(self.count or ""))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count:
            return
        most = 9 if self.bare else 999
        text = str(self.count) if self.count <= most else f"{most}+"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(smaller(self.font()))
            width = max(20, painter.fontMetrics().horizontalAdvance(text) + 12)
            place = QRectF(self.width() - width - 10, self.height() / 2 - 10, width, 20)
            if self.bare:
                place = QRectF(self.width() - width + 4, 0, width - 4, 16)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour("solid"))
            painter.drawRoundedRect(place, place.height() / 2, place.height() / 2)
            painter.setPen(QColor("white"))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


class _HealthLine(QFrame):
    def __init__(self, mark: Mark, more: Words, *, bare: bool) -> None:
        super().__init__()
        self._more = joined(mark.words, more, by="\n") if bare else more
        text = STRETCH if bare else Text(mark.words, "small")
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

    browser = good(Wording("Agents' browser open"))
    extension = []  # the one in Handrail's own browser needs nothing of the person while it works
    if status.signing_in:
        browser = bad(Wording("Quit the browser once signed in"), SIGNING_IN)
    elif not status.browser:
        idle = Wording("Browser starting…") if starting else Wording("Agents' browser closed")
        browser = Mark(idle, "clock"), Wording("It opens when an agent needs it.")
    elif not status.extension:
        alone = Wording("Handrail cannot see the page, so it judges each request alone and asks more often.")
        extension = [bad(Wording("Extension down: judging more strictly"), alone)]
    keyring = good(Wording("Key file in use") if status.key_is_in_file else Wording("Keyring in use"))
    if status.keyring_warning:
        keyring = bad(Wording("No key: secrets last until you quit"), status.keyring_warning)
    policy = good(Wording("Policy in force"))
    if status.policy_problem:
        policy = bad(POLICY_MISTAKE, status.policy_problem)
    port = [bad(Wording("Agents' addresses have changed"), status.port_warning)] if status.port_warning else []
    return [browser, *extension, keyring, policy, *port]
