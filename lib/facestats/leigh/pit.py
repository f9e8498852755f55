"""The probability integral transform (PIT) and Phi-PIT of Leigh et al. (2002)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from facestats.arguments import real_array


def pit(values: ArrayLike) -> np.ndarray:
    """Replace each value by (mid-rank - 1/2) / n, which is uniform between 0 and 1.

    Parameters
    ----------
    values
        Numbers of any shape, pooled together. NaN stays NaN and is not counted in n.

    Returns
    -------
    numpy.ndarray
        float64, of the same shape.

    Examples
    --------
    >>> fs.pit([1, 2, 2, 3]).tolist()
    [0.125, 0.5, 0.5, 0.875]
    """
    return _transform(values, lambda share: share)


def phi_pit(values: ArrayLike) -> np.ndarray:
    """Replace each value by the normal quantile of its `pit`, which is standard normal.

    Parameters
    ----------
    values
        Numbers of any shape, pooled together. NaN stays NaN and out of the pool.

    Returns
    -------
    numpy.ndarray
        float64, of the same shape, finite and in the same order as `values`.

    Examples
    --------
    >>> fs.phi_pit([1, 2, 2, 3]).round(2).tolist()
    [-1.15, 0.0, 0.0, 1.15]
    """
    return _transform(values, ndtri)


def _transform(values: ArrayLike, quantile: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    array = real_array(values)
    order, ordered = _ascending(array.ravel())
    first = np.ones(len(order), dtype=bool)
    first[1:] = ordered[1:] != ordered[:-1]
    below = np.flatnonzero(first)
    equal = np.diff(below, append=len(order))
    result = np.full(array.size, np.nan)
    result[order] = quantile(uniform(below, equal, len(order))).repeat(equal)
    return result.reshape(array.shape)


def _ascending(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions of the values that are not NaN, smallest first; and numbers that tie as they do."""
    known = np.flatnonzero(~np.isnan(flat))
    values = flat if len(known) == len(flat) else flat[known]
    if flat.dtype != np.float32 or len(flat) > 2**32:
        order = known[np.argsort(values)]
        return order, flat.take(order)
    # Sorting is several times faster than argsort, and 64 bits hold a value above its position.
    # A float's bits order like an integer's once those of negative values are flipped.
    bits = (values + 0).view(np.int32)  # adding zero turns -0.0 into 0.0
    keys = np.left_shift(bits ^ (bits >> 31 & 0x7FFFFFFF), 32, dtype=np.int64)
    keys |= known
    keys.sort()
    np.right_shift(keys, 32, out=bits, casting="unsafe")  # in place, since new memory is slow
    keys &= 0xFFFFFFFF
    return keys, bits


def uniform(below: np.ndarray, equal: np.ndarray, pooled: int) -> np.ndarray:
    """(mid-rank - 1/2) / n. The paper's plain ECDF would send the top score to infinity."""
    return (below + equal / 2) / pooled
