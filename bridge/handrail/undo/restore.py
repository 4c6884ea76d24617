"""Restore: open the form afresh, put back the earlier values, send it, and read it back."""

import time
from dataclasses import dataclass

from handrail.undo.forms import Form, Found, Sighting, as_change
from handrail.undo.results import CannotUndo, UndoResult
from handrail.undo.survey import Survey
from handrail.undo.visit import Visit
from handrail_policies.signs.vocabulary import Concept
from handrail_policies.wording import Wording

MAX_ROWS = 12  # how many like buttons of a list are tried
READINGS = 2  # a site may take a moment to show what it has saved

_RISKY = Concept.DELETE | Concept.REMOVE | Concept.END | Concept.PAY | Concept.BUY | Concept.SHELVE | Concept.SIGN_IN
_EDIT_WORDS = (
    *("edit", "modify", "bearbeiten", "modifier", "editar", "modifica", "bewerken", "редактировать"),
    *("编辑", "編輯", "修改", "編集", "편집", "수정"),
)

_RESTORED = Wording("The site shows the earlier values again.", "网站已恢复显示之前的值。")
_NO_FORM = Wording("Handrail could not find that form on the page again.", "Handrail 在页面上找不到该表单了。")
_SEVERAL = Wording(
    "The page has several forms like that one, and Handrail cannot tell which it was.",
    "页面上有多个类似的表单，Handrail 无法确定是哪一个。",
)
_NO_BUTTON = Wording("Handrail could not find the button “{caption}” again.", "Handrail 找不到“{caption}”按钮了。")
_NOT_TAKEN = Wording("The form no longer takes the earlier value of “{label}”.", "表单已不再接受“{label}”之前的值。")
_CHANGED = Wording(
    "{labels} changed after the agent's edit, so nothing was sent.",
    "智能体修改之后，{labels}又有变动，因此未发送任何内容。",
)
_NOTHING_TO_PUT_BACK = Wording(
    "The form shows what it did before, so nothing was sent. Either the change was never saved or has been put back, "
    "or the form made something new, which is still on the site.",
    "表单显示的仍是之前的值，因此未发送任何内容。该更改可能未曾保存或已被改回；也可能表单创建了新内容，且仍留在网站上。",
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
        visit = self._visit
        if visit.pressed:
            return await self._read_back(0, 0.0)
        began = time.monotonic()
        opened = await self._open("new")
        sighting = opened.sighting
        if sighting.rivals:
            raise CannotUndo(_SEVERAL)
        if sighting.all_show("old"):
            return UndoResult("unavailable", _NOTHING_TO_PUT_BACK)
        if sighting.count("other") and not overwrite:
            changes = tuple(_as_it_stands(found) for found in sighting.found)
            labels = ", ".join(f"“{_as_it_stands(f).label}”" for f in sighting.found if f.shows == "other")
            return UndoResult("changed_since", _CHANGED.format(labels=labels), changes)
        slow = min(time.monotonic() - began, self._filled_after)
        await self._send(opened)
        return await self._read_back(sighting.landmarks, slow)

    _filled_after = 0.0

    async def _send(self, opened: _Opened) -> None:
        form, visit, seen = self._form, self._visit, opened.survey
        # Where a choice saves as it is made, it goes last.
        found = sorted(opened.sighting.found, key=lambda each: any(f.label == form.caption for f in each.fields))
        visit.begin_sending()
        for each in found:
            if each.shows != "old":
                await seen.put_back(each)
        if not form.sends_itself:
            await self._press(found)
        await visit.await_reply()

    async def _press(self, found: list[Found]) -> None:
        """The button is looked for only now, since some appear once the form has been changed."""
        form, visit = self._form, self._visit
        by_button = form.role not in ("textbox", "searchbox", "spinbutton", "form")
        seen = await visit.look(form.caption, lambda view: not by_button or bool(view.buttons(form.caption)))
        fields = await seen.find_again(found)
        for each in fields:
            if each.shows != "old":
                raise CannotUndo(_NOT_TAKEN.format(label=as_change(each.edit).label))
        last = fields[-1].fields[0]
        buttons = [button for button in seen.view.buttons(form.caption)]
        ours = [button for button in buttons if last.index in button.fields] or (buttons if len(buttons) == 1 else [])
        if ours and form.role != "textbox":
            await visit.press(seen, max(ours, key=lambda button: button.role == form.role).index)
        elif by_button:
            raise CannotUndo(_NO_BUTTON.format(caption=form.caption))
        elif form.role == "form":
            await (await seen.field(last)).evaluate("field => field.form.requestSubmit()")
        else:
            keys = "Control+Enter" if last.type == "textarea" else "Enter"
            await (await seen.field(last)).press(keys, no_wait_after=True)
