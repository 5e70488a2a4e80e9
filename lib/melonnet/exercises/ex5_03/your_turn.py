"""Your turn in exercise 5.3: the chain rule from E_k back to v_ih."""

import numpy as np
from scipy.special import expit

from melonnet.study.notation import Notation, Values
from melonnet.study.practice.derivation import Derivation, Factor


def _draw(rng: np.random.Generator) -> Values:
    d, q, l = rng.permutation([3, 4, 5]).tolist()
    shapes = {"x": d, "v": (d, q), "gamma": q, "w": (q, l), "theta": l}
    drawn = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    sizes = {"d": d, "q": q, "l": l}
    return drawn | sizes | {"y": rng.random(l), "eta": rng.uniform(2, 3)}


def _complete(net: Values) -> Values:
    alpha = net["x"] @ net["v"]
    b = expit(alpha - net["gamma"])
    beta = b @ net["w"]
    y_hat = expit(beta - net["theta"])
    g = y_hat * (1 - y_hat) * (net["y"] - y_hat)
    e = b * (1 - b) * (net["w"] @ g)
    error = np.sum((y_hat - net["y"]) ** 2) / 2
    forwards = {"alpha": alpha, "b": b, "beta": beta, "y_hat": y_hat, "error": error}
    return net | forwards | {"g": g, "e": e}


NOTATION = Notation({"i": "d", "h": "q", "j": "l"}, _draw, _complete)
BACK = "Sum(w[h, j] * g[j], (j, 1, l))"
SLOPE = "b[h] * (1 - b[h])"

