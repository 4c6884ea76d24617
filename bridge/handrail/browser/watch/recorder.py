"""Turns what the extension saw into steps."""

from dataclasses import replace

from handrail.browser.watch import notices
from handrail.browser.watch.camera import Camera
from handrail.browser.watch.causes import Causes
from handrail.browser.watch.evidence import EvidenceCollector
from handrail.browser.watch.tabs import Tab
from handrail.protocol.link import Chosen, Clicked, Filled, Noticed, Opened, Scene, SeenControl, SeenField, Submitted
from handrail.protocol.records import StepKind
from handrail.supervisor.tasks.act import as_field
from handrail.supervisor.tasks.tab_history import MAX_GESTURES, Gesture
from handrail.supervisor.timeline import Timeline
from handrail_policies.actions import Control, Field, Risk
from handrail_policies.redaction import FieldClass, Redactor
from handrail_policies.wording import Wording

SAME_CLICK_SECONDS = 1.0

_OPENED = Wording("Opened “{name}”")
_ENTERED = Wording("Filled in “{name}”")
_CHOSE = Wording("Made a choice for “{name}”")
_UPLOADED = Wording("Chose “{name}” to upload")
_TICKED = Wording("Ticked “{name}”")
_UNTICKED = Wording("Unticked “{name}”")
_SUBMITTED = Wording("Submitted the form")
_SUBMITTED_WITH = Wording("Submitted the form with “{name}”")
_CLICK_SUBMITTED = Wording("Clicked “{name}” to submit the form")
_SAID = Wording("The site said: {name}")
_SENTENCES = {
    "click": (Wording("Clicked “{name}”"), Wording("Clicked something that has no name")),
    "key": (Wording("Pressed “{name}” on the keyboard"), Wording("Pressed a key")),
    "drag": (Wording("Dragged “{name}”"), Wording("Dragged something that has no name")),
}


