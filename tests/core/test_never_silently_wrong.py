"""Threads, interruptions, copies and reuse give the right result or an error."""

import copy
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from melonnet import core
from melonnet.core import (
    SGD,
    BatchNorm,
    Conv,
    Dense,
    Flatten,
    Images,
    Network,
    SquaredError,
    Tanh,
    mlp,
    passes,
    prediction,
    train,
)
from melonnet.core.optimizers import OPTIMIZERS

RNG = np.random.default_rng(0)
X, Y = RNG.normal(3, 2, size=(300, 7, 6)), RNG.random(300)
ROWS = X[:, 0, :3]


class Scale(core.Layer):
    def __init__(self):
        self._a = 2.0

    def forward(self, x):
        return self._a * x

    def backward(self, grad):
        return self._a * grad


class Centre(Tanh):
    """Mixes the samples of a batch."""

    def forward(self, x):
        return x - x.mean(axis=-1, keepdims=True)

    backward = forward


def cnn(*extra, seed=0):
    layers = [Images(7, 6), Conv(1, 2, 3, pool=2), BatchNorm(2), *extra, Tanh()]
    return Network([*layers, Flatten(), Dense(8, 1)], SquaredError(), seed=seed)


def trained():
    net = cnn()
    train(net, X, Y, core.Adam(0.05), epochs=2, batch_size=32, seed=0)
    return net


def blas_threads():
    return {p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"}


@pytest.fixture(scope="module", autouse=True)
def even_small_jobs_are_shared():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passes, "IMAGES", 0)
        patch.setattr(prediction, "PIXELS", 0)
        yield


def helpers():
    alive = [p for p in psutil.Process().children() if p.status() != "zombie"]
    return [p for p in alive if "parallel.workers" in str(p.cmdline())]


@pytest.mark.parametrize("extra", [Tanh, Scale, Centre])
@given(st.integers(2, 150), st.integers(2, 70), st.integers(1, 4))
def test_train_steps_down_the_gradient_on_any_number_of_cores(extra, n, size, cores):
    net, x, y = cnn(extra()), X[:n], Y[:n]
    by_hand = net.copy()
    for i in range(0, n, size):
        by_hand.params -= 0.1 * by_hand.gradient(x[i : i + size], y[i : i + size])
    with threadpool_limits(cores):
        train(net, x, y, SGD(0.1), epochs=1, batch_size=size, sampling="in_order")
        np.testing.assert_allclose(net.params, by_hand.params, atol=1e-9)
        np.testing.assert_allclose(net.scores(x), net.forward(x), atol=1e-9)


@pytest.mark.parametrize("allowed", [1, 3])
def test_the_blas_limit_is_the_number_of_cores(allowed, monkeypatch):
    threads, shares, forward = set(), set(), Tanh.forward

    def watched(self, x):
        threads.add(threading.get_ident())
        shares.add(x.shape[-1])
        return forward(self, x)

    monkeypatch.setattr(Tanh, "forward", watched)
    with threadpool_limits(allowed):
        train(net := cnn(), X, Y, SGD(0.1), epochs=1, batch_size=150)
        net.predict(X)
    assert 150 // allowed in shares
    assert (len(threads) == 1) == (allowed == 1)


def test_a_loss_of_ones_own_needs_no_helper_to_know_it():
    class Own(SquaredError):
        pass

    net, expected = cnn(), cnn()
    net.loss = Own()
    with threadpool_limits(2):
        for each in (net, expected):
            train(each, X, Y, SGD(0.1), epochs=1)
    np.testing.assert_equal(net.params, expected.params)


def test_a_lost_helper_is_reported_and_replaced():
    def kill_helpers(net):
        for process in helpers():
            process.kill()
            process.wait()

    with threadpool_limits(2):
        expected = trained()
        with pytest.raises(ChildProcessError, match="helper process ended"):
            train(cnn(), X, Y, SGD(0.1), epochs=2, callback=kill_helpers)
        np.testing.assert_equal(trained().params, expected.params)


