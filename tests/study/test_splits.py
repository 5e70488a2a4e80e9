"""Splits keep the held-out rows away from training."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score

from melonnet.core import mlp
from melonnet.data.datasets import watermelon
from melonnet.study.splits import Problem, Splits


@settings(max_examples=15)
@given(st.lists(st.integers(2, 30), min_size=2, max_size=5))
def test_holdout_keeps_rows_with_their_targets_even_for_rare_classes(counts):
    labels = np.repeat(np.arange(len(counts)), counts)
    numbered = np.arange(len(labels), dtype=float)[:, None]
    splits = Problem("toy", numbered, labels, 0.01).holdout(2, seed=0).repeat(2)
    x = np.hstack([splits.x, splits.x_test])[..., 0]
    classes = np.hstack([splits.y, splits.y_test]).argmax(axis=-1)
    assert (np.diff(np.sort(x)) > 0).all()  # no row twice
    assert (np.take_along_axis(classes, x.argsort(), axis=1) == labels).all()
    assert splits.y.sum(axis=1).min() >= 1 and splits.y_test.sum(axis=1).min() >= 1
    assert np.array_equal(splits.x[:2], splits.x[2:])


def test_filling_and_scaling_are_learnt_from_the_training_rows_alone():
    nan = np.nan
    x = np.array([[0, 1, nan], [2, 1, nan], [nan, 1, nan], [1000, 1, 7], [nan, 1, nan]])
    splits = Splits.of(x, np.ones((5, 1)), [([0, 1, 2], [3, 4])]).standardised()
    deviation = np.std([0, 2, 1])
    assert np.allclose(splits.x[0, :, 0], np.array([-1, 1, 0]) / deviation)
    assert np.allclose(splits.x_test[0, :, 0], [999 / deviation, 0])
    assert not splits.x[..., 1:].any()  # a constant column, and an empty one
    assert not splits.x_test[..., 1:].any()


def test_leave_one_out_agrees_with_scikit_learn():
    (x, labels), model = watermelon(), LogisticRegression()
    folds = Splits.of(x, labels[:, None], LeaveOneOut().split(x))
    outputs = folds.outputs_of(model)
    expected = cross_val_score(model, x, labels, cv=LeaveOneOut())
    brier = cross_val_score(model, x, labels, cv=LeaveOneOut(), scoring=squared_error)
    assert np.array_equal(folds.accuracy(outputs), expected)
    assert np.allclose(folds.error(outputs), brier / 2)


def squared_error(model, x, labels):
    return np.mean((model.predict_proba(x)[:, 1] - labels) ** 2)


def test_a_diverged_network_gets_nothing_right():
    net = mlp([2, 1], seed=0).with_params([[1, 1, 0], [np.nan] * 3])
    x, y = np.array([[1.0, 1], [-1, -1]]), np.array([[1], [0]])
    splits = Splits.of(x, y, [([0], [0, 1])] * 2)
    assert splits.accuracy(splits.outputs(net)).tolist() == [1, 0]
