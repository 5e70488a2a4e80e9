"""Where the notebooks and the data live."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries both folders inside the package; a checkout has them beside lib/.
_HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]

NOTEBOOKS = _HOME / "notebooks"
DATA = _HOME / "data"
