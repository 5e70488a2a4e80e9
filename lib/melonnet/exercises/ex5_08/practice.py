"""Practice for 5.8: the two training rules of a self-organising map."""

from functools import partial
from math import dist, exp

import numpy as np

from melonnet.core import SOM
from melonnet.study.practice import Prediction, Task


def _resting_place() -> float:
    x = np.array([[0.0], [1.0]])
    som = SOM(1, 2, x, seed=0)
    som.weights[:] = x
    som.train_batch(x, epochs=20, sigma=(1, 1))
    return som.weights[0].item()


def ring_update(w: np.ndarray, x: np.ndarray, eta: float, sigma: float) -> np.ndarray:
    q = len(w)
    winner = np.linalg.norm(x - w, axis=1).argmin()  # (A)
    one_way = np.abs(np.arange(q) - winner)
    gap = np.minimum(one_way, q - one_way)  # the shorter way round
    share = np.exp(-(gap**2) / (2 * sigma**2))  # (B)
    return w + eta * share[:, None] * (x - w)  # (C)


def _ring_inputs(rng: np.random.Generator, size: int) -> tuple:
    q = 2 * size + 2 + rng.integers(2) if size > 2 else size + 4  # odd and even
    w, x = rng.normal(size=(q, size + 1)), rng.normal(size=size + 1)
    return w, x, rng.uniform(0.2, 0.8), rng.uniform(1.1, 2)


