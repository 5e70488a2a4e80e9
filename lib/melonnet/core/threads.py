"""Sharing work between the cores.

BLAS can spread only the matrix products, and its threads stall badly when another
program wants a core. Python threads, each with some of the samples, spread all of the
work, since NumPy lets go of the interpreter's lock while it computes.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")  # takes milliseconds


class _BlasLimit:
    """BLAS has one setting for the process. The first user lowers it, the last one
    to leave puts it back."""

    def __init__(self) -> None:
        self.lock, self.undo = threading.Lock(), ExitStack()
        self.users, self.threads = 0, 1

    def __enter__(self) -> int:
        with self.lock:
            if not self.users:
                allowed = [library["num_threads"] for library in _blas().info()]
                self.threads = min(allowed, default=1)
                self.undo.enter_context(_blas().limit(limits=1))
            self.users += 1
            return self.threads

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.undo.close()


_LIMIT = _BlasLimit()


class Crew:
    """`size` threads, of which the caller's is the first."""

    def __init__(self, size: int, pool: ThreadPoolExecutor) -> None:
        self.size, self.pool = size, pool

    def map(self, work: Callable[..., Any], *arguments: Iterable[Any]) -> list[Any]:
        """Like `map`, with all the calls running at once."""
        mine, *theirs = zip(*arguments, strict=True)
        # The context holds np.errstate.
        others = [self.pool.submit(copy_context().run, work, *one) for one in theirs]
        return [work(*mine), *(other.result() for other in others)]


@contextmanager
def crew() -> Iterator[Crew]:
    """As many threads as BLAS was allowed, with BLAS held to one meanwhile."""
    with _LIMIT as size, ThreadPoolExecutor(size) as pool:
        yield Crew(size, pool)
