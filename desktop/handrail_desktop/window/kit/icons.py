"""Line icons on a grid of 24, drawn at the size and in the colour that is asked for."""

from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from handrail_desktop.window.kit.theme import colour

APP_ICON = Path(__file__).parent.parent / "handrail.svg"

_RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0"
_PATHS = {
    "tasks": "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
    "undo": "M8 4 4 8.5 8 13M4 8.5h10a5.5 5.5 0 0 1 0 11H9",
    "agent": "M7 8h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3M12 8V4M9 13v2M15 13v2",
    "shield": "M12 3 5 6v6c0 4 3 7.5 7 9 4-1.5 7-5 7-9V6zM9 12l2 2 4-4",
    "settings": "M4 7h8M18 7h2M4 17h2M12 17h8M12 7a3 3 0 1 0 6 0a3 3 0 1 0-6 0M6 17a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "lab": "M9 3h6M10 3v7l-5 9 1 2h12l1-2-5-9V3M8 15h8",
    "ring": _RING,
    "low": f"{_RING}M8 12h8",
    "medium": "M12 2.5 21.5 12 12 21.5 2.5 12zM12 12h.1",
    "warning": "M12 3.5 22 20H2zM12 10v4M12 17h.1",
    "done": f"{_RING}M8 12.5l3 3 5-6",
    "failed": f"{_RING}M9 9l6 6M15 9l-6 6",
    "refused": f"{_RING}M6 6l12 12",
    "unsure": f"{_RING}M9.5 9.5a2.5 2.5 0 1 1 4 2c-1 .6-1.5 1-1.5 2M12 16.8h.1",
    "info": f"{_RING}M12 11v5M12 8h.1",
    "clock": f"{_RING}M12 7v5l3 2",
    "globe": f"{_RING}M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18",
    "click": "M6 4l13 7-6 2-2 6z",
    "pen": "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
    "tick": "M5 13l4 4L19 7",
    "cross": "M6 6l12 12M18 6 6 18",
    "send": "M4 12h15M13 6l6 6-6 6",
    "message": "M4 5h16v11H11l-4 4v-4H4z",
    "code": "M8 7l-5 5 5 5M16 7l5 5-5 5",
    "download": "M12 4v11M7 10l5 5 5-5M5 20h14",
    "upload": "M12 15V4M7 9l5-5 5 5M5 20h14",
    "key": "M3 15a5 5 0 1 0 10 0a5 5 0 1 0-10 0M12 11l8-8M17 6l3 3",
    "person": "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4 21c1-7.5 15-7.5 16 0",
    "play": "M7 4.5v15L19 12z",
    "pause": "M8 5v14M16 5v14",
    "stop": "M6 6h12v12H6z",
    "previous": "M6 6v12M18 6v12l-8-6z",
    "next": "M18 6v12M6 6v12l8-6z",
    "left": "M15 5l-7 7 7 7",
    "right": "M9 5l7 7-7 7",
    "down": "M5 9l7 7 7-7",
    "search": "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5 20 20",
    "bin": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    "copy": "M9 9h11v11H9zM5 15H4V4h11v1",
    "plus": "M12 5v14M5 12h14",
    "receipt": "M6 3h12v18l-3-2-3 2-3-2-3 2zM10 8h4M10 12h4",
    "phone": "M8 2.5h8a2 2 0 0 1 2 2v15a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2v-15a2 2 0 0 1 2-2M11 18h2",
    "bell": "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 21h4",
    "card": "M3 6h18v12H3zM3 10h18M7 14.5h3",
    "picture": "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M16 9h.1",
}


def draw(painter: QPainter, name: str, place: QRectF, ink: QColor) -> None:
    _renderer(name, ink.name()).render(painter, place)


def icon(name: str, ink: QColor, *, gap: int = 0) -> QIcon:
    """16 points high, with `gap` points of space on its right: a button has no setting for that."""
    made = QIcon()
    for mode, shade in ((QIcon.Mode.Normal, ink), (QIcon.Mode.Disabled, colour("faint"))):
        for scale in (1, 2, 3):
            pixmap = QPixmap((16 + gap) * scale, 16 * scale)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                draw(painter, name, QRectF(0, 0, 16 * scale, 16 * scale), shade)
            made.addPixmap(pixmap, mode)
    return made


def app_icon(*, marked: bool = False) -> QIcon:
    """`marked` adds a dot, for when the person is needed."""
    made, renderer = QIcon(), QSvgRenderer(str(APP_ICON))
    for size in (16, 24, 32, 48, 64, 128):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            renderer.render(painter)
            if marked:
                painter.setPen(QColor("white"))
                painter.setBrush(QColor("#f59e0b"))
                painter.drawEllipse(QRectF(size * 0.48, size * 0.48, size * 0.5, size * 0.5))
        made.addPixmap(pixmap)
    return made


@lru_cache(maxsize=256)
def _renderer(name: str, ink: str) -> QSvgRenderer:
    return QSvgRenderer(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{_PATHS[name]}" fill="none" '
        f'stroke="{ink}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/></svg>'.encode()
    )
