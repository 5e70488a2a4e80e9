"""A conclusion, with the computed condition that it rests on."""

import numpy as np


def claim(sentence: str, condition: bool | np.bool_) -> None:
    """Print the sentence after ✓ or ✗. A false claim does not stop the notebook."""
    if not isinstance(condition, bool | np.bool_):
        kind = type(condition).__name__
        raise TypeError(f"A claim needs True or False, not a value of type {kind}.")
    print("✓" if condition else "✗", " ".join(sentence.split()))
