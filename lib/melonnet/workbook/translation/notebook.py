"""Put a notebook's cells and stored outputs into the language in use."""

import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.v4 import new_output

from melonnet.language import _, current_language
from melonnet.language.code import translate_code
from melonnet.language.filled import translate_filled
from melonnet.language.prose import translate_prose
from melonnet.study.captions import captions, plain_figure
from melonnet.study.practice.cells import answers_bundle, hints_bundle
from melonnet.study.tables import translate_table
from melonnet.workbook.document import about, tags

# The English notebooks have a Chinese title and short answer of their own.
_ENGLISH_TITLE = re.compile(r"^(# [\d.]+ ).* · ")
_ENGLISH_ANSWER = re.compile(r"(?<=</summary>\n\n).*### 中文简答\s*(.*)", re.DOTALL)
_LINE = re.compile(r"^([✓✗?○] )?(.+)$", re.MULTILINE)
_HELP = re.compile(r'(answers|hints)\("(.+)"\)')
_IMPORT = "from melonnet.language import use_language"


def translate(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = list(_outputs(cell))
    translate_cells(notebook)
    _carry_language(notebook)


def translate_cells(notebook: NotebookNode) -> None:
    if summary := about(notebook).get("summary"):
        about(notebook).summary = _(summary)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = translate_code(cell.source)
        elif "task" in tags(cell) and _ENGLISH_TITLE.match(cell.source):
            title, line_break, rest = cell.source.partition("\n")
            title = _ENGLISH_TITLE.sub(r"\1", title)
            cell.source = title + line_break + translate_prose(rest)
        elif "short-answer" in tags(cell) and (
            m := _ENGLISH_ANSWER.search(cell.source)
        ):
            cell.source = translate_prose(cell.source[: m.start()]) + m[1]
        else:
            cell.source = translate_prose(cell.source)


def _carry_language(notebook: NotebookNode) -> None:
    """Have the notebook itself choose its language, whichever program runs it."""
    call = f'use_language("{current_language()}")'
    for setup in [cell for cell in notebook.cells if "setup" in tags(cell)][:1]:
        setup.source = f"{_IMPORT}\n\n{call}\n\n{setup.source}"


def _outputs(cell: NotebookNode) -> Iterator[NotebookNode]:
    """What a cell showed in English, reworded, with its numbers and its pictures."""
    for output in cell.outputs:
        data = output.get("data", {})
        yield output
        if "text" in output:
            output.text = _lines(output.text)
        elif "text/markdown" in data and (helped := _HELP.match(cell.source)):
            bundle = answers_bundle if helped[1] == "answers" else hints_bundle
            output.data = bundle(helped[2])
        elif (picture := output.get("metadata", {}).get("image/png", {})).get("alt"):
            picture.alt = translate_filled(picture.alt)
            data["text/plain"] = plain_figure(picture.alt)
            yield from (new_output("display_data", **c) for c in captions(picture.alt))
        elif "<table" in data.get("text/html", ""):
            output.data = translate_table(data["text/html"])
        elif is_listing(output):
            code = translate_code(english := data["text/plain"])
            output.data = {k: text.replace(english, code) for k, text in data.items()}
        elif "text/plain" in data:
            data["text/plain"] = _lines(data["text/plain"])


def is_listing(output: NotebookNode) -> bool:
    """Whether an output shows some of the library's code."""
    return output.get("data", {}).get("text/markdown", "").startswith("```python")


def _lines(text: str) -> str:
    return _LINE.sub(lambda m: (m[1] or "") + translate_filled(m[2]), text)
