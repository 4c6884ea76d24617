"""`handrail serve`."""

import click

from handrail.home import Home
from handrail.phone.delivery import service_of
from handrail.phone.phone import Phone
from handrail.phone.settings import host_and_port
from handrail.service import Service
from handrail_desktop.cli import port_option
from handrail_desktop.qt_check import has_display
from handrail_desktop.terminal.session import run_in_terminal


@click.command()
@click.option("--headless", is_flag=True, help="Show no browser window. This is so anyway where there is no display.")
@click.option("--json", "as_json", is_flag=True, help="Write events, and read answers, as JSON lines.")
@click.option("--unattended", is_flag=True, help="Read no input, and run until a signal comes. A phone answers.")
@click.option("--phone", "listen", metavar="HOST:PORT", help="Serve the phone's page there; off loopback, with TLS.")
@click.option("--notify", multiple=True, metavar="URL", help="Also notify this Apprise address. May be repeated.")
@port_option
def serve(
    headless: bool, as_json: bool, unattended: bool, listen: str | None, notify: tuple[str, ...], port: int | None
) -> None:
    """Supervise agents without the window, and ask in the terminal or on a phone."""
    if listen is not None:
        host_and_port(listen)
    addresses = [address.strip() for address in notify]
    for address in addresses:
        service_of(address)
    service = Service(Home.find(), headless=headless or not has_display(), port=port)
    phone = Phone(service, listen or "", addresses)
    run_in_terminal(service, None, as_json=as_json, phone=phone, unattended=unattended)
