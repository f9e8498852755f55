"""``map``: mean average precision, as re-identification and image retrieval report it."""

from dataclasses import replace

import numpy as np

from facestats.arguments import check_mates, check_scores
from facestats.inference.estimate import Estimate, equally_weighted, own_rates, share
from facestats.measures.measure import Measure, unmated_images
from facestats.measures.overtaking import overtaking, rivals_ahead
from facestats.scores.blocks import Rows
from facestats.scores.scores import Scores
from facestats.scores.sweep import Collector


class Precisions(Collector):
    """Each probe's average precision, NaN if it has no mate; and what each person costs the rest.

    The cost is found only all against all, where every person is a rival as well as a probe.
    """

    def read(self, block: Rows) -> tuple:
        scores, ahead = block.scores, rivals_ahead(block)
        mates = np.bincount(block.mates.row, minlength=len(block.rows))  # failed ones too
        found = np.arange(1, ahead.shape[1] + 1)
        parts = np.nan_to_num(found / (found + ahead)) / np.maximum(mates, 1)[:, None]
        harm = np.zeros(len(scores.people))
        if scores.all_against_all:
            # Without one rival, each mate that was behind it would move up one position.
            gain = (parts / np.fmax(found + ahead - 1, 1))[:, ::-1].cumsum(axis=1)[:, ::-1]
            passed = overtaking(block)
            rival = scores.gallery_ids[passed.column]
            harm += np.bincount(rival, gain.ravel()[passed.place], len(harm))
        return [np.where(mates > 0, parts.sum(axis=1), np.nan)], harm

    def result(self, scores: Scores, totals: tuple) -> tuple[np.ndarray, np.ndarray]:
        return np.concatenate(totals[0]), totals[1]


class MeanAveragePrecision(Measure):
    """The mean, over the probes, of the mean precision at each of a probe's mates.

    It ranks images. All against all, each image is matched against all the others.

    Examples
    --------
    The mates come first and third, so the precisions are 1/1 and 2/3.

    >>> scores = fs.Scores([[0.1, 0.2, 0.3]], probes=["ada"], gallery=["ada", "ben", "ada"])
    >>> fs.compare({"A": scores}, "map").rates["rate"].round(3).to_dict()
    {'A': 0.833}
    """

    heading = "Mean average precision"
    needs = ((Precisions,),)

    def __init__(self, scores: Scores) -> None:
        check_scores(scores, ranked=True)
        self.enrolled = scores.enrolled
        self.name = f"mean average precision in a gallery of {scores.shape[1]:,} images"

    def estimate(self, scores: Scores, equally: bool = False) -> Estimate:
        precision, harm = Precisions.of(scores)
        mated = ~np.isnan(precision)
        check_mates(probes := int(mated.sum()))
        total, tries = (
            np.bincount(scores.probe_ids[mated], weights, len(scores.people))
            for weights in (precision[mated], None)
        )
        mean = share(total[:, None], tries, scores.people, probes).at(0)
        pooled = replace(
            mean,
            influence=mean.influence + (harm.mean() - harm) / probes,
            own=own_rates(total, tries, scores.people),
            findings=unmated_images(scores, probes),
        )
        return equally_weighted(pooled) if equally else pooled
