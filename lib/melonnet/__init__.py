"""Neural networks in NumPy for chapter 5 of the watermelon book."""

from importlib import import_module

# Imported on first use, so that `import melonnet` costs nothing.
_LAZY = {
    "BPClassifier": "melonnet.estimator",
    "load_table": "melonnet.data.tables",
    "read_digit": "melonnet.data.pictures",
}

__all__ = list(_LAZY)


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'melonnet' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *_LAZY]
