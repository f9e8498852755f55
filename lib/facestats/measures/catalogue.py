"""The measures by name, as users type them."""

import re
from collections.abc import Callable

from facestats.errors import InputError
from facestats.measures.average_precision import MeanAveragePrecision
from facestats.measures.folds import FoldAccuracy
from facestats.measures.identification import RankRate
from facestats.measures.measure import Measure
from facestats.measures.open_set import MissRate
from facestats.measures.phi_pit import MeanPhiPit
from facestats.measures.verification import AcceptRate, EqualErrorRate
from facestats.scores.scores import Scores

# A capital letter in a name stands for a number, which is passed on with the scores.
NUMBERS = {"K": (r"(\d+)", int), "F": (r"((?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)", float)}
MEASURES: dict[str, Callable[..., Measure]] = {
    "rank-K": RankRate,
    "eer": EqualErrorRate,
    "tar@F": AcceptRate,
    "fnir@F": MissRate,
    "map": MeanAveragePrecision,
    "accuracy": FoldAccuracy,
    "phi-pit": MeanPhiPit,
}


def parsed(name: str) -> tuple[str, list[float]]:
    """A measure's form and the numbers in its name: ``("tar@F", [0.0001])`` for ``tar@1e-4``."""
    for form in MEASURES:
        pattern, number = NUMBERS.get(form[-1], (form[-1], float))
        if match := re.fullmatch(form[:-1] + pattern, str(name).strip().lower()):
            return form, list(map(number, match.groups()))
    raise InputError(
        f"there is no measure {name!r}: choose from {', '.join(MEASURES)}, where K is a rank and F "
        "a fraction, as in rank-5 or tar@1e-4"
    )


def measure_named(name: str, scores: Scores, max_rank: int = 80) -> Measure:
    """The measure called `name`, such as ``tar@1e-4``, for the images of these scores."""
    form, numbers = parsed(name)
    options = {"max_rank": max_rank} if form == "rank-K" else {}
    return MEASURES[form](scores, *numbers, **options)
