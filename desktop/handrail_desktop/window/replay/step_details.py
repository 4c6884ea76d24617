"""Everything that is known of one step."""

from dataclasses import dataclass

from PySide6.QtWidgets import QFrame, QLayout

from handrail.journal import Journal, names
from handrail.journal.records import ActionRecord, Decider, StepKind, StepRecord, UndoRecord, UndoState
from handrail.protocol.commands import Settle
from handrail_desktop.plain_text import printable
from handrail_desktop.window.context import WindowContext, open_folder
from handrail_desktop.window.kit import marks
from handrail_desktop.window.kit.controls import Button, Chip, Editor, Text
from handrail_desktop.window.kit.language import clock
from handrail_desktop.window.kit.panels import STRETCH, Fold, Part, changes_table, column, facts, frame, row
from handrail_desktop.window.kit.pictures import Picture, decode
from handrail_desktop.window.questions.particulars import REQUEST, request_text
from handrail_desktop.window.teaching import Teaching
from handrail_policies.wording import Wording, duration, joined

BEFORE, AFTER = Wording("Before"), Wording("After")
_SOON_AFTER = Wording("A moment later")
_DECIDERS = {**names.DECIDERS, Decider.PERSON: Wording("You"), Decider.POLICY: Wording("Your policy")}
_WAITED = Wording("{decider}, after {time}")
_UNSURE = Wording(
    "Handrail cannot tell whether this went through, and will not send it again. "
    "Look on the site, then say what you found."
)


@dataclass(frozen=True, slots=True)
class Shot:
    """A step, with the ids of the pictures around it and its entry in the Undo list."""

    step: StepRecord
    before: str | None = None
    after: str | None = None
    undo: UndoRecord | None = None


def step_details(context: WindowContext, shot: Shot, *more: Button) -> list[Part]:
    step, action = shot.step, shot.step.action
    script = step.input if step.kind is StepKind.SCRIPT else ""
    chips = [Chip(marks.RISKS[action.risk]), Chip(marks.outcome(action))] if action else []
    links = [*_links(context, shot), *more]
    signs = row(*chips, STRETCH, *links, gap=6) if chips or links else None
    head = column(Text(step.sentence, "heading").selectable(), signs, gap=8)
    table = facts(
        (Wording("Receipt"), action.reference if action else None),
        (Wording("Amount"), action.amount if action else None),
        (Wording("Why?"), action.reason if action else None),
        (Wording("Decided by"), _decision(action) if action else None),
        (Wording("Outcome"), action.finding if action else None),
        (Wording("Evidence"), action.evidence if action else None),
        (Wording("Input"), None if script else step.input),
        (Wording("Result"), step.result),
        (Wording("Agent says"), step.why),
        (Wording("Page"), action.page_url if action else step.url),
        (Wording("Channel"), joined(names.CHANNELS[step.channel], step.site)),
        (Wording("Time"), clock(step.at, seconds=True)),
        gap=6,
    )
    parts: list[Part] = [head, settling(context, step) if action and action.needs_check else None]
    parts += [_pictures(context.journal, shot), table, _script(script) if script else None]
    if action:
        parts.append(changes_table(action.changes, BEFORE, AFTER, brief=True) if action.changes else None)
        parts.append(Fold(REQUEST, lambda: request_text([f"{action.method} {action.url}"], action.request)))
        parts.append(Teaching(context, action))
    return parts


def settling(context: WindowContext, step: StepRecord) -> QFrame:
    assert step.action is not None
    address = page_address(step.action.page_url or step.action.url)

    def settle(worked: bool) -> None:
        context.command(Settle(id=step.id, worked=worked))

    check = Button(
        Wording("Check on the site"), lambda: context.ask(lambda: context.service.open_for_person(address)), "primary"
    )
    check.setEnabled(bool(address))
    worked = Button(Wording("It went through"), lambda: settle(True))
    failed = Button(Wording("It did not"), lambda: settle(False))
    return frame(column(Text(_UNSURE), row(check, worked, failed, STRETCH), margins=12), "caution")


def page_address(url: str) -> str:
    """The site's front page. The action's own address is not opened: a link can be what pays."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{rest.partition('/')[0].partition('?')[0]}/" if scheme in ("http", "https") else ""


def _decision(action: ActionRecord) -> Wording | None:
    if action.decided_by is Decider.NOBODY and action.state is None:
        return None
    decider = _DECIDERS[action.decided_by]
    return _WAITED.format(decider=decider, time=duration(action.waited)) if action.waited >= 0.5 else decider


def _links(context: WindowContext, shot: Shot) -> list[Button]:
    step = shot.step
    if shot.undo and shot.undo.state is UndoState.READY and step.id not in context.service.undo.lost:
        mark = marks.UNDO_KINDS[shot.undo.kind]
        return [Button(mark.words, lambda: context.undo_wanted.emit(step.id), "link", icon=mark.icon)]
    folder = context.service.home.downloads_folder / step.task_id
    if step.kind is StepKind.DOWNLOAD and folder.is_dir():
        return [Button(Wording("Open the folder"), lambda: open_folder(folder), "link", icon="download")]
    return []


def _script(code: str) -> Editor:
    lines = [printable(line) for line in code.splitlines()]
    editor = Editor(Wording("The script"), code=True, read_only=True, lines=min(12, len(lines) + 2))
    editor.setPlainText("\n".join(lines))
    return editor


def _pictures(journal: Journal, shot: Shot) -> QLayout | None:
    """The outline was measured with the step's own picture. In any other, the page may have moved."""
    step = shot.step
    after = (AFTER, shot.after, step.outline) if step.picture else (_SOON_AFTER, shot.after, None)
    pair = row(gap=12)
    for name, picture_id, outline in ((BEFORE, shot.before, None), after):
        if picture_id and (pixmap := decode(journal.picture(picture_id))):
            pair.addLayout(column(Text(name, "small"), Picture(name, pixmap, outline, tallest=340), STRETCH, gap=4), 1)
    if pair.count() == 1:
        pair.addStretch(1)
    return pair if pair.count() else None
