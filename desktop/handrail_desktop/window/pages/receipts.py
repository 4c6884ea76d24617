"""What sites have confirmed with a reference, to look up later."""

from PySide6.QtWidgets import QStackedWidget

from handrail.journal.records import StepRecord
from handrail.supervisor.events import OutcomeFound
from handrail_desktop.window.context import WindowContext
from handrail_desktop.window.feed import News
from handrail_desktop.window.kit import marks
from handrail_desktop.window.kit.controls import Entry
from handrail_desktop.window.kit.language import clock, day
from handrail_desktop.window.kit.lists import RecordList, Row
from handrail_desktop.window.kit.panels import empty_state
from handrail_desktop.window.pages.page import Page
from handrail_policies.wording import Wording, joined

SHOWN = 300

_FIND = Wording("Find by reference, site or amount")


class ReceiptsPage(Page):
    name = "receipts"
    title = Wording("Receipts")
    icon = "receipt"

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._search = Entry(_FIND, _FIND)
        self._search.textChanged.connect(self.refresh)
        self.list = RecordList[StepRecord](self.title, _describe, heading=lambda step: day(step.at))
        self.list.opened.connect(self._open)
        self._empty = empty_state(
            "receipt",
            Wording("No receipts found"),
            Wording("When a site answers with an order or reference number, it is kept here."),
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.list)
        self._stack.addWidget(self._empty)
        self.lay_out("", self._search, self._stack, grow=self._stack)

    def refresh(self) -> None:
        found = self.context.journal.find_receipts(self._search.text(), limit=SHOWN)
        self.list.show_records(found, lambda step: step.id)
        self._stack.setCurrentWidget(self.list if found else self._empty)

    def take(self, news: News) -> None:
        if news.has(OutcomeFound):
            self.refresh()

    def _open(self) -> None:
        if step := self.list.current:
            self.context.task_wanted.emit(step.task_id, step.id)


def _describe(step: StepRecord) -> Row:
    assert step.action is not None
    detail = joined(clock(step.at), step.sentence)
    return Row(step.action.reference or "", detail, "receipt", "accent", (marks.outcome(step.action),))
