import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melonnet import core
from melonnet.core import SGD, Diverged, SquaredError, mlp, train

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(11, 3)), RNG.random((11, 2))


def linear(**options):
    return mlp([3, 2], loss=SquaredError("identity"), seed=0, **options)


@given(st.integers(1, 12), st.sampled_from([1.0, 0.9]))
def test_an_epoch_is_one_step_down_5_17_for_each_batch(size, tradeoff):
    net = mlp([3, 4, 2], init="book", seed=0)
    by_hand, total = net.copy(), 0
    for start in range(0, 11, size):
        x, y = X[start : start + size], Y[start : start + size]
        total += by_hand.error(x, y) * len(x)
        penalty = 2 * (1 - tradeoff) * by_hand.params
        by_hand.params -= 0.3 * (tradeoff * by_hand.gradient(x, y) + penalty)
    options = {"batch_size": size, "sampling": "in_order", "tradeoff": tradeoff}
    history = train(net, X, Y, SGD(0.3), epochs=1, **options)
    np.testing.assert_allclose(net.params, by_hand.params)
    np.testing.assert_allclose(history.loss, [total / 11])


@given(st.integers(1, 11))
def test_replicas_with_their_own_data_and_rates_match_separate_runs(size):
    xs, ys, rates = np.stack([X, -X]), np.stack([Y, Y[::-1]]), [0.01, 0.1]
    start = mlp([3, 4, 2], seed=0, replicas=2)
    options = {"epochs": 3, "batch_size": size, "sampling": "in_order"}
    together = start.copy()
    history = train(together, xs, ys, core.Adam(rates), **options)
    for r in range(2):
        alone = start.select(r)
        own = train(alone, xs[r], ys[r], core.Adam(rates[r]), **options)
        np.testing.assert_allclose(together.predict(xs)[r], alone.predict(xs[r]))
        np.testing.assert_allclose(history.loss[:, r], own.loss)


@pytest.mark.parametrize("sampling", ["shuffle", "replacement"])
def test_sampling(sampling):
    drawn = []

    def record(x, rng):
        drawn.append(x[..., 0])
        return x

    options = {"batch_size": 4, "sampling": sampling, "augment": record, "seed": 0}
    train(linear(replicas=2), X, Y, SGD(0.01), epochs=1, **options)
    first, second = np.hstack(drawn)
    assert len(first) == 11
    assert (len(set(first)) == 11) == (sampling == "shuffle")
    assert list(first) != list(second)


def test_the_seed_decides_the_result():
    nets = [linear() for _ in range(3)]
    for net, seed in zip(nets, [1, 1, 2], strict=True):
        train(net, X, Y, SGD(0.1), epochs=2, batch_size=2, seed=seed)
    assert np.array_equal(nets[0].params, nets[1].params)
    assert not np.array_equal(nets[0].params, nets[2].params)


def test_the_schedule_scales_the_rate():
    scheduled, halved = linear(), linear()
    train(scheduled, X, Y, SGD(0.2), epochs=3, schedule=lambda t, epochs: 0.5)
    train(halved, X, Y, SGD(0.1), epochs=3)
    np.testing.assert_allclose(scheduled.params, halved.params)


@pytest.mark.parametrize(("lr", "epochs"), [(10.0, 50), (1e300, 1), (1e12, 1)])
def test_divergence_raises_and_leaves_no_usable_model(lr, epochs):
    net = linear()
    with pytest.raises(Diverged, match="Lower the learning rate"):
        train(net, X, Y, SGD(lr), epochs=epochs)
    with pytest.raises(Diverged):
        net.predict(X)


def test_one_diverging_replica_does_not_spoil_a_sweep():
    sweep, alone = linear().repeat(2), linear()
    history = train(sweep, X, Y, SGD([0.1, 10]), epochs=50)
    train(alone, X, Y, SGD(0.1), epochs=50)
    assert list(history.diverged) == [False, True]
    assert history.loss[-1, 1] == sweep.error(X, Y)[1] == np.inf
    np.testing.assert_allclose(
        sweep.select(~sweep.diverged).predict(X)[0], alone.predict(X)
    )
    with pytest.raises(Diverged, match="select"):
        sweep.predict(X)


