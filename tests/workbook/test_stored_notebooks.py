"""Every stored notebook has the shape that the tools and the reader rely on."""

import copy
import json
import re

import nbformat
import pytest
from tiny_workbook import ROOT

from melonnet.study import practice
from melonnet.workbook import catalog, claims, document, editions, parameters
from melonnet.workbook.document import tags
from melonnet.workbook.refresh import tidy

FOLDER = ROOT / "notebooks"
STORED = catalog.notebooks(FOLDER)
START_PAGE = (FOLDER / catalog.START_PAGE).read_text(encoding="utf-8")
LINKED = re.findall(r"\]\((.+?)\)", START_PAGE)
WITH_WIDGET = {"5.1", "5.2", "5.4", "5.5", "5.7", "5.8", "5.9", "5.10"}
WITH_TABLE = {"5.5", "5.6", "5.8"}
WITH_OWN_DATA = WITH_TABLE | {"5.10"}
IGNORED = "nbval-ignore-output"
TAGS = {"task", "short-answer", "parameters", "background", "practice", "solution"}
TAGS |= {"widget", "thumbnail", "setup", "exercise", "written", "names", "own-data"}
TAGS |= {"finding", IGNORED}
SHORT_ANSWER = (
    r"## Short answer\n\n<details><summary>Try the exercise first, then open this\."
    r"</summary>\n\n.+\n\n### 中文简答\n\n.+\n\n</details>"
)


@pytest.fixture(params=STORED)
def number(request):
    return request.param


@pytest.fixture
def notebook(number):
    return document.read(STORED[number])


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
    assert re.fullmatch(SHORT_ANSWER, answer.source, re.DOTALL)
    assert code(notebook, "parameters") == [parameters]
    assert notebook.metadata.melonnet.summary.strip()


def test_each_parameter_is_a_literal_with_a_meaning(number, notebook):
    found = parameters.declared(notebook)
    lines = [line for line in notebook.cells[2].source.splitlines() if line]
    assert len(found) == len([line for line in lines if not line.startswith("#")])
    assert all(parameter.meaning for parameter in found.values())
    assert found["seed"].default == 0
    if number in WITH_OWN_DATA:
        assert found["data"].default == ""
    if number in WITH_TABLE:
        for name in ("target", "drop", "keep", "header"):
            assert found[name].default == ""
        assert found["missing"].default == "fill"


def part(cell):
    """The part of a notebook that a cell belongs to."""
    for heading in ("## Your turn", "## Worked solution", "## Your own data"):
        if cell.source.startswith(heading):
            return heading[3:].replace(" ", "-")
    if "names" in tags(cell):
        return cell.source.splitlines()[-1].removesuffix("_names()")
    parts = "task short-answer parameters setup background exercise written solution"
    parts += " practice own-data"
    return next((tag for tag in parts.split() if tag in tags(cell)), "lesson")


def test_its_parts_come_in_order(number, notebook):
    start = "task short-answer parameters (setup )+(background )+remember "
    start += "Your-turn ((exercise )+(written )?solution )+(exercise )*"
    start += "Worked-solution restore (lesson )+"
    practice = "((practice )+solution )+(lesson )+"
    own_data = f"remember {practice}Your-own-data (own-data )*restore (own-data )+"
    end = f"{own_data}(lesson )?" if number in WITH_OWN_DATA else practice
    parts = "".join(f"{part(cell)} " for cell in notebook.cells)
    assert re.fullmatch(start + end, parts), parts


def test_homework_keeps_the_headings_of_its_sections(notebook):
    homework = editions.derive(notebook, editions.HOMEWORK)
    headings = re.findall("^## (.+)", "\n".join(c.source for c in homework.cells), re.M)
    assert headings[-2:] == ["Your turn", "Practice"]


