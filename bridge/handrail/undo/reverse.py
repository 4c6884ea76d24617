"""Reverse: press the button that a rule of the policy names, and read the page again."""

from itertools import count
from urllib.parse import quote

from handrail.supervisor.undoing import Payload, UndoResult
from handrail.undo.survey import Button, View
from handrail.undo.visit import Visit
from handrail_policies.policy import Reverse
from handrail_policies.wording import Wording

NO_REFERENCE = Wording("The site gave no reference for this, so Handrail cannot find its page. Check it on the site.")
_SHOWS = Wording("The site now shows “{shows}”.")
_NO_BUTTON = Wording("The page does not have exactly one button “{button}” for this.")


def lacks_reference(payload: Payload, reference: str | None) -> bool:
    return not reference and "{reference}" in payload.get("reverse", {}).get("page", "")


async def reverse(visit: Visit, rule: Reverse, reference: str) -> UndoResult:
    url = rule.page.replace("{reference}", quote(reference, safe=""))
    done = UndoResult("undone", _SHOWS.format(shows=rule.shows))

    def buttons(view: View) -> list[Button]:
        return [button for button in view.buttons(rule.button) if not button.elsewhere]

    def is_reversed(view: View) -> bool:
        """The words alone may stand in a hint beside the button."""
        return rule.shows.casefold() in view.text.casefold() and not buttons(view)

    for tries in count():
        await visit.load(url)
        seen = await visit.watch(rule.button, lambda view: is_reversed(view) or bool(buttons(view)), reference)
        if is_reversed(seen.view):
            return visit.undone(done)
        if len(buttons(seen.view)) == 1:
            break
        await visit.make_way(seen.view, url, tries, _NO_BUTTON.format(button=rule.button))
    if not visit.pressed:
        visit.begin_sending()
        await visit.press(seen, buttons(seen.view)[0].index)
        await visit.await_reply()
        await visit.load(url)
        if is_reversed((await visit.watch(rule.button, is_reversed, reference)).view):
            return visit.undone(done)
    return visit.not_undone()
