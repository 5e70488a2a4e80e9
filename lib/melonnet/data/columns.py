"""Decide what each column holds. It is a named Series of strings, indexed by row."""

import re
import unicodedata
from collections import Counter
from statistics import mode

import pandas as pd

from melonnet.language import _

MISSING = re.compile(r"\?*|#?n/?a|nan|null|#[a-z/0]+[!?]|[-–—]+")
DIGITS = r"(?:\d+(?:[.,' ]\d{3})*(?:[.,]\d+)?|[.,]\d+)(?:e[-+]?\d+)?"
NUMBER = re.compile(rf"([-+]?)([$€£¥]?) ?({DIGITS}) ?(\D{{0,8}})")  # ends in a unit
PLAIN = re.compile(r"(?:-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?(?:\n|$))++")
ID_NAME = r"(?i:(.*[\W_])?u{0,2}id|id[\W_].*|idx|index|.*[编序学工]号)|.*[^A-Z]I[Dd]"
SERIAL = r"(?i:(column|unnamed:) 0|row|#|.*((\b|_)no\.?|(row|code).?number|号))"
CLASS = r"(?i)(\b|_)(class|label|target|outcome|diagnosis|species)\b|^y$|类别|标签"


def refuse(column: pd.Series, bad: pd.Series, problem: str) -> None:
    """Raise for the first bad cell, if any. `problem` has a place for its {value}."""
    if bad.any():
        row = bad.idxmax()
        where = _("row {row}, column {name!r}: ").format(row=row, name=column.name)
        raise ValueError(where + problem.format(value=repr(str(column[row])[:40])))


def fold(cell: str) -> str:
    """The same key for "Yes", "yes." and full-width "ｙｅｓ"."""
    key = unicodedata.normalize("NFKC", cell).casefold()
    return key.rstrip(".。").replace("−", "-")


def unit(cell: str) -> str | None:
    """The unit of a number, such as "kg" or "", and None for any other text."""
    return match[2] + match[4] if (match := NUMBER.fullmatch(fold(cell))) else None


def with_gaps(column: pd.Series) -> pd.Series:
    """The column with NaN for its missing values. Beside "+", "-" is a value."""
    cells = {cell for cell in column.tolist() if not cell[-1:].isdigit()}
    cells -= {"-"} if "+" in cells else set()
    return column.mask(column.isin([c for c in cells if MISSING.fullmatch(fold(c))]))


def is_numeric(column: pd.Series) -> bool:
    """Whether most cells are numbers in one unit, and the others look like slips."""
    cells = column.dropna().tolist()[:: column.count() // 3000 + 1]
    units = {cell: unit(cell) for cell in set(cells)}
    usual = mode([units[cell] for cell in cells if units[cell] is not None] or [""])
    odd = Counter(cell for cell in cells if units[cell] != usual)
    scale = len(units) <= 10 and min(odd.values(), default=0) > 2 + len(cells) / 200
    codes = [*units.values()].count(None) > max(4, len(units) / 10)
    # Neither a scale such as 2, 4, "more" nor codes such as 17599, "A/5 21171".
    return 2 * odd.total() <= len(cells) > 0 and not (scale or codes)


def is_varied(column: pd.Series) -> bool:
    """Whether the values repeat too seldom to be categories."""
    distinct = len({fold(cell) for cell in column.dropna().unique()[:500]})
    return distinct > min(50, max(5, column.count() / 2))


def why_no_input(column: pd.Series) -> str:
    """The summary's line for a column that is left out, and "" for an input."""
    distinct = column.nunique() >= 0.9 * len(column)
    named = re.fullmatch(f"{ID_NAME}|{SERIAL}" if distinct else ID_NAME, column.name)
    if named and not column.str.contains(r"[.,]\d*[1-9]", na=False).any():
        return _("Left out, as ids: {names}")
    if column.isna().all() or (is_varied(column) and not is_numeric(column)):
        return _("Left out, as names, free text or empty: {names}")
    return ""


def can_be_class(column: pd.Series) -> bool:
    values = pd.to_numeric(column.str.replace(",", "."), errors="coerce")
    return column.nunique() > 1 and not (is_varied(column) or (values % 1 > 0).any())


def guess_class(table: pd.DataFrame, dropped: list[str], headed: bool) -> str:
    """The last column, unless it cannot be the class or another is as likely."""
    names = [n for n in table if n not in dropped and table[n].notna().any()]
    *others, last = names or list(table)

    def likelihood(name: str) -> tuple[bool, bool, int]:
        """Named as a class, unlike the columns beside it, and with few values."""
        values, i = set(table[name].dropna()), names.index(name)
        beside = [set(table[n]) for n in names[max(i - 1, 0) : i + 2] if n != name]
        alike = any(len(values & other) > len(values | other) / 2 for other in beside)
        return bool(re.search(CLASS, name)), not alike, -len(values)

    first = next((n for n in others if not why_no_input(table[n])), last)
    rivals = [n for n in others if n == first or re.search(CLASS, n)]
    rivals = [n for n in rivals if can_be_class(table[n])]
    rival = max(rivals, key=likelihood, default=first)
    if not can_be_class(table[last]):
        message = _("the last column holds measurements, names or only one class. ")
    elif rivals and (likelihood(rival), True) > (likelihood(last), headed):
        message = _("the class could be {rival!r} or {last!r}. ")
    else:
        return last
    message += _("Give the class column's name or number, such as target={n}.")
    raise ValueError(message.format(last=last, rival=rival, n=[*table].index(rival)))


def decimal_mark(table: pd.DataFrame, separator: str) -> str:
    """The mark that most fractions have, leaving aside those that may be thousands."""
    cells = "\n".join(table.head(300).fillna("").to_numpy().ravel())
    marks = re.findall(r"(?m)^\W?(?![1-9]\d{0,2}[.,]\d{3}\b)\d*([.,])\d+\D*?$", cells)
    return max(",." if separator == ";" else ".,", key=marks.count)


def numbers(column: pd.Series, decimal: str) -> tuple[pd.Series, str]:
    """The values of a numeric column, and the unit that was taken off."""
    if decimal == "." and PLAIN.fullmatch("\n".join(column.fillna("0").tolist())):
        return column.astype(float), ""  # ten times as quick as the general way
    found = {c: m for c in column.dropna().unique() if (m := NUMBER.fullmatch(fold(c)))}
    units = column.map({cell: m[2] + m[4] for cell, m in found.items()})
    slip = _("{value} is not a number like the others. Correct it, or use drop.")
    refuse(column, column.notna() & (units != units.mode()[0]), slip)
    digits = {cell: m[1] + m[3] for cell, m in found.items()}
    marked = [c for c in found if {*digits[c].replace(decimal, "", 1)} & {*".,' "}]
    doubt = _("{value} may hold thousands or decimals. Write no thousands separators.")
    refuse(column, column.isin(marked), doubt)
    values = column.map({c: float(d.replace(",", ".")) for c, d in digits.items()})
    lost = column.isin([c for c in found if re.fullmatch(r"-?0+[1-9]\d*", c)])  # 0264
    refuse(column, (lost & (values % 1 > 0).any()) | abs(values).eq(float("inf")), slip)
    return values, units.mode()[0]
