"""Tell the user how a run went."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from melonnet.workbook import catalog, console
from melonnet.workbook.execute import Job

_ERROR_LINES = 8


def summary(jobs: Sequence[Job], written: Mapping[Job, Path]) -> str:
    """Each failure and false claim, then a table with a row for each exercise."""
    parts = []
    rows = [("Exercise", "Time", "Claims held", "Output")]
    for job in jobs:
        if job.started is None:
            rows.append((job.number, "-", "not run", "-"))
            continue
        claims = catalog.claims(job.notebook)
        false = [f"  ✗ {claim.sentence}" for claim in claims if not claim.holds]
        held = f"{len(claims) - len(false)}/{len(claims)}"
        if false:
            parts.append("\n".join([f"{job.path.name} has false claims:", *false]))
        if job.error:
            held += ", stopped"
            cause = "\n".join(job.error.splitlines()[:_ERROR_LINES])
            parts.append(f"{job.path.name} stopped:\n{textwrap.indent(cause, '  ')}")
        output = str(written.get(job, "-"))
        rows.append((job.number, f"{job.seconds:.1f} s", held, output))
    return "\n\n".join([*parts, console.table(rows)])


def exit_status(jobs: Sequence[Job], strict: bool) -> int:
    """130 after Ctrl-C, 1 after a failure or, if `strict`, a false claim, else 0."""
    if any(job.interrupted for job in jobs):
        return 130
    if any(job.error for job in jobs):
        return 1
    claims = [claim for job in jobs for claim in catalog.claims(job.notebook)]
    return int(strict and not all(claim.holds for claim in claims))
