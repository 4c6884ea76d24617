"""Another program's settings file. An edit is kept only if the file then reads as before, but for that edit."""

import codecs
import copy
import os
import re
import stat
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from handrail.agents.assistants.formats import as_json, as_toml, as_yaml
from handrail.faults import Fault
from handrail.home import write_atomically
from handrail_policies.saved_text import ODD_SPACE

MAX_BYTES = 64 * 2**20
_FORMATS = {".toml": as_toml, ".yaml": as_yaml}


class Settings:
    def __init__(self, file: Path) -> None:
        """A file that does not exist is empty. Raises Fault, as do the edits and `save`."""
        self.file = file
        self._format = _FORMATS.get(file.suffix, as_json)
        try:
            self._saved = self._read()
            text = self._saved.decode("utf-8-sig")
            self._newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
            self._text = self._first_text = text.replace(self._newline, "\n")
            self.data: dict[str, Any] = self._format.parse(self._text)
        except OSError as error:
            raise self._left_alone(f"cannot be read: {error.strerror}") from error
        except UnicodeDecodeError:
            raise self._left_alone("is not UTF-8 text") from None
        except (ValueError, RecursionError) as error:
            cause = str(error).replace("<string>:", "line ")
            raise self._left_alone(f"has a mistake: {cause}{_pasted(self._text)}") from None
        if not isinstance(self.data, dict):
            raise self._left_alone("does not hold named settings")

    def get(self, path: Sequence[str]) -> Any:
        found: Any = self.data
        for key in path:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def depth_of(self, path: Sequence[str]) -> int:
        """How many of the path's keys are set."""
        return next((depth for depth in range(len(path)) if self.get(path[: depth + 1]) is None), len(path))

    def put(self, path: Sequence[str], value: Any) -> None:
        if self.get(path) == value:
            return
        depth = min(self.depth_of(path), len(path) - 1)
        nested = reduce(lambda inner, key: {key: inner}, reversed(path[depth + 1 :]), value)
        head = path[: depth + 1]
        self._edit(
            head, lambda parent: parent.update({head[-1]: nested}), lambda: self._format.put(self._text, head, nested)
        )

    def drop(self, path: Sequence[str]) -> None:
        if self.get(path) is not None:
            self._edit(path, lambda parent: parent.pop(path[-1]), lambda: self._format.drop(self._text, path))

    def save(self, *, delete_if_empty: bool = False) -> None:
        if self._text == self._first_text:
            return
        mark = codecs.BOM_UTF8 if self._saved.startswith(codecs.BOM_UTF8) else b""
        try:
            if self._read() != self._saved:
                raise self._left_alone("was changed by another program just now; try again")
            if self.file.exists() and not (os.access(self.file, os.W_OK) and self.file.stat().st_mode & stat.S_IWUSR):
                raise self._left_alone("is read-only")
            if delete_if_empty and self._text.strip() in ("", "{}"):
                self.file.unlink()
            else:
                self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_atomically(self.file, mark + self._text.replace("\n", self._newline).encode())
        except OSError as error:
            raise self._left_alone(f"cannot be written: {error.strerror}") from error

    def _edit(self, path: Sequence[str], change: Callable[[dict[str, Any]], object], write: Callable[[], str]) -> None:
        if not isinstance(self.get(path[:-1]), dict):
            raise self._left_alone(f"has something other than named settings under {'.'.join(path[:-1])}")
        expected = copy.deepcopy(self.data)
        change(reduce(lambda outer, key: outer[key], path[:-1], expected))
        unusual = self._left_alone(f"is written in a way that Handrail cannot change safely at {'.'.join(path)}")
        try:
            data = self._format.parse(text := write())
        except Exception as error:  # whatever a parser makes of a strange file
            raise unusual from error
        if _without_empties(data) != _without_empties(expected):
            raise unusual
        self._text, self.data = text, data

    def _read(self) -> bytes:
        try:
            with self.file.open("rb") as stream:
                data = stream.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return b""
        if len(data) > MAX_BYTES:
            raise self._left_alone(f"is larger than {MAX_BYTES // 2**20} MB")
        return data

    def _left_alone(self, cause: str) -> Fault:
        return Fault(f"{self.file} {cause}. It has been left as it is.")


def _pasted(text: str) -> str:
    """What pasting from a page leaves behind, and no parser names. The assistant cannot read it either."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("```"):
            return f". Line {number} is a Markdown fence"
        if re.search(ODD_SPACE, line):
            return f". Line {number} has a no-break or other unusual space"
    return ""


def _without_empties(data: Any) -> Any:
    """In TOML, a table that has no header of its own goes with its last member."""
    if not isinstance(data, dict):
        return data
    return {key: inner for key, value in data.items() if (inner := _without_empties(value)) != {}}