class Recorder:
    def __init__(
        self, timeline: Timeline, redactor: Redactor, causes: Causes, camera: Camera, collector: EvidenceCollector
    ) -> None:
        self._timeline = timeline
        self._redactor = redactor
        self._causes = causes
        self._camera = camera
        self._collector = collector

    def take(self, tab: Tab, event: Opened | Clicked | Filled | Chosen | Submitted | Noticed, at: float) -> None:
        if tab.owner:
            tab.owner.task.order_notes.see(event, tab.url)
        match event:
            case Opened():
                self._learn(event.fields)
                self._step(tab, StepKind.PAGE, _OPENED, event.title or self._redactor.url(event.url), at, url=event.url)
                self._collector.page_changed(tab)
                self._causes.note_page(tab, event.order)
            case Clicked():
                self._clicked(tab, event, at)
            case Submitted():
                self._submitted(tab, event, at)
            case Filled() | Chosen() if event.field.type == "file":
                self._step(tab, StepKind.UPLOAD, _UPLOADED, event.field.value.rpartition("\\")[2], at)
            case Filled():
                step = self._step(tab, StepKind.FILL, _ENTERED, _name(event.field), at, value=self._value(event.field))
                _leave(tab, Gesture(step, tab.loads, tab.url, sets=as_field(event.field)))
                if (press := self._causes.latest(tab)) and at < press.at:
                    _move_last_before(tab, press.step_id)
                self._causes.note_typed(tab, step, event, at)
            case Chosen():
                self._chosen(tab, event.field, event.scene, at)
            case Noticed():
                self._collector.heard(tab, event.text, event.tone)
                self._step(tab, StepKind.NOTICE, _SAID, event.text, at)

    def keep_out(self, seen: SeenField) -> None:
        """Mask what the person typed wherever it turns up later, whatever kind of field took it."""
        if self._redactor.learn(as_field(seen)) is FieldClass.PLAIN:
            self._redactor.learn(Field(id=f"person's {seen.name} {seen.id}", type="password", value=seen.value))

    def _clicked(self, tab: Tab, event: Clicked, at: float) -> None:
        self._collector.moved_on(tab)
        self._learn(event.scene.fields)
        if event.scene.order and event.scene.order.added:
            tab.shop_url = ""  # a basket is being filled here
        label = event.control.label
        if event.choice:
            step = self._choice_step(tab, event.choice, at)
        else:
            named, unnamed = _SENTENCES["click" if event.control.role == "textbox" else event.control.how]
            step = self._step(tab, StepKind.CLICK, named if label else unnamed, label, at)
        self._causes.note(tab, step, _control(event.control, event.choice), event.scene, at)
        _leave(tab, _gesture(tab, step, event.control, event.scene, event.choice))

    def _submitted(self, tab: Tab, event: Submitted, at: float) -> None:
        self._learn(event.scene.fields)
        control, scene = _control(event.control), event.scene
        click, last = self._causes.latest(tab), tab.gestures[-1] if tab.gestures else None
        if click and last and last.step_id == click.step_id and at - click.at < SAME_CLICK_SECONDS and not click.used:
            step = click.step_id
            tab.gestures = (*tab.gestures[:-1], replace(last, fields=tuple(map(as_field, scene.fields))))
            if not last.sets and tab.owner:
                sentence = _CLICK_SUBMITTED if last.label and last.role != "textbox" else _SUBMITTED
                name = self._tidy(last.label)
                self._timeline.reword(tab.owner.task.id, step, StepKind.SUBMIT, sentence.format(name=name))
        else:
            step = self._step(tab, StepKind.SUBMIT, _SUBMITTED_WITH if control.label else _SUBMITTED, control.label, at)
            _leave(tab, _gesture(tab, step, event.control, scene))
        # A script often submits a hidden form for a button or a dialog that stands elsewhere.
        is_clicks = click is not None and not click.used and (at - click.at < SAME_CLICK_SECONDS or not control.label)
        if click and is_clicks:
            is_telling = (click.control.label or click.control.look) and click.control.how != "script"
            control = click.control if is_telling else control
            kept = {
                "section": click.scene.section or scene.section,
                "dialog": scene.dialog or click.scene.dialog,
                "page_total": scene.page_total or click.scene.page_total,
            }
            scene, at = scene.model_copy(update=kept), click.at
        is_same = click is not None and is_clicks and (step == click.step_id or control is click.control)
        if self._causes.note(tab, step, control, scene, at, continues=is_same).could.risk is not Risk.LOW:
            self._camera.hurry(tab)

    def _chosen(self, tab: Tab, field: SeenField, scene: Scene, at: float) -> None:
        clicked = tab.gestures[-1].sets if tab.gestures and tab.gestures[-1].role else None
        if clicked and replace(clicked, initial=None) == replace(as_field(field), initial=None):
            return  # the click that made this choice is its step
        step = self._choice_step(tab, field, at)
        _leave(tab, Gesture(step, tab.loads, tab.url, sets=as_field(field)))
        if field.type == "select":  # many pages save such a choice as soon as it is made
            control = Control("combobox", field.label, detail=field.shown or field.value)
            self._causes.note(tab, step, control, scene.model_copy(update={"fields": (field,)}), at)

    def _choice_step(self, tab: Tab, field: SeenField, at: float) -> str:
        if field.type in ("checkbox", "radio"):
            return self._step(tab, StepKind.CHOICE, _TICKED if field.value else _UNTICKED, _name(field), at)
        return self._step(tab, StepKind.CHOICE, _CHOSE, _name(field), at, value=self._value(field))

    def _value(self, seen: SeenField) -> str:
        field = as_field(seen)
        if self._redactor.learn(field) is FieldClass.PLAIN:
            return seen.shown or seen.value
        return self._redactor.value(field)

    def _learn(self, fields: tuple[SeenField, ...]) -> None:
        for field in fields:
            self._redactor.learn(as_field(field))

    def _step(
        self, tab: Tab, kind: StepKind, sentence: Wording, name: str, at: float, *, url: str = "", value: str = ""
    ) -> str:
        assert tab.owner is not None
        task, timeline = tab.owner.task, self._timeline
        is_for_agent = kind in (StepKind.PAGE, StepKind.NOTICE) and notices.is_own(name)
        sentence = sentence.format(name=self._tidy(name))
        step = timeline.note(task, kind, sentence, url=url or tab.url, input=value, background=is_for_agent, at=at)
        if kind is StepKind.PAGE:
            self._camera.illustrate_page(tab, task.id, step)
        else:
            self._camera.want(tab, task.id, step, outlined=kind in (StepKind.CLICK, StepKind.FILL, StepKind.CHOICE))
        return step

    def _tidy(self, name: str) -> str:
        return " ".join(self._timeline.mask(name).split())[:300]


def _control(seen: SeenControl, choice: SeenField | None = None) -> Control:
    chosen = f"{choice.label} {choice.shown or choice.value}" if choice and choice.type in ("select", "radio") else ""
    return Control(seen.role, seen.label, seen.how, chosen, look=seen.look)


def _gesture(tab: Tab, step_id: str, control: SeenControl, scene: Scene, choice: SeenField | None = None) -> Gesture:
    return Gesture(
        step_id,
        tab.loads,
        scene.page_url or tab.url,
        control.role,
        control.label,
        scene.shape,
        scene.row,
        fields=tuple(map(as_field, scene.fields)),
        sets=as_field(choice) if choice else None,
        subject=scene.subject,
    )


def _leave(tab: Tab, gesture: Gesture) -> None:
    tab.gestures = (*(each for each in tab.gestures[1 - MAX_GESTURES :] if each.loads == tab.loads), gesture)


def _move_last_before(tab: Tab, step_id: str) -> None:
    """Another frame's word of its typing may come after that of the press which followed it."""
    *earlier, last = tab.gestures
    place = next((at for at, each in enumerate(earlier) if each.step_id == step_id), len(earlier))
    tab.gestures = (*earlier[:place], last, *earlier[place:])


def _name(field: SeenField) -> str:
    return field.label or field.placeholder or field.name or field.id
