"""Summaries of many runs, in which a run that never finished counts as infinite."""

import numpy as np

from melonnet.core.layer import Array
from melonnet.language import _


def quartiles(values: Array) -> Array:
    """The three quartiles over the last axis. Each is a run's own value, even inf."""
    return np.quantile(values, [0.25, 0.5, 0.75], axis=-1, method="higher")


def median(values: Array) -> Array:
    return quartiles(values)[1]


def spread(values: Array) -> str:
    """The median and, in brackets, the quartiles. A dash stands for never."""
    low, middle, high = (f"{q:,.0f}" if q < np.inf else "—" for q in quartiles(values))
    if middle == "—":
        return middle
    return _("{median} ({low} to {high})").format(median=middle, low=low, high=high)
