"""Practice for exercise 5.10."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from melonnet import core
from melonnet.study.practice import Prediction, Task


def _parameters_of_a_layer() -> float:
    layers = [core.Images(20, 20), core.Conv(8, 12, 3)]
    return core.Network(layers, core.SquaredError()).params.size


def strided_map(x: np.ndarray, w: np.ndarray, theta: float, t: int) -> np.ndarray:
    a, b = w.shape
    out = np.empty(((x.shape[0] - a) // t + 1, (x.shape[1] - b) // t + 1))
    for r, s in np.ndindex(out.shape):
        window = x[t * r : t * r + a, t * s : t * s + b]
        out[r, s] = np.sum(w * window) - theta
    return out


def _map_inputs(rng: np.random.Generator, size: int) -> tuple:
    kernel = rng.permutation([1 + size // 2, 2 + (size + 1) // 2])
    t = int(rng.integers(1, 4)) if size > 2 else 2
    shape = kernel + t * rng.permutation([1, 2]) + rng.integers(size + 1, size=2)
    x, w = rng.integers(5, size=shape) * 1.0, rng.integers(-2, 4, size=kernel) * 1.0
    return x, w, float(rng.integers(1, 4)), t


def _map(fault: str, x: np.ndarray, w: np.ndarray, theta: float, t: int) -> np.ndarray:
    kernel = np.flip(w) if fault == "flipped" else w
    full = np.tensordot(sliding_window_view(x, w.shape), kernel)
    kept = full[::t, ::t]
    if fault == "no stride":
        kept = full[: kept.shape[0], : kept.shape[1]]
    kept = kept / w.size if fault == "mean" else kept
    return kept + theta if fault == "bias" else kept - theta


def strided_gradients(x: np.ndarray, w: np.ndarray, delta: np.ndarray, t: int) -> tuple:
    a, b = w.shape
    dw, dx = np.zeros(w.shape), np.zeros(x.shape)
    for r, s in np.ndindex(delta.shape):
        window = np.s_[t * r : t * r + a, t * s : t * s + b]
        dw += delta[r, s] * x[window]  # every position uses the same weights
        dx[window] += delta[r, s] * w  # windows overlap, so add
    return dw, dx


def _gradient_inputs(rng: np.random.Generator, size: int) -> tuple:
    x, w, theta, t = _map_inputs(rng, size)
    return x, w, rng.integers(1, 5, size=_map("", x, w, theta, t).shape) * 1.0, t


def _measured_gradients(
    x: np.ndarray, w: np.ndarray, delta: np.ndarray, t: int
) -> tuple:
    def error() -> np.ndarray:
        return delta * _map("", x, w, 0, t)

    return core.numerical_gradient(error, w, 0.5), core.numerical_gradient(
        error, x, 0.5
    )


def _wrong_gradients(fault: str, *args: np.ndarray) -> tuple:
    x, w, delta, t = args
    dw, dx = np.zeros(w.shape), np.zeros(x.shape)
    (a, b), step = w.shape, 1 if fault == "no stride" else t
    for r, s in np.ndindex(delta.shape):
        window = np.s_[step * r : step * r + a, step * s : step * s + b]
        dw = dw * (fault != "last dw") + delta[r, s] * x[window]
        kernel = w[::-1, ::-1] if fault == "flipped" else w
        dx[window] = dx[window] * (fault != "last dx") + delta[r, s] * kernel
    return dw / delta.size if fault == "mean" else dw, dx


def average_pool_gradient(z: np.ndarray, delta: np.ndarray, p: int) -> np.ndarray:
    spread = delta.repeat(p, axis=0).repeat(p, axis=1) / p**2  # back through the mean
    return spread * (z > 0)  # back through ReLU


def _pool_inputs(rng: np.random.Generator, size: int) -> tuple:
    p = 2 + size // 3
    z = rng.choice([-3.0, -2, -1, 1, 2, 3], (size * p, (size + 1) * p))
    return z, rng.integers(1, 9, size=(size, size + 1)) * 1.0, p


def _measured_pool(z: np.ndarray, delta: np.ndarray, p: int) -> np.ndarray:
    def error() -> np.ndarray:
        return delta * np.maximum(z, 0).reshape(len(delta), p, -1, p).mean(axis=(1, 3))

    return core.numerical_gradient(error, z, 0.5)


def _wrong_pool(fault: str, z: np.ndarray, delta: np.ndarray, p: int) -> np.ndarray:
    spread = (
        np.tile(delta, (p, p)) if fault == "tiled" else np.kron(delta, np.ones((p, p)))
    )
    slope = {"no slope": 1, "value": np.maximum(z, 0)}.get(fault, z > 0)
    return spread * slope / {"sum": 1, "by p": p}.get(fault, p * p)


PRACTICE = {
    "a": Prediction(
        outcome=_parameters_of_a_layer,
        hints=[
            "Count one filter first. How many input maps does it read?",
            "A filter has a 3×3 kernel for each of the 8 maps, and one threshold. "
            "Does the size of the maps matter?",
        ],
        mistakes={
            864: "Those are the weights. Each filter also has a threshold.",
            120: "A filter reads all 8 input maps, with a different kernel for each.",
            108: "A filter has a kernel for each of the 8 input maps, and a threshold.",
            960: "A filter has one threshold, not one for each input map.",
            876 * 18 * 18: "All 18×18 positions of a map share one set of parameters.",
        },
        why=r"Each filter has $8 \times 3 \times 3 = 72$ weights and a threshold, so "
        r"there are $12 \times 73 = 876$ parameters. The size of the maps plays no "
        "part, because every position shares them.",
    ),
    "b": Task(
        inputs=_map_inputs,
        solution=strided_map,
        reference=partial(_map, ""),
        hints=[
            "Output $(r, s)$ reads the window whose top left corner is $(tr, ts)$.",
            "The last window must still fit, so a height $H$ and a kernel of $a$ rows "
            "give `(H - a) // t + 1` rows. The same holds for the columns.",
        ],
        mistakes={
            "You flipped the kernel, as signal processing does. Here w[0, 0] meets "
            "the window's top left pixel.": partial(_map, "flipped"),
            "Your window moves one pixel at a time. It should start at row t·r and "
            "column t·s.": partial(_map, "no stride"),
            "You averaged the products in a window. They are added.": partial(
                _map, "mean"
            ),
            "You added θ. A threshold is subtracted.": partial(_map, "bias"),
        },
    ),
    "c": Task(
        inputs=_gradient_inputs,
        solution=strided_gradients,
        reference=_measured_gradients,
        outputs=("dw", "dx"),
        hints=[
            "Take one output $(r, s)$. Which weights and which pixels does it use?",
            r"Its derivative by $w_{ij}$ is $x_{tr+i,\,ts+j}$, and by that pixel it is "
            r"$w_{ij}$. Multiply each by $\delta_{rs}$.",
            "Start from zeros, visit every output, and add its share to `dw` and to "
            "its window of `dx`.",
        ],
        mistakes={
            "Each window overwrites the last one in dx. A pixel that lies in several "
            "windows adds up their shares: use +=.": partial(
                _wrong_gradients, "last dx"
            ),
            "dw holds only the last position's share. Shared weights add up the "
            "gradients of every position.": partial(_wrong_gradients, "last dw"),
            "You averaged dw over the positions. The chain rule adds the "
            "paths.": partial(_wrong_gradients, "mean"),
            "The kernel is flipped in dx. Each weight sends δ back to the same pixel "
            "that it read.": partial(_wrong_gradients, "flipped"),
            "You forgot the stride. Output (r, s) read the window at row t·r and "
            "column t·s.": partial(_wrong_gradients, "no stride"),
        },
    ),
    "d": Task(
        inputs=_pool_inputs,
        solution=average_pool_gradient,
        reference=_measured_pool,
        hints=[
            "Go back through the mean first. Each of a block's $p^2$ values has the "
            "same effect on it.",
            "Give each value its block's $\\delta / p^2$. Then multiply by ReLU's "
            "slope, which is 1 where $z > 0$ and 0 elsewhere.",
        ],
        mistakes={
            "That is the gradient of a block's sum. A mean divides it by p².": partial(
                _wrong_pool, "sum"
            ),
            "You divided by p, but a block holds p² values.": partial(
                _wrong_pool, "by p"
            ),
            "ReLU's slope is missing. Where z is negative, no gradient gets "
            "through.": partial(_wrong_pool, "no slope"),
            "You multiplied by ReLU's value. The chain rule needs its slope, which is "
            "0 or 1.": partial(_wrong_pool, "value"),
            "You tiled the whole of δ. Each entry should fill its own block: try "
            "np.repeat.": partial(_wrong_pool, "tiled"),
        },
    ),
}
