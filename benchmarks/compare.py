"""Run both sides of each case in turn, and print the ratios."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from statistics import median

from benchmarks import cnn, dense, elman, marking, recipes, som
from benchmarks.case import Case
from benchmarks.timing import measure

PARTS = dense, som, elman, cnn, recipes, marking
CASES = {case.name: case for part in PARTS for case in part.CASES}


def process() -> ProcessPoolExecutor:
    """Each side gets its own, so that memory and thread settings are its own too."""
    return ProcessPoolExecutor(1, get_context("forkserver"))


def compare(case: Case) -> str:
    sides = {"melonnet": case.ours, **case.peers}
    results: dict[str, list] = {side: [] for side in sides}
    with ExitStack() as stack:
        workers = {side: stack.enter_context(process()) for side in results}
        for _ in range(case.rounds):
            for side, worker in workers.items():
                turn = worker.submit(measure, sides[side], case.warm_up)
                results[side].append(turn.result())
    times = {side: [row[0] for row in rows] for side, rows in results.items()}
    peer = min(case.peers, key=lambda side: median(times[side]))
    ratios = [b / a for a, b in zip(times["melonnet"], times[peer], strict=True)]
    line = f"{case.name}: {median(ratios):.1f}x ({min(ratios):.1f}-{max(ratios):.1f})"
    if case.target:
        verdict = "met" if median(ratios) >= case.target else "MISSED"
        line += f", target {case.target}x {verdict}"
    for side, rows in results.items():
        _, quality, peak = rows[-1]
        line += f"\n    {side:36}{median(times[side]):9.4f} s{peak:6.0f} MB  {quality}"
    return line


def agreement() -> str:
    """The instructions that each side uses, and that both do the same work."""
    from benchmarks.agreement import check  # PyTorch stays out of our own process

    return check()


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only cases whose name has one")
    words = parser.parse_args().words or [""]
    chosen = [case for name, case in CASES.items() if any(w in name for w in words)]
    if not chosen:
        parser.error("no such case. The cases are:\n  " + "\n  ".join(CASES))
    with process() as worker:
        print(worker.submit(agreement).result())
    print("\nThe fastest peer's time over ours: median (least-most) of paired rounds")
    for case in chosen:
        print(compare(case), flush=True)
