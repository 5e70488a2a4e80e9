"""Exercise 5.8: its judge, its scores, and the labels of users' tables."""

from functools import partial
from math import exp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from wcwidth import wcswidth

from melonnet.core import SOM
from melonnet.exercises.ex5_08 import grids, practice, scores, training
from melonnet.study.figures import png, wrapped
from melonnet.study.practice import mark


def online(x, places, rng, sigmas=(2.5, 0.5), share=None, start=None):
    w = rng.random((len(places), x.shape[1])) if start is None else start(x, places)
    for sigma, eta in np.geomspace((sigmas[0], 0.6), (sigmas[1], 0.05), 40):
        for sample in x:
            winner = ((w - sample) ** 2).sum(axis=1).argmin()
            gap = np.abs(places - places[winner]).max(axis=1)
            k = share(gap, sigma) if share else np.exp(-(gap**2) / (2 * sigma**2))
            w += eta * k[:, None] * (sample - w)
    return w


def flat_net(x, places, rng):
    axes = np.linalg.svd(x - x.mean(axis=0)).Vh[1::-1]
    along = x @ axes.T
    return (along.min(axis=0) + places / places[-1] * np.ptp(along, axis=0)) @ axes


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options",
    [
        {"share": lambda gap, sigma: gap <= sigma, "sigmas": (4, 0.7)},
        {"start": lambda x, places: np.resize(x, (len(places), x.shape[1]))},
        {"sigmas": (2, 0.2)},
        {"sigmas": (2, 0.8)},
    ],
)
def test_other_sound_maps_pass(options, seed):
    assert mark("5.8r", partial(online, **options), seed).state == "✓"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("answer", "diagnosis"),
    [
        (partial(online, share=lambda gap, sigma: gap == 0), training.NO_ORDER),
        (partial(online, sigmas=(0.5, 2.5)), training.LOOSE),
        (flat_net, training.ONLY_MELONS),
    ],
)
def test_unsound_maps_are_named(answer, diagnosis, seed):
    assert mark("5.8r", answer, seed).mistake == diagnosis


def test_the_prediction_needs_three_decimals():
    assert mark("5.8a", round(exp(-0.5) / (1 + exp(-0.5)), 3)).state == "✓"
    assert [mark("5.8a", near).state for near in (0.376, 0.38)] == ["✗", "✗"]


def test_a_ring_that_works_only_when_even_fails():
    def even_only(w, x, eta, sigma):
        half = len(w) // 2
        gap = half - abs(abs(np.arange(len(w)) - cdist([x], w).argmin()) - half)
        return w + eta * np.exp(-(gap**2) / (2 * sigma**2))[:, None] * (x - w)

    assert mark("5.8b", even_only).state == "✗"


def test_blanks_may_be_written_in_place():
    def in_place(w, *others):
        w[:] = practice.batch_with_blanks(w, *others)
        return w

    assert mark("5.8c", in_place).state == "✓"


def test_the_scores_by_hand():
    som = SOM(1, 20, [[0.0]])
    winners, labels = np.array([0, 0, 1, 12, 19]), np.array([0, 1, 1, 0, 0])
    assert scores.purity(som, winners, labels) == 4 / 5
    # The first two are outvoted by each other, and the third's tie goes to class 0.
    # The last two are far apart, but are still each other's nearest voters.
    assert scores.vote(som, winners, labels) == 2 / 5


@given(st.text("ab 密度%", max_size=120), st.integers(4, 30), st.integers(1, 4))
def test_a_wrapped_label_fits(text, width, lines):
    parts = wrapped(text, width, lines).splitlines()
    assert len(parts) <= lines
    assert all(wcswidth(part) <= width for part in parts)


def test_long_chinese_headings_stay_whole_and_apart():
    inputs = [f"西瓜成熟期间第{n}次测量得到的果肉平均含糖率（$%$）" for n in "一二三四"]
    som = SOM(3, 3, np.eye(4), seed=0)
    fig = grids.planes(som, som.weights, inputs)
    png(fig, 1)
    titles = [ax.title for ax in fig.axes if ax.get_title()]
    for title, name in zip(titles, inputs, strict=True):
        assert title.get_text().replace("\n", "").replace("\\", "").endswith(name)
        box = title.get_window_extent(dpi=fig.dpi)
        assert box.width < fig.bbox.width / 3


@pytest.mark.parametrize("rows", [12, 100])
def test_a_map_is_labelled_with_the_tables_ids(rows):
    x = np.random.default_rng(0).normal(size=(rows, 3))
    ids = [f"瓜-{700 + k}" for k in range(rows)]
    samples = grids.Samples(x, np.arange(rows) % 2, ["_a", "$b$"], ids)
    som = SOM(4, 4, x, seed=0)
    fig = grids.landings(som, samples)
    labels = {text.get_text() for text in fig.axes[0].texts}
    assert labels <= set(ids)
    assert len(labels) == (rows if rows == 12 else len(set(som.winners(x))))
    assert [text.get_text() for text in fig.legends[0].get_texts()] == ["_a", r"\$b\$"]
