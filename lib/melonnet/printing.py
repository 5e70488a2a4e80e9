"""Printing to an output that may lack some of our characters, as GBK does."""

import codecs
import sys
from typing import Any

STAND_INS = {"✓": "[OK]", "✗": "[X]", "○": "[ ]", "✎": "[W]"}
STAND_INS |= {"−": "-", "²": "^2", "ŷ": "y_hat"}
WITH_STAND_INS = "melonnet"  # a value for a codec's `errors`


def _stand_in(error: Any) -> tuple[str, int]:
    return STAND_INS.get(error.object[error.start], "?"), error.start + 1


codecs.register_error(WITH_STAND_INS, _stand_in)


def say(text: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(text.encode(encoding, WITH_STAND_INS).decode(encoding))
