"""Starting a worker, holding it to its limits, and starting another if it dies."""

import json
import os
import pickle
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

import psutil

from melonnet.language import _, current_language
from melonnet.workbook.marking import MEGABYTES, SECONDS
from melonnet.workbook.marking.records import LOADING, Answer, Outcome, Paper
from melonnet.workbook.threads import THREAD_SETTINGS

START = "import sys, melonnet.workbook.marking.worker as w; w.main(*sys.argv[1:])"
START_SECONDS = 300  # Python and its libraries may load slowly the first time
MOST_STOPS = 20  # in one notebook, so that marking always ends
PAUSE = 0.05


@dataclass(frozen=True)
class Rules:
    seed: int
    seconds: float = SECONDS  # for one statement or one check
    megabytes: int = MEGABYTES  # for a worker and its children together
    language: str = field(default_factory=current_language)


class Interrupted(Exception):
    """The teacher pressed Ctrl-C."""


def mark_papers(
    papers: list[Paper], scratch: Path, rules: Rules, stop: Event
) -> list[Outcome]:
    """A step that breaks a limit is left out, and its notebook is run once more."""
    outcomes: list[Outcome] = []
    while waiting := papers[len(outcomes) :]:
        with Worker(waiting, scratch, rules) as worker:
            reason = worker.watch(stop)
        outcomes += worker.outcomes
        if len(outcomes) == len(papers):
            break
        paper = papers[len(outcomes)]
        is_new = worker.step and worker.step not in paper.stopped
        if is_new and len(paper.stopped) < MOST_STOPS:
            paper.stopped[worker.step] = reason
        elif not worker.outcomes:  # otherwise the paper before may be the cause
            note = _("The notebook could not be run. {reason}")
            outcomes.append(Outcome(notes=[note.format(reason=reason)]))
    return outcomes


class Worker:
    def __init__(self, papers: list[Paper], scratch: Path, rules: Rules) -> None:
        self.rules = rules
        self.outcomes: list[Outcome] = []
        self.step = ""
        request, replies = (scratch / uuid.uuid4().hex for _file in range(2))
        request.write_bytes(pickle.dumps((papers, rules.seed, rules.language)))
        replies.touch()
        self._replies, self._unread = replies.open("rb"), b""
        private = dict.fromkeys(["TMPDIR", "TEMP", "TMP", "IPYTHONDIR"], str(scratch))
        self._process = psutil.Popen(
            [sys.executable, "-P", "-c", START, request, replies, str(os.getpid())],
            env=os.environ
            | private
            | dict.fromkeys(THREAD_SETTINGS, "1")
            | {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8:replace"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._family: set[psutil.Process] = {self._process}

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *error: object) -> None:
        self._megabytes()
        for member in self._family:
            with suppress(psutil.Error):
                member.kill()
        self._process.wait()
        # On Windows, a virtual environment's Python is a child of the process that was
        # started, and the scratch folder cannot be deleted until it has gone.
        psutil.wait_procs(self._family - {self._process}, timeout=2)
        self._replies.close()

    def watch(self, stop: Event) -> str:
        """Collect replies until the worker ends or must be ended, and say why."""
        deadline = time.monotonic() + START_SECONDS
        while not stop.wait(PAUSE):
            ended = self._process.poll() is not None
            for reply in self._new_replies():
                self._note(reply)
                is_timed = self.step and not self.step.startswith(LOADING)
                seconds = self.rules.seconds if is_timed else START_SECONDS
                deadline = time.monotonic() + seconds
            if ended:
                return _("Your code ended the Python process.")
            if time.monotonic() > deadline:
                message = _("Your code was stopped after {seconds:g} s.")
                return message.format(seconds=self.rules.seconds)
            if self._megabytes() > self.rules.megabytes:
                message = _("Your code was stopped for using more than {size} MB.")
                return message.format(size=self.rules.megabytes)
        raise Interrupted

    def _new_replies(self) -> Iterator[str | dict]:
        *lines, self._unread = (self._unread + self._replies.read()).split(b"\n")
        return map(json.loads, lines)

    def _note(self, reply: str | dict) -> None:
        if isinstance(reply, str):
            self.step = reply
            return
        answers = {task: Answer(**fields) for task, fields in reply["answers"].items()}
        self.outcomes.append(Outcome(answers, reply["notes"], reply["flags"]))
        self.step = ""

    def _megabytes(self) -> float:
        with suppress(psutil.Error):
            self._family.update(self._process.children(recursive=True))
        total = 0
        for member in self._family:
            with suppress(psutil.Error):
                total += member.memory_info().rss
        return total / 2**20
