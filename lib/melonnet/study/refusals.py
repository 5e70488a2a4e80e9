"""Stopping a notebook at a parameter or a file that it cannot use."""

import numpy as np


class Refused(ValueError):
    """The fault is in the reader's input, so Jupyter shows no traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def require(condition: bool | np.bool_, message: str) -> None:
    """Stop with `message`, which names the parameter and the values it may take."""
    if not condition:
        raise Refused(" ".join(message.split()))
