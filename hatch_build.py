"""Makes `pip install -e .` work in a folder with any name, such as a Chinese one."""

import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PathFile(BuildHookInterface):
    """Python may read a .pth file in the locale's encoding, so ours is always ASCII."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            return
        line = str(Path(self.root, "lib"))
        if not line.isascii():  # editors follow only a plain path
            line = f"import sys; sys.path.append({line!a})"
        self.scratch = tempfile.TemporaryDirectory()
        file = Path(self.scratch.name, "_melonnet.pth")
        file.write_text(line, encoding="ascii")
        build_data["force_include_editable"] = {str(file): file.name}

    def finalize(self, version: str, build_data: dict[str, Any], path: str) -> None:
        if version == "editable":
            self.scratch.cleanup()
