"""Measures of trained maps, for exercise 5.8."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.spatial.distance import pdist

from melonnet.core import SOM
from melonnet.core.layer import Array

Score = Callable[[SOM, Array, Array], float]  # of a map, the winners and the labels


def errors(maps: Sequence[SOM], x: Array) -> Array:
    """The quantisation error and the topographic error of each map: (maps, 2)."""
    return np.array([[m.quantisation_error(x), m.topographic_error(x)] for m in maps])


def agreement(maps: Sequence[SOM], x: Array) -> float:
    """The mean correlation between two maps' grid distances of all pairs of samples."""
    distances = [pdist(som.places[som.winners(x)]) for som in maps]
    return 1 - pdist(distances, "correlation").mean()


def class_counts(som: SOM, winners: Array, labels: Array) -> Array:
    """How many samples of each class each unit wins: (units, classes)."""
    counts = np.zeros((len(som.weights), labels.max() + 1))
    np.add.at(counts, (winners, labels), 1)
    return counts


def purity(som: SOM, winners: Array, labels: Array) -> float:
    """The share of samples that belong to the commonest class of their unit."""
    return class_counts(som, winners, labels).max(axis=1).sum() / len(labels)


def vote(som: SOM, winners: Array, labels: Array) -> float:
    """The share of samples whose class wins a vote of the others, at σ = 0.5."""
    counts = class_counts(som, winners, labels)
    share = np.exp(-som.gaps / (2 * 0.5**2))
    np.fill_diagonal(share, 0)
    same_unit = counts[winners] - np.eye(counts.shape[1])[labels]
    votes = same_unit + (share @ counts)[winners]
    # Rounded, so that a tie goes the same way on every processor.
    votes /= votes.max(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    return np.mean(votes.round(9).argmax(axis=1) == labels)


def true_and_shuffled(
    score: Score, maps: Sequence[SOM], x: Array, y: Array, seed: int
) -> Array:
    """The mean score with the true labels, and with 10 shuffles of them a map."""
    rng, true, shuffled = np.random.default_rng(seed), [], []
    for som in maps:
        winners = som.winners(x)
        true.append(score(som, winners, y))
        shuffled += [score(som, winners, rng.permutation(y)) for _ in range(10)]
    return np.array([np.mean(true), np.mean(shuffled)])
