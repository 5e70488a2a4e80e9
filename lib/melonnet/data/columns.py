"""Decide what a column holds. It is a named Series of strings, indexed by row."""

import re
import unicodedata

import numpy as np
import pandas as pd

from melonnet.language import _

MISSING = re.compile(r"\?*|#?n/?a|nan|null|#[a-z/0]+[!?]|[-–—]+")
DIGITS = r"(?:\d+(?:[.,' ]\d{3})*(?:[.,]\d+)?|[.,]\d+)(?:e[-+]?\d+)?"
NUMBER = re.compile(rf"([-+]?)([$€£¥]?) ?({DIGITS}) ?(\D{{0,8}})")  # then the unit
ID_NAME = r"(?i:(.*[\W_])?u{0,2}id|id[\W_].*|idx|index|.*[编序学工]号)|.*[^A-Z]I[Dd]"
# These are ids only where their values are nearly all different.
SERIAL_NAME = r"(?i)(column|unnamed:) 0|row|#|.*(\bno\.?|_no|row_?num(ber)?|号)"


def refuse(column: pd.Series, bad: pd.Series, problem: str) -> None:
    """Raise for the first bad cell, if any. `problem` has a place for its {value}."""
    if bad.any():
        row = bad.idxmax()
        where = _("row {row}, column {name!r}: ").format(row=row, name=column.name)
        raise ValueError(where + problem.format(value=repr(str(column[row])[:40])))


def fold(cell: str) -> str:
    """The same key for "Yes", "yes." and full-width "ｙｅｓ"."""
    return (
        unicodedata.normalize("NFKC", cell).casefold().rstrip(".。").replace("−", "-")
    )


def unit(cell: str) -> str | None:
    """The unit of a number, such as "kg" or "", and None for any other text."""
    return match[2] + match[4] if (match := NUMBER.fullmatch(fold(cell))) else None


def with_gaps(column: pd.Series) -> pd.Series:
    """The column with NaN for its missing values. Beside "+", "-" is a value."""
    cells = set(column.unique())
    cells -= {"-"} if "+" in cells else set()
    return column.mask(column.isin([c for c in cells if MISSING.fullmatch(fold(c))]))


def is_numeric(column: pd.Series) -> bool:
    """Whether most cells are numbers in one unit, and the others look like slips."""
    counts = column.value_counts()
    units = np.array([*map(unit, counts.index)], dtype=object)
    if pd.isna(units).all():
        return False
    odd = counts[units != counts.groupby(units).sum().idxmax()]
    scale = len(counts) <= 10 and odd.min() >= max(3, len(column) / 100)  # 2, 4, more
    codes = pd.isna(units).sum() > max(4, len(counts) / 10)  # 17599, A/5 21171
    return odd.sum() <= counts.sum() / 2 and not (scale or codes)


def is_varied(column: pd.Series) -> bool:
    """Whether the values repeat too seldom to be categories."""
    distinct = len({fold(cell) for cell in column.dropna().unique()})
    return distinct > min(50, max(5, len(column) / 2))


def is_text(column: pd.Series) -> bool:
    return is_varied(column) and not is_numeric(column)


def is_id(column: pd.Series) -> bool:
    serial = re.fullmatch(SERIAL_NAME, column.name)
    serial = serial if serial and column.nunique() >= 0.9 * len(column) else None
    named = serial or re.fullmatch(ID_NAME, column.name)
    return bool(named) and not column.str.contains(r"\d[.,]\d", na=False).any()


def plain_numbers(column: pd.Series) -> pd.Series:
    return pd.to_numeric(column.str.replace(",", "."), errors="coerce")


def can_be_class(column: pd.Series) -> bool:
    few = column.nunique() > 1 and not is_varied(column)
    return few and not (plain_numbers(column) % 1 > 0).any()


def decimal_mark(table: pd.DataFrame, separator: str) -> str:
    """The mark that most fractions have, leaving aside those that may be thousands."""
    cells = "\n".join(table.head(300).to_numpy().ravel())
    marks = re.findall(r"(?m)^[-+−]?(?![1-9]\d{0,2}[.,]\d{3}\b)\d*([.,])\d+\D*$", cells)
    return max(",." if separator == ";" else ".,", key=marks.count)


def numbers(column: pd.Series, decimal: str) -> tuple[pd.Series, str]:
    """The values of a numeric column, and the unit that was taken off."""
    found = {cell: NUMBER.fullmatch(fold(cell)) for cell in column.dropna().unique()}
    units = column.map({cell: m[2] + m[4] for cell, m in found.items() if m})
    problem = _("{value} is not a number like the others. Correct it, or use drop.")
    refuse(column, column.notna() & (units != units.mode()[0]), problem)
    digits = {cell: m[1] + m[3] for cell, m in found.items() if m}
    unclear = [
        c for c, d in digits.items() if re.search("[.,' ]", d.replace(decimal, "", 1))
    ]
    doubt = _("{value} may hold thousands or decimals. Write no thousands separators.")
    refuse(column, column.isin(unclear), doubt)
    values = column.map({c: float(d.replace(",", ".")) for c, d in digits.items()})
    lost_point = column.isin([c for c in digits if re.fullmatch(r"-?0+[1-9]\d*", c)])
    refuse(column, (lost_point & (values % 1 > 0).any()) | np.isinf(values), problem)
    return values, units.mode()[0]


def spellings(column: pd.Series) -> dict[str, str]:
    """Map each rare spelling to the usual one, unless no difference would be left."""
    cells = [
        cell for n, cell in sorted((n, c) for c, n in column.value_counts().items())
    ]
    usual = {fold(cell): cell for cell in cells}
    merged = {cell: usual[fold(cell)] for cell in cells if cell != usual[fold(cell)]}
    return merged if len(usual) > 1 else {}
