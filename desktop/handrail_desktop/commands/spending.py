"""`handrail spending`. It works beside the running app, and needs no keyring."""

import json
from contextlib import closing
from datetime import datetime

import click

from handrail.home import Home
from handrail.journal import Journal, NoJournal
from handrail.journal.export.as_json import purchase_json
from handrail.journal.records import PurchaseRecord
from handrail_desktop.plain_text import printable
from handrail_policies.amounts import format_amount


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object for each purchase.")
def spending(as_json: bool) -> None:
    """List the purchases that were sent, oldest first."""
    try:
        with closing(Journal.open(Home.find(), create=False)) as journal:
            purchases = journal.purchases()
    except NoJournal:
        purchases = []
    for purchase in purchases:
        click.echo(json.dumps(purchase_json(purchase)) if as_json else printable(_line(purchase)))


def _line(purchase: PurchaseRecord) -> str:
    amount = format_amount(purchase.cost) if purchase.cost else "unknown"
    about = (purchase.shop, purchase.site, ", ".join(map(str, purchase.items)), purchase.agent, purchase.state)
    return f"{datetime.fromtimestamp(purchase.sent_at):%Y-%m-%d %H:%M}  {amount:>12}  {' · '.join(filter(None, about))}"
