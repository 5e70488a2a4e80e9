"""Taking the cores over from BLAS.

BLAS can spread only the matrix products, and its threads stall badly when another
program wants a core. Giving each core some of the samples spreads all of the work.
"""

import threading
from contextlib import ExitStack
from functools import cache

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


def cores() -> _BlasLimit:
    """Entering gives as many cores as BLAS was allowed, and holds BLAS to one."""
    return _LIMIT
