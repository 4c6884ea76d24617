"""Supervising an agent that lives in the person's own browser."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from handrail_desktop.extension_help import STEPS, write_zip
from handrail_desktop.window.context import WindowContext, open_folder
from handrail_desktop.window.feed import News
from handrail_desktop.window.kit.controls import Button, Text
from handrail_desktop.window.kit.language import say
from handrail_desktop.window.kit.panels import STRETCH, Banner, card, row
from handrail_desktop.window.pages.page import Page
from handrail_extension import FOLDER
from handrail_policies.wording import Wording, joined

_ABOUT = Wording(
    "For an agent that works inside your everyday Chrome, Chromium or Edge. Only the tabs that you hand over are read."
)
_WEAKER = (
    Wording("The agent has all your sign-ins, and can use tabs that are not supervised."),
    Wording("A pause blocks the tab's writes, yours too. It cannot stop the agent's clicks."),
    Wording("If a connection drops, the browser may send an approved request again by itself."),
    Wording(
        "A link that acts at once is not held when it opens a new tab. "
        "Reloading or removing the extension ends all guarding."
    ),
    Wording("Undo runs in Handrail's browser, so it may ask you to sign in there."),
)
_ZIP = Wording("Save as a zip…")
_CONNECTED, _NONE = (Wording("Your browser is connected."), Wording("No browser is connected."))
_NO_PORT = Wording("Other programs use the ports on which the extension looks for Handrail.")


class BrowserPage(Page):
    name = "browser"
    title = Wording("Your browser")
    icon = "globe"

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._state = Banner()
        steps = (Text(joined(f"{n}.", step, by=" ")) for n, step in enumerate(STEPS, 1))
        show = Button(Wording("Open the extension's folder"), partial(open_folder, FOLDER))
        buttons = row(show, Button(_ZIP, self._save_zip), STRETCH)
        self.lay_out(
            _ABOUT,
            self._state,
            card(Wording("Set it up"), *steps, Text(str(FOLDER), "quiet").selectable(), buttons),
            card(Wording("It is weaker than Handrail's own browser"), *map(Text, _WEAKER)),
        )

    def refresh(self) -> None:
        status = self.context.service.status
        if status.everyday_connected:
            self._state.set(_CONNECTED, "good")
        elif status.everyday_problem or not (status.everyday_port or self.context.starting):
            self._state.set(status.everyday_problem or _NO_PORT, "caution")
        else:
            self._state.set(_NONE, "quiet")

    def take(self, news: News) -> None:
        self.refresh()

    def _save_zip(self) -> None:
        if chosen := QFileDialog.getSaveFileName(self, say(_ZIP), "handrail-extension.zip", "Zip (*.zip)")[0]:
            self.context.in_background(partial(write_zip, Path(chosen)))
