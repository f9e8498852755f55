"""Who is ahead of the mate in a permutation experiment: compared once, and counted each trial."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from facestats.arguments import generator
from facestats.delac.draws import Design, Vary, design
from facestats.scores.blocks import Rows, count_rows, true_cells
from facestats.scores.scores import Scores
from facestats.scores.sweep import Collector


class Compared(NamedTuple):
    """A design, the generator that drew it, and who is ahead of the mate in each contest.

    A contest is a probe with a mate that it may meet; they follow the varied side's options.

    Attributes
    ----------
    always
        For each contest, how many people are ahead in every trial: all, if the mate failed.
    sometimes
        Contests x the gallery's options: true for any other image that is ahead whenever drawn.
    """

    plan: Design
    rng: np.random.Generator
    always: np.ndarray
    sometimes: sparse.csr_array


class Contests(Collector):
    """`Compared` scores for one experiment, after which a trial only has to count."""

    def __init__(self, scores: Scores, vary: Vary, rng: Any) -> None:
        self.rng = generator(rng)
        self.plan = design(scores, vary, self.rng)
        gallery, self.rows = self.plan.gallery, self.plan.probes.images
        self.option = [np.full(size, -1) for size in scores.shape]
        for option, side in zip(self.option, (self.plan.probes, gallery), strict=True):
            option[side.images] = np.arange(len(side.images))
        # A gallery image is in every trial if it is its person's only option.
        self.steady, self.drawn = np.zeros((2, scores.shape[1]), dtype=bool)
        self.steady[gallery.images] = np.repeat(gallery.counts == 1, gallery.counts)
        self.drawn[gallery.images] = ~self.steady[gallery.images]

    def read(self, block: Rows) -> tuple:
        row, column, mate = block.mates
        probe, option = self.option[0][block.rows[row]], self.option[1][column]
        met = (probe >= 0) & (option >= 0)
        ahead = block.ahead(mate[met, None], row[met])
        always = count_rows(ahead & self.steady)
        always[np.isnan(mate[met])] = len(self.plan.gallery.counts)
        ahead &= self.drawn
        contest, rival = true_cells(ahead)
        number = (option if self.plan.vary == "gallery" else probe)[met]
        return [number], [always], [number[contest]], [self.option[1][rival]]

    def result(self, scores: Scores, totals: tuple) -> Compared:
        number, always, contest, rival = map(np.concatenate, totals)
        shape = len(number), len(self.plan.gallery.images)
        sometimes = sparse.csr_array((np.ones(len(rival), bool), (contest, rival)), shape)
        return Compared(self.plan, self.rng, always[np.argsort(number)], sometimes)


def run_trials(contests: Compared, trials: int, last: int, rng: np.random.Generator) -> np.ndarray:
    """Trials x ranks 1 to `last`: the share of probes with fewer people ahead than the rank."""
    plan = contests.plan
    if plan.vary == "probe":
        batches = _count_probes(contests, last, plan.probes.marks(trials, rng))
    else:
        batches = _count_galleries(contests, last, plan.gallery.marks(trials, rng))
    counts = np.hstack(list(batches))
    for rank in range(1, last):  # several times faster than cumsum down the columns
        counts[rank] += counts[rank - 1]
    return (counts[:last] / len(plan.probes.counts)).T


def _count_probes(contests: Compared, last: int, batches: Iterable) -> Iterator[np.ndarray]:
    """Yield, for each batch, ranks x trials: the number of probes at that rank.

    In a fixed gallery an image's rank never changes, so a trial only adds up the images drawn.
    """
    subjects = len(contests.plan.probes.counts)
    by_rank = one_hot(np.minimum(contests.always, last), last + 1, np.min_scalar_type(subjects)).T
    return (by_rank @ drawn for drawn in batches)


def _count_galleries(contests: Compared, last: int, batches: Iterable) -> Iterator[np.ndarray]:
    """The same for galleries: count the rivals drawn for every mate, and keep the drawn mates'."""
    options, subjects = contests.plan.gallery.counts, len(contests.plan.probes.counts)
    # The narrowest type that holds any count lets a product add the most trials at once.
    narrow = np.min_scalar_type(len(options))
    rivals, always = contests.sometimes.astype(narrow), contests.always.astype(narrow)[:, None]
    by_person = one_hot(np.arange(subjects).repeat(options[:subjects]), subjects, narrow).T
    for drawn in batches:
        trials = drawn.shape[1]
        ahead = by_person @ ((rivals @ drawn + always) * drawn[: len(always)])
        cell = np.multiply(np.minimum(ahead, last), trials, dtype=np.intp)
        cell += np.arange(trials)
        counts = np.zeros((last + 1, trials), narrow)
        np.add.at(counts.ravel(), cell.ravel(), narrow.type(1))
        yield counts


def one_hot(columns: np.ndarray, width: int, dtype: DTypeLike = float) -> sparse.csr_array:
    """A row for each of `columns`, with a 1 there. Transposed, it adds up rows by their group."""
    ones, starts = np.ones(len(columns), dtype), np.arange(len(columns) + 1)
    return sparse.csr_array((ones, columns, starts), (len(columns), width))
