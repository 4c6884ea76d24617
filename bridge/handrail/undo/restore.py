"""Restore: open the form afresh, put back the earlier values, send it, and read it back."""

from dataclasses import dataclass
from itertools import count

from handrail.journal.records import Change
from handrail.supervisor.undoing import CannotUndo, UndoResult
from handrail.undo.forms import Form, Found, Sighting, as_change, sight
from handrail.undo.survey import Survey, View
from handrail.undo.visit import Visit
from handrail_policies.signs.vocabulary import Concept, read_words
from handrail_policies.wording import Wording

MAX_ROWS = 12  # how many like buttons of a list are tried
READINGS = 2  # a site may take a moment to show what it has saved

_RISKY = Concept.DELETE | Concept.REMOVE | Concept.END | Concept.PAY | Concept.BUY | Concept.SHELVE | Concept.SIGN_IN

_RESTORED = Wording("The site shows the earlier values again.")
_NO_FORM = Wording("Handrail could not find that form on the page again.")
_SEVERAL = Wording("The page has several forms like that one, and Handrail cannot tell which it was.")
_NO_BUTTON = Wording("Handrail could not find the button “{caption}” again.")
_NOT_TAKEN = Wording("The form no longer takes the earlier value of “{label}”.")
_CHANGED = Wording("{labels} changed after the agent's edit, so nothing was sent.")
_NOTHING_TO_PUT_BACK = Wording(
    "The form shows what it did before, so nothing was sent. Either the change was never saved or has been put back, "
    "or the form made something new, which is still on the site."
)


@dataclass(frozen=True, slots=True)
class _Opened:
    survey: Survey
    sighting: Sighting


class Restore:
    def __init__(self, visit: Visit, form: Form) -> None:
        self._visit = visit
        self._form = form

    async def run(self, overwrite: bool) -> UndoResult:
        if self._visit.pressed:
            return await self._read_back(0)
        opened = await self._open("new")
        sighting = opened.sighting
        if sighting.rivals:
            raise CannotUndo(_SEVERAL)
        if sighting.all_show("old"):
            return UndoResult("unavailable", _NOTHING_TO_PUT_BACK)
        if sighting.count("other") and not overwrite:
            labels = ", ".join(f"“{as_change(each.edit).label}”" for each in sighting.found if each.shows == "other")
            changes = tuple(map(_as_it_stands, sighting.found))
            return UndoResult("changed_since", _CHANGED.format(labels=labels), changes)
        await self._send(opened)
        return await self._read_back(sighting.landmarks)

    async def _read_back(self, landmarks: int) -> UndoResult:
        for _ in range(READINGS):
            sighting = (await self._open("old")).sighting
            if self._visit.pressed and sighting.all_show("old") and sighting.landmarks >= landmarks:
                return self._visit.undone(UndoResult("undone", _RESTORED))
        return self._visit.not_undone()

    async def _open(self, wanted: str) -> _Opened:
        """The form, freshly loaded. Of a list's like buttons, the one that opens the most similar form is taken."""
        visit, form = self._visit, self._form
        tries = count()
        while True:
            seen, rows = await self._reach(wanted, 0)
            if sighting := sight(form, seen.view.groups()):
                break
            await visit.make_way(seen.view, form.url, next(tries), _NO_FORM)
        if rows < 2:
            return _Opened(seen, sighting)
        ranks = {0: _rank(sighting, wanted)}
        for row in range(1, min(rows, MAX_ROWS)):
            if other := sight(form, (await self._reach(wanted, row))[0].view.groups()):
                ranks[row] = _rank(other, wanted)
        best = [row for row, rank in ranks.items() if rank == max(ranks.values())]
        if len(best) > 1 or not any(ranks[best[0]]):
            raise CannotUndo(_SEVERAL)
        seen, _ = await self._reach(wanted, best[0])
        if not (sighting := sight(form, seen.view.groups())):
            raise CannotUndo(_NO_FORM)
        return _Opened(seen, sighting)

    async def _reach(self, wanted: str, row: int) -> tuple[Survey, int]:
        """Load the page, and click what the agent clicked until the form shows. Also says how many rows there are."""
        visit, form, rows = self._visit, self._form, 1
        openers = [caption for caption in form.openers if not read_words(caption).has(_RISKY)]

        def in_sight(view: View) -> bool:
            sighting = sight(form, view.groups())
            return sighting is not None and any(field.visible for each in sighting.found for field in each.fields)

        def ready(view: View) -> bool:
            if in_sight(view) or not openers:
                return (sighting := sight(form, view.groups())) is not None and sighting.all_show(wanted)
            return any(map(view.buttons, openers))

        await visit.load(form.url)
        seen = await visit.watch(form.caption, ready)
        while openers and not in_sight(seen.view):
            if buttons := seen.view.buttons(openers.pop(0)):
                rows = max(rows, len(buttons))
                await visit.press(seen, buttons[min(row, len(buttons) - 1)].index)
                seen = await visit.watch(form.caption, ready)
        return seen, rows

    async def _send(self, opened: _Opened) -> None:
        form, visit = self._form, self._visit
        # Where a choice saves as it is made, it goes last.
        found = sorted(opened.sighting.found, key=lambda each: any(f.label == form.caption for f in each.fields))
        if form.sends_itself:
            visit.begin_sending()
        for each in found:
            if each.shows != "old":
                await opened.survey.put_back(each)
        if not form.sends_itself:
            await self._press(opened.sighting)
        await visit.await_reply()

    async def _press(self, before: Sighting) -> None:
        """The button is looked for only now, since some appear once the form has been changed."""
        form, visit = self._form, self._visit
        by_button = form.role not in ("textbox", "searchbox", "spinbutton", "form")
        seen = await visit.watch(form.caption, lambda view: not by_button or bool(view.buttons(form.caption)))
        ours = before.found[0].fields[0].index
        groups = seen.view.groups()
        sighting = sight(form, [group for group in groups if any(field.index == ours for field in group)] or groups)
        if sighting is None:
            raise CannotUndo(_NO_FORM)
        for each in sighting.found:
            if each.shows != "old":
                raise CannotUndo(_NOT_TAKEN.format(label=as_change(each.edit).label))
        last, buttons = sighting.found[-1].fields[0], seen.view.buttons(form.caption)
        beside = [button for button in buttons if last.index in button.fields] or (buttons if len(buttons) == 1 else [])
        if by_button and not beside:
            raise CannotUndo(_NO_BUTTON.format(caption=form.caption))
        visit.begin_sending()
        if beside and form.role != "textbox":
            await visit.press(seen, max(beside, key=lambda button: button.role == form.role).index)
        elif form.role == "form":
            await (await seen.field(last)).evaluate("field => field.form.requestSubmit()")
        else:
            keys = "Control+Enter" if last.type == "textarea" else "Enter"
            await (await seen.field(last)).press(keys, no_wait_after=True)


def _rank(sighting: Sighting, wanted: str) -> tuple[int, int]:
    return sighting.landmarks, sighting.count(wanted)


def _as_it_stands(found: Found) -> Change:
    return as_change(found.edit.model_copy(update={"new": found.value}), found.fields)
