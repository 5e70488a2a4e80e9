"""Read a text or xlsx file as a grid of strings, before any meaning is given to it."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import charset_normalizer
import pandas as pd

MAX_MEGABYTES = 20
MAX_ROWS = 50_000
MAX_COLUMNS = 1_000
# Not Big5, which a GBK file with only a few Chinese words is often taken for.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "gb18030", "cp1252"]
SEPARATORS = "\t;,，| "  # in order of preference


def read_grid(path: Path) -> tuple[pd.DataFrame, str]:
    """Return the cells and the separator between them ("" for a spreadsheet).

    Empty rows and columns are gone. The index is the row number that an editor shows.
    """
    if not path.is_file():
        raise ValueError(f"there is no such file in {path.resolve().parent}.")
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise ValueError(f"the file is over the limit of {MAX_MEGABYTES} MB.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        rows, separator = _sheet_rows(path), ""
    else:
        rows, separator = _text_rows(path)
    rows = {number: row for number, row in rows.items() if "".join(row).strip()}
    if not rows:
        raise ValueError("the file is empty." if separator else "sheet 1 is empty.")
    if len(rows) > MAX_ROWS + 1:  # the header is free
        raise ValueError(f"the table is over the limit of {MAX_ROWS:,} rows.")
    if (width := max(map(len, rows.values()))) > MAX_COLUMNS:
        raise ValueError(f"the table is over the limit of {MAX_COLUMNS:,} columns.")
    cells = [
        [" ".join(cell.split()) for cell in row] + [""] * (width - len(row))
        for row in rows.values()
    ]
    grid = pd.DataFrame(cells, index=list(rows), dtype=object)
    return grid.loc[:, (grid != "").any()], separator


def _sheet_rows(path: Path) -> dict[int, list[str]]:
    try:
        sheet = pd.read_excel(
            path, header=None, dtype=str, na_filter=False, engine="openpyxl"
        )
    except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl code
        raise ValueError(f"this is not a readable xlsx file ({error}).") from error
    return dict(enumerate(sheet.fillna("#N/A").to_numpy().tolist(), start=1))


def _text_rows(path: Path) -> tuple[dict[int, list[str]], str]:
    # Tables are mostly punctuation, which the default threshold takes for noise.
    matches = charset_normalizer.from_path(path, threshold=1, cp_isolation=ENCODINGS)
    # The best match, but bytes are hardly ever valid UTF-8 by accident.
    decoded = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise ValueError("this is not a text table. Save it as CSV (UTF-8) or xlsx.")
    text = re.sub(r"\r\n?", "\n", text)
    sample = list(islice(filter(str.strip, io.StringIO(text)), 200))

    def agreement(separator: str) -> int:
        """How many lines the separator splits into the same number of cells."""
        widths = Counter(len(_split([line[:50_000]], separator)[1]) for line in sample)
        return max((n for width, n in widths.items() if width > 1), default=0)

    separator = max(SEPARATORS, key=agreement)
    return _split(text.split("\n"), separator), separator


def _split(lines: list[str], separator: str) -> dict[int, list[str]]:
    """Map the line on which each row starts to the row's cells."""
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    rows, start = {}, 1
    try:
        for row in reader:
            rows[start], start = row, reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"row {start} has an unclosed quote or a huge cell."
        ) from error
    return rows
