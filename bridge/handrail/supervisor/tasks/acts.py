"""What an agent did in one tab, and which act a request is blamed on. No timer closes an act."""

from dataclasses import dataclass, field, replace

from handrail.protocol.link import Filled, Scene, SeenField
from handrail_policies.actions import Action, Control, Effect, Field, Judgement, Kind, Risk
from handrail_policies.causes import carries_any, confirms, declines, is_explained, leads_on, opaque_write
from handrail_policies.risk import judge
from handrail_policies.services import is_payment_provider
from handrail_policies.signs.page import calls_off
from handrail_policies.signs.paying import CHOICE_ROLES
from handrail_policies.signs.press import read_caption
from handrail_policies.signs.vocabulary import Concept

MOST_OPEN = 20
MOST_TYPED = 50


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


class Acts:
    """An act that could be grave stays open until its write has been sent, over later acts and the page's own moves."""

    def __init__(self) -> None:
        self.touches = 0  # the person's, during this pause
        self._last: Act | None = None
        self._open: list[Act] = []  # those before the last, oldest first

    def latest(self, loads: int) -> Act | None:
        return self._last if self._last and self._last.loads == loads else None

    def note(self, act: Act, *, continues: bool = False) -> None:
        """With `continues`, it is more of the last one: the click that a script made, or the form that a click sent."""
        last, self._last = self._last, act
        act.follows = (last.follows if continues else last.step_id) if last else ""
        if last and continues:
            act.declared = last.declared if last.declared != Declared() else act.declared
            act.asked, act.done = last.asked, last.done
            act.picture, act.led_here = last.picture, last.led_here
            act.pressed_in = last.pressed_in or last.scene if act.control is last.control else None
        elif last and last.loads == act.loads and act.scene.is_in_dialog and last.scene.is_in_dialog:
            act.led_here = last.led_here
        elif last and last.loads == act.loads and act.scene.is_in_dialog and last.can_be_repeated and not last.used:
            act.led_here = last
        earlier = [*self._open, *([last] if last and not continues else [])]
        if last and not continues and (last.dismissed or act.dialog_title != last.dialog_title):
            earlier = [each for each in earlier if not _is_called_off(each, last)]
        self._open = [each for each in earlier if _stays_open(each) and not _gives_way(each, act)]
        del self._open[:-MOST_OPEN]

    def note_typed(self, text: str) -> None:
        for act in self._every():
            act.typed_since = (*act.typed_since[1 - MOST_TYPED :], text)

    def note_leaving(self, loads: int, *, typed: bool) -> None:
        """The tab is about to show another document."""
        last = self.latest(loads)
        if typed:
            self._open = [each for each in self._open if not each.left]
            for act in self._every():
                act.left = True
        elif last and (last.control.role == "link" or last.used):
            # The agent has gone on from the page that they led to, and nothing of theirs is left to run.
            self._open = [each for each in self._open if each.loads == loads]

    def forget_done(self) -> None:
        """The agent has gone on from an act that has had its write."""
        self._last = None if self._last and self._last.done else self._last

    def follows_grave(self, loads: int) -> bool:
        last = self.latest(loads)
        return bool(last and last.is_grave) or any(not act.left for act in self.earlier(loads))

    def earlier(self, loads: int) -> list[Act]:
        """Those that are open, apart from the latest. Newest first."""
        return [act for act in reversed(self._every()) if act is not self.latest(loads) and _stays_open(act)]

    def _every(self) -> list[Act]:
        return [*self._open, *([self._last] if self._last else [])]


def blame(action: Action, latest: Act | None, earlier: list[Act], referrer: str) -> tuple[Act | None, Action]:
    """The act that a request is weighed with, and the request set beside it."""
    own = replace(latest.beside(action), spent=_is_spent(latest, action)) if latest else action
    # A page that is being left may still send what it had put off.
    earlier = [act for act in earlier if not act.left or (not act.asked and _may_be_from(act, action, referrer))]
    # A provider's page talks to it from the start, and says so when it charges.
    earlier = [act for act in earlier if not (act.previewed and is_payment_provider(action.url))]
    if not earlier:
        return latest, own
    if is_explained(own, judged := judge(own)):
        earlier = [act for act in earlier if latest and _may_be_owed(act, latest, own, judged)]
    elif judged.unsure:
        earlier = [act for act in earlier if _says_more(act, own)]
    for act in earlier:
        if not carries_any(action, act.typed_since) and judge(blamed := act.beside(action)).risk is Risk.HIGH:
            return act, blamed
    return latest, own


