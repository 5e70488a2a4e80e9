"""Races to a goal, on bundled problems and on a user's table."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.utils import Bunch

from melonnet.core import SGD, train
from melonnet.study import own_races
from melonnet.study.own_races import OwnTrack
from melonnet.study.quartiles import spread
from melonnet.study.races import Race, Track, results
from melonnet.study.splits import Problem


def iris(goal):
    return Track(Problem("Iris", *load_iris(return_X_y=True), goal), 4, 2, seed=0)


def own(x, labels, runs=3, effort=1.0):
    return OwnTrack("t", Bunch(unfilled=x, target=labels), 0.01, 5, runs, 0, effort)


def test_a_run_is_tested_as_it_was_on_reaching_the_goal():
    track = iris(0.2)
    splits, race = track.splits, track.race(SGD, [1e-4, 3], batch_size=None, epochs=200)
    assert np.isinf(race.epochs[0]).all()
    best = race.at_best_rate()
    assert best.rate == 3
    for i, epochs in enumerate(best.epochs.astype(int)):
        net = track.starts.select(i)
        train(net, splits.x[i], splits.y[i], SGD(3.0), epochs=epochs)
        guesses = net.predict(splits.x_test[i]).argmax(-1)
        assert best.accuracy[i] == np.mean(guesses == splits.y_test[i].argmax(-1))
        assert best.errors[epochs - 1, i] < 0.2 <= best.errors[epochs - 2, i]


def test_a_rule_sees_one_networks_parameters_gradient_and_error():
    track, rules = iris(1e-9), []

    class Rule:
        def __init__(self):
            self.seen = []
            rules.append(self)

        def step(self, w, grad, error):
            self.seen.append((w, grad, error))
            return w - grad / np.linalg.norm(grad)

    track.race(Rule, batch_size=None, epochs=3)
    assert [len(rule.seen) for rule in rules] == [3, 3]
    for i, rule in enumerate(rules):
        net, x, y = track.starts.select(i), track.splits.x[i], track.splits.y[i]
        for w, grad, error in rule.seen:
            assert np.allclose(w, net.params)
            assert np.allclose(grad, net.gradient(x, y))
            assert error == pytest.approx(net.error(x, y))
            net = net.with_params(w - grad / np.linalg.norm(grad))


def test_with_no_finisher_the_best_rate_has_the_least_training_error():
    errors = np.array([0.3, 0.1, 0.2]).reshape(1, 3, 1)
    accuracies = np.array([1.0, 0.0, 1.0]).reshape(1, 3, 1)
    assert Race([1, 2, 3], errors, accuracies, 0.01).at_best_rate().rate == 2


def test_a_large_table_gets_fewer_runs_and_effort_buys_epochs():
    x, labels = np.random.default_rng(0).normal(size=(5000, 20)), np.arange(5000) % 2
    tracks = [own(x, labels, runs=30, effort=effort) for effort in (0.01, 0.02)]
    assert len(tracks[0].splits) == 3
    few, more = (t.race(SGD, 0.1, batch_size=None, epochs=999).errors for t in tracks)
    assert len(few) < 50 and len(more) == pytest.approx(2 * len(few), abs=1)


def test_the_goal_is_raised_for_a_noisy_table_only(capsys):
    rng, labels = np.random.default_rng(0), np.arange(30) % 3
    clean = own(np.eye(3)[labels] + rng.normal(0, 0.05, (30, 3)), labels)
    assert clean.baseline(1.0, 100).goal == 0.01
    assert capsys.readouterr().out == ""
    noisy = own(rng.normal(size=(30, 2)), labels)
    race = noisy.baseline(0.1, 20)
    assert race.goal == noisy.goal > 0.2 and np.median(race.epochs) <= 10
    assert f"The goal is now {race.goal}" in capsys.readouterr().out


def test_a_long_table_is_sampled_without_losing_a_rare_class(monkeypatch, capsys):
    monkeypatch.setattr(own_races, "MOST_ROWS", 20)
    x = np.random.default_rng(0).normal(size=(402, 2))
    splits = own(x, np.array([0, 1] * 200 + [2, 2])).splits
    y = np.vstack([splits.y[0], splits.y_test[0]])
    assert (len(y), y[:, 2].sum()) == (20, 2)
    assert "20 rows were drawn at random" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("a", "b", "sentence"),
    [
        (2, 5, '"a" needed fewer epochs than "b": 2 against 5.'),
        (5, 2, '"b" needed fewer epochs than "a": 2 against 5.'),
        (3, 3, '"b" and "a" needed equally many epochs: 3.'),
        (
            3,
            99,
            '"a" reached the goal in most runs, and "b" did not within '
            "the epochs that it was allowed.",
        ),
        (99, 99, 'Neither "b" nor "a" reached the goal in most runs.'),
    ],
)
def test_findings_follow_the_result(a, b, sentence, capsys):
    def race(epochs, accuracy):
        errors = (np.arange(1, 9) < epochs)[:, None] * 1.0
        return Race(0.1, errors, np.full((8, 1), accuracy), 0.5)

    races = {"a": race(a, 0.9), "b": race(b, 0.6)}
    own(np.arange(40.0)[:, None], np.repeat([0, 1], [10, 30])).findings(races, "b")
    speed, accuracy = capsys.readouterr().out.splitlines()
    assert speed == sentence
    assert "between 60.0% and 90.0%" in accuracy and accuracy.endswith("gives 75.0%.")
    assert list(results(races)["held-out accuracy"]) == ["90%", "60%"]


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ([1, 2, 3000, 4000, 5000], "3,000 (2–4,000)"),
        ([1, 2, 3, np.inf, np.inf], "3 (2–∞)"),
        ([1, 2, np.inf, np.inf, np.inf], "∞"),
    ],
)
def test_unfinished_runs_count_against_a_method(values, text):
    assert spread(np.array(values)) == text
