"""Printing to an output that may lack some of our characters, as GBK does."""

import sys

STAND_INS = {"✓": "[OK]", "✗": "[X]", "○": "[ ]", "−": "-", "²": "^2", "ŷ": "y_hat"}


def say(text: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    lacking = [c for c in set(text) if not c.encode(encoding, "ignore")]
    print(text.translate({ord(c): STAND_INS.get(c, "?") for c in lacking}))
