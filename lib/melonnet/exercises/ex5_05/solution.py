"""The worked solutions of Your turn, as the learner is shown them."""

import numpy as np
from scipy.special import expit as sigmoid

from melonnet.core.layer import Array

Rng = np.random.Generator


def my_start(d: int, q: int, l: int, rng: Rng) -> tuple:
    v, gamma = rng.uniform(-0.5, 0.5, (d, q)), rng.uniform(-0.5, 0.5, q)
    w, theta = rng.uniform(-0.5, 0.5, (q, l)), rng.uniform(-0.5, 0.5, l)
    return v, gamma, w, theta


def my_predict(x: Array, v: Array, gamma: Array, w: Array, theta: Array) -> tuple:
    b = sigmoid(x @ v - gamma)
    y_hat = sigmoid(b @ w - theta)
    return b, y_hat


def my_standard_bp(
    x: Array, y: Array, q: int, eta: float, epochs: int, rng: Rng
) -> list:
    v, gamma, w, theta = my_start(x.shape[1], q, y.shape[1], rng)
    history = [(v, gamma, w, theta)]
    for _epoch in range(epochs):
        for k in rng.permutation(len(x)):
            b, y_hat = my_predict(x[k], v, gamma, w, theta)
            g = y_hat * (1 - y_hat) * (y[k] - y_hat)  # (5.10)
            e = b * (1 - b) * (w @ g)  # (5.15)
            w, theta = w + eta * np.outer(b, g), theta - eta * g
            v, gamma = v + eta * np.outer(x[k], e), gamma - eta * e
        history.append((v, gamma, w, theta))
    return history


def my_accumulated_bp(
    x: Array, y: Array, q: int, eta: float, epochs: int, rng: Rng
) -> list:
    v, gamma, w, theta = my_start(x.shape[1], q, y.shape[1], rng)
    history = [(v, gamma, w, theta)]
    for _epoch in range(epochs):
        b, y_hat = my_predict(x, v, gamma, w, theta)  # one row for each sample
        g = y_hat * (1 - y_hat) * (y - y_hat)
        e = b * (1 - b) * (g @ w.T)
        w, theta = w + eta * b.T @ g / len(x), theta - eta * g.mean(axis=0)
        v, gamma = v + eta * x.T @ e / len(x), gamma - eta * e.mean(axis=0)
        history.append((v, gamma, w, theta))
    return history
