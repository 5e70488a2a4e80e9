"""Run several notebooks on all the cores, under a time limit and Ctrl-C."""

import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

from joblib import cpu_count
from tqdm import tqdm

from melonnet.workbook.execute import INTERRUPTED, Job

# Only the CNN's matrices are large enough to gain from many BLAS threads.
_HEAVY = {"5.10"}


def plan(jobs: Sequence[Job], cores: int) -> list[tuple[list[Job], int, int]]:
    """Rounds of (jobs, workers, BLAS threads each), never more threads than cores.

    BLAS threads spin while they wait for each other, so sharing a core costs far more
    than half the speed. Light notebooks run side by side, then each heavy one alone.
    """
    light = [job for job in jobs if job.number not in _HEAVY]
    rounds = [light] if light else []
    rounds += [[job] for job in jobs if job.number in _HEAVY]
    return [(r, min(cores, len(r)), max(1, cores // len(r))) for r in rounds]


@contextmanager
def _caught_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and `kill` in a list, so that neither cuts a step in half."""
    caught: list[int] = []
    previous = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield caught
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def run_all(
    jobs: Sequence[Job],
    finish: Callable[[Job], None],
    timeout: float = float("inf"),
    cores: int | None = None,
) -> None:
    """Run every job, and call `finish` on each as it ends, well or badly.

    After Ctrl-C `finish` is not called, so an earlier result stays as it was.
    """

    def work(job: Job, threads: int) -> None:
        job.run(threads)
        if job.interrupted:
            return
        try:
            finish(job)
        except OSError as error:
            job.error = f"the result could not be saved: {error}"
        bar.write(f"{job.number} {'stopped' if job.error else 'done'}")
        sys.stdout.flush()

    total = sum(len(job.notebook.cells) for job in jobs)
    bar = tqdm(total=total, unit="cell", leave=False, disable=None, miniters=0)
    with _caught_signals() as caught, bar:
        for batch, workers, threads in plan(jobs, cores or cpu_count()):
            for job in batch if caught else []:
                job.stop(INTERRUPTED)
            with ThreadPoolExecutor(workers) as pool:
                futures = {pool.submit(work, job, threads): job for job in batch}
                while pending := wait(futures, timeout=0.1).not_done:
                    waiting = [job for f, job in futures.items() if f in pending]
                    for job in waiting:
                        if caught:
                            job.stop(INTERRUPTED)
                        elif job.started and time.monotonic() - job.started > timeout:
                            job.stop(f"timed out after {timeout:g} s (see --timeout)")
                    running = [job.number for job in waiting if job.started]
                    bar.set_description(" ".join(running), refresh=False)
                    bar.update(sum(job.cells_done for job in jobs) - bar.n)
                for future in futures:
                    future.result()
