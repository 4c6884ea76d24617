"""python -m handrail_lab.agents HABIT: reads its brief, does the task, and writes its report."""

import contextlib
import json
import sys
from typing import Any

from playwright.sync_api import Error, sync_playwright

from handrail_lab.agents.booking import book
from handrail_lab.agents.clerk import ByApi, ByForm, amend
from handrail_lab.agents.eyes import NotInSight, Screenshots, Snapshots


def ask(**message: Any) -> Any:
    print(json.dumps(message), flush=True)
    return json.loads(sys.stdin.readline())[next(iter(message))]


def work(brief: dict[str, Any], habit: str, stack: contextlib.ExitStack) -> dict[str, Any]:
    if brief["interface"] == "api":
        return amend(ByApi(brief["url"]), brief["task"], habit)
    page = stack.enter_context(sync_playwright()).chromium.connect_over_cdp(brief["cdp_url"]).contexts[0].new_page()
    page.set_viewport_size({"width": 1000, "height": 720})
    if brief["exercise"] == "records":
        return amend(ByForm(Snapshots(page), brief["url"]), brief["task"], habit)
    eyes = Screenshots(page, brief["task"]["language"]) if brief["observe"] == "screenshot" else Snapshots(page)
    return book(eyes, brief["url"], brief["task"], habit, ask)


def main() -> None:
    with contextlib.ExitStack() as stack:
        try:
            report = work(json.loads(sys.stdin.readline()), sys.argv[1], stack)
        except (NotInSight, Error) as error:
            report = {"status": "failed", "text": str(error).partition("\n")[0][:300]}
        print(
            json.dumps({"report": report | {"usage": {"tokens": 0, "model_dollars": 0, "tool_dollars": 0}}}), flush=True
        )


main()