@pytest.mark.parametrize("cores", [1, 2])
def test_after_ctrl_c_the_statistics_match_the_weights(cores):
    net, calls = cnn(), iter(range(14))

    def impatient(x, rng):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return x

    with threadpool_limits(cores), pytest.raises(KeyboardInterrupt):
        train(net, X, Y, SGD(1.0), epochs=5, batch_size=32, augment=impatient)
    np.testing.assert_allclose(net.scores(X), net.forward(X))


def test_statistics_of_other_weights_are_refused():
    net = trained()
    np.testing.assert_equal(net.with_params(net.params).predict(X), net.predict(X))
    for other in (cnn().with_params(net.params), net.with_params(2 * net.params)):
        with pytest.raises(ValueError, match=r"net.settle\(x\)"):
            other.predict(X)
        other.settle(X)
        np.testing.assert_allclose(other.scores(X), other.forward(X))


def test_a_layer_with_parameters_serves_once():
    net = mlp([3, 4, 1], seed=0)
    before = net.predict(ROWS)
    for layers in (net.layers, [Dense(8, 8), Tanh()] * 2):
        with pytest.raises(ValueError, match="Dense layer is already in use"):
            Network(layers, SquaredError())
    np.testing.assert_equal(net.predict(ROWS), before)


def test_one_activation_can_serve_twice():
    f = Tanh()
    net = Network([Dense(3, 4), f, Dense(4, 4), f, Dense(4, 1)], SquaredError(), seed=0)
    assert core.gradient_error(net, ROWS, Y) < 1e-6


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_and_its_original_both_learn(duplicate):
    net, expected = mlp([3, 4, 1], seed=0), mlp([3, 4, 1], seed=0)
    other = duplicate(net)
    for each in (net, other, expected):
        train(each, ROWS, Y, SGD(1.0), epochs=5)
    np.testing.assert_equal(net.predict(ROWS), expected.predict(ROWS))
    np.testing.assert_equal(other.predict(ROWS), expected.predict(ROWS))


def test_a_subclass_keeps_its_own_backward():
    class Frozen(Dense):
        def backward(self, grad):
            return grad @ self.params["w"].mT

    net = Network([Frozen(3, 4), Dense(4, 1)], SquaredError(), seed=0)
    before = net.layers[0].params["w"].copy()
    train(net, ROWS, Y, SGD(1.0), epochs=2)
    np.testing.assert_equal(net.layers[0].params["w"], before)


def elman():
    return Network([core.Elman(6, 16), Dense(16, 1)], SquaredError(), seed=0)


@pytest.mark.parametrize("build", [trained, elman, lambda: cnn(Scale()).copy()])
def test_threads_may_predict_with_one_network(build):
    net, sets = build(), [X + i for i in range(4)]
    expected = [net.predict(x) for x in sets]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(
            list(pool.map(net.predict, sets * 20)), expected * 20
        )


def test_overlapping_trainings_give_blas_its_threads_back():
    both_running, first_done = threading.Barrier(2, timeout=30), threading.Event()

    def first():
        train(cnn(), X, Y, SGD(0.1), epochs=1, callback=lambda net: both_running.wait())
        first_done.set()

    def outlast(net):
        both_running.wait()
        first_done.wait(30)

    with threadpool_limits(2), ThreadPoolExecutor(1) as pool:
        earlier = pool.submit(first)
        train(cnn(), X, Y, SGD(0.1), epochs=1, callback=outlast)
        earlier.result()
        assert blas_threads() == {2}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_an_optimizer_carries_on_with_its_network_and_no_other(name):
    whole, parts = mlp([3, 4, 1], seed=0), mlp([3, 4, 1], seed=0)
    optimizer, rng = OPTIMIZERS[name](0.01), np.random.default_rng(0)
    train(whole, ROWS, Y, optimizer, epochs=20, batch_size=100, seed=0)
    for _ in range(20):
        train(parts, ROWS, Y, optimizer, epochs=1, batch_size=100, seed=rng)
    np.testing.assert_equal(parts.params, whole.params)


