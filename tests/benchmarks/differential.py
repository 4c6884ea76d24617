"""Seeded page behaviour, in a plain browser and under Handrail. HANDRAIL_SEEDS=FIRST:END plays other seeds."""

import os
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.differential import comparing, plan
from tests.support.rig import Rig


def run():
    seeds = range(*map(int, os.environ.get("HANDRAIL_SEEDS", "0:1000").split(":")))
    different = requests = 0
    with (
        tempfile.TemporaryDirectory() as home,
        Rig(Path(home)) as rig,
        sync_playwright() as playwright,
        comparing(rig, playwright) as compare,
    ):
        for done, seed in enumerate(seeds, 1):
            found, compared = compare(seed)
            different, requests = different + bool(found), requests + compared
            rig.events.clear()
            if found:
                print(f"Seed {seed}: {found} in {plan(seed)}", file=sys.stderr)
            if done % 10 == 0:
                print(f"{done} seeds, {requests} requests, {different} differ", file=sys.stderr)
    against = f"{len(seeds):,} seeds, {requests:,} requests"
    return [{"measure": "Seeds that differ from a plain browser", "against": against, "ratio": different, "target": 0}]
