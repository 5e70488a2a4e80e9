"""Notebooks that run in a moment, and ways to call the command on them."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
import psutil
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ROOT = Path(__file__).resolve().parents[2]
MELONNET = [sys.executable, "-m", "melonnet.workbook"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
FORMAT_1 = Path(__file__).with_name("format1")

AS_NEURON = """def as_neuron(coef, intercept, mean, std):
    w = coef / std
    return w, {}

check("5.2b", as_neuron)"""


@contextmanager
def edit(path):
    notebook = nbformat.read(path, 4)
    yield notebook
    nbformat.write(notebook, path)


def find(notebook, start):
    return next(cell for cell in notebook.cells if cell.source.startswith(start))


def write(folder, number, *sources, parameters="seed = 0  # random seed"):
    cells = [
        new_markdown_cell(f"# 5.{number} Tiny · 小"),
        new_code_cell(parameters, metadata={"tags": ["parameters"]}),
        *map(new_code_cell, sources),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"5_{number:02}_tiny.ipynb"
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def call(command, cwd, **environment):
    """Run a command to its end. Standard error is part of `stdout`."""
    return subprocess.run(
        command, cwd=cwd, env=os.environ | environment, timeout=600, **PIPES
    )


def melonnet(cwd, *arguments, **environment):
    return call([*MELONNET, *arguments], cwd, **environment)


@contextmanager
def started(command, cwd, **environment):
    """A command in the background, which does not outlive the test."""
    with subprocess.Popen(
        command, cwd=cwd, env=os.environ | environment, **PIPES
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()


def wait_for(condition, what):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def listening(pid, port):
    """The addresses at which a process listens on `port`."""
    connections = psutil.Process(pid).net_connections()
    return {
        c.laddr.ip
        for c in connections
        if c.status == psutil.CONN_LISTEN and c.laddr.port == port
    }


def rival_kernel(folder):
    """Settings under which Jupyter's usual search finds a broken "python3" first."""
    spec = folder / "rival" / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(
        '{"argv": ["false"], "display_name": "Rival", "language": "python"}',
        encoding="utf-8",
    )
    return {"JUPYTER_PATH": str(folder / "rival")}


@contextmanager
def lab(command, cwd, home, *options, **environment):
    """Start `melonnet lab` with its state in `home`, and give the address it prints."""
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    environment |= {name: str(home / name) for name in (*folders, "IPYTHONDIR")}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*command, "lab", "--no-browser", "--port", str(port), *options]
    with started(command, cwd, **environment) as process:
        log = []
        for line in process.stdout:
            log.append(line)
            if line.strip().startswith("http://127.0.0.1:"):
                break
        else:
            raise AssertionError("JupyterLab did not start:\n" + "".join(log))
        # Keep reading, or a full pipe would stall the server.
        threading.Thread(target=log.extend, args=[process.stdout], daemon=True).start()
        # Jupyter prints its address a moment before it listens there.
        wait_for(lambda: listening(process.pid, port), "JupyterLab")
        yield line.strip()
