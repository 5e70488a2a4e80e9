"""One row of the results."""

from collections.abc import Callable
from dataclasses import dataclass

# A side prepares its data and returns a run. Only the run is timed, and it returns a
# function that describes the quality of its result. A run that has to pause the clock
# returns its own time and the description.
Run = Callable[[], Callable[[], str] | tuple[float, str]]
Side = Callable[[], Run]


@dataclass(frozen=True)
class Case:
    name: str
    target: float | None
    ours: Side
    peers: dict[str, Side]  # the fastest of them counts
    rounds: int = 7
    warm_up: bool = True
