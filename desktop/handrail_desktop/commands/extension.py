"""`handrail extension`."""

import json

import click

from handrail.home import Home
from handrail_desktop.extension_help import STEPS, write_zip
from handrail_desktop.plain_text import printable
from handrail_extension import FOLDER


@click.command(short_help="Say how to load the extension into your own browser.")
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object.")
def extension(as_json: bool) -> None:
    """Say where the extension is, and how to load it into your own browser."""
    home = Home.find()
    home.create()
    packed, steps = write_zip(home.folder / "handrail-extension.zip"), [step.en for step in STEPS]
    packed.chmod(0o600)
    if as_json:
        click.echo(json.dumps({"folder": str(FOLDER), "zip": str(packed), "steps": steps}))
        return
    for line in (
        f"Folder: {FOLDER}",
        f"The same as a zip: {packed}",
        *(f"{n}. {step}" for n, step in enumerate(steps, 1)),
    ):
        click.echo(printable(line))
