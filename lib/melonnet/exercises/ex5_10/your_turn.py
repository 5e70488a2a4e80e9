"""Your turn in 5.10: design a CNN, and choose how it is trained."""

import copy
from collections.abc import Mapping
from functools import cache, partial
from math import ceil, prod
from numbers import Integral
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from melonnet import core
from melonnet.core import Conv, Dense, Flatten, Images, Layer, ReLU
from melonnet.core.layer import Array
from melonnet.data.datasets import mnist
from melonnet.exercises.ex5_10 import networks, plots
from melonnet.exercises.ex5_10.stages import Misfit, Stage, diagram, parameters, stages
from melonnet.language import _
from melonnet.study.practice import (
    Experiment,
    Verdict,
    call,
    mistake,
    right,
    several,
    wrong,
)
from melonnet.study.practice.verdict import Decided

TRAINING, VALIDATION, GOAL = 4000, 2000, 0.94
MOST_PARAMETERS, LARGEST_BATCH = 1_000_000, 256
NEEDED = ("optimizer", "epochs", "batch_size")
OPTIONAL = ("schedule", "augment", "sampling", "tradeoff")

# Work is counted in multiplications by a weight. Each of these costs about as much
# as so many of them: a layer's output value, a parameter's update, a call of a layer.
VALUE, UPDATE, CALL = 30, 40, 400_000
MOST_WORK = 8e10  # several seconds on one core

NO_IMAGES = "Start with Images(28, 28), which turns each image into one feature map."
MISFIT = (
    "One layer does not fit the output of the layer before it. A k × k kernel turns n "
    "rows into n − k + 1, pooling divides them, and Flatten() must come before Dense."
)
NOT_TEN = "End with a Dense layer that has 10 outputs. The check adds the softmax."
NO_CONV = "This network has no Conv layer, so it is not a CNN."
NO_ACTIVATION = (
    "All your layers are linear, so together they do no more than one, as 5.1 showed. "
    "Put a ReLU() after each Conv or Dense layer, except the last."
)
TOO_LARGE = "This network is too large for the check. Use fewer filters or neurons."
TOO_LONG = (
    "This training would take too long, so it was not started. Use fewer epochs, "
    "fewer filters, earlier pooling, or batches of about 32."
)
NOTHING_LEARNT = (
    "The network has learnt almost nothing. The learning rate is probably far too "
    "large or far too small: try about 0.01 with Adam."
)
TOO_WEAK = (
    "The network learns, but has not reached the goal. Try more updates (more epochs "
    "or smaller batches), a falling learning rate, or more filters."
)


def my_layers() -> list[Layer]:
    return [
        Images(28, 28),
        Conv(1, 8, 5, pool=2),  # 8 maps of 12×12
        ReLU(),
        Conv(8, 16, 5, pool=2),  # 16 maps of 4×4
        ReLU(),
        Flatten(),
        Dense(16 * 4 * 4, 10),
    ]


def my_training() -> tuple[list[Layer], dict[str, Any]]:
    options = {
        "optimizer": core.Adam(0.01),
        "epochs": 5,
        "batch_size": 32,
        "schedule": core.warmup_decay(0.1),
    }
    return my_layers(), options


def work(found: list[Stage], epochs: int, batch_size: int) -> float:
    """The work of training and then validating, as a fraction of the limit."""
    value = VALUE * max(1, batch_size / 64)  # large batches overflow the cache
    image = sum(stage.products + value * prod(stage.shape) for stage in found)
    update = sum(CALL + UPDATE * parameters([stage.layer]) for stage in found)
    epoch = TRAINING * image + ceil(TRAINING / batch_size) * update
    return (epochs * epoch + VALIDATION * image / 2) / MOST_WORK


def _checked(layers: Any) -> list[Stage]:
    """The stages of a sound design. Anything else ends the marking."""
    is_list = isinstance(layers, list | tuple)
    if not is_list or not all(isinstance(layer, Layer) for layer in layers):
        message = _("Give a list of layers. Each needs its brackets, as in ReLU().")
        raise Decided(wrong(message))
    if not layers or not isinstance(layers[0], Images):
        raise Decided(mistake(NO_IMAGES))
    if layers[0].input_shape != (28, 28):
        raise Decided(mistake(NO_IMAGES))
    if parameters(layers) > MOST_PARAMETERS:
        raise Decided(mistake(TOO_LARGE))
    try:
        found = stages(layers)
    except Misfit as misfit:
        detail = _("Layer {number}, {name}, receives values of shape {shape}.").format(
            number=misfit.number,
            name=type(layers[misfit.number - 1]).__name__,
            shape=misfit.before,
        )
        raise Decided(mistake(MISFIT, detail)) from None
    if found[-1].shape != (10,) or not isinstance(layers[-1], Dense | Flatten):
        raise Decided(mistake(NOT_TEN))
    if not any(isinstance(layer, Conv) for layer in layers):
        raise Decided(mistake(NO_CONV))
    linear = Images | Conv | Dense | Flatten | core.BatchNorm | core.Identity
    if all(isinstance(stage.layer, linear) for stage in found):
        raise Decided(mistake(NO_ACTIVATION))
    if work(found, 1, 64) > 1:
        raise Decided(mistake(TOO_LARGE))
    return found


def _judge_design(answer: Any, rng: np.random.Generator) -> Verdict:
    layers = call(answer)
    share = work(_checked(layers), 1, 32)
    message = _(
        "The layers fit together, with {count:,} parameters. In step 2, one epoch "
        "with batches of 32 will use {share:.0%} of the work that is allowed."
    )
    description = _("A diagram of your network, with the size of each stage.")
    return right(
        message.format(count=parameters(layers), share=share),
        lambda: (diagram(layers), description),
    )


