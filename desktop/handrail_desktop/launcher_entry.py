"""An entry in the applications menu of desktops that follow freedesktop.org."""

import re
import sys
from pathlib import Path

import platformdirs

_ICON = Path(__file__).parent / "window" / "handrail.svg"


def can_add_launcher_entry() -> bool:
    return sys.platform not in ("win32", "darwin")


def add_launcher_entry() -> Path:
    # Inside quotes these characters take a backslash, and the file's own format then doubles each backslash.
    program = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=Handrail",
        "Comment=See what your browser agent does, and stop it before it pays",
        "Comment[zh_CN]=查看浏览器智能体的操作，并在它付款前拦住",
        f'Exec="{program}" -m handrail_desktop',
        f"Icon={_ICON}",
        "Categories=Network;",
        "StartupWMClass=Handrail",
    ]
    entry = platformdirs.user_data_path() / "applications" / "handrail.desktop"
    entry.parent.mkdir(parents=True, exist_ok=True)
    entry.write_text("\n".join([*lines, ""]), encoding="utf-8")
    return entry
