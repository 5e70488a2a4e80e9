"""Whether a person is watching."""

from IPython.core.getipython import get_ipython


def is_live() -> bool:
    """False under papermill, nbval and nbconvert, which allow a kernel no input."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel is None or kernel.get_parent().get("content", {}).get(
        "allow_stdin", False
    )
