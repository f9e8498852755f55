"""Which images the trials of a permutation experiment use. Only labels and the seed decide."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from facestats.arguments import check_mates
from facestats.errors import Unsupported
from facestats.scores.scores import Scores

Vary = Literal["gallery", "probe"]
BATCH_CELLS = 2**19  # fits the processor's cache


@dataclass(frozen=True)
class Options:
    """Positions of `images`, listed person by person: `counts` each, beginning at `starts`."""

    images: np.ndarray
    counts: np.ndarray

    @cached_property
    def starts(self) -> np.ndarray:
        return self.counts.cumsum() - self.counts

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each image's number among its person's options, in the narrowest type."""
        numbers = np.arange(len(self.images)) - self.starts.repeat(self.counts)
        return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))

    def draw(self, trials: int, rng: np.random.Generator) -> np.ndarray:
        """Trials x people: the images drawn. Later trials never change earlier ones."""
        return self.images[self.starts + self._chosen(trials, rng)]

    def marks(self, trials: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Yield the same draws a batch at a time, as options x trials: 1 if drawn, or else 0."""
        step = max(64, BATCH_CELLS // len(self.images))
        for left in range(trials, 0, -step):
            chosen = self._chosen(min(step, left), rng).T.copy().repeat(self.counts, axis=0)
            yield (chosen == self.numbers[:, None]).view(np.uint8)

    def _chosen(self, trials: int, rng: np.random.Generator) -> np.ndarray:
        uniform = rng.random((trials, len(self.counts)))
        uniform *= self.counts.astype(float)
        return uniform.astype(self.numbers.dtype)


@dataclass(frozen=True)
class Design:
    """The images open to each person, as a probe and in the gallery; one each on the fixed side.

    The gallery lists the people who have a probe, in the same order, and then the others.
    """

    vary: Vary
    probes: Options
    gallery: Options


def design(scores: Scores, vary: Vary, rng: np.random.Generator) -> Design:
    """Draw the fixed set, and leave its images' mates as the options of the other side."""
    row, column = scores.mates()
    check_mates(len(row))
    mated = np.zeros(len(scores.people), dtype=bool)
    mated[scores.probe_ids[row]] = True
    distractors = _by_person(np.flatnonzero(~mated[scores.gallery_ids]), scores.gallery_ids)
    if vary == "gallery":
        probes = _fix(_by_person(row, scores.probe_ids), rng)
        gallery = varied = _by_person(column[np.isin(row, probes.images)], scores.gallery_ids)
    else:
        gallery = _fix(_by_person(column, scores.gallery_ids), rng)
        probes = varied = _by_person(row[np.isin(column, gallery.images)], scores.probe_ids)
        distractors = _fix(distractors, rng)
    if varied.counts.max() == 1:
        raise Unsupported("nobody has more than one mate to draw from")
    images = np.concatenate([gallery.images, distractors.images])
    return Design(
        vary, probes, Options(images, np.concatenate([gallery.counts, distractors.counts]))
    )


def _by_person(images: np.ndarray, ids: np.ndarray) -> Options:
    images = np.flatnonzero(np.bincount(images))
    counts = np.bincount(ids[images])
    return Options(images[np.argsort(ids[images], kind="stable")], counts[counts > 0])


def _fix(options: Options, rng: np.random.Generator) -> Options:
    return Options(options.draw(1, rng)[0], np.ones_like(options.counts))
