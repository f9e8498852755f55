"""Is one matcher better than another, for people in general? The same for every measure."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from facestats.arguments import check_fraction, check_scores, generator
from facestats.errors import InputError
from facestats.inference.estimate import mean_of_runs
from facestats.inference.intervals import band, dominant
from facestats.inference.standings import Standings
from facestats.measures.catalogue import measure_named
from facestats.measures.identification import RankRate
from facestats.measures.measure import Measure
from facestats.measures.phi_pit import MeanPhiPit
from facestats.measures.verification import AcceptRate, EqualErrorRate
from facestats.scores.alignment import align
from facestats.scores.scores import Scores
from facestats.scores.sweep import swept
from facestats.words import listing

Algorithms = Mapping[str, Scores | Sequence[Scores]]
Seed = int | np.random.Generator | None


class Comparison(Standings):
    """`Standings`, with the curve that the measure lies on and each person's own figure."""

    @cached_property
    def curve(self) -> pd.DataFrame:
        """``algorithm``, the point, the value, ``low``, ``high``. The band holds point by point."""
        point, value = self.measure.axes
        tables = []
        for name, each in self.estimates.items():
            if each.curve is None:
                raise InputError(f"the {self.measure.name} lies on no curve")
            low, high = band(each.curve, self.alpha)
            columns = {point: each.points, value: each.curve.value, "low": low, "high": high}
            tables.append(pd.DataFrame({"algorithm": name, **columns}))
        return pd.concat(tables, ignore_index=True)

    @property
    def cmc(self) -> pd.DataFrame:
        """The `curve` of an identification rate, whose point is ``rank`` and value ``rate``."""
        return self.curve

    @cached_property
    def people(self) -> pd.DataFrame:
        """Subjects x algorithms: each person's own rate, if the measure gives one."""
        return _by_person({name: each.own for name, each in self.estimates.items()})

    @cached_property
    def false_accepts(self) -> pd.DataFrame:
        """Subjects x algorithms: the share of the false accepts that each person is in.

        A false accept has two people, so a column adds up to 2. Empty for a measure without any.
        """
        return _by_person({name: each.false_accepts for name, each in self.estimates.items()})


def _by_person(columns: dict[str, pd.Series | None]) -> pd.DataFrame:
    given = {name: column for name, column in columns.items() if column is not None}
    return pd.DataFrame(given).rename_axis(index="subject", columns="algorithm")


@dataclass(frozen=True, repr=False, eq=False)
class Verification:
    """Algorithms compared by two verification measures.

    Attributes
    ----------
    eer
        By equal error rate; lower is better.
    accept
        By the share of mates accepted at the false-accept target.
    """

    eer: Comparison
    accept: Comparison

    @property
    def curves(self) -> pd.DataFrame:
        """The ROC: ``algorithm``, ``false_accept``, ``accept``, ``low``, ``high``.

        The band holds point by point. The DET curve is 1 less each of the last three.
        """
        return self.accept.curve

    def __repr__(self) -> str:
        return f"{self.eer!r}\n\n{self.accept!r}"


def compare(
    scores: Algorithms,
    measure: str | None = None,
    *,
    rank: int = 1,
    max_rank: int = 80,
    alpha: float = 0.05,
    against: str | None = None,
    rng: Seed = 0,
) -> Comparison:
    """Compare algorithms by one measure, with the person as the independent unit.

    For all-against-all scores an identification rate is the one expected for as many new people,
    with one gallery image each. For probes against a gallery it is the share of hits.

    Parameters
    ----------
    scores
        Each algorithm's scores by name, on the same images; or a list of its training runs' scores.
    measure
        ``rank-K``, ``eer``, ``tar@F``, ``fnir@F``, ``map``, ``accuracy`` or ``phi-pit``. By
        default, the rate at `rank`.
    max_rank
        Where the CMC ends, unless the gallery is smaller.
    alpha
        The chance of any false alarm, over all the pairs.
    against
        The name of one algorithm, to test only the pairs that it is in, which has more power.
    rng
        The seed of the tests' random signs. No estimate or interval of a rate depends on it.

    Examples
    --------
    >>> scores = fs.simulate(40, noise={"sharp": 0.6, "blurred": 1.2})
    >>> fs.compare(scores, "tar@0.01").groups
    [['sharp'], ['blurred']]
    >>> runs = fs.simulate(40, noise={"1": 0.78, "2": 0.8, "3": 0.82, "old": 1.3})
    >>> methods = {"new": [runs["1"], runs["2"], runs["3"]], "old": runs["old"]}
    >>> fs.compare(methods, against="new").groups
    [['new'], ['old']]
    """
    scores, first = comparable(scores)
    if measure is None:
        chosen: Measure = RankRate(first, rank, max_rank=max_rank)
    else:
        chosen = measure_named(measure, first, max_rank)
    return _compare(scores, [chosen], alpha, against, rng)[0]


