"""The self-organising map beside MiniSom: same start, schedules and updates."""

from collections.abc import Callable
from functools import partial

from benchmarks.case import Case, Run
from benchmarks.dense import CANCER, DIGITS
from benchmarks.sides import Data
from melonnet.core import SOM

EPOCHS = {"online": 5, "batch": 10}


def _falling(first: float, limit: float, steps: int) -> tuple[float, float]:
    """The ends of MiniSom's linear decay, which stops one step short of its limit."""
    return first, limit + (first - limit) / steps


def ours(mode: str, data: Data, side: int) -> Run:
    x, epochs = data()[0], EPOCHS[mode]

    def run() -> Callable[[], str]:
        som, steps = SOM(side, side, x, seed=0), epochs * len(x)
        if mode == "online":
            lr, sigma = _falling(0.5, 0, steps), _falling(side / 2, 1, steps)
            som.train_online(x, epochs=epochs, lr=lr, sigma=sigma)
        else:
            som.train_batch(x, epochs=epochs, sigma=_falling(side / 2, 1, epochs))
        return lambda: f"quantisation error {som.quantisation_error(x):.3f}"

    return run


def peer(mode: str, data: Data, side: int) -> Run:
    from minisom import MiniSom

    x, epochs = data()[0], EPOCHS[mode]
    start = SOM(side, side, x, seed=0).weights.reshape(side, side, -1)
    # At a constant rate of 1, MiniSom's batch rule is the plain one.
    decay = "linear_decay_to_zero" if mode == "online" else lambda rate, t, steps: 1.0

    def run() -> Callable[[], str]:
        som = MiniSom(
            *start.shape,
            sigma=side / 2,
            learning_rate=0.5,
            decay_function=decay,
            sigma_decay_function="linear_decay_to_one",
            random_seed=0,
        )
        som.get_weights()[...] = start
        if mode == "online":
            som.train(x, epochs * len(x), random_order=True)
        else:
            som.train_batch_offline(x, epochs)
        return lambda: f"quantisation error {som.quantization_error(x):.3f}"

    return run


def case(name: str, target: int | None, *work: object) -> Case:
    return Case(name, target, partial(ours, *work), {"MiniSom": partial(peer, *work)})


CASES = [
    case("SOM, online, digits", 2, "online", DIGITS, 10),
    case("SOM, batch, digits", 10, "batch", DIGITS, 10),
    case("SOM, online, 20x20, Breast Cancer", None, "online", CANCER, 20),
]
