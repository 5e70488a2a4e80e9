"""Turn a user's classification table into inputs and classes."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from melonnet.data import columns
from melonnet.data.grid import MAX_COLUMNS, read_grid

HOW_TO_NAME = (
    "Give the class column's name or 0-based number as target, "
    "such as target=0 or -p target 0 for the first."
)


def load_table(path: str | os.PathLike[str], target: str | int | None = None) -> Bunch:
    """Read a CSV, TSV, text or xlsx table with one example in each row.

    `target` is the class column's name or 0-based number; the default is the last.
    The result has `data` (float64, unscaled, categories one-hot), `target`
    (0 to k − 1), `feature_names`, `target_names` and a printable `summary`.
    A table that cannot be read with confidence raises ValueError.
    """
    file = Path(path).expanduser()
    try:
        return _load(file, target)
    except OSError as error:
        raise ValueError(f"{file.name}: {error.strerror}.") from error
    except ValueError as error:
        raise ValueError(f"{file.name}: {error}") from None


def _load(file: Path, target: str | int | None) -> Bunch:
    grid, separator = read_grid(file)
    table, notes = _find_table(grid)
    decimal = _decimal_mark(table, separator)
    label = _find_target(list(table.columns), target)
    which = "the last column" if label == table.columns[-1] else "the target"
    codes, classes = _classes(table[label], decimal, f"{which}, {label!r},")

    inputs: list[pd.Series] = []
    used: dict[str, list[str]] = {"Numbers": [], "Categories, one-hot": []}
    for name, column in table.drop(columns=label).items():
        if columns.is_row_number(column, first=name == table.columns[0]):
            notes.append(f"Left out: {name} (a row number or id can leak the class)")
            continue
        columns.require_complete(column)
        if columns.is_numeric(column):
            inputs.append(columns.numbers(column, decimal))
            used["Numbers"].append(name)
        else:
            inputs += _one_hot(column)
            used["Categories, one-hot"].append(name)
        if len(inputs) > MAX_COLUMNS:
            raise ValueError(
                f"one-hot coding passes the limit of {MAX_COLUMNS:,} inputs."
            )
    if not inputs:
        raise ValueError("there are no inputs, only the class and row numbers.")

    counts = zip(classes, np.bincount(codes), strict=True)
    sheet = "" if separator else " (first sheet)"
    summary = [
        f"{file.name}{sheet}: {len(table):,} rows, {len(inputs)} input"
        + "s" * (len(inputs) > 1),
        *(f"{kind}: {_listed(names)}" for kind, names in used.items() if names),
        *notes,
        f"Classes in {label}: " + ", ".join(f"{name} ({n:,})" for name, n in counts),
    ]
    return Bunch(
        data=np.column_stack(inputs).astype(np.float64),
        target=codes,
        feature_names=[column.name for column in inputs],
        target_names=classes,
        summary="\n".join(summary),
    )


def _listed(names: list[str], most: int = 12) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _find_table(grid: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Take off any title and the header. Return the named columns and what was done."""
    filled = (grid != "").sum(axis=1)
    width = filled.mode().max()
    if width < 2:
        raise ValueError(
            "found only one column. Separate the cells with commas, semicolons, tabs "
            "or spaces. In xlsx, put the table on the first sheet."
        )
    start = next(  # a title has too few or too many cells, and most are not numbers
        row
        for row, count in filled.items()
        if width / 2 < count <= width + 1
        or sum(map(columns.is_number_like, grid.loc[row])) > count / 2
    )
    notes = [f"Skipped: the title above row {start}"] if start > grid.index[0] else []
    grid = grid.loc[start:]
    grid = grid.loc[:, (grid != "").any()]
    if len(grid) < 3:
        raise ValueError("the table has too few rows to learn from.")

    names = [""] * grid.shape[1]
    if _has_header(grid):
        names, grid = grid.iloc[0].tolist(), grid.iloc[1:]
    else:
        notes.append(f"No header: row {start} is data")
    stray = grid.iloc[:, -1] != ""
    if not names[-1] and 0 < stray.mean() < 0.5:
        raise ValueError(
            f"row {stray.idxmax()} has more cells than the others. "
            "Look for a stray separator, or put quotes round a value that holds one."
        )
    names = [name or f"column {i}" for i, name in enumerate(names)]
    names = [f"{n} ({i})" if names.count(n) > 1 else n for i, n in enumerate(names)]
    return grid.set_axis(names, axis=1), notes


