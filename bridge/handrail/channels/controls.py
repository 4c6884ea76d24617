"""Finds a page's controls by role and accessible name, and reads them."""

import re
from fnmatch import fnmatch
from functools import reduce
from typing import Any, cast
from urllib.parse import urlsplit

from playwright.async_api import Locator, Page

from handrail.channels.manifest import Control, PageState

FIELDS = ("textbox", "combobox", "checkbox", "switch", "spinbutton", "searchbox", "radio", "listbox")
BUTTONS = ("button", "link", "tab", "menuitem")
_SHOWN = """(field, wanted) => {
  if (field.localName === "select") return field.value === wanted ? wanted : (field.selectedOptions[0]?.label ?? "");
  if (/checkbox|radio/.test(field.type)) return String(field.checked);
  return field.getAttribute("aria-checked") ?? field.value ?? field.innerText;
}"""


def locate(page: Page, control: Control, roles: tuple[str, ...] = (*FIELDS, *BUTTONS, "heading")) -> Locator:
    """Letter case, `_` for a space, and a label's colon or asterisk make no difference."""
    words = (
        re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", word) for word in re.split(r"[\s_-]+", control.name.strip(" :*"))
    )
    name = re.compile(r"^\W*" + r"[\s_-]*".join(words) + r"[\s:：*]*$", re.IGNORECASE)
    choices = (page.get_by_role(cast(Any, role), name=name) for role in ((control.role,) if control.role else roles))
    found = reduce(Locator.or_, choices)
    return found.nth(control.nth - 1) if control.nth else found


def is_yes(value: str) -> bool:
    return value.strip().lower() in ("true", "yes", "on", "1")


async def is_box(field: Locator) -> bool:
    return await field.evaluate("field => field.role ?? field.type") in ("checkbox", "switch", "radio")


async def shown(field: Locator, wanted: str = "") -> str:
    """A choice is named by its label, unless `wanted` is its value."""
    text = str(await field.evaluate(_SHOWN, wanted))
    is_wanted = text in ("true", "false") and wanted and (text == "true") == is_yes(wanted)
    return wanted if is_wanted else text


async def is_in(page: Page, state: PageState) -> bool:
    if state.path and not fnmatch(urlsplit(page.url).path.rstrip("/"), state.path.rstrip("/")):
        return False
    if state.text and not await page.get_by_text(state.text).filter(visible=True).count():
        return False
    return all([await locate(page, control).count() for control in state.has])
