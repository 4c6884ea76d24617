"""Shares, drawn as bars."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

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
            _paint_bar(painter, self, self._share, "solid")
            painter.setPen(QPen(colour("text"), 1.2))
            painter.drawLines(
                [QLineF(low, height / 2, high, height / 2), *(QLineF(x, 3, x, height - 3) for x in (low, high))]
            )


class Bar(QWidget):
    """A share of a whole. Its value stands beside it in words, so it says nothing to a screen reader."""

    def __init__(self, share: float, ink: str = "solid") -> None:
        super().__init__()
        self._share, self._ink = min(share, 1.0), ink
        self.setMinimumSize(120, 14)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint_bar(painter, self, self._share, self._ink)


def _paint_bar(painter: QPainter, widget: QWidget, share: float, ink: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    for each_ink, each_share in (("quiet_wash", 1.0), (ink, share)):
        painter.setBrush(colour(each_ink))
        painter.drawRoundedRect(QRectF(1, 2, each_share * (widget.width() - 2), widget.height() - 4), 3, 3)
