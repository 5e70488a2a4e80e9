"""Schedules: `schedule(t, epochs)` is the factor on η after t (fractional) epochs."""

from collections.abc import Callable

Schedule = Callable[[float, int], float]


def exponential_decay(factor: float) -> Schedule:
    """η shrinks by `factor` over each epoch."""
    if not 0 < factor <= 1:
        raise ValueError(f"factor must be above 0 and at most 1, not {factor!r}.")
    return lambda t, epochs: factor**t


def inverse_decay(halved_after: float) -> Schedule:
    """η falls like 1/t: to a half after this many epochs, a third after twice that."""
    if not halved_after > 0:
        raise ValueError(f"halved_after must be positive, not {halved_after!r}.")
    return lambda t, epochs: 1 / (1 + t / halved_after)


def warmup_decay(warmup: float = 0.1) -> Schedule:
    """η rises from zero for this fraction of the run, then falls straight to zero."""
    if not 0 < warmup < 1:
        raise ValueError(f"warmup must be between 0 and 1, not {warmup!r}.")
    return lambda t, epochs: min(t / epochs / warmup, (1 - t / epochs) / (1 - warmup))
