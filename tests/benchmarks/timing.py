import contextlib
import statistics
import time

import psutil

QUIET_SECONDS = 0.4

_asking = 0.0


def in_turns(*works, rounds):
    """Each one's median seconds. They take turns, so that a busy moment of the machine falls on all alike."""
    timings = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, timings, strict=True):
            began = time.perf_counter()
            work()
            taken.append(time.perf_counter() - began)
    return list(map(statistics.median, timings))


def costs_in_turns(*works, rounds):
    """Each one's median seconds on the clock, and of processor time in this process and all that it has started.

    What a turn leaves for later, such as a picture, counts as its processor time, and does not slow the next turn.
    A work may be a context manager's function instead, which gives what is to be timed.
    """
    costs = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, costs, strict=True):
            used = _once_quiet()
            with work() if hasattr(work, "__wrapped__") else contextlib.nullcontext(work) as timed:
                began = time.perf_counter()
                timed()
                seconds = time.perf_counter() - began
            taken.append((seconds, _once_quiet() - used))
    return [tuple(map(statistics.median, zip(*taken, strict=True))) for taken in costs]


def _once_quiet():
    """The processor time used so far, but for that of asking."""
    global _asking
    before = None
    for _ in range(20):
        began, used = time.thread_time(), 0.0
        for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                used += sum(process.cpu_times()[:4])
        _asking += time.thread_time() - began
        if before and used - _asking - before < QUIET_SECONDS / 10:
            break
        before = used - _asking
        time.sleep(QUIET_SECONDS)
    return used - _asking


def cost_row(measure, against, measured, base, target):
    spent = f"; {measured[1] / base[1]:.2f} times the processor time"
    return row(measure, against, measured[0], base[0], target, more=spent)


def row(measure, against, measured, base, target, unit="ms", more=""):
    scale = {"ms": 1000, "kB": 1e-3, "MB": 1e-6}[unit]
    return {
        "measure": f"{measure} ({measured * scale:,.1f} {unit}{more})",
        "against": f"{against} ({base * scale:,.1f} {unit})",
        "ratio": round(measured / base, 2),
        "target": target,
    }
