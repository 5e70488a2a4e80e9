"""Writing files so that an interrupt or a full disk never leaves half of one."""

import uuid
from collections.abc import Mapping
from pathlib import Path


def write(path: Path, content: str | bytes) -> None:
    """Make `path` hold `content`, or leave it as it was. Text is written as UTF-8."""
    write_together({path: content.encode() if isinstance(content, str) else content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Replace no file until all are drafted, so that a full disk changes nothing."""
    # Beside their targets: a file from a temporary folder stays private on Windows.
    drafts = {
        path: path.with_name(f".{path.name[:15]}.{uuid.uuid4().hex[:16]}.tmp")
        for path in contents
    }
    try:
        for path, draft in drafts.items():
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
