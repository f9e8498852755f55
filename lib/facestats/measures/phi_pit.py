"""``phi-pit``: the mean Phi-PIT match score, with a jackknife over people."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from facestats.errors import InputError
from facestats.inference.estimate import Estimate, own_rates
from facestats.inference.intervals import MIN_PEOPLE
from facestats.leigh.match_scores import matches, wanted_people
from facestats.measures.by_person import People, RivalSample
from facestats.measures.measure import Measure
from facestats.measures.pool import Pool, Pooled
from facestats.scores.findings import Finding
from facestats.scores.scores import Scores

# The jackknife transforms the scores once for each person. It rounds them to few enough distinct
# ones that this table stays small. The mean itself is never rounded.
TABLE_CELLS = 2**17
FEWEST_SCORES = 128
UNEVEN = Finding(
    "other",
    "The mean falls as mates fill more of the pool, so its interval is for new people with these "
    "same numbers of images.",
)


class MeanPhiPit(Measure):
    """The mean match score of these `subjects`, or of everyone, in standard deviations of the pool.

    Each person is left out in turn, from the match scores and from the pool that transforms them.
    """

    name, heading = "mean Phi-PIT match score", "Mean Phi-PIT match score"
    is_rate = False
    needs = ((Pool,), (RivalSample,))

    def __init__(self, scores: Scores, subjects: Iterable[object] | None = None) -> None:
        self.subjects = wanted_people(subjects)
        self.enrolled = len(scores.people) if scores.complete else 0

    def growth(self, rates: np.ndarray, added: int) -> np.ndarray | float:
        """Mates crowd under a ceiling, which rises with the pool and lets matchers draw apart.

        The power was fitted to real faces.
        """
        if self.enrolled < MIN_PEOPLE:
            return 1
        return (ndtri(1 / (self.enrolled + added)) / ndtri(1 / self.enrolled)) ** 4

    def estimate(self, scores: Scores, equally: bool = False) -> Estimate:
        pool = Pool.of(scores)
        found = matches(scores, pool, self.subjects)
        if not len(found.row):
            raise InputError("there is no match score to rank: these people have no mate")
        weight = 1 / np.bincount(found.pair)[found.pair]  # a pair's two directions share its weight
        people = People(scores, found.row)
        person, count = people.of_rows(found.row), len(people.names)
        normal, mate_share = found.normal, None
        if equally:
            weight /= np.bincount(person, weight)[person]
            # Everyone is a rival to everyone else, unless a list has chosen the pairs.
            listed = pool.of_mates.made / pool.of_all.made
            mate_share = 1 / len(scores.people) if scores.complete else listed
            normal = np.r_[_transform_equally(scores, pool, mate_share), normal[-1]]
        mean = np.average(normal[found.which], weights=weight)

        kept, rounded = _rounding(normal[:-1], max(TABLE_CELLS // count, FEWEST_SCORES))
        without = _transform_without_each(people, pool, kept, mate_share)
        cells = person * without.shape[1] + rounded[found.which]
        held = np.bincount(cells, weight, without.size).reshape(without.shape)
        weights = held.sum(axis=1)
        rest = weights.sum() - weights
        means = np.sum((held.sum(axis=0) - held) * without, axis=1) / np.maximum(rest, 0.5)
        # A smaller pool has a different mean whoever is left out, so each kind is centred apart.
        for kind in (weights > 0, weights == 0):
            means[kind] -= means[kind].sum() / max(kind.sum(), 1)
        influence = -means * np.sqrt(rest / weights.sum())

        failed = np.count_nonzero(found.which == len(pool.distinct))
        text = "A mate whose comparison failed counts as the lowest possible score."
        findings = (Finding("failures", text),) if failed else ()
        totals = np.bincount(person, weight * normal[found.which], count)
        own = own_rates(totals, weights, people.names)
        # Someone who always fails is about as far below the pool's centre as the others are above.
        span = {"lowest": -abs(mean), "highest": abs(mean)}
        estimate = Estimate(mean, influence, people.names, weights, people.probes, own=own, **span)
        uneven = estimate.effective_size < estimate.sample_size / 2
        return replace(estimate, findings=findings + (UNEVEN,) * int(uneven))


def _rounding(normal: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `most` of the ascending scores, evenly spread; and the one that stands for each.

    A failure, which comes after the scores, stands for itself.
    """
    bins = np.arange(len(normal))
    if len(normal) > most:
        bins = np.interp(normal, normal[[0, -1]], [0, most - 1]).round()
    first = np.flatnonzero(np.diff(bins, prepend=-1))
    sizes = np.diff(first, append=len(normal))
    return first + sizes // 2, np.repeat(np.arange(len(first) + 1), np.r_[sizes, 1])


def _transform_equally(scores: Scores, pool: Pooled, mate_share: float) -> np.ndarray:
    """Phi-PIT of the distinct mate scores, in a pool where all people's mates weigh the same."""
    at = pool.equal_weights(scores)[: len(pool.distinct)]
    closer, equal, made, failed = pool.of_rivals
    mates = at.sum() - at.cumsum() + at / 2, at.sum()
    return _normal(mates, (closer + equal / 2, made - failed), mate_share)


def _transform_without_each(
    people: People, pool: Pooled, kept: np.ndarray, mate_share: float | None
) -> np.ndarray:
    """People x (`kept` scores, then a failure): Phi-PIT in the pool without that person."""
    values = pool.distinct[kept]
    with np.errstate(over="ignore"):
        thresholds = np.column_stack([values, np.nextafter(values, np.inf)]).ravel()
    mates = people.mates(pool.mates, thresholds)
    rivals = people.rivals(RivalSample.of(people.scores), thresholds)
    # The mean of "at or above" and "above" counts a tie as half, which is the mid-rank.
    above, rivals_above = ((x.passed[:, ::2] + x.passed[:, 1::2]) / 2 for x in (mates, rivals))
    weight = 1 if mate_share is None else 1 / np.maximum(mates.made, 1)[:, None]
    above, scored = above * weight, mates.scored[:, None] * weight
    closer, equal, made, failed = pool.of_rivals
    normal = _normal(
        (above.sum(axis=0) - above, scored.sum() - scored),
        (closer[kept] + equal[kept] / 2 - rivals_above, made - failed - rivals.scored[:, None]),
        mate_share,
    )
    failure = ndtri(0.5 / np.maximum(pool.of_all.made - mates.made - rivals.made, 1))
    return np.column_stack([normal, failure])


def _normal(mates: tuple, rivals: tuple, mate_share: float | None) -> np.ndarray:
    """Phi-PIT, from the weight of each kind that is above a score, and its whole weight.

    The mates are scaled to fill `mate_share` of the pool, if that is given.
    """
    scale = 1.0
    if mate_share is not None and mate_share < 1:
        scale = mate_share / (1 - mate_share) * rivals[1] / np.maximum(mates[1], 1e-12)
    above, scored = scale * mates[0] + rivals[0], np.maximum(scale * mates[1] + rivals[1], 1)
    # A person's own scores may lie outside what is left. They get no weight, but must stay finite.
    return -ndtri(np.clip(above, 0.5, scored - 0.5) / scored)
