"""The self-organising map of the book's figure 5.11."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array

from melonnet.core.checks import count, finite
from melonnet.core.layer import Array, Seed
from melonnet.core.progress import bar

Span = tuple[float, float]  # the first and last values, joined by a straight line
MAX_UNITS = 64 * 64  # the table of grid distances grows as the square of this
CHUNK = 512  # samples compared with the units at a time, which bounds the memory


class SOM:
    """A grid of units, numbered row by row. Unit h has a place r_h and weights w_h.

    The winner c of a sample is the unit with the nearest w, and unit h shares in the
    win by K_hc = exp(−‖r_h − r_c‖² / 2σ²). The weights start at random, with the mean
    and spread of `x`. Unless given, σ falls from half the grid's longer side to 0.5.
    """

    def __init__(self, rows: int, columns: int, x: ArrayLike, seed: Seed = None):
        self.shape = (count("rows", rows), count("columns", columns))
        if not 2 <= (q := rows * columns) <= MAX_UNITS:
            raise ValueError(f"A map needs from 2 to {MAX_UNITS} units, not {q}.")
        x, self.rng = _samples(x), np.random.default_rng(seed)
        self.weights = self.rng.normal(x.mean(0), x.std(0), (q, x.shape[1]))
        self.places = np.indices(self.shape, float).reshape(2, q).T  # (q, 2)
        down, across = (np.subtract.outer(r, r) for r in self.places.T)
        self.gaps = down**2 + across**2  # ‖r_h − r_c‖², (q, q)
        self._sigma = (max(self.shape) / 2, 0.5)

    def train_online(
        self,
        x: ArrayLike,
        *,
        epochs: int,
        lr: Span = (0.5, 0.01),
        sigma: Span | None = None,
        callback: Callable[["SOM"], object] | None = None,
        progress: bool = True,
    ) -> None:
        """After each sample, in shuffled order: Δw_h = η K_hc (x − w_h)."""
        x, w = _samples(x, self.weights), self.weights
        m, pull = len(x), np.empty_like(w)
        rates = _line("lr", lr, epochs, m, most=1)
        sigmas = _line("sigma", self._sigma if sigma is None else sigma, epochs, m)
        for _ in bar(range(epochs), "epoch", progress):
            order, sharpness = self.rng.permutation(m), -0.5 / next(sigmas) ** 2
            for k, eta, s in zip(order, next(rates), sharpness, strict=True):
                np.subtract(x[k], w, pull)  # serves both the contest and the step
                winner = np.vecdot(pull, pull).argmin()
                pull *= (eta * np.exp(s * self.gaps[winner]))[:, None]
                w += pull
            if callback:
                callback(self)

    def train_batch(
        self,
        x: ArrayLike,
        *,
        epochs: int,
        sigma: Span | None = None,
        callback: Callable[["SOM"], object] | None = None,
        progress: bool = True,
    ) -> None:
        """After each epoch: w_h = Σ_k K_hc(k) x_k / Σ_k K_hc(k)."""
        x = _samples(x, self.weights)
        m, q = len(x), len(self.weights)
        sigmas = _line("sigma", self._sigma if sigma is None else sigma, epochs, 1)
        for _ in bar(range(epochs), "epoch", progress):
            # Samples with one winner have one K, so add them up first.
            winners = self._winners(x)
            sums = csc_array((np.ones(m), winners, np.arange(m + 1)), (q, m)) @ x
            hits = np.bincount(winners, minlength=q)
            # The ratio ignores a shift in the gaps, and this one rules out 0 / 0.
            gaps = self.gaps[hits > 0]
            share = np.exp((gaps.min(axis=0) - gaps) / (2 * next(sigmas) ** 2)).T
            self.weights[...] = share @ sums[hits > 0] / (share @ hits[hits > 0, None])
            if callback:
                callback(self)

    def winners(self, x: ArrayLike) -> Array:
        """The number of each sample's winner. `places[winners]` is row and column."""
        return self._winners(_samples(x, self.weights))

    def quantisation_error(self, x: ArrayLike) -> float:
        """The mean distance from a sample to its winner's weights."""
        x, total = _samples(x, self.weights), 0.0
        for part, scores in self._scores(x):
            total += np.linalg.norm(part - self.weights[scores.argmin(1)], axis=1).sum()
        return float(total / len(x))

    def topographic_error(self, x: ArrayLike) -> float:
        """The share of samples whose two nearest units meet at no edge or corner."""
        x, apart = _samples(x, self.weights), 0
        for _, scores in self._scores(x):
            first, second = scores.argpartition(1)[:, :2].T
            apart += np.sum(self.gaps[first, second] > 2)
        return float(apart / len(x))

    def u_matrix(self) -> Array:
        """Each unit's mean distance in weights to those that share an edge with it."""
        h, beside = np.nonzero(self.gaps == 1)
        lengths = np.linalg.norm(self.weights[h] - self.weights[beside], axis=1)
        return (np.bincount(h, lengths) / np.bincount(h)).reshape(self.shape)

    def _winners(self, x: Array) -> Array:
        return np.concatenate([scores.argmin(1) for _, scores in self._scores(x)])

    def _scores(self, x: Array) -> Iterator[tuple[Array, Array]]:
        """Chunks of x, each with ½‖w‖² − x·w, which ranks units as ‖x − w‖ does."""
        centre = self.weights.mean(axis=0)  # far from the origin, digits would cancel
        w = self.weights - centre
        half = 0.5 * np.vecdot(w, w)
        for start in range(0, len(x), CHUNK):
            part = x[start : start + CHUNK]
            scores = (part - centre) @ w.T
            yield part, np.subtract(half, scores, scores)


def _samples(x: ArrayLike, weights: Array | None = None) -> Array:
    x = finite("X", x, float)
    d = "inputs" if weights is None else weights.shape[1]
    if x.ndim != 2 or d not in ("inputs", x.shape[1]):
        raise ValueError(f"X has shape {x.shape}; expected (samples, {d}).")
    return np.ascontiguousarray(x)


def _line(
    what: str, span: Span, epochs: int, m: int, most: float = np.inf
) -> Iterator[Array]:
    """The m values of each epoch in turn."""
    ends = finite(what, span, float)
    if ends.shape != (2,) or ends.min() <= 0 or ends.max() > most:
        within = f"(first, last), both in (0, {most}]"
        raise ValueError(f"{what} must be a pair {within}, not {span!r}.")
    steps = count("epochs", epochs) * m
    times = (np.arange(start, start + m) for start in range(0, steps, m))
    return (np.interp(t, (0, max(steps - 1, 1)), ends) for t in times)