def _has_header(grid: pd.DataFrame) -> bool:
    """Let each column vote on whether its first cell is unlike those below it."""
    top = grid.iloc[0].tolist()
    named = [cell for cell in top[:-1] if cell]
    if len(named) > 2 and named == [str(i) for i in range(len(named))]:
        return True  # pandas' default names
    votes = 0
    for cell, (_, below) in zip(top, grid.iloc[1:500].items(), strict=True):
        if not cell:
            continue
        if columns.is_numeric(below):
            votes += -1 if columns.is_number_like(cell) else 1
        elif columns.fold(cell) in set(below.map(columns.fold)):
            votes -= 1
        elif not columns.is_varied(below):
            votes += 1
    if votes == 0 and any(map(columns.is_number_like, top)):
        raise ValueError(
            f"cannot tell whether row {grid.index[0]} ({_listed(top)}) is the header. "
            "Start the table with a row of column names that are not numbers."
        )
    return votes >= 0


def _decimal_mark(table: pd.DataFrame, separator: str) -> str:
    """A comma if most fractions have one, unless they could all be thousands."""
    cells = "\n".join(table.to_numpy().ravel())
    commas = re.findall(r"^[-+−]?(\d*,\d+)(?:[eE][-+]?\d+)?$", cells, re.MULTILINE)
    points = re.findall(r"^[-+−]?\d*\.\d+$", cells, re.MULTILINE)
    thousands = all(re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell) for cell in commas)
    certain = separator == ";" or not thousands
    return "," if certain and len(commas) > len(points) else "."


def _find_target(names: list[str], target: str | int | None) -> str:
    wanted = "" if target is None else " ".join(str(target).split())
    if not wanted:
        return names[-1]
    by_number = [
        n for i, n in enumerate(names) if wanted in (str(i), str(i - len(names)))
    ]
    exact = [name for name in names if name == wanted]
    by_name = exact or [
        name for name in names if columns.fold(name) == columns.fold(wanted)
    ]
    found = (
        (by_name or by_number) if isinstance(target, str) else (by_number or by_name)
    )
    if len(found) != 1:
        raise ValueError(
            f"there is no column {target!r}. The columns, numbered 0 to "
            f"{len(names) - 1}, are {_listed(names, 40)}."
        )
    return found[0]


def _classes(
    column: pd.Series, decimal: str, called: str
) -> tuple[np.ndarray, list[str]]:
    columns.require_complete(column)
    if columns.is_numeric(column):
        values = columns.numbers(column, decimal)
        if columns.is_varied(values) or (values % 1 != 0).any():
            raise ValueError(
                f"{called} holds measurements such as "
                f"{column.iloc[0]}, not classes. {HOW_TO_NAME}"
            )
        codes, levels = pd.factorize(values, sort=True)
        classes = [str(int(level)) for level in levels]
    else:
        if columns.is_varied(column.map(columns.fold)):
            raise ValueError(
                f"{called} has {column.nunique():,} different values, "
                f"too many to be classes. {HOW_TO_NAME}"
            )
        codes, classes = columns.categories(column)
    if len(classes) == 1:
        raise ValueError(
            f"{called} has only one class, {classes[0]!r}, "
            f"and at least two are needed. {HOW_TO_NAME}"
        )
    alone = pd.Series(np.bincount(codes)[codes] == 1, index=column.index)
    if alone.any():
        problem = (
            "no other row has the class {}. Correct it, add more or delete the row."
        )
        columns.refuse(column, alone, problem)
    return codes, classes


def _one_hot(column: pd.Series) -> list[pd.Series]:
    if columns.is_varied(column.map(columns.fold)):
        raise ValueError(
            f"column {column.name!r} looks like free text: it has "
            f"{column.nunique():,} different values, such as {column.iloc[0][:40]!r}. "
            "Delete it, or turn it into plain numbers or a few categories."
        )
    codes, levels = columns.categories(column)
    return [
        pd.Series(codes == code, name=f"{column.name}={level}")
        for code, level in enumerate(levels)
    ]
