"""A simulated population of faces, in which the truth about every matcher is known.

A person is a point in space, and an image is that point plus noise. Some people and some images are
noisier than others. Every random part is mostly shared between the matchers and partly each one's
own, so matchers are correlated, yet each has its own hard people. Equal noise makes two matchers
equally good in the population, though never in one sample.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from facestats.arguments import check_count, check_fraction, check_several, generator
from facestats.delac.exact import hit_chances, person_rates
from facestats.errors import InputError
from facestats.scores.embeddings import Embeddings
from facestats.scores.scores import Scores

Seed = int | np.random.Generator | None
Tails = Literal["light", "heavy"]
DIMENSIONS = 24
LOG_NOISE = (-5.0, 2.0)
MAX_IMAGES = 30_000


@dataclass(frozen=True)
class _View:
    """One matcher's view of a sample of people. Arrays have a row an image."""

    subjects: np.ndarray
    centres: np.ndarray
    offsets: np.ndarray

    def scores(self, noise: float) -> Scores:
        vectors = (self.centres + noise * self.offsets).astype(np.float32)
        return Scores(
            Embeddings(vectors, None, "l2").values(slice(None)),
            self.subjects,
            "distance",
            check=False,
        )


def simulate(
    people: int,
    images: int = 4,
    *,
    noise: Mapping[str, float] | None = None,
    rates: Mapping[str, float] | None = None,
    tails: Tails = "light",
    unequal: bool = False,
    correlation: float = 0.8,
    rng: Seed = 0,
) -> dict[str, Scores]:
    """Draw new people, and score every image against every image with each matcher.

    Parameters
    ----------
    people, images
        The number of people, and of images of each.
    noise
        Each matcher's noise by name; more is worse. `noise_for` finds the noise for a rate.
    rates
        In place of `noise`: each matcher is tuned to this mean rank-1 rate on the people drawn.
    tails
        With ``"heavy"``, a few people and images are far harder or easier than the rest.
    unequal
        Whether the number of images varies: geometric, from 2 up, with `images` as its mean.
    correlation
        The share of each random part's variance that the matchers have in common.

    Examples
    --------
    >>> fs.simulate(20, images=3, noise={"A": 0.8})
    {'A': Scores(60 x 60, 20 people, distance, all against all)}
    """
    if (noise is None) == (rates is None):
        raise InputError("give each matcher either its noise or its rate, as {'name': value}")
    targets = noise if rates is None else rates
    if not isinstance(targets, Mapping) or not targets:
        raise InputError("give one matcher or more by name, as {'name': value}")
    if not all(isinstance(value, Real) and 0 <= value < np.inf for value in targets.values()):
        raise InputError(f"noise and rates must be numbers from 0 up, not {dict(targets)}")
    views = _views(people, images, generator(rng), tails, unequal, correlation)
    return {
        name: view.scores(value if rates is None else _tune([view], value))
        for (name, value), view in zip(targets.items(), views, strict=False)
    }


def noise_for(
    rate: float, people: int, images: int = 4, *, rng: Seed = 0, **population: Any
) -> float:
    """The noise at which the expected rank-1 rate among `people` is about `rate`.

    It is fitted on some 1,500 people in all. `population` takes the options of `simulate`.

    Examples
    --------
    >>> round(fs.noise_for(0.65, people=250, images=2), 1)
    0.8
    """
    check_several("people", people)
    rng = generator(rng)
    studies = range(-(-1500 // people))
    return _tune([next(_views(people, images, rng, **population)) for _ in studies], rate)


def draw_split(scores: Scores, rng: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
    """Positions of one random gallery image for each person, and of all the other images."""
    shuffled = generator(rng).permutation(scores.shape[0])
    first = np.unique(scores.probe_ids[shuffled], return_index=True)[1]
    return shuffled[first], np.delete(shuffled, first)


def variance_components(
    people: int,
    images: int = 4,
    *,
    noise: float,
    studies: int = 100,
    galleries: int = 4,
    rng: Seed = 0,
    **population: Any,
) -> pd.Series:
    """Split the variance of the rank-1 rate on one random split into its three sources.

    ``probes`` is the variance left once people and gallery are fixed, ``gallery`` that of choosing
    the gallery once the people are, and ``people`` that of the exact mean over all splits. They add
    up to the whole. Each of `studies` samples of people is tried with several `galleries`.

    Examples
    --------
    >>> fs.variance_components(25, noise=1.0, studies=20).idxmax()
    'probes'
    """
    check_several("studies", studies)
    check_count("galleries", galleries)
    rng = generator(rng)
    probes, gallery, means = [], [], []
    for _ in range(studies):
        scores = simulate(people, images, noise={"A": noise}, rng=rng, **population)["A"]
        means.append(person_rates(scores).mean())
        for _ in range(galleries):
            chance = hit_chances(scores, draw_split(scores, rng)[0])
            probes.append(np.mean(chance * (1 - chance)) / people)
            gallery.append((chance.mean() - means[-1]) ** 2)
    parts = [np.mean(probes), np.mean(gallery), np.var(means, ddof=1)]
    return pd.Series(parts, ["probes", "gallery", "people"], name="variance")


def _views(
    people: int,
    images: int,
    rng: np.random.Generator,
    tails: Tails = "light",
    unequal: bool = False,
    correlation: float = 0.8,
) -> Iterator[_View]:
    """Draw one sample of people, and yield as many matchers' views of it as are wanted."""
    check_several("people", people)
    check_several("images", images)
    if tails not in ("light", "heavy"):
        raise InputError(f"tails must be 'light' or 'heavy', not {tails!r}")
    if not 0 <= correlation <= 1:
        raise InputError(f"correlation must be from 0 to 1, not {correlation!r}")
    if people * images > MAX_IMAGES:
        raise InputError(f"a simulated study is limited to {MAX_IMAGES:,} images in all")
    counts = 1 + rng.geometric(1 / (images - 1), people) if unequal else np.full(people, images)
    person = np.repeat(np.arange(people), counts)
    subjects = np.array([f"s{i + 1:0{len(str(people))}}" for i in range(people)])[person]
    stretch: Callable[[np.ndarray], np.ndarray] = np.sinh if tails == "heavy" else np.positive
    shared = [rng.standard_normal((rows, DIMENSIONS + 1)) for rows in (people, len(person))]
    while True:
        of_person, of_image = (
            np.sqrt(correlation) * part + np.sqrt(1 - correlation) * rng.standard_normal(part.shape)
            for part in shared
        )
        # The first column says how hard the person or the image is; the others are a position.
        hardness = 0.15 * stretch(of_person[person, :1]) + 0.1 * stretch(of_image[:, :1])
        yield _View(subjects, of_person[person, 1:], np.exp(hardness) * of_image[:, 1:])


def _tune(views: Sequence[_View], rate: float) -> float:
    """The noise at which the mean rank-1 rate over `views` is `rate`."""
    check_fraction("a rate", rate)

    def excess(log_noise: float) -> float:
        return np.mean([person_rates(v.scores(np.exp(log_noise))).mean() for v in views]) - rate

    try:
        return float(np.exp(brentq(excess, *LOG_NOISE, xtol=1e-3)))
    except ValueError as error:
        raise InputError(f"no amount of noise gives a rate of {rate} with these people") from error
