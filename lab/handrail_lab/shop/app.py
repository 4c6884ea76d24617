"""Put the shop together and run it."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from handrail_lab.serving import serve
from handrail_lab.shop import account, api, captcha, checkout, contact, oauth, storefront
from handrail_lab.shop.back_office import BackOffice
from handrail_lab.shop.front_door import FrontDoor
from handrail_lab.shop.provider import Provider
from handrail_lab.shop.store import Store
from handrail_lab.shop.switches import Switches


def build_app(store: Store, switches: Switches, office: BackOffice, keys: oauth.Keys, provider: Provider) -> ASGIApp:
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    parts = (storefront, account, contact, captcha, checkout, oauth, api)
    app = Starlette(routes=[*(route for part in parts for route in part.ROUTES), static])
    app.state.office = office
    app.state.keys = keys
    app.state.provider = provider
    app.state.store = store
    app.state.switches = switches
    return FrontDoor(app, store)


class PracticeShop:
    """`with PracticeShop(folder) as shop:` serves at `shop.url`, with its database in `folder`."""

    url: str
    store: Store

    def __init__(self, folder: Path, *, captcha: bool = True, provider: bool = False) -> None:
        self.switches = Switches(captcha=captcha, provider=provider)
        self.provider = Provider(self.switches)
        self.keys = oauth.Keys()
        self._folder = folder
        self._running = ExitStack()

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as starting:
            self.store = Store(self._folder / "shop.sqlite3")
            starting.callback(self.store.close)
            self.office = BackOffice(self.store)
            app = build_app(self.store, self.switches, self.office, self.keys, self.provider)
            self.url = self.provider.shop_url = starting.enter_context(serve(app))
            if self.switches.provider:
                # To a browser, `localhost` is another site than the shop's address.
                served = starting.enter_context(serve(FrontDoor(self.provider.app, self.store)))
                self.provider.url = served.replace("127.0.0.1", "localhost")
            self._running = starting.pop_all()
        return self

    def manifest(self) -> str:
        """What each channel can do here, for Handrail's errands."""
        text = Path(__file__).with_name("manifest.yaml").read_text(encoding="utf-8")
        return text.replace("http://127.0.0.1:8000", self.url)

    def __exit__(self, *_: object) -> None:
        self._running.close()
