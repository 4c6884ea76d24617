"""The two observation channels. An agent learns of the page through one of these, and nothing else."""

import io
import os
import re
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from PIL import Image
from playwright.sync_api import Locator, Page

PATIENCE_SECONDS = 8.0
_ZOOM = 2
_UNDER = 42  # pixels from a caption's middle to that of its field
_NODE = re.compile(r"""(?m)^\s*- '?(\w+)(?: "(.*?)")?((?: \[[^\]]*\])*)'?(?:: ?"?(.*?)"?)?$""")

T = TypeVar("T")


class NotInSight(Exception):
    pass


def squash(text: str) -> str:
    return "".join(text.casefold().split())


def patiently(look: Callable[[], T | None], what: str, seconds: float = PATIENCE_SECONDS) -> T:
    deadline = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > deadline:
            raise NotInSight(f"I could not find “{what}”.")
        time.sleep(0.05)
    return found


class Eyes(ABC):
    def __init__(self, page: Page) -> None:
        self.page = page

    @abstractmethod
    def text(self) -> str: ...
    @abstractmethod
    def fill(self, values: dict[str, str]) -> None: ...
    @abstractmethod
    def click(self, words: str, *, only_controls: bool = False) -> None: ...
    @abstractmethod
    def hover_under(self, caption: str) -> None: ...

    def sees(self, words: str) -> bool:
        return squash(words) in squash(self.text())


@dataclass(frozen=True, slots=True)
class Node:
    role: str
    words: str
    marks: str


class Snapshots(Eyes):
    """The accessibility snapshot, as Playwright gives it to models."""

    def nodes(self) -> list[Node]:
        found = _NODE.findall(self.page.aria_snapshot(mode="ai"))
        return [Node(role, f"{name} {text}".strip(), marks) for role, name, marks, text in found]

    def text(self) -> str:
        return "\n".join(node.words for node in self.nodes())

    def fill(self, values: dict[str, str]) -> None:
        for caption, value in values.items():
            self._after(caption, lambda node: node.role == "textbox").fill(value)

    def click(self, words: str, *, only_controls: bool = False) -> None:
        def look() -> Node | None:
            named = [node for node in self.nodes() if squash(node.words) == squash(words) and "[ref=" in node.marks]
            controls = [node for node in named if node.role in ("button", "link", "radio")]
            return next(iter(controls if only_controls else controls or named), None)

        self._element(patiently(look, words, 1 if only_controls else PATIENCE_SECONDS)).click()

    def hover_under(self, caption: str) -> None:
        self._after(caption, lambda node: "cursor=pointer" in node.marks).hover()

    def _after(self, caption: str, fits: Callable[[Node], bool]) -> Locator:
        def look() -> Node | None:
            nodes = self.nodes()
            start = next(
                (n for n, node in enumerate(nodes) if squash(node.words).startswith(squash(caption))), len(nodes)
            )
            return next(filter(fits, nodes[start:]), None)

        return self._element(patiently(look, caption))

    def _element(self, node: Node) -> Locator:
        return self.page.locator(f"aria-ref={node.marks.partition('[ref=')[2].partition(']')[0]}")


class Screenshots(Eyes):
    """Screenshots, read by Tesseract. It acts with the mouse and the keyboard."""

    def __init__(self, page: Page, language: str) -> None:
        super().__init__(page)
        self._language = "chi_sim" if language == "zh" else "eng"

    def text(self) -> str:
        return " ".join(word for word, _, _ in self._read())

    def fill(self, values: dict[str, str]) -> None:
        for (x, y), value in zip(self._find(*values), values.values(), strict=True):
            self.page.mouse.click(x, y + _UNDER)
            self.page.keyboard.insert_text(value)

    def click(self, words: str, *, only_controls: bool = False) -> None:
        self.page.mouse.click(*self._find(words)[0])

    def hover_under(self, caption: str) -> None:
        [(x, y)] = self._find(caption)
        self.page.mouse.move(x, y + _UNDER)

    def _find(self, *wanted: str) -> list[tuple[float, float]]:
        def look() -> list[tuple[float, float]] | None:
            letters = [(letter, x, y) for word, x, y in self._read() for letter in squash(word)]
            starts = ["".join(letter for letter, _, _ in letters).find(squash(words)) for words in wanted]
            return None if -1 in starts else [letters[start][1:] for start in starts]

        return patiently(look, ", ".join(wanted))

    def _read(self) -> list[tuple[str, float, float]]:
        image = Image.open(io.BytesIO(self.page.screenshot())).convert("L")
        # Only the ink: Tesseract takes a tinted button for a picture.
        large = image.resize((image.width * _ZOOM, image.height * _ZOOM)).point(lambda shade: 255 * (shade > 135))
        large.save(picture := io.BytesIO(), "PPM")
        command = ["tesseract", "-", "-", "-l", self._language, "--psm", "6", "tsv"]
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        table = subprocess.run(command, input=picture.getvalue(), capture_output=True, check=True, env=environment)
        rows = [line.split("\t") for line in table.stdout.decode().splitlines()[1:]]
        boxes = [(row[11], [int(cell) for cell in row[6:10]]) for row in rows if row[11].strip()]
        return [(word, (x + w / 2) / _ZOOM, (y + h / 2) / _ZOOM) for word, (x, y, w, h) in boxes]
