"""The companion extension."""

from pathlib import Path

# A folder of its own, because Chromium refuses one that holds a name starting with "_", such as this file's.
FOLDER = Path(__file__).parent / "unpacked"
EXTENSION_ID = "ehlbapcahmopkjncccpmlocdeennmola"  # follows from the manifest's key
