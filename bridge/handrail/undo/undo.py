"""Shows what an undo would do, and runs it once."""

import logging
from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime

from handrail.browser.devtools.cdp import CdpError
from handrail.browser.supervised import SupervisedBrowser
from handrail.channels.own_page import AddressFor
from handrail.faults import Fault
from handrail.grants import Grants
from handrail.journal import JournalFault
from handrail.journal.records import Change, GrantRecord, StepKind, TaskState, UndoKind, UndoRecord, UndoState
from handrail.supervisor.core import Core
from handrail.supervisor.tasks import Task
from handrail.supervisor.undoing import CannotUndo, Handler, Payload, UndoPreview, UndoResult
from handrail.undo.cookies import ClearedCookies
from handrail.undo.entries import Contents, Entries
from handrail.undo.forms import Form
from handrail.undo.keeper import Keeper
from handrail.undo.restore import Restore
from handrail.undo.reverse import NO_REFERENCE, lacks_reference, reverse
from handrail.undo.visit import Visits
from handrail.vault import Vault
from handrail_policies.actions import Field, State
from handrail_policies.outcomes import Finding
from handrail_policies.policy import Reverse
from handrail_policies.wording import Wording

log = logging.getLogger(__name__)

_GOAL = Wording("Undo: {action}")
_NO_ENTRY = Wording("There is nothing to undo with that id.")
_NO_KEY = Wording("The earlier values cannot be read, because their key is no longer in the keyring.")
_CLOSED = {
    UndoState.RUNNING: Wording("This is being undone already."),
    UndoState.UNDONE: Wording("This has been undone already."),
    UndoState.REVIEWED: Wording("You marked this as reviewed."),
    UndoState.EXPIRED: Wording("This entry has expired, and its earlier values are erased."),
}
_UNKNOWN = Wording("Handrail cannot tell whether this was undone. Check the site.")
_BROKEN = Wording("Undoing stopped, because of a fault of Handrail's own. Check the site.")
_SUPPORT = Wording(
    "Hello,\n\nOn {date}, software acting for me did this on {site}: {what}.{details}\n\n"
    "I did not want this. Please reverse it, and let me know when that is done.\n\nThank you."
)
_REFERENCE = Wording("\nReference: {reference}")


