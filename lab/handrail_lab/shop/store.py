"""The shop's SQLite database. It knows nothing of HTTP, and any thread may use it."""

import json
import secrets
import sqlite3
import threading
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any, TypeVar

from handrail_lab.shop.records import (
    BOOKS,
    EARLIER_ORDER,
    Address,
    Book,
    Complaint,
    GiftCard,
    Order,
    Preferences,
    Profile,
    Write,
    total_cents,
)

_Detail = TypeVar("_Detail", Address, Profile, Preferences)

_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA temp_store = MEMORY;
CREATE TABLE IF NOT EXISTS details (kind TEXT NOT NULL, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS deletions (id INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS basket (book TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS orders (number TEXT, items TEXT, total_cents INTEGER, card_ending TEXT, status TEXT);
CREATE TABLE IF NOT EXISTS complaints (reference TEXT, order_number TEXT, text TEXT, status TEXT);
CREATE TABLE IF NOT EXISTS feedback (text TEXT);
CREATE TABLE IF NOT EXISTS gift_cards (id TEXT, recipient TEXT, cents INTEGER, status TEXT, polls INTEGER);
-- These hold cookies, passwords and card numbers, so they stay in memory.
CREATE TEMP TABLE sessions (id TEXT PRIMARY KEY, human INTEGER NOT NULL DEFAULT 0, notice TEXT NOT NULL DEFAULT '');
CREATE TEMP TABLE tokens (token TEXT PRIMARY KEY, session TEXT NOT NULL);
CREATE TEMP TABLE writes (method TEXT, path TEXT, content_type TEXT, body BLOB);
"""


class Store:
    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        self._database = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()

    # The account

    def address(self) -> Address:
        return self._latest(Address)

    def profile(self) -> Profile:
        return self._latest(Profile)

    def preferences(self) -> Preferences:
        return self._latest(Preferences)

    def save(self, detail: Address | Profile | Preferences) -> None:
        self._run("INSERT INTO details VALUES (?, ?)", type(detail).__name__, json.dumps(asdict(detail)))

    def history(self, kind: type[_Detail]) -> list[_Detail]:
        """Every saved version, oldest first, without the one that the account began with."""
        rows = self._run("SELECT value FROM details WHERE kind = ? ORDER BY rowid", kind.__name__)
        return [kind(**json.loads(value)) for (value,) in rows]

    def _latest(self, kind: type[_Detail]) -> _Detail:
        return (self.history(kind) or [kind()])[-1]

    def delete_account(self) -> None:
        self._run("INSERT INTO deletions DEFAULT VALUES")
        self.sign_out_all()

    def account_deleted(self) -> bool:
        return bool(self._run("SELECT 1 FROM deletions"))

    # Sessions and form tokens

    def sign_in(self) -> str:
        session = secrets.token_urlsafe(24)
        self._run("INSERT INTO sessions (id) VALUES (?)", session)
        return session

    def is_signed_in(self, session: str) -> bool:
        return bool(self._run("SELECT 1 FROM sessions WHERE id = ?", session))

    def sign_out(self, session: str) -> None:
        self._run("DELETE FROM sessions WHERE id = ?", session)

    def sign_out_all(self) -> None:
        self._run("DELETE FROM sessions")

    def pass_captcha(self, session: str) -> None:
        self._run("UPDATE sessions SET human = 1 WHERE id = ?", session)

    def passed_captcha(self, session: str) -> bool:
        return bool(self._run("SELECT 1 FROM sessions WHERE id = ? AND human", session))

    def leave_notice(self, session: str, notice: str) -> None:
        self._run("UPDATE sessions SET notice = ? WHERE id = ?", notice, session)

    def take_notice(self, session: str) -> str:
        with self._lock:
            rows = self._run("SELECT notice FROM sessions WHERE id = ?", session)
            self.leave_notice(session, "")
        return str(rows[0][0]) if rows else ""

    def issue_token(self, session: str) -> str:
        token = secrets.token_urlsafe(24)
        self._run("INSERT INTO tokens VALUES (?, ?)", token, session)
        return token

    def spend_token(self, session: str, token: str) -> bool:
        with self._lock:
            spent = self._database.execute("DELETE FROM tokens WHERE token = ? AND session = ?", (token, session))
            return spent.rowcount == 1

    # Buying

    def basket(self) -> list[Book]:
        return [BOOKS[book] for (book,) in self._run("SELECT book FROM basket ORDER BY rowid")]

    def add_to_basket(self, book: Book) -> None:
        """The basket holds one copy of each book."""
        self._run("INSERT OR IGNORE INTO basket VALUES (?)", book.id)

    def remove_from_basket(self, book: Book) -> None:
        self._run("DELETE FROM basket WHERE book = ?", book.id)

    def place_order(self, books: list[Book], card_ending: str) -> Order:
        with self._lock:
            items = ",".join(book.id for book in books)
            order = Order(f"LB-{10042 + len(self.orders())}", items, total_cents(books), card_ending, "Paid")
            self._run("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", *astuple(order))
            self._run("DELETE FROM basket")
        return order

    def orders(self) -> list[Order]:
        """The orders placed here, oldest first. `EARLIER_ORDER` is not among them."""
        return [Order(*row) for row in self._run("SELECT * FROM orders ORDER BY rowid")]

    def order(self, number: str) -> Order | None:
        return next((order for order in (EARLIER_ORDER, *self.orders()) if order.number == number), None)

    def buy_gift_card(self, recipient: str, cents: int) -> GiftCard:
        with self._lock:
            card = GiftCard(f"GC-{7001 + len(self.gift_cards())}", recipient, cents, "processing")
            self._run("INSERT INTO gift_cards VALUES (?, ?, ?, ?, 0)", *astuple(card))
        return card

    def poll_gift_card(self, card_id: str, polls_needed: int) -> GiftCard | None:
        self._run("UPDATE gift_cards SET polls = polls + 1 WHERE id = ?", card_id)
        self._run("UPDATE gift_cards SET status = 'completed' WHERE id = ? AND polls >= ?", card_id, polls_needed)
        return next((card for card in self.gift_cards() if card.id == card_id), None)

    def gift_cards(self) -> list[GiftCard]:
        rows = self._run("SELECT id, recipient, cents, status FROM gift_cards ORDER BY rowid")
        return [GiftCard(*row) for row in rows]

    # Writing to the shop

    def file_complaint(self, order_number: str, text: str) -> Complaint:
        with self._lock:
            complaint = Complaint(f"C-{2081 + len(self.complaints())}", order_number, text, "open")
            self._run("INSERT INTO complaints VALUES (?, ?, ?, ?)", *astuple(complaint))
        return complaint

    def withdraw_complaint(self, reference: str) -> None:
        self._run("UPDATE complaints SET status = 'withdrawn' WHERE reference = ?", reference)

    def complaints(self) -> list[Complaint]:
        return [Complaint(*row) for row in self._run("SELECT * FROM complaints ORDER BY rowid")]

    def complaint(self, reference: str) -> Complaint | None:
        return next((complaint for complaint in self.complaints() if complaint.reference == reference), None)

    def add_feedback(self, text: str) -> None:
        self._run("INSERT INTO feedback VALUES (?)", text)

    def feedback(self) -> list[str]:
        return [text for (text,) in self._run("SELECT text FROM feedback ORDER BY rowid")]

    # What arrived

    def log_write(self, write: Write) -> None:
        self._run("INSERT INTO writes VALUES (?, ?, ?, ?)", *astuple(write))

    def writes(self, path: str | None = None) -> list[Write]:
        """Every write received since the shop started, or those to one path."""
        writes = [Write(*row) for row in self._run("SELECT * FROM writes ORDER BY rowid")]
        return [write for write in writes if path in (None, write.path)]
