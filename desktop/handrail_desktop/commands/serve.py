"""`handrail serve`."""

import click

from handrail.home import Home
from handrail.service import Service
from handrail_desktop.cli import port_option
from handrail_desktop.qt_check import has_display
from handrail_desktop.terminal.session import run_in_terminal


@click.command()
@click.option("--headless", is_flag=True, help="Show no browser window. This is so anyway where there is no display.")
@click.option("--json", "as_json", is_flag=True, help="Write events, and read answers, as JSON lines.")
@port_option
def serve(headless: bool, as_json: bool, port: int | None) -> None:
    """Supervise agents without the window, and ask in the terminal."""
    service = Service(Home.find(), headless=headless or not has_display(), port=port)
    run_in_terminal(service, None, as_json=as_json)
