"""Makes each action's entry just before the action is sent, and drops it if the action comes to nothing."""

from collections import OrderedDict, deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from urllib.parse import urljoin

from handrail.journal.records import Change, UndoKind, UndoState
from handrail.supervisor.core import Core
from handrail.supervisor.events import Event, OutcomeFound
from handrail.supervisor.proposals import Case
from handrail.supervisor.trails import MAX_GESTURES
from handrail.supervisor.undoing import Payload
from handrail.undo.editing import is_edit
from handrail.undo.entries import Contents, Entries
from handrail.undo.forms import CHOICES, Edit, Form, as_change, edits_of
from handrail.undo.reverse import NO_REFERENCE, lacks_reference
from handrail.undo.visit import is_same_page
from handrail_policies.actions import NEVER_SENT, Action, Channel, Field, Kind, Risk, State
from handrail_policies.deciding import Handling
from handrail_policies.redaction import FieldClass, classify_field
from handrail_policies.wording import Wording

MAX_LANDMARKS = 20
MAX_LANDMARK_LENGTH = 200
MAX_OPENERS = 4
MAX_FORMS = 50  # whose last sending is remembered

_CAME_TO_NOTHING = NEVER_SENT | {State.FAILED}
_PASSING = (Kind.READ, Kind.BACKGROUND, Kind.SIGN_IN)

_RESTORE = Wording(
    "Handrail can open this form again, put back the earlier values, save, and check that the site shows them."
)
_REVERSE = Wording("{label}: Handrail can press “{button}” on the site, and check that it then shows “{shows}”.")
_REVIEW = Wording("Handrail cannot take this back. {why}Check it on the site, or ask the site's support.")
_BY_PERSON = Wording("You had the browser, so no values were kept. ")
_SECRET = Wording("It involves a secret or a file, and those are never kept. ")
_CREATED = Wording("It sent or created something, so it has no earlier state. ")
_UNKNOWN = Wording("No earlier values are known. ")


@dataclass(frozen=True, slots=True)
class _Sent:
    action_id: str
    click: str
    action: Action
    openers: tuple[str, ...]


