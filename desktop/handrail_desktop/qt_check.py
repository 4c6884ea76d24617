"""Checks that Qt can run, before it is imported: a missing library would otherwise abort the process."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

from handrail.faults import Fault

DEBIAN_PACKAGES = (
    "libglib2.0-0 libgl1 libegl1 libfontconfig1 libdbus-1-3 libxkbcommon0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 libwayland-cursor0"
)
_LOAD = """
import ctypes, sys
try:
    for path in sys.argv[1:]:
        ctypes.CDLL(path)
except OSError as error:
    sys.exit(str(error))
"""


def has_display() -> bool:
    return sys.platform != "linux" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))


def check_qt() -> None:
    """Raises Fault, naming what is missing and the command that mends it."""
    spec = importlib.util.find_spec("PySide6")
    if spec is None or spec.origin is None:
        raise Fault("Qt is not installed. Install it with: python -m pip install pyside6-essentials")
    if sys.platform != "linux":
        return
    qt = Path(spec.origin).parent / "Qt"
    platform = os.environ.get("QT_QPA_PLATFORM", "xcb").partition(":")[0]
    plugin = qt / "plugins" / "platforms" / f"libq{platform}.so"
    libraries = [str(path) for path in (qt / "lib" / "libQt6Widgets.so.6", plugin) if path.exists()]
    # In a process of its own, since a library that is loaded here would stay.
    loaded = subprocess.run([sys.executable, "-I", "-S", "-c", _LOAD, *libraries], capture_output=True, text=True)
    if loaded.returncode:
        raise Fault(
            f"The window needs a system library that cannot be loaded: {loaded.stderr.strip()}\n"
            f"On Debian or Ubuntu: sudo apt-get install {DEBIAN_PACKAGES}\n"
            "`handrail serve` works without it."
        )
