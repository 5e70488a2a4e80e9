"""The self-organising map, against its formulae written as loops."""

import copy
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from melonnet.core import SOM, progress

each_rule = pytest.mark.parametrize("rule", [SOM.train_online, SOM.train_batch])
SQUARE = np.random.default_rng(0).random((300, 2))


@st.composite
def maps(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    x = rng.normal(size=(draw(st.integers(2, 12)), draw(st.integers(1, 4))))
    return SOM(draw(st.integers(1, 4)), draw(st.integers(2, 5)), x, rng), x


def shares(som, w, sample, sigma):
    columns = som.shape[1]
    winner = divmod(cdist([sample], w).argmin(), columns)
    gaps = cdist([divmod(h, columns) for h in range(len(w))], [winner])
    return np.exp(-(gaps**2) / (2 * sigma**2))


@given(maps())
def test_online_training_follows_its_formula(case):
    som, x = case
    w, rng = som.weights.copy(), copy.deepcopy(som.rng)
    order = np.concatenate([rng.permutation(len(x)) for _ in range(3)])
    schedule = np.linspace((0.8, 2), (0.1, 0.4), len(order))
    for k, (eta, sigma) in zip(order, schedule, strict=True):
        w += eta * shares(som, w, x[k], sigma) * (x[k] - w)
    som.train_online(x, epochs=3, lr=(0.8, 0.1), sigma=(2, 0.4))
    assert_allclose(som.weights, w, atol=1e-10)


@given(maps())
def test_a_batch_epoch_follows_its_formula(case):
    som, x = case
    share = np.hstack([shares(som, som.weights, sample, 0.9) for sample in x])
    som.train_batch(x, epochs=1, sigma=(0.9, 0.1))
    assert_allclose(som.weights, share @ x / share.sum(1)[:, None], atol=1e-10)


def test_batch_sigma_runs_from_first_to_last():
    whole, stepped = SOM(3, 4, SQUARE, 0), SOM(3, 4, SQUARE, 0)
    whole.train_batch(SQUARE, epochs=4)
    for sigma in (2, 1.5, 1, 0.5):
        stepped.train_batch(SQUARE, epochs=1, sigma=(sigma, sigma))
    assert_allclose(whole.weights, stepped.weights)


def test_a_tiny_neighbourhood_is_k_means_even_with_idle_units():
    x = np.array([[0.0], [2], [10], [14]])
    som = SOM(1, 4, x)
    som.weights[:, 0] = [0, -50, 50, 10]
    som.train_batch(x, epochs=1, sigma=(1e-3, 1e-3))
    assert_allclose(som.weights[:, 0], [1, 1, 12, 12])


@pytest.mark.parametrize("offset", [0, 1e9])
def test_winners_and_errors_across_chunks(offset):
    x = np.random.default_rng(1).normal(size=(1300, 3)) + offset
    som = SOM(3, 5, x, seed=0)
    distances = cdist(x, som.weights)
    first, second = distances.argsort()[:, :2].T
    apart = np.abs(np.subtract(divmod(first, 5), divmod(second, 5))).max(axis=0) > 1
    assert_array_equal(som.winners(x), first)
    assert som.quantisation_error(x) == pytest.approx(distances.min(axis=1).mean())
    assert som.topographic_error(x) == pytest.approx(apart.mean())


def test_u_matrix_by_hand():
    som = SOM(2, 3, [[0.0]])
    som.weights[:, 0] = [0, 1, 4, 2, 7, 4]
    assert_allclose(som.u_matrix(), [[3 / 2, 10 / 3, 3 / 2], [7 / 2, 14 / 3, 3 / 2]])


@each_rule
@pytest.mark.parametrize("seed", range(3))
def test_the_map_unfolds_over_a_square(rule, seed):
    som = SOM(6, 6, SQUARE, seed)
    assert som.topographic_error(SQUARE) > 0.5
    rule(som, SQUARE, epochs=15)
    assert som.topographic_error(SQUARE) < 0.1
    assert som.quantisation_error(SQUARE) < 0.08


@each_rule
def test_the_seed_decides_the_map_and_the_data_is_left_alone(rule):
    x, soms = SQUARE.copy(), [SOM(3, 3, SQUARE, seed) for seed in (1, 1, 2)]
    for som in soms:
        rule(som, x, epochs=2)
    assert_array_equal(soms[0].weights, soms[1].weights)
    assert not np.allclose(soms[0].weights, soms[2].weights)
    assert_array_equal(x, SQUARE)


@each_rule
def test_each_epoch_is_reported(rule, monkeypatch, capsys):
    monkeypatch.setattr(progress, "OPTIONS", {"delay": 0})
    som, seen = SOM(2, 2, SQUARE), []
    rule(som, SQUARE, epochs=3, callback=seen.append, progress=False)
    assert seen == [som] * 3
    assert capsys.readouterr().err == ""
    rule(som, SQUARE, epochs=3)
    assert "3/3" in capsys.readouterr().err


def test_memory_does_not_grow_with_rows_times_units():
    x = np.random.default_rng(0).random((30_000, 2))
    som = SOM(15, 15, x, seed=0)
    tracemalloc.start()
    som.train_batch(x, epochs=1)
    som.quantisation_error(x)
    som.topographic_error(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000 * 225 * 8 / 8  # an eighth of the table of all distances


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda som: SOM(0, 3, SQUARE), "rows must be a whole number"),
        (lambda som: SOM(1, 1, SQUARE), "from 2 to 4096 units"),
        (lambda som: SOM(1000, 1000, SQUARE), "from 2 to 4096 units"),
        (lambda som: SOM(2, 2, [1, 2]), r"expected \(samples, inputs\)"),
        (lambda som: som.winners([[1, 2, 3]]), r"expected \(samples, 2\)"),
        (lambda som: som.quantisation_error(SQUARE[:0]), "X is empty"),
        (lambda som: som.train_batch([[1, np.nan]], epochs=1), "X holds nan"),
        (lambda som: som.train_batch(SQUARE, epochs=0), "epochs must be"),
        (lambda som: som.train_batch(SQUARE, epochs=1, sigma=1), "must be a pair"),
        (lambda som: som.train_online(SQUARE, epochs=1, sigma=(1, 0)), "sigma must"),
        (lambda som: som.train_online(SQUARE, epochs=1, lr=(3, 1)), "lr must"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(SOM(2, 2, SQUARE))
