"""The Undo list's entries. What is needed to run one is sealed; what the list shows is redacted."""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from handrail.journal.records import OPEN_UNDO, Change, StepRecord, UndoKind, UndoRecord, UndoState
from handrail.supervisor.core import Core
from handrail.supervisor.events import UndoListChanged
from handrail.supervisor.undoing import Payload
from handrail.vault import Vault
from handrail_policies.wording import Wording

DAY = 86_400


@dataclass(frozen=True, slots=True)
class Contents:
    """The sealed part of an entry."""

    payload: Payload
    changes: tuple[Change, ...] = ()
    page_url: str = ""


class Entries:
    def __init__(self, core: Core, vault: Vault) -> None:
        self._core = core
        self._journal = core.journal
        self._vault = vault

    def put(
        self, step: StepRecord, kind: UndoKind, promise: Wording, shown: Iterable[Change], contents: Contents
    ) -> None:
        """Add an action's entry, or replace one that has not been run. `shown` has been redacted."""
        core, shown = self._core, tuple(shown)
        promise, sealed = core.timeline.mask_sentence(promise), self._seal(contents)
        earlier = self._journal.undo(step.id)
        if earlier is None:
            now = core.clock()
            page_url = step.action.page_url if step.action else step.url
            expires_at = now + core.policy_file.policy.undo_days * DAY
            self._journal.add_undo(
                UndoRecord(
                    *(step.id, step.task_id, kind, step.sentence, promise, step.site, page_url, now, expires_at, shown),
                    sealed=sealed,
                )
            )
            core.events.emit(UndoListChanged())
        elif earlier.state is UndoState.READY:
            self._update(step.id, kind=kind, promise=promise, changes=shown, sealed=sealed)

    def get(self, action_id: str) -> UndoRecord | None:
        """An entry whose time is up expires now, if the regular tidying has not yet come to it."""
        entry, now = self._journal.undo(action_id), self._core.clock()
        if entry and entry.state in OPEN_UNDO and entry.expires_at <= now and self._journal.expire_undos(now):
            self._core.events.emit(UndoListChanged())
            return self._journal.undo(action_id)
        return entry

    def contents(self, entry: UndoRecord) -> Contents | None:
        """None once they are erased, or if their key is gone."""
        data = self._vault.unseal(entry.sealed) if entry.sealed else None
        if data is None:
            return None
        kept = json.loads(data)
        return Contents(kept["payload"], tuple(Change(*change) for change in kept["changes"]), kept["page_url"])

    def amend(self, action_id: str, **more: object) -> None:
        """Add to an open entry's payload."""
        entry = self._journal.undo(action_id)
        if entry and (contents := self.contents(entry)):
            contents.payload.update(more)
            self._journal.update_undo(action_id, sealed=self._seal(contents))

    def claim(self, action_id: str) -> bool:
        claimed = self._journal.claim_undo(action_id)
        self._core.events.emit(UndoListChanged())
        return claimed

    def move(self, action_id: str, state: UndoState, note: Wording | None = None) -> None:
        self._update(action_id, state=state, note=note and self._core.timeline.mask_sentence(note))

    def drop(self, action_id: str) -> None:
        self._journal.drop_undo(action_id)
        self._core.events.emit(UndoListChanged())

    def leave_to_review(self, action_id: str, promise: Wording) -> None:
        """It has turned out that Handrail cannot do what the entry promised."""
        self.amend(action_id, handler=None)
        self._update(action_id, kind=UndoKind.REVIEW, promise=promise)

    def _update(self, action_id: str, **fields: object) -> None:
        self._journal.update_undo(action_id, **fields)
        self._core.events.emit(UndoListChanged())

    def _seal(self, contents: Contents) -> bytes:
        changes = [astuple(change) for change in contents.changes]
        kept = {"format": 1, "payload": contents.payload, "changes": changes, "page_url": contents.page_url}
        return self._vault.seal(json.dumps(kept).encode())
