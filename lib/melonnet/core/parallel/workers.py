"""Helper processes, which are started once and then kept for the next job.

Threads would be simpler, but a training step is hundreds of short NumPy calls, and
threads lose a third of their time in handing each other the interpreter's lock.
`multiprocessing` would import the user's script again in each process.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from threadpoolctl import threadpool_limits

_START = f"import sys; sys.path = sys.argv[1:]; import {__name__} as w; w.serve()"
_SIGN = b"\0"
# By process id, so that a forked child starts helpers of its own.
_idle: defaultdict[int, list["subprocess.Popen[bytes]"]] = defaultdict(list)


class Line:
    """One end of the pipes between a process and its helper."""

    def __init__(self, incoming: IO[bytes] | None, outgoing: IO[bytes] | None) -> None:
        assert incoming and outgoing
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, content: bytes = _SIGN) -> None:
        with suppress(OSError):  # `wait` reports it
            self.outgoing.write(content)
            self.outgoing.flush()

    def wait(self) -> None:
        while (sign := self.incoming.read(1)) != _SIGN:
            if not sign:
                raise ChildProcessError(
                    "A helper process ended during training. To train in one "
                    "process, set OPENBLAS_NUM_THREADS=1 before Python starts."
                )


@contextmanager
def helpers(jobs: Sequence[Callable[[Line], None]]) -> Iterator[list[Line]]:
    """Run each job in a helper. It must end of itself before the block does."""
    idle, busy = _idle[os.getpid()], []
    try:
        for job in jobs:
            busy.append(_helper(idle))
            Line(busy[-1].stdout, busy[-1].stdin).send(pickle.dumps(job))
        lines = [Line(process.stdout, process.stdin) for process in busy]
        yield lines
        for line in lines:
            line.wait()
        idle += busy
    except BaseException:  # after Ctrl-C, nobody knows what they are waiting for
        _dismiss(busy)
        raise


def _helper(idle: list["subprocess.Popen[bytes]"]) -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (process := idle.pop()).poll() is not None:
            _dismiss([process])
        return process
    command = [sys.executable, "-c", _START, *map(str, sys.path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _dismiss(processes: list["subprocess.Popen[bytes]"]) -> None:
    for process in processes:
        with suppress(OSError), process:
            process.kill()


atexit.register(lambda: _dismiss(_idle[os.getpid()]))


def serve() -> None:
    """A helper's life. It ends when its pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    line = Line(sys.stdin.buffer, sys.stdout.buffer)
    gc.freeze()
    with threadpool_limits(1), suppress(EOFError, ChildProcessError):
        while True:
            pickle.load(line.incoming)(line)
            gc.collect()  # close the job's files before reporting it done
            line.send()
