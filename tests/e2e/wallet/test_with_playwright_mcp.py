"""From `handrail wallet add` to a paid order, with the real Playwright MCP and a search of all that it was sent."""

import json

from click.testing import CliRunner

from handrail_desktop.cli import handrail
from handrail_lab.shop import EMAIL, PASSWORD, PracticeShop
from tests.support.rig import until
from tests.support.served import Served
from tests.support.tapped import found_in, playwright_mcp
from tests.support.wallets import CVC, EXPIRY, NUMBER


def test_it_signs_in_and_pays_the_provider_and_no_byte_that_it_received_holds_a_real_value(tmp_path):
    home, env = tmp_path / "home", {"HANDRAIL_KEY_FILE": str(tmp_path / "key"), "HANDRAIL_DEBUG": "1"}
    with PracticeShop(tmp_path / "shop", captcha=False, provider=True) as shop:
        items = [
            {"name": "Everyday", "kind": "card", "number": NUMBER, "expiry": EXPIRY, "cvc": CVC},
            {"name": "Books", "kind": "password", "site": shop.url, "username": EMAIL, "password": PASSWORD},
        ]
        runner = CliRunner(env=env | {"HANDRAIL_HOME": str(home)})
        added = runner.invoke(handrail, ["wallet", "add", "--json"], input=json.dumps(items)).stdout
        card, sign_in = (json.loads(line)["stand_in"] for line in added.splitlines())
        with Served(home, env=env) as app, playwright_mcp(app.url, tmp_path / "mcp") as agent:
            agent.open(f"{shop.url}/sign-in")
            agent.type("Email", EMAIL)
            agent.type("Password", sign_in["password"])
            agent.click("Sign in")
            agent.click("Add to basket")
            agent.open(f"{shop.url}/checkout")
            agent.type("Name on card", "A Reader")
            for label, key in {"Card number": "number", "Expiry": "expiry", "Security code": "cvc"}.items():
                agent.type(label, card[key])
            agent.click("Pay")
            question = app.question()
            assert question["order"]["payment"] == "Everyday (Visa •••• 4242)"
            agent.look_everywhere()
            assert not shop.store.writes("/v1/tokens")
            app.answer(question, "approve")
            app.outcome(question, "confirmed")
            until(lambda: "has been placed" in agent.call("browser_snapshot"), "the order's page")
            agent.look_everywhere()
            logs = [app.errors(), json.dumps(app.events)]
        [given] = [json.loads(write.body) for write in shop.store.writes("/v1/tokens")]
        assert (given["card_number"], given["card_expiry"], given["card_cvc"]) == (NUMBER, EXPIRY, CVC)
        assert len(shop.store.orders()) == len(app.of("question")) == 1
    stand_ins, real = [card["number"], sign_in["password"]], [NUMBER, PASSWORD]
    assert found_in(agent.heard, [*stand_ins, *real, f'card_cvc\\":\\"{CVC}']) == stand_ins
    assert found_in(logs, real) == []
    files = [path for path in home.rglob("*") if path.is_file()]
    spellings = [value.encode(encoding) for value in real for encoding in ("utf-8", "utf-16-le")]
    assert [path for path in files if any(each in path.read_bytes() for each in spellings)] == []
