"""``fnir@F``: open-set identification, in which some searches are for people not enrolled.

A *stranger* is a search whose person is not in the gallery. It is a *false positive* if its best
score is accepted; the share that are is the false positive identification rate (FPIR).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from facestats.arguments import check_fraction, check_mates, check_scores
from facestats.errors import Unsupported
from facestats.inference.estimate import Estimate, own_rates, share
from facestats.inference.intervals import MIN_PEOPLE
from facestats.measures.false_accepts import (
    TOO_FINE,
    around,
    curve_targets,
    fewest_accepts,
    person_shares,
)
from facestats.measures.measure import Measure
from facestats.scores.blocks import Pairs, Rows
from facestats.scores.findings import Finding
from facestats.scores.scores import Scores
from facestats.scores.sweep import Collector

ROUNDING = 1e-12  # in a sum of weights, which must not take a rate past its target
SEARCHED_AGAIN = Finding(
    "other",
    "The threshold comes from searching again for each probe, with its own person removed from "
    "the gallery.",
)
FEW_STRANGERS = Finding(
    "beyond the data",
    f"Fewer than {MIN_PEOPLE} people search as strangers. They alone set the threshold, so the "
    "figures get no interval and no test.",
    caution=True,
)


class Searched(NamedTuple):
    """For each probe: whether it is `mated`, and the closeness of its best `mate` and `rival`.

    Either is NaN if no such comparison succeeded. `suspect` is the best rival's column.
    """

    mated: np.ndarray
    mate: np.ndarray
    rival: np.ndarray
    suspect: np.ndarray


class Searches(Collector):
    """`Searched`."""

    def read(self, block: Rows) -> tuple:
        rivals = block.of_rivals()
        best = np.fmax.reduce(rivals, axis=1)
        column = (rivals == best[:, None]).argmax(axis=1)
        mated = np.bincount(block.mates.row, minlength=len(best)) > 0
        found = mated, block.best_mate, best, column
        return ([found],)

    def result(self, scores: Scores, totals: tuple) -> Searched:
        return Searched(*map(np.concatenate, zip(*totals[0], strict=True)))


class MissRate(Measure):
    """The false negative identification rate (FNIR) at a `target` FPIR, and the curve of the two.

    A mated search is a hit if its mate is first and is accepted. If no probe is a stranger, each
    searches a second time without its own person. All against all they always do, and the gallery
    is all the other images.

    Examples
    --------
    Zed is a stranger. The threshold that rejects his 0.6 rejects Ben's 0.5 too.

    >>> matrix = [[0.9, 0.1], [0.2, 0.5], [0.6, 0.3]]
    >>> people = {"probes": ["ada", "ben", "zed"], "gallery": ["ada", "ben"]}
    >>> scores = fs.Scores(matrix, kind="similarity", **people)
    >>> fs.compare({"A": scores}, "fnir@0.1").rates["rate"].to_dict()
    {'A': 0.5}
    """

    lower_is_better = True
    axes = ("fpir", "fnir")
    needs = ((Searches,),)

    def __init__(self, scores: Scores, target: float) -> None:
        check_fraction("a false positive identification rate", target)
        check_scores(scores, ranked=True)
        if not _strangers(scores).any():
            raise Unsupported("open-set searches need a stranger, or two people in the gallery")
        self.target = self.reach = target
        self.enrolled = scores.enrolled
        self.heading = f"Searches missed at {100 * target:g}% false positives"
        self.name = (
            f"share of mated searches that miss in a gallery of {self.enrolled:,} people, at a "
            f"false positive identification rate of {100 * target:g}%"
        )

    def estimate(self, scores: Scores, equally: bool = False) -> Estimate:
        found, stranger = Searches.of(scores), _strangers(scores)
        check_mates(probes := int(found.mated.sum()))
        mated, stray = (_weights(scores, each, equally) for each in (found.mated, stranger))
        strangers = int(stranger.sum())
        # The cost of a score is the FPIR of the strictest threshold that accepts it.
        mate_cost, rival_cost = (
            np.where(np.isnan(each), np.inf, _share_up_to(-each, -found.rival, stray) - ROUNDING)
            for each in (found.mate, found.rival)
        )
        mate_cost[found.rival >= found.mate] = np.inf

        # The curve runs from the most lenient target, so that it rises as the other curves do.
        points = curve_targets(strangers)[::-1]
        targets = np.r_[self.target, points]
        hits, tries = _by_person(scores, scores.probe_ids, mated, mate_cost, targets)
        misses = share(tries[:, None] - hits, tries, scores.people, probes)
        raised, searches = _by_person(scores, scores.probe_ids, stray, rival_cost, targets)
        suspects = scores.gallery_ids[found.suspect]
        drawn = _by_person(scores, suspects, stray, rival_cost, targets)[0]
        positives = share(raised, searches, scores.people, 0).influence
        if stranger.all():  # a person raises false positives as a probe, and draws them as a rival
            positives += (drawn - drawn.mean(axis=0)) / stray.sum()
        # False positives make the threshold stricter, which costs hits by the slope.
        ends, width = around(targets, strangers)
        strict, lenient = _share_up_to(ends, mate_cost, mated)
        misses.influence[:] += (lenient - strict) / width * positives

        rivals = Pairs(np.flatnonzero(stranger), found.suspect[stranger], found.rival[stranger])
        finest, reason = fewest_accepts(scores, rivals, stray[stranger]) / stray.sum(), TOO_FINE
        if np.count_nonzero(searches) < MIN_PEOPLE:
            finest, reason = np.inf, FEW_STRANGERS
        misses.influence[:, targets < finest] = np.nan
        findings = (reason,) * int(self.target < finest)
        return replace(
            misses.at(0),
            curve=misses.at(slice(1, None)),
            points=points,
            own=own_rates(tries - hits[:, 0], tries, scores.people),
            false_accepts=person_shares(raised[:, 0] + drawn[:, 0], scores.people),
            findings=findings + (SEARCHED_AGAIN,) * int(stranger.all()),
        )


def _strangers(scores: Scores) -> np.ndarray:
    """Which probes search as strangers: those not enrolled, or else all."""
    absent = scores.gallery_counts[scores.probe_ids] == 0
    return absent if absent.any() else np.full(len(absent), scores.enrolled > 1)


def _weights(scores: Scores, chosen: np.ndarray, equally: bool) -> np.ndarray:
    """What each probe counts for: 0 unless it is `chosen`, and 1 on average if it is."""
    if not equally:
        return 1.0 * chosen
    each = np.bincount(scores.probe_ids, chosen)
    return chosen / np.maximum(each, 1)[scores.probe_ids] * each[each > 0].mean()


def _share_up_to(limits: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of the `weights` whose `values` are at most each of the `limits`."""
    order = np.argsort(values)
    total = np.r_[0, weights[order].cumsum()]
    return total[values[order].searchsorted(limits, "right")] / total[-1]


def _by_person(
    scores: Scores, person: np.ndarray, weights: np.ndarray, cost: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """People x targets: the weight of the searches that are accepted; and of all a person's."""
    count = len(scores.people)
    accepted = [np.bincount(person, weights * (cost <= target), count) for target in targets]
    return np.column_stack(accepted), np.bincount(person, weights, count)
