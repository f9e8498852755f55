"""What each row and column of the scores shows, and so which pairs are mates."""

import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from facestats.scores.labels import SAME_IMAGE, number_people


class Axes:
    """The labels of `Scores`: the `columns` of one set of images, or of probes and a gallery."""

    ignore: Any = None  # a sparse mask of the pairs that the protocol leaves out

    def __init__(self, *columns: dict[str, Any]) -> None:
        self.columns, self.all_against_all = columns, len(columns) == 1
        self.people, ids = number_people([axis["subject"] for axis in columns])
        self.probe_ids, self.gallery_ids = ids[0], ids[-1]
        self.shape = height, width = len(ids[0]), len(ids[-1])
        self.gallery_counts = np.bincount(self.gallery_ids, minlength=len(self.people))
        self._by_person = np.argsort(self.gallery_ids, kind="stable")
        self._first_of_person = self.gallery_counts.cumsum() - self.gallery_counts
        self._mates: tuple[np.ndarray, np.ndarray] | None = None
        # Each of these gives the rows and the columns numbers that are equal where they agree.
        self.camera_ids = self.numbered("camera")
        by_place = np.arange(height), np.arange(width) + (0 if self.all_against_all else height)
        named = None if self.all_against_all else self.numbered("image")
        self.image_ids = self.numbered(SAME_IMAGE) or named or by_place

    @cached_property
    def tables(self) -> list[pd.DataFrame]:
        """The `columns` as tables, which take longer to build than a small CMC to compute."""
        people, tables = pd.CategoricalDtype(pd.Index(self.people, dtype=object)), []
        for axis, ids in zip(self.columns, (self.probe_ids, self.gallery_ids), strict=False):
            subject = pd.Categorical.from_codes(ids, dtype=people, validate=False)
            tables.append(pd.DataFrame(axis | {"subject": subject}, copy=False))
        return tables

    @property
    def probe_table(self) -> pd.DataFrame:
        return self.tables[0]

    @property
    def gallery_table(self) -> pd.DataFrame:
        return self.tables[-1]

    @cached_property
    def probes(self) -> np.ndarray:
        return self.people[self.probe_ids]

    @cached_property
    def gallery(self) -> np.ndarray:
        return self.people[self.gallery_ids]

    @property
    def probe_images(self) -> np.ndarray | None:
        """The name of each row's image, if they have names."""
        return self.probe_table["image"].to_numpy(str) if "image" in self.columns[0] else None

    @property
    def enrolled(self) -> int:
        """The number of people who have an image in the gallery."""
        return int(np.count_nonzero(self.gallery_counts))

    def has(self, name: str) -> bool:
        """Whether both axes have this column."""
        return all(name in axis for axis in self.columns)

    def numbered(self, name: str) -> tuple[np.ndarray, np.ndarray] | None:
        """For the rows and the columns, numbers that are equal where person and `name` are."""
        if not self.has(name):
            return None
        labels = pd.factorize(pd.concat([self.probe_table[name], self.gallery_table[name]]))[0]
        ids = pd.factorize(np.r_[self.probe_ids, self.gallery_ids] * len(labels) + labels)[0]
        return ids[: self.shape[0]], ids[self.shape[0] :]

    def with_image_ids(self, *ids: np.ndarray) -> Self:
        """A copy in which the rows and the columns that share a number are one image."""
        known = copy.copy(self)
        columns = zip(self.columns, ids, strict=False)
        known.columns = tuple(axis | {SAME_IMAGE: each} for axis, each in columns)
        known.image_ids, known._mates = (ids[0], ids[1]), None
        vars(known).pop("tables", None)
        return known

    def same_person(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Row (within `rows`, ascending) and column of each cell that shows one person twice."""
        ids = self.probe_ids[rows]
        counts = self.gallery_counts[ids]
        shift = self._first_of_person[ids] - (counts.cumsum() - counts)
        row = np.repeat(np.arange(len(ids)), counts)
        return row, self._by_person[np.arange(len(row)) + shift[row]]

    def counted(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        """Which same-person pairs are mates: not one image, not one camera, and not ignored."""
        counted = self.image_ids[0][row] != self.image_ids[1][column]
        if self.camera_ids:
            counted &= self.camera_ids[0][row] != self.camera_ids[1][column]
        if self.ignore is not None and len(row):
            counted &= ~self.ignore[row, column]
        return counted

    def mates(self) -> tuple[np.ndarray, np.ndarray]:
        """Row (ascending) and column of each pair that the labels make mates: read only."""
        if self._mates is None:
            row, column = self.same_person(np.arange(self.shape[0]))
            counted = self.counted(row, column)
            self._mates = row[counted], column[counted]
        return self._mates
