"""Typed reading of a TOML file, with mistakes that name their line."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn, TypeVar

MAX_POLICY_BYTES = 256_000

Value = TypeVar("Value")
Place = tuple[str | int, ...]


class PolicyError(ValueError):
    """A mistake in the policy file. `line` counts from 1."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"Line {line}: {cause}")
        self.line = line
        self.cause = cause


def plain_name(text: str) -> str:
    """Names are read without regard to letter case, stray spaces or hyphens."""
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def suggest(typed: str, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(typed[:80], names, n=1, cutoff=0.7)
    return f'Did you mean "{close[0]}"?' if close else f"Choose from: {', '.join(names)}."


class Table:
    def __init__(self, text: str, place: Place, values: dict[str, Any]) -> None:
        self._text = text
        self._place = place
        self._values = values
        self._written: dict[str, str] = {}
        for key in values:
            repeated = plain_name(key) in self._written
            self._written[plain_name(key)] = key
            if repeated:
                self.fail(plain_name(key), f'"{key}" is set twice.')

    @classmethod
    def parse(cls, text: str) -> "Table":
        if len(text) > MAX_POLICY_BYTES:
            raise PolicyError(1, f"the file is larger than {MAX_POLICY_BYTES // 1000} kB.")
        try:
            return cls(text, (), tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise _syntax_error(text, str(error)) from None
        except PolicyError:
            raise
        except (RecursionError, ValueError):
            raise PolicyError(1, "a value is nested too deeply or is too long.") from None

    def __contains__(self, name: str) -> bool:
        return name in self._written

    def allow(self, names: Iterable[str]) -> None:
        known = list(names)
        for name, written in self._written.items():
            if name not in known:
                self.fail(name, f'unknown name "{written[:80]}"{self._where()}. {suggest(name, known)}')

    def get(self, name: str, read: Callable[[Any], Value], default: Value) -> Value:
        if name not in self:
            return default
        try:
            return read(self._values[self._written[name]])
        except ValueError as error:
            self.fail(name, f"{name}: {str(error).rstrip('.')}" + ("" if str(error).endswith("?") else "."))

    def table(self, name: str) -> "Table":
        values = self._values[self._written[name]] if name in self else {}
        if not isinstance(values, dict):
            self.fail(name, f"{name} must be a table: write [{name}] on a line of its own.")
        return Table(self._text, (*self._place, self._written.get(name, name)), values)

    def tables(self, name: str) -> Iterator["Table"]:
        rows = self._values[self._written[name]] if name in self else []
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            self.fail(name, f"each {name} starts with [[{name}]], in double brackets.")
        for index, row in enumerate(rows):
            yield Table(self._text, (*self._place, self._written[name], index), row)

    def fail(self, name: str, cause: str) -> NoReturn:
        place = (*self._place, self._written[name]) if name in self else self._place
        raise PolicyError(_line_of(self._text, place), cause) from None

    def _where(self) -> str:
        names = [part for part in self._place if isinstance(part, str)]
        return f" in [{'.'.join(names)}]" if names else ""


def _syntax_error(text: str, message: str) -> PolicyError:
    lines = text.rstrip("\n").split("\n")
    position = re.search(r"\(at line (\d+), column \d+\)", message)
    line = min(int(position[1]), len(lines)) if position else len(lines)
    cause = message.partition(" (at ")[0]
    hint = ""
    if re.search("[“”‘’＂]", lines[line - 1]):
        hint = ' Use straight quotes ("), not curly ones.'
    elif re.search("[＝，［］]", lines[line - 1]):
        hint = " Use plain = , [ ], not full-width ones."
    elif re.search(r"=\s*\d+,\d", lines[line - 1]):
        hint = " Write numbers with a decimal point and no commas, as in 1234.50."
    elif cause == "Invalid value":
        hint = ' Text goes in quotes, as in "ask"; true and false are in lower case.'
    elif cause.startswith(("Cannot overwrite", "Cannot declare")):
        cause = "This is set twice"
    return PolicyError(line, f"{cause[0].lower()}{cause[1:]}.{hint}")


def _line_of(text: str, place: Place) -> int:
    """The parser keeps no positions, so search for the longest start of the file that lacks the place."""
    lines = text.split("\n")
    lacking, ceiling = 0, len(lines)
    for _ in range(200):
        if ceiling - lacking <= 1:
            break
        middle = (lacking + ceiling) // 2
        # A start that ends inside a value of several lines does not parse: try a few longer ones.
        for count in range(middle, min(ceiling, middle + 50)):
            try:
                document = tomllib.loads("\n".join(lines[:count]))
            except tomllib.TOMLDecodeError:
                continue
            lacking, ceiling = (lacking, middle) if _holds(document, place) else (count, ceiling)
            break
        else:
            ceiling = middle
    return lacking + 1


def _holds(document: Any, place: Place) -> bool:
    try:
        for part in place:
            document = document[part]
    except (KeyError, IndexError, TypeError):
        return False
    return True
