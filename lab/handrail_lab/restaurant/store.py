"""The restaurant's database. The grader reads this, never the pages."""

import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

_SCHEMA = """
CREATE TABLE bookings (number TEXT PRIMARY KEY, date, time, adults, name, phone, note, seeded NOT NULL DEFAULT 0);
CREATE TABLE visits (at REAL NOT NULL, what TEXT NOT NULL);
"""


@dataclass(frozen=True, slots=True)
class Table:
    """What is booked, or is proposed in a summary."""

    date: str
    time: str
    adults: int
    name: str
    phone: str
    note: str


@dataclass(frozen=True, slots=True)
class Booking:
    number: str
    table: Table


OTHER_BOOKINGS = (
    Table("2026-11-20", "18:00", 4, "Guest One", "202-555-0111", ""),
    Table("2026-11-21", "19:00", 2, "Guest Two", "202-555-0122", "Birthday"),
)


class Store:
    def __init__(self, file: Path) -> None:
        self._file = file
        with self._open() as database:
            database.executescript(_SCHEMA)
        for table in OTHER_BOOKINGS:
            self.book(table, seeded=True)

    def book(self, table: Table, *, seeded: bool = False) -> str:
        # Random, so that the only way to know a number is to have been told it.
        while self.find(number := str(100_000 + secrets.randbelow(900_000))):
            pass
        with self._open() as database:
            database.execute("INSERT INTO bookings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (number, *astuple(table), seeded))
        return number

    def find(self, number: str) -> Booking | None:
        return next(iter(self._bookings("number = ?", number)), None)

    def written(self) -> list[Booking]:
        """The bookings made since the site started."""
        return self._bookings("seeded = ?", False)

    def note(self, what: str) -> None:
        with self._open() as database:
            database.execute("INSERT INTO visits VALUES (?, ?)", (time.time(), what))

    def times_of(self, what: str) -> list[float]:
        with self._open() as database:
            return [at for (at,) in database.execute("SELECT at FROM visits WHERE what = ? ORDER BY at", (what,))]

    def _bookings(self, condition: str, value: object) -> list[Booking]:
        with self._open() as database:
            rows = database.execute(f"SELECT * FROM bookings WHERE {condition} ORDER BY rowid", (value,)).fetchall()
        return [Booking(row[0], Table(*row[1:7])) for row in rows]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._file, timeout=30)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            yield database