def _ring_reference(
    w: np.ndarray, x: np.ndarray, eta: float, sigma: float
) -> np.ndarray:
    q, new = len(w), w.copy()
    winner = min(range(q), key=lambda h: dist(x, w[h]))
    for steps in range(q // 2 + 1):
        for h in {(winner + steps) % q, (winner - steps) % q}:
            new[h] += eta * exp(-0.5 * (steps / sigma) ** 2) * (x - w[h])
    return new


def _wrong_ring(
    fault: str, w: np.ndarray, x: np.ndarray, eta: float, sigma: float
) -> np.ndarray:
    winner = np.linalg.norm(x - w, axis=1).argmin()
    line = np.abs(np.arange(len(w)) - winner)
    gaps = {"line": line, "weights": np.linalg.norm(w - w[winner], axis=1)}
    gap = gaps.get(fault, np.minimum(line, len(w) - line))
    share = np.exp(-(gap**2) / ((1 if fault == "no two" else 2) * sigma**2))
    share = share * (line == 0) if fault == "alone" else share
    return w + eta * share[:, None] * (x - (w[winner] if fault == "same" else w))


def batch_with_blanks(
    w: np.ndarray, x: np.ndarray, known: np.ndarray, columns: int, sigma: float
) -> np.ndarray:
    distances = (known[:, None] * (x[:, None] - w) ** 2).sum(axis=2)  # (m, q)
    winners = distances.argmin(axis=1)
    places = np.column_stack(np.divmod(np.arange(len(w)), columns))  # (q, 2)
    gaps = ((places[:, None] - places[winners]) ** 2).sum(axis=2)  # (q, m), squared
    share = np.exp(-gaps / (2 * sigma**2))
    return share @ (known * x) / (share @ known)  # one denominator for each input


def _blank_inputs(rng: np.random.Generator, size: int) -> tuple:
    m, d = 2 * size + 1 + rng.integers(2), size + 1
    rows, columns = rng.permutation([2 + size // 3, size + 2])
    known = rng.random((m, d)) < 0.6
    known[0] = known[np.arange(m), rng.integers(d, size=m)] = True
    x = np.where(known, rng.normal(2, 1, (m, d)), 0)
    w = rng.normal(2, 1, (rows * columns, d))
    return w, x, known, int(columns), rng.uniform(0.8, 1.5)


def _blank_reference(
    w: np.ndarray, x: np.ndarray, known: np.ndarray, columns: int, sigma: float
) -> np.ndarray:
    above, below = np.zeros_like(w), np.zeros_like(w)
    for sample, seen in zip(x, known, strict=True):
        winner = int(np.argmin([dist(sample[seen], unit[seen]) for unit in w]))
        for h in range(len(w)):
            gap = dist(divmod(h, columns), divmod(winner, columns))
            share = exp(-0.5 * (gap / sigma) ** 2)
            above[h, seen] += share * sample[seen]
            below[h, seen] += share
    return above / below


def _wrong_blanks(
    fault: str,
    w: np.ndarray,
    x: np.ndarray,
    known: np.ndarray,
    columns: int,
    sigma: float,
) -> np.ndarray:
    compared = known | (fault in ("contest", "ignored"))
    winners = (compared[:, None] * (x[:, None] - w) ** 2).sum(axis=2).argmin(axis=1)
    width = {"chain": len(w), "turned": len(w) // columns}.get(fault, columns)
    places = np.column_stack(np.divmod(np.arange(len(w)), width))
    share = np.exp(-((places[:, None] - places[winners]) ** 2).sum(2) / (2 * sigma**2))
    return share @ x / (share @ (known | (fault in ("mean", "ignored"))))


PRACTICE = {
    "a": Prediction(
        outcome=_resting_place,
        why="The first unit wins the sample 0, with $K = 1$. The other unit, one "
        "step away, wins the sample 1, in which the first has a share of "
        "$K = e^{-1/2} \\approx 0.607$. By (D) its weight becomes "
        "$(1 \\cdot 0 + 0.607 \\cdot 1) / (1 + 0.607) \\approx 0.378$. The other moves "
        "to 0.622, so the winners stay the same and nothing moves again. The "
        "neighbourhood has pulled both units away from a perfect fit. This is why "
        "a map never quite reaches the edge of its data.",
        hints=[
            "Each unit wins one sample. Does it learn from that sample alone?",
            "Use (B) to find the first unit's share in each of the two samples. Put "
            "them into (D), and then see whether the winners have changed.",
        ],
        mistakes={
            0.0: "That is k-means, where a unit learns only from the samples it wins. "
            "Here it also has a share in its neighbour's.",
            0.5: "The units would meet in the middle only if both shares were equal, "
            "which needs an infinite σ.",
            exp(-0.5): "That is the numerator of (D). Divide by the sum of the shares.",
            exp(-0.5) / 2: "Divide by the sum of the shares, not the number of "
            "samples.",
            1 / (1 + exp(-0.5)): "That is the weight of the other unit, which started "
            "at 1.",
            1 / (1 + exp(1)): "The denominator in (B) is 2σ², not σ².",
        },
        decimals=3,
    ),
    "b": Task(
        inputs=_ring_inputs,
        solution=ring_update,
        reference=_ring_reference,
        keeps_arguments=True,
        hints=[
            "There are two distances. The winner is chosen by distance in the input "
            "space, and the shares by distance along the ring.",
            "Going one way round, unit $h$ is $|h - c|$ steps from the winner $c$. "
            "How many steps is it the other way round?",
            "The gap is the smaller of $|h - c|$ and $q - |h - c|$. The shares have "
            "shape (q,), so use `share[:, None]` to multiply `x - w`.",
        ],
        mistakes={
            "Your ring is not closed: unit q − 1 is one step from unit 0. Take the "
            "shorter way round.": partial(_wrong_ring, "line"),
            "You measured the neighbourhood between weight vectors. (B) uses the "
            "units' places on the ring, which never move.": partial(
                _wrong_ring, "weights"
            ),
            "Only the winner moved, so nothing orders the ring. Every unit moves, by "
            "its share K.": partial(_wrong_ring, "alone"),
            "The neighbourhood is too narrow: the denominator in (B) is 2σ², not "
            "σ².": partial(_wrong_ring, "no two"),
            "Every unit moved along the winner's direction x − w_c. Each should move "
            "along its own, x − w_h.": partial(_wrong_ring, "same"),
        },
    ),
    "c": Task(
        inputs=_blank_inputs,
        solution=batch_with_blanks,
        reference=_blank_reference,
        hints=[
            "A missing value has to be left out twice: from the distance (A) and from "
            "the mean (D).",
            "Build the squared differences with shape (m, q, d), and multiply by "
            "`known[:, None]` before you add up the inputs. `divmod(h, columns)` is "
            "the place of unit $h$.",
            "With the shares in a (q, m) matrix, the numerator of (D) is `share @ x`. "
            "The denominator now differs from input to input: `share @ known`.",
        ],
        mistakes={
            "Your result is the same as if every missing value were a measured 0. "
            "Leave them out of both the distances and the means.": partial(
                _wrong_blanks, "ignored"
            ),
            "The missing values counted as zeros in (A). Measure each "
            "distance over that sample's known inputs only.": partial(
                _wrong_blanks, "contest"
            ),
            "The missing values pull the means towards 0. For each input, divide by "
            "the shares of only those samples in which it is known.": partial(
                _wrong_blanks, "mean"
            ),
            "You used the difference of the units' numbers as their distance, which "
            "makes the map a chain. Turn each number into a row and a "
            "column.": partial(_wrong_blanks, "chain"),
            "Rows and columns are mixed up. The units are numbered row by row, so "
            "unit h is at divmod(h, columns).": partial(_wrong_blanks, "turned"),
        },
    ),
}
