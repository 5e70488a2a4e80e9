"""Your turn in exercise 5.9: BP through time, one factor at a time."""

import numpy as np
from scipy.special import expit

from melonnet.study.notation import Notation, Values
from melonnet.study.practice.derivation import Derivation, Factor


def _draw(rng: np.random.Generator) -> Values:
    d, q, l, steps = rng.permutation([2, 3, 4, 5]).tolist()
    shapes = {"v": (d, q), "u": (q, q), "gamma": q, "w": (q, l), "theta": l}
    drawn = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    data = {"x": rng.normal(size=(d, steps)), "y": rng.random((l, steps))}
    sizes = {"d": d, "q": q, "l": l, "T": steps}
    return drawn | data | sizes | {"eta": rng.uniform(1.2, 2)}


def _complete(net: Values) -> Values:
    """Each array has a column for each step. b starts with b(0); e ends in e(T + 1)."""
    steps, u, w = net["T"], net["u"], net["w"]
    alpha = net["v"].T @ net["x"]
    b, e = np.zeros((2, net["q"], steps + 1))
    for t in range(steps):
        alpha[:, t] += b[:, t] @ u
        b[:, t + 1] = expit(alpha[:, t] - net["gamma"])
    beta = w.T @ b[:, 1:]
    y_hat = expit(beta - net["theta"][:, None])
    g = y_hat * (1 - y_hat) * (net["y"] - y_hat)
    for t in reversed(range(steps)):
        e[:, t] = b[:, t + 1] * (1 - b[:, t + 1]) * (w @ g[:, t] + u @ e[:, t + 1])
    error = np.sum((y_hat - net["y"]) ** 2) / 2
    forwards = {"alpha": alpha, "b": b, "beta": beta, "y_hat": y_hat, "error": error}
    return net | forwards | {"g": g, "e": e}


LIMITS = {"i": "d", "p": "q", "h": "q", "j": "l", "t": "T"}
NOTATION = Notation(LIMITS, _draw, _complete, starts={"b": (1, 0)})
NOW = "Sum(w[h, j] * g[j, t], (j, 1, l))"
NEXT = "Sum(u[h, p] * e[p, t + 1], (p, 1, q))"
SLOPE = "b[h, t] * (1 - b[h, t])"

