"""Builds HTML in which text is escaped unless it was made here."""

import html
import re

# Controls, and the marks that reorder what follows them.
_UNSEEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Markup(str):
    """Text that is HTML already."""


def tag(name: str, *children: str | None, **attributes: object) -> Markup:
    """Children that are None or empty are left out. Write `class_` for `class` and `aria_label` for `aria-label`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escape(str(value))}"' for key, value in attributes.items()
    )
    return Markup(f"<{name}{written}>{joined(*children)}</{name}>")


def joined(*parts: str | None) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else _escape(part) for part in parts if part))


def _escape(text: str) -> str:
    return html.escape(_UNSEEN.sub("\ufffd", text))
