"""What a task's pages have said about its order so far. It is in clear, so it stays in memory."""

from handrail.protocol.link import PageEvent, Scene, SeenOrder
from handrail_policies.orders import Item, Order
from handrail_policies.sites import host_of


class OrderNotes:
    def see(self, event: PageEvent, url: str) -> None:
        """Take each event of the task's tabs, with its tab's address."""

    def order(self, scene: Scene | None, url: str) -> Order:
        """What a click in this scene would buy. `url` is its tab's."""
        seen = (scene and scene.order) or SeenOrder()
        items = tuple(Item(item.name, item.quantity) for item in seen.items)
        return Order(seen.shop, host_of(url), items, seen.address, seen.payment, seen.renewal)
