"""Made-up tables in the forms that UCI, Kaggle and Weka hand out."""

import re

import numpy as np
import pytest

ROWS = 120


def table(columns, header="", separator=","):
    """Each column is a list of values to draw from, or a pattern to fill in."""
    rng = np.random.default_rng(0)

    def cell(column, row):
        column = str(rng.choice(column.split("|")))
        return column.format(row=row + 1, real=rng.uniform(0, 9), n=rng.integers(999))

    lines = [separator.join(cell(c, row) for c in columns) for row in range(ROWS)]
    return "\n".join([header, *lines]).lstrip("\n") + "\n"


def between(low, high):
    return "|".join(map(str, range(low, high + 1)))


REAL, BIT, VOTE = "{real:.2f}", "0|1", "y|n|y|n|?"

# The text, its inputs and its classes.
CLEAR = {
    "iris": (table([REAL] * 4 + ["setosa|versicolor|virginica"]), 4, 3),
    "glass": (table(["{row}", REAL, REAL, between(1, 6)]), 2, 6),
    "wisconsin": (table(["10{row}{n}", between(1, 10), "1|3|9|?", "2|4"]), 2, 2),
    "ecoli": (table(["P{row}_ECOLI", REAL, REAL, "cp|im|pp"], separator="   "), 2, 3),
    "zoo": (table(["beast{row}", BIT, BIT, "0|2|4", BIT, between(1, 7)]), 4, 7),
    "car": (table(["low|high|med"] * 2 + ["2|4|5more", "big|small", "a|b|c"]), 11, 3),
    "heart": (table(["4{n}.0|63.0", "1.0|0.0", "3.0|7.0|?", between(0, 4)]), 3, 5),
    "credit": (table(["a|b|c", REAL, "{n:05}", "+|-"]), 5, 2),
    "pima": (table([between(0, 12), "{n}", REAL, BIT]), 3, 2),
    "adult": (
        "|1x3 Cross validator\n"
        + table([between(17, 90), "Private|State-gov|?", "<=50K.|>50K."], "", ", "),
        4,
        2,
    ),
    "seeds": (table([REAL, REAL + "|" + REAL + "\t", "1|2|3"], "", "\t"), 2, 3),
    "wine quality": (table([REAL, REAL, "5|6|7"], '"pH";"acid";"quality"', ";"), 2, 3),
    "churn": (
        table(
            ["{row}", "156{row}{n}", "Name{n}", "Male|Female", REAL + "| ", "Yes|No"],
            "RowNumber,CustomerId,Surname,Gender,Charges,Exited",
        ),
        3,
        2,
    ),
    "loans": (table(["LP{row}", "0|1|2|3+|", "Y|N"], "Loan_ID,Children,Status"), 5, 2),
}

# The text, the class column, its inputs and its classes.
DOUBTFUL = {
    "wine": (table(["1|2|3", REAL, "{n}"]), 0, 2, 3),
    "wdbc": (table(["8{row}{n}", "M|B", REAL, REAL]), 1, 2, 2),
    "balance": (table(["L|B|R"] + [between(1, 5)] * 4), 0, 4, 3),
    "letters": (table(["|".join("ABCDEFGHIJKL")] + [between(0, 7)] * 3), 0, 3, 12),
    "mushroom": (table(["e|p", "x|b|s", "c|?", "u|g|m|d"]), 0, 9, 2),
    "votes": (table(["democrat|republican", VOTE, VOTE]), 0, 6, 2),
    "hepatitis": (table(["1|2", "{n}", REAL + "|?", "1|2"]), 0, 3, 2),
    "monks": (table([BIT, "1|2|3", "1|2", "data_{row}"], separator=" "), 0, 2, 2),
    "segments": (
        table(["SKY|PATH", REAL, REAL], ";;; Images\n\nROW-MEAN,HUE"),
        0,
        2,
        2,
    ),
    "cancer": (table(["8{row}", "M|B", REAL], '"id","diagnosis","radius",'), 1, 1, 2),
    "penguins": (table(["A|C|G", REAL, "MALE|FEMALE|NA"], "species,mm,sex"), 0, 4, 3),
    "titanic": (
        table(
            [
                *["{row}", BIT, '"Doe, Mr. J{row}"', "{n}|{n}|"],
                *["1{n}|2{n}|3{n}|A/5 {n}", "||C{n}|||B{n}", "S|C|Q"],
            ],
            "PassengerId,Survived,Name,Age,Ticket,Cabin,Embarked",
        ),
        1,
        4,
        2,
    ),
}


def shape(result):
    return (*result.data.shape, len(result.target_names))


@pytest.mark.parametrize("form", CLEAR)
def test_a_table_that_leaves_no_doubt_is_read(read, form):
    text, inputs, classes = CLEAR[form]
    assert shape(read(text)) == (ROWS, inputs, classes)


@pytest.mark.parametrize("form", DOUBTFUL)
def test_the_advice_about_a_doubtful_class_is_right(read, form):
    text, target, inputs, classes = DOUBTFUL[form]
    with pytest.raises(ValueError, match=re.escape(f"target={target}.")):
        read(text)
    assert shape(read(text, target)) == (ROWS, inputs, classes)


ARFF = """% A comment, with commas
@RELATION fruit
@ATTRIBUTE 'net weight'\tREAL
@attribute 色泽 { 青绿, 'dark, dull'}
@attribute unused numeric
@ATTRIBUTE class {'not ripe', ripe, rotten}
@DATA
1.5, 青绿, ?, 'not ripe'
?,'dark, dull',?,'not ripe'
% Another comment
2.5,青绿,?,ripe
{0 4.5, 1 'dark, dull', 2 ?, 3 ripe}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
def test_arff(read, encoding):
    fruit = read(ARFF, encoding=encoding, name="fruit.arff")
    assert fruit.feature_names == ["net weight", "色泽=dark, dull", "色泽=青绿"]
    assert fruit.data.tolist() == [[1.5, 0, 1], [2.5, 1, 0], [2.5, 0, 1], [4.5, 1, 0]]
    assert fruit.target_names == ["not ripe", "ripe"]
    assert "row 0" not in fruit.summary and "\n\n" not in fruit.summary


def test_a_damaged_arff_is_named(read):
    with pytest.raises(ValueError, match=r"^fruit\.arff: .*damaged.*purple"):
        read(ARFF.replace("2.5,青绿", "2.5,purple"), name="fruit.arff")
