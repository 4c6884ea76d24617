"""Looks at the page in Handrail's own tab, and works its fields and buttons."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from playwright.async_api import ElementHandle, JSHandle, Page

from handrail.undo.forms import TOGGLES, Found, Kept, Seen
from handrail_extension import FOLDER

_BORROWED = ("banner", "tree", "names", "fields", "scene")
# Frameworks replace a field's own `value` setter, and notice only what goes past it.
_SET_BY_SCRIPT = """(field, value) => {
  const setter = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value")?.set;
  if (field.localName === "select") {
    for (const option of field.options) option.selected = value.split("\\n").includes(option.value);
  } else if (setter) setter.call(field, value);
  else field.innerText = value;
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}"""
_UNTICK = "field => { field.checked = false; field.dispatchEvent(new Event('change', { bubbles: true })); }"


class Button(Kept):
    index: int
    role: str
    label: str
    fields: tuple[int, ...]  # those that it would send; only for the caption that was asked about
    elsewhere: bool  # it stands in a list, in the row of another reference


class View(Kept):
    url: str
    text: str  # on a list, only that of the reference's rows
    fields: tuple[Seen, ...]
    forms: tuple[tuple[int, ...], ...]
    controls: tuple[Button, ...]  # the visible ones

    def groups(self) -> list[list[Seen]]:
        """The sets of fields that may be sent together."""
        sent = [button.fields for button in self.controls if button.fields]
        return [[self.fields[at] for at in group] for group in (*sent, *self.forms)]

    def buttons(self, caption: str) -> list[Button]:
        return [button for button in self.controls if button.label.casefold() == caption.casefold()]


@dataclass(frozen=True, slots=True)
class Survey:
    view: View
    _handle: JSHandle

    async def field(self, seen: Seen) -> ElementHandle:
        return await self._element("fields", seen.index)

    async def press(self, button: Button) -> None:
        element = await self._element("controls", button.index)
        if await element.evaluate(_IS_COVERED):
            await element.evaluate("control => control.click()")  # a cookie notice lies over it
        else:
            await element.click(no_wait_after=True)

    async def put_back(self, found: Found) -> None:
        seen, old = found.fields[0], found.edit.old
        if seen.type in TOGGLES:
            await self._tick(found)
        elif seen.visible and seen.type != "select" and await (element := await self.field(seen)).is_editable():
            await element.fill(old)
        else:
            await (await self.field(seen)).evaluate(_SET_BY_SCRIPT, old)

    async def _tick(self, found: Found) -> None:
        """By script, since a styled box often hides the real one."""
        old, is_radio = found.edit.old, found.edit.place.type == "radio"
        for seen in found.fields:
            wanted = bool(old) and (seen.option == old or not is_radio)
            if wanted != bool(seen.value) and (wanted or not is_radio):
                await (await self.field(seen)).evaluate("field => field.click()")
            elif seen.value and not old and found.edit.place.name:
                await (await self.field(seen)).evaluate(_UNTICK)

    async def _element(self, among: str, index: int) -> ElementHandle:
        handle = await self._handle.evaluate_handle("(survey, [among, index]) => survey[among][index]", [among, index])
        element = handle.as_element()
        assert element is not None
        return element


_IS_COVERED = """control => {
  control.scrollIntoView({ block: "center", behavior: "instant" });
  const { x, y, width, height } = control.getBoundingClientRect();
  return !control.contains(control.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
}"""


async def survey(page: Page, caption: str, reference: str = "") -> Survey:
    handle = await page.evaluate_handle(_script(), {"caption": caption, "reference": reference})
    return Survey(View.model_validate(await handle.evaluate("survey => survey.seen")), handle)


@cache
def _script() -> str:
    files = [*(FOLDER / "content" / f"{name}.js" for name in _BORROWED), Path(__file__).with_name("survey.js")]
    body = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return "({ caption, reference }) => { const chrome = {};\n" + body + "\n}"
