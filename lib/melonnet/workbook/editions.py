"""Derive every edition from the source notebooks, and find the answers in one.

`metadata.melonnet` holds:

    exercise   such as "5.3"
    format     FORMAT. A notebook without one is of format 1
    edition    SOURCE, LEARNER or HOMEWORK
    language   such as "en"
    summary    the answer in a line, except in homework
    defaults   each parameter's published value

A copy also records what we wrote, so that `update` can tell what the learner changed:

    cells      each cell's id and fingerprint
    parameters the text of the parameters cell
    stubs      a hash of each task's starting code
    version    a hash of the whole

A cell keeps its source's id in every edition and language.
"""

import copy
import re
import subprocess
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output

from melonnet import paths
from melonnet.language import ENGLISH, _, speaking
from melonnet.workbook import catalog, document, parameters
from melonnet.workbook.document import about, fingerprint, tags

FORMAT = 2
SOURCE, LEARNER, HOMEWORK = "source", "learner", "homework"
HOMEWORK_TAGS = {"task", "parameters", "setup", "background"}
HOMEWORK_TAGS |= {"exercise", "written", "practice", "solution"}

_TASK = r"""\(\s*["'](\d+\.\d+[a-z])["']"""
_CHECK = re.compile(rf"^[^#\n]*\bcheck{_TASK}", re.MULTILINE)
_HINTS = re.compile(r"<details><summary>Hint 1<.*?(?:\s*</details>)+", re.DOTALL)
_IMPORT_OF_ANSWERS = re.compile(r"(melonnet\.study import (?:\([^)]*|.*))\banswers\b")
_LABEL = re.compile(r"^[^:：\n]*[:：]", re.MULTILINE)
_HELP = re.compile(rf"^(?:answers|hints){_TASK}", re.MULTILINE)


def source(exercise: str) -> NotebookNode:
    """The packaged notebook, without anything that was typed into a clone's file."""
    (path,) = catalog.select(paths.NOTEBOOKS, [exercise])
    try:
        notebook = document.read(path)
    except ValueError:  # git leaves a file so when it cannot merge two versions
        notebook = document.parse(from_git(path, "HEAD") or path.read_bytes(), path)
    if is_edited(notebook) and (committed := from_git(path, "HEAD")):
        notebook = document.parse(committed, path)
    notebook.metadata["melonnet"] = {**about(notebook), "exercise": exercise}
    return notebook


def is_edited(notebook: NotebookNode) -> bool:
    """Whether a source notebook has changed since its outputs were stored."""
    ids = {cell.get("id") for cell in notebook.cells}
    return any(fingerprint(cell) not in ids for cell in notebook.cells if cell.source)


def from_git(path: Path, revision: str) -> bytes:
    """The file as git has it, or nothing where there is no clone or no git."""
    command = ["git", "show", f"{revision}:./{path.name}"]
    try:
        return subprocess.run(command, cwd=path.parent, capture_output=True).stdout
    except FileNotFoundError:
        return b""


def derive(
    notebook: NotebookNode, edition: str = LEARNER, language: str = ENGLISH
) -> NotebookNode:
    """The learner's copy or the homework, from a `source` notebook."""
    notebook = copy.deepcopy(notebook)
    for task, cell in answer_cells(notebook).items():
        if "written" in tags(cell):  # homework may have no cell after it that says so
            cell.metadata.task = task
    starting_code = {
        task: document.digest("".join(cell.source.split()))
        for task, cell in answer_cells(notebook).items()
    }
    if edition == HOMEWORK:
        with speaking(language):
            _set_as_homework(notebook)
    translate(notebook, language)
    keys = [key for cell in notebook.cells for key in (cell.id, fingerprint(cell))]
    about(notebook).update(
        format=FORMAT,
        edition=edition,
        language=language,
        defaults=defaults(notebook),
        cells=" ".join(dict.fromkeys(keys)),
        parameters="\n".join(cell.source for cell in parameters.cells(notebook)),
        stubs=starting_code,
        version=document.digest(str([keys, *map(tags, notebook.cells)])),
    )
    return notebook


def translate(notebook: NotebookNode, language: str) -> None:
    """Put an edition's cells and outputs into `language`, keeping each cell's id."""
    if language != ENGLISH:
        from melonnet.workbook.translation import notebook as translation

        with speaking(language):
            translation.translate(notebook)