def verify(
    scores: Algorithms,
    *,
    false_accept: float = 0.01,
    grid: Sequence[float] | None = None,
    alpha: float = 0.05,
    against: str | None = None,
    rng: Seed = 0,
) -> Verification:
    """Compare equal error rates and accept rates, which are those of `roc`.

    Parameters
    ----------
    scores
        Each algorithm's scores by name, in any layout; or a list of its training runs' scores.
    false_accept
        The target at which accept rates are compared.
    grid
        The false-accept rates of the curves. By default 60, from the finest that the data resolve.
    alpha, against, rng
        As in `compare`. The pairs of one measure hold together.

    Examples
    --------
    >>> scores = fs.simulate(40, noise={"sharp": 0.6, "blurred": 1.2})
    >>> fs.verify(scores).eer.order
    ['sharp', 'blurred']
    """
    scores, first = comparable(scores)
    measures = [EqualErrorRate(first), AcceptRate(first, false_accept, grid)]
    return Verification(*_compare(scores, measures, alpha, against, rng))


def rank_phi_pit(
    scores: Algorithms,
    *,
    subjects: Iterable[object] | None = None,
    alpha: float = 0.05,
    against: str | None = None,
    rng: Seed = 0,
) -> Comparison:
    """Compare the means that `snk` clusters, for people in general.

    The column ``rate`` of the result holds the mean, in standard deviations of the pool. A mate
    whose comparison failed counts as the lowest possible score.

    Parameters
    ----------
    scores
        Each algorithm's scores by name, on the same images; or a list of its training runs' scores.
    subjects
        Count only these people's match scores. The pool stays whole.
    alpha, against, rng
        As in `compare`.

    Examples
    --------
    >>> scores = fs.simulate(40, noise={"sharp": 0.6, "blurred": 1.2})
    >>> fs.rank_phi_pit(scores).groups
    [['sharp'], ['blurred']]
    """
    scores, first = comparable(scores)
    return _compare(scores, [MeanPhiPit(first, subjects)], alpha, against, rng)[0]


def comparable(scores: Algorithms) -> tuple[dict[str, Any], Scores]:
    """The same scores and lists of runs, all in one order, and the first; or an `InputError`."""
    aligned = list(align(named_runs(scores)).values())
    in_turn = iter(aligned)
    return each_run(lambda _: next(in_turn), scores), aligned[0]


def named_runs(scores: Algorithms) -> dict[str, Scores]:
    """Every trained matcher by name. Those in a list are called ``NAME run 1``, and so on.

    >>> runs = list(fs.simulate(10, noise={"1": 0.8, "2": 0.9}).values())
    >>> list(fs.named_runs({"new": runs, "old": runs[0]}))
    ['new run 1', 'new run 2', 'old']
    """
    if not isinstance(scores, Mapping) or not scores:
        raise InputError("give one algorithm or more by name, as {'name': scores}")
    named = {}
    for name, given in scores.items():
        if not (runs := runs_of(given)):
            raise InputError(f"the list of runs of {name} is empty")
        for number, run in enumerate(runs, 1):
            check_scores(run)
            label = name if run is given else f"{name} run {number}"
            if label in named:
                raise InputError(f"two algorithms are called {label}: rename one")
            named[label] = run
    return named


def runs_of(given: Any) -> list[Scores]:
    """An algorithm's training runs, whether it was given as a list of them or as one."""
    return list(given) if isinstance(given, list | tuple) else [given]


def each_run(change: Callable[[Scores], Scores], scores: Algorithms) -> dict[str, Any]:
    """The algorithms as they were given, with `change` made to the scores of every run."""
    return {
        name: change(given) if isinstance(given, Scores) else list(map(change, given))
        for name, given in scores.items()
    }


def _compare(
    scores: Algorithms, measures: list[Measure], alpha: float, against: str | None, rng: Seed
) -> list[Comparison]:
    check_fraction("alpha", alpha)
    if against is not None and against not in list(scores):
        raise InputError(f"against is {against!r}, but the algorithms are {listing(scores)}")
    seed = int(generator(rng).integers(2**63))
    needs = [need for measure in measures for need in measure.needs]
    # For each measure: each algorithm's runs as pooled, and with people weighted equally.
    found: list[tuple[dict, dict]] = [(defaultdict(list), defaultdict(list)) for _ in measures]
    for name, given in scores.items():
        for run in runs_of(given):
            run = swept(run, needs)
            for measure, (pooled, equal) in zip(measures, found, strict=True):
                estimate = measure.estimate(run)
                if anonymous := run.anonymous:
                    estimate = replace(estimate, own=None, false_accepts=None, findings=())
                pooled[name].append(estimate)
                if estimate.own is not None and dominant(estimate):
                    equal[name].append(measure.estimate(run, equally=True))

    def comparison(measure: Measure, runs: dict, equal: dict | None = None) -> Comparison:
        estimates = {name: mean_of_runs(each) for name, each in runs.items()}
        second = comparison(measure, equal) if equal else None
        return Comparison(estimates, measure, alpha, against, seed, second, anonymous)

    return [comparison(measure, *both) for measure, both in zip(measures, found, strict=True)]
