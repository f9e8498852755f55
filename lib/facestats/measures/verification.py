"""``eer`` and ``tar@F``: two points of the ROC, with each person's influence on them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from facestats.arguments import check_fraction
from facestats.inference.estimate import Estimate, own_rates, share
from facestats.inference.intervals import MIN_PEOPLE
from facestats.measures.by_person import People, RivalSample
from facestats.measures.false_accepts import (
    FEWEST_PAIRS,
    TOO_FINE,
    accept_rate_without,
    around,
    curve_targets,
    finest_target,
    person_shares,
)
from facestats.measures.measure import Measure
from facestats.measures.pool import Pool
from facestats.measures.roc import Roc, roc
from facestats.scores.findings import Finding
from facestats.scores.scores import Scores


class EqualErrorRate(Measure):
    """The error rate at which false accepts equal false rejects."""

    name, heading = "equal error rate", "Equal error rate"
    lower_is_better = True
    needs = ((Pool,), (RivalSample,))

    def __init__(self, scores: Scores) -> None:
        """Any layout of scores will do."""

    def estimate(self, scores: Scores, equally: bool = False) -> Estimate:
        curve = _equally_weighted_roc(scores) if equally else roc(scores)
        eer = np.array([curve.eer])
        accepts = _accept_rates(scores, curve, eer, equally).at(0)
        # The EER slides along the diagonal, so the steeper the ROC, the less a shift moves it.
        influence = -accepts.influence / (1 + _slopes(curve, eer))
        own = 1 - pd.Series(accepts.own)
        # It lies where two staircases cross, which blurs it by about one probe.
        blur = 1 / accepts.probes
        return replace(accepts, value=eer[0], influence=influence, own=own, roughness=blur)


class AcceptRate(Measure):
    """The share of mates accepted at a false-accept `target`, and the ROC at a `grid` of others."""

    axes = ("false_accept", "accept")
    needs = EqualErrorRate.needs

    def __init__(self, scores: Scores, target: float, grid: Sequence[float] | None = None) -> None:
        for rate in [target, *(() if grid is None else grid)]:
            check_fraction("a false-accept rate", rate)
        self.target, self.grid = target, grid
        self.name = f"share of mates accepted at a false-accept rate of {100 * target:g}%"
        self.heading = f"Mates accepted at {100 * target:g}% false accepts"

    def estimate(self, scores: Scores, equally: bool = False) -> Estimate:
        curve = _equally_weighted_roc(scores) if equally else roc(scores)
        grid = curve_targets(Pool.of(scores).of_rivals.made) if self.grid is None else self.grid
        points = np.sort(np.array(grid, float))
        targets = np.r_[self.target, points]
        accepts = _accept_rates(scores, curve, targets, equally)
        too_fine = targets < finest_target(scores)
        accepts.influence[:, too_fine] = np.nan
        findings = (TOO_FINE,) * int(too_fine[0])
        if not equally:
            findings += self._chief_cause(scores, accepts.at(0), curve)
        return replace(
            accepts.at(0), curve=accepts.at(slice(1, None)), points=points, findings=findings
        )

    def _chief_cause(self, scores: Scores, found: Estimate, curve: Roc) -> tuple[Finding, ...]:
        """Name the person who is in most of the false accepts, where there are enough of those."""
        shares = pd.Series(found.false_accepts)
        person, rate = shares.idxmax(), curve.false_accepts[_corner(curve, self.target)]
        too_few = rate * curve.non_mates < FEWEST_PAIRS or found.sample_size < MIN_PEOPLE
        if too_few or shares[person] <= 0.5:
            return ()
        text = f"One person, {person}, is in {shares[person]:.0%} of the false accepts."
        if not np.isnan(without := accept_rate_without(scores, person, self.target)):
            text += f" Without that person the rate would be {self.written(without)}."
        return (Finding("people", text),)


def _accept_rates(scores: Scores, curve: Roc, targets: np.ndarray, equally: bool) -> Estimate:
    """The accept rate at each false-accept target, with each person's own figures at the first.

    A person moves the rate through their own mates, and through the threshold: their false accepts
    make it stricter, which costs accepts in proportion to the slope.
    """
    mates, corner = Pool.of(scores).mates, _corner(curve, targets)
    thresholds = scores.turn(curve.thresholds[corner]).astype(mates.closeness.dtype)
    thresholds, point = np.unique(thresholds, return_inverse=True)
    people = People(scores, mates.row)
    hits, _, tries = people.mates(mates, thresholds)
    if equally:
        hits, tries = hits / np.maximum(tries, 1)[:, None], np.sign(tries)
    false, _, rivals = people.rivals(RivalSample.of(scores), thresholds)
    accepted = share(hits[:, point], tries, people.names, people.probes)
    false_accepts = share(false[:, point], rivals, people.names, people.probes)
    # Each rival is counted for both its people, which halves everyone's share.
    influence = accepted.influence - _slopes(curve, targets) * 2 * false_accepts.influence
    return replace(
        accepted,
        value=curve.accepts[corner],
        influence=influence,
        own=own_rates(hits[:, point[0]], tries, people.names),
        false_accepts=person_shares(false[:, point[0]], people.names),
    )


def _equally_weighted_roc(scores: Scores) -> Roc:
    """The ROC whose accept rate is the mean of the people's own. False accepts stay pooled."""
    curve, pool = roc(scores), Pool.of(scores)
    weight = pool.equal_weights(scores)
    at_least = np.r_[weight[: len(pool.distinct)][::-1].cumsum()[::-1], 0] / weight.sum()
    accepts = at_least[pool.distinct.searchsorted(scores.turn(curve.thresholds))]
    return replace(curve, accepts=accepts.round(13))


def _corner(curve: Roc, targets: np.ndarray | float) -> np.ndarray:
    return curve.false_accepts.searchsorted(targets, "right") - 1


def _slopes(curve: Roc, targets: np.ndarray) -> np.ndarray:
    ends, width = around(targets, curve.non_mates)
    strict, lenient = curve.accepts[_corner(curve, ends)]
    return (lenient - strict) / width
