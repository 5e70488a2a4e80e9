"""The quick ways through a dense network's training give the plain way's results."""

import sys
import tempfile
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from melonnet import core
from melonnet.core import SGD, Adam, Dense, Network, SquaredError, Tanh, passes, train
from melonnet.core.optimizers import OPTIMIZERS

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(50, 30)), RNG.random((50, 2))


@contextmanager
def way(quick, cores=2):
    """Every job qualifies, or none. Gives the calls that moved the parameters."""
    moves, move = [], Network.moved_to
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(cores):
        patch.setattr(passes, "WIDE", 0)
        patch.setattr(passes, "UPDATES", -np.inf if quick else np.inf)
        patch.setattr(passes, "MANY", 2 if quick else np.inf)
        patch.setattr(Network, "moved_to", lambda *a: moves.append(a) or move(*a))
        yield moves


def network(replicas=None, inputs=30, threshold=True):
    layers = [Dense(inputs, 5, threshold), Tanh(), Dense(5, 2)]
    return Network(layers, SquaredError(), init="centred", seed=0, replicas=replicas)


class Failing(SquaredError):
    __module__ = SquaredError.__module__  # a loss of one's own would train plainly

    def __init__(self, step, fault):
        super().__init__()
        self.left, self.fault = step, fault

    def gradient(self, z, y):
        self.left -= 1
        grad = super().gradient(z, y)
        return grad if self.left else self.fault(grad)


def assert_same_both_ways(job, cores=2):
    with way(quick=False) as moves:
        expected = job()
    assert not moves
    with way(quick=True, cores=cores) as moves:
        found = job()
    assert moves
    for a, b in zip(found, expected, strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-7, atol=1e-10)


@pytest.mark.parametrize("name", OPTIMIZERS)
@settings(max_examples=8)
@given(st.integers(1, 60), st.integers(2, 4), st.integers(10, 30), st.booleans())
def test_cores_share_a_layer_and_the_optimizer_carries_on(name, size, cores, d, theta):
    def job():
        net, optimizer = network(None, d, theta), OPTIMIZERS[name](0.01)
        options = {"epochs": 2, "batch_size": size, "schedule": core.warmup_decay()}
        held = net.params  # trained in place
        history = train(net, X[:, :d], Y, optimizer, seed=0, **options)
        grads = net.grads.copy()
        train(net, X[:, :d], Y, optimizer, seed=1, callback=id, **options)
        train(net, X[:, :d], Y, optimizer, seed=2, **options)
        return held, grads, history.loss, net.predict(X[:, :d])

    assert_same_both_ways(job, cores)


@pytest.mark.parametrize("name", OPTIMIZERS)
@settings(max_examples=8)
@given(st.integers(2, 5), st.integers(1, 3), st.integers(1, 50), st.booleans())
def test_replicas_side_by_side(name, replicas, d, m, own_sets):
    x, y = X[:m, :d], Y[:m]
    if own_sets:
        x, y = (np.stack([a * 0.9**i for i in range(replicas)]) for a in (x, y))

    def job():
        net = network(replicas, d)
        optimizer = OPTIMIZERS[name](np.linspace(0.01, 0.02, replicas))
        options = {"epochs": 2, "batch_size": 1, "monitor": (x, y), "seed": 0}
        held, history = net.params, train(net, x, y, optimizer, **options)
        train(net, x, y, optimizer, epochs=2)
        return held, history.loss, history.monitored, net.predict(x)

    assert_same_both_ways(job)


@pytest.mark.parametrize("replicas", [None, 3])
def test_early_stopping_and_divergence(replicas):
    def job():
        net = network(replicas)
        options = {"epochs": 9, "batch_size": 1, "monitor": (X, Y), "patience": 20}
        net.loss = Failing(170, lambda grad: grad * np.inf)
        history = train(net, X, Y, SGD(0.1), seed=0, **options)
        assert history.diverged.all()
        return net.params, history.monitored, net.predict(X)

    assert_same_both_ways(job)


@pytest.mark.parametrize("replicas", [None, 3])
def test_ctrl_c_keeps_the_progress_and_leaves_no_file(replicas, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def impatient(grad):
        raise KeyboardInterrupt

    def job():
        net, optimizer = network(replicas), Adam(0.01)
        options = {"epochs": 3, "batch_size": 1, "seed": 0}
        net.loss = Failing(70, impatient)
        with pytest.raises(KeyboardInterrupt):
            train(net, X, Y, optimizer, **options)
        interrupted = net.params.copy()
        train(net, X, Y, optimizer, **options)
        return interrupted, net.params, optimizer.t

    assert_same_both_ways(job)
    assert not list(tmp_path.iterdir())


class Own(SGD):
    pass


@pytest.mark.parametrize("replicas", [None, 3])
@pytest.mark.parametrize(
    ("optimizer", "options"),
    [
        (Own(0.1), {}),
        (SGD(0.1), {"callback": id}),
        (SGD(0.1), {"augment": lambda x, rng: x}),
        (SGD(0.1), {"schedule": lambda epoch, epochs: 1}),
        (SGD(0.1), {"tradeoff": 0.9}),
    ],
)
def test_parameters_stay_where_others_may_use_them(replicas, optimizer, options):
    with way(quick=True) as moves:
        train(network(replicas), X, Y, optimizer, epochs=1, batch_size=1, **options)
    assert not moves


def test_a_loss_of_ones_own_trains_plainly():
    class OwnLoss(SquaredError):
        pass

    net = network()
    net.loss = OwnLoss()
    with way(quick=True) as moves:
        train(net, X, Y, SGD(0.1), epochs=1)
    assert not moves


def test_a_setting_may_be_an_array():
    def job():
        net = network()
        train(net, X, Y, Adam(0.01, eps=np.array([1e-3])), epochs=3)
        return [net.params]

    assert_same_both_ways(job)


def test_with_no_temporary_folder_it_trains_alone(tmp_path, monkeypatch):
    net, expected = network(), network()
    train(expected, X, Y, SGD(0.1), epochs=2)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with way(quick=True):
        train(net, X, Y, SGD(0.1), epochs=2)
    np.testing.assert_allclose(net.params, expected.params)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows deletes it at the end")
def test_a_killed_training_would_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    net, seen = network(), []
    net.loss = Failing(1, lambda grad: seen.append(list(tmp_path.iterdir())) or grad)
    with way(quick=True) as moves:
        train(net, X, Y, SGD(0.1), epochs=1)
    assert moves
    assert seen == [[]]


def test_a_set_in_fortran_order_is_not_copied_for_each_batch():
    """`numpy.asarray` of a DataFrame has this order."""
    x, peaks = np.asfortranarray(RNG.random((4000, 30))), []

    def watch(batch, rng):
        now, peak = tracemalloc.get_traced_memory()
        peaks.append(peak - now)
        tracemalloc.reset_peak()
        return batch

    tracemalloc.start()
    try:
        options = {"epochs": 1, "batch_size": 100, "augment": watch, "progress": False}
        train(network(), x, x[:, :2], SGD(0.1), **options)
    finally:
        tracemalloc.stop()
    assert np.median(peaks) < x.nbytes / 10
