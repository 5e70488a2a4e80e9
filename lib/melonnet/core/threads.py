"""Sharing a heavy network's work between two cores.

BLAS can spread only the matrix products, and its threads stall badly when another
program wants a core. Two Python threads, each with half of the samples, spread all
of the work, since NumPy lets go of the interpreter's lock while it computes.
Do even the preparations inside `second_thread`: once woken, a BLAS thread keeps the
other core busy for a tenth of a second.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache, partial
from typing import Any

from threadpoolctl import ThreadpoolController

_blas = cache(ThreadpoolController)  # finding the libraries takes milliseconds


@contextmanager
def second_thread() -> Iterator[Callable[..., Any]]:
    """Gives `submit(function, *arguments)`, with BLAS held to one thread meanwhile."""
    with _blas().limit(limits=1, user_api="blas"), ThreadPoolExecutor(1) as pool:
        run: Callable[..., Any] = copy_context().run  # the context holds np.errstate
        yield partial(pool.submit, run)
