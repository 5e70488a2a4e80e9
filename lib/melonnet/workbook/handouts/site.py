"""Render every page, join them to those already in the folder, then write them all."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from jinja2 import Environment
from nbconvert import TemplateExporter
from nbconvert.preprocessors import CoalesceStreamsPreprocessor

from melonnet.language import _, speaking
from melonnet.workbook import claims
from melonnet.workbook.handouts import cells, folder, layout, lesson, links
from melonnet.workbook.handouts.cards import Card
from melonnet.workbook.handouts.folder import INDEX, WORKSHEETS
from melonnet.workbook.handouts.lesson import Lesson

_TURN = re.compile(r'<nav class="turn".*?</nav>', re.DOTALL)


def build(
    notebooks: list[Path],
    out: Path,
    warn: Callable[[str], object] = print,
    language: str | None = None,
) -> Path:
    """Write the handouts for executed `notebooks` into `out`, and return the index.

    Pages of other exercises that are already there stay, and stay in the index. A
    notebook or a file that stands in the way raises ValueError before any is written.
    Without `language`, each page has its notebook's.
    """
    if not notebooks:
        raise ValueError(_("There are no notebooks to make handouts from."))
    lessons = [lesson.read(path, language) for path in notebooks]
    exporter = TemplateExporter(
        template_file="exercise.html.j2",
        template_paths=[str(layout.TEMPLATES)],  # never a user's nbconvert templates
        default_preprocessors=[],
        preprocessors=[CoalesceStreamsPreprocessor, cells.RenderCells],
        optimistic_validation=True,
    )
    jinja = layout.furnish(exporter.environment)
    fresh = dict(page for one in lessons for page in _pages(one, exporter))
    try:
        earlier = folder.earlier_pages(out)
        with speaking(lessons[0].language):
            pages = _joined(earlier | fresh, jinja, lessons[0].language)
        folder.write(pages, earlier, out)
    except OSError as error:
        message = _("Cannot write the handouts to {folder}: {error}")
        raise ValueError(message.format(folder=out, error=error)) from error
    for one in lessons:
        for warning in _warnings(one):
            warn(warning)
    return out / INDEX


def _pages(one: Lesson, exporter: TemplateExporter) -> Iterator[tuple[str, str]]:
    for place in ("", WORKSHEETS):
        resources = {"lesson": one, "worksheet": bool(place)}
        with speaking(one.language):
            page, _resources = exporter.from_notebook_node(one.notebook, resources)
        yield f"{place}{one.name}.html", page


def _joined(pages: dict[str, str], jinja: Environment, language: str) -> dict[str, str]:
    """The pages with their indexes, and with links to each other."""
    for place in ("", WORKSHEETS):
        names = sorted(name for name in pages if name.startswith(f"{place}5_"))
        cards = [Card.of(name, pages[name]) for name in names]
        neighbours = zip(names, [None, *cards], [*cards[1:], None], strict=False)
        for name, previous, following in neighbours:
            turn = jinja.get_template("turn.html.j2").render(
                previous=previous, following=following
            )
            pages[name] = turn.strip().join(_TURN.split(pages[name]))
        pages[place + INDEX] = jinja.get_template("index.html.j2").render(
            cards=cards, worksheet=bool(place), language=language
        )
    return {name: links.resolve(name, pages) for name in pages}


def _warnings(one: Lesson) -> Iterator[str]:
    wordings = {
        claims.FALSE: _("Warning: page {number} holds a false claim: {claim}"),
        claims.UNMEASURED: _(
            "Warning: page {number} holds a claim that was not measured: {claim}"
        ),
    }
    for claim in claims.in_notebook(one.notebook):
        if not claim.holds:
            yield wordings[claim.mark].format(number=one.number, claim=claim.sentence)
    if one.left_out:
        message = _(
            "Added cells left out of {number}: {count}. To show one, tag it `handout`."
        )
        yield message.format(number=one.number, count=one.left_out)
