"""How many people a comparison needs, and what difference a given number can show."""

from bisect import bisect_left
from math import comb

import numpy as np
from scipy.special import chdtri, stdtrit

from facestats.arguments import check_count, check_fraction
from facestats.errors import InputError
from facestats.inference.intervals import MIN_PEOPLE, student
from facestats.inference.standings import Standings

MOST_PEOPLE = 10**10
PILOT_CONFIDENCE = 0.6  # of the upper limit that stands for a pilot's variance


def detectable_difference(
    people: int,
    pilot: Standings | None = None,
    *,
    rate: float | None = None,
    correlation: float = 0.5,
    algorithms: int = 2,
    power: float = 0.8,
    alpha: float = 0.05,
) -> float:
    """The true difference between two algorithms that `people` reveal with probability `power`.

    Parameters
    ----------
    people
        The number of people in the planned study.
    pilot
        A comparison of like algorithms, with as many images a person as planned. The median of
        its pairs' variances is scaled to the new size, allowing that each new person also joins
        the gallery and makes it harder. The variance between training runs stays.
    rate, correlation
        In place of a pilot: the two algorithms' mean rate in the planned study, and the correlation
        between their hits on one probe a person. More images would reveal a smaller difference.
    algorithms
        The number of algorithms to be compared, each with each.

    Examples
    --------
    >>> round(fs.detectable_difference(200, rate=0.7), 3)
    0.091
    """
    check_count("people", people)
    check_count("algorithms", algorithms)
    check_fraction("power", power)
    check_fraction("alpha", alpha)
    if people < MIN_PEOPLE or algorithms < 2:
        raise InputError(f"a comparison needs at least {MIN_PEOPLE} people and 2 algorithms")
    each = -np.expm1(np.log1p(-alpha) / comb(algorithms, 2))  # Sidak: the correlations are unknown
    margins = [
        max(student(each, size) + stdtrit(size - 1, power), 0) * np.sqrt(variance)
        for variance, size in _variances(people, pilot, rate, correlation)
    ]
    return float(np.linalg.norm(margins))


def people_needed(
    difference: float,
    pilot: Standings | None = None,
    *,
    rate: float | None = None,
    correlation: float = 0.5,
    algorithms: int = 2,
    power: float = 0.8,
    alpha: float = 0.05,
) -> int:
    """The fewest people whose `detectable_difference` is, and stays, within `difference`.

    Examples
    --------
    >>> fs.people_needed(0.05, rate=0.7)
    662
    """
    check_fraction("difference", difference)

    def enough(people: int) -> bool:
        return difference >= detectable_difference(
            people,
            pilot,
            rate=rate,
            correlation=correlation,
            algorithms=algorithms,
            power=power,
            alpha=alpha,
        )

    if not enough(MOST_PEOPLE):
        raise InputError(f"a difference of {difference} needs more people than there are")
    # Near the ceiling a tiny study can seem enough, but the search comes down from above.
    return bisect_left(range(MOST_PEOPLE), True, lo=MIN_PEOPLE, key=enough)


def _variances(
    people: int, pilot: Standings | None, rate: float | None, correlation: float
) -> list[tuple[float, int]]:
    """Each part of the planned difference's variance, and the size of the sample behind it."""
    if pilot is None and rate is not None:
        check_fraction("rate", rate)
        if not -1 <= correlation < 1:
            raise InputError(f"correlation must be at least -1 and below 1, not {correlation!r}")
        return [(2 * rate * (1 - rate) * (1 - correlation) / people, people)]
    if rate is not None or not isinstance(pilot, Standings):
        raise InputError("give either a pilot, which is the result of compare, or a rate")
    tests, scale = pilot.differences, pilot.sample_size / people
    if not len(tests.tested):
        raise InputError(
            f"a pilot needs at least {MIN_PEOPLE} people, and 2 algorithms that have intervals"
        )
    seen, rates = tests.of_people, (tests.values[tests.a] + tests.values[tests.b]) / 2
    if pilot.measure.is_rate and pilot.measure.enrolled:
        # A faultless pilot has nothing to grow from, so it is given half a probe that misses.
        seen = np.maximum(seen, (tests.one_probe / 2) ** 2)
        rates = (rates + tests.one_probe / 2) / (1 + tests.one_probe)
    grown = seen * pilot.measure.growth(rates, max(people - pilot.sample_size, 0))
    # A small pilot usually understates a variance, so an upper limit takes its place (Browne).
    freedom = tests.estimates[0].effective_size - 1
    limit = np.median(grown[tests.tested]) * freedom / chdtri(freedom, PILOT_CONFIDENCE)
    of_people = limit * scale + (tests.one_probe * scale) ** 2
    runs = min((each.runs for each in tests.estimates if each.runs > 1), default=2)
    return [(of_people, people), (np.median(tests.of_runs[tests.tested]), runs)]