OUTPUT_ERROR = Factor(
    "my_dE_dyhat",
    "∂E_k/∂ŷ_j(t)",
    "jt",
    solution="y_hat[j, t] - y[j, t]",
    also="f(beta[j, t] - theta[j]) - y[j, t]",
    mistakes={
        "The outputs are not fed back, so ŷ_j(t) is in the error of one step only.": (
            "Sum(y_hat[j, t] - y[j, t], (t, 1, T))"
        ),
    },
)
OUTPUT_TERM = Factor(
    "my_g",
    "g_j(t)",
    "jt",
    solution="y_hat[j, t] * (1 - y_hat[j, t]) * (y[j, t] - y_hat[j, t])",
    also="(y[j, t] - y_hat[j, t]) * y_hat[j, t] * f(theta[j] - beta[j, t])",
    without="g[j, t]",
    mistakes={
        "The factor for the output's sigmoid is missing.": "y[j, t] - y_hat[j, t]",
        "The sign is flipped. g_j(t) is a negative gradient.": (
            "y_hat[j, t] * (1 - y_hat[j, t]) * (y_hat[j, t] - y[j, t])"
        ),
    },
)
TO_OUTPUT = Factor(
    "my_dbeta_db",
    "∂β_j(t)/∂b_h(t)",
    "hjt",
    solution="w[h, j]",
    also="w[h, j] * beta[j, t] / Sum(w[p, j] * b[p, t], (p, 1, q))",
    mistakes={"Here the state varies, and the weights are fixed.": "b[h, t]"},
)
TO_NEXT_STEP = Factor(
    "my_dalpha_db",
    "∂α_p(t + 1)/∂b_h(t)",
    "hpt",
    solution="u[h, p]",
    also="u[h, p] * f(alpha[h, t] - gamma[h]) / b[h, t]",
    mistakes={
        "That weight goes from p to h. Here the signal goes from h to p.": "u[p, h]",
        "Only one term of the sum in (A) contains b_h(t).": "Sum(u[h, p], (h, 1, q))",
    },
)
STATE_ERROR = Factor(
    "my_dE_db",
    "∂E_k/∂b_h(t)",
    "ht",
    solution=f"-{NOW} - {NEXT}",
    also="Sum(w[h, j] * y_hat[j, t] * (1 - y_hat[j, t]) * (y_hat[j, t] - y[j, t]), "
    f"(j, 1, l)) - {NEXT}",
    without="e[h, t]",
    mistakes={
        "You followed only the paths to the outputs of step t. Where else in (A) and "
        "(B) does b_h(t) appear?": f"-{NOW}",
        "You followed only the paths to the next step. b_h(t) also feeds the outputs "
        "of its own step.": f"-{NEXT}",
        "u is the wrong way round. The error returns along the weights that leave "
        "h.": f"-{NOW} - Sum(u[p, h] * e[p, t + 1], (p, 1, q))",
        "The feedback weights lead to another step, so e has the wrong time.": (
            f"-{NOW} - Sum(u[h, p] * e[p, t], (p, 1, q))"
        ),
        "You followed only the link from unit h to itself. b_h(t) feeds every hidden "
        "unit of the next step.": f"-{NOW} - u[h, h] * e[h, t + 1]",
        "The sign is flipped. g and e are negative gradients.": f"{NOW} + {NEXT}",
    },
)
HIDDEN_TERM = Factor(
    "my_e",
    "e_h(t)",
    "ht",
    solution=f"{SLOPE} * ({NOW} + {NEXT})",
    also=f"{SLOPE} * {NOW} + b[h, t] * f(gamma[h] - alpha[h, t]) * {NEXT}",
    without="e[h, t]",
    mistakes={
        "That is (5.15), for a network with no loop. It leaves out the errors of "
        "later steps.": f"{SLOPE} * {NOW}",
        "The factor for the hidden unit's sigmoid is missing.": f"{NOW} + {NEXT}",
        "Every path from α_h(t) passes through the same sigmoid, but only some of "
        "yours have its slope.": f"{SLOPE} * {NOW} + {NEXT}",
    },
)
DELTA_W = Factor(
    "my_delta_w",
    "Δw_hj",
    "hj",
    solution="eta * Sum(g[j, t] * b[h, t], (t, 1, T))",
    also="Sum(eta * g[j, t + 1] * b[h, t + 1], (t, 0, T - 1))",
    updates="w",
    mistakes={
        "That is the term of one step. Every step uses the same weight.": (
            "eta * g[j, t] * b[h, t]"
        ),
        "You averaged over the steps, but (C) adds them.": (
            "eta * Sum(g[j, t] * b[h, t], (t, 1, T)) / T"
        ),
        "You used the last step only, but every step has an error in (C).": (
            "eta * g[j, T] * b[h, T]"
        ),
    },
)
DELTA_THETA = Factor(
    "my_delta_theta",
    "Δθ_j",
    "j",
    solution="-eta * Sum(g[j, t], (t, 1, T))",
    also="Sum(eta * y_hat[j, t] * (1 - y_hat[j, t]) * (y_hat[j, t] - y[j, t]), "
    "(t, 1, T))",
    updates="theta",
    mistakes={
        "That is the update of a bias, which is added. In (B) the threshold is "
        "subtracted.": "eta * Sum(g[j, t], (t, 1, T))",
    },
)
DELTA_V = Factor(
    "my_delta_v",
    "Δv_ih",
    "ih",
    solution="eta * Sum(e[h, t] * x[i, t], (t, 1, T))",
    also=f"eta * Sum({HIDDEN_TERM.solution} * x[i, t], (t, 1, T))",
    updates="v",
    mistakes={
        "That is the term of one step. Every step uses the same v.": (
            "eta * e[h, t] * x[i, t]"
        ),
        "You used (5.15) for the hidden term. That leaves out the errors of later "
        "steps.": f"eta * Sum({SLOPE} * {NOW} * x[i, t], (t, 1, T))",
    },
)
DELTA_GAMMA = Factor(
    "my_delta_gamma",
    "Δγ_h",
    "h",
    solution="-eta * Sum(e[h, t], (t, 1, T))",
    also=f"Sum(-eta * {HIDDEN_TERM.solution}, (t, 1, T))",
    updates="gamma",
    mistakes={
        "That is the update of a bias, which is added. In (A) the threshold is "
        "subtracted.": "eta * Sum(e[h, t], (t, 1, T))",
    },
)
DELTA_U = Factor(
    "my_delta_u",
    "Δu_ph",
    "ph",
    solution="eta * Sum(e[h, t] * b[p, t - 1], (t, 1, T))",
    also="eta * Sum(e[h, t + 1] * b[p, t], (t, 1, T - 1))",
    updates="u",
    mistakes={
        "The state has the wrong time. Look at what u multiplies in (A).": (
            "eta * Sum(e[h, t] * b[p, t], (t, 1, T))"
        ),
        "p and h are swapped. u_ph goes from unit p to unit h.": (
            "eta * Sum(e[p, t] * b[h, t - 1], (t, 1, T))"
        ),
    },
)

STEPS = {
    "p": Derivation(
        NOTATION,
        [OUTPUT_ERROR, OUTPUT_TERM],
        hints=[
            r"Which terms of (C) contain $\hat y_j(t)$? Is it used anywhere else?",
            r"$\beta_j(t)$ reaches the error only through $\hat y_j(t)$, and (5.9) "
            "gives the slope between them.",
        ],
    ),
    "q": Derivation(
        NOTATION,
        [TO_OUTPUT, TO_NEXT_STEP],
        hints=[
            "Write out the sum in (B), and find the term that contains $b_h(t)$.",
            "Write (A) again for unit $p$ at step $t + 1$, with a new letter for the "
            "index of its sum. Then find the term that contains $b_h(t)$.",
        ],
    ),
    "r": Derivation(
        NOTATION,
        [STATE_ERROR, HIDDEN_TERM],
        hints=[
            "List every quantity in (A) and (B) that is computed directly from "
            "$b_h(t)$. The chain rule has one term for each.",
            r"The derivatives of $E_k$ with respect to those quantities already have "
            "names. Step 2 gave the other factor of each term.",
            r"$\alpha_h(t)$ reaches the error only through $b_h(t)$. Remember that "
            "$e_h(t)$ is a negative gradient.",
        ],
    ),
    "s": Derivation(
        NOTATION,
        [DELTA_W, DELTA_THETA],
        hints=[
            r"In how many of the sums $\beta_j(1), \dots, \beta_j(T)$ does $w_{hj}$ "
            "appear? Each is a path to the error.",
            r"Raising $\theta_j$ has the same effect as lowering every $\beta_j(t)$.",
        ],
    ),
    "t": Derivation(
        NOTATION,
        [DELTA_V, DELTA_GAMMA, DELTA_U],
        hints=[
            "Give each step its own copy of the parameter. In which one sum does the "
            "copy of step $t$ appear, and what does it multiply there?",
            "You may use `e[h, t]` now. It already counts every later step.",
        ],
    ),
}
