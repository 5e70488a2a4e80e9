"""`a @ b` and a sum over the batch, in the forms that cost least on small arrays."""

from functools import lru_cache

import numpy as np

from melonnet.core.layer import Array

SMALL = 4096  # entries of a product


def product(a: Array, b: Array, out: Array | None = None) -> Array:
    """`dot` is the quicker call, but has no replica axis and is slower when large."""
    small = a.ndim == b.ndim == 2 and len(a) * b.shape[1] <= SMALL
    if small and (out is None or (out.dtype == a.dtype == b.dtype and out.flags["C"])):
        return a.dot(b, out)
    if b.ndim != 3 or (b if out is None else out).strides[0] != b.itemsize:
        return np.matmul(a, b, out)
    # The replicas lie side by side in memory, an order that BLAS cannot use.
    if a.shape[-1] == 1:
        return np.multiply(a, b, out)
    return np.einsum("...ij,...jk->...ik", a, b, out=out)


def batch_sum(a: Array) -> Array:
    """(..., n, k) to (..., 1, k)."""
    if a.shape[-2] == 1:
        return a
    ones = _ones(a.shape[-2], a.dtype)
    return ones.dot(a) if a.ndim == 2 else ones @ a


@lru_cache(maxsize=16)
def _ones(n: int, dtype: np.dtype) -> Array:
    return np.ones((1, n), dtype)
