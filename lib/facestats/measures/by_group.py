"""Does a matcher err more for one group of people than for another?"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from facestats.arguments import check_fraction, generator
from facestats.inference.comparison import Algorithms, Seed, comparable, runs_of
from facestats.inference.differences import Differences
from facestats.inference.estimate import Estimate, equally_weighted, mean_of_runs
from facestats.inference.gaps import gaps
from facestats.inference.intervals import MIN_PEOPLE, dominant, interval
from facestats.inference.verdict import NO_PEOPLE, domination, write_findings, write_training
from facestats.measures.group_rates import group_rates
from facestats.measures.groups import split
from facestats.words import count, listing

RATES = {"fmr": "false match rate", "fnmr": "false non-match rate"}
PAIR_COLUMNS = ["a", "b", "difference", "low", "high", "p"]


@dataclass(frozen=True, repr=False, eq=False)
class GroupComparison:
    """Groups' false match rates (``fmr``) and false non-match rates (``fnmr``) at one threshold.

    Intervals and p-values are NaN for an algorithm whose threshold rests on the false accepts of
    fewer than ten pairs of people.

    Attributes
    ----------
    estimates
        By algorithm, group and measure.
    thresholds
        Each algorithm's threshold, on its own scale; for several training runs, a list.
    people
        Each group's number of people with a mate; NaN if a list names no one.
    ungrouped
        The people who are in no group. Their pairs help to set the threshold, and no more.
    false_accept, alpha, seed
        The target over all pairs, the level of the tests, and what fixes the signs of `pairs`.
    equally_weighted
        Where one person holds a quarter of a group's mates or more, the same comparison with every
        person's mates weighted equally. Otherwise None.
    """

    estimates: Mapping[tuple[str, str, str], Estimate]
    thresholds: pd.Series
    people: pd.Series
    ungrouped: list[str]
    false_accept: float
    alpha: float
    seed: int = 0
    equally_weighted: "GroupComparison | None" = None

    @property
    def too_small(self) -> list[str]:
        """The groups with too few people to judge. They are in no test and in no ratio."""
        return list(self.people.index[self.people < MIN_PEOPLE])

    @cached_property
    def rates(self) -> pd.DataFrame:
        """``algorithm``, ``group``, ``measure``, ``estimate``, ``low``, ``high``.

        Each interval holds by itself. A rate for which a group has no pair is NaN.
        """
        names = ["algorithm", "group", "measure"]
        index = pd.MultiIndex.from_product([self.thresholds.index, self.people.index, RATES])
        rows = {
            key: np.r_[each.value, *interval(each, self.alpha, is_rate=True)]
            for key, each in self.estimates.items()
        }
        table = pd.DataFrame(rows, ["estimate", "low", "high"]).T
        return table.reindex(index).rename_axis(names).reset_index()

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """Group less group: ``algorithm``, ``measure``, ``a``, ``b``, ``difference``, and so on.

        ``low``, ``high`` and ``p`` allow for all of one algorithm's gaps, in both rates.
        """
        tests = max(len(RATES) * comb(len(self.people) - len(self.too_small), 2), 1)
        rows = [
            (*key, *row)
            for key, family in self._families("algorithm").items()
            for row in gaps(family, self.alpha, tests)
        ]
        return pd.DataFrame(rows, columns=["algorithm", "measure", *PAIR_COLUMNS])

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Algorithm less algorithm: ``group``, ``measure``, and then the columns of `gaps`.

        ``low``, ``high`` and ``p`` allow for all the pairs in one group and one rate.
        """
        rows = []
        for key, family in self._families("group").items():
            tests = Differences(list(family.values()), *np.triu_indices(len(family), 1), self.seed)
            rows += [(*key, *row) for row in tests.table(list(family), self.alpha).to_numpy()]
        return pd.DataFrame(rows, columns=["group", "measure", *PAIR_COLUMNS])

    @cached_property
    def ratios(self) -> pd.DataFrame:
        """``algorithm``, ``measure``, the ``worst`` and ``best`` groups, and their ``ratio``.

        Chance alone puts a ratio above 1, so read it with the `gaps`.
        """
        judged = self.rates[~self.rates["group"].isin(self.too_small)].dropna(subset="estimate")
        rows = []
        for key, table in judged.groupby(["algorithm", "measure"], sort=False):
            if len(rate := table.set_index("group")["estimate"].sort_values(kind="stable")) > 1:
                with np.errstate(divide="ignore", invalid="ignore"):
                    rows.append((*key, rate.index[-1], rate.index[0], rate.iloc[-1] / rate.iloc[0]))
        return pd.DataFrame(rows, columns=["algorithm", "measure", "worst", "best", "ratio"])

    @property
    def verdict(self) -> str:
        """The result in plain sentences."""
        sentences = [
            f"The groups share one threshold, set for a false match rate of "
            f"{100 * self.false_accept:g}% over all pairs."
        ]
        for algorithm, rows in self.ratios.groupby("algorithm", sort=False):
            standings = "; ".join(self._standing(*row) for row in rows.to_numpy())
            sentences.append(f"With {algorithm}, {standings}.")
        if self.people.isna().all():
            return " ".join([*sentences, NO_PEOPLE])
        first = {algorithm: each for (algorithm, _, _), each in self.estimates.items()}
        sentences += write_findings(first)
        if (self.gaps["p"] >= self.alpha).any():
            other = "other " * bool((self.gaps["p"] < self.alpha).any())
            sentences.append(f"No {other}gap is beyond chance, which does not make groups equal.")
        if self.gaps["p"].notna().any():
            sentences += [write_training(first), *self._dominance()]
        if self.too_small:
            sentences.append(
                f"Too small to judge, with fewer than {MIN_PEOPLE} people who have a mate: "
                f"{listing(self.too_small)}."
            )
        if len(self.people) - len(self.too_small) < 2:
            sentences.append("There are no two groups to compare.")
        if self.ungrouped:
            who = count(len(self.ungrouped), "person is", "people are")
            sentences.append(f"{who} in no group: {listing(self.ungrouped, 4)}.")
        return " ".join(sentences)

    def __repr__(self) -> str:
        table = self.rates.to_string(index=False, float_format="{:.5f}".format, na_rep="")
        return f"{self.verdict}\n\n{table}"

    def _families(self, within: str) -> dict[tuple[str, str], dict[str, Estimate]]:
        """The estimates to be compared with each other, `within` an algorithm or a group."""
        families: dict[tuple[str, str], dict[str, Estimate]] = defaultdict(dict)
        too_small = self.too_small
        for (algorithm, group, measure), estimate in self.estimates.items():
            fixed, varied = (algorithm, group) if within == "algorithm" else (group, algorithm)
            if group not in too_small:
                families[fixed, measure][varied] = estimate
        return families

    def _dominance(self) -> list[str]:
        sentences = [
            sentence
            for (_, group, measure), each in self.estimates.items()
            for sentence in domination(each, f"the {RATES[measure]} of {group}")
        ]
        if equal := self.equally_weighted:
            for row in equal.ratios.query("measure == 'fnmr'").to_numpy():
                standing = equal._standing(*row)
                sentences.append(f"With {row[0]} and people weighted equally, {standing}.")
        return list(dict.fromkeys(sentences))

    def _standing(self, algorithm: str, measure: str, worst: str, best: str, ratio: float) -> str:
        low, high = (100 * self.estimates[algorithm, g, measure].value for g in (best, worst))
        figures = f"is {low:.3g}% in every group"
        if high > low:
            figures = f"runs from {low:.3g}% ({best}) to {high:.3g}% ({worst})"
            figures += f", a ratio of {ratio:.1f}" * bool(np.isfinite(ratio))
        gaps = self.gaps[(self.gaps["algorithm"] == algorithm) & (self.gaps["measure"] == measure)]
        found = gaps[gaps["p"] < self.alpha].sort_values("difference", key=abs, ascending=False)
        higher = [
            f"for {a} than for {b}" if gap > 0 else f"for {b} than for {a}"
            for a, b, gap in found[["a", "b", "difference"]].to_numpy()
        ]
        if higher:
            figures += f", and is higher {listing(higher, 3, 'more such gaps')}"
        return f"the {RATES[measure]} {figures}"


