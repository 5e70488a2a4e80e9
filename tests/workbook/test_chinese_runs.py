"""A Chinese notebook runs, and shows just what it showed when it was opened."""

import re

import pytest

from melonnet import paths
from melonnet.workbook import catalog, claims, document, editions
from melonnet.workbook.execute import Job

NOTEBOOKS = catalog.notebooks(paths.NOTEBOOKS)
QUICK = {"5.10": {"images": 5000}}
ENGLISH_SENTENCE = re.compile(r"(?:\b[A-Za-z][a-z]+ ){5}")


def shown(cell):
    return [
        output.get("text")
        or output.data.get("text/markdown", output.data["text/plain"])
        for output in cell.get("outputs", [])
    ]


@pytest.mark.parametrize("exercise", NOTEBOOKS)
def test_it_runs_and_matches_its_stored_outputs(exercise, tmp_path):
    stored = editions.derive(editions.source(exercise), language="zh")
    path = tmp_path / NOTEBOOKS[exercise].name
    document.save(stored, path)
    job = Job(path, tmp_path, QUICK.get(exercise, {}))
    job.run(threads=1, wait_for_turn=lambda: None)
    assert job.error is None
    marks = [claim.mark for claim in claims.in_notebook(job.notebook)]
    assert marks.count(claims.HOLDS) >= 3
    assert claims.FALSE not in marks
    fresh = {cell.id: shown(cell) for cell in job.notebook.cells}
    for cell in stored.cells:
        text = "\n".join([*shown(cell), *fresh[cell.id]])
        if cell.cell_type == "markdown":
            text = cell.source
        assert not ENGLISH_SENTENCE.search(re.sub(r"(?s)```.*?```", "", text)), text
        if exercise not in QUICK and "nbval-ignore-output" not in document.tags(cell):
            assert fresh[cell.id] == shown(cell)