def _says_more(act: Act, own: Action) -> bool:
    """The write asks in any case. An earlier act must not cost it its total, or offer only a caption as vague."""
    loses_total = act.could.kind is Kind.PAYMENT and own.page_total and not act.scene.page_total
    return not (act.could.unsure or loses_total)


def _may_be_owed(act: Act, latest: Act, own: Action, judged: Judgement) -> bool:
    """A write that fits the latest act may yet be an earlier one's, which a script sends only now."""
    if own.resource_type == "document" or judged.risk is Risk.HIGH or act.asked or act.used or act.previewed:
        return False
    # Almost any write fits "Close" or "Save", and a toast outlasts its page.
    return act.scene.page_url == own.page_url or (judged.kind is Kind.EDIT and latest.follows == act.step_id)


def _may_be_from(act: Act, action: Action, referrer: str) -> bool:
    return action.resource_type == "ping" or referrer == act.scene.page_url


def _is_spent(act: Act, action: Action) -> bool:
    """What is sent after further typing more likely saves that. A grave act needs more than likelihood."""
    if not act.typed_since:
        return False
    return act.done or not act.is_grave or carries_any(action, act.typed_since)


def _stays_open(act: Act) -> bool:
    if act.done or not act.is_grave:
        return False
    # A link or a field that is only suspected has done its part by leading on, or by being filled.
    return not (act.could.unsure and act.control.role == "link") and act.control.role != "typing"


def _is_called_off(act: Act, last: Act) -> bool:
    """Its dialog was declined. That counts once the agent has gone on, since "No" may itself send the write."""
    if last.dismissed:
        return act is last and not _may_order(act)
    if not declines(last.beside(opaque_write(""))):
        return False
    is_new_dialog = act.dialog_title != last.dialog_title
    return act is last or (last.follows == act.step_id and is_new_dialog and not _may_order(act))


def _may_order(act: Act) -> bool:
    """An order goes ahead without the extra that a dialog offered."""
    says_so = read_caption(act.beside(opaque_write(""))).has(Concept.PAY | Concept.BUY)
    return says_so or (bool(act.scene.page_total) and act.could.kind not in (Kind.DELETE, Kind.SECURITY))


def _gives_way(earlier: Act, later: Act) -> bool:
    """ "Delete" opens the dialog whose "Yes" deletes. Those two have one write between them."""
    has_led_on = later.scene.page_url != earlier.scene.page_url
    if earlier.left or (earlier.could.unsure and has_led_on and earlier.loads == later.loads):
        return True
    pressed = later.beside(opaque_write(""))
    if later.follows == earlier.step_id and earlier.could.kind is Kind.DELETE and calls_off(pressed):
        return True
    is_other_view = later.scene.page_total != earlier.scene.page_total
    if earlier.could.kind is Kind.PAYMENT and pressed.has_further_step and is_other_view and leads_on(pressed):
        return True  # "Donate now" only opened a form of several steps
    is_alike = later.is_grave and (earlier.could.unsure or earlier.could.kind is later.could.kind)
    is_in_its_form = any(each.label == earlier.control.label for each in later.scene.fields)
    is_sent_with_it = earlier.control.role in CHOICE_ROLES and is_in_its_form and earlier.loads == later.loads
    return is_alike and (has_led_on or earlier.asked or is_sent_with_it or confirms(pressed))


def as_field(seen: SeenField) -> Field:
    described = (seen.id, seen.autocomplete, seen.placeholder, seen.options)
    return Field(seen.name, seen.label, seen.type, seen.value, seen.initial, *described)
