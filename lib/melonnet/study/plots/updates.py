"""A learner's update formulas, beside gradient descent by finite differences."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from melonnet.core import numerical_gradient
from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.notation import Meaningless, Values
from melonnet.study.plots.runs import STYLES

Rules = Mapping[str, Callable[[Values], Array]]
Complete = Callable[[Values], Values]
STEPS = 30


def _measured(name: str, complete: Complete, values: Values) -> Array:
    slopes = numerical_gradient(lambda: complete(values)["error"], values[name])
    return -values["eta"] * slopes


def _errors(rules: Rules, values: Values, complete: Complete) -> list[float]:
    errors = [values["error"]]
    with np.errstate(all="ignore"), suppress(Meaningless):  # a wrong rule may overflow
        for _step in range(STEPS):
            moved = {name: values[name] + rule(values) for name, rule in rules.items()}
            values = complete(values | moved)
            errors.append(values["error"])
    return errors


def updates_at_work(rules: Rules, network: Values, complete: Complete) -> Figure:
    """`rules` gives the step of each named parameter. The others stay fixed."""
    fig, (left, right) = figure(1, 2, (7.5, 3), width_ratios=(1, 1.4))
    measured = {name: partial(_measured, name, complete) for name in rules}
    left.axline((0, 0), slope=1, color=COLOURS["grey"], lw=0.8, zorder=0)
    for (name, rule), style in zip(rules.items(), STYLES, strict=False):
        steps = measured[name](network).ravel(), rule(network).ravel()
        left.plot(*steps, ls="none", ms=4, label=name, **style)
    left.set(xlabel="step from finite differences", ylabel="step from your formula")
    left.set_title("One mark for each parameter")
    left.locator_params(nbins=4)
    left.legend()

    true = _errors(measured, network, complete)
    right.plot(true, color=COLOURS["grey"], lw=5, alpha=0.4, label="gradient descent")
    right.plot(_errors(rules, network, complete), ".-", lw=1, label="your formulas")
    right.set(title=f"Training only {', '.join(rules)}", xlabel="update")
    right.set_ylabel("error of a random network")
    right.legend()
    return fig
