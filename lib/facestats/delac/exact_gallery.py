"""The mean and variance that endless permuted galleries would give, without Monte Carlo.

A contest is a probe and one of its mates. It is a hit if the mate is drawn, and everyone else draws
an image that is not ahead of it. People draw independently, so the chance of a hit is a product
over people, and so is the chance of two hits together.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from facestats.delac.contests import one_hot
from facestats.delac.exact import one_each
from facestats.errors import InputError
from facestats.scores.blocks import Rows
from facestats.scores.scores import Scores
from facestats.scores.sweep import Collector

HOPELESS = 40  # with this many people ahead on average, a hit has a chance under exp(-40)
CONTESTS_AT_ONCE = 128
NEARLY_ZERO = 1e-150  # keeps a place in a sparse product, and its square is still a number


def fixed_probes(scores: Scores, probes: ArrayLike) -> pd.Series:
    """The ``mean`` and ``variance`` of the rank-1 rate, when only the gallery is redrawn.

    `probes` holds one image position a person, such as ``run.probes[0]``.

    Examples
    --------
    >>> scores = fs.Scores.from_embeddings([2, 1, 9, 6, 7], list("AAABB"), "l2")
    >>> fs.fixed_probes(scores, probes=[0, 3]).round(4).to_dict()
    {'mean': 0.75, 'variance': 0.0625}
    """
    probes = one_each(scores, probes, "probes")
    contests, limited, free, size = _Limits.of(scores, *probes.tolist())
    # Logarithms, since the chances of a thousand people multiply.
    single = np.log(free.sum(axis=1) / size)
    alone = np.bincount(limited, single, contests)
    of_contest = one_hot(limited, contests)
    by_image, variance = free.T.tocsr(), 0.0
    for start in range(0, contests, CONTESTS_AT_ONCE):
        some = np.arange(*limited.searchsorted([start, start + CONTESTS_AT_ONCE]))
        # Two contests depend on each other only through the people whom both of them limit.
        both = (free[some] @ by_image).tocoo()
        one, other = some[both.row], both.col
        both.data = np.log(both.data / size[one]) - single[one] - single[other]
        excess = (of_contest[some].T @ both @ of_contest).tocoo()
        variance += np.exp(alone[excess.row] + alone[excess.col]) @ np.expm1(excess.data)
    mean = np.exp(alone).sum()
    return pd.Series({"mean": mean / len(probes), "variance": max(variance, 0) / len(probes) ** 2})


class _Limits(Collector):
    """The limits that contests set on what a person may draw, if they are to be hits.

    The result is the number of contests that can be hits; each limit's contest, ascending; limits x
    images, 1 for each image that is still free; and how many images its person draws from.
    """

    def __init__(self, scores: Scores, *probes: int) -> None:
        self.rows = np.array(probes)
        self.candidates = np.delete(np.arange(scores.shape[1]), self.rows)
        self.owner = scores.gallery_ids[self.candidates]
        self.size = np.bincount(self.owner, minlength=len(scores.people))
        if not self.size[scores.probe_ids[self.rows]].all():
            raise InputError("every probe needs a second image of its person to be the mate")

    def read(self, block: Rows) -> tuple:
        row, column, mate = block.mates
        barred = block.ahead(mate[:, None], row).take(self.candidates, axis=1)
        hopeful = ~np.isnan(mate) & (
            np.einsum("ij,j", barred, 1 / self.size[self.owner]) < HOPELESS
        )
        mate_image = self.candidates.searchsorted(column[hopeful])
        return [sparse.csr_array(barred[hopeful])], [mate_image]

    def result(self, scores: Scores, totals: tuple) -> tuple:
        barred, mate_image = sparse.vstack(totals[0], format="csr"), np.concatenate(totals[1])
        whose = one_hot(self.owner, len(self.size))
        contest, person = (barred @ whose).nonzero()
        images = whose.T.tocsr()[person]
        # Another person may draw any image that is not ahead, and the probe's own only the mate.
        free = sparse.vstack(
            [images - images * barred[contest], one_hot(mate_image, len(self.owner))]
        )
        contest, person = np.r_[contest, : len(mate_image)], np.r_[person, self.owner[mate_image]]
        free = sparse.hstack([free, NEARLY_ZERO * one_hot(person, len(self.size))], format="csr")
        order = np.argsort(contest, kind="stable")
        return len(mate_image), contest[order], free[order], self.size[person[order]]
