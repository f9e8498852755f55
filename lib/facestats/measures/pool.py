"""Where the mates' scores stand among the rivals'.

Phi-PIT and the ROC both need only this: for each mate's score, how many scores are closer and how
many are equal. Counts add up over blocks, so the pool of scores is never held, let alone ranked.
"""

from dataclasses import dataclass
from operator import add
from typing import Any, NamedTuple

import numpy as np

from facestats.arguments import check_mates
from facestats.errors import Unsupported
from facestats.scores.blocks import Block, Pairs
from facestats.scores.scores import Scores
from facestats.scores.sweep import Collector

LARGEST_BLOCK = 2**22
SAMPLE_STEP = 1009  # a prime, so that a sample does not keep to a few columns
FEW_AHEAD = 0.03


class Counts(NamedTuple):
    """How many comparisons are `closer` than each mate's score, and how many `equal` to it.

    In all, `made` comparisons count, of which `failed` failed.
    """

    closer: np.ndarray
    equal: np.ndarray
    made: int
    failed: int


@dataclass(frozen=True)
class Pooled:
    """The mates, and the counts at each of their `distinct` scores, which ascend in closeness.

    `which` is each mate's position in `distinct`, or one past its end for a failure.
    """

    mates: Pairs
    distinct: np.ndarray
    which: np.ndarray
    of_mates: Counts
    of_rivals: Counts

    @property
    def of_all(self) -> Counts:
        """The counts among mates and rivals together."""
        return Counts(*map(add, self.of_mates, self.of_rivals))

    def equal_weights(self, scores: Scores) -> np.ndarray:
        """The weight at each `distinct` score, then of failures, if a person's mates weigh 1."""
        person = scores.probe_ids[self.mates.row]
        return np.bincount(self.which, 1 / np.bincount(person)[person])


class Pool(Collector):
    """`Pooled`, for any layout."""

    uses_mates = True

    def __init__(self, scores: Scores) -> None:
        self.mates = scores.mate_scores()
        check_mates(len(self.mates.row))
        distinct, self.which = np.unique(self.mates.closeness, return_inverse=True)
        self.distinct = distinct[~np.isnan(distinct)]
        self.cells = min(4 * len(distinct), LARGEST_BLOCK)  # each block searches for them all
        self.lowest = distinct[0]
        with np.errstate(over="ignore"):
            self.floor = np.nextafter(self.lowest, -np.inf)

    @classmethod
    def of(cls, scores: Scores, *options: Any) -> Pooled:
        if scores.cut_off:
            raise Unsupported("a search's hits are only the closest pairs, and this needs all")
        return super().of(scores, *options)

    def read(self, block: Block) -> tuple:
        made = block.values.size - len(block.not_rivals)
        lowest, turn = self.lowest, block.scores.turn
        # Rivals behind every mate count for nothing, and for a good matcher that is nearly all.
        if np.mean(turn(block.values.flat[::SAMPLE_STEP]) >= lowest) < FEW_AHEAD:
            pool = np.sort(turn(block.values.compress(block.ahead(lowest).ravel())))
            failed = block.failed_rivals
        else:  # made equal, they cost the sort less than picking out the others would
            pool = block.of_rivals(self.floor).ravel("K")
            pool.sort()
            pool = pool[: pool.searchsorted(pool.dtype.type(np.nan))]
            failed = made - len(pool)
        below = pool.searchsorted(self.distinct)
        equal = np.zeros_like(below)
        if len(pool):
            met = np.flatnonzero(pool.take(below, mode="clip") == self.distinct)
            equal[met] = pool.searchsorted(self.distinct[met], "right") - below[met]
        return len(pool) - below - equal, equal, made, failed

    def result(self, scores: Scores, totals: tuple) -> Pooled:
        equal = np.bincount(self.which)[: len(self.distinct)]
        made, scored = len(self.which), int(equal.sum())
        of_mates = Counts(scored - equal.cumsum(), equal, made, made - scored)
        return Pooled(self.mates, self.distinct, self.which, of_mates, Counts(*totals))
