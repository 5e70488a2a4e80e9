"""Tell the user how a run went."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from melonnet.language import _
from melonnet.workbook import claims, console
from melonnet.workbook.execute import Job

_ERROR_LINES = 20


def summary(jobs: Sequence[Job], written: Mapping[Job, Path]) -> str:
    """Each failure and each claim that did not hold, then a row for each exercise."""
    parts = []
    rows = [(_("Exercise"), _("Time"), _("Claims held"), _("Output"))]
    for job in jobs:
        if job.started is None:
            rows.append((job.number, "-", _("not run"), "-"))
            continue
        made = claims.in_notebook(job.notebook)
        held = f"{sum(claim.holds for claim in made)}/{len(made)}"
        headings = {
            claims.FALSE: _("{name} has false claims:"),
            claims.UNMEASURED: _("{name} has claims that this run could not measure:"),
        }
        for mark, heading in headings.items():
            if lines := [f"  {mark} {c.sentence}" for c in made if c.mark == mark]:
                parts.append("\n".join([heading.format(name=job.path.name), *lines]))
        if unmeasured := sum(claim.mark == claims.UNMEASURED for claim in made):
            held = _("{held}, {count} not measured").format(held=held, count=unmeasured)
        if job.error:
            held = _("{held}, stopped").format(held=held)
            cause = "\n".join(job.error.splitlines()[:_ERROR_LINES])
            heading = _("{name} stopped:").format(name=job.path.name)
            parts.append(f"{heading}\n{textwrap.indent(cause, '  ')}")
        output = str(written.get(job, "-"))
        rows.append((job.number, f"{job.seconds:.1f} s", held, output))
    return "\n\n".join([*parts, console.table(rows)])


def exit_status(jobs: Sequence[Job], strict: bool) -> int:
    """130 after Ctrl-C, 1 after a failure or, if `strict`, a ✗ or ? claim, else 0."""
    if any(job.interrupted for job in jobs):
        return 130
    if any(job.error for job in jobs):
        return 1
    made = [claim for job in jobs for claim in claims.in_notebook(job.notebook)]
    return int(strict and not all(claim.holds for claim in made))
