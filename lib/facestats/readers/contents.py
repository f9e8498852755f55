"""What the user said about a file, and what a reader found in it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import pandas as pd

from facestats.errors import InputError
from facestats.readers.roles import plain, stated_role
from facestats.scores.embeddings import Metric
from facestats.scores.findings import Finding, Topic
from facestats.scores.scores import Failure, Kind, Scores, failure_codes

Layout = Literal["all", "two-sets", "transposed", "pairs", "hits"]
PathLike = str | os.PathLike[str]


@dataclass
class Reading:
    """The options of `read_scores`, and the `findings` that the reading of one file gathers."""

    labels: Any = None
    kind: Kind | None = None
    layout: Layout | None = None
    metric: Metric | None = None
    failure: Failure = None
    columns: Any = ()  # becomes a mapping from a column to its role
    person_folder: Any = None
    pairs: PathLike | None = None
    impostors: PathLike | None = None
    probes: PathLike | None = None
    gallery: PathLike | None = None
    junk: str | int | None = None
    sheet: str | None = None
    findings: list[Finding] = field(default_factory=list)
    found_columns: set[str] = field(default_factory=set)  # the keys of `columns` that matched
    labels_used: bool = False
    reidentification: bool = False  # whether the file speaks of queries, as that field does
    without_cameras: dict[str, list[str]] = field(default_factory=dict)  # the option to drop them

    def __post_init__(self) -> None:
        for name, choices in (("kind", Kind), ("layout", Layout), ("metric", Metric)):
            if (value := getattr(self, name)) not in (None, *get_args(choices)):
                listed = ", ".join(get_args(choices))
                raise InputError(f"{name} must be one of {listed}, not {value!r}")
        if self.person_folder is not None:
            self.person_folder = folder = str(self.person_folder)
            if folder not in ("top", "none") and not (folder.isdecimal() and int(folder)):
                raise InputError(f"--person-folder must be 1, 2, ..., top or none, not {folder!r}")
        if (self.probes is None) != (self.gallery is None):
            raise InputError("give both --probes and --gallery, or neither")
        given = [self.columns] if isinstance(self.columns, str) else self.columns or ()
        if not isinstance(given, Mapping):
            given = dict(each.rpartition("=")[::2] for each in given)
        self.columns = {str(key): stated_role(word) for key, word in given.items()}

    @property
    def scoring(self) -> tuple[Metric, tuple[float, ...]]:
        """The metric by which embeddings are scored, and the codes for failure."""
        return self.metric or "cosine", failure_codes(self.failure)

    def names_any(self, cells: Sequence[str]) -> bool:
        """Whether `columns` uses a word among these cells, which are then a header."""
        keys = set(map(plain, self.columns))
        return any(plain(cell) in keys and not cell.isdecimal() for cell in cells[:64] if cell)

    def note(self, topic: Topic, text: str, caution: bool = False) -> None:
        """Keep a finding for the scores."""
        self.findings.append(Finding(topic, text, caution))

    def left_out(self, what: str, number: int) -> None:
        """Note how many of `what` are left out, if any are."""
        if number:
            self.note("left out", f"{what} are left out: {number:,}.")


@dataclass
class Contents:
    """Scores with their labels, before the layout and the direction are settled.

    Attributes
    ----------
    values
        A matrix; a list with each axis's embeddings; or a table for `Scores.from_pairs`.
    axes
        The table of the images, or of the probes and of the gallery. Empty if no one is named.
    convention
        The direction that the format, or a name in the file, implies.
    independent
        Whether the two axes number their images separately, so that a shared name proves little.
    """

    values: Any
    axes: list[pd.DataFrame]
    convention: Kind | None = None
    independent: bool = False
    by_metric: bool = False  # whether the scores are embeddings', whose metric sets the direction

    @property
    def embedded(self) -> bool:
        """Whether the `values` are embeddings."""
        return isinstance(self.values, list)

    def scores(self, reading: Reading, axes: list[pd.DataFrame] | None = None) -> Scores:
        """These contents as unchecked `Scores`, taken for distances unless they are embeddings."""
        axes = self.axes if axes is None else axes
        sides = ["subjects"] if len(axes) == 1 else ["probes", "gallery"]
        options: dict[str, Any] = dict(zip(sides, axes, strict=False))
        options |= {"failure": reading.failure, "check": False}
        if isinstance(self.values, pd.DataFrame):
            return Scores.from_pairs(self.values, kind="distance", **options)
        if not self.embedded:
            return Scores(self.values, kind="distance", **options)
        options |= {"gallery_vectors": self.values[1]} if len(axes) > 1 else {}
        return Scores.from_embeddings(self.values[0], metric=reading.metric or "cosine", **options)
