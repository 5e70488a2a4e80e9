"""The words of a notebook's tables and buttons, which are looked up when shown.

They stay English in the code, where they are also keys and labels in figures.
"""

import ast
import html
from collections.abc import Iterator, Sequence

from nbformat import NotebookNode

from melonnet.language.code import template
from melonnet.language.filled import PLACE, pattern
from melonnet.language.prose import has_words
from melonnet.study.tables import TABLE_CELL
from melonnet.workbook.document import tags


def labels(notebook: NotebookNode, known: Sequence[str]) -> Iterator[str]:
    """`known` are the library's messages, some of which a table may show."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    nodes = [node for cell in cells for node in ast.walk(ast.parse(cell.source))]
    filled = [template(node) for node in nodes if isinstance(node, ast.JoinedStr)]
    templates = [text for text in [*known, *filled] if _is_wordy(text)]
    for cell in cells:
        for text in filter(has_words, _in_stored_tables(cell)):
            fitting = (t for t in templates if pattern(t).fullmatch(text))
            yield max(fitting, key=lambda t: len(PLACE.sub("", t)), default=text)
        if "own-data" in tags(cell) and "show_table" in cell.source:  # none is stored
            groups = [_texts(node) for node in ast.walk(ast.parse(cell.source))]
            yield from (text for group in groups for text in group if _is_wordy(text))
    for node in nodes:
        match node:
            case ast.keyword(
                value=ast.Tuple(elts=[_, _, ast.Constant(value=str(start))])
            ):
                groups = [texts for texts in map(_texts, nodes) if start in texts]
                yield from (t for group in groups for t in group if _is_wordy(t))


def _is_wordy(text: str) -> bool:
    return has_words(PLACE.sub("", text))


def _in_stored_tables(cell: NotebookNode) -> Iterator[str]:
    for output in cell.outputs:
        found = TABLE_CELL.findall(output.get("data", {}).get("text/html", ""))
        yield from (html.unescape(text) for _tag, text in found)


def _texts(node: ast.AST) -> list[str]:
    """The strings of a list or a tuple, or the keys of a dict."""
    items = getattr(node, "elts", None) or getattr(node, "keys", [])
    return [
        template(item)
        for item in items
        if isinstance(item, ast.JoinedStr) or isinstance(getattr(item, "value", 0), str)
    ]
