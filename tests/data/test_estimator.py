import numpy as np
import pytest
from sklearn import datasets
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from melonnet import BPClassifier
from melonnet.core import Diverged

X, Y = datasets.load_iris(return_X_y=True)


@parametrize_with_checks([BPClassifier()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("name", ["iris", "wine", "digits"])
def test_defaults_learn_as_well_as_mlpclassifier(name):
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    ours, peer = (
        cross_val_score(
            make_pipeline(StandardScaler(), kind(random_state=0)), x, y, cv=3
        )
        for kind in (BPClassifier, MLPClassifier)
    )
    assert ours.mean() > peer.mean() - 0.02


def test_parallel_grid_search_on_a_dataframe_with_string_labels():
    iris = datasets.load_iris(as_frame=True)
    names = iris.target_names[iris.target]
    model = make_pipeline(StandardScaler(), BPClassifier(8, epochs=30, random_state=0))
    search = GridSearchCV(model, {"bpclassifier__lr": [1e-6, 0.03]}, n_jobs=2)
    search.fit(iris.data, names)
    assert search.best_params_ == {"bpclassifier__lr": 0.03}
    assert search.predict(iris.data[:1]) == ["setosa"]


@pytest.mark.parametrize("classes", [2, 3])
def test_the_books_network(classes):
    x, y = StandardScaler().fit_transform(X[: 50 * classes]), Y[: 50 * classes]
    model = BPClassifier(5, "sigmoid", "squared", "book", "sgd", 0.5, 1, 40, 0).fit(
        x, y
    )
    assert model.score(x, y) > 0.9
    assert len(model.loss_curve_) == 40
    np.testing.assert_allclose(model.predict_proba(x).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"activation": "logistic"}, "'sigmoid', 'tanh', 'relu', 'identity'"),
        ({"loss": "mse"}, "'squared', 'cross_entropy'"),
        ({"init": "glorot"}, "'xavier', 'he'"),
        ({"optimizer": "lbfgs"}, "'sgd', 'momentum'"),
        ({"hidden": (4, 0)}, "hidden must be a whole number"),
        ({"lr": -1}, "lr must be positive"),
        ({"epochs": 0}, "epochs must be"),
    ],
)
def test_bad_arguments_name_the_valid_ones(option, message):
    with pytest.raises(ValueError, match=message):
        BPClassifier(**option).fit(X, Y)


def test_a_diverged_fit_leaves_no_model():
    model = BPClassifier(activation="identity", optimizer="sgd", lr=1e6)
    with pytest.raises(Diverged):
        model.fit(X, Y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_raw_inputs_are_standardised_unless_that_is_turned_off():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(60_000, 15_000, 400), rng.uniform(18, 70, 400)])
    y = x[:, 1] > 44
    assert BPClassifier(random_state=0).fit(x, y).score(x, y) > 0.97
    assert BPClassifier(random_state=0, standardise=False).fit(x, y).score(x, y) < 0.8


def test_a_pixel_that_is_nearly_always_blank_is_not_magnified():
    x, y = datasets.load_digits(return_X_y=True)
    mean, spread = BPClassifier(epochs=1).fit(x, y).scaling_
    assert (
        np.abs((x - mean) / spread).max() < 4 < StandardScaler().fit_transform(x).max()
    )
