import os
import plistlib
import subprocess
import sys

import pytest

from handrail import home
from handrail_desktop import launcher_entry
from handrail_desktop.commands.lab import lab


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("HANDRAIL_HOME", raising=False)
    return tmp_path


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the folders cannot be moved from the person's own")
class TestWithAnotherSystemsName:
    def test_windows_keeps_new_data_outside_appdata_and_old_data_where_it_is(self, folder, monkeypatch):
        monkeypatch.setattr(sys, "platform", "win32")
        assert home.Home.find().folder == folder / ".handrail"
        (folder / "handrail").mkdir()
        (folder / "handrail/journal.sqlite3").touch()
        assert home.Home.find().folder == folder / "handrail"

    @pytest.mark.parametrize("system", ["linux", "win32", "darwin"])
    def test_an_entry_is_added_to_the_menu_and_removed(self, folder, monkeypatch, system):
        monkeypatch.setattr(sys, "platform", system)
        assert not launcher_entry.has_launcher_entry()
        launcher_entry.set_launcher_entry(True)
        assert any("-m handrail_desktop" in file.read_text() for file in folder.rglob("*") if file.is_file())
        launcher_entry.set_launcher_entry(False)
        assert not [each for each in folder.rglob("*") if "handrail" in each.name.lower()]

    def test_the_login_item_on_macos_is_not_throttled(self, folder, monkeypatch):
        monkeypatch.setattr(sys, "platform", "darwin")
        launcher_entry.set_start_at_login(True)
        assert plistlib.loads(next(folder.rglob("*.plist")).read_bytes())["ProcessType"] == "Interactive"


def test_a_file_that_another_process_has_open_is_replaced_once_it_is_free(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def as_on_windows(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", as_on_windows)
    home.write_atomically(tmp_path / "policy.toml", b"new")
    assert (tmp_path / "policy.toml").read_bytes() == b"new"


def test_piped_output_is_utf_8_whatever_the_code_page():
    command = [sys.executable, "-m", "handrail_desktop", "书"]
    said = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=False)
    assert "书" in said.stderr.decode()


def test_a_situation_is_named_as_the_manual_has_it():
    option = next(each for each in lab.commands["run"].commands["restaurant"].params if each.name == "situation")
    assert option.type.convert("human-check", option, None) == "human-check"
