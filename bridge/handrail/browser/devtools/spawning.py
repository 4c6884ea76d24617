"""Starts the browser's process with a DevTools pipe that does not open the gate when Handrail dies.

A pipe that closes makes Chromium deliver what it holds. So the browser also inherits Handrail's own ends, and on Linux
is killed with the thread that started it.
"""

import os
import subprocess
import sys
from dataclasses import dataclass
from typing import IO

# Runs in a bare interpreter on the way to the browser: moving descriptors is not safe in a fork of a threaded process.
_TRAMPOLINE = """
import ctypes, fcntl, os, signal, sys
parent, *ends = map(int, sys.argv[1].split(","))
if sys.platform == "linux":
    ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
if os.getppid() != parent:
    sys.exit(1)
moved = [fcntl.fcntl(end, fcntl.F_DUPFD, 100) for end in ends]
for end in ends:
    os.close(end)
os.dup2(moved[0], 3)
os.dup2(moved[1], 4)
os.execv(sys.argv[2], sys.argv[2:])
"""


@dataclass(frozen=True, slots=True)
class Spawned:
    process: subprocess.Popen[bytes]
    commands: int  # the descriptor that Handrail writes
    replies: int  # the descriptor that Handrail reads


def spawn(command: list[str], errors: IO[bytes]) -> Spawned:
    their_input, commands = os.pipe()
    replies, their_output = os.pipe()
    ends = (their_input, their_output, commands, replies)
    try:
        return Spawned(_start(command, ends, errors), commands, replies)
    finally:
        os.close(their_input)
        os.close(their_output)


if sys.platform == "win32":
    import msvcrt

    def _start(command: list[str], ends: tuple[int, ...], errors: IO[bytes]) -> subprocess.Popen[bytes]:
        handles = [msvcrt.get_osfhandle(end) for end in ends]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )

else:

    def _start(command: list[str], ends: tuple[int, ...], errors: IO[bytes]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _TRAMPOLINE, ",".join(map(str, (os.getpid(), *ends))), *command],
            pass_fds=ends,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            # Ctrl-C in the terminal must reach Handrail alone, which then closes the browser in a safe order.
            start_new_session=True,
            umask=0o077,
        )