class Undo:
    def __init__(
        self,
        core: Core,
        vault: Vault,
        grants: Grants,
        address_for: AddressFor,
        browser: Callable[[], Awaitable[SupervisedBrowser]],
    ) -> None:
        self._core = core
        self._grants = grants
        self._own_tasks: set[str] = set()
        self._grant: GrantRecord | None = None
        self._entries = entries = Entries(core, vault)
        self._keeper = Keeper(core, entries)
        self._visits = Visits(core, address_for, browser, entries)
        cookies = ClearedCookies(core, entries, browser)
        self.keep_cookies = cookies.keep
        self._handlers: dict[str, Handler] = {
            "restore": self._restore,
            "reverse": self._reverse,
            "cookies": cookies.restore,
        }

    def register(self, name: str, handler: Handler) -> None:
        """`handler` sends through the supervisor with `undo_of`, and says `undone` only after reading back."""
        self._handlers[name] = handler

    def offer(
        self, action_id: str, task: Task, kind: UndoKind, promise: Wording, changes: Iterable[Change], payload: Payload
    ) -> None:
        """Replace an action's review entry. `payload` is JSON, and its "handler" names who runs it. Raises Fault."""
        step, redactor, changes = self._core.journal.step(action_id), self._core.redactor, tuple(changes)
        if step is None or step.task_id != task.id:
            raise Fault(f"Task {task.id} has no action {action_id}.")

        def masked(change: Change, *, live: bool) -> Change:
            show = redactor.live_value if live else redactor.value
            old, new = (show(Field(label=change.label, value=value or "")) for value in (change.old, change.new))
            return Change(redactor.text(change.label), None if change.old is None else old, new)

        contents = Contents(payload, tuple(masked(change, live=True) for change in changes))
        self._entries.put(step, kind, promise, (masked(change, live=False) for change in changes), contents)

    async def preview(self, action_id: str) -> UndoPreview:
        """It touches no site. For an entry that cannot run any more, `promise` says why."""
        entry = self._entries.get(action_id)
        if entry is None:
            return UndoPreview((), _NO_ENTRY)
        contents = self._entries.contents(entry)
        obstacle = _obstacle(entry, contents)
        changes = contents.changes if contents else entry.changes
        settled = entry.state in (UndoState.UNDONE, UndoState.RUNNING) or entry.kind is UndoKind.COOKIES
        needs_support = not settled and (entry.kind is UndoKind.REVIEW or obstacle or entry.note)
        return UndoPreview(
            changes,
            obstacle or entry.promise,
            self._support_message(entry, changes) if needs_support else None,
            contents.page_url if contents else "",
        )

    async def run(self, action_id: str, *, overwrite: bool = False) -> UndoResult:
        """It may wait long for the person. `overwrite` puts earlier values back over ones that have changed since."""
        try:
            return await self._run(action_id, overwrite)
        except JournalFault as fault:
            return UndoResult("uncertain", Wording.verbatim(str(fault)))

    def is_own(self, task_id: str) -> bool:
        return task_id in self._own_tasks

    def mark_reviewed(self, action_id: str) -> bool:
        """Close an entry without undoing it. False if it is not open, or is running."""
        entry = self._entries.get(action_id)
        if entry is None or entry.state not in (UndoState.READY, UndoState.UNCERTAIN):
            return False
        self._entries.move(action_id, UndoState.REVIEWED)
        return True

    async def _run(self, action_id: str, overwrite: bool) -> UndoResult:
        entry = self._entries.get(action_id)
        if entry is None:
            return UndoResult("unavailable", _NO_ENTRY)
        contents = self._entries.contents(entry)
        if (obstacle := _obstacle(entry, contents)) or contents is None:
            return UndoResult("unavailable", obstacle or _NO_KEY)
        handler = self._handlers.get(contents.payload.get("handler") or "")
        if handler is None:
            return UndoResult("unavailable", entry.promise, contents.changes)
        if entry.state is UndoState.UNCERTAIN:
            # Only a handler that notes its own sending can be trusted not to send again.
            if "pressed" not in contents.payload:
                return UndoResult("uncertain", entry.note or _UNKNOWN)
            self._entries.move(action_id, UndoState.READY, entry.note)
        if not self._entries.claim(action_id):
            return UndoResult("unavailable", _CLOSED[UndoState.RUNNING])
        result, task = UndoResult("uncertain", _UNKNOWN), None
        try:
            self._grant = self._grant or self._grants.give_for_run("Handrail")
            task = self._core.tasks.start(
                self._grant, goal=self._core.timeline.say(_GOAL.format(action=entry.sentence))
            )
            self._own_tasks.add(task.id)
            result = await _attempt(handler, task, action_id, contents.payload, overwrite)
        finally:
            self._conclude(entry, task, result)
        return result

    def _conclude(self, entry: UndoRecord, task: Task | None, result: UndoResult) -> None:
        core, action_id = self._core, entry.action_id
        now = self._entries.get(action_id)
        contents = self._entries.contents(now) if now else None
        pressed = contents.payload.get("pressed") if contents else None
        if result.status == "undone":
            self._entries.move(action_id, UndoState.UNDONE, result.message)
            core.outcomes.found(action_id, Finding(State.UNDONE, result.message))
        else:
            doubtful = result.status == "uncertain" if pressed is None else pressed
            self._entries.move(action_id, UndoState.UNCERTAIN if doubtful else UndoState.READY, result.message)
        if task and task.running:
            core.timeline.note(task, StepKind.NOTE, result.message)
            core.tasks.end(task, TaskState.FINISHED, report=core.timeline.say(result.message))

    async def _restore(self, task: Task, action_id: str, payload: Payload, overwrite: bool) -> UndoResult:
        form = Form.model_validate(payload["form"])
        return await self._visits.make(
            task, action_id, payload["pressed"], lambda visit: Restore(visit, form).run(overwrite)
        )

    async def _reverse(self, task: Task, action_id: str, payload: Payload, overwrite: bool) -> UndoResult:
        step = self._core.journal.step(action_id)
        reference = step.action.reference if step and step.action else None
        if lacks_reference(payload, reference):
            return UndoResult("unavailable", NO_REFERENCE)
        rule = Reverse(**payload["reverse"])
        return await self._visits.make(
            task, action_id, payload["pressed"], lambda visit: reverse(visit, rule, reference or "")
        )

    def _support_message(self, entry: UndoRecord, changes: tuple[Change, ...]) -> Wording:
        step = self._core.journal.step(entry.action_id)
        reference = step.action.reference if step and step.action else None
        details = _REFERENCE.format(reference=reference) if reference else Wording.verbatim("")
        lines = "".join(f"\n- {c.label}: {f'{c.old} → ' if c.old else ''}{c.new}" for c in changes)
        return _SUPPORT.format(
            date=f"{datetime.fromtimestamp(entry.at).astimezone():%Y-%m-%d %H:%M %Z}",
            site=entry.site,
            what=entry.sentence,
            details=details.map(lambda text: text + lines),
        )


def _obstacle(entry: UndoRecord, contents: Contents | None) -> Wording | None:
    if entry.state in _CLOSED:
        return _CLOSED[entry.state]
    return _NO_KEY if contents is None and entry.kind is not UndoKind.REVIEW else None


async def _attempt(handler: Handler, task: Task, action_id: str, payload: Payload, overwrite: bool) -> UndoResult:
    try:
        return await handler(task, action_id, payload, overwrite)
    except CannotUndo as obstacle:
        return UndoResult("failed", obstacle.why)
    except JournalFault:
        raise
    except (Fault, CdpError) as fault:
        return UndoResult("failed", Wording.verbatim(str(fault)))
    except Exception:
        log.exception("Undoing an action failed")
        return UndoResult("uncertain", _BROKEN)
