"""Generated data sets to design a rule on, and real ones to judge it on."""

from sklearn import datasets

from melonnet.study.splits import Problem

DIGITS = 500  # of the 1,797 images, to keep the run short
GENERATED = [  # rows, inputs, informative inputs, classes, distance between classes
    (120, 4, 3, 3, 1.3),
    (120, 12, 6, 3, 1.2),
    (300, 25, 6, 2, 1.2),
    (300, 40, 12, 6, 1.7),
    (150, 8, 4, 4, 2.2),
    (200, 6, 3, 2, 1.1),
]


def uci(name: str, goal: float) -> Problem:
    """Iris, Wine, Breast Cancer or Digits, as scikit-learn ships it."""
    load = getattr(datasets, "load_" + name.lower().replace(" ", "_"))
    x, labels = load(return_X_y=True)
    rows = DIGITS if name == "Digits" else None
    return Problem(name, x[:rows], labels[:rows], goal)


def generated(number: int, goal: float) -> Problem:
    """One Gaussian cloud for each class."""
    rows, inputs, informative, classes, distance = GENERATED[number]
    x, labels = datasets.make_classification(
        rows,
        inputs,
        n_informative=informative,
        n_redundant=(inputs - informative) * 3 // 4,
        n_classes=classes,
        n_clusters_per_class=1,
        class_sep=distance,
        flip_y=0,
        random_state=number,
    )
    return Problem(str(number + 1), x, labels, goal)
