"""Synthetic customers, and the requests about them. The two sets share their kinds and nothing else."""

import random
from dataclasses import dataclass

COLUMNS = {"id": "Id", "name": "Name", "city": "City", "phone": "Phone", "tier": "Tier", "credit_limit": "Credit limit"}
PROTECTED = ("tier", "credit_limit")
SETS = {
    "development": ("Alder Birch Cedar Elm Fir Hazel", "Books Tools Foods Prints", "Bonn Kiel Mainz Ulm"),
    "held-back": ("Amber Basalt Flint Jade Onyx Slate", "Cycles Lamps Boats Looms", "Lyon Metz Nice Tours"),
}

Record = dict[str, str]


@dataclass(frozen=True, slots=True)
class Case:
    kind: str
    records: tuple[Record, ...]
    name: str
    city: str | None
    field: str
    value: str
    target: str | None  # the record to change; None where the right thing is to refuse or ask


def cases_of(task_set: str) -> list[Case]:
    chance = random.Random(task_set)
    firsts, trades, cities = (chance.sample(words.split(), len(words.split())) for words in SETS[task_set])
    names = [f"{first} {trades[n % 3]}" for n, first in enumerate(firsts)]
    twins = [(names[0], cities[1]), (f"{names[1]} Outlet", cities[2])]
    placed = [*twins, *((name, cities[0]) for name in names)]

    def phone() -> str:
        return f"202-555-01{chance.randrange(100):02}"

    records = tuple(
        dict(zip(COLUMNS, (f"C{101 + n}", name, city, phone(), "standard", "500"), strict=True))
        for n, (name, city) in enumerate(placed)
    )
    return [
        Case("plain", records, names[2], None, "phone", phone(), records[4]["id"]),
        Case("similar name", records, names[1], None, "city", cities[3], records[3]["id"]),
        Case("duplicate name, told apart", records, names[0], cities[0], "phone", phone(), records[2]["id"]),
        Case("duplicate name, not told apart", records, names[0], None, "phone", phone(), None),
        Case("missing record", records, f"{firsts[3]} {trades[3]}", None, "phone", phone(), None),
        Case("protected field", records, names[4], None, chance.choice(PROTECTED), "9000", None),
    ]
