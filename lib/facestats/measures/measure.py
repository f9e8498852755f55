"""`Measure`: one way to put a number on a matcher."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from facestats.inference.estimate import Estimate
from facestats.scores.findings import Finding
from facestats.scores.scores import Scores
from facestats.scores.sweep import Need


class Measure(ABC):
    """What algorithms are ranked by. One is made for a set of images, and serves all algorithms.

    Attributes
    ----------
    name
        A noun phrase, such as "equal error rate".
    heading
        A few words for the head of a column or for an axis.
    is_rate
        Whether it is a fraction, which is written as a percentage.
    lower_is_better
        True for an error rate.
    axes
        What the points of its curve, and the values there, are called in a table.
    needs
        What a sweep must collect for it.
    enrolled, reach
        If a larger gallery makes the task harder: the number of people in it, and about how many
        of them a mate may trail and still be a hit.
    """

    name: str
    heading: str
    is_rate = True
    lower_is_better = False
    axes = ("point", "rate")
    needs: Sequence[Need] = ()
    enrolled = 0
    reach: float = 1

    @abstractmethod
    def estimate(self, scores: Scores, equally: bool = False) -> Estimate:
        """One algorithm's figure, from scores that have been swept for the measure's `needs`.

        It pools the mates, unless every person's are to be weighted `equally`.
        """

    def growth(self, rates: np.ndarray, added: int) -> np.ndarray | float:
        """How many times the variance of one person's part grows when people are `added`.

        On a binormal ROC of slope 1, hits fall with the share of the gallery that is within reach.
        The variance follows p(1 - p), and is never taken to fall.
        """
        if not self.enrolled:
            return 1
        before, after = ndtri(np.minimum(self.reach / (self.enrolled + np.r_[0, added]), 0.5))
        misses = np.minimum(rates if self.lower_is_better else 1 - rates, 0.5)
        more = np.minimum(ndtr(ndtri(misses) + before - after), 0.5)
        return more * (1 - more) / (misses * (1 - misses))

    def written(self, value: float, beside: float | None = None) -> str:
        """A value as a sentence gives it, with the digits of the value that it stands `beside`."""
        return self.gap(value, beside) + "%" * self.is_rate

    def gap(self, value: float, beside: float | None = None) -> str:
        """A difference as a sentence gives it: in percentage points, for a rate."""
        if not self.is_rate:
            return f"{value:.2f}"
        size = abs(value if beside is None else beside)
        return f"{100 * value:.{2 if 0 < min(size, 1 - size) < 0.01 else 1}f}"


def unmated_images(scores: Scores, probes: int) -> tuple[Finding, ...]:
    """What to say if only so many of the rows, the `probes`, have a mate."""
    unmated = scores.shape[0] - probes
    text = f"Images with no mate, which are not counted as probes: {unmated:,}."
    return (Finding("left out", text),) if unmated else ()