OUTPUT_ERROR = Factor(
    "my_dE_dyhat",
    "∂E_k/∂ŷ_j",
    "j",
    solution="y_hat[j] - y[j]",
    also="f(beta[j] - theta[j]) - y[j]",
    mistakes={
        "The half in (5.4) cancels the 2 that comes from the square.": (
            "2 * (y_hat[j] - y[j])"
        ),
        "You differentiated with respect to one output, so only one term of the sum "
        "in (5.4) is left.": "Sum(y_hat[j] - y[j], (j, 1, l))",
    },
)
OUTPUT_SLOPE = Factor(
    "my_dyhat_dbeta",
    "∂ŷ_j/∂β_j",
    "j",
    solution="y_hat[j] * (1 - y_hat[j])",
    also="f(beta[j] - theta[j]) * f(theta[j] - beta[j])",
    mistakes={
        "The output's threshold is missing. The slope is taken at the same point "
        "where f is applied.": "f(beta[j]) * (1 - f(beta[j]))",
        "You applied f to ŷ, which is already a value of f.": (
            "f(y_hat[j]) * (1 - f(y_hat[j]))"
        ),
        "You used the target y. The slope depends on the network's own output.": (
            "y[j] * (1 - y[j])"
        ),
    },
)
OUTPUT_WEIGHT = Factor(
    "my_dbeta_db",
    "∂β_j/∂b_h",
    "hj",
    solution="w[h, j]",
    also="(Sum(w[h, j] * b[h], (h, 1, q)) - beta[j] + 1) * w[h, j]",
    mistakes={
        "That is ∂β_j/∂w_hj. Here b_h varies, and the weights are fixed.": "b[h]",
        "Only one term of the sum in β_j contains b_h.": "Sum(w[h, j], (h, 1, q))",
    },
)
HIDDEN_ERROR = Factor(
    "my_dE_db",
    "∂E_k/∂b_h",
    "h",
    solution=f"-{BACK}",
    also="Sum((y_hat[j] - y[j]) * y_hat[j] * (1 - y_hat[j]) * w[h, j], (j, 1, l))",
    without="e[h]",
    mistakes={
        "That is the path through one output only. b_h feeds every output neuron, "
        "and the chain rule adds the paths.": "-w[h, j] * g[j]",
        "The sign is flipped. By (5.10), g_j is a negative gradient.": BACK,
        "You averaged over the paths. The chain rule adds them.": f"-{BACK} / l",
        "Each path also passes through an output's sigmoid, and that factor is "
        "missing.": "Sum((y_hat[j] - y[j]) * w[h, j], (j, 1, l))",
    },
)
HIDDEN_SLOPE = Factor(
    "my_db_dalpha",
    "∂b_h/∂α_h",
    "h",
    solution=SLOPE,
    also="f(Sum(v[i, h] * x[i], (i, 1, d)) - gamma[h]) - b[h] ** 2",
    mistakes={
        "The hidden threshold is missing. The slope is taken at the same point where "
        "f is applied.": "f(alpha[h]) * (1 - f(alpha[h]))",
        "You applied f to b, which is already a value of f.": "f(b[h]) * (1 - f(b[h]))",
        "(5.9) gives the slope in terms of the neuron's output, not its input.": (
            "alpha[h] * (1 - alpha[h])"
        ),
    },
)
INPUT = Factor(
    "my_dalpha_dv",
    "∂α_h/∂v_ih",
    "ih",
    solution="x[i]",
    also="x[i] * alpha[h] / Sum(v[i, h] * x[i], (i, 1, d))",
    mistakes={
        "That is ∂α_h/∂x_i. Here the weight varies, and the input is fixed.": "v[i, h]",
        "Only one term of the sum in α_h contains v_ih.": "Sum(x[i], (i, 1, d))",
    },
)
GRADIENT = Factor(
    "my_dE_dv",
    "∂E_k/∂v_ih",
    "ih",
    solution=f"-{BACK} * {SLOPE} * x[i]",
    also=f"x[i] * (b[h] ** 2 - b[h]) * {BACK}",
    without="e[h]",
    mistakes={
        "The factor for the hidden neuron's sigmoid is missing.": f"-{BACK} * x[i]",
        "You stopped at α_h. One more factor leads to the weight.": (
            f"-{BACK} * {SLOPE}"
        ),
    },
)
UPDATE = Factor(
    "my_delta_v",
    "Δv_ih",
    "ih",
    solution="eta * e[h] * x[i]",
    also=f"eta * x[i] * {SLOPE} * {BACK}",
    updates="v",
    mistakes={
        "This step makes the error rise. As in (5.6), go against the gradient.": (
            "-eta * e[h] * x[i]"
        ),
        "The learning rate is missing.": "e[h] * x[i]",
    },
)

STEPS = {
    "p": Derivation(
        NOTATION,
        [OUTPUT_ERROR, OUTPUT_SLOPE],
        hints=[
            r"Write out the sum in (5.4). How many of its terms contain $\hat{y}_j$?",
            r"$\hat{y}_j$ is a value of $f$, and (5.9) gives the slope of $f$ in terms "
            "of its value.",
        ],
    ),
    "q": Derivation(
        NOTATION,
        [OUTPUT_WEIGHT, HIDDEN_ERROR],
        hints=[
            r"Write out the sum in $\beta_j$. What multiplies $b_h$?",
            r"In how many of $\beta_1, \ldots, \beta_l$ does $b_h$ appear? Each is a "
            "path to the error.",
            "Multiply the three factors along the path through output $j$, and put "
            "the product inside `Sum(..., (j, 1, l))`.",
        ],
    ),
    "r": Derivation(
        NOTATION,
        [HIDDEN_SLOPE, INPUT],
        hints=[
            "A hidden neuron uses the same $f$ as an output neuron.",
            r"Write out the sum in $\alpha_h$. What multiplies $v_{ih}$?",
        ],
    ),
    "s": Derivation(
        NOTATION,
        [GRADIENT, UPDATE],
        hints=[
            r"From $v_{ih}$ to $b_h$ there is only one path, through $\alpha_h$.",
            "Multiply three of your earlier answers. Then use (5.6), with $v_{ih}$ in "
            "place of $w_{hj}$.",
        ],
    ),
}
