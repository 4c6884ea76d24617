import json
import os
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from handrail.browser.devtools.cdp import CdpError
from handrail.browser.devtools.connections import Connections
from handrail_desktop.commands.doctor import doctor
from handrail_lab import demo_agent
from handrail_lab.shop import Profile
from tests.support.rig import PATIENCE, until
from tests.support.served import Served


def handrail(home, *arguments, before=(), **variables):
    plain = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
    command = [*before, sys.executable, "-m", "handrail_desktop", *arguments]
    environment = plain | {"HANDRAIL_HOME": str(home)} | variables
    done = subprocess.run(command, env=environment, input="", capture_output=True, text=True, timeout=PATIENCE * 3)
    assert "Traceback" not in done.stderr
    return done


def test_without_a_display_or_terminal_the_demo_has_a_scripted_person_and_prints_the_timeline(tmp_path):
    done = handrail(tmp_path, "demo")
    assert done.returncode == 0, done.stderr
    for words in ("a scripted person answers", "needs you", "Pay €41.50", "The timeline:", "took in this demo: 0"):
        assert words in done.stdout
    [task] = map(json.loads, handrail(tmp_path, "tasks", "--json").stdout.splitlines())
    shown = handrail(tmp_path, "show", task["id"], "--json").stdout
    assert (task["state"], "•••• 1111" in json.dumps([*map(json.loads, shown.splitlines())], ensure_ascii=False)) == (
        "finished",
        True,
    )
    assert demo_agent.CARD not in shown


def test_serve_follows_the_contract_and_a_second_instance_is_refused(tmp_path, shop, playwright):
    with Served(tmp_path) as app:
        page = app.page = playwright.chromium.connect_over_cdp(app.url).contexts[0].new_page()
        demo_agent.sign_in(page, shop.url)
        demo_agent.edit_profile(page, shop.url)
        [edit] = until(lambda: [event for event in app.of("action") if event["risk"] == "medium"], page=page)
        assert (edit["method"], app.outcome(edit)["state"]) == ("POST", "confirmed")
        app.answer(edit, "undo")
        app.outcome(edit, "undone")
        assert shop.store.profile() == Profile()
        app.process.stdin.write("nonsense\n")
        app.process.stdin.flush()
        assert "one line of JSON" in until(lambda: app.of("error"))[0]["message"]
        assert "already running" in handrail(tmp_path, "serve").stderr
        assert "keyring" in app.errors()
        demo_agent.reach_checkout(page, shop.url)
        demo_agent.fill_card(page)
        page.get_by_role("button", name="Pay").click(no_wait_after=True)
        question = app.question()
    assert (app.process.returncode, app.outcome(question)["state"]) == (0, "refused")
    assert shop.store.writes("/checkout") == []


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = handrail(tmp_path, "serve", "--port", port := str(taken.getsockname()[1]))
    assert (done.returncode, f"cannot listen on port {port}" in done.stderr) == (1, True)


@pytest.mark.parametrize("command", ["serve", "doctor"])
def test_a_missing_browser_is_named(tmp_path, command):
    done = handrail(tmp_path, command, HANDRAIL_BROWSER="no-such-browser")
    assert (done.returncode, "no-such-browser" in done.stdout + done.stderr) == (1, True)


def test_a_broken_qt_library_is_named(tmp_path):
    (tmp_path / "libxcb-cursor.so.0").write_bytes(b"")
    done = handrail(tmp_path / "home", DISPLAY=":0", LD_LIBRARY_PATH=str(tmp_path))
    assert (done.returncode, "libxcb-cursor" in done.stderr) == (1, True)


def test_help_lists_every_command_of_the_contract_and_version_prints_one(tmp_path):
    listed = handrail(tmp_path, "--help").stdout.split()
    assert {
        "demo",
        "serve",
        "tasks",
        "show",
        "export",
        "policy",
        "redact",
        "run",
        "lab",
        "extension",
        "mcp",
        "doctor",
    } <= set(listed)
    assert handrail(tmp_path, "--version").stdout.startswith("handrail 0.")


def test_doctor_fails_a_browser_that_cannot_close_its_connections(monkeypatch):
    async def blocked(*_, **__):
        raise CdpError("Target.createTarget: blocked by policy")

    monkeypatch.setattr(Connections, "close", blocked)
    browser = json.loads(CliRunner().invoke(doctor, ["--json"]).stdout.splitlines()[0])
    assert browser["status"] == "problem" and "net-internals" in browser["detail"]
