"""Writing a file so that an interrupt or a full disk never leaves half of one."""

import uuid
from pathlib import Path


def write(path: Path, content: str | bytes) -> None:
    """Make `path` hold `content`, or leave it as it was. Text is written as UTF-8."""
    # Beside the target, since a file from a temporary folder stays private on Windows.
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
