"""Which of a tab's acts are still owed their write. No timer closes one."""

from handrail.supervisor.tasks.act import Act, Declared
from handrail_policies.actions import Kind
from handrail_policies.causes import confirms, declines, leads_on, opaque_write
from handrail_policies.signs.page import calls_off
from handrail_policies.signs.paying import CHOICE_ROLES
from handrail_policies.signs.press import read_caption
from handrail_policies.signs.vocabulary import Concept

MOST_OPEN = 20
MOST_TYPED = 50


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
        is_in_same_dialog = last and last.dialog_title and act.dialog_title == last.dialog_title
        if last and not (continues or is_in_same_dialog):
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


def _stays_open(act: Act) -> bool:
    if act.done or not act.is_grave:
        return False
    # A tab, or a link or a field that is only suspected, has done its part by leading on, or by being filled.
    return not (act.could.unsure and act.control.role == "link") and act.control.role not in ("typing", "tab")


def _is_called_off(act: Act, last: Act) -> bool:
    """Its dialog was declined. That counts once the agent has gone on, since "No" may itself send the write."""
    if last.dismissed:
        return act is last and not _may_order(act)
    pressed = last.beside(opaque_write(""))
    if not last.scene.dialog and last.follows == act.step_id and not (act.could.final or _may_order(act)):
        # A page may ask in place. Its "Cancel" or "No" was not there before.
        is_new = act.scene.text and last.control.label not in act.scene.text
        caption = read_caption(pressed)
        return bool(is_new) and caption.length == 1 and (caption.concepts == Concept.END or caption.has(Concept.NOT))
    if not declines(pressed):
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