def defaults(notebook: NotebookNode) -> dict[str, parameters.Value]:
    return {name: p.default for name, p in parameters.declared(notebook).items()}


def _set_as_homework(notebook: NotebookNode) -> None:
    ids = {cell.id for cell in notebook.cells}
    for task, stub in answer_cells(notebook).items():
        if fingerprint(stub) not in ids:
            message = _(
                "Task {task} has been edited in {folder}, and may hold an answer. "
                "Set homework from a fresh download."
            )
            raise ValueError(message.format(task=task, folder=paths.NOTEBOOKS))
    about(notebook).pop("summary", None)
    form = new_markdown_cell(_("**Name:**\n\n**Student number:**"), id="student")
    form.metadata.tags = ["student"]
    cells = []
    for cell in notebook.cells:
        if "solution" in tags(cell):
            cells += _hints_alone(cell)
        elif HOMEWORK_TAGS & set(tags(cell)):
            cells.append(cell)
    code = [cell for cell in cells if cell.cell_type == "code"]
    for count, cell in enumerate(code, start=1):
        cell.source = _IMPORT_OF_ANSWERS.sub(r"\1hints", cell.source)
        cell.execution_count = count
    notebook.cells = [cells[0], form, *cells[1:]]


def _hints_alone(cell: NotebookNode) -> list[NotebookNode]:
    """An `answers` cell as a `hints` cell, or no cell if its task has no hints."""
    shown = "".join(
        output.get("data", {}).get("text/markdown", "")
        for output in cell.get("outputs", [])
    )
    task, hints = helped_task(cell), _HINTS.match(shown)
    if not (task and hints):
        return []
    cell.source = f'hints("{task}")'
    data = {"text/markdown": hints[0], "text/plain": f"Hints {task}"}
    cell.outputs = [new_output("display_data", data)]
    return [cell]


def checked_tasks(cell: NotebookNode) -> list[str]:
    """The tasks that a code cell calls `check` on."""
    return _CHECK.findall(cell.source) if cell.cell_type == "code" else []


def helped_task(cell: NotebookNode) -> str | None:
    """The task whose hints a cell shows."""
    found = _HELP.search(cell.source) if cell.cell_type == "code" else None
    return found[1] if found else None


def answer_cells(
    notebook: NotebookNode, published: NotebookNode | None = None
) -> dict[str, NotebookNode]:
    """The cell that holds each task's answer, code or written, in the notebook's order.

    Given the `published` notebook, a cell is also known by its id, whatever the
    learner deleted from it.
    """
    by_id = {c.id: t for t, c in answer_cells(published).items()} if published else {}
    found: dict[str, NotebookNode] = {}
    rank: dict[str, int] = {}
    for position, cell in enumerate(notebook.cells):
        tasks = checked_tasks(cell)
        if not tasks and cell.get("id") in by_id:
            tasks = [by_id[cell.id]]
        elif "written" in tags(cell):
            following = filter(None, map(helped_task, notebook.cells[position:]))
            tasks = [cell.metadata.get("task") or next(following, "")]
        # Where several cells check one task, the stub's own cell is the answer.
        own = bool({"exercise", "practice", "written"} & set(tags(cell)))
        for task in filter(None, tasks):
            if own >= rank.get(task, 0):
                found[task], rank[task] = cell, own
    return found


def stubs(exercise: str) -> dict[str, NotebookNode]:
    """Each task's cell as it is published, before anyone has typed into it."""
    return answer_cells(source(exercise))


def exercise_of(notebook: NotebookNode) -> str | None:
    """The exercise that a notebook is for, from its metadata, tasks or title."""
    tasks = [task[:-1] for task in answer_cells(notebook)]
    heading = re.findall(r"^5\.\d+\b", document.title(notebook))
    names = [about(notebook).get("exercise"), *tasks, *heading]
    return next((name for name in names if name and isinstance(name, str)), None)


def student(notebook: NotebookNode) -> list[str]:
    """What the student typed after each label of the form: a name and a number."""
    text = "\n".join(c.source for c in notebook.cells if "student" in tags(c))
    return [" ".join(part.split()).strip("* ") for part in _LABEL.split(text)[1:]]
