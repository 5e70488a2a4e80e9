"""Argument checks. They run once per call, never inside the training loop."""

from collections.abc import Mapping
from numbers import Integral
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from melonnet.core.layer import Array

T = TypeVar("T")


def choose(what: str, name: object, options: Mapping[str, T]) -> T:
    if not isinstance(name, str) or name not in options:
        valid = ", ".join(map(repr, options))
        raise ValueError(f"Unknown {what} {name!r}. Choose from {valid}.")
    return options[name]


def count(what: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"{what} must be a whole number, 1 or more, not {value!r}.")
    return int(value)


def finite(what: str, values: ArrayLike, dtype: DTypeLike) -> Array:
    array = np.asarray(values, dtype=dtype)
    if array.size == 0:
        raise ValueError(f"{what} is empty.")
    # NaN and infinity show in the extremes, and finding those allocates nothing.
    if not (np.isfinite(array.min()) and np.isfinite(array.max())):
        where = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        raise ValueError(f"{what} holds {array[where]} at index {where}.")
    return array
