"""The steps as a row of small pictures."""

from functools import lru_cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPen, QPixmap
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from handrail.journal import Journal
from handrail_desktop.window.kit import icons
from handrail_desktop.window.kit.language import say
from handrail_desktop.window.kit.lists import Index, RecordList
from handrail_desktop.window.kit.pictures import decode, paint_picture
from handrail_desktop.window.kit.theme import colour
from handrail_desktop.window.replay.steps import Place
from handrail_policies.wording import Wording

_FRAME = QSize(88, 55)


class FilmStrip(QListView):
    """It shares the list's records and selection."""

    def __init__(self, journal: Journal, steps: RecordList[Place]) -> None:
        super().__init__()
        self.setModel(steps.records)
        self.setSelectionModel(steps.selectionModel())
        self.setItemDelegate(_FramePainter(journal, steps, self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(_FRAME.height() + 6)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.present()

    def present(self) -> None:
        self.setAccessibleName(say(Wording("Film strip", "胶片条")))


class _FramePainter(QStyledItemDelegate):
    def __init__(self, journal: Journal, steps: RecordList[Place], strip: FilmStrip) -> None:
        super().__init__(strip)
        self._journal, self._records = journal, steps.records
        self._thumbnail = lru_cache(maxsize=48)(self._shrink)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _FRAME + QSize(8, 6)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        place = self._records.items[index.row()]
        row = self._records.describe(place)
        frame = QRectF(option.rect).adjusted(2, 3, -6, -3)
        selected = option.state & QStyle.StateFlag.State_Selected
        edge = QPen(colour("accent"), 3) if selected else QPen(colour("line"), 1)
        thumbnail = self._thumbnail(place.picture, painter.device().devicePixelRatioF()) if place.picture else None
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if thumbnail:
            paint_picture(painter, thumbnail, frame, edge)
            sign = QRectF(frame.right() - 19, frame.bottom() - 19, 14, 14)
        else:
            painter.setPen(edge)
            painter.setBrush(colour(f"{row.tone}_wash"))
            painter.drawRoundedRect(frame, 6, 6)
            sign = QRectF(frame.center().x() - 9, frame.center().y() - 9, 18, 18)
        if not thumbnail or row.tone != "quiet":
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(f"{row.tone}_wash"))
            painter.drawEllipse(sign.adjusted(-3, -3, 3, 3))
            icons.draw(painter, row.icon, sign, colour(row.tone))
        painter.restore()

    def _shrink(self, picture_id: str, ratio: float) -> QPixmap | None:
        pixmap, size = decode(self._journal.picture(picture_id)), _FRAME * ratio
        if pixmap is None:
            return None
        covering = Qt.AspectRatioMode.KeepAspectRatioByExpanding
        scaled = pixmap.scaled(size, covering, Qt.TransformationMode.SmoothTransformation)
        return scaled.copy((scaled.width() - size.width()) // 2, 0, size.width(), size.height())
