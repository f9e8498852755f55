"""How often each procedure is wrong, over repeated studies of a simulated population."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from facestats.arguments import check_fraction, check_several, generator
from facestats.errors import InputError
from facestats.inference.intervals import MIN_PEOPLE
from facestats.measures.roc import roc
from facestats.simulation.population import Seed, noise_for, simulate
from facestats.simulation.procedures import PROCEDURES, Sample

IDENTIFICATION = ("trial interval", "trial t-test", "McNemar", "compare")
VERIFICATION = ("verify, EER", "verify, accept rate")
COLUMNS = ["procedure", "case", "measure", "value", "error"]


def error_rates(
    people: int,
    images: int = 4,
    *,
    rates: Mapping[str, float] | None = None,
    procedures: Sequence[str] = IDENTIFICATION,
    repetitions: int = 200,
    trials: int = 100,
    subjects: int | None = None,
    alpha: float = 0.05,
    rng: Seed = 0,
    **population: Any,
) -> pd.DataFrame:
    """Draw new people again and again, and count how often each procedure is right.

    Parameters
    ----------
    people, images, population
        The design and the options of `simulate`.
    rates
        Each matcher's expected rank-1 rate, by name; equal rates make exactly equal matchers.
        By default A and B have 0.65, and C has 0.60.
    procedures
        Any of "trial interval" (paper 1's mean and standard error), "trial t-test" (paired, over
        its trials), "McNemar" (exact, on one split), "compare", "compare, fixed gallery",
        "compare, one split", "ANOVA", "SNK", "rank_phi_pit", "verify, EER", "verify, accept rate".
    repetitions, trials
        The number of studies, and of paper 1's trials in each.
    subjects
        The number of people whose Phi-PIT match scores count, if not all.

    Returns
    -------
    pandas.DataFrame
        ``procedure``, ``case``, ``measure``, ``value`` and its Monte Carlo standard ``error``. A
        case is one matcher ("A"), a pair ("A - B") or a family ("15 equal"). The measures are
        ``coverage``, ``width`` (against what the true spread calls for), ``false alarms``,
        ``power`` and the ``truth`` that the intervals should cover. Coverage and width are over
        the studies that gave an interval; ``withheld`` is the share that gave none, if any did.

    Examples
    --------
    >>> table = fs.error_rates(25, rates={"A": 0.6, "B": 0.6}, repetitions=20)
    >>> alarms = table[table["measure"] == "false alarms"].set_index("procedure")["value"]
    >>> alarms.idxmax()
    'trial t-test'
    """
    rates = {"A": 0.65, "B": 0.65, "C": 0.60} if rates is None else rates
    if not isinstance(rates, Mapping) or not rates:
        raise InputError("give one matcher's rate or more by name, as {'name': 0.65}")
    check_several("repetitions", repetitions)
    check_several("trials", trials)
    check_fraction("alpha", alpha)
    if unknown := set(procedures) - set(PROCEDURES):
        raise InputError(f"there is no procedure {unknown.pop()!r}: choose from {list(PROCEDURES)}")
    if min(people, subjects or people) < MIN_PEOPLE:
        raise InputError(f"a study needs at least {MIN_PEOPLE} people")
    rng = generator(rng)
    # One seed for every rate, so that the gaps between the matchers come out as asked.
    seed = int(rng.integers(2**63))
    level = {r: noise_for(r, people, images, rng=seed, **population) for r in set(rates.values())}
    noise, cases = {name: level[rate] for name, rate in rates.items()}, _cases(rates)

    found = np.empty((repetitions, len(procedures), len(cases), 4))
    for findings in found:
        scores = simulate(people, images, noise=noise, rng=rng, **population)
        study = Sample(scores, int(rng.integers(2**63)), alpha, trials, subjects)
        findings[:] = [[PROCEDURES[p](study, names) for names in cases] for p in procedures]

    verified = set(procedures) & set(VERIFICATION)
    known = _verification_truth(set(noise.values()), images, seed, population) if verified else {}
    rows = []
    for procedure, by_case in zip(procedures, found.transpose(1, 2, 3, 0), strict=True):
        for names, finding in zip(cases, by_case, strict=True):
            equal = len(names) > 1 and rates[names[0]] == rates[names[1]]
            truth = 0 if equal else finding[0].mean()
            if procedure in verified:
                first, *others = (known[procedure, noise[name]] for name in names[:2])
                truth = first - sum(others)
            label = " - ".join(names) if len(names) < 3 else f"{len(names)} equal"
            rows += [(procedure, label, *row) for row in _measures(finding, truth, equal, alpha)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _cases(rates: Mapping[str, float]) -> list[list[str]]:
    """For each rate: a matcher, an equal pair, all its equals, and a pair with the first rate."""
    levels: dict[float, list[str]] = {}
    for name, rate in rates.items():
        levels.setdefault(rate, []).append(name)
    cases = []
    for names in levels.values():
        cases += [names[:size] for size in sorted({1, min(2, len(names)), len(names)})]
    first, *others = (names[0] for names in levels.values())
    return cases + [[first, other] for other in others]


def _verification_truth(
    levels: set[float], images: int, seed: int, population: dict[str, Any]
) -> dict[tuple[str, float], float]:
    """The population's own figures, from 12,000 people: a small study's mean would hide a bias."""
    truth = {}
    for noise in levels:
        rng = np.random.default_rng(seed)
        samples = (
            simulate(600, images, noise={"": noise}, rng=rng, **population) for _ in range(20)
        )
        curves = [roc(sample[""]) for sample in samples]
        truth["verify, EER", noise] = float(np.mean([curve.eer for curve in curves]))
        truth["verify, accept rate", noise] = float(np.mean([c.accept_rate(0.01) for c in curves]))
    return truth


def _measures(
    finding: np.ndarray, truth: float, equal: bool, alpha: float
) -> Iterator[tuple[str, float, float]]:
    """Name, value and standard error of each measure that 4 x repetitions `finding` supports."""
    value, low, high, differ = finding
    if not np.isnan(differ).any():
        yield "false alarms" if equal else "power", *_share(differ)
    if np.isnan(value).any():
        return
    yield "truth", truth, np.nan
    if (withheld := np.isnan(low)).any():
        yield "withheld", *_share(withheld)
    if withheld.all():
        return
    low, high = low[~withheld], high[~withheld]
    yield "coverage", *_share((low <= truth) & (truth <= high))
    if spread := value.std(ddof=1):
        width = np.mean(high - low) / (-2 * ndtri(alpha / 2) * spread)
        yield "width", width, width / np.sqrt(2 * (len(value) - 1))


def _share(events: np.ndarray) -> tuple[float, float]:
    rate = events.mean()
    return rate, np.sqrt(rate * (1 - rate) / len(events))
