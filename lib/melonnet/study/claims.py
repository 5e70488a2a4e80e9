"""A conclusion, with the computed condition that it rests on."""

import numpy as np

from melonnet.printing import say

HOLDS, FALSE, UNMEASURED = "✓", "✗", "?"


def claim(
    sentence: str,
    condition: bool | np.bool_,
    *,
    measured: bool | np.bool_ = True,
    otherwise: str = "",
) -> None:
    """Print the sentence after ✓ or ✗. A false claim does not stop the notebook.

    If this run could not test the sentence, pass `measured=False`. It is then printed
    after ?, followed by `otherwise`, which says which parameter to change.
    """
    for value in (condition, measured):
        if not isinstance(value, bool | np.bool_):
            kind = type(value).__name__
            raise TypeError(f"A claim needs True or False, not a value of type {kind}.")
    if measured:
        say(" ".join([HOLDS if condition else FALSE, *sentence.split()]))
    else:
        say(" ".join([UNMEASURED, *sentence.split(), *otherwise.split()]))
