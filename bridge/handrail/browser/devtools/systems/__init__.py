"""All that differs between Linux, macOS and Windows in finding, starting and ending a browser."""

import sys

from handrail.browser.devtools.systems.posix import Linux, Mac
from handrail.browser.devtools.systems.system import System
from handrail.browser.devtools.systems.windows import Windows

SYSTEM: System = Windows() if sys.platform == "win32" else Mac() if sys.platform == "darwin" else Linux()
