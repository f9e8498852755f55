"""A block: the few scores that a sweep has in hand at one time.

A *rival* is a comparison with another person's image. *Closeness* is a score turned so that larger
is closer, whatever the matcher's own direction.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from facestats.scores.scores import Scores

EVERY = slice(None)


class Pairs(NamedTuple):
    """For each of some comparisons: its row, its column and its closeness, NaN if it failed."""

    row: np.ndarray
    column: np.ndarray
    closeness: np.ndarray


@dataclass(eq=False)
class Block:
    """Part of a list of pairs: each pair's raw score in `values`, and its `rows` and `columns`."""

    scores: "Scores"
    values: np.ndarray
    rows: np.ndarray
    columns: np.ndarray

    @cached_property
    def not_rivals(self) -> np.ndarray:
        """The flat positions, ascending, of the pairs that show one person or are ignored."""
        scores = self.scores
        return np.flatnonzero(scores.probe_ids[self.rows] == scores.gallery_ids[self.columns])

    @cached_property
    def is_rival(self) -> np.ndarray:
        """For each of the `values`, whether it compares two different people, and counts."""
        is_rival = np.ones(self.values.shape, dtype=bool)
        is_rival.flat[self.not_rivals] = False
        return is_rival

    @cached_property
    def failed_rivals(self) -> int:
        """The number of rivals whose comparison failed."""
        failed = np.isnan(self.values)
        return int(np.count_nonzero(failed) - np.count_nonzero(failed.flat[self.not_rivals]))

    def ahead(self, closeness: Any, rows: Any = EVERY) -> np.ndarray:
        """Which rivals are ahead of a mate of this `closeness`. A tie is ahead; a failure never is.

        `closeness` is one number, or a column with one for each of the block's chosen `rows`.
        """
        values = self.values[rows]
        with np.errstate():  # which puts the buffer's size back
            np.setbufsize(512)  # NumPy would copy rows that are shorter than its buffer
            # Turning the mate costs nothing, and turning the block would cost more than comparing.
            ahead = values <= -closeness if self.scores.kind == "distance" else values >= closeness
        if rows is EVERY:
            ahead.flat[self.not_rivals] = False  # they are few, so this is quicker than a mask
        else:
            ahead &= self.is_rival[rows]
        return ahead

    def of_rivals(self, floor: Any = -np.inf) -> np.ndarray:
        """A new array with each rival's closeness, raised to `floor`, and NaN for other pairs."""
        if self.scores.kind == "distance":
            closeness = np.minimum(self.values, -floor)
            closeness *= -1
        else:
            closeness = np.maximum(self.values, floor)
        closeness.flat[self.not_rivals] = np.nan
        return closeness

    def pairs(self, cells: np.ndarray) -> Pairs:
        """The comparisons at these flat positions, with their rows and columns in the scores."""
        return Pairs(self.rows[cells], self.columns[cells], self.scores.turn(self.values[cells]))


class Rows(Block):
    """Some probes against the whole gallery: `values` is `rows` x `columns`."""

    @cached_property
    def not_rivals(self) -> np.ndarray:
        row, column = self._same_person
        cells = row * len(self.columns) + column
        if self.scores.ignore is None:
            return cells
        ignored = self.scores.ignore[self.rows].toarray()
        ignored.flat[cells] = True
        return np.flatnonzero(ignored)

    @cached_property
    def mates(self) -> Pairs:
        """The mates, with each row counted from the top of the block, in ascending order."""
        row, column = self._same_person
        counted = self.scores.counted(self.rows[row], column)
        row, column = row[counted], column[counted]
        return Pairs(row, column, self.scores.turn(self.values[row, column]))

    @cached_property
    def best_mate(self) -> np.ndarray:
        """For each row, its closest mate's closeness; NaN if it has none that succeeded."""
        best = np.full(len(self.rows), np.nan, dtype=self.values.dtype)
        np.fmax.at(best, self.mates.row, self.mates.closeness)
        return best

    @cached_property
    def _same_person(self) -> tuple[np.ndarray, np.ndarray]:
        return self.scores.same_person(self.rows)

    def closest_rivals(self) -> np.ndarray:
        """For each row, its closest rival's closeness; NaN if it has none that succeeded."""
        if not self.values.flags.c_contiguous:  # as a DataFrame's and MATLAB's are not
            return np.fmax.reduce(self.of_rivals(), axis=1)
        values, skipped = self.values.ravel(), self.not_rivals
        distance = self.scores.kind == "distance"
        quick, past_nan = (np.minimum, np.fmin) if distance else (np.maximum, np.fmax)
        # The runs of rivals between the skipped cells are reduced as fast as whole rows.
        starts = np.arange(len(self.rows)) * len(self.columns)
        runs = np.sort(np.concatenate([starts, skipped, skipped + 1]))
        runs = runs[runs < np.append(runs[1:], len(values))]
        for closest in (quick, past_nan):
            best = closest.reduceat(values, runs)
            best[runs.searchsorted(skipped)] = np.nan
            if np.count_nonzero(np.isnan(best)) == len(skipped):
                break
        return self.scores.turn(past_nan.reduceat(best, runs.searchsorted(starts)))

    def pairs(self, cells: np.ndarray) -> Pairs:
        row, column = np.divmod(cells, len(self.columns))
        return Pairs(self.rows[row], column, self.scores.turn(self.values.ravel()[cells]))


def true_cells(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row and column of each true cell, as `numpy.nonzero` gives them but several times faster."""
    cell = np.flatnonzero(mask)
    row = cell // mask.shape[1]
    return row, cell - row * mask.shape[1]


def count_rows(mask: np.ndarray) -> np.ndarray:
    """The number of true cells in each row, several times faster than `numpy.sum`."""
    counts = np.bitwise_count(np.packbits(mask, axis=1))
    return counts.sum(axis=1, dtype=np.uint32).astype(np.intp)  # narrow sums are quicker
