"""The store that keeps a vector an image, and computes scores when they are needed."""

import copy
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from facestats.errors import InputError
from facestats.scores.blocks import true_cells
from facestats.scores.stores import Store, decoded

Metric = Literal["cosine", "dot", "l1", "l2"]
PRODUCT_ROWS = 128  # with fewer, a matrix product spends its time reading the gallery
PRODUCT_CELLS = 2**27  # the most scores that one product may give


class Embeddings(Store):
    """Probes x gallery scores between vectors, never held whole.

    A vector has failed if it is not finite, if it is a `failure` code throughout, or if it is zero
    under cosine: its scores are NaN. Cosine and dot are similarities; l1 and l2 are distances.
    Scores have the precision of the vectors: float32 at least, and float64 for whole numbers. Equal
    gallery vectors tie exactly.

    Parameters
    ----------
    probes, gallery
        Images x dimensions. With no gallery, the probes are scored against each other.
    """

    def __init__(
        self,
        probes: ArrayLike,
        gallery: ArrayLike | None,
        metric: Metric,
        failure: tuple[float, ...] = (),
    ) -> None:
        if metric not in get_args(Metric):
            raise InputError(f"metric must be one of {', '.join(get_args(Metric))}, not {metric!r}")
        sets = [as_vectors(each) for each in (probes, gallery) if each is not None]
        if sets[0].shape[1] != sets[-1].shape[1]:
            raise InputError(
                f"probe vectors have {sets[0].shape[1]} dimensions and gallery vectors "
                f"{sets[-1].shape[1]}; both must come from the same model"
            )
        self.metric = metric
        self.dtype = np.result_type(*map(_precision, sets))
        sets = [self._prepare(each, failure) for each in sets]
        if metric == "l2":
            # Distances come from dot products, which lose digits far from the origin. Moving the
            # origin to one of the vectors, rather than to their mean, keeps whole numbers whole.
            origin = sets[-1][np.isfinite(sets[-1][:, 0]).argmax()].copy()
            for each in sets:
                each -= origin
        self._keep(sets[0], sets[-1])

    def _prepare(self, vectors: np.ndarray, failure: tuple[float, ...]) -> np.ndarray:
        prepared = vectors.astype(self.dtype, order="C")
        with np.errstate(invalid="ignore", over="ignore"):
            squares = _squares(prepared)
            prepared[~np.isfinite(squares)] = np.nan
            if failure:
                prepared[np.isnan(decoded(prepared, failure)).all(axis=1)] = np.nan
            if self.metric == "cosine":
                prepared /= np.where(squares > 0, np.sqrt(squares), np.nan)[:, None]
        return prepared

    def _keep(self, probes: np.ndarray, gallery: np.ndarray) -> None:
        self.probes, self.gallery, self.shape = probes, gallery, (len(probes), len(gallery))
        self.fewest_rows = max(1, min(PRODUCT_ROWS, PRODUCT_CELLS // len(gallery)))
        self._gallery_squares = _squares(gallery)
        self._copies, self._originals = duplicates(gallery)

    def values(self, rows: slice | np.ndarray) -> np.ndarray:
        block = self._score(self.probes[rows], slice(None))
        # A matrix product rounds differently from column to column, which would break ties.
        block[..., self._copies] = block[..., self._originals]
        return block

    def at(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        # Rows that want the same columns, as one person's do, share a small product.
        least = np.full(self.shape[0], self.shape[1])
        np.minimum.at(least, row, column)
        by_least = np.argsort(least, kind="stable")
        product, place = np.divmod(np.argsort(by_least)[row], PRODUCT_ROWS)
        found = np.empty(len(row), self.dtype)
        order, ends = np.argsort(product, kind="stable"), np.bincount(product).cumsum()
        for number, part in enumerate(np.split(order, ends[:-1])):
            rows = by_least[number * PRODUCT_ROWS :][:PRODUCT_ROWS]
            columns, which = np.unique(column[part], return_inverse=True)
            found[part] = self._score(self.probes[rows], columns)[place[part], which]
        return found

    def reordered(self, rows: np.ndarray, columns: np.ndarray) -> Self:
        moved = copy.copy(self)
        moved._keep(self.probes[rows], self.gallery[columns])
        return moved

    def _score(self, probes: np.ndarray, columns: slice | np.ndarray) -> np.ndarray:
        gallery = self.gallery[columns]
        if self.metric == "l1":
            from scipy.spatial.distance import cdist

            return cdist(probes, gallery, "cityblock").astype(self.dtype, copy=False)
        if self.metric != "l2":
            return probes @ gallery.T
        block, squares = (-2 * probes) @ gallery.T, _squares(probes)[:, None]
        block += self._gallery_squares[columns]
        block += squares
        # A short distance is the small difference of large terms, so it is measured directly.
        row, column = true_cells(block <= squares * np.sqrt(np.finfo(self.dtype).eps))
        for part in (slice(start, start + 4096) for start in range(0, len(row), 4096)):
            block[row[part], column[part]] = _squares(probes[row[part]] - gallery[column[part]])
        return np.sqrt(block, out=block)


def _precision(vectors: np.ndarray) -> type:
    # Sums of products of whole numbers soon pass 2**24, where float32 stops being exact.
    return np.float32 if vectors.dtype.kind == "f" and vectors.itemsize <= 4 else np.float64


def _squares(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", vectors, vectors)


def duplicates(*sets: np.ndarray) -> np.ndarray:
    """2 x copies: the position of each vector that repeats an earlier one, and of that one.

    The positions run on from one of the `sets` to the next.
    """
    weights = np.arange(1, sets[0][0].nbytes // 2, 2, dtype=np.uint32)
    sums = [np.einsum("ij,j->i", each.view(np.uint32), weights) for each in sets]
    ordered = np.sort(np.concatenate(sums))
    if not len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        return np.empty((2, 0), np.intp)
    masks = [np.isin(each, repeated) for each in sums]
    suspects = np.flatnonzero(np.concatenate(masks))
    rows = np.concatenate([each[mask] for each, mask in zip(sets, masks, strict=True)])
    whole_rows = rows.view(f"V{rows[0].nbytes}").ravel()
    _, first, group = np.unique(whole_rows, return_index=True, return_inverse=True)
    originals = suspects[first[group]]
    return np.stack([suspects, originals])[:, suspects != originals]


def as_vectors(values: ArrayLike) -> np.ndarray:
    """`values` as an images x dimensions array of real numbers."""
    try:
        vectors = np.asarray(values)
    except ValueError as error:
        raise InputError("the embeddings differ in their number of dimensions") from error
    if vectors.ndim == 1:
        vectors = vectors[:, None]
    if vectors.ndim != 2 or vectors.dtype.kind not in "biuf" or vectors.size == 0:
        raise InputError("embeddings must be numbers, with one row an image")
    return vectors
