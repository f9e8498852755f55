"""Where scores are kept. A matrix and a list of pairs are here; embeddings are apart."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from facestats.errors import InputError
from facestats.scores.blocks import Block, Pairs, Rows

if TYPE_CHECKING:
    from facestats.scores.scores import Scores

FEWEST_SPACED_ROWS = 32


class Store(ABC):
    """What every store offers. The defaults suit one that can score any probe against any image."""

    shape: tuple[int, int]
    complete = True
    fewest_rows = 1  # that are worth reading at one time

    @abstractmethod
    def values(self, rows: slice | np.ndarray) -> np.ndarray:
        """Rows x gallery images on the matcher's own scale, with NaN for a failure."""

    @abstractmethod
    def at(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        """The scores of single pairs."""

    @abstractmethod
    def reordered(self, rows: np.ndarray, columns: np.ndarray) -> Self:
        """The store with only these rows and columns, in this order."""

    @property
    def size(self) -> int:
        """The number of scores."""
        return self.shape[0] * self.shape[1]

    def tasks(self, cells: int, rows: np.ndarray | None = None) -> list[Any]:
        """Cut the store, or some of its `rows`, into parts for `blocks` of about `cells` scores."""
        rows = np.arange(self.shape[0]) if rows is None else rows
        step = max(self.fewest_rows, cells // self.shape[1])
        return [rows[start : start + step] for start in range(0, len(rows), step)]

    def spaced(self, cells: int) -> Any:
        """One task that holds about `cells` scores, evenly spread over the store."""
        return spaced(self.shape[0], max(FEWEST_SPACED_ROWS, cells // self.shape[1]))

    def blocks(self, scores: "Scores", task: Any, cells: int) -> Iterator[Block]:
        """Read one of the `tasks`, and hand it out in blocks that fit the processor's cache."""
        consecutive = (np.diff(task) == 1).all()  # a slice of a matrix needs no copy
        values = self.values(slice(task[0], task[-1] + 1) if consecutive else task)
        step, columns = max(1, cells // self.shape[1]), np.arange(self.shape[1])
        for part in (slice(start, start + step) for start in range(0, len(task), step)):
            yield Rows(scores, values[part], task[part], columns)

    def mate_scores(self, scores: "Scores") -> Pairs:
        """Every same-person comparison that counts."""
        row, column = scores.mates()
        return Pairs(row, column, scores.turn(self.at(row, column)))


@dataclass(eq=False)
class Matrix(Store):
    """An array or a memory map, never copied: any `order` of its two axes is applied on reading."""

    array: Any
    failure: tuple[float, ...] = ()
    order: tuple[np.ndarray, np.ndarray] | None = None

    def __post_init__(self) -> None:
        self.shape = (len(self.order[0]), len(self.order[1])) if self.order else self.array.shape

    def values(self, rows: slice | np.ndarray) -> np.ndarray:
        if self.order is None:
            return decoded(self.array[rows], self.failure)
        return decoded(self.array[self.order[0][rows]].take(self.order[1], axis=1), self.failure)

    def at(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        return decoded(self.array[self._in_array(row, column)], self.failure)

    def reordered(self, rows: np.ndarray, columns: np.ndarray) -> Self:
        return replace(self, order=self._in_array(rows, columns))

    def _in_array(self, row: np.ndarray, column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (self.order[0][row], self.order[1][column]) if self.order else (row, column)


@dataclass(eq=False)
class PairList(Store):
    """A `table` with a row a comparison: ``row``, ``column``, ``score`` and any other columns."""

    table: pd.DataFrame
    shape: tuple[int, int]
    anonymous: bool = False
    complete = False

    def __post_init__(self) -> None:
        self.row, self.column, self.score = (
            self.table[name].to_numpy() for name in ("row", "column", "score")
        )

    @property
    def size(self) -> int:
        return len(self.score)

    @property
    def cells(self) -> np.ndarray:
        """Each pair's flat position in the matrix of all pairs."""
        return np.ravel_multi_index((self.row, self.column), self.shape)

    def values(self, rows: slice | np.ndarray) -> np.ndarray:
        wanted = np.arange(self.shape[0])[rows]
        return self.at(wanted[:, None], np.arange(self.shape[1]))

    def at(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        cells, first = np.unique(self.cells, return_index=True)
        wanted = np.ravel_multi_index((row, column), self.shape)
        place = cells.searchsorted(wanted).clip(max=len(cells) - 1)
        return np.where(cells[place] == wanted, self.score[first[place]], np.nan)

    def reordered(self, rows: np.ndarray, columns: np.ndarray) -> Self:
        row = pd.Index(rows).get_indexer(self.row)
        column = pd.Index(columns).get_indexer(self.column)
        table = self.table.assign(row=row, column=column)[(row >= 0) & (column >= 0)]
        return replace(self, table=table, shape=(len(rows), len(columns)))

    def tasks(self, cells: int, rows: np.ndarray | None = None) -> list[Any]:
        return [slice(start, start + cells) for start in range(0, self.size, cells)]

    def spaced(self, cells: int) -> Any:
        return spaced(self.size, cells)

    def blocks(self, scores: "Scores", task: Any, cells: int) -> Iterator[Block]:
        yield Block(scores, self.score[task], self.row[task], self.column[task])

    def mate_scores(self, scores: "Scores") -> Pairs:
        same = np.flatnonzero(scores.probe_ids[self.row] == scores.gallery_ids[self.column])
        same = same[scores.counted(self.row[same], self.column[same])]
        row, column = (axis[same].astype(np.intp) for axis in (self.row, self.column))
        return Pairs(row, column, scores.turn(self.score[same]))


def store_for(matrix: Any, failure: tuple[float, ...]) -> Store:
    """The store that suits what a user gave as a matrix."""
    if isinstance(matrix, Store):
        return matrix
    if isinstance(matrix, pd.DataFrame) and not all(isinstance(t, np.dtype) for t in matrix.dtypes):
        numeric = all(map(pd.api.types.is_numeric_dtype, matrix.dtypes))
        matrix = matrix.to_numpy(float, na_value=np.nan) if numeric else matrix
    try:
        matrix = matrix.tocoo() if sparse.issparse(matrix) else np.asanyarray(matrix)
    except ValueError as error:
        raise InputError("the rows of the score matrix differ in length") from error
    if np.ma.isMaskedArray(matrix):
        matrix = np.ma.filled(matrix.astype(np.result_type(matrix.dtype, np.float32)), np.nan)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"scores must be a probes x gallery matrix, not of shape {matrix.shape}")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"scores must be real numbers, not {matrix.dtype}")
    if not sparse.issparse(matrix):
        return Matrix(matrix, failure)
    if not np.diff(np.sort(np.ravel_multi_index(matrix.coords, matrix.shape))).all():
        raise InputError(
            "the sparse matrix holds some pair twice, and SciPy would add the two scores. "
            "Keep one, or use Scores.from_pairs"
        )
    table = {"row": matrix.row, "column": matrix.col, "score": decoded(matrix.data, failure)}
    return PairList(pd.DataFrame(table), matrix.shape)


def spaced(count: int, most: int) -> np.ndarray:
    """All of `count` positions, or `most` of them evenly spread."""
    return np.arange(count) if count <= most else np.arange(most) * (count - 1) // max(most - 1, 1)


def decoded(values: np.ndarray, failure: tuple[float, ...]) -> np.ndarray:
    """Numbers of any shape as floats, with NaN for each `failure` code."""
    values = np.asarray(values, np.float32 if np.can_cast(values.dtype, np.float32) else np.float64)
    for code in failure:
        # A code such as -FLT_MAX is quoted to fewer digits than it is stored with.
        with np.errstate(over="ignore", invalid="ignore"):
            huge = 1e30 < abs(code) < np.inf
            failed = abs(values / code - 1) < 1e-5 if huge else values == code
        values = np.where(failed, np.nan, values)
    return values
