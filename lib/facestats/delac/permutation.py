"""The permutation experiments of Delac et al. (2005)."""

import copy
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import get_args

import numpy as np
import pandas as pd

from facestats.arguments import check_count, check_scores, generator
from facestats.delac.contests import Contests, run_trials
from facestats.delac.draws import Design, Options, Vary, design
from facestats.errors import InputError, Unsupported
from facestats.scores.scores import Scores

MAX_TRIALS = 1_000_000
MAX_CELLS = 500_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Permutation:
    """The trials of one experiment.

    Attributes
    ----------
    cmc
        Trials x ranks: the share of the trial's probes whose mate is within the rank.
    subjects
        The people who have a probe and a mate in every trial, sorted.
    distractors
        People who are in the gallery but have no probe, such as those with only one image.
    unmated
        People who have no image in the gallery, and whose probes are left out.
    """

    cmc: pd.DataFrame
    subjects: np.ndarray
    distractors: np.ndarray
    unmated: np.ndarray
    _design: Design
    _rng: np.random.Generator

    @cached_property
    def probes(self) -> np.ndarray:
        """Trials x `subjects`: the row of each trial's probe."""
        return self._replay(self._design.probes)

    @cached_property
    def gallery(self) -> np.ndarray:
        """Trials x (`subjects`, then any `distractors`): the column of each trial's image."""
        return self._replay(self._design.gallery)

    def _replay(self, side: Options) -> np.ndarray:
        # Drawing again from the same state is cheaper than keeping draws that few callers read.
        return side.draw(len(self.cmc), copy.deepcopy(self._rng))

    def __repr__(self) -> str:
        return (
            f"Permutation({len(self.cmc)} trials, {len(self.subjects)} subjects, "
            f"{len(self.distractors)} distractors, {len(self.unmated)} people with no mate, "
            f"mean rank-1 rate {self.cmc[1].mean():.4g})"
        )


def permute(
    scores: Scores,
    *,
    vary: Vary = "gallery",
    trials: int = 100,
    max_rank: int = 80,
    rng: int | np.random.Generator | None = 0,
) -> Permutation:
    """Draw one image a person for a fixed set, then the other set anew in each trial.

    The other set comes from each person's remaining images. People with no probe stay in the
    gallery as distractors. Draws depend only on the labels, the pairs that are left out and `rng`,
    so algorithms share them; and a longer run begins with the trials of a shorter one.

    Parameters
    ----------
    scores
        All against all, or probes against a gallery. Someone must have two mates to draw from.
    vary
        The set that changes from trial to trial.
    trials
        At most 1,000,000, and at most 500 million divided by the number of people.
    max_rank
        The last rank to record, unless the gallery is smaller.
    rng
        A seed or a generator.

    Returns
    -------
    Permutation

    Examples
    --------
    >>> run = fs.permute(fs.simulate(25, noise={"A": 0.9})["A"], trials=200, max_rank=5)
    >>> run.cmc.shape, run.gallery.shape
    ((200, 5), (200, 25))
    """
    _check(scores, vary, trials, max_rank)
    seeded = isinstance(rng, Integral)
    contests = Contests.of(scores, vary, rng if seeded else generator(rng))
    # A user's generator moves on. One made from a seed must stay as it is, for the next call.
    plan, before_trials = contests.plan, contests.rng if seeded else copy.deepcopy(contests.rng)
    drawing = copy.deepcopy(contests.rng) if seeded else contests.rng
    rates = run_trials(contests, trials, min(max_rank, len(plan.gallery.counts)), drawing)
    ranks = pd.RangeIndex(1, rates.shape[1] + 1, name="rank")
    cmc = pd.DataFrame(rates, pd.RangeIndex(trials, name="trial"), ranks, copy=False)
    names = scores.people[scores.gallery_ids[plan.gallery.images[plan.gallery.starts]]]
    subjects, distractors = np.split(names, [len(plan.probes.counts)])
    unmated = scores.people[scores.gallery_counts == 0]
    return Permutation(cmc, subjects, distractors, unmated, plan, before_trials)


def _check(scores: Scores, vary: Vary, trials: int, max_rank: int) -> None:
    check_scores(scores, ranked=True)
    check_count("trials", trials)
    check_count("max_rank", max_rank)
    if vary not in ("gallery", "probe"):
        raise InputError(f"vary must be 'gallery' or 'probe', not {vary!r}")
    people = len(scores.people)
    if trials > (most := min(MAX_TRIALS, MAX_CELLS // people)):
        raise InputError(f"trials can be at most {most:,} with {people:,} people, not {trials:,}")


def can_vary(scores: Scores, rng: int) -> list[Vary]:
    """The experiments that these scores support."""
    possible = []
    for vary in get_args(Vary):
        with suppress(Unsupported):
            check_scores(scores, ranked=True)
            possible.append(design(scores, vary, generator(rng)).vary)
    return possible
