"""`handrail doctor`: tries each thing that Handrail needs."""

import json
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import click

from handrail.browser.devtools.finding import find_browser
from handrail.faults import Fault
from handrail.home import Home
from handrail.journal import Journal, NoJournal
from handrail.service import Service
from handrail.service_thread import ServiceThread
from handrail.vault import NoKeyring, Vault
from handrail_desktop.plain_text import printable
from handrail_desktop.qt_check import check_qt, has_display
from handrail_policies.policy import READ_BYTES, PolicyError, load_policy

_GET_A_KEYRING = "Install gnome-keyring or KWallet, and unlock it in your desktop session."


class _Limited(Fault):
    """Handrail works, with something less."""


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object for each check.")
def doctor(as_json: bool) -> None:
    """Check the browser, Qt's libraries, the keyring and your files."""
    checks: dict[str, Callable[[], str]] = {
        "browser": _browser,
        "window": _window,
        "keyring": _keyring,
        "journal": _journal,
        "policy": _policy,
    }
    failed = False
    for name, check in checks.items():
        try:
            status, detail = "ok", check()
        except Fault as fault:
            status, detail = "warning" if isinstance(fault, _Limited) else "problem", str(fault)
        failed |= status == "problem"
        line = printable(f"{status:<8} {name:<8} {detail}")
        click.echo(json.dumps({"check": name, "status": status, "detail": detail}) if as_json else line)
    sys.exit(1 if failed else 0)


def _browser() -> str:
    """Really starts it, on a profile of its own, since a browser can be present and still refuse the extension."""
    program = find_browser()
    with tempfile.TemporaryDirectory(prefix="handrail-doctor-", ignore_cleanup_errors=True) as folder:
        service = Service(Home(Path(folder)), headless=True, keyring=NoKeyring())  # type: ignore[no-untyped-call]
        with ServiceThread(service) as thread:
            cdp = thread.call(service.browser).cdp
            product = thread.call(lambda: cdp.send("Browser.getVersion"))["product"]
    return f"{product} at {program}. It starts, and the extension connects."


def _window() -> str:
    check_qt()
    if not has_display():
        raise _Limited("Qt's libraries load, but there is no display. `handrail serve` needs none.")
    return "Qt's libraries load."


def _keyring() -> str:
    if warning := Vault(Home.find()).warning:
        raise _Limited(f"{warning.en} {_GET_A_KEYRING}" if sys.platform == "linux" else warning.en)
    return "Keys and tokens are kept in the system's keyring."


def _journal() -> str:
    home = Home.find()
    try:
        with closing(Journal.open(home, create=False)):
            return f"{home.journal_file} opens."
    except NoJournal:
        return f"None yet. It will be kept in {home.folder}."


def _policy() -> str:
    file = Home.find().policy_file
    try:
        with file.open("rb") as stream:
            load_policy(stream.read(READ_BYTES))
    except FileNotFoundError:
        return "The defaults apply."
    except OSError as error:
        raise Fault(f"{file} cannot be read: {error.strerror}.") from error
    except PolicyError as error:
        raise Fault(f"{file}: {error}") from error
    return f"{file} has no mistakes."