def test_it_is_stored_with_its_outputs(notebook):
    # nbval compares nothing for a cell that has no execution count.
    counts = [cell.execution_count for cell in code(notebook)]
    assert counts == list(range(1, len(counts) + 1)), "run `make refresh`"
    assert outputs(code(notebook)), "run `make refresh`"


def test_it_makes_three_claims_and_all_hold(notebook):
    made = claims.in_notebook(notebook)
    assert [claim.sentence for claim in made if not claim.holds] == []
    assert len(made) >= 3


def test_nbval_compares_every_claim(notebook):
    for cell in notebook.cells:
        assert set(tags(cell)) <= TAGS
        assert not re.search("NBVAL_|PYTEST_VALIDATE", cell.source)
    for cell in code(notebook, IGNORED):
        assert not claims.in_cell(cell)
        assert not editions.checked_tasks(cell)


def test_it_has_two_figures_and_each_is_described(notebook):
    found = figures(code(notebook))
    descriptions = [f.metadata.get("image/png", {}).get("alt", "") for f in found]
    assert len(set(descriptions)) >= 2
    assert [text for text in descriptions if len(text.split()) < 5] == []


def test_each_task_is_untried_and_followed_by_its_answers(number, notebook):
    stubs = editions.answer_cells(notebook)
    assert set(stubs) == set(practice.tasks(number))
    for name, cell in stubs.items():
        if "written" in tags(cell):
            assert name[-1] in "wx"
            assert cell.source == "*Write your answer here.*"
        else:
            assert ("exercise" if name[-1] >= "p" else "practice") in tags(cell)
            assert editions.checked_tasks(cell) == [name]
            assert "..." in cell.source
            assert [o.data["text/plain"][0] for o in cell.outputs] == ["○"]
        following = notebook.cells[[c.id for c in notebook.cells].index(cell.id) + 1]
        assert following.source == f'answers("{name}")'
        (shown,) = following.outputs
        assert "written" in tags(cell) or ">Hint 1<" in shown.data["text/markdown"]
    assert len(code(notebook, "practice")) >= 3
    assert code(notebook, "exercise")


def test_each_widget_is_stored_as_a_figure(number, notebook):
    widgets = code(notebook, "widget")
    assert widgets or number not in WITH_WIDGET
    assert all(figures([cell]) for cell in widgets if "explore(" in cell.source)
    assert [
        c for c in code(notebook) if "explore(" in c.source and c not in widgets
    ] == []


def test_it_holds_nothing_of_the_run_or_the_machine(number, notebook):
    nbformat.validate(notebook)
    tidied = tidy(copy.deepcopy(notebook), number)
    assert notebook == tidied, "run `make refresh`"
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
        ends = [text.strip().split("\n\n")[-1] for text in prose]
        (last,) = [end for end in ends if end.startswith("Next: [")]
        assert f"]({following})" in last


@pytest.fixture
def sound():
    notebook = document.read(next(iter(STORED.values())))
    test_it_is_stored_with_its_outputs(notebook)
    test_it_makes_three_claims_and_all_hold(notebook)
    test_nbval_compares_every_claim(notebook)
    return notebook


def test_a_notebook_stored_without_outputs_fails_the_suite(sound):
    for cell in code(sound):
        cell.update(outputs=[], execution_count=None)
    with pytest.raises(AssertionError, match="make refresh"):
        test_it_is_stored_with_its_outputs(sound)


@pytest.mark.parametrize("mark", "✗?")
def test_a_false_or_unmeasured_claim_fails_the_suite(sound, mark):
    false = nbformat.v4.new_output("stream", text=f"{mark} Melons are square.\n")
    code(sound)[0].outputs.append(false)
    with pytest.raises(AssertionError):
        test_it_makes_three_claims_and_all_hold(sound)


def test_a_claim_hidden_from_nbval_fails_the_suite(sound):
    next(filter(claims.in_cell, sound.cells)).metadata["tags"] = [IGNORED]
    with pytest.raises(AssertionError):
        test_nbval_compares_every_claim(sound)
