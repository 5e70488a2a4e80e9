"""One side's turn, in the process that is kept for that side."""

import resource
import sys
import time

from benchmarks.case import Run, Side

_prepared: list[Run] = []


def measure(side: Side, warm_up: bool) -> tuple[float, str, float]:
    """Seconds, quality, and this process's peak memory in MB."""
    if not _prepared:
        _prepared.append(side())
        if warm_up:
            _prepared[0]()
    time.sleep(0.2)  # the other side's idle threads spin for a moment
    start = time.perf_counter()
    result = _prepared[0]()
    seconds = time.perf_counter() - start
    seconds, quality = (seconds, result()) if callable(result) else result
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, quality, peak / 2 ** (20 if sys.platform == "darwin" else 10)