def by_group(
    scores: Algorithms,
    groups: Mapping[Any, Any] | None = None,
    *,
    false_accept: float = 0.01,
    alpha: float = 0.05,
    rng: Seed = 0,
) -> GroupComparison:
    """Compare groups of people by their error rates at one threshold, which all of them share.

    A group's rates are over the pairs within it. Intervals and tests take the person as the
    independent unit, and allow for the threshold's having been set on these same people.

    Parameters
    ----------
    scores
        Each algorithm's scores by name, in any layout; or a list of its training runs' scores.
    groups
        Each subject's group, as a dict or a Series. Left out, it is the column ``group`` of a list
        of pairs, or else of the images' labels.
    false_accept
        The false match rate over all pairs, which sets each algorithm's threshold.
    alpha
        The chance of any false alarm among one algorithm's gaps.
    rng
        The seed of the random signs that test one algorithm against another.

    Examples
    --------
    >>> scores = fs.simulate(60, noise={"A": 1.0})
    >>> groups = {name: "odd" if int(name[1:]) % 2 else "even" for name in scores["A"].people}
    >>> result = fs.by_group(scores, groups)
    >>> result.rates[["group", "measure"]].to_numpy().tolist()
    [['even', 'fmr'], ['even', 'fnmr'], ['odd', 'fmr'], ['odd', 'fnmr']]
    >>> bool((result.gaps["p"] < 0.05).any())
    False
    """
    check_fraction("false_accept", false_accept)
    check_fraction("alpha", alpha)
    scores, first = comparable(scores)
    runs: dict[tuple[str, str, str], list[Estimate]] = defaultdict(list)
    thresholds = defaultdict(list)
    for algorithm, given in scores.items():
        for run in runs_of(given):
            parts, names, ungrouped = split(run, groups)
            threshold, found = group_rates(run, parts, false_accept)
            thresholds[algorithm].append(threshold)
            for (group, measure), estimate in found.items():
                runs[algorithm, group, measure].append(estimate)

    estimates = {key: mean_of_runs(each) for key, each in runs.items()}
    of_mates = {key: each for key, each in estimates.items() if key[2] == "fnmr"}
    mated = {group: each.sample_size for (_, group, _), each in of_mates.items()}
    result = GroupComparison(
        estimates,
        pd.Series({name: each if len(each) > 1 else each[0] for name, each in thresholds.items()}),
        pd.Series(np.nan if first.anonymous else [mated.get(group, 0) for group in names], names),
        [] if first.anonymous else ungrouped,
        false_accept,
        alpha,
        seed=int(generator(rng).integers(2**63)),
    )
    if not any(map(dominant, of_mates.values())):
        return result
    equal = {key: mean_of_runs(list(map(equally_weighted, runs[key]))) for key in of_mates}
    return replace(result, equally_weighted=replace(result, estimates=estimates | equal))
