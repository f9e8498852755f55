"""The rank of each probe's mate, and the cumulative match characteristic (CMC)."""

import numpy as np
import pandas as pd

from facestats.arguments import check_count, check_mates, check_scores
from facestats.scores.blocks import Rows, count_rows, true_cells
from facestats.scores.scores import Scores
from facestats.scores.sweep import Collector, swept


class Ranks(Collector):
    """Each probe's rank: infinite if its mates failed, and NaN if it has none."""

    def __init__(self, scores: Scores) -> None:
        self.counts_images = gallery_size(scores) == scores.shape[1]

    def read(self, block: Rows) -> tuple:
        ahead = block.ahead(block.best_mate[:, None])
        if not self.counts_images:
            row, column = true_cells(ahead)
            ahead = np.zeros((len(ahead), len(block.scores.people)), dtype=bool)
            ahead[row, block.scores.gallery_ids[column]] = True
        rank = np.where(np.isnan(block.best_mate), np.inf, 1 + count_rows(ahead))
        rank[np.bincount(block.mates.row, minlength=len(rank)) == 0] = np.nan
        return ([rank],)

    def result(self, scores: Scores, totals: tuple) -> np.ndarray:
        return np.concatenate(totals[0])


class Ties(Collector):
    """For each probe, whether a rival has the same score as its best mate."""

    def read(self, block: Rows) -> tuple:
        equal = block.values == block.scores.turn(block.best_mate)[:, None]
        equal &= block.is_rival
        return ([equal.any(axis=1)],)

    def result(self, scores: Scores, totals: tuple) -> np.ndarray:
        return np.concatenate(totals[0])


def gallery_size(scores: Scores) -> int:
    """The last rank: the gallery's people, or its images under the re-identification protocol."""
    return scores.shape[1] if scores.camera_ids else scores.enrolled


def ranks(scores: Scores) -> pd.DataFrame:
    """The rank of each probe's mate among the people of the gallery.

    A person with several gallery images counts once, by the best of them, unless cameras call up
    the re-identification protocol, which counts images. A tie counts against the mate.

    Parameters
    ----------
    scores
        Probes x gallery images. All against all, each image is matched against all the others.

    Returns
    -------
    pandas.DataFrame
        A row a probe: its ``subject``; the ``rank``, from 1, which is infinite if the mate's
        comparison failed and NaN if the gallery holds no mate; and whether the mate is ``tied``
        with another person's image.

    Examples
    --------
    >>> scores = fs.Scores([[0.1, 0.9], [0.2, 0.2]], probes=["ada", "ben"], gallery=["ada", "ben"])
    >>> fs.ranks(scores)
      subject  rank   tied
    0     ada   1.0  False
    1     ben   2.0   True
    """
    check_scores(scores, ranked=True)
    scores = swept(scores, [(Ranks,), (Ties,)])
    return pd.DataFrame(
        {"subject": scores.probes, "rank": Ranks.of(scores), "tied": Ties.of(scores)}
    )


def cmc(scores: Scores, max_rank: int = 80) -> pd.Series:
    """The share of probes whose mate is within each rank, among the probes that have a mate.

    Parameters
    ----------
    scores
        Probes x gallery images. All against all, each image is matched against all the others.
    max_rank
        The last rank, unless the gallery is smaller.

    Returns
    -------
    pandas.Series
        Rates from 0 to 1, indexed by rank. `census` names the people who were left out.

    Examples
    --------
    >>> scores = fs.Scores([[0.1, 0.9], [0.2, 0.3]], probes=["ada", "ben"], gallery=["ada", "ben"])
    >>> fs.cmc(scores).to_dict()
    {1: 0.5, 2: 1.0}
    """
    check_count("max_rank", max_rank)
    check_scores(scores, ranked=True)
    rank = Ranks.of(scores)
    mated = np.count_nonzero(~np.isnan(rank))
    check_mates(int(mated))
    last = min(max_rank, gallery_size(scores))
    hits = np.bincount(rank[rank <= last].astype(int), minlength=last + 1)[1:]
    return pd.Series(hits.cumsum() / mated, pd.RangeIndex(1, last + 1, name="rank"), name="rate")
