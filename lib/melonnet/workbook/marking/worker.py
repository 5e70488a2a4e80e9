"""The process in which one student's code runs.

It reads its papers from a file, and appends a line of JSON to another for each step
that it begins and each paper that it finishes.
"""

import builtins
import json
import os
import pickle
import sys
import warnings
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from threading import Thread
from typing import Any, NoReturn

import psutil
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from melonnet.language import _, use_language
from melonnet.workbook.marking.sitting import Sitting

# These would change the teacher's machine, or wait, or only take time.
SKIPPED_MAGICS = {"pip", "conda", "mamba", "micromamba", "uv", "debug", "pdb", "edit"}
SKIPPED_MAGICS |= {"timeit", "matplotlib", "sx", "system"}
SKIPPED_CELL_MAGICS = {"bash", "sh", "cmd", "script", "sx", "system", "!"}


class Shell(InteractiveShell):
    """Runs magics as Jupyter does, but no shell commands."""

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name not in SKIPPED_MAGICS:
            return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name not in SKIPPED_CELL_MAGICS:
            return super().run_cell_magic(magic_name, line, cell)

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return []


def _no_input(prompt: object = "") -> NoReturn:
    raise EOFError(_("Nobody can answer input() while a notebook is marked."))


def _end_with(marker: int) -> None:
    """An endless loop must not outlive a marker that was killed."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(marker).wait()
    os._exit(1)


def main(request: str, replies: str, marker: str) -> None:
    Thread(target=_end_with, args=[int(marker)], daemon=True).start()
    papers, seed, language = pickle.loads(Path(request).read_bytes())
    warnings.simplefilter("ignore")
    shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    builtins.input = _no_input
    clean = shell.user_ns | {"exit": sys.exit, "quit": sys.exit}
    sys.path.append("")  # for the student's own modules
    with Path(replies).open("a", encoding="ascii") as file, shell.builtin_trap:

        def reply(message: object) -> None:
            file.write(json.dumps(message) + "\n")
            file.flush()

        def announce(step: str) -> None:
            use_language(language)  # the notebook may have chosen another
            reply(step)

        for paper in papers:
            os.chdir(paper.folder)
            shell.user_ns.clear()
            shell.user_ns.update(clean)
            reply(asdict(Sitting(paper, seed, shell.user_ns, announce).mark()))
    os._exit(0)  # without waiting for a thread that the student left running
