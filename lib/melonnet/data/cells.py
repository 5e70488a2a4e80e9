"""Read the cells of a text, xlsx or ARFF file, and find the table among them."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from statistics import mode

import arff
import charset_normalizer
import openpyxl
import pandas as pd

from melonnet.data import columns
from melonnet.language import _

# Not Big5, which a GBK file with only a few Chinese words is often taken for.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "gb18030", "cp1252"]
SEPARATORS = "\t;,，| "  # in order of preference
Rows = dict[int, list[str]]  # by the row number that an editor shows


def read_cells(path: Path) -> tuple[Rows, str, str]:
    """The rows that are not empty, their separator if any, and how they were read."""
    if path.stat().st_size > 20e6:
        raise ValueError(_("the file is over the limit of 20 MB."))
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        with closing(openpyxl.load_workbook(path, True, data_only=True)) as book:
            sheet = next(s for s in book.worksheets if s.sheet_state == "visible")
            sheet.reset_dimensions()  # some programs store a wrong size
            note = _("Sheet: {name}").format(name=sheet.title)
            return _collect(enumerate(sheet.values, start=1)), "", note
    # Tables are mostly punctuation, which the default threshold takes for noise.
    matches = charset_normalizer.from_path(path, threshold=1, cp_isolation=ENCODINGS)
    # The best match, but bytes are hardly ever valid UTF-8 by accident.
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None or "\0" in str(best):
        raise ValueError(_("this is not a text table. Save it as CSV UTF-8 or xlsx."))
    note = _("Encoding: {name}").format(name=best.encoding.upper().replace("_", "-"))
    with path.open(encoding=best.encoding.replace("utf_8", "utf_8_sig")) as file:
        if path.suffix.lower() == ".arff":  # its header becomes row 0
            content = arff.load(map(str.expandtabs, file), return_type=arff.DENSE_GEN)
            names = [name for name, kind in content["attributes"]]
            return _collect(enumerate(chain([names], content["data"]))), "", note
        sample = [line[:50_000] for line in file.readlines(100_000) if line.strip()]
        separator = max(SEPARATORS, key=partial(_agreement, sample[:200]))
        file.seek(0)
        lines = iter(partial(file.readline, 1_000_000), "")  # bounds a row's memory
        return _collect(_numbered(lines, separator)), separator, note


def _collect(source: Iterable[tuple[int, Iterable]]) -> Rows:
    """Tidy the rows as they come, and stop as soon as there are too many cells."""
    tidy = lru_cache(50_000)(lambda text: " ".join(text.split()))  # shares equal cells
    rows, widest = {}, 0
    for number, values in source:
        row = ["" if value is None else tidy(str(value)) for value in values]
        if any(row):  # 1,100 cells leave room for the class, ids and names
            rows[number], widest = row[:1_100], max(widest, len(row[:1_100]))
        if len(rows) > 50_010 or any(row[1_100:]) or len(rows) * widest > 10.1e6:
            raise ValueError(_("the limit is 50,000 rows, 1,000 inputs or 1e7 cells."))
    return rows


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _agreement(lines: list[str], separator: str) -> int:
    """How many lines the separator splits into the same number of cells."""
    widths = [len(next(_split([line], separator))) for line in lines]
    return max(map(widths.count, set(widths) - {0, 1}), default=0)


def _numbered(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, start, end = _split(chain(lines, ["\0"]), separator), 1, 1
    with suppress(csv.Error):
        for row in reader:
            if row == ["\0"]:  # the end was reached outside any quotes
                return
            yield end, row
            start, end = end, reader.line_num + 1  # type: ignore[attr-defined]
    message = _("a quote that opens in row {row} or the next one is never closed.")
    raise ValueError(message.format(row=start))


def find_table(rows: Rows, separator: str, header: int | None) -> tuple:
    """The named columns below any title, whether they had a header, and a note."""
    if len(rows) < 3 or max(map(len, rows.values())) < 2:
        raise ValueError(_("the file or its first sheet has too few rows or columns."))
    filled = {number: sum(map(bool, row)) for number, row in rows.items()}
    fewest = mode(reversed(filled.values())) / 2
    most = (mode if separator else max)(map(len, reversed(rows.values()))) + 1
    starts = (  # a title has too few or too many cells, and most are not numbers
        number
        for number, n in filled.items()
        if fewest < n <= most or [*map(columns.unit, rows[number])].count("") > n / 2
    )
    start = next(starts) if header is None or isinstance(header, bool) else header
    if start not in rows:
        raise ValueError(_("header must be True, False or a row's number, from 1."))
    table = _rectangle({n: row for n, row in rows.items() if n >= start}, separator)
    headed = bool(_has_header(table) if header is None else header)
    names = [cell * headed or f"column {i}" for i, cell in enumerate(table.iloc[0])]
    table.columns = [n + f" ({i})" * (names.count(n) > 1) for i, n in enumerate(names)]
    note = _("Header: row {row}") if headed else _("No header: row {row} is data")
    note = note.format(row=start) if start else ""  # ARFF's header is in no row
    return table[int(headed) :].apply(columns.with_gaps), headed, note


def _rectangle(rows: Rows, separator: str) -> pd.DataFrame:
    ends = [max(i for i, c in enumerate(row, 1) if c) for row in rows.values()]
    width = max(ends[0], mode(reversed(ends)))
    if separator and len(top := rows[min(rows)]) == width - 1:
        top.insert(0, "")  # R writes no heading above the row names
    for number, row in rows.items():
        if any(row[width:]) or (separator and width / 2 < len(row) < width):
            message = _("row {row} has more or fewer cells than the others.")
            raise ValueError(message.format(row=number))
        row[width:] = [""] * (width - len(row))
    table = pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)
    return table.loc[:, (table != "").any()]


def _has_header(table: pd.DataFrame) -> bool:
    """A heading is a word above numbers or categories, and never comes again."""
    named = [cell for cell in table.iloc[0, :-1] if cell]
    if table.index[0] == 0 or named == [str(i) for i in range(max(3, len(named)))]:
        return True  # ARFF, or pandas' default names
    votes = []
    for column in (columns.with_gaps(table[c].head(500)) for c in table):
        top, below = column.iloc[0], column.iloc[1:].dropna()
        if pd.isna(top) or columns.fold(top) in set(below.map(columns.fold)):
            votes.append(-1 if pd.notna(top) else 0)
        elif columns.is_numeric(below):
            votes.append(columns.unit(top) is None)
        else:
            votes.append(not columns.is_varied(below))
    says_yes = 1 in votes and votes.count(1) >= 2 * votes.count(-1)
    if not says_yes and (votes.count(-1) < 2 * votes.count(1) or votes[-1] == 1):
        message = _("is row {row} the header? Set header to True or False.")
        raise ValueError(message.format(row=table.index[0]))
    return says_yes
