"""Turn a user's classification table into inputs and classes."""

import os
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from melonnet.data import columns, layout
from melonnet.data.files import reading
from melonnet.language import _

Names = str | int | Iterable[str | int]
Notes = dict[str, list[str]]  # each line of the summary, and the {names} for it


def load_table(
    path: str | os.PathLike[str],
    target: str | int | None = None,
    *,
    drop: Names = (),
    keep: Names = (),
    missing: str = "fill",
    header: bool | int | None = None,
) -> Bunch:
    """Read a CSV, text, xlsx or ARFF table with one example in each row.

    `target`, `drop` and `keep` take column names or 0-based numbers. `missing` is
    "fill", "drop" or "refuse". `header` is True, False or the header's row number.
    The result has `data` (unscaled, one-hot), `target` (0 to k − 1) and a `summary`
    of every guess; see docs/own-data.md. A table in doubt raises ValueError.
    """
    notes: Notes = defaultdict(list)
    with reading(path) as file:
        if missing not in ("fill", "drop", "refuse"):
            raise ValueError(_("missing must be 'fill', 'drop' or 'refuse'."))
        table, decimal, headed, how = layout.read(file, header)
        dropped, kept = _select(table, drop), _select(table, keep)
        if target in (None, ""):
            target = layout.guess_class(table.drop(columns=dropped), headed)
        label = _find(table, target)
        table = _without_gaps(table, [label], missing, notes)
        used, ids = _choose_inputs(table.drop(columns=label), dropped, kept, notes)
        table = _without_gaps(table, used * (missing != "fill"), missing, notes)
        classes = _classes(_merged(table[label], kept, notes))
        inputs = [_input(table[name], decimal, kept, notes) for name in used]
        unfilled = _one_hot(inputs)

    size = _("{file}: {rows:,} rows, {inputs:,} inputs")
    size = size if unfilled.shape[1] > 1 else _("{file}: {rows:,} rows, 1 input")
    counts = [f"{name} ({n:,})" for name, n in classes.value_counts(sort=False).items()]
    summary = [
        size.format(file=file.name, rows=len(table), inputs=unfilled.shape[1]),
        *how,
        *(line.format(names=", ".join(names)) for line, names in notes.items()),
        _("Classes in {name}: {counts}").format(name=label, counts=", ".join(counts)),
    ]
    return Bunch(
        data=unfilled.fillna(unfilled.median()).to_numpy(float, copy=True),
        unfilled=unfilled.to_numpy(float, copy=True),
        target=classes.cat.codes.to_numpy(int),
        feature_names=list(unfilled),
        target_names=list(classes.cat.categories),
        target_column=label,
        ids=table[ids].fillna("?").tolist() if ids else None,
        first_rows=pd.concat([c.head() for c in [*inputs, classes]], axis=1),
        summary="\n".join(summary),
    )


def _find(table: pd.DataFrame, wanted: object) -> str:
    """The column of this name or number. A string is a name first."""
    names, text = list(table), " ".join(str(wanted).split())
    by_number = [
        n for i, n in enumerate(names) if text in (str(i), str(i - len(names)))
    ]
    by_name = [n for n in names if n == text]
    by_name += [n for n in names if columns.fold(n) == columns.fold(text)]
    found = by_name + by_number if isinstance(wanted, str) else by_number + by_name
    if not found:
        message = _("there is no column {name!r}. Columns 0 to {last} are: {names}")
        listed = textwrap.shorten(", ".join(names), 600)
        raise ValueError(message.format(name=wanted, last=len(names) - 1, names=listed))
    return found[0]


def _select(table: pd.DataFrame, names: Names) -> list[str]:
    if isinstance(names, str):
        names = [names] if names in table else re.findall(r"[^,，\s][^,，]*", names)
    return [
        _find(table, n) for n in (names if isinstance(names, Iterable) else [names])
    ]


def _without_gaps(
    table: pd.DataFrame, names: list[str], missing: str, notes: Notes
) -> pd.DataFrame:
    for name in names:
        if (gaps := table[name].isna()).any():
            problem = _("the value is missing. Fill it in, or set missing to 'fill'.")
            columns.refuse(table[name], gaps & (missing == "refuse"), problem)
            line = _("Rows left out for a missing value: {names}")
            notes[line].append(f"{name} ({gaps.sum():,})")
            table = table[~gaps]
    return table


def _choose_inputs(
    table: pd.DataFrame, dropped: list[str], kept: list[str], notes: Notes
) -> tuple[list[str], str | None]:
    """The columns to learn from, and the one that best identifies a row."""
    used, ids, texts = [], [], []
    for name, column in table.items():
        if name in dropped or column.isna().all():
            notes[_("Left out, as asked or empty: {names}")].append(name)
        elif name not in kept and columns.is_id(column):
            notes[_("Left out, as ids: {names}")].append(name)
            ids.append(name)
        elif name not in kept and columns.is_text(column):
            notes[_("Left out, as names or free text: {names}")].append(name)
            texts.append(name)
        else:
            used.append(name)
    if not used:
        raise ValueError(_("no column is left as an input. Name one in keep."))
    return used, next(iter(ids), None)


def _merged(column: pd.Series, kept: list[str], notes: Notes) -> pd.Series:
    merged = {} if column.name in kept else columns.spellings(column)
    for rare, usual in merged.items():
        notes[_("Spellings merged: {names}")].append(
            f"{column.name} ({rare} → {usual})"
        )
    return column.replace(merged)


def _input(column: pd.Series, decimal: str, kept: list[str], notes: Notes) -> pd.Series:
    """The column as floats or as categories."""
    if columns.is_numeric(column):
        values, unit = columns.numbers(column, decimal)
        notes[_("Numbers: {names}")].append(column.name + f" ({unit})" * bool(unit))
        filled = _("Missing numbers filled with the median: {names}")
    else:
        values = _merged(column, kept, notes).fillna("?").astype("category")
        notes[_("Categories, one-hot: {names}")].append(column.name)
        filled = _("Missing categories filled with '?': {names}")
    if gaps := column.isna().sum():
        notes[filled].append(f"{column.name} ({gaps:,})")
    return values


def _one_hot(inputs: list[pd.Series]) -> pd.DataFrame:
    if sum(c.nunique() if c.dtype == "category" else 1 for c in inputs) > 1_000:
        raise ValueError(_("the table is over the limit of 1,000 inputs."))
    parts = [pd.get_dummies(c.to_frame(), prefix_sep="=") for c in inputs]
    return pd.concat(parts, axis=1)


def _classes(column: pd.Series) -> pd.Series:
    if not columns.can_be_class(column):
        message = _(
            "the target, {name!r}, holds measurements, names or only one class."
        )
        raise ValueError(message.format(name=column.name))
    values = columns.plain_numbers(column)
    whole = np.isfinite(values).all()
    classes = (values.astype(int) if whole else column).astype("category")
    problem = _("no other row has the class {value}. Correct it, or delete the row.")
    columns.refuse(column, ~classes.duplicated(keep=False), problem)
    return classes.cat.rename_categories(str)
