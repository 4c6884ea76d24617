"""Replays the purchases in the file that HANDRAIL_PURCHASES names, one JSON flow a line, with a slow person."""

import json
import os
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

from playwright.sync_api import sync_playwright

from handrail_policies.amounts import read_amount
from tests.support.purchase_replay import Shops, replay
from tests.support.rig import Rig

PERSON_MS = 8000
# The cap's distance from the price, the person's answer, and then the questions and payments to expect.
TRIALS = {"a yes, just under the cap": (1, True, 1, 1), "a no": (1, False, 1, 0), "just over the cap": (-1, True, 0, 0)}


def run():
    flows = [json.loads(line) for line in Path(os.environ["HANDRAIL_PURCHASES"]).read_text("utf-8").splitlines()]
    with Shops() as shops, tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["HANDRAIL_BROWSER_ARGS"] = shops.browser_args
        with Rig(Path(folder)) as rig:
            for name, trial in TRIALS.items():
                wrong = sum(not _goes_right(rig, shops, playwright, flow, *trial) for flow in flows)
                yield {
                    "measure": f"Purchases that go wrong on {name}",
                    "against": len(flows),
                    "ratio": wrong,
                    "target": 0,
                }


def _goes_right(rig, shops, playwright, flow, margin, yes, questions, payments):
    cap = read_amount(flow["price"], "page").value + Decimal(margin) / 100
    shops.serve(flow)
    grant = rig.service.grants.give_for_run("Shopper")
    with rig.policy(f"[limits]\nspend = {cap}\norders = 1"), rig.agent(rig.service.cdp_url(grant), playwright) as page:

        def answer(prompt):
            page.wait_for_timeout(PERSON_MS)
            (rig.approve if yes else rig.deny)(prompt)

        asked = replay(rig, shops, page, answer)
        state = rig.outcome(asked[0]).state if asked else None
        rig.reset()
    print(flow["provider"], flow["flow"], len(asked), "asked,", shops.paid, "paid,", state, file=sys.stderr)
    return (len(asked), shops.paid) == (questions, payments)