def _checked_options(options: Any) -> dict[str, Any]:
    names = set(options) if isinstance(options, Mapping) else set()
    if not set(NEEDED) <= names <= {*NEEDED, *OPTIONAL}:
        message = _("options must be a dictionary with {needed}. It may add {others}.")
        lists = {"needed": ", ".join(NEEDED), "others": ", ".join(OPTIONAL)}
        raise Decided(wrong(message.format(**lists)))
    if not isinstance(options["optimizer"], core.Optimizer):
        raise Decided(wrong(_("Give an optimizer such as core.Adam(0.01).")))
    epochs, size = options["epochs"], options["batch_size"]
    if not isinstance(epochs, Integral) or epochs < 1:
        raise Decided(wrong(_("epochs must be a whole number, at least 1.")))
    if not isinstance(size, Integral) or not 1 <= int(size) <= LARGEST_BATCH:
        message = _("batch_size must be a whole number from 1 to {most}.")
        raise Decided(wrong(message.format(most=LARGEST_BATCH)))
    return copy.deepcopy(dict(options))


@cache
def _pool() -> tuple[Array, Array]:
    """The images from which each check draws its own."""
    x, y = mnist("train")
    return x[:15000].copy(), y[:15000]


def _judge_training(answer: Any, rng: np.random.Generator) -> Verdict:
    layers, options = several(call(answer), "layers", "options")
    found, options = _checked(layers), _checked_options(options)
    share = work(found, int(options["epochs"]), int(options["batch_size"]))
    used = _("It needs {share:.0%} of the work that is allowed.").format(share=share)
    if share > 1:
        return mistake(TOO_LONG, used)

    x, y = _pool()
    rows = rng.permutation(len(x))
    train, valid = rows[:TRAINING], rows[-VALIDATION:]
    net = networks.network(copy.deepcopy(list(layers)), int(rng.integers(2**31)))
    targets = np.eye(10)[y[train]]
    try:
        core.train(net, x[train], targets, **options, seed=rng, progress=False)
    except core.Diverged:
        return mistake(NOTHING_LEARNT)
    read = net.predict(x[valid]).argmax(axis=1)
    accuracy = np.mean(read == y[valid])
    score = _("Your network reads {accuracy:.2%} of the validation images.")
    detail = f"{score.format(accuracy=accuracy)}\n{used}"

    def draw() -> tuple[Figure, str]:
        description = _(
            "Some validation images that your network misreads, each under its label "
            "and your network's answer."
        )
        return plots.mistakes(x[valid], y[valid], read, most=24), description

    if accuracy >= GOAL:
        return right(detail, draw)
    return mistake(TOO_WEAK if accuracy > 0.3 else NOTHING_LEARNT, detail, draw)


def _small(*middle: Layer) -> list[Layer]:
    return [Images(28, 28), *middle, Flatten(), Dense(4 * 6 * 6, 10)]


def _briefly(lr: float, epochs: int = 1) -> tuple[list[Layer], dict[str, Any]]:
    options = {"optimizer": core.Adam(lr), "epochs": epochs, "batch_size": 200}
    return _small(Conv(1, 4, 5, pool=4), ReLU()), options


def _with_momentum() -> tuple[list[Layer], dict[str, Any]]:
    layers = [Images(28, 28), Conv(1, 12, 5), core.MaxPool(3), core.BatchNorm(12)]
    layers += [ReLU(), Flatten(), Dense(12 * 8 * 8, 10)]
    options = {"optimizer": core.Momentum(0.05), "epochs": 5, "batch_size": 32}
    return layers, options | {"schedule": core.warmup_decay(0.1)}


DESIGN = Experiment(
    judge=_judge_design,
    solution=my_layers,
    also_right=[networks.lenet, networks.improved],
    hints=[
        "A good start is two rounds of `Conv` with pooling and `ReLU`, then `Flatten` "
        "and one `Dense` layer.",
        "Follow the size of the maps. A 5×5 kernel turns 28 rows into 24, and 2×2 "
        "pooling turns 24 into 12. What does a second round give?",
        "After `Conv(1, 8, 5, pool=2)` and `Conv(8, 16, 5, pool=2)` there are 16 maps "
        "of 4×4, so `Dense` has 256 inputs.",
    ],
    mistakes={
        NO_IMAGES: lambda: my_layers()[1:],
        MISFIT: lambda: _small(Conv(1, 4, 5, pool=2), ReLU()),
        NOT_TEN: lambda: [*my_layers(), ReLU()],
        NO_CONV: networks.dense,
        NO_ACTIVATION: lambda: _small(Conv(1, 4, 23)),
        TOO_LARGE: partial(networks.improved, 80),
    },
)

TRAINED = Experiment(
    judge=_judge_training,
    solution=my_training,
    also_right=[_with_momentum],
    hints=[
        "Adam needs little tuning. Start with a learning rate of 0.01.",
        "With only 4,000 images, small batches give more updates for the same work. "
        "Try 5 epochs with batches of 32.",
        "A learning rate that falls to zero usually gains about one percentage point. "
        'Add `"schedule": core.warmup_decay(0.1)`.',
    ],
    mistakes={
        TOO_LONG: partial(_briefly, 0.01, epochs=1000),
        NOTHING_LEARNT: partial(_briefly, 1e-7),
        TOO_WEAK: partial(_briefly, 0.02),
    },
)
