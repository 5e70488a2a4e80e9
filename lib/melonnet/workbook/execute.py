"""Execute one notebook with papermill, on this interpreter."""

import logging
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager

from melonnet.language import _
from melonnet.workbook import catalog, document, parameters
from melonnet.workbook.kernel import OwnKernel
from melonnet.workbook.threads import THREAD_SETTINGS

# A dying kernel has no time to send its last words, so have them written at once.
_ECHO = ["--IPKernelApp.capture_fd_output=False", "--IPKernelApp.quiet=False"]
_OPENING = {"parameters", "injected-parameters", "setup"}
_STACK_LINE = re.compile(r"\s|Thread 0x|Current thread|Extension modules|$")

# A job reports its own failure in a few lines, so the client's log stays unprinted.
_LOG = logging.getLogger(__name__)
_LOG.addHandler(logging.NullHandler())


class Job:
    """One execution in `folder`. `notebook` has the outputs, also after a failure.

    This uses papermill's client, not its `execute_notebook`, which changes the whole
    process's folder and rewrites the output file in place after every cell.
    """

    def __init__(
        self, path: Path, folder: Path, values: Mapping[str, parameters.Value] = {}
    ) -> None:
        self.path, self.folder = path, folder
        self.number = catalog.number(path)
        self.notebook = document.read(path)
        parameters.inject(self.notebook, values)
        self.notebook.metadata["papermill"] = {"parameters": dict(values)}
        for cell in self.notebook.cells:
            cell.metadata.setdefault("tags", [])
        self.cells_done = 0
        self.started: float | None = None
        self.seconds = 0.0
        self.error: str | None = None
        self._stop_reason: str | None = None
        self._interrupt = False
        self._process: subprocess.Popen | None = None
        self._kernel = AsyncKernelManager(
            kernel_name="python3",
            kernel_spec_manager=OwnKernel(),
            log=_LOG,
        )

    @property
    def interrupted(self) -> bool:
        return self.error is not None and self._interrupt

    def run(self, threads: int, wait_for_turn: Callable[[], object]) -> None:
        """Execute every cell, with at most `threads` BLAS threads.

        Only the parameters and the imports run before `wait_for_turn` has returned.
        """
        if self._stop_reason:
            self.error = self._stop_reason
            return
        self.started = time.monotonic()
        manager = NotebookExecutionManager(self.notebook, progress_bar=False)
        manager.notebook_start()
        with tempfile.TemporaryFile() as said:
            try:
                self._execute(manager, threads, wait_for_turn, said)
            except Exception as error:  # whatever happens, the other notebooks run
                self._fail(self._stop_reason or self._death(error, said))
        manager.notebook_complete()
        for cell in self.notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = _join_streams(cell.outputs)
        self.seconds = time.monotonic() - self.started

    def _execute(
        self,
        manager: NotebookExecutionManager,
        threads: int,
        wait_for_turn: Callable[[], object],
        said: IO[bytes],
    ) -> None:
        def start_cell(cell: NotebookNode, cell_index: int) -> None:
            if cell.cell_type == "code" and not _OPENING & set(cell.metadata.tags):
                self._off_the_clock(wait_for_turn)
            self.cells_done = cell_index
            self._process = getattr(self._kernel.provisioner, "process", None)
            said.seek(0)
            said.truncate()

        client = PapermillNotebookClient(
            manager,
            km=self._kernel,
            log=_LOG,
            extra_arguments=list(_ECHO),
            record_timing=False,
            store_widget_state=False,
            shutdown_kernel="immediate",
            on_cell_start=start_cell,
        )
        client.execute(
            cwd=str(self.folder),
            env=_environment(threads),
            stdout=subprocess.DEVNULL,
            stderr=said,
            cleanup_kc=True,
        )
        if manager.nb.metadata.papermill["exception"]:
            self._report_exception()
        else:
            self.cells_done = len(self.notebook.cells)

    def _off_the_clock(self, wait: Callable[[], object]) -> None:
        spent = time.monotonic() - (self.started or 0)
        self.started = None
        wait()
        self.started = time.monotonic() - spent

    def interrupt(self) -> None:
        self._interrupt = self._interrupt or not self._stop_reason
        self.stop(_("interrupted"))

    def stop(self, reason: str) -> None:
        """From another thread, kill the kernel and its children, so `run` returns."""
        self._stop_reason = self._stop_reason or reason
        process = getattr(self._kernel.provisioner, "process", None)
        if process and process.returncode is None:
            with suppress(psutil.NoSuchProcess):
                kernel = psutil.Process(process.pid)
                for member in [kernel, *kernel.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()

    def _death(self, error: Exception, said: IO[bytes]) -> str:
        """How the kernel ended, and the last lines of its standard error."""
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, DeadKernelError) and self._process:
            status = self._process.returncode or 0
            cause = _("the kernel died with exit status {status}")
            if status < 0:
                cause = _("the kernel died of signal {status}")
            cause = cause.format(status=abs(status))
        said.seek(0)
        lines = said.read().decode(errors="replace").splitlines()
        last_words = [line for line in lines if not _STACK_LINE.match(line)][-8:]
        return "\n".join([cause, *last_words])

    def _report_exception(self) -> None:
        outputs = self.notebook.cells[self.cells_done].outputs
        errors = [output for output in outputs if output.output_type == "error"]
        if not errors:
            self._fail(_("the cell failed"))
        elif errors[-1].ename == "Refused":  # the fault is in the input, not the cell
            self.error = errors[-1].evalue
        else:
            self._fail(f"{errors[-1].ename}: {errors[-1].evalue}")

    def _fail(self, cause: str) -> None:
        self.notebook.metadata.papermill["exception"] = True
        cell = self.notebook.cells[self.cells_done]
        if cell.cell_type != "code":
            self.error = cause
            return
        done = self.notebook.cells[: self.cells_done + 1]
        where = _("cell [{count}], which starts: {line}").format(
            count=sum(c.cell_type == "code" for c in done),
            line=cell.source.strip().partition("\n")[0],
        )
        self.error = f"{where}\n{cause}"


def _environment(threads: int) -> dict[str, str]:
    environment = dict(os.environ, PYTHONIOENCODING="utf-8:replace")
    environment.pop("MPLBACKEND", None)  # the kernel then draws inline
    for name in THREAD_SETTINGS:
        limit = environment.get(name, "")
        if not (limit.isdecimal() and 0 < int(limit) < threads):
            environment[name] = str(threads)
    return environment


def _join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join text that arrived in pieces. nbclient's option moves it past figures."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and "name" in output and output.name == joined[-1].get("name"):
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined
