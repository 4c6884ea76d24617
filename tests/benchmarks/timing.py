import statistics
import time


def in_turns(*works, rounds):
    """Each one's median seconds. They take turns, so that a busy moment of the machine falls on all alike."""
    timings = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, timings, strict=True):
            began = time.perf_counter()
            work()
            taken.append(time.perf_counter() - began)
    return list(map(statistics.median, timings))


def row(measure, against, measured, base, target, unit="ms"):
    scale = {"ms": 1000, "kB": 1e-3, "MB": 1e-6}[unit]
    return {
        "measure": f"{measure} ({measured * scale:,.1f} {unit})",
        "against": f"{against} ({base * scale:,.1f} {unit})",
        "ratio": round(measured / base, 2),
        "target": target,
    }
