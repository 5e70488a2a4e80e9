"""Read the cells of a text, xlsx or ARFF file, before any meaning is given to them."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import arff
import charset_normalizer
import openpyxl

from melonnet.language import _

MAX_MEGABYTES, MAX_ROWS, MAX_COLUMNS = 20, 50_000, 1_100
# Not Big5, which a GBK file with only a few Chinese words is often taken for.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "gb18030", "cp1252"]
SEPARATORS = "\t;,，| "  # in order of preference
Rows = dict[int, list[str]]  # by the row number that an editor shows


def read_cells(path: Path) -> tuple[Rows, str, str]:
    """The rows that are not empty, their separator if any, and how they were read."""
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise ValueError(_("the file is over the limit of 20 MB."))
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _read_sheet(path)
    # Tables are mostly punctuation, which the default threshold takes for noise.
    matches = charset_normalizer.from_path(path, threshold=1, cp_isolation=ENCODINGS)
    # The best match, but bytes are hardly ever valid UTF-8 by accident.
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None or "\0" in str(best):
        raise ValueError(_("this is not a text table. Save it as CSV UTF-8 or xlsx."))
    note = _("Encoding: {name}").format(name=best.encoding.upper().replace("_", "-"))
    with path.open(encoding=best.encoding.replace("utf_8", "utf_8_sig")) as file:
        if path.suffix.lower() == ".arff":
            return _collect(enumerate(_arff_rows(file))), "", note
        lines = iter(partial(file.readline, 1_000_000), "")  # bounds a row's memory
        sample = [line[:50_000] for line in islice(filter(str.strip, lines), 200)]
        separator = max(SEPARATORS, key=partial(_agreement, sample))
        file.seek(0)
        lines = iter(partial(file.readline, 1_000_000), "")
        return _collect(_split(lines, separator)), separator, note


def _collect(source: Iterable[tuple[int, Iterable]]) -> Rows:
    """Tidy the rows as they come, and stop as soon as there are too many cells."""
    tidy = lru_cache(50_000)(lambda text: " ".join(text.split()))  # shares equal cells
    rows: Rows = {}
    for number, values in source:
        row = ["" if value is None else tidy(str(value)) for value in values]
        if any(row):
            rows[number] = row[:MAX_COLUMNS]
        if len(rows) > MAX_ROWS + 10:  # a title and a header are free
            raise ValueError(_("the table is over the limit of 50,000 rows."))
        if any(row[MAX_COLUMNS:]):
            raise ValueError(_("the table is over the limit of 1,000 inputs."))
    return rows


def _read_sheet(path: Path) -> tuple[Rows, str, str]:
    try:
        with closing(openpyxl.load_workbook(path, True, data_only=True)) as book:
            sheet = next(s for s in book.worksheets if s.sheet_state == "visible")
            sheet.reset_dimensions()  # some programs store a wrong size
            rows = _collect(enumerate(sheet.values, start=1))
    except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl code
        raise ValueError(_("cannot read the xlsx: {why}").format(why=error)) from None
    return rows, "", _("Sheet: {name}").format(name=sheet.title)


def _arff_rows(file: Iterable[str]) -> Iterator[list]:
    try:
        content = arff.load(map(str.expandtabs, file), return_type=arff.DENSE_GEN)
        yield [name for name, kind in content["attributes"]]
        yield from content["data"]
    except arff.ArffException as error:
        raise ValueError(_("cannot read the ARFF: {why}").format(why=error)) from None


def _agreement(lines: list[str], separator: str) -> int:
    """How many lines the separator splits into the same number of cells."""
    widths = Counter(len(next(_split([line], separator))[1]) for line in lines)
    return max((n for width, n in widths.items() if width > 1), default=0)


def _split(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for row in reader:
            yield start, row
            start = reader.line_num + 1
    except csv.Error:
        message = _("row {row} has an unclosed quote or a huge cell.")
        raise ValueError(message.format(row=start)) from None
