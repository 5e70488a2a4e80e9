"""Render every page, then write them all."""

import base64
import io
import re
import tempfile
from dataclasses import dataclass
from html import escape, unescape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from markupsafe import Markup
from nbconvert import TemplateExporter
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbformat import NotebookNode
from PIL import Image

from melonnet.workbook import catalog, document
from melonnet.workbook.handouts import cells, maths, prose

TEMPLATES = Path(__file__).with_name("templates")
SIGNATURE = b'<meta name="generator" content="melonnet">'
THUMBNAIL = (720, 400)


@dataclass
class Exercise:
    path: Path
    notebook: NotebookNode

    def __post_init__(self) -> None:
        self.number = catalog.number(self.path)
        title = document.title(self.notebook).removeprefix(self.number).strip()
        self.english, _, self.chinese = title.partition(" · ")
        self.summary = self.notebook.metadata.get("melonnet", {}).get("summary", "")
        self.file = f"{self.path.stem}.html"
        self.link = quote(self.file)

    def thumbnail(self) -> dict[str, str] | None:
        """A small copy of the first figure, or of the one tagged `thumbnail`."""
        ranked = sorted(
            self.notebook.cells, key=lambda c: "thumbnail" not in document.tags(c)
        )
        for output in (output for cell in ranked for output in cell.get("outputs", [])):
            if png := output.get("data", {}).get("image/png"):
                image, small = (
                    Image.open(io.BytesIO(base64.b64decode(png))),
                    io.BytesIO(),
                )
                image.thumbnail(THUMBNAIL)
                image.save(small, "PNG")
                return {
                    "png": base64.b64encode(small.getvalue()).decode("ascii"),
                    "alt": output.metadata.get("image/png", {}).get("alt", ""),
                }
        return None


def build(notebooks: list[Path], out: Path) -> Path:
    """Write the handouts for executed `notebooks` into `out`, and return the index.

    Raises ValueError with a message for the user, and then leaves `out` as it was.
    """
    if not notebooks:
        raise ValueError("There are no notebooks to make handouts from.")
    exercises = [Exercise(path, _read(path)) for path in notebooks]
    try:
        _write(_pages(exercises), out)
    except OSError as error:
        raise ValueError(f"Cannot write the handouts to {out}: {error}") from error
    return out / "index.html"


def _read(path: Path) -> NotebookNode:
    notebook = document.read(path)
    if not notebook.cells:
        raise ValueError(f"{path} has no cells.")
    for position, cell in enumerate(notebook.cells, start=1):
        if cell.cell_type != "code" or not cell.source.strip():
            continue
        failed = any(output.output_type == "error" for output in cell.outputs)
        if failed or cell.execution_count is None:
            state = "failed" if failed else "has not been run"
            raise ValueError(
                f"{path}, cell {position} {state}. Handouts need a complete run: use "
                f"`melonnet run {catalog.number(path)}`, then add --from-run."
            )
    if notebook.metadata.get("papermill", {}).get("exception"):
        raise ValueError(f"{path} stopped part of the way. Run it again.")
    return notebook


def _pages(exercises: list[Exercise]) -> dict[str, str]:
    exporter = TemplateExporter(
        template_file="exercise.html.j2",
        template_paths=[str(TEMPLATES)],  # and never a user's own nbconvert templates
        default_preprocessors=[],
        preprocessors=[CoalesceStreamsPreprocessor, cells.RenderCells],
        filters={"finish": _finish, "headings": _headings, "settings": cells.settings},
        optimistic_validation=True,
    )
    exporter.environment.autoescape = True
    links = {exercise.path.name: exercise.link for exercise in exercises}
    pages = {}
    for i, exercise in enumerate(exercises):
        for folder in ("", "worksheets/"):
            resources: dict[str, Any] = {
                "name": exercise.path.name,
                "exercise": exercise,
                "worksheet": bool(folder),
                "links": links | {"": ""},
                "previous": exercises[i - 1] if i else None,
                "next": exercises[i + 1] if i + 1 < len(exercises) else None,
            }
            page, _ = exporter.from_notebook_node(exercise.notebook, resources)
            pages[folder + exercise.file] = page
    reference = (TEMPLATES / "reference.md").read_text(encoding="utf-8")
    pages["index.html"] = exporter.environment.get_template("index.html.j2").render(
        exercises=exercises, reference=prose.markdown(reference, {})
    )
    return {name: _mend_fragments(name, pages) for name in pages}


def _finish(body: str) -> Markup:
    """Name the headings as JupyterLab does, and add the formulas' glyphs."""
    taken: set[str] = set()

    def anchor(match: re.Match[str]) -> str:
        level, inner = match.groups()
        name = "-".join(unescape(re.sub(r"<[^>]*>", "", inner)).split())
        while name in taken or not name:
            name += "-"
        taken.add(name)
        return f'<h{level} id="{escape(name)}">{inner}</h{level}>'

    body = re.sub(r"<h([23])>(.*?)</h\1>", anchor, body)
    return Markup(f"{body}{maths.glyphs(body)}")


def _headings(body: str) -> list[tuple[Markup, Markup]]:
    found = re.findall(r'<h2 id="([^"]*)">(.*?)</h2>', str(body))
    return [
        (Markup(name), Markup(re.sub(r"</?a\b[^>]*>", "", text)))
        for name, text in found
    ]


def _mend_fragments(name: str, pages: dict[str, str]) -> str:
    """A link to a section that its page lacks, as a worksheet may, goes to the page."""
    folder, _, _ = name.rpartition("/")

    def mend(match: re.Match[str]) -> str:
        file, fragment = match.groups()
        target = f"{folder}/{unquote(file)}".lstrip("/") if file else name
        if f'id="{escape(unescape(unquote(fragment)))}"' in pages.get(target, ""):
            return match[0]
        return f'<a href="{file}"' if file else "<a"

    return re.sub(r'<a href="((?:5_[^"#/]*\.html)?)#([^"]*)"', mend, pages[name])


def _write(pages: dict[str, str], out: Path) -> None:
    catalog.refuse_installed(out)
    for target in (out / name for name in pages):
        if target.exists() and SIGNATURE not in target.read_bytes():
            raise ValueError(
                f"{target} is not an earlier handout, and is never overwritten. "
                "Choose another folder with --out."
            )
    (out / "worksheets").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".") as scratch:
        drafts = {name: Path(scratch, str(i)) for i, name in enumerate(pages)}
        for name, draft in drafts.items():
            draft.write_text(pages[name], encoding="utf-8", newline="\n")
        for name, draft in drafts.items():
            draft.replace(out / name)
