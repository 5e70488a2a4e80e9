"""Whether a person is watching."""

import sys

from IPython.core.getipython import get_ipython

from melonnet.core import progress


def is_live() -> bool:
    """False under papermill, nbval and nbconvert, which allow a kernel no input."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel is None or kernel.get_parent().get("content", {}).get(
        "allow_stdin", False
    )


def place_progress_bars() -> None:
    if not is_live():  # a bar comes and goes with the machine's speed, so store none
        progress.OPTIONS["disable"] = True
    elif get_ipython():  # JupyterLab paints stderr red, like an error
        progress.OPTIONS["file"] = sys.stdout
