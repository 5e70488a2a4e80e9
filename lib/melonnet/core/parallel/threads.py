"""Taking the cores over from BLAS.

BLAS can spread only the matrix products, and its threads stall badly when another
program wants a core. Giving each core some of the samples spreads all of the work.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache

from threadpoolctl import ThreadpoolController

from melonnet.core.layer import Array

_taken: list[int] = []


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")  # takes milliseconds


@contextmanager
def cores() -> Iterator[int]:
    """As many cores as BLAS was allowed, with BLAS held to one meanwhile.

    That setting belongs to the whole process, so only the main thread changes it.
    """
    if threading.current_thread() is not threading.main_thread():
        yield 1
    elif _taken:
        yield _taken[0]
    else:
        allowed = [library["num_threads"] for library in _blas().info()]
        try:
            _taken.append(min(allowed, default=1))
            with _blas().limit(limits=1):
                yield _taken[0]
        finally:
            _taken.clear()


def spread(work: Callable[[Array], Array], chunks: list[Array]) -> list[Array]:
    """`work` on each chunk, with a thread for each core."""
    with cores() as threads:
        if threads == 1:
            return [work(chunk) for chunk in chunks]
        context = copy_context()  # which holds np.errstate
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(lambda x: context.copy().run(work, x), chunks))
