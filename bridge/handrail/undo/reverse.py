"""Reverse: use the site's own way back, or the button that a rule of the policy names, and read the page again."""

from collections.abc import Callable
from itertools import count
from urllib.parse import quote

from handrail.supervisor.undoing import CannotUndo, Payload, UndoResult
from handrail.undo.forms import Click, Kept
from handrail.undo.survey import Button, Survey, View
from handrail.undo.visit import Visit
from handrail_policies.outcomes import Offer, says
from handrail_policies.policy import Reverse
from handrail_policies.wording import Wording

MAX_BINS = 3

NO_REFERENCE = Wording("The site gave no reference for this, so Handrail cannot find its page. Check it on the site.")
_SHOWS = Wording("The site now shows “{shows}”.")
_NO_BUTTON = Wording("The page does not have exactly one button “{button}” for this.")
_BACK = Wording("The site shows it in its place again.")
_OUT_OF_BIN = Wording("The site shows it in its place again. Check whether it came back as a draft.")
_THERE = Wording("The site shows it, or another of its name, in its place. So nothing was sent.")
_NO_WAY = Wording("Handrail found no way on the site to bring back exactly this.")
_TAKE_OFFER = """({ label, url, fields }) => {
  const make = (tag, parent, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  if (!fields) return make("a", document.body, { href: url, textContent: label }).click();
  const form = make("form", document.body, { action: url, method: "post" });
  for (const [name, value] of fields) make("input", form, { type: "hidden", name, value });
  make("button", form, { textContent: label }).click();
}"""


class Removal(Kept):
    """A click that put something away. It is back when the page has that control for it again."""

    url: str
    click: Click
    offer: Offer | None = None


def lacks_reference(payload: Payload, reference: str | None) -> bool:
    return not reference and "{reference}" in payload.get("reverse", {}).get("page", "")


async def reverse(visit: Visit, payload: Payload) -> UndoResult:
    rule, reference = Reverse(**payload["reverse"]), payload["reference"]
    url, click = rule.page.replace("{reference}", quote(reference, safe="")), Click(label=rule.button)

    def buttons(view: View) -> list[Button]:
        return [button for button in view.buttons(click) if not button.elsewhere]

    def is_reversed(view: View) -> bool:
        """The words alone may stand in a hint beside the button."""
        return rule.shows.casefold() in view.text.casefold() and not buttons(view)

    has_pressed = False
    for tries in count():
        await visit.tab.load(url)
        seen = await visit.look([click], lambda view: is_reversed(view) or buttons(view), reference)
        if is_reversed(seen.view):
            return visit.undone(_SHOWS.format(shows=rule.shows))
        if len(buttons(seen.view)) != 1:
            await visit.make_way(url, tries, _NO_BUTTON.format(button=rule.button))
        elif visit.pressed or has_pressed:
            break
        else:
            has_pressed = True
            async with visit.sending():
                await visit.press(seen, buttons(seen.view)[0])
    return visit.not_undone()


async def bring_back(visit: Visit, payload: Payload) -> UndoResult:
    """By the notice's Undo, else by Restore in its row: on the same page, or in the site's trash or archive."""
    removal = Removal.model_validate(payload["removal"])
    click, subject = removal.click, removal.click.subject

    def in_place(view: View) -> bool:
        return any(button.subject == subject for button in view.buttons(click))

    def ways(view: View) -> list[Button]:
        its = (each for each in view.controls if (each.subject == subject if subject else not each.listed))
        return [each for each in its if says("way_back", each.label)]

    def bins(view: View) -> list[Button]:
        """Another row's link "Trash" would put that row away."""
        links = (each for each in view.controls if subject and each.role in ("link", "tab") and says("bin", each.label))
        return [each for each in links if not each.listed or any(map(str.isdecimal, each.label))][:MAX_BINS]

    async def read(expected: Callable[[View], object]) -> Survey:
        await visit.tab.load(removal.url)
        return await visit.look([click], expected, subject)

    for tries in count():
        seen = await read(lambda view: in_place(view) or ways(view) or bins(view))
        if in_place(seen.view) or bins(seen.view) or not await visit.tab.is_signed_out(removal.url):
            break
        await visit.make_way(removal.url, tries, _NO_WAY)
    if visit.pressed:
        return visit.undone(_BACK) if in_place(seen.view) else visit.not_undone()
    if in_place(seen.view):
        return UndoResult("unavailable", _THERE)
    if removal.offer:
        async with visit.sending():
            await visit.tab.page.evaluate(_TAKE_OFFER, removal.model_dump()["offer"])
        if in_place((seen := await read(in_place)).view):
            return visit.undone(_BACK)
    message = _BACK if ways(seen.view) else _OUT_OF_BIN
    for place in range(len(bins(seen.view))):
        if not ways(seen.view):
            seen = await read(bins) if place else seen
            for link in bins(seen.view)[place : place + 1]:
                await visit.press(seen, link)
            seen = await visit.look([], ways, subject)
    if len(ways(seen.view)) == 1:
        async with visit.sending():
            await visit.press(seen, ways(seen.view)[0])
    elif not visit.sent:
        raise CannotUndo(_NO_WAY)
    return visit.undone(message) if in_place((await read(in_place)).view) else visit.not_undone()
