"""Two reasons to stop early: training has blown up, or has begun to overfit."""

import math

import numpy as np

from melonnet.core.checks import count
from melonnet.core.layer import Array
from melonnet.core.network import Network
from melonnet.core.prediction import mean_error
from melonnet.core.stand_ins import sample_axis, trial

BLOW_UP = 1e8  # an error this many times the starting one counts as divergence


class DivergenceGuard:
    """Marks each replica that blows up, by setting its parameters to NaN."""

    def __init__(self, net: Network, x: Array, y: Array) -> None:
        self.net, self.x, self.y, self.m = net, x, y, x.shape[sample_axis(net, x)]
        self.limit = BLOW_UP * (1 + np.abs(y).max() ** 2)
        self.start: Array | None = net.params.copy()  # until its error is in the limit

    def probe(self, rows: slice | None = None) -> Array:
        """The present error, on these samples or on a few from all over the set."""
        rows = rows or slice(None, None, 1 + self.m // 16)
        at = (slice(None),) * sample_axis(self.net, self.x) + (rows,)
        return mean_error(self.net, trial(self.net, self.x[at]), self.y[at])

    def _error_at(self, params: Array) -> Array:
        present = self.net.params.copy()
        try:
            self.net.params[...] = params
            errors = [self.probe(slice(i, i + 64)) for i in range(0, self.m, 64)]
        finally:
            self.net.params[...] = present
        return np.mean(errors, axis=0)

    def check(self, error: Array) -> Array:
        """The errors, infinite for diverged replicas."""
        blown = error >= self.limit
        if not np.count_nonzero(blown) and math.isfinite(self.net.params.sum()):
            return error  # the quick test, for the usual case
        if self.start is not None:  # a pass over every sample, which few trainings need
            self.limit = self.limit + BLOW_UP * self._error_at(self.start)
            blown, self.start = error >= self.limit, None
        blown |= self.net.diverged
        self.net.params[blown] = np.nan
        return np.where(blown, np.inf, error)


class EarlyStopping:
    """Remembers each replica's best weights until its patience runs out."""

    def __init__(self, net: Network, patience: int) -> None:
        self.net, self.patience = net, count("patience", patience)
        self.best = net.params.copy()
        self.least = np.full(net.replica_shape, np.inf)
        self.waited = np.zeros(net.replica_shape, int)

    def update(self, error: Array) -> Array:
        better = (error < self.least) & (self.waited < self.patience)
        np.copyto(self.best, self.net.params, where=better[..., None])
        self.least = np.where(better, error, self.least)
        self.waited = np.where(better, 0, self.waited + 1)
        return self.waited >= self.patience

    def restore(self) -> None:
        """A replica that has not finished one epoch well has no best to go back to."""
        np.copyto(self.net.params, self.best, where=np.isfinite(self.least)[..., None])
