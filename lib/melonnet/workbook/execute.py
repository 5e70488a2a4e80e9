"""Execute one notebook with papermill, on this interpreter."""

import logging
import os
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager
from papermill.parameterize import parameterize_notebook

from melonnet.workbook import catalog, document
from melonnet.workbook.kernel import OwnKernel
from melonnet.workbook.parameters import Value

INTERRUPTED = "interrupted"

_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)

# A job reports its own failure in a few lines, so the client's log stays unprinted.
_LOG = logging.getLogger(__name__)
_LOG.addHandler(logging.NullHandler())


class Job:
    """One execution. `notebook` holds the outputs so far, also after a failure.

    This uses papermill's client, not its `execute_notebook`, which changes the whole
    process's folder and rewrites the output file in place after every cell.
    """

    def __init__(self, path: Path, values: Mapping[str, Value] = {}) -> None:
        self.path = path
        self.number = catalog.number(path)
        self.notebook = document.read(path)
        self.notebook.metadata["papermill"] = {"parameters": {}}
        for cell in self.notebook.cells:
            cell.metadata.setdefault("tags", [])
        if values:
            self.notebook = parameterize_notebook(
                self.notebook, dict(values), kernel_name="python3", language="python"
            )
        self.cells_done = 0
        self.started: float | None = None
        self.seconds = 0.0
        self.error: str | None = None
        self._stop_reason: str | None = None
        self._kernel = AsyncKernelManager(
            kernel_name="python3",
            kernel_spec_manager=OwnKernel(),
            log=_LOG,
        )

    @property
    def interrupted(self) -> bool:
        return self.error is not None and self._stop_reason == INTERRUPTED

    def run(self, threads: int) -> None:
        """Execute every cell, with at most `threads` BLAS threads."""
        if self._stop_reason:
            self.error = self._stop_reason
            return
        self.started = time.monotonic()
        manager = NotebookExecutionManager(self.notebook, progress_bar=False)
        client = PapermillNotebookClient(
            manager,
            km=self._kernel,
            log=_LOG,
            record_timing=False,
            store_widget_state=False,
            shutdown_kernel="immediate",
            on_cell_start=self._count,
        )
        environment = dict(os.environ)
        environment.pop("MPLBACKEND", None)  # the kernel then draws inline
        for name in _THREAD_SETTINGS:
            limit = environment.get(name, "")
            if not (limit.isdecimal() and 0 < int(limit) < threads):
                environment[name] = str(threads)
        manager.notebook_start()
        try:
            client.execute(
                cwd=str(self.path.parent),
                env=environment,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cleanup_kc=True,
            )
            if manager.nb.metadata.papermill["exception"]:
                self._fail(self._exception())
            else:
                self.cells_done = len(self.notebook.cells)
        except DeadKernelError:
            self._fail(self._stop_reason or "the kernel died (out of memory?)")
        except Exception as error:  # whatever happens here, the other notebooks run
            self._fail(self._stop_reason or f"{type(error).__name__}: {error}")
        manager.notebook_complete()
        for cell in self.notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = _join_streams(cell.outputs)
        self.seconds = time.monotonic() - self.started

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

    def _count(self, cell: NotebookNode, cell_index: int) -> None:
        self.cells_done = cell_index

    def _exception(self) -> str:
        outputs = self.notebook.cells[self.cells_done].outputs
        errors = [f"{o.ename}: {o.evalue}" for o in outputs if o.output_type == "error"]
        return errors[-1] if errors else "the cell failed"

    def _fail(self, cause: str) -> None:
        self.notebook.metadata.papermill["exception"] = True
        cell = self.notebook.cells[self.cells_done]
        if cell.cell_type != "code":
            self.error = cause
            return
        count = sum(
            c.cell_type == "code" for c in self.notebook.cells[: self.cells_done]
        )
        first_line = cell.source.strip().partition("\n")[0]
        self.error = f"cell [{count + 1}], which starts: {first_line}\n{cause}"


def _join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join text that arrived in pieces. nbclient's option moves it past figures."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and "name" in output and output.name == joined[-1].get("name"):
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined
