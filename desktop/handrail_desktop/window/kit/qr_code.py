"""A link for a camera: black on white in either theme, in whole pixels."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from handrail_desktop.window.kit.language import Words, say

SQUARE = 5


class QrCode(QWidget):
    def __init__(self, name: Words, text: str) -> None:
        import segno

        super().__init__()
        self._rows = [tuple(row) for row in segno.make_qr(text).matrix_iter(border=4)]
        self.setFixedSize(len(self._rows) * SQUARE, len(self._rows) * SQUARE)
        self.setAccessibleName(say(name))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            for y, row in enumerate(self._rows):
                for x in (x for x, dark in enumerate(row) if dark):
                    painter.fillRect(x * SQUARE, y * SQUARE, SQUARE, SQUARE, Qt.GlobalColor.black)
