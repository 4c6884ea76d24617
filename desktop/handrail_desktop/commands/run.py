"""`handrail run`."""

from pathlib import Path

import click

from handrail.channels.documents import read_file
from handrail.intents import parse_intent
from handrail_desktop.plain_text import printable


@click.command()
@click.argument("file", type=click.Path(path_type=Path), metavar="INTENT.json")
@click.option("--check", is_flag=True, required=True, help="Only validate the file.")
def run(file: Path, check: bool) -> None:
    """Run an errand over a site's API, its pages or its customer service."""
    click.echo(printable(f"The intent is valid: {parse_intent(read_file(file)).task.goal}"))
