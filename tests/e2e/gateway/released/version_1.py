"""A program written against format version 1. It is never changed: every later release must run it."""

import sys

from playwright.sync_api import sync_playwright

import handrail

with handrail.Client() as client, sync_playwright() as playwright:
    limits = handrail.Limits(spend=50, currency="EUR", orders=1, sites=["127.0.0.1"])
    task = client.start_task("Pay the bill", words="Pay it", plan=["Open", "Pay"], limits=limits)
    print(task.ask_consent("Pay €41.50").approved)
    page = playwright.chromium.connect_over_cdp(task.cdp_url).contexts[0].new_page()
    page.goto(sys.argv[1])
    task.say_why("It is due")
    page.get_by_role("button").click(timeout=120_000)
    print(task.wait().state)
    [paid] = task.outcomes()
    print(paid.risk, paid.state, paid.amount == "€41.50", paid.reference, client.receipts("A-48213")[0].id == paid.id)
    print(task.finish("Paid", success=True).disputed)
    try:
        task.say_why("Too late")
    except handrail.Problem as problem:
        print(problem.details.type)
