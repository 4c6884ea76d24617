"""Finding, starting and ending a browser. The stand-in browsers here are small programs, run for real."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from handrail.agents.snippets import TOOLS
from handrail.browser.devtools import finding
from handrail.browser.devtools.choosing import first_that_works
from handrail.browser.devtools.finding import Installed, installed_browsers
from handrail.browser.devtools.leftovers import end_leftovers
from handrail.browser.devtools.systems import SYSTEM
from handrail.browser.devtools.systems.posix import Linux, Mac
from handrail.browser.devtools.systems.windows import Windows
from handrail.faults import Fault
from tests.support.served import until_ended

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Snaps and Flatpaks are Linux's")

# As with Brave, the first process only starts the real one. That one answers over the pipe.
WRAPPER = """
import os, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
ends = [3, 4]
if sys.platform == "win32":
    import msvcrt
    ends = [msvcrt.open_osfhandle(int(handle), 0) for handle in sys.argv[-1].partition("=")[2].split(",")]
os.read(ends[0], 1000)
os.write(ends[1], b'{"id": 1, "result": {"pids": [%d, %d]}}\\0' % (os.getpid(), child.pid))
child.wait()
"""
APP = """
import asyncio, os, sys
from handrail.browser.devtools.pipe import connect_pipe
from handrail.browser.devtools.systems import SYSTEM
async def main():
    (their_input, commands), (replies, their_output) = os.pipe(), os.pipe()
    ends = their_input, their_output, commands, replies
    started = SYSTEM.start([sys.executable, "-c", sys.argv[1]], ends, sys.stderr)
    print(*(await (await connect_pipe(commands, replies)).send("Browser.getVersion"))["pids"], flush=True)
    sys.stdin.readline()
    started.kill(), started.kill()
    sys.stdin.readline()
asyncio.run(main())
"""


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Makes a program, on a computer that has no other browser."""
    monkeypatch.delenv("HANDRAIL_BROWSER", raising=False)
    for name, value in {"PATH": "bin", "HOME": "person", "XDG_DATA_HOME": "data"}.items():
        monkeypatch.setenv(name, str(tmp_path / value))
    own = [place for place in SYSTEM.places() if place.startswith(str(tmp_path))]
    monkeypatch.setattr(finding.SYSTEM, "places", lambda: own)

    def make(name, text="", folder="bin"):
        file = tmp_path / folder / (f"{name}.exe" if sys.platform == "win32" else name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{text}\n")
        file.chmod(0o755)
        return file

    return make


@pytest.mark.parametrize("ending", ["crash", "kill"])
def test_the_browser_and_what_it_started_end_with_the_app(ending):
    with subprocess.Popen([sys.executable, "-c", APP, WRAPPER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        processes = [psutil.Process(int(pid)) for pid in app.stdout.readline().split()]
        assert len(processes) == 2
        app.kill() if ending == "crash" else os.write(app.stdin.fileno(), b"\n")
        until_ended(processes)


def test_only_a_leftover_of_our_own_is_ended(tmp_path):
    def browser(*flags):
        return subprocess.Popen([sys.executable, "-c", "print(flush=True); input()", *flags], stdin=-1, stdout=-1)

    ours, pipe = f"--user-data-dir={tmp_path / 'my browser'}", "--remote-debugging-pipe"
    with browser(pipe, ours) as left, browser(ours) as by_hand, browser(f"{ours} 2", pipe) as other:
        for each in (left, by_hand, other):
            each.stdout.readline()
        end_leftovers(tmp_path / "my browser")
        assert [each.poll() is None for each in (left, by_hand, other)] == [False, True, True]
        for each in (by_hand, other):
            each.communicate(b"\n")


def test_each_system_splits_flags_in_its_own_way_and_knows_its_places(monkeypatch):
    assert Windows().split(r'--a=C:\Users\me --b="C:\My Files\" #c') == [r"--a=C:\Users\me", "--b=C:\\My Files\\", "#c"]
    assert Linux().split(r"--a=b\ c '--d e'") == Mac().split(r"--a=b\ c '--d e'") == ["--a=b c", "--d e"]
    assert Windows().flags() == ["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"]
    monkeypatch.setenv("PROGRAMFILES(X86)", "Programs")
    assert Path("Programs/Microsoft/Edge/Application/msedge.exe") in map(Path, Windows().places())
    assert Path("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome") in map(Path, Mac().places())


def test_a_shell_snippet_is_for_the_systems_shell(monkeypatch):
    for platform, start in (("win32", "$env:AGENT_BROWSER_CDP = 'ws://a'"), ("darwin", "export AGENT_BROWSER_CDP=")):
        monkeypatch.setattr(sys, "platform", platform)
        assert TOOLS["agent-browser"].snippet("ws://a", 1).startswith(start)


@linux_only
def test_snaps_and_flatpaks_are_found_once_and_come_last(programs, tmp_path):
    (tmp_path / "bin/chromium").symlink_to(programs("snap"))
    programs("chromium-browser", 'exec /snap/bin/chromium "$@"')
    programs("google-chrome")
    programs("com.brave.Browser", folder="data/flatpak/exports/bin")
    chrome, snap, flatpak = installed_browsers()
    assert (Path(chrome.program).name, snap.snap, flatpak.flatpak) == ("google-chrome", "chromium", "com.brave.Browser")
    hidden, plain = tmp_path / "person/.local/share/handrail/browser", tmp_path / "person/handrail/browser"
    assert snap.reachable(hidden).parent == tmp_path / "person/snap/chromium/common"
    assert (snap.reachable(plain), chrome.reachable(hidden), flatpak.reachable(hidden)) == (plain, hidden, hidden)
    assert flatpak.command(hidden)[1:] == ["run", "--die-with-parent", f"--filesystem={hidden}:create", flatpak.flatpak]


def test_the_next_browser_is_tried_and_never_gets_anothers_profile(programs, tmp_path, caplog):
    programs("chromium"), programs("google-chrome")

    def start(*broken):
        async def attempt(browser: Installed, profile):
            profile.mkdir(exist_ok=True)
            if (name := Path(browser.program).stem) in broken:
                raise Fault(f"{name} is broken.")
            return name, profile.stem

        return asyncio.run(first_that_works(tmp_path / "browser", attempt))

    assert start("chromium") == ("google-chrome", "browser")
    assert "chromium is broken." in caplog.text
    assert [start(), start("google-chrome"), start()] == [
        ("google-chrome", "browser"),
        ("chromium", "browser-chromium"),
        ("google-chrome", "browser"),
    ]
    with pytest.raises(Fault, match=r"google-chrome is broken\.\nchromium is broken\."):
        start("chromium", "google-chrome")


def test_quitting_works_when_the_loop_has_closed_its_wake_up_socket(qapp):
    """Windows' event loop sets such a socket when it is made."""
    from handrail_desktop.window.app import _quitting_on_signals

    with socket.socket() as loops:
        loops.setblocking(False)
        signal.set_wakeup_fd(loops.fileno())
        with _quitting_on_signals(lambda: None):
            loops.close()
    assert signal.set_wakeup_fd(-1) == -1
