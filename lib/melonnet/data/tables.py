"""Turn a user's classification table into inputs and classes."""

from collections import defaultdict
from collections.abc import Iterable
from textwrap import shorten

import pandas as pd
from sklearn.utils import Bunch

from melonnet.data import cells, columns
from melonnet.data.files import UsersPath, reading
from melonnet.language import _

Notes = dict[str, list[str]]  # each line of the summary, and the {names} for it


def load_table(
    path: UsersPath,
    target: str | int | None = None,
    *,
    drop: str | int | Iterable[str | int] = (),
    keep: str | int | Iterable[str | int] = (),
    missing: str = "fill",
    header: bool | int | None = None,
) -> Bunch:
    """Read a CSV, text, xlsx or ARFF table. A doubt about it raises ValueError.

    `target`, `drop` and `keep` take column names or 0-based numbers. `missing` is
    "fill", "drop" or "refuse". `header` is True, False or the header's row number.
    The result has `data`, `target` (0 to k − 1) and a `summary` of every guess.
    """
    notes: Notes = defaultdict(list)
    with reading(path) as file:
        if missing not in ("fill", "drop", "refuse"):
            raise ValueError(_("missing must be 'fill', 'drop' or 'refuse'."))
        rows, separator, source = cells.read_cells(file)
        table, headed, start = cells.find_table(rows, separator, header)
        dropped, kept = _select(table, drop), _select(table, keep)
        if target in (None, ""):
            target = columns.guess_class(table, dropped, headed)
        label, used = _find(table, target), list[str]()
        for name in table.columns.drop(label):
            why = "" if name in kept else columns.why_no_input(table[name])
            why = _("Left out, as asked: {names}") if name in dropped else why
            (notes[why] if why else used).append(name)
        if not used:
            raise ValueError(_("no column is left as an input. Name one in keep."))
        needed = [label] if missing == "fill" else [label, *used]
        classes = _classes(table[needed], kept, missing == "refuse", notes)
        table = table.loc[classes.index]
        decimal = columns.decimal_mark(table, separator)
        inputs = [_input(table[name], decimal, kept, notes) for name in used]
        if sum(c.nunique() if c.dtype == "category" else 1 for c in inputs) > 1_000:
            raise ValueError(_("the table is over the limit of 1,000 inputs."))

    parts = [pd.get_dummies(column.to_frame(), prefix_sep="=") for column in inputs]
    x, ids = pd.concat(parts, axis=1), notes.get(_("Left out, as ids: {names}"))
    size = _("{file}: {rows:,} rows, {inputs:,} inputs")
    size = size if x.shape[1] > 1 else _("{file}: {rows:,} rows, 1 input")
    lines = [size.format(file=file.name, rows=len(x), inputs=x.shape[1]), source, start]
    lines += [key.format(names=shorten(", ".join(notes[key]), 500)) for key in notes]
    counts = [f"{name} ({n:,})" for name, n in classes.value_counts(sort=False).items()]
    lines += [_("Classes in {name}: {n}").format(name=label, n=", ".join(counts))]
    return Bunch(
        data=x.fillna(x.median()).to_numpy(float, copy=True),
        unfilled=x.to_numpy(float, copy=True),
        target=classes.cat.codes.to_numpy(int),
        feature_names=list(x),
        target_names=list(classes.cat.categories),
        target_column=label,
        ids=table[ids[0]].fillna("?").tolist() if ids else None,
        frame=pd.concat([*inputs, classes], axis=1),
        summary="\n".join(filter(None, lines)),
    )


def _find(table: pd.DataFrame, wanted: object) -> str:
    """The column of this name or number. A string is a name first."""
    text, n = " ".join(str(wanted).split()), table.shape[1]
    by_number = [c for i, c in enumerate(table) if text in (str(i), str(i - n))]
    by_name = [c for c in table if columns.fold(c) == columns.fold(text)]
    found = by_name + by_number if isinstance(wanted, str) else by_number + by_name
    if not found:
        message = _("there is no column {name!r}. Columns 0 to {last} are: {names}")
        names = shorten(", ".join(table), 500)
        raise ValueError(message.format(name=wanted, last=n - 1, names=names))
    return text if wanted in found else found[0]


def _select(table: pd.DataFrame, names: object) -> list[str]:
    if not isinstance(names, Iterable) or isinstance(names, str):
        names = filter(None, map(str.strip, str(names).replace("，", ",").split(",")))
    return [_find(table, name) for name in names]


def _classes(table: pd.DataFrame, kept: list, strict: bool, notes: Notes) -> pd.Series:
    """The first column as classes, for the rows that have no gap and are not alone."""
    for name in table.columns[table.isna().any()]:
        gaps = table[name].isna()
        columns.refuse(table[name], gaps & strict, _("the value is missing."))
        notes[_("Rows left out for a gap: {names}")].append(f"{name} ({gaps.sum():,})")
    labels = _merged(table.dropna().iloc[:, 0], kept, notes)
    values = pd.to_numeric(labels, errors="coerce")
    classes = values.astype(int) if (values % 1 == 0).all() else labels
    alone = ~classes.duplicated(keep=False)
    if not columns.can_be_class(labels) or classes[~alone].nunique() < 2:
        message = _("the target, {name!r}, holds measurements, names or one class.")
        raise ValueError(message.format(name=labels.name))
    columns.refuse(labels, alone & strict, _("no other row has the class {value}."))
    for name in labels[alone]:
        notes[_("Rows left out, each alone in its class: {names}")].append(name)
    return classes[~alone].astype("category").cat.rename_categories(str)


def _merged(column: pd.Series, kept: list, notes: Notes) -> pd.Series:
    """Give each value its commonest spelling, unless no difference would be left."""
    spellings = column.value_counts().sort_index().sort_values(kind="stable").index
    usual = {columns.fold(cell): cell for cell in spellings}
    if column.name in kept or len(usual) == 1:
        return column
    merged = {cell: usual[columns.fold(cell)] for cell in spellings}
    for cell in spellings.difference([*usual.values()]):
        notes[_("Spellings merged: {names}")].append(f"{cell} → {merged[cell]}")
    return column.map(merged)


def _input(column: pd.Series, decimal: str, kept: list, notes: Notes) -> pd.Series:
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
