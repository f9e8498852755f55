"""Ways to judge matchers from one study, put in one form so that `error_rates` can try them all.

A procedure takes a `Sample` and a list of names. One name gets an interval for its rate, two get a
test and an interval for their difference, and more get a test of whether any differ.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr, ndtri

from facestats.delac.permutation import permute
from facestats.inference.comparison import Comparison, Verification, compare, rank_phi_pit, verify
from facestats.inference.intervals import student
from facestats.inference.standings import Standings
from facestats.leigh.anova import anova
from facestats.leigh.match_scores import match_scores
from facestats.leigh.snk import snk
from facestats.scores.scores import Scores
from facestats.simulation.population import draw_split


class Reported(NamedTuple):
    """What a procedure reports; NaN where it has nothing to say."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    differ: float = np.nan


@dataclass
class Sample:
    """One sample of people. Each analysis runs when first needed, and procedures share it."""

    scores: dict[str, Scores]
    seed: int
    alpha: float = 0.05
    trials: int = 100
    subjects: int | None = None

    @cached_property
    def permuted(self) -> dict[str, np.ndarray]:
        """Rank-1 rates over paper 1's trials with a fixed gallery; all matchers share the draws."""
        return {
            name: permute(s, vary="probe", trials=self.trials, max_rank=1, rng=self.seed)
            .cmc[1]
            .to_numpy()
            for name, s in self.scores.items()
        }

    @cached_property
    def matches(self) -> pd.DataFrame:
        return match_scores(self.scores, subjects=self._chosen)

    @cached_property
    def ranking(self) -> Standings:
        return rank_phi_pit(self.scores, subjects=self._chosen, alpha=self.alpha)

    @cached_property
    def verification(self) -> Verification:
        return verify(self.scores, grid=(), alpha=self.alpha)

    @cached_property
    def all_splits(self) -> Comparison:
        return compare(self.scores, max_rank=1, alpha=self.alpha)

    @cached_property
    def fixed_gallery(self) -> Comparison:
        """One random gallery image a person, and all the other images as probes."""
        return self._compare_split(*draw_split(self._first, self.seed))

    @cached_property
    def one_split(self) -> Comparison:
        """One random gallery image and one random probe a person."""
        gallery, others = draw_split(self._first, self.seed)
        first = np.unique(self._first.probe_ids[others], return_index=True)[1]
        return self._compare_split(gallery, others[first])

    def _compare_split(self, gallery: np.ndarray, probes: np.ndarray) -> Comparison:
        split = {name: each.reordered(probes, gallery) for name, each in self.scores.items()}
        return compare(split, max_rank=1, alpha=self.alpha)

    @property
    def _first(self) -> Scores:
        return next(iter(self.scores.values()))

    @property
    def _chosen(self) -> np.ndarray | None:
        return None if self.subjects is None else self._first.people[: self.subjects]


def _trial_interval(study: Sample, names: list[str]) -> Reported:
    if len(names) != 1:
        return Reported()
    rates = study.permuted[names[0]]
    half = -ndtri(study.alpha / 2) * rates.std(ddof=1) / np.sqrt(len(rates))
    return Reported(rates.mean(), rates.mean() - half, rates.mean() + half)


def _trial_test(study: Sample, names: list[str]) -> Reported:
    if len(names) != 2:
        return Reported()
    gaps = study.permuted[names[0]] - study.permuted[names[1]]
    half = student(study.alpha, len(gaps)) * gaps.std(ddof=1) / np.sqrt(len(gaps))
    return Reported(gaps.mean(), gaps.mean() - half, gaps.mean() + half, abs(gaps.mean()) > half)


def _anova(study: Sample, names: list[str]) -> Reported:
    if len(names) == 1:
        return Reported()
    table = study.matches[study.matches["algorithm"].isin(names)]
    return Reported(differ=anova(table).loc["algorithm", "p"] < study.alpha)


def _snk(study: Sample, names: list[str]) -> Reported:
    if len(names) == 1:
        return Reported()
    table = study.matches[study.matches["algorithm"].isin(names)]
    return Reported(differ=len(snk(table, study.alpha).clusters) > 1)


def _mcnemar(study: Sample, names: list[str]) -> Reported:
    """The exact test: do the people whom just one matcher finds divide like tosses of a coin?"""
    if len(names) != 2:
        return Reported()
    a, b = (study.one_split.people[name].to_numpy() for name in names)
    wins, losses = np.sum(a > b), np.sum(a < b)
    return Reported(differ=2 * bdtr(min(wins, losses), wins + losses, 0.5) < study.alpha)


def _read(result: Standings, names: list[str]) -> Reported:
    """What `result` would have said, had it been given only these algorithms."""
    if len(names) == 1:
        return Reported(*result.rates.to_numpy()[list(result.estimates).index(names[0])])
    estimates = {name: result.estimates[name] for name in names}
    pairs = replace(result, estimates=estimates).pairs
    differ = pairs["p"].min() < result.alpha
    if len(names) > 2:
        return Reported(differ=differ)
    difference, low, high = pairs.to_numpy()[0, 2:5]
    return Reported(difference, low, high, differ)


PROCEDURES: dict[str, Callable[[Sample, list[str]], Reported]] = {
    "trial interval": _trial_interval,
    "trial t-test": _trial_test,
    "McNemar": _mcnemar,
    "compare": lambda study, names: _read(study.all_splits, names),
    "compare, fixed gallery": lambda study, names: _read(study.fixed_gallery, names),
    "compare, one split": lambda study, names: _read(study.one_split, names),
    "ANOVA": _anova,
    "SNK": _snk,
    "rank_phi_pit": lambda study, names: _read(study.ranking, names),
    "verify, EER": lambda study, names: _read(study.verification.eer, names),
    "verify, accept rate": lambda study, names: _read(study.verification.accept, names),
}
