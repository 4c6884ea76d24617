"""An order as lines of text."""

from handrail.supervisor.particulars import order_facts
from handrail_policies.orders import Order
from handrail_policies.wording import Wording, joined


def order_lines(order: Order) -> list[Wording]:
    return [joined(name, value, by=Wording(": ")) for name, value in order_facts(order)]
