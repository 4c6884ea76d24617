"""Sentences that are made once and shown in the person's language later."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Wording:
    """One sentence in English and Simplified Chinese. Agents and `--json` get the English."""

    en: str
    zh: str

    @classmethod
    def verbatim(cls, text: str) -> "Wording":
        """Text from a page, an agent or the person, which is never translated."""
        return cls(text, text)

    def format(self, **values: object) -> "Wording":
        """Fill `{names}`. A value that is itself a Wording is filled in the matching language."""
        english = {name: value.en if isinstance(value, Wording) else value for name, value in values.items()}
        chinese = {name: value.zh if isinstance(value, Wording) else value for name, value in values.items()}
        return Wording(self.en.format(**english), self.zh.format(**chinese))

    def map(self, change: Callable[[str], str]) -> "Wording":
        return Wording(change(self.en), change(self.zh))

    def say(self, language: str) -> str:
        return self.zh if language.startswith("zh") else self.en
