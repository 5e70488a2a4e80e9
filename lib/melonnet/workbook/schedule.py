"""Run several notebooks on all the cores, under a time limit and Ctrl-C."""

import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

from joblib import cpu_count
from tqdm import tqdm

from melonnet.language import _
from melonnet.workbook.execute import Job

# Only the CNN's matrices are large enough to gain from many threads.
_HEAVY = {"5.10"}


def plan(jobs: Sequence[Job], cores: int) -> list[tuple[list[Job], int]]:
    """Rounds of (jobs, threads for each): the light jobs, then each heavy one alone.

    BLAS threads spin while they wait for each other, so sharing a core costs far more
    than half the speed.
    """
    light = [job for job in jobs if job.number not in _HEAVY]
    rounds = [light] if light else []
    rounds += [[job] for job in jobs if job.number in _HEAVY]
    return [(batch, max(1, cores // len(batch))) for batch in rounds]


@contextmanager
def _caught_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and `kill` in a list, so that neither cuts a step in half."""
    caught: list[int] = []
    previous = {
        number: signal.signal(number, lambda number, frame: caught.append(number))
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

    def work(job: Job, threads: int, earlier_rounds: list[Future]) -> None:
        # A core that is idle at the end of a round starts the next round's kernel.
        job.run(threads, lambda: wait(earlier_rounds))
        if job.interrupted:
            return
        try:
            finish(job)
        except OSError as error:
            job.error = _("the result could not be saved: {error}").format(error=error)
        line = _("{number} stopped") if job.error else _("{number} done")
        bar.write(line.format(number=job.number))
        sys.stdout.flush()

    too_long = _("timed out after {limit:g} s (see --timeout)").format(limit=timeout)
    total = sum(len(job.notebook.cells) for job in jobs)
    bar = tqdm(total=total, unit="cell", leave=False, disable=None, miniters=0)
    cores = cores or cpu_count()
    futures: dict[Future, Job] = {}
    with _caught_signals() as caught, bar, ThreadPoolExecutor(cores) as pool:
        for batch, threads in plan(jobs, cores):
            earlier = list(futures)
            futures |= {pool.submit(work, job, threads, earlier): job for job in batch}
        while pending := wait(futures, timeout=0.1).not_done:
            waiting = [job for future, job in futures.items() if future in pending]
            for job in reversed(waiting):  # so that no job starts in another's place
                if caught:
                    job.interrupt()
                elif (since := job.started) and time.monotonic() - since > timeout:
                    job.stop(too_long)
            running = [job.number for job in waiting if job.started]
            bar.set_description(" ".join(running), refresh=False)
            bar.update(sum(job.cells_done for job in jobs) - bar.n)
        for future in futures:
            future.result()
