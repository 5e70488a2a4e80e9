"""The output weights that separate two classes best."""

import numpy as np

from melonnet.core.layer import Array


def margin(outputs: Array, y: Array) -> float:
    """The least distance of an output from ½; negative if one is on the wrong side."""
    return float(np.min((2 * y - 1) * (outputs - 0.5)))


def widest_margin(hidden: Array, y: Array) -> Array:
    """The w that makes `margin(hidden @ w, y)` largest, by linear programming."""
    from scipy.optimize import linprog

    side = 2 * y - 1
    scale = hidden.max(axis=0)  # a distant centre's outputs are too small to solve with
    q = len(scale)
    # The unknowns are w and the margin t. Maximise t, with side · (φ − ½) ≥ t.
    rows = np.column_stack([-side[:, None] * hidden / scale, np.ones(len(y))])
    bounds = [(None, None)] * q + [(None, 0.5)]
    return linprog([0] * q + [-1], rows, -side / 2, bounds=bounds).x[:q] / scale
