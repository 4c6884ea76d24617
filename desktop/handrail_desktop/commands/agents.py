"""`handrail agents`: who may connect. It works whether or not the app is running."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import Any

import click

from handrail.agents.snippets import TOOLS
from handrail.faults import Fault
from handrail.grants import Grants
from handrail.grants.address import cdp_url, expected_port
from handrail.home import Home
from handrail.journal import Journal
from handrail.journal.records import GrantKind, GrantRecord, Waiting
from handrail.supervisor.policy_file import PolicyFile
from handrail.vault import Vault
from handrail.wallet import Wallet
from handrail_desktop.plain_text import printable
from handrail_policies.sites import parse_site

json_option = click.option("--json", "as_json", is_flag=True, help="Write one JSON object for each line.")
site_option = click.option(
    "--site",
    "sites",
    multiple=True,
    type=parse_site,
    metavar="HOST",
    help="Give it only this site's sign-ins, and ask before it goes elsewhere. May be repeated.  [default: any site]",
)


@contextmanager
def opened(home: Home) -> Iterator[tuple[Journal, Grants]]:
    with closing(Journal.open(home)) as journal:
        yield journal, Grants(journal, Vault(home))


@click.group()
def agents() -> None:
    """Give, list, renew and revoke agents' access."""


@agents.command()
@click.argument("name")
@site_option
@click.option("--tool", type=click.Choice(list(TOOLS), case_sensitive=False), help="Print the lines that connect it.")
@click.option(
    "--waiting",
    type=click.Choice([each.value for each in Waiting], case_sensitive=False),
    help="While you are asked, a script's request is held, and a model gets a page that says so.  "
    "[default: what suits the tool, or hold]",
)
@click.option("--days", type=click.IntRange(1, 3650), help="How long it lasts.  [default: until it is revoked]")
@click.option("--use", "items", multiple=True, metavar="ITEM", help="A wallet item that it may use. May be repeated.")
@json_option
def add(
    name: str,
    sites: tuple[str, ...],
    tool: str | None,
    waiting: str | None,
    days: int | None,
    items: tuple[str, ...],
    as_json: bool,
) -> None:
    """Give an agent access, and print its address."""
    home, chosen = Home.find(), TOOLS[tool or "other"]
    wallet = Wallet(home, Vault(home))
    allowed = [wallet.named(item).name for item in items]
    with opened(home) as (journal, grants):
        expires_at = time.time() + days * 86_400 if days else None
        try:
            grant = grants.give(
                name, sites=sites or None, waiting=Waiting(waiting or chosen.waiting), expires_at=expires_at
            )
        except ValueError as mistake:
            raise Fault(str(mistake)) from mistake
        for item in allowed:
            wallet.allow(item, grant.id)
        url = cdp_url(expected_port(home, journal), grants.token(grant.id) or "")
        snippet = chosen.snippet(url, PolicyFile(home.policy_file, journal).policy.question_seconds)
        if as_json:
            click.echo(
                json.dumps(_described(grant, grants) | {"cdp_url": url} | ({"snippet": snippet} if tool else {}))
            )
        else:
            click.echo(f"{chosen.where.en} It holds the agent's key: keep it as you would a password.", err=True)
            click.echo(snippet)


@agents.command("list")
@json_option
def list_agents(as_json: bool) -> None:
    """List who has access. No key is shown."""
    with opened(Home.find()) as (_, grants):
        listed = [_described(grant, grants) for grant in standing_agents(grants)]
    for each in listed:
        terms = f"{each['id']}  {each['name']}  {each['state']}  {', '.join(each['sites'] or ['any site'])}"
        click.echo(json.dumps(each) if as_json else printable(terms))
    if not listed and not as_json:
        click.echo("No agent has access. `handrail connect` or `handrail agents add NAME` gives it.")


@agents.command()
@click.argument("agent")
@json_option
def renew(agent: str, as_json: bool) -> None:
    """Let an agent's access, named or by its id, last as long again."""
    home = Home.find()
    with opened(home) as (journal, grants):
        grants.extend(id := named_agent(grants, agent).id)
        url = cdp_url(expected_port(home, journal), grants.token(id) or "")
        click.echo(json.dumps(_described(named_agent(grants, id), grants) | {"cdp_url": url}) if as_json else url)


@agents.command()
@click.argument("agent")
@json_option
def revoke(agent: str, as_json: bool) -> None:
    """Cut an agent off, by its name or id. What it has waiting is refused."""
    with opened(Home.find()) as (_, grants):
        grant = named_agent(grants, agent)
        grants.revoke(grant.id)
        said = json.dumps(_described(grant, grants) | {"state": "revoked"})
    click.echo(said if as_json else printable(f"{grant.agent} has no access any more."))


def standing_agents(grants: Grants) -> list[GrantRecord]:
    return [grant for grant in grants.all() if grant.kind is GrantKind.AGENT and grant.revoked_at is None]


def named_agent(grants: Grants, agent: str) -> GrantRecord:
    wanted = " ".join(agent.split()).casefold()
    found = [grant for grant in standing_agents(grants) if wanted in (grant.id, grant.agent.casefold())]
    if not found:
        raise Fault(f"No agent with access is called {agent!r}. `handrail agents list` names them.")
    if len(found) > 1:
        raise Fault(f"Several agents are called {agent!r}. Give one's id: {', '.join(each.id for each in found)}.")
    return found[0]


def _described(grant: GrantRecord, grants: Grants) -> dict[str, Any]:
    def moment(at: float | None) -> str | None:
        return None if at is None else datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")

    return {
        "id": grant.id,
        "name": grant.agent,
        "state": "live" if grants.is_live(grant.id) else "lapsed",
        "sites": grant.sites,
        "waiting": grant.waiting,
        "expires": moment(grant.expires_at),
        "last_used": moment(grant.last_used_at),
    }
