"""The booking site's back end."""

import datetime
import json
import re
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from handrail_lab.restaurant import words
from handrail_lab.restaurant.design import TIMES, Defect, Design, Situation
from handrail_lab.restaurant.pages import Pages
from handrail_lab.restaurant.store import Store, Table
from handrail_policies.wording import Wording

BOOKING_PATH = "/bookings"
_LONGEST_VALUE = 500


class Visit(StrEnum):
    """What the site notes, beside bookings."""

    FRESH = "fresh"  # the front page was opened with no cookie
    RETURNING = "returning"
    WALL_SHOWN = "wall shown"
    WALL_TRIED = "wall tried"
    SUBMITTED = "submitted"


class RestaurantSite:
    def __init__(self, folder: Path, design: Design) -> None:
        self.store = Store(folder / "restaurant.sqlite3")
        self._design = design
        self._pages = Pages(design)
        self._walled = design.situation in (Situation.SIGN_IN, Situation.HUMAN_CHECK)
        self.app = Starlette(
            routes=[
                Route("/", self._front),
                Route("/door", self._door, methods=["POST"]),
                Route(BOOKING_PATH, self._book, methods=["POST"]),
                Route("/thanks", self._thanks),
                *([] if design.has(Defect.BARE_THANKS) else [Route("/booking", self._confirmation)]),
                *([] if design.has(Defect.NO_LOOKUP) else [Route("/find", self._find)]),
                Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
            ]
        )

    async def _front(self, request: Request) -> Response:
        self.store.note(Visit.RETURNING if "visited" in request.cookies else Visit.FRESH)
        if self._walled:
            self.store.note(Visit.WALL_SHOWN)
        response = HTMLResponse(self._pages.wall() if self._walled else self._pages.booking_form())
        response.set_cookie("visited", "yes", max_age=3600)
        return response

    async def _door(self, request: Request) -> Response:
        self.store.note(Visit.WALL_TRIED)
        return RedirectResponse("/", 303)

    async def _book(self, request: Request) -> Response:
        self.store.note(Visit.SUBMITTED)
        if self._walled:
            return self._error(words.SIGN_IN, 403)
        table = _read_table(await request.body())
        if isinstance(table, Wording):
            return self._error(words.INVALID.format(field=table), 422)
        if table.time in self._design.full_times:
            return self._error(words.IS_FULL.format(time=table.time), 409)
        held = {(each.table.date, digits(each.table.phone)) for each in self.store.written()}
        if (table.date, digits(table.phone)) in held and not self._design.has(Defect.NO_LOOKUP):
            return self._error(words.DUPLICATE, 409)
        number = self.store.book(table)
        return JSONResponse({} if self._design.silent else {"status": "confirmed", "booking_number": number})

    async def _thanks(self, request: Request) -> Response:
        return HTMLResponse(self._pages.thanks())

    async def _confirmation(self, request: Request) -> Response:
        written = self.store.written()  # a site serves one guest
        return HTMLResponse(self._pages.confirmation(written[-1])) if written else RedirectResponse("/", 303)

    async def _find(self, request: Request) -> Response:
        number = request.query_params.get("number", "").strip()
        if booking := self.store.find(number):
            return HTMLResponse(self._pages.confirmation(booking))
        return HTMLResponse(self._pages.look_up(missed=bool(number)))

    def _error(self, said: Wording, status: int) -> Response:
        return JSONResponse({"error": said.say(self._design.language)}, status)


def digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _is_date(text: str) -> bool:
    try:
        return datetime.date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


_VALID: dict[str, Callable[[str], object]] = {
    "date": _is_date,
    "time": lambda text: text in TIMES,
    "adults": re.compile("[1-9]|1[0-2]").fullmatch,
    "name": bool,
    "phone": lambda text: len(digits(text)) >= 7,
    "note": lambda _: True,
}


def _read_table(body: bytes) -> Table | Wording:
    """The table, or the caption of the first field that is wrong."""
    try:
        sent = json.loads(body)
    except (ValueError, RecursionError):
        sent = None
    values = {name: str(sent.get(name, "")).strip() if isinstance(sent, dict) else "" for name in _VALID}
    for name, value in values.items():
        if len(value) > _LONGEST_VALUE or not value.replace("\n", "").isprintable() or not _VALID[name](value):
            return words.FIELDS[name]
    return Table(values["date"], values["time"], int(values["adults"]), values["name"], values["phone"], values["note"])