class Keeper:
    def __init__(self, core: Core, entries: Entries) -> None:
        self._core = core
        self._journal = core.journal
        self._entries = entries
        self._last_sent: OrderedDict[tuple[str, str], _Sent] = OrderedDict()  # by task and address
        self._sending_clicks: deque[str] = deque(maxlen=MAX_GESTURES)
        core.committer.before_sending(self._keep)
        core.events.subscribe(self._on_event)
        core.tasks.on_end(lambda task: self._forget(task.id))

    def _keep(self, case: Case) -> None:
        judgement, reverse = case.judgement, case.decision.reverse
        if judgement.caused:
            self._sending_clicks.append(case.proposal.click)
        if case.proposal.undo_of or (judgement.risk is Risk.LOW and judgement.kind in _PASSING):
            return
        owed = judgement.risk is Risk.MEDIUM or case.decision.handling is Handling.KEEP or reverse is not None
        if not owed and judgement.risk is not Risk.LOW:
            return
        if case.by_person:
            if owed:
                self._put(case, UndoKind.REVIEW, _REVIEW.format(why=_BY_PERSON), (), Contents({}))
            return
        sent = self._set_beside_last(case)
        action = sent.action
        fields = action.fields if judgement.caused else ()
        edits = edits_of(fields)
        changed = [edit for edit in edits if edit.old != edit.new and edit.place.type != "hidden"]
        payload: Payload = {}
        if reverse:
            kind, promise = UndoKind.REVERSE, _REVERSE.format(**asdict(reverse))
            page = urljoin(action.page_url or action.url, reverse.page)
            payload = {"handler": "reverse", "pressed": False, "reverse": asdict(replace(reverse, page=page))}
        elif why := self._why_not_restore(case, action, edits, changed):
            kind, promise = UndoKind.REVIEW, _REVIEW.format(why=why)
        else:
            kind, promise = UndoKind.RESTORE, _RESTORE
            payload = {"handler": "restore", "pressed": False, "form": self._form(sent, edits, changed).model_dump()}
        if owed or kind is UndoKind.RESTORE:
            in_full = tuple(self._in_full(edit, fields) for edit in changed)
            shown = self._core.timeline.changes(fields)
            self._put(case, kind, promise, shown, Contents(payload, in_full, action.page_url))

    def _put(self, case: Case, kind: UndoKind, promise: Wording, shown: Sequence[Change], contents: Contents) -> None:
        if step := self._journal.step(case.id):
            self._entries.put(step, kind, promise, shown, contents)

    def _why_not_restore(self, case: Case, action: Action, edits: list[Edit], changed: list[Edit]) -> Wording | None:
        on_a_page = case.proposal.channel is Channel.WEB and action.page_url.startswith(("http://", "https://"))
        if not changed or not on_a_page:
            return _CREATED if case.judgement.kind is Kind.MESSAGE else _UNKNOWN
        if not is_edit(action, case.judgement.kind, edits):
            return _CREATED
        if any(edit.place.type == "file" or self._is_secret(edit, action.fields) for edit in changed):
            return _SECRET
        return None

    def _form(self, sent: _Sent, edits: list[Edit], changed: list[Edit]) -> Form:
        action = sent.action
        assert action.control is not None
        landmarks = [
            edit
            for edit in edits
            if edit.old == edit.new
            and 0 < len(edit.old) <= MAX_LANDMARK_LENGTH
            and edit.place.type not in CHOICES
            and not self._is_secret(edit, action.fields)
        ]
        return Form(
            url=action.page_url,
            edits=tuple(changed),
            landmarks=tuple(landmarks[:MAX_LANDMARKS]),
            role=action.control.role,
            caption=action.control.label,
            openers=sent.openers,
            has_password=any(field.type == "password" for field in action.fields),
        )

    def _is_secret(self, edit: Edit, fields: Sequence[Field]) -> bool:
        field, redactor = _field_of(edit, fields), self._core.redactor
        if classify_field(field) is FieldClass.SECRET and field.type not in CHOICES:
            return True
        return field.type not in CHOICES and any(
            redactor.live_value(replace(field, value=value)) != value for value in {edit.old, edit.new}
        )

    def _in_full(self, edit: Edit, fields: Sequence[Field]) -> Change:
        change, field, redactor = as_change(edit, fields), _field_of(edit, fields), self._core.redactor
        old, new = (redactor.live_value(replace(field, value=value or "")) for value in (change.old, change.new))
        return Change(redactor.live_text(change.label), old, new)

    def _set_beside_last(self, case: Case) -> _Sent:
        """The action with its true earlier values, where the page shows those of an earlier sending instead."""
        action, key = case.action, (case.task_id, case.action.url.partition("?")[0])
        last = self._last_sent.pop(key, None)
        openers = self._openers(case) if action.fields else ()
        step = self._journal.step(last.action_id) if last and last.click != case.proposal.click else None
        if last and step and step.action:
            before = {_identity(field): field for field in last.action.fields}
            pairs = [(field, before.get(_identity(field))) for field in action.fields]
            if step.action.state is State.FAILED and _shows_again(pairs):
                # A form that came back with errors shows what was refused, and often stands at another address.
                fields = (
                    replace(now, initial=then.initial) if then and now.initial == then.value else now
                    for now, then in pairs
                )
                came_back = action.page_url.partition("?")[0] == key[1]
                action = replace(
                    action, fields=tuple(fields), page_url=last.action.page_url if came_back else action.page_url
                )
                openers = last.openers if came_back else openers
            elif step.action.state is not State.FAILED and _is_choice(action):
                # Each choice was saved as it was made, so the one before this is no part of it.
                fields = (
                    replace(now, initial=then.value)
                    if then and now.initial == then.initial and now.label != _caption(action)
                    else now
                    for now, then in pairs
                )
                action = replace(action, fields=tuple(fields))
        sent = _Sent(case.id, case.proposal.click, action, openers)
        if action.fields:
            self._last_sent[key] = sent
            if len(self._last_sent) > MAX_FORMS:
                self._last_sent.popitem(last=False)
        return sent

    def _openers(self, case: Case) -> tuple[str, ...]:
        """The captions of the clicks on this page that neither set a field nor sent anything."""
        gestures = case.proposal.trail.gestures if case.proposal.trail else ()
        captions = (
            gesture.label
            for gesture in gestures
            if gesture.label and gesture.role != "textbox" and not gesture.sets
            if gesture.step_id not in self._sending_clicks and is_same_page(gesture.url, case.action.page_url)
        )
        return tuple(dict.fromkeys(captions))[-MAX_OPENERS:]

    def _forget(self, task_id: str) -> None:
        for key in [key for key in self._last_sent if key[0] == task_id]:
            del self._last_sent[key]

    def _on_event(self, event: Event) -> None:
        entry = self._journal.undo(event.action_id) if isinstance(event, OutcomeFound) else None
        if not isinstance(event, OutcomeFound) or entry is None or entry.state is not UndoState.READY:
            return
        if event.state in _CAME_TO_NOTHING:
            self._entries.drop(entry.action_id)
        elif event.state is State.CONFIRMED and entry.kind is UndoKind.REVERSE:
            contents = self._entries.contents(entry)
            if contents and lacks_reference(contents.payload, event.reference):
                self._entries.leave_to_review(entry.action_id, NO_REFERENCE)


def _caption(action: Action) -> str:
    return action.control.label if action.control else ""


def _is_choice(action: Action) -> bool:
    return action.control is not None and action.control.role in ("checkbox", "switch")


def _identity(field: Field) -> tuple[str, str, str]:
    """Not its label where it has a name: a form with errors adds them to labels."""
    return field.name, field.id, "" if field.name and field.type not in CHOICES else field.label


def _shows_again(pairs: Sequence[tuple[Field, Field | None]]) -> bool:
    return any(then and then.initial != then.value == now.initial for now, then in pairs)


def _field_of(edit: Edit, fields: Sequence[Field]) -> Field:
    place = edit.place
    same = (field for field in fields if (field.name, field.id, field.label) == (place.name, place.id, place.label))
    return next(same, Field(name=place.name, type=place.type))