def test_early_stopping_restores_each_replicas_best_weights():
    net, held_out = mlp([3, 20, 2], "tanh", seed=0, replicas=3), (X[6:], Y[6:])
    options = {"epochs": 5000, "monitor": held_out, "patience": 200}
    history = train(net, X[:6], Y[:6], core.Adam(0.01), **options)
    assert len(history.loss) < 5000
    np.testing.assert_allclose(net.error(*held_out), history.monitored.min(axis=0))


def test_target_stops_when_the_last_replica_reaches_it():
    net = linear().repeat(2)
    options = {"epochs": 999, "target": 1e-4, "monitor": (X, X[:, :2])}
    history = train(net, X, X[:, :2], SGD([0.3, 0.1]), **options)
    fast, slow = history.epochs_to(1e-4)
    assert fast < slow == len(history.loss)
    assert list(history.epochs_to(0)) == [np.inf, np.inf]


@pytest.mark.parametrize("loss", ["squared", "cross_entropy"])
@pytest.mark.parametrize("outputs", [1, 2])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_extreme_inputs_stay_finite(loss, outputs, dtype):
    net = mlp([3, outputs], loss=loss, seed=0, dtype=dtype)
    x, y = X * 1e30, np.eye(2)[np.arange(11) % 2, :outputs]
    assert np.isfinite(net.gradient(x, y)).all()
    assert np.isfinite(net.error(x, y))
    assert net.predict(x).dtype == dtype
    assert set(net.predict(x).ravel()) == {0, 1}


@pytest.mark.parametrize(
    ("init", "mean", "variance"),
    [
        ("book", 0.5, 1 / 12),
        ("centred", 0, 1 / 12),
        ("xavier", 0, 2 / 400),
        ("he", 0, 2 / 100),
    ],
)
def test_initialisation(init, mean, variance):
    w = mlp([100, 300], init=init, seed=0).layers[0].params["w"]
    assert w.mean() == pytest.approx(mean, abs=0.01)
    assert w.var() == pytest.approx(variance, rel=0.05)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": X[:, :2]}, r"expected \(samples, 3\)"),
        ({"x": X[:0]}, "X is empty"),
        ({"x": np.where(X[4, 1] == X, np.nan, X)}, r"nan at index \(4, 1\)"),
        ({"y": Y[:5]}, r"expected \(11, 2\)"),
        ({"batch_size": 0}, "batch_size"),
        ({"epochs": 2.5}, "epochs"),
        ({"sampling": "random"}, "'shuffle', 'replacement'"),
        ({"tradeoff": 0}, "tradeoff"),
        ({"patience": 3}, "needs monitor"),
        ({"optimizer": SGD([0.1, 0.2])}, "one for each replica"),
    ],
)
def test_bad_arguments_are_named(change, message):
    arguments = {"x": X, "y": Y, "optimizer": SGD(0.1), "epochs": 1} | change
    with pytest.raises(ValueError, match=message):
        train(linear(), **arguments)


def test_softmax_refuses_targets_that_are_not_one_hot():
    with pytest.raises(ValueError, match="one-hot"):
        mlp([3, 2], loss="cross_entropy").error(X, Y)


def test_a_pickled_network_still_learns_and_holds_no_training_data():
    net = linear()
    train(net, X, Y, SGD(0.1), epochs=1)
    stored = pickle.dumps(net)
    assert X[0].tobytes() not in stored
    loaded = pickle.loads(stored)
    train(loaded, X, Y, SGD(0.1), epochs=5)
    assert loaded.error(X, Y) < net.error(X, Y)


def test_long_training_shows_a_bar(monkeypatch, capsys):
    monkeypatch.setitem(core.progress.OPTIONS, "delay", 0)
    monkeypatch.setitem(core.progress.OPTIONS, "disable", False)
    train(linear(), X, Y, SGD(0.1), epochs=7, progress=False)
    assert not capsys.readouterr().err
    train(linear(), X, Y, SGD(0.1), epochs=7)
    assert "0%" in capsys.readouterr().err
