"""The replay: steps on the left, the chosen one on the right, and the film strip with its controls below."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QSlider, QWidget

from handrail_desktop.window.desk import Desk
from handrail_desktop.window.feed import News
from handrail_desktop.window.kit.controls import Button, Text, Tick
from handrail_desktop.window.kit.language import say
from handrail_desktop.window.kit.lists import RecordList
from handrail_desktop.window.kit.panels import STRETCH, Slot, column, frame, row, scrolling
from handrail_desktop.window.replay.film_strip import FilmStrip
from handrail_desktop.window.replay.step_details import step_details
from handrail_desktop.window.replay.steps import Place, Steps
from handrail_policies.wording import Wording

STEP_MS = 900
_PLAY, _PAUSE = Wording("Play (Space)", "播放（空格）"), Wording("Pause the replay (Space)", "暂停回放（空格）")
_POSITION = Wording("Step {n} of {count}", "第 {n} 步，共 {count} 步")
_BACKGROUND = Wording("Show background activity ({count})", "显示后台活动（{count}）")
_NO_STEPS = Wording(
    "Nothing has happened yet. Steps appear here as the agent works.",
    "还没有任何步骤。智能体工作时，步骤会显示在这里。",
)


class Player(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._steps = Steps(desk.journal, self)
        self.list = RecordList[Place](Wording("Steps", "步骤"), self._steps.describe, compact=True)
        self._steps.attach(self.list.records)
        self._steps.changed.connect(self._on_changed)
        self.list.selected.connect(self._show_step)
        self._strip = FilmStrip(desk.journal, self.list)
        self._timer = QTimer(self, interval=STEP_MS)
        self._timer.timeout.connect(self._advance)
        self._play = Button(_PLAY, self.toggle, "primary", icon="play", bare=True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.valueChanged.connect(self._go)
        self._position = Text(look="small", wrap=False)
        self.background = Tick("")
        self.background.toggled.connect(self._unfold)
        self.details = Slot(14)
        self._scroll = scrolling(column(self.details, STRETCH, margins=18))

        left = frame(column(self.list, row(self.background, margins=(8, 0, 0, 0)), margins=6, gap=6), "card")
        middle = row(gap=12)
        middle.addWidget(left, 37)
        middle.addWidget(frame(column(self._scroll, margins=1), "card"), 63)
        back = Button(
            Wording("Previous step (←)", "上一步（←）"), lambda: self._move(-1), "flat", icon="previous", bare=True
        )
        forth = Button(Wording("Next step (→)", "下一步（→）"), lambda: self._move(1), "flat", icon="next", bare=True)
        controls = row(back, self._play, forth, self.slider, self._position, grow=self.slider)
        self.setLayout(column(middle, self._strip, controls, gap=8, grow=middle))
        self.setFocusProxy(self.list)
        keys = {"Left": lambda: self._move(-1), "Right": lambda: self._move(1)}
        for key, act in keys.items():
            QShortcut(QKeySequence(key), self, act, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
        for widget in (self.list, self.slider):  # elsewhere, Space presses the button that has the focus
            QShortcut(QKeySequence("Space"), widget, self.toggle, context=Qt.ShortcutContext.WidgetShortcut)
        self.present()

    @property
    def position(self) -> int:
        return self.list.currentIndex().row()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def _last(self) -> int:
        return len(self.list.records.items) - 1

    def load(self, task_id: str, *, at_end: bool) -> None:
        self._set_playing(False)
        self._steps.load(task_id)
        self._go(self._last if at_end else 0)
        if self._last < 0:
            self._show_step()

    def go_to(self, step_id: str) -> bool:
        found = next((n for n, place in enumerate(self.list.records.items) if place.id == step_id), None)
        if found is not None:
            self._go(found)
        return found is not None

    def take(self, news: News) -> None:
        """While the last step is chosen, the replay follows the agent."""
        following, chosen = self.position == self._last, self.list.current
        self._steps.take(news)
        if following:
            self._go(self._last)
        elif chosen and self.list.current is None and not self.go_to(chosen.id):
            self._go(0)
        self._show_position()

    def toggle(self) -> None:
        if not self.playing and self.position == self._last:
            self._go(0)
        self._set_playing(not self.playing and self._last > 0)

    def present(self) -> None:
        self.slider.setAccessibleName(say(Wording("Position in the replay", "回放位置")))

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def _set_playing(self, playing: bool) -> None:
        self._timer.start() if playing else self._timer.stop()
        self._play.set(*((_PAUSE, "pause") if playing else (_PLAY, "play")))

    def _advance(self) -> None:
        self._go(self.position + 1)
        if self.position == self._last:
            self._set_playing(False)

    def _move(self, by: int) -> None:
        self._set_playing(False)
        self._go(self.position + by)

    def _go(self, position: int) -> None:
        self.list.select(max(0, min(position, self._last)))

    def _unfold(self, unfolded: bool) -> None:
        chosen = self.list.current
        self._steps.unfold(unfolded)
        if not (chosen and self.go_to(chosen.id)):
            self._go(0)
        self._show_step()

    def _on_changed(self, step_ids: set[str]) -> None:
        self.list.viewport().update()
        self._strip.viewport().update()
        in_sight = self.list.records.items[max(0, self.position - 1) : self.position + 1]
        if any(place.id in step_ids for place in in_sight):
            self._show_step()

    def _show_step(self) -> None:
        place = self.list.current
        step = self._steps.read(place.id) if place else None
        if step:
            self.details.put(*step_details(self._desk, step, self._steps.picture_before(self.position)))
        else:
            self.details.put(Text(_NO_STEPS, "quiet"))
        self._scroll.verticalScrollBar().setValue(0)
        self._show_position()

    def _show_position(self) -> None:
        self.slider.blockSignals(True)
        self.slider.setRange(0, max(0, self._last))
        self.slider.setValue(self.position)
        self.slider.blockSignals(False)
        self._position.set(_POSITION.format(n=self.position + 1, count=self._last + 1) if self._last >= 0 else "")
        self.background.set(_BACKGROUND.format(count=self._steps.background_count))
        self.background.setVisible(self._steps.background_count > 0)
