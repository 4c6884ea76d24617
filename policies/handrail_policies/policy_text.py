"""Reads the policy's TOML with pydantic, so that each mistake names its line and its cause."""

import difflib
import re
import tomllib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import fields
from typing import Any, TypeVar

from pydantic import BeforeValidator, ValidationError, WrapValidator

from handrail_policies.plain_names import plain_name
from handrail_policies.saved_text import ODD_SPACE, tidy_saved

MAX_POLICY_BYTES = 256_000

Value = TypeVar("Value")
KeyPath = tuple[str | int, ...]

_TEXT_OR_ODD_SPACE = re.compile(rf"""("(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#.*)|{ODD_SPACE}""")


class PolicyError(ValueError):
    """A mistake in the policy file. `line` counts from 1."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"Line {line}: {cause}")
        self.line = line
        self.cause = cause


class Mistake(ValueError):
    """Raised by a check of a whole table. `place` leads from that table to the value at fault."""

    def __init__(self, cause: str, *place: str | int) -> None:
        super().__init__(cause)
        self.place = place


def tidy_toml(text: str) -> str:
    """A no-break space is a space, except inside quotes."""
    return _TEXT_OR_ODD_SPACE.sub(lambda found: found[1] or " ", tidy_saved(text))


def read_toml(text: str, validate: Callable[[dict[str, Any]], Value]) -> Value:
    """`validate` is given the file's values under their plain names. Raises PolicyError."""
    if len(text) > MAX_POLICY_BYTES:
        raise PolicyError(1, f"the file is larger than {MAX_POLICY_BYTES // 1000} kB.")
    text = tidy_toml(text)
    try:
        return validate(plain_keys(tomllib.loads(text)))
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(text, str(error)) from None
    except ValidationError as error:
        mistake = _explain(error.errors()[0])
    except Mistake as error:
        mistake = error
    except (RecursionError, ValueError):
        raise PolicyError(1, "a value is nested too deeply or is too long.") from None
    raise PolicyError(line_of(text, mistake.place), str(mistake))


def says(cause: str, fits: Callable[[Any], bool] = lambda _: True) -> WrapValidator:
    """One sentence for whatever pydantic finds wrong with a value. It is read as text, so that `true` is no number."""

    def read(value: object, validate: Callable[[object], object]) -> object:
        with suppress(ValidationError):
            if fits(typed := validate(str(value).strip())):
                return typed
        raise ValueError(cause)

    return WrapValidator(read)


def one_of(choices: Collection[str]) -> BeforeValidator:
    def read(value: object) -> str:
        if (name := plain_name(str(value))) not in choices:
            raise ValueError(f'unknown value "{name[:80]}". {_suggest(name, choices)}')
        return name

    return BeforeValidator(read)


def table_of(known: Collection[str]) -> BeforeValidator:
    def read(values: object) -> object:
        for name in values if isinstance(values, dict) else ():
            if name not in known:
                raise Mistake(f'unknown name "{name[:80]}". {_suggest(name, known)}', name)
        return values

    return BeforeValidator(read)


def names_in(table: Any, **written: str) -> list[str]:
    """A dataclass's fields, as the file names them."""
    return [written.get(field.name, field.name) for field in fields(table)]


def _suggest(typed: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(typed[:80], list(known), n=1, cutoff=0.7)
    return f'Did you mean "{close[0]}"?' if close else f"Choose from: {', '.join(known)}."


def plain_keys(values: Any, *place: str | int) -> Any:
    if isinstance(values, list):
        return [plain_keys(value, *place, index) for index, value in enumerate(values)]
    if not isinstance(values, dict):
        return values
    plain = {}
    for key, value in values.items():
        if plain_name(key) in plain:
            raise Mistake(f'"{key[:80]}" is set twice.', *place, "")
        plain[plain_name(key)] = plain_keys(value, *place, plain_name(key))
    return plain


def _explain(error: Any) -> Mistake:
    place, raised = error["loc"], error.get("ctx", {}).get("error")
    if isinstance(raised, Mistake):
        return Mistake(str(raised), *place, *raised.place)
    *outer, name = [part for part in place if isinstance(part, str)]
    match error["type"]:
        case "missing":
            return Mistake(f"{outer[-1]} needs {name}.", *place[:-1])
        case "tuple_type":
            return Mistake(f"each {name} starts with [[{name}]], in double brackets.", *place)
        case "dict_type" | "dataclass_type":
            return Mistake(f"{name} must be a table: write [{'.'.join([*outer, name])}] on a line of its own.", *place)
    cause = str(raised or error["msg"])
    while isinstance(place[-1], int):
        place = place[:-1]
    return Mistake(f"{name}: {cause}{'' if cause.endswith(('.', '?')) else '.'}", *place)


def _syntax_error(text: str, message: str) -> PolicyError:
    lines = text.rstrip("\n").split("\n")
    position = re.search(r"\(at line (\d+), column \d+\)", message)
    line = min(int(position[1]), len(lines)) if position else len(lines)
    cause = message.partition(" (at ")[0]
    hint = ""
    if cause.endswith((r"character '\n'", "Unterminated string", '''Expected "'"''')):
        # The parser may look for the closing quote as far as the file's end.
        line = next((number for number, each in enumerate(lines[:line], 1) if _leaves_quote_open(each)), line)
        cause = "A quote is not closed"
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


def _leaves_quote_open(line: str) -> bool:
    texts = (text for text in _TEXT_OR_ODD_SPACE.findall(line) if text.startswith(('"', "'")))
    return any(not text[1:].endswith(text[0]) for text in texts)


def line_of(text: str, place: KeyPath) -> int:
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


def _holds(document: Any, place: KeyPath) -> bool:
    try:
        document = plain_keys(document)
        for part in place:
            document = document[part]
    except (KeyError, IndexError, TypeError):
        return False
    except Mistake:  # a name that is set twice counts where it comes again
        pass
    return True
