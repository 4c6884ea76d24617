"""A share, drawn as a bar with its interval."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from handrail_desktop.window.kit.theme import colour


class ShareBar(QWidget):
    def __init__(self, share: float, interval: tuple[float, float]) -> None:
        super().__init__()
        self._share, self._interval = share, interval
        self.setFixedSize(150, 16)

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self.width() - 2, self.height()
        low, high = (1 + end * width for end in self._interval)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for ink, share in (("quiet_wash", 1.0), ("solid", self._share)):
                painter.setBrush(colour(ink))
                painter.drawRoundedRect(QRectF(1, 2, share * width, height - 4), 3, 3)
            painter.setPen(QPen(colour("text"), 1.2))
            painter.drawLines(
                [QLineF(low, height / 2, high, height / 2), *(QLineF(x, 3, x, height - 3) for x in (low, high))]
            )
