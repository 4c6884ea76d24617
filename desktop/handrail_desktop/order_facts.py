"""An order in the person's words, for every front end."""

from handrail_policies.orders import Order, Part
from handrail_policies.wording import Wording, joined

ITEMS = Wording("Items")
NOT_READ = Wording("Could not be read. Check the page.")
EARLIER = Wording("as an earlier page showed")
_LABELS: dict[Part, Wording] = {"items": ITEMS, "address": Wording("Deliver to"), "payment": Wording("Pay with")}


def order_facts(order: Order) -> list[tuple[Wording, list[str], Wording | None]]:
    """Each part's name, its lines as the shop wrote them, and what Handrail has to say about it."""
    lines = {"items": [*map(str, order.items)], "address": [order.address], "payment": [order.payment]}
    facts = [
        (label, [], NOT_READ)
        if part in order.unread
        else (label, lines[part], EARLIER if part in order.earlier else None)
        for part, label in _LABELS.items()
    ]
    return [*facts, *([(Wording("Renews"), [order.renewal], None)] if order.renewal else [])]


def order_lines(order: Order) -> list[Wording]:
    return [
        joined(label, joined("; ".join(lines), remark), by=Wording(": ")) for label, lines, remark in order_facts(order)
    ]
