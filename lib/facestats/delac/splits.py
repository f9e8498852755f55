"""Single experiments, as most papers report them: one gallery image and one probe a person."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facestats.measures.ranks import Ranks
from facestats.scores.scores import Scores
from facestats.simulation.population import draw_split


@dataclass(frozen=True, eq=False)
class Splits:
    """Splits x people: the `probes` and `gallery` images' positions, and each algorithm's `hits`.

    People with a single image have no probe, and are the gallery's last columns.
    """

    probes: np.ndarray
    gallery: np.ndarray
    hits: dict[str, np.ndarray]

    @property
    def rates(self) -> pd.DataFrame:
        """Splits x algorithms: the rank-1 rate."""
        rates = {name: hits.mean(axis=1) for name, hits in self.hits.items()}
        return pd.DataFrame(rates).rename_axis("split")


def random_splits(scores: Mapping[str, Scores], count: int, rng: int = 0) -> Splits:
    """Draw both sides anew `count` times, and score every algorithm on the same draws.

    Examples
    --------
    >>> fs.random_splits(fs.simulate(25, noise={"A": 0.8, "B": 1.0}), count=10).rates.shape
    (10, 2)
    """
    first, generator = next(iter(scores.values())), np.random.default_rng(rng)
    draws = []
    for _ in range(count):
        gallery, others = draw_split(first, generator)
        mated, pick = np.unique(first.probe_ids[others], return_index=True)
        draws.append((others[pick], np.r_[gallery[mated], np.delete(gallery, mated)]))
    hits = {
        name: np.array([Ranks.of(each.reordered(*draw)) == 1 for draw in draws])
        for name, each in scores.items()
    }
    probes, galleries = map(np.array, zip(*draws, strict=True))
    return Splits(probes, galleries, hits)
