"""Which items an approved action may carry, and to whom."""

from dataclasses import dataclass

from handrail.wallet.items import Item, Password
from handrail_policies.services import is_payment_provider
from handrail_policies.sites import is_loopback, party_of


@dataclass(frozen=True, slots=True)
class Loan:
    items: tuple[Item, ...] = ()
    parties: frozenset[str] = frozenset()  # those that the question named as getting a card

    def of(self, url: str) -> tuple[Item, ...]:
        """The items whose real values may go to that address."""
        takes_cards = party_of(url) in self.parties or is_payment_provider(url)
        allowed = (item for item in self.items if (item.is_for(url) if isinstance(item, Password) else takes_cards))
        return tuple(allowed) if is_private(url) else ()


def is_private(url: str) -> bool:
    return url.startswith("https:") or (url.startswith("http:") and is_loopback(url))
