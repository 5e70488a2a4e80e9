"""Every stored notebook has the shape that the tools and the reader rely on."""

import copy
import json
import re

import nbformat
import pytest
from tiny_workbook import ROOT

from melonnet.workbook import catalog
from melonnet.workbook.catalog import tags
from melonnet.workbook.refresh import tidy

FOLDER = ROOT / "notebooks"
STORED = catalog.notebooks(FOLDER)
START_PAGE = (FOLDER / catalog.START_PAGE).read_text(encoding="utf-8")
LINKED = re.findall(r"\]\((.+?)\)", START_PAGE)
WITH_WIDGET = {"5.1", "5.2", "5.4", "5.5", "5.7", "5.8", "5.9", "5.10"}
WITH_OWN_DATA = {"5.5", "5.6", "5.8"}
IGNORED = "nbval-ignore-output"
TAGS = {"task", "short-answer", "parameters", "background", "practice", "solution"}
TAGS |= {"widget", "thumbnail", "setup", "exercise", "written", "names", "own-data"}
TAGS |= {"finding", IGNORED}


@pytest.fixture(params=STORED)
def number(request):
    return request.param


@pytest.fixture
def notebook(number):
    return catalog.read(STORED[number])


def code(notebook, tag=None):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in cells if tag is None or tag in tags(cell)]


def outputs(cells):
    return [output for cell in cells for output in cell.outputs]


def figures(cells):
    return [
        output for output in outputs(cells) if "image/png" in output.get("data", {})
    ]


def test_there_are_exactly_ten_and_the_start_page_links_to_each():
    assert list(STORED) == [f"5.{n}" for n in range(1, 11)]
    assert sorted(FOLDER.glob("*.ipynb")) == list(STORED.values())
    assert [path.name for path in STORED.values()] == LINKED


def test_it_opens_with_task_short_answer_and_parameters(number, notebook):
    task, answer, parameters = notebook.cells[:3]
    assert "task" in tags(task)
    assert re.match(rf"# {number} .+ · .*[\u4e00-\u9fff]", task.source)
    assert "short-answer" in tags(answer)
    assert re.match(r"## Short answer\n.+### 中文简答\n.+", answer.source, re.DOTALL)
    assert code(notebook, "parameters") == [parameters]
    assert notebook.metadata.melonnet.summary.strip()


def test_each_parameter_is_a_literal_with_a_meaning(number, notebook):
    found = catalog.parameters(notebook)
    lines = [line for line in notebook.cells[2].source.splitlines() if line]
    assert len(found) == len([line for line in lines if not line.startswith("#")])
    assert all(parameter.meaning for parameter in found.values())
    assert found["seed"].default == 0
    if number in WITH_OWN_DATA:
        assert found["data"].default == found["target"].default == ""


def test_it_is_stored_with_its_outputs(notebook):
    # nbval compares nothing for a cell that has no execution count.
    counts = [cell.execution_count for cell in code(notebook)]
    assert counts == list(range(1, len(counts) + 1)), "run `make refresh`"
    assert outputs(code(notebook)), "run `make refresh`"


def test_it_makes_three_claims_and_all_hold(notebook):
    claims = catalog.claims(notebook)
    assert [claim.sentence for claim in claims if not claim.holds] == []
    assert len(claims) >= 3


def test_nbval_compares_every_claim(notebook):
    for cell in notebook.cells:
        assert set(tags(cell)) <= TAGS
        assert not re.search("NBVAL_|PYTEST_VALIDATE", cell.source)
    for cell in code(notebook, IGNORED):
        assert not re.search("[✓✗○]", catalog.printed(cell))


def test_it_has_two_figures_and_each_is_described(notebook):
    found = figures(code(notebook))
    descriptions = [f.metadata.get("image/png", {}).get("alt", "") for f in found]
    assert len(set(descriptions)) >= 2
    assert [text for text in descriptions if len(text.split()) < 5] == []


def test_it_has_three_untried_tasks_each_followed_by_its_answers(number, notebook):
    names = []
    for cell, following in zip(notebook.cells, notebook.cells[1:], strict=False):
        if cell in code(notebook, "practice"):
            check = re.match(r'check\("(.+?)"', cell.source.splitlines()[-1])
            assert check, f"a practice cell ends with its check:\n{cell.source}"
            assert re.findall("^[○✓✗]", catalog.printed(cell), re.MULTILINE) == ["○"]
            assert "solution" in tags(following)
            assert f'answers("{check[1]}")' in following.source
            (answers,) = following.outputs
            assert "<summary>Hint 1" in answers.data["text/markdown"]
            names.append(check[1])
    assert len(set(names)) == len(names) >= 3
    assert all(re.fullmatch(rf"{number}[a-z]", name) for name in names)


def test_each_widget_is_stored_as_a_figure(number, notebook):
    widgets = code(notebook, "widget")
    assert widgets or number not in WITH_WIDGET
    assert all(figures([cell]) for cell in widgets if "explore(" in cell.source)
    assert [
        c for c in code(notebook) if "explore(" in c.source and c not in widgets
    ] == []


def test_it_holds_nothing_of_the_run_or_the_machine(notebook):
    nbformat.validate(notebook)
    tidied = tidy(copy.deepcopy(notebook))
    assert notebook.metadata == tidied.metadata
    assert [c.metadata for c in notebook.cells] == [c.metadata for c in tidied.cells]
    for output in outputs(code(notebook)):
        assert output.output_type != "error"
        assert output.get("name") != "stderr", output.text
        output.get("data", {}).pop("image/png", None)
    traces = (
        r"vnd\.jupyter\.widget|site-packages|\B/(?:home|Users|root|tmp|work)/| at 0x"
    )
    assert re.findall(traces, json.dumps(notebook)) == []


def test_its_links_work_and_the_last_leads_on(number, notebook):
    prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    links = re.findall(r"\]\(([^)#]+\.ipynb)", "\n".join(prose))
    assert set(links) <= set(LINKED)
    if number != list(STORED)[-1]:
        following = LINKED[LINKED.index(STORED[number].name) + 1]
        last = notebook.cells[-1].source.strip().split("\n\n")[-1]
        assert last.startswith("Next: [")
        assert f"]({following})" in last


@pytest.fixture
def sound():
    notebook = catalog.read(next(iter(STORED.values())))
    test_it_is_stored_with_its_outputs(notebook)
    test_it_makes_three_claims_and_all_hold(notebook)
    test_nbval_compares_every_claim(notebook)
    return notebook


def test_a_notebook_stored_without_outputs_fails_the_suite(sound):
    for cell in code(sound):
        cell.update(outputs=[], execution_count=None)
    with pytest.raises(AssertionError, match="make refresh"):
        test_it_is_stored_with_its_outputs(sound)


def test_a_false_claim_fails_the_suite(sound):
    false = nbformat.v4.new_output("stream", text="✗ Melons are square.\n")
    code(sound)[0].outputs.append(false)
    with pytest.raises(AssertionError):
        test_it_makes_three_claims_and_all_hold(sound)


def test_a_claim_hidden_from_nbval_fails_the_suite(sound):
    next(filter(catalog.cell_claims, sound.cells)).metadata["tags"] = [IGNORED]
    with pytest.raises(AssertionError):
        test_nbval_compares_every_claim(sound)
