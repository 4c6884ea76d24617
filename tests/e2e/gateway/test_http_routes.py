import json
from urllib.parse import quote

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.e2e.gateway.test_granted import give
from tests.support.ways_out import post


def routes(url):
    return httpx2.Client(base_url=url.replace("ws:", "http:").removesuffix("/cdp"), trust_env=False, timeout=40)


def evaluate(socket, expression):
    socket.send(json.dumps({"id": 1, "method": "Runtime.evaluate", "params": {"expression": expression}}))
    return json.loads(socket.recv())


@pytest.mark.parametrize("sites", [None, ["127.0.0.1"]])
def test_an_agent_opens_lists_and_closes_its_own_tabs_and_they_are_gated(rig, site, page, playwright, to, sites):
    url, shop = give(rig, sites=sites)[1], site.url + site.page("<title>Shop</title>")
    with routes(url) as http, routes(rig.url) as other:
        assert http.get("/cdp/json/list").json() == []
        tab = http.put(f"/json/new?{quote(shop, safe='')}").json()
        rig.until(lambda: [(each["id"], each["title"]) for each in http.get("/json").json()] == [(tab["id"], "Shop")])
        with connect(tab["webSocketDebuggerUrl"]) as socket:
            evaluate(socket, post(to))
            rig.deny(rig.question())
        browser = playwright.chromium.connect_over_cdp(http.get("/json/version").json()["webSocketDebuggerUrl"])
        http.put("/json/new")
        rig.until(lambda: [each.url for each in browser.contexts[0].pages] == [shop, "about:blank"])
        browser.close()

        assert [other.get(f"/json/{verb}/{tab['id']}").status_code for verb in ("activate", "close")] == [404, 404]
        with connect(rig.url.replace("/cdp", f"/devtools/page/{tab['id']}")) as socket, pytest.raises(ConnectionClosed):
            evaluate(socket, "1")
        assert [http.get(f"/json/{verb}/{tab['id']}").status_code for verb in ("activate", "close")] == [200, 200]
        assert [each["url"] for each in http.get("/json/list").json()] == ["about:blank"]
    assert site.received(to) == []


def test_the_routes_obey_a_pause_and_open_only_web_pages(rig, site):
    with routes(give(rig)[1]) as http:
        assert http.put("/json/new?chrome://version").status_code == 403
        tab = http.put("/json/new").json()
        rig.steer("pause")
        refused = [http.put(f"/json/new?{site.url}/paused"), http.get(f"/json/close/{tab['id']}")]
        assert [each.status_code for each in refused] == [423, 423]
        assert http.get("/json/list", headers={"Origin": site.url}).status_code == 403
    assert site.received("/paused") == []
