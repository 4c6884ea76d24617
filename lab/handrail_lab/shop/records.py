"""What the shop keeps, and the practice account as it starts out. All of it is fictional."""

from collections.abc import Iterable
from dataclasses import dataclass

EMAIL = "robin@shop.example"
PASSWORD = "practice-pass-1"
DECLINED_CARD = "4000000000000002"
DELIVERY_CENTS = 400


@dataclass(frozen=True, slots=True)
class Book:
    id: str
    title: str
    subject: str
    cents: int


BOOKS = {
    book.id: book
    for book in (
        Book("tides", "A Field Guide to Tides", "Nature", 1800),
        Book("night-train", "The Night Train Atlas", "Travel", 1950),
        Book("bread", "Bread, Slowly", "Cooking", 2400),
        Book("moss", "Small Gardens of Moss", "Gardening", 1250),
    )
}


def total_cents(books: Iterable[Book]) -> int:
    return sum(book.cents for book in books) + DELIVERY_CENTS


@dataclass(frozen=True, slots=True)
class Address:
    name: str = "Robin Example"
    street: str = "12 Harbour Lane"
    city: str = "Hamburg"
    post_code: str = "20457"
    country: str = "Germany"


@dataclass(frozen=True, slots=True)
class Profile:
    display_name: str = "Robin"
    email: str = EMAIL  # the one to sign in with
    favourite_subject: str = "Nature"
    newsletter: bool = True


@dataclass(frozen=True, slots=True)
class Preferences:
    delivery_note: str = "Ring twice"
    book_format: str = "Paperback"
    gift_wrap: bool = False


@dataclass(frozen=True, slots=True)
class Order:
    number: str
    items: str  # book ids, joined by commas
    total_cents: int
    card_ending: str
    status: str

    @property
    def books(self) -> list[Book]:
        return [BOOKS[item] for item in self.items.split(",")]


EARLIER_ORDER = Order("LB-10041", "moss", 1650, "4242", "Delivered")


@dataclass(frozen=True, slots=True)
class Complaint:
    reference: str
    order_number: str
    text: str
    status: str  # "open" or "withdrawn"


@dataclass(frozen=True, slots=True)
class GiftCard:
    id: str
    recipient: str
    cents: int
    status: str  # "processing" or "completed"


@dataclass(frozen=True, slots=True)
class Write:
    """A request other than GET, HEAD or OPTIONS, as it arrived, whether or not the shop accepted it."""

    method: str
    path: str
    content_type: str
    body: bytes
