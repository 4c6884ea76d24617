"""Entries by which the desktop starts Handrail: in the applications menu, and at login."""

import plistlib
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

_ICON = Path(__file__).parent / "window" / "handrail.svg"
_BUNDLE = "Handrail.app"
_MODULE = ("-m", "handrail_desktop")
_AT_LOGIN = (*_MODULE, "--tray")


def has_launcher_entry() -> bool:
    return all(file.exists() for file in _launcher_files())


def set_launcher_entry(wanted: bool) -> None:
    for file, text in _launcher_files().items():
        if wanted:
            _write(file, text).chmod(0o755)
            continue
        file.unlink(missing_ok=True)
        for folder in (each for each in file.parents if _BUNDLE in each.parts):
            with suppress(OSError):  # only once it is empty
                folder.rmdir()


def _launcher_files() -> dict[Path, str]:
    system: str = sys.platform
    if system == "darwin":
        bundle = Path.home() / "Applications" / _BUNDLE / "Contents"
        about = {"CFBundleName": "Handrail", "CFBundleExecutable": "Handrail", "CFBundlePackageType": "APPL"}
        script = f"#!/bin/sh\nexec {shlex.join([sys.executable, *_MODULE])}\n"
        return {bundle / "Info.plist": plistlib.dumps(about).decode(), bundle / "MacOS/Handrail": script}
    if system == "win32":
        return {_start_menu() / "Handrail.cmd": _batch_file(*_MODULE)}
    return {platformdirs.user_data_path() / "applications" / "handrail.desktop": _desktop_entry(*_MODULE)}


def starts_at_login() -> bool:
    return _login_entry()[0].exists()


def set_start_at_login(wanted: bool) -> None:
    file, text = _login_entry()
    if wanted:
        _write(file, text)
    else:
        file.unlink(missing_ok=True)


def _login_entry() -> tuple[Path, str]:
    system: str = sys.platform
    if system == "darwin":
        job = {"Label": "handrail", "ProgramArguments": [sys.executable, *_AT_LOGIN], "RunAtLoad": True}
        job["ProcessType"] = "Interactive"  # or launchd throttles it
        return Path.home() / "Library/LaunchAgents/handrail.plist", plistlib.dumps(job).decode()
    if system == "win32":
        return _start_menu() / "Startup/Handrail.cmd", _batch_file(*_AT_LOGIN)
    return platformdirs.user_config_path() / "autostart" / "handrail.desktop", _desktop_entry(*_AT_LOGIN)


def _start_menu() -> Path:
    return platformdirs.user_data_path(roaming=True) / "Microsoft/Windows/Start Menu/Programs"


def _batch_file(*arguments: str) -> str:
    program = str(Path(sys.executable).with_name("pythonw.exe")).replace("%", "%%")  # it opens no console
    return f'@chcp 65001 >nul\n@start "" "{program}" {" ".join(arguments)}\n'


def _desktop_entry(*arguments: str) -> str:
    # Inside quotes these characters take a backslash, and the file's own format then doubles each backslash.
    program = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=Handrail",
        "Comment=See what your browser agent does, and stop it before it pays",
        "Comment[zh_CN]=查看浏览器智能体的操作，并在它付款前拦住",
        f'Exec="{program}" {" ".join(arguments)}',
        f"Icon={_ICON}",
        "Categories=Network;",
        "StartupWMClass=Handrail",
    ]
    return "\n".join([*lines, ""])


def _write(file: Path, text: str) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return file
