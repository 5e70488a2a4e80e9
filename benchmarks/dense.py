"""Dense networks beside scikit-learn's MLPClassifier."""

import warnings
from collections.abc import Callable
from functools import partial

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


def fitting(models: list, data: sides.Data) -> Run:
    x, y = data()

    def run() -> Callable[[], str]:
        for model in models:
            model.fit(x, y)
        return lambda: sides.accuracy(model.predict_proba(x[:2000]), y[:2000])

    return run


def ours(data: sides.Data, **settings: object) -> Run:
    return fitting([melonnet.BPClassifier(**settings, random_state=0)], data)


def peer(data: sides.Data, seeds: int = 1, **settings: object) -> Run:
    from sklearn.neural_network import MLPClassifier

    warnings.filterwarnings("ignore", "Stochastic Optimizer")
    model = partial(
        MLPClassifier,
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
    )
    return fitting([model(random_state=seed) for seed in range(seeds)], data)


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
LOOP = partial(peer, IRIS, SEEDS, **BOOK, batch_size=1, epochs=3)

CASES = [
    case("dense, per sample, Iris", 6, IRIS, **BOOK, batch_size=1, epochs=20),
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
    Case("dense, 100 seeds", 150, many_seeds, {"MLPClassifier in a loop": LOOP}, 3),
]
