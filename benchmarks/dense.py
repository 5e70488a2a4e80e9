"""Dense networks beside scikit-learn's MLPClassifier."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import melonnet
from benchmarks import sides
from benchmarks.case import Case, Run
from melonnet import core
from melonnet.data.datasets import mnist

SEEDS = 100


def scaled(name: str) -> tuple[np.ndarray, np.ndarray]:
    from sklearn import datasets, preprocessing

    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return preprocessing.scale(x), y


def flat_mnist() -> tuple[np.ndarray, np.ndarray]:
    x, y = mnist("train")
    return x.reshape(-1, 784), y


def fitting(model: Any, data: sides.Data) -> Run:
    x, y = data()

    def run() -> Callable[[], str]:
        model.fit(x, y)
        return lambda: sides.accuracy(model.predict_proba(x[:2000]), y[:2000])

    return run


def ours(data: sides.Data, **settings: object) -> Run:
    """The data come scaled, for both sides."""
    model = melonnet.BPClassifier(**settings, standardise=False, random_state=0)
    return fitting(model, data)


def mlp_classifier(seed: int, **settings: object) -> Any:
    from sklearn.neural_network import MLPClassifier

    warnings.filterwarnings("ignore", "Stochastic Optimizer")
    return MLPClassifier(
        settings["hidden"],
        str(settings["activation"]).replace("sigmoid", "logistic"),
        solver=settings["optimizer"],
        learning_rate_init=settings["lr"],
        batch_size=settings["batch_size"],
        max_iter=settings["epochs"],
        n_iter_no_change=np.inf,
        alpha=0,
        momentum=0,
        nesterovs_momentum=False,
        random_state=seed,
    )


def peer(data: sides.Data, **settings: object) -> Run:
    return fitting(mlp_classifier(0, **settings), data)


def one_seed(seed: int, x: np.ndarray, y: np.ndarray) -> Any:
    return mlp_classifier(seed, **BOOK, batch_size=1, epochs=3).fit(x, y)


def peer_seeds() -> Run:
    """joblib keeps its workers between calls, so the warm-up pays for their start."""
    from joblib import Parallel, delayed, parallel_config

    x, y = IRIS()

    def run() -> Callable[[], str]:
        with parallel_config("loky", idle_worker_timeout=5):
            models = Parallel(-1)(delayed(one_seed)(i, x, y) for i in range(SEEDS))
        return lambda: sides.accuracy(models[-1].predict_proba(x), y)

    return run


def many_seeds() -> Run:
    x, y = IRIS()

    def run() -> Callable[[], str]:
        net = core.mlp([4, 10, 3], loss="cross_entropy", replicas=SEEDS, seed=0)
        core.train(net, x, np.eye(3)[y], core.SGD(0.1), epochs=3, batch_size=1, seed=0)
        return lambda: sides.accuracy(net.predict(x)[-1], y)

    return run


def case(name: str, target: int | None, data: sides.Data, **settings: object) -> Case:
    peers = {"MLPClassifier": partial(peer, data, **settings)}
    return Case(name, target, partial(ours, data, **settings), peers)


IRIS, DIGITS, CANCER = (partial(scaled, n) for n in ("iris", "digits", "breast_cancer"))
BOOK = {"hidden": (10,), "activation": "sigmoid", "optimizer": "sgd", "lr": 0.1}
MODERN = {"activation": "relu", "optimizer": "adam", "lr": sides.LR}
DEEP = MODERN | {"hidden": (40, 20), "activation": "tanh"}
SMALL = MODERN | {"hidden": (32,), "batch_size": 32, "epochs": 20}
ON_MNIST = case(
    "dense, MNIST", 2, flat_mnist, **MODERN, hidden=(128,), batch_size=64, epochs=2
)
mnist_net = partial(
    core.mlp, [784, 128, 10], "relu", "cross_entropy", seed=0, dtype=np.float32
)
ON_MNIST.peers.update(sides.fused_pytorch(mnist_net, flat_mnist, 64, 2))
WIDE = BOOK | {"hidden": (512,), "activation": "relu", "batch_size": 200, "epochs": 1}

CASES = [
    case("dense, per sample, Iris", 5, IRIS, **BOOK, batch_size=1, epochs=20),
    case("dense, full batch, Iris", 3, IRIS, **BOOK, batch_size=150, epochs=1000),
    case("dense, mini-batch, digits", 3, DIGITS, **SMALL),
    case(
        "dense, two layers, Breast Cancer",
        None,
        CANCER,
        **DEEP,
        batch_size=20,
        epochs=30,
    ),
    ON_MNIST,
    case("dense, wide, plain SGD, MNIST", 2, flat_mnist, **WIDE),
    Case("dense, 100 seeds", 100, many_seeds, {"MLPClassifier, joblib": peer_seeds}, 3),
]
