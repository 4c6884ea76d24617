"""One thing that an agent did in a tab, with what was in view."""

from dataclasses import dataclass, field, replace

from handrail.protocol.link import Filled, Scene, SeenField
from handrail_policies.actions import Action, Control, Effect, Field, Judgement, Kind, Risk
from handrail_policies.causes import opaque_write
from handrail_policies.risk import judge


@dataclass(frozen=True, slots=True)
class Declared:
    """What an agent says of its act."""

    effect: Effect | None = None
    why: str = ""


@dataclass(eq=False)
class Act:
    step_id: str
    control: Control
    scene: Scene
    at: float
    loads: int  # which of the tab's documents it was in
    declared: Declared = field(default_factory=Declared)
    tab_url: str = ""
    follows: str = ""  # the step of the act before it
    in_frames: tuple[Filled, ...] = ()  # what was typed into its page's frames of other origins, such as a provider's
    led_here: "Act | None" = None  # it opened this act's dialog, or sent the form that this act's page previews
    pressed_in: Scene | None = None  # where its control stood, if the press went on to send a form
    previewed: bool = False  # it has sent a form only to be shown again
    used: bool = False  # it has sent an action, so the page that opens next only shows the result
    asked: bool = False  # a high write has been blamed on it
    done: bool = False  # and has been sent
    dismissed: bool = False  # the browser's own dialog asked about it, and was cancelled
    left: bool = False  # the agent has typed another address since
    typed_since: tuple[str, ...] = ()
    picture: bytes | None = None  # the page just before it
    _could: Judgement | None = None

    def beside(self, action: Action) -> Action:
        scene = self.scene
        return replace(
            action,
            page_url=scene.page_url or action.page_url,
            page_title=scene.page_title,
            headings=scene.headings,
            section=scene.section,
            row=scene.row,
            dialog=scene.dialog,
            control=self.control,
            effect=self.declared.effect,
            fields=tuple(map(as_field, scene.fields)),
            page_total=scene.page_total,
            has_further_step=scene.order is not None and scene.order.has_further_step,
            # Scripts write UTF-8 whatever the page is in.
            charset=scene.charset if action.resource_type == "document" else "",
        )

    def note_decided(self, judgement: Judgement | None, *, is_over: bool) -> None:
        """Of a request that was blamed on it. It is over if it was sent, or has taken the page away with it."""
        if judgement and judgement.risk is Risk.HIGH:
            self.asked, self.done = True, self.done or is_over
        elif judgement and judgement.kind is Kind.PREVIEW:
            self.previewed = True

    def show(self, scene: Scene) -> None:
        self.scene, self._could = scene, None

    @property
    def could(self) -> Judgement:
        """What a write that says nothing would be taken for."""
        self._could = self._could or judge(self.beside(opaque_write(self.scene.page_url)))
        return self._could

    @property
    def can_be_repeated(self) -> bool:
        """A second press would take a choice back, and a drag, a script or a shortcut has no control to find."""
        role, how = self.control.role, self.control.how
        is_press = how == "click" or (how == "key" and role != "generic")
        return is_press and bool(self.scene.handle) and role not in ("checkbox", "radio", "switch", "option")

    @property
    def dialog_title(self) -> str:
        return self.scene.dialog.partition("\n")[0]

    @property
    def is_grave(self) -> bool:
        return self.could.risk is Risk.HIGH


def as_field(seen: SeenField) -> Field:
    described = (seen.id, seen.autocomplete, seen.placeholder, seen.options)
    return Field(seen.name, seen.label, seen.type, seen.value, seen.initial, *described)
