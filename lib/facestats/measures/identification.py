"""``rank-K``: the identification rate, and the CMC around it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from facestats.arguments import check_count, check_mates, check_scores
from facestats.errors import InputError
from facestats.inference.estimate import Estimate, equally_weighted, share
from facestats.measures.measure import Measure, unmated_images
from facestats.measures.ranks import Ranks, gallery_size
from facestats.measures.splits import EverySplit
from facestats.scores.scores import Scores


class RankRate(Measure):
    """The share of probes whose mate is within a rank.

    All against all, it is the mean over every choice of one gallery image a person.
    """

    axes = ("rank", "rate")

    def __init__(self, scores: Scores, rank: int = 1, *, max_rank: int = 80) -> None:
        check_count("rank", rank)
        check_count("max_rank", max_rank)
        check_scores(scores, ranked=True)
        size, ranked = len(scores.people), "people"
        if not scores.all_against_all:
            size, ranked = gallery_size(scores), "images" if scores.camera_ids else "people"
        if rank > size:
            raise InputError(f"rank is {rank}, but the gallery holds only {size} {ranked}")
        self.rank, self.last, self.size = rank, min(max_rank, size), size
        self.deepest = max(self.rank, self.last) + 1  # an influence needs the next rank too
        self.enrolled, self.reach = scores.enrolled, rank
        self.heading = f"Rank-{rank} rate"
        if scores.all_against_all:
            self.name = (
                f"rank-{rank} rate expected for {size:,} new people with one gallery image each"
            )
            self.needs = [(EverySplit, self.deepest)]
        else:
            self.name = f"share of probes found at rank {rank} in a gallery of {size:,} {ranked}"
            self.needs = [(Ranks,)]

    def estimate(self, scores: Scores, equally: bool = False) -> Estimate:
        rates, own = (self._over_splits if scores.all_against_all else self._over_probes)(scores)
        # Unless comparisons fail, nobody's mate can miss the gallery's last rank.
        certain = (np.arange(1, self.deepest + 1) == self.size) & (rates.value == 1)
        rates = replace(rates, lowest=1.0 * certain)
        pooled = replace(
            rates.at(self.rank - 1),
            curve=rates.at(slice(self.last)),
            points=np.arange(1, self.last + 1),
            own=pd.Series(own[:, self.rank - 1], rates.people)[rates.weights > 0],
            findings=unmated_images(scores, rates.probes),
        )
        return equally_weighted(pooled) if equally else pooled

    def _over_splits(self, scores: Scores) -> tuple[Estimate, np.ndarray]:
        """The CMC averaged over every split, and each person's own curve."""
        exact = EverySplit.of(scores, self.deepest)
        own = share(exact.rates, exact.mated.astype(int), scores.people, exact.probes)
        # A person moves the rate twice: as a probe, and as a rival in everyone else's gallery.
        # Nobody harms their own probes, so each is charged an average rival's part in those.
        near_misses = np.diff(exact.rates, append=exact.rates[:, -1:])
        harm = exact.harm + near_misses * np.arange(1, self.deepest + 1) / max(self.size - 1, 1)
        as_rival = (harm.mean(axis=0) - harm) / exact.mated.sum()
        return replace(own, influence=own.influence + as_rival), exact.rates

    def _over_probes(self, scores: Scores) -> tuple[Estimate, np.ndarray]:
        """The CMC of the probes, clustered by person, and each person's own curve."""
        rank = Ranks.of(scores)
        mated = ~np.isnan(rank)
        check_mates(mated.sum())
        ids, person = np.unique(scores.probe_ids[mated], return_inverse=True)
        found = np.zeros((len(ids), self.deepest + 1))
        np.add.at(found, (person, np.minimum(rank[mated] - 1, self.deepest).astype(int)), 1)
        hits, tries = found[:, :-1].cumsum(axis=1), found.sum(axis=1)
        return share(hits, tries, scores.people[ids], len(person)), hits / tries[:, None]
