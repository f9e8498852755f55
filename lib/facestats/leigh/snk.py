"""Cluster algorithms by their mean match score: Student-Newman-Keuls (SNK) and Tukey's test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from facestats.arguments import check_fraction
from facestats.errors import Unsupported
from facestats.leigh.cells import cells
from facestats.leigh.studentized import critical_range, range_tail


@dataclass(frozen=True, repr=False, eq=False)
class Clustering:
    """Groups of algorithms that a test could not tell apart.

    Attributes
    ----------
    clusters
        Lists of names, best first. They may overlap.
    means
        Each algorithm's mean score, best first.
    alpha
        The level of the test.
    """

    clusters: list[list[str]]
    means: pd.Series
    alpha: float

    def __repr__(self) -> str:
        table = self.means.to_frame()
        for number, members in enumerate(self.clusters, 1):
            table[number] = np.where(table.index.isin(members), "|", "")
        return table.to_string()


@dataclass(frozen=True, repr=False, eq=False)
class Tukey(Clustering):
    """A `Clustering`, with the test of every pair.

    Attributes
    ----------
    pairs
        A row a pair, the better one first: ``a``, ``b``, ``difference`` (a less b), its
        simultaneous interval ``low`` to ``high``, and the adjusted ``p``.
    """

    pairs: pd.DataFrame


def snk(table: pd.DataFrame, alpha: float = 0.05) -> Clustering:
    """Step down from the range of all means to ever shorter runs of them.

    The error term is the two-way model's residual, with each pair's own group sizes. A run whose
    ends do not differ is a cluster, and nothing inside it is tested again.

    Parameters
    ----------
    table
        A row a match score: ``algorithm``, ``subject`` and ``score``.
    alpha
        The level of each test. It bounds the family-wise error only when all means are equal.

    Examples
    --------
    >>> table = fs.match_scores(fs.simulate(10, noise={"sharp": 0.6, "blurred": 1.2}))
    >>> fs.snk(table).clusters
    [['sharp'], ['blurred']]
    """
    means, difference, error, df = _contrasts(table, alpha)
    together = np.eye(len(means), dtype=bool)
    for span in range(len(means), 1, -1):
        for first in range(len(means) - span + 1):
            ends = first, first + span - 1
            if not together[ends] and range_tail(difference[ends] / error[ends], span, df) > alpha:
                together[first : first + span, first : first + span] = True
    return Clustering(_runs(together, means.index), means, alpha)


def tukey(table: pd.DataFrame, alpha: float = 0.05) -> Tukey:
    """Test every pair against the range of all means (Tukey-Kramer), on `snk`'s error term.

    A cluster is a longest run of neighbouring means among which no pair differs. With unequal
    group sizes two algorithms may share no cluster and yet not differ: ``pairs`` decides.

    Parameters
    ----------
    table
        A row a match score: ``algorithm``, ``subject`` and ``score``.
    alpha
        The family-wise error rate, whichever means are equal.

    Examples
    --------
    >>> table = fs.match_scores(fs.simulate(10, noise={"sharp": 0.6, "blurred": 1.2}))
    >>> fs.tukey(table).clusters
    [['sharp'], ['blurred']]
    """
    means, difference, error, df = _contrasts(table, alpha)
    a, b = np.triu_indices(len(means), 1)
    gap, error = difference[a, b], error[a, b]
    p = range_tail(gap / error, len(means), df)
    margin = critical_range(alpha, len(means), df) * error
    pairs = pd.DataFrame({"a": means.index[a], "b": means.index[b], "difference": gap})
    pairs = pairs.assign(low=gap - margin, high=gap + margin, p=p)
    together = np.eye(len(means), dtype=bool)
    together[a, b] = together[b, a] = p > alpha
    return Tukey(_runs(together, means.index), means, alpha, pairs)


def _contrasts(table: pd.DataFrame, alpha: float) -> tuple[pd.Series, np.ndarray, np.ndarray, int]:
    """Means (best first), each pair's difference and studentizing error, and the residual's df."""
    check_fraction("alpha", alpha)
    grid = cells(table)
    if grid.untestable:
        raise Unsupported(grid.untestable)
    order = np.argsort(-grid.margin(1), kind="stable")
    means, counts = grid.margin(1)[order], grid.counts.sum(axis=1)[order]
    variance = grid.residual_ss / grid.residual_df / counts
    error = np.sqrt((variance[:, None] + variance) / 2)
    named = pd.Series(means + grid.origin, grid.algorithms[order], name="mean")
    return named, means[:, None] - means, error, grid.residual_df


def _runs(together: np.ndarray, names: pd.Index) -> list[list[str]]:
    """The longest runs of `names` in which every pair is `together`."""
    runs, stop = [], 0
    for start in range(len(names)):
        reached = stop
        while stop < len(names) and together[stop, start:stop].all():
            stop += 1
        if stop > reached:
            runs.append(names[start:stop].tolist())
    return runs
