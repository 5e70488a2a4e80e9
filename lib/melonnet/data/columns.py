"""Decide what one column of a user's table holds.

A column is a Series of strings, named as in the header and indexed by row number.
"""

import re
import unicodedata
from typing import NoReturn

import numpy as np
import pandas as pd

MAX_CATEGORIES = 50
MISSING = ["", "?", "na", "n/a", "#n/a", "nan", "null"]
# Wider than what float() takes: "46%" and "1,234.5" must not pass for categories.
NUMBER_LIKE = re.compile(r"[-+−(]?[$€£¥]?[-+]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)? ?[%€)]?")
ID_NAME = re.compile(
    r"(.*[ _])?id|idx|index|no\.?|row|#|unnamed: 0|.*(编号|序号|学号)", re.IGNORECASE
)


def refuse(column: pd.Series, bad: pd.Series, problem: str) -> NoReturn:
    """Raise for the first bad cell; `{}` in `problem` stands for its value."""
    row = bad.idxmax()
    value = repr(column[row][:40])
    raise ValueError(f"row {row}, column {column.name!r}: {problem.format(value)}")


def fold(cell: str) -> str:
    """The same key for "Yes", "yes." and full-width "ｙｅｓ"."""
    return unicodedata.normalize("NFKC", cell).casefold().rstrip(".。")


def is_number_like(cell: str) -> bool:
    return NUMBER_LIKE.fullmatch(fold(cell)) is not None


def is_numeric(column: pd.Series) -> bool:
    """Whether the column is meant as numbers, even if some are mistyped."""
    counts = column[~column.str.casefold().isin(MISSING)].value_counts()
    words = counts[[not is_number_like(cell) for cell in counts.index]]
    # In a scale such as 2, 4, "more", the word is too common to be a slip.
    is_scale = len(counts) <= 10 and words.min() >= max(3, len(column) / 10)
    return words.sum() <= counts.sum() / 2 and not is_scale


def is_varied(column: pd.Series) -> bool:
    """Whether the values repeat too seldom to be categories."""
    return column.nunique() > min(MAX_CATEGORIES, max(5, len(column) / 2))


def is_row_number(column: pd.Series, first: bool) -> bool:
    """Whether the column only numbers or identifies the rows."""
    if column.nunique() < 0.9 * len(column):
        return False
    values = pd.to_numeric(column, errors="coerce")
    if ID_NAME.fullmatch(str(column.name)):
        return not (values % 1 > 0).any()
    if not (column.is_unique and (values % 1 == 0).all()):
        return False
    span = values.max() - values.min() + 1
    if first and values.is_monotonic_increasing:  # some rows may have been deleted
        return span <= 1.5 * len(column)
    return span == len(column) >= 5 and values.min() in (0, 1)


def require_complete(column: pd.Series) -> None:
    missing = column.str.casefold().isin(MISSING)
    if missing.any():
        advice = "Fill it in or delete the row. Totals, units and notes must go too."
        refuse(column, missing, "the value is missing ({}). " + advice)


def numbers(column: pd.Series, decimal: str) -> pd.Series:
    """Parse a numeric column whose decimal mark is `decimal`."""
    marks = str.maketrans(",.−", ".,-") if decimal == "," else str.maketrans("−", "-")

    def parse(cell: str) -> float:
        try:
            return float(fold(cell).translate(marks))
        except ValueError:
            return np.nan

    values = column.map(parse).astype(float)
    if values.isna().any():
        advice = f"Write it like 1234{decimal}5, with no unit or thousands separator."
        refuse(column, values.isna(), "{} is not a number. " + advice)
    if np.isinf(values).any():
        refuse(column, np.isinf(values), "{} is infinite. Fix it or delete the row.")
    return values


def categories(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Return a code for each row and the sorted names, ignoring letter case."""
    codes, _ = pd.factorize(column.map(fold), sort=True)
    spellings = column.groupby(codes).agg(lambda cells: cells.mode().iloc[-1])
    return codes, spellings.tolist()
