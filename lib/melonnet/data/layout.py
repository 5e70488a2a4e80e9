"""Find the parts of a table: its title, its header and its class."""

import re
from pathlib import Path
from statistics import mode

import pandas as pd

from melonnet.data import columns
from melonnet.data.cells import Rows, read_cells
from melonnet.language import _

CLASS_NAME = r"(?i)(\b|_)(class|label|target|outcome|diagnosis|species)\b|^y$|类别|标签"


def read(file: Path, header: int | None) -> tuple[pd.DataFrame, str, bool, list[str]]:
    """The named columns, their decimal mark, whether they had a header, and notes."""
    rows, separator, source = read_cells(file)
    if len(rows) < 3:
        raise ValueError(_("the table is empty, or has too few rows to learn from."))
    start = header if type(header) is int else _below_title(rows, separator)
    if start not in rows:
        raise ValueError(_("header must be yes, no or a row's number, from 1."))
    table = _rectangle({n: row for n, row in rows.items() if n >= start}, separator)
    if table.shape[1] < 2:
        raise ValueError(_("found only one column. Separate the cells with commas."))
    headed = start == 0 or (_has_header(table) if header is None else bool(header))
    names = table.iloc[0].tolist() if headed else [""] * table.shape[1]
    names = [name or f"column {i}" for i, name in enumerate(names)]
    names = [f"{n} ({i})" if names.count(n) > 1 else n for i, n in enumerate(names)]
    table = table.iloc[int(headed) :].set_axis(names, axis=1)
    note = _("Header: row {row}") if headed else _("No header: data from row {row}")
    decimal = columns.decimal_mark(table, separator)
    notes = [source, note.format(row=start)]
    return table.apply(columns.with_gaps), decimal, headed, notes


def _below_title(rows: Rows, separator: str) -> int:
    """A title has too few or too many cells, and most of them are not numbers."""
    filled = {number: sum(map(bool, row)) for number, row in rows.items()}
    fewest = mode(reversed(filled.values())) / 2
    most = (mode if separator else max)(map(len, reversed(rows.values()))) + 1
    return next(
        number
        for number, count in filled.items()
        if fewest < count <= most
        or [*map(columns.unit, rows[number])].count("") > count / 2
    )


def _rectangle(rows: Rows, separator: str) -> pd.DataFrame:
    top, width = next(iter(rows.values())), mode(map(len, reversed(rows.values())))
    if (
        separator
        and len(top) == width - 1
        and any(r[width - 1 :] > [""] for r in rows.values())
    ):
        top.insert(0, "")  # R writes no heading above the row names
    width = max(width, len(top))
    for number, row in rows.items():
        if any(row[width:]) or (separator == " " and len(row) < width):
            message = _("row {row} has more or fewer cells than the others.")
            raise ValueError(message.format(row=number))
        row[width:] = [""] * (width - len(row))
    table = pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)
    return table.loc[:, (table != "").any()]


def _has_header(table: pd.DataFrame) -> bool:
    """Let each column say whether its first cell is unlike those below it."""
    top = table.iloc[0].tolist()
    named = [cell for cell in top[:-1] if cell]
    if len(named) > 2 and named == [str(i) for i in range(len(named))]:
        return True  # pandas' default names
    votes = [_is_heading(columns.with_gaps(table[c].head(300))) for c in table]
    unlike, like = votes.count(True), votes.count(False)
    if unlike > 0 and unlike >= 2 * like:
        return True
    if like >= 2 * unlike and not votes[-1]:
        return False
    message = _("is row {row} the header? Set header to yes or no.")
    raise ValueError(message.format(row=table.index[0]))


def _is_heading(column: pd.Series) -> bool | None:
    top, below = column.iloc[0], column.iloc[1:].dropna()
    if pd.isna(top) or below.empty:
        return None
    if columns.fold(top) in set(below.map(columns.fold)):
        return False
    if not columns.is_numeric(below):
        return None if columns.is_varied(below) else True
    if columns.unit(top) is None:
        return True
    values = pd.to_numeric(column, errors="coerce")
    others = values.iloc[1:]  # a number far from these may be a year or a wavelength
    far = abs(values.iloc[0] - others.mean()) > 3 * (others.max() - others.min())
    return None if far else False


def guess_class(table: pd.DataFrame, headed: bool) -> str:
    """The last column, unless it cannot be the class or another is as likely."""
    names = [name for name in table if table[name].notna().any()]

    def likelihood(name: str) -> tuple[bool, bool, int]:
        """Named as a class, unlike the columns beside it, and with few values."""
        values, i = set(table[name].dropna()), names.index(name)
        beside = [set(table[n]) for n in names[max(i - 1, 0) : i + 2] if n != name]
        alike = any(len(values & other) > len(values | other) / 2 for other in beside)
        return bool(re.search(CLASS_NAME, name)), not alike, -len(values)

    *others, last = names
    inputs = (n for n in others if not columns.is_id(table[n]))
    first = next((n for n in inputs if not columns.is_text(table[n])), None)
    rivals = [n for n in others if n == first or re.search(CLASS_NAME, n)]
    rivals = [n for n in rivals if columns.can_be_class(table[n])]
    rival = max(rivals, key=likelihood, default=None)
    if not columns.can_be_class(table[last]):
        message = _(
            "the last column, {last!r}, holds measurements, names or only one class. "
            "Name the class column as target, such as target={rival!r}."
        )
        raise ValueError(message.format(last=last, rival=rival or 0))
    if rival and (likelihood(rival), True) > (likelihood(last), headed):
        message = _("the class could be {rival!r} or {last!r}. Name one as target.")
        raise ValueError(message.format(rival=rival, last=last))
    return last
