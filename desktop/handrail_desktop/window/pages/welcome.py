"""The first thing that a new person sees."""

from collections.abc import Callable

from PySide6.QtWidgets import QLabel, QWidget

from handrail.service.assistants import assistants
from handrail_desktop.launcher_entry import has_launcher_entry, set_launcher_entry
from handrail_desktop.window.context import WindowContext
from handrail_desktop.window.kit.controls import Button, Glyph, Text
from handrail_desktop.window.kit.icons import app_icon
from handrail_desktop.window.kit.panels import STRETCH, card, column, frame, row, scrolling
from handrail_desktop.window.pages.assistants import AssistantList
from handrail_policies.wording import Wording

CONNECT = Wording("Connect an agent")
_ADD_TO_MENU = Wording("Add to the applications menu")
_LEAD = Wording("Hand an errand to a browser agent, and stay in charge of what it does.")
_PROMISES = (
    (
        "shield",
        Wording("It asks before anything serious"),
        Wording("Payments, deletions and password changes wait until you approve them."),
    ),
    (
        "play",
        Wording("You can replay every step"),
        Wording("The record stays on this computer, with passwords, cards and personal details masked."),
    ),
    (
        "undo",
        Wording("Mistakes can be taken back"),
        Wording("Edits go on an Undo list, which says in advance what can be put back."),
    ),
)
_FOUND = Wording("Found on this computer")
_REACH = Wording("A connected assistant may use any site in Handrail's browser, with your sign-ins there.")
_DEMO = Wording("No agent yet? The demo runs a scripted one in a practice shop. No money moves.")


def _add_to_menu(context: WindowContext) -> None:
    added = Wording("Handrail is in the applications menu.")
    context.in_background(lambda: set_launcher_entry(True), lambda _: context.notify(added, "good"))


def welcome(
    context: WindowContext, connect: Callable[[], None], demo: Callable[[], None], skip: Callable[[], None]
) -> QWidget:
    logo = QLabel()
    logo.setPixmap(app_icon().pixmap(56, 56))
    promises = [
        row(
            Glyph(icon, "accent", 24),
            text := column(Text(name, "strong"), Text(more, "quiet"), gap=2),
            gap=16,
            grow=text,
        )
        for icon, name, more in _PROMISES
    ]
    found = AssistantList(context) if any(each.installed for each in assistants().values()) else None
    if found:
        found.refresh()
    in_menu = Button(_ADD_TO_MENU, lambda: _add_to_menu(context), "link")
    content = frame(
        column(
            STRETCH,
            logo,
            column(Text(Wording("Welcome to Handrail"), "title"), Text(_LEAD, "quiet"), gap=4),
            frame(column(*promises, gap=18, margins=22), "card"),
            card(_FOUND, found, about=_REACH) if found else None,
            row(
                Button(CONNECT, connect, "plain" if found else "primary"),
                Button(Wording("Watch a demo"), demo, icon="play"),
                STRETCH,
                Button(Wording("Not now"), skip, "link"),
            ),
            Text(_DEMO, "small"),
            None if has_launcher_entry() else row(in_menu, STRETCH),
            STRETCH,
            gap=18,
        )
    )
    content.setMaximumWidth(560)
    return scrolling(row(content))
