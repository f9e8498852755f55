"""Paired tests and intervals that hold together: single-step max-T over sign flips of people.

If two algorithms are equally good, each person's part in their difference could as well have had
the other sign. Flipping the signs at random (a wild cluster bootstrap, with the null imposed) shows
how large the greatest t statistic of all the pairs gets by chance (Westfall and Young).
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr

from facestats.inference.estimate import Estimate
from facestats.inference.intervals import MIN_PEOPLE, student, with_unseen

FLIPS = 1999
LEVELS = np.geomspace(1, 1e-12, 100)  # where the scales of t are lined up
AT_ONCE = 64  # people or pairs, so that their flips fit the processor's cache


class Differences:
    """The `estimates` at positions `a`, less those at positions `b`, all from the same people.

    Attributes
    ----------
    value, error
        Each pair's difference and its standard error, which is NaN if it cannot be tested.
    of_people, of_runs
        The variance that the influences show, and that between training runs.
    p, unadjusted_p
        With, and without, allowance for the number of pairs.
    """

    def __init__(
        self, estimates: Sequence[Estimate], a: np.ndarray, b: np.ndarray, seed: int
    ) -> None:
        self.estimates, self.a, self.b = estimates, a, b
        self.people = min(each.sample_size for each in estimates)
        self.values = np.array([each.value for each in estimates], dtype=float)
        self.influences = np.column_stack([each.influence for each in estimates])
        self.run_errors = np.array([each.run_error for each in estimates], dtype=float)
        self.value = self.values[a] - self.values[b]
        self.of_people = _squared_gaps(self.influences, a, b)
        self.of_runs = self.run_errors[a] ** 2 + self.run_errors[b] ** 2
        # Algorithms that agree on every probe here may differ on the next one.
        self.one_probe = 1 / min(each.probes for each in estimates)
        self._alone = np.sqrt(self.of_people + self.one_probe**2 + self.of_runs)
        if self.people < MIN_PEOPLE:
            self._alone[:] = np.nan
        self.tested = np.flatnonzero(~np.isnan(self._alone))
        # Student's bound guards one pair against what the flips miss, but not the greatest of many.
        roughness = max(each.roughness for each in estimates) * (len(self.tested) > 1)
        self.error = np.hypot(self._alone, roughness)

        self.sizes = np.array([each.runs if each.runs > 1 else self.people for each in estimates])
        self._sample = np.minimum(self.sizes[[a, b]].min(axis=0), estimates[0].effective_size)

        t, t_alone = np.abs(self.value) / self.error, np.abs(self.value) / self._alone
        greatest, reached = np.zeros(FLIPS), np.zeros(len(t))
        for pairs, flipped in self._flipped(np.random.default_rng(seed)):
            greatest = np.maximum(greatest, self._balanced(flipped, pairs).max(axis=0))
            reached[pairs] = np.count_nonzero(flipped >= t_alone[pairs, None], axis=1)
        self.greatest = np.sort(greatest)
        balanced = self._balanced(t, np.arange(len(t)))
        self.p = self._p(t, FLIPS - self.greatest.searchsorted(balanced), len(self.tested))
        self.unadjusted_p = self._p(t_alone, reached, 1)

    def intervals(self, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        """Ends that hold together, and that leave out zero exactly where `p` is below `alpha`."""
        allowed = int(np.sum(np.arange(1, FLIPS + 1) / (FLIPS + 1) < alpha))
        critical = np.full(len(self.value), self.greatest[-max(allowed, 1)])
        critical = self._balanced(critical, np.arange(len(critical)), back=True)
        critical = np.maximum(critical, student(alpha, self.people))
        if not allowed:
            bonferroni = student(alpha / max(len(self.tested), 1), self._sample)
            critical = np.maximum(critical, bonferroni)
        # A gap often comes from a few hard people, and a sample without them understates both the
        # gap and its error. So each end allows for one more person, who at most doubles the gap
        # and adds a probe. Where no probe differs, that is about the rule of three.
        span = max(float(each.highest - each.lowest) for each in self.estimates)
        probe = self.one_probe * np.minimum(critical, 1)  # or a loose level would move an end
        shifts = np.clip(probe + np.outer([-1, 1], self.value), 0, span / self.people)
        below, above = with_unseen(self.error, critical, shifts)
        return self.value - below, self.value + above

    def table(self, names: Sequence[str], alpha: float, is_rate: bool = True) -> pd.DataFrame:
        """A row a pair: ``a``, ``b``, ``difference``, ``low``, ``high``, ``p``."""
        a, b = (np.array(names, dtype=object)[side] for side in (self.a, self.b))
        bound = 1 if is_rate else np.inf
        low, high = np.clip(self.intervals(alpha), -bound, bound)
        columns = {"a": a, "b": b, "difference": self.value, "low": low, "high": high, "p": self.p}
        return pd.DataFrame(columns)

    def _p(self, t: np.ndarray, reached: np.ndarray, tests: int) -> np.ndarray:
        """From the flips that `reached` t; if none did, from Bonferroni's bound where it is less.

        It is never below Student's p, since flips say little where few people differ.
        """
        bonferroni = tests * 2 * stdtr(self._sample - 1, -t)
        p = np.minimum((reached + 1) / (FLIPS + 1), np.where(reached, 1, bonferroni))
        return np.maximum(p, 2 * stdtr(self.people - 1, -t))

    def _balanced(self, t: np.ndarray, pairs: np.ndarray, back: bool = False) -> np.ndarray:
        """Each pair's row of `t`, as the equally unlikely t of a pair without runs; or the reverse.

        Few runs give a pair heavy tails, which would otherwise set the bar for all the others too
        (Beran's prepivoting).
        """
        if not self.of_runs.any():
            return t
        plain = student(LEVELS, self.people)
        excess = student(LEVELS, self.sizes[:, None]) ** 2 - plain**2
        excess *= self.run_errors[:, None] ** 2
        excess = (excess[self.a[pairs]] + excess[self.b[pairs]]) / self.error[pairs, None] ** 2
        own = np.sqrt(plain**2 + excess)
        scales = [(plain, each) if back else (each, plain) for each in own]
        return np.array([np.interp(row, *both) for row, both in zip(t, scales, strict=True)])

    def _flipped(self, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield some of the tested pairs, and their pairs x flips absolute t statistics."""
        if not len(self.tested):
            return
        share = np.mean([each.weights / each.weights.sum() for each in self.estimates], axis=0)
        share, rest = share[:, None], 1 - share[:, None]
        # People x algorithms: the parts that add up to each value. A pair's parts are the
        # difference of two columns, so the flips are summed once an algorithm, not once a pair.
        parts = self.influences * np.sqrt(rest) + share * (self.values - self.values.mean())
        sums, crosses = np.split(_flipped_sums(np.hstack([parts, parts * share / rest]), rng), 2)
        squares = _squared_gaps(parts / np.sqrt(rest), self.a, self.b) + self.one_probe**2
        leverage = np.sum(share**2 / rest)
        freedom = [[max(each.runs - 1, 1)] for each in self.estimates]
        runs = np.zeros((len(freedom), 1))
        if self.run_errors.any():
            runs = self.run_errors[:, None] * rng.standard_t(freedom, (len(freedom), FLIPS))
        # Half of the flips that tie with the observed t count as reaching it: the mid-p.
        tiebreak = 1 + np.resize([1e-7, -1e-7], FLIPS)

        for start in range(0, len(self.tested), AT_ONCE):
            pairs = self.tested[start : start + AT_ONCE]
            a, b = self.a[pairs], self.b[pairs]
            gap = sums[a] - sums[b]
            variance = squares[pairs, None] + gap * (leverage * gap - 2 * (crosses[a] - crosses[b]))
            t = gap / np.sqrt(np.maximum(variance, self.one_probe**2))
            # Each algorithm's runs add a Student variable of their own (Behrens and Fisher).
            of_people = np.sqrt(self.of_people[pairs, None] + self.one_probe**2)
            t = (t * of_people + (runs[a] - runs[b])) / self._alone[pairs, None]
            yield pairs, np.abs(t) * tiebreak


def _squared_gaps(columns: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The sum of squares of each column in `a` less its partner in `b`."""
    products = columns.T @ columns
    return np.maximum(products[a, a] + products[b, b] - 2 * products[a, b], 0)


def _flipped_sums(parts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Columns x flips: the sums of people x columns `parts`, each person's with a random sign."""
    coins = rng.integers(256, size=(len(parts), -(-FLIPS // 8)), dtype=np.uint8)
    heads = np.zeros((parts.shape[1], FLIPS))
    for start in range(0, len(parts), AT_ONCE):
        some = slice(start, start + AT_ONCE)
        heads += parts[some].T @ np.unpackbits(coins[some], axis=1, count=FLIPS).astype(float)
    return 2 * heads - parts.sum(axis=0)[:, None]
