"""Looks, the person's own details, and how long history is kept."""

from functools import partial

from handrail_desktop.launcher_entry import has_launcher_entry, set_launcher_entry
from handrail_desktop.window.context import WindowContext, open_folder
from handrail_desktop.window.kit.controls import Button, Choice, Editor, Number, Tick
from handrail_desktop.window.kit.language import Words
from handrail_desktop.window.kit.panels import STRETCH, Banner, card, facts, row
from handrail_desktop.window.pages.page import Page
from handrail_policies import policy_edit
from handrail_policies.policy import SETTINGS
from handrail_policies.wording import LANGUAGES, Wording

_SYSTEM = Wording("As the system")
_OWN_NAMES = [(code, Wording("English", "this language's own name").say(code)) for code in LANGUAGES]
_LOOKS: dict[str, tuple[Wording, list[tuple[str, Words]]]] = {
    "language": (Wording("Language"), [("", _SYSTEM), *_OWN_NAMES]),
    "theme": (Wording("Theme"), [("", _SYSTEM), ("light", Wording("Light")), ("dark", Wording("Dark"))]),
}
_DAYS = Wording("days")
_KEEPING: dict[str, tuple[Wording, Words]] = {
    "keep_days": (Wording("Keep tasks for"), _DAYS),
    "keep_megabytes": (Wording("Keep at most"), "MB"),
    "undo_days": (Wording("Undo is possible for"), _DAYS),
}
_DETAILS = Wording("My details")
_ABOUT_DETAILS = Wording(
    "One on each line: your name, address, phone. They are masked wherever they turn up, and kept encrypted."
)


class SettingsPage(Page):
    name = "settings"
    title = Wording("Settings")
    icon = "settings"

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        looks = []
        for name, (words, options) in _LOOKS.items():
            choice = Choice(words, options)
            choice.setFixedWidth(200)
            choice.pick(context.preference(name))
            choice.activated.connect(partial(self._set_look, name, choice))
            looks.append((words, row(choice, STRETCH)))
        self._numbers = {name: Number(words, *SETTINGS[name], unit) for name, (words, unit) in _KEEPING.items()}
        for name, number in self._numbers.items():
            number.setFixedWidth(140)
            number.valueChanged.connect(partial(self._set_keeping, name))
        self._details, self._saved, self._keyring = Editor(_DETAILS, lines=4), Banner(), Banner()
        context.ask(context.service.my_details, lambda values: self._details.setPlainText("\n".join(values)))
        folder = Button(Wording("Open the data folder"), lambda: open_folder(context.service.home.folder))
        self._in_menu = Tick(Wording("Show Handrail in the applications menu"))
        self._in_menu.clicked.connect(self._set_in_menu)
        self.lay_out(
            "",
            self._keyring,
            card(Wording("Appearance"), facts(*looks), self._in_menu),
            card(
                _DETAILS,
                self._details,
                self._saved,
                row(Button(Wording("Save my details"), self._save_details), STRETCH),
                about=_ABOUT_DETAILS,
            ),
            card(
                Wording("History"),
                facts(*((_KEEPING[name][0], row(number, STRETCH)) for name, number in self._numbers.items())),
                row(folder, STRETCH),
                about=Wording("The oldest tasks are deleted for good first."),
            ),
        )

    def refresh(self) -> None:
        self._keyring.set(self.context.service.status.keyring_warning or "", "caution")
        self._in_menu.setChecked(has_launcher_entry())
        for name, number in self._numbers.items():
            number.show_value(getattr(self.context.service.policy_file.policy, name))

    def _set_look(self, name: str, choice: Choice, _: int) -> None:
        self.context.remember(name, choice.value)
        self.context.apply_looks()

    def _set_in_menu(self, wanted: bool) -> None:
        try:
            set_launcher_entry(wanted)
        finally:
            self._in_menu.setChecked(has_launcher_entry())

    def _set_keeping(self, name: str, value: int) -> None:
        self.context.edit_policy(partial(policy_edit.set_setting, name=name, value=value))

    def _save_details(self) -> None:
        saving = partial(self.context.service.set_my_details, self._details.toPlainText().splitlines())
        self.context.ask(saving, lambda _: self._saved.set(Wording("Saved."), "good"), self._saved.set)
