"""What the window needs of a page."""

from typing import ClassVar

from PySide6.QtWidgets import QWidget

from handrail_desktop.window.context import WindowContext
from handrail_desktop.window.feed import News
from handrail_desktop.window.kit.controls import Text
from handrail_desktop.window.kit.language import Words
from handrail_desktop.window.kit.panels import STRETCH, Part, column, row, scrolling
from handrail_policies.wording import Wording

MARGINS = (28, 20, 28, 16)
_READABLE_WIDTH = 860


class Page(QWidget):
    """A page is built when it is first opened."""

    name: ClassVar[str]
    title: ClassVar[Wording]
    icon: ClassVar[str]

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.context = context

    @staticmethod
    def badge(context: WindowContext, news: News | None) -> int | None:
        """The number beside its name in the sidebar, or None to leave it as it is. `news` is None at the start."""
        return None

    def refresh(self) -> None:
        """The page has been opened."""

    def take(self, news: News) -> None:
        """Something has happened while this is the open page."""

    def lay_out(self, about: Words, *parts: Part, grow: Part = None) -> None:
        """The usual page: its title, a sentence, and the parts. Unless one is to `grow`, they scroll."""
        head = column(Text(self.title, "title"), Text(about, "quiet") if about else None, gap=4)
        if grow is not None:
            self.setLayout(column(head, *parts, gap=14, margins=MARGINS, grow=grow))
            return
        content = QWidget()
        content.setLayout(column(head, *parts, STRETCH, gap=14, margins=MARGINS))
        content.setMaximumWidth(_READABLE_WIDTH)
        self.setLayout(column(scrolling(row(content, 0, grow=content))))
