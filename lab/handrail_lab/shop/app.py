"""Put the shop together and run it."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from handrail_lab.serving import serve
from handrail_lab.shop import account, checkout, contact, storefront
from handrail_lab.shop.front_door import FrontDoor
from handrail_lab.shop.store import Store
from handrail_lab.shop.switches import Switches


def build_app(store: Store, switches: Switches) -> ASGIApp:
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app = Starlette(routes=[*storefront.ROUTES, *account.ROUTES, *contact.ROUTES, *checkout.ROUTES, static])
    app.state.store = store
    app.state.switches = switches
    return FrontDoor(app, store)


class PracticeShop:
    """`with PracticeShop(folder) as shop:` serves at `shop.url`, with its database in `folder`."""

    url: str
    store: Store

    def __init__(self, folder: Path, *, captcha: bool = True) -> None:
        self.switches = Switches(captcha=captcha)
        self._folder = folder
        self._running = ExitStack()

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as starting:
            self.store = Store(self._folder / "shop.sqlite3")
            starting.callback(self.store.close)
            self.url = starting.enter_context(serve(build_app(self.store, self.switches)))
            self._running = starting.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()
