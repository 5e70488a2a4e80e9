"""The splits, races and summaries behind exercises 5.5 and 5.6."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score

from melonnet.core import SGD, mlp, train
from melonnet.study import experiments
from melonnet.study.quartiles import spread

class_sizes = st.lists(st.integers(2, 30), min_size=2, max_size=5)


def problem_with(counts):
    """The first input is the row's number, so that a row can be recognised."""
    labels = np.repeat(np.arange(len(counts)), counts)
    raw = np.column_stack([np.arange(len(labels)), labels**2, np.ones(len(labels))])
    y = np.eye(len(counts))[labels]
    return experiments.Problem("toy", raw, labels, y, 0.01, standardise=False)


def saved(tmp_path, x, labels):
    path = tmp_path / "table.csv"
    frame = pd.DataFrame(x).add_prefix("x").assign(label=labels)
    frame.to_csv(path, index=False, encoding="utf-8")
    return str(path)


@given(class_sizes)
def test_folds_test_each_row_once_and_never_train_on_it(counts):
    problem = problem_with(counts)
    folds = problem.folds(seed=0)
    rows = folds.x_test[..., 0].astype(int)
    assert sorted(rows[folds.tested]) == list(range(sum(counts)))
    for seen, unseen in zip(folds.x[..., 0], rows, strict=True):
        assert set(seen) == set(range(sum(counts))) - set(unseen)
    assert folds.hits(problem.labels[rows]).sum() == sum(counts)


@given(class_sizes)
def test_holdout_keeps_rows_with_their_targets_even_for_rare_classes(counts):
    problem = problem_with(counts)
    splits = problem.holdout(3, seed=0).repeat(2)
    seen, unseen = splits.x[..., 0].astype(int), splits.x_test[..., 0].astype(int)
    assert np.array_equal(splits.y, problem.y[seen])
    assert np.array_equal(splits.labels_test, problem.labels[unseen])
    assert np.array_equal(seen[:3], seen[3:])
    assert (np.sort(np.hstack([seen, unseen])) == np.arange(sum(counts))).all()


def test_scaling_is_learnt_from_the_training_rows_alone():
    problem = problem_with([20, 20])
    raw = problem.holdout(4, seed=0)
    scaled = replace(problem, standardise=True).holdout(4, seed=0)
    seen = raw.x[..., :2]
    mean, deviation = seen.mean(1, keepdims=True), seen.std(1, keepdims=True)
    assert np.allclose(scaled.x_test[..., :2], (raw.x_test[..., :2] - mean) / deviation)
    assert not scaled.x[..., 2].any()  # a constant column


def test_leave_one_out_agrees_with_scikit_learn():
    melons, model = experiments.melons(0.01), LogisticRegression()
    expected = cross_val_score(model, melons.raw, melons.labels, cv=LeaveOneOut())
    assert np.array_equal(melons.folds(seed=0).hits_of(model), expected)


def test_a_run_is_tested_as_it_was_on_reaching_the_goal():
    problem = experiments.uci("Iris", 0.2)
    splits = problem.holdout(2, seed=0)
    starts = mlp(problem.sizes(4), seed=0, replicas=2)
    rates = np.array([1e-4, 3.0])
    result = experiments.race(starts, splits, SGD, rates, 0.2, epochs=200)
    assert np.isinf(result.epochs[0]).all()
    best = result.at_best_rate()
    assert best.rate == 3
    for i, epochs in enumerate(best.epochs):
        net = starts.select(i)
        train(net, splits.x[i], splits.y[i], SGD(3.0), epochs=int(epochs))
        right = net.predict(splits.x_test[i]).argmax(-1) == splits.labels_test[i]
        assert best.accuracy[i] == right.mean()
        assert best.errors[int(epochs) - 1, i] < 0.2 <= best.errors[int(epochs) - 2, i]


def test_with_no_finisher_the_best_rate_has_the_least_training_error():
    errors = np.array([0.3, 0.1, 0.2]).reshape(1, 3, 1)
    never, accuracy = np.full((3, 1), np.inf), np.array([[1.0], [0.0], [1.0]])
    race = experiments.Race(np.array([1, 2, 3]), errors, never, accuracy, lambda: 1.0)
    assert race.at_best_rate().rate == 2


def test_a_diverged_network_gets_nothing_right():
    net = mlp([2, 1], seed=0).with_params([[1, 1, 0], [np.nan] * 3])
    x = np.array([[1.0, 1], [-1, -1]])
    assert experiments.classes(net, x).tolist() == [[1, 0], [-1, -1]]


def test_only_a_table_of_the_users_is_rationed():
    bundled = problem_with([5000, 5000])
    own = replace(bundled, work=experiments.WORK)
    assert (bundled.runs(30), bundled.epochs(2000, 30)) == (30, 2000)
    assert (bundled.batch(16), own.batch(16), own.batch(500)) == (16, 250, 500)
    assert 3 <= own.runs(30) < 30
    assert own.epochs(2000, 3) < own.epochs(2000, 3, batch_size=16) < 2000
    assert own.epochs(1, 3) == 1


def test_the_goal_is_raised_for_a_noisy_table_only(tmp_path):
    rng = np.random.default_rng(0)
    labels = np.arange(60) % 3
    clean = saved(tmp_path, np.eye(3)[labels] + rng.normal(0, 0.05, (60, 3)), labels)
    problem = experiments.own_table(clean, "", 0.01, 200, seed=0)
    assert (problem.goal, problem.sizes(5)) == (0.01, [3, 5, 3])
    assert "Goal" not in problem.summary
    noisy = saved(tmp_path, rng.normal(size=(60, 2)), labels % 2)
    problem = experiments.own_table(noisy, "", 0.01, 200, seed=0)
    assert problem.goal > 0.05
    assert f"raised from 0.01 to {problem.goal:g}" in problem.summary


def test_a_long_table_is_sampled_without_losing_a_rare_class(tmp_path, monkeypatch):
    monkeypatch.setattr(experiments, "MOST_ROWS", 20)
    labels = np.array([0, 1] * 200 + [2, 2])
    path = saved(tmp_path, np.random.default_rng(0).normal(size=(402, 2)), labels)
    problem = experiments.own_table(path, "label", 0.01, 200, seed=0)
    assert len(problem.raw) == 20
    assert np.bincount(problem.labels)[2] == 2
    assert "20 rows drawn at random" in problem.summary


def test_effort_must_be_positive():
    with pytest.raises(ValueError, match="effort must be positive"):
        experiments.own_table("unread.csv", "", 0.01, 200, seed=0, effort=0)


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ([1, 2, 3000, 4000, 5000], "3,000 (2 to 4,000)"),
        ([1, 2, 3, np.inf, np.inf], "3 (2 to —)"),
        ([1, 2, np.inf, np.inf, np.inf], "—"),
    ],
)
def test_unfinished_runs_count_against_a_method(values, text):
    assert spread(np.array(values)) == text