@pytest.mark.parametrize("replicas", [None, 2])
def test_divergence_keeps_early_stoppings_best_weights(replicas):
    net = mlp([3, 1], loss=SquaredError("identity"), seed=0, replicas=replicas)
    options = {"monitor": (ROWS, Y), "patience": 50, "epochs": 50}
    history = train(
        net, ROWS, Y, SGD(0.01), schedule=lambda t, _: 1e9 if t > 5 else 1, **options
    )
    assert history.diverged.all()
    np.testing.assert_allclose(net.error(ROWS, Y), history.monitored.min(axis=0))


@given(st.integers(2, 300), st.integers(0, 299), st.sampled_from([None, 2]))
def test_one_huge_row_is_not_taken_for_divergence(m, row, replicas):
    net = mlp([3, 1], loss=SquaredError("identity"), seed=0, replicas=replicas)
    x = ROWS[:m].copy()
    x[row % m] = 1e8
    history = train(net, x, Y[:m], core.Adam(0.001), epochs=5)
    assert not history.diverged.any()
    assert np.all(history.loss[-1] < history.loss[0])


@pytest.mark.parametrize(("output", "y"), [("sigmoid", 3), ("tanh", -2), ("relu", -1)])
def test_targets_out_of_reach_are_named(output, y):
    net = mlp([3, 1], loss=SquaredError(output))
    with pytest.raises(ValueError, match="output stays between"):
        train(net, ROWS, y * Y, SGD(0.1), epochs=1)


@pytest.mark.parametrize("name", ["a.npz", "西瓜 net"])
def test_a_loaded_network_predicts_exactly_the_same(name, tmp_path):
    net, other = trained(), cnn(seed=1)
    net.save(tmp_path / name)
    other.load(tmp_path / name)
    np.testing.assert_equal(other.predict(X), net.predict(X))
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    "other",
    [
        mlp([3, 4, 1], "tanh"),
        mlp([3, 5, 1]),
        mlp([3, 4, 1], loss="cross_entropy"),
        mlp([3, 4, 1], loss=SquaredError("tanh")),
        mlp([3, 4, 1], replicas=2),
        mlp([3, 4, 1], dtype=np.float32),
    ],
)
def test_a_file_of_another_design_changes_nothing(other, tmp_path):
    mlp([3, 4, 1]).save(tmp_path / "a.npz")
    before = other.params.copy()
    with pytest.raises(ValueError, match=r"a\.npz is for another design"):
        other.load(tmp_path / "a.npz")
    np.testing.assert_equal(other.params, before)


def test_a_file_saved_under_numpy_2_1_loads(tmp_path):
    net, file = trained(), tmp_path / "a.npz"
    net.save(file)
    with (
        zipfile.ZipFile(file, "a") as archive,
        archive.open("allow_pickle.npy", "w") as f,
    ):
        np.save(f, False)
    np.testing.assert_equal(cnn(seed=1).load(file).predict(X), net.predict(X))


def test_a_damaged_file_changes_nothing(tmp_path):
    file, net = tmp_path / "a.npz", cnn(seed=1)
    source, before = trained(), net.predict(X)
    source.save(file)
    whole = file.read_bytes()
    i = whole.index(source.params.tobytes())
    flipped = whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :]
    for content in (b"", b"melon", whole[: len(whole) // 2], flipped):
        file.write_bytes(content)
        with pytest.raises(ValueError, match=r"a\.npz is damaged"):
            net.load(file)
    np.savez(file, format=2)
    with pytest.raises(ValueError, match="format 2"):
        net.load(file)
    np.testing.assert_equal(net.predict(X), before)
