"""Summaries of many runs, in which a run that never finished counts as infinite."""

import numpy as np

from melonnet.core.layer import Array


def quartiles(values: Array) -> Array:
    """The three quartiles over the last axis. Each is a run's own value, even inf."""
    return np.quantile(values, [0.25, 0.5, 0.75], axis=-1, method="higher")


def median(values: Array) -> Array:
    return quartiles(values)[1]


def spread(values: Array) -> str:
    """The median and, in brackets, the quartiles. ∞ stands for never."""
    low, middle, high = (f"{q:,.0f}" if q < np.inf else "∞" for q in quartiles(values))
    return middle if middle == "∞" else f"{middle} ({low}–{high})"
