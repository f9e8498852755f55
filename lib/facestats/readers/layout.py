"""Are the rows and the columns one set of images, two, or two that share some?

The answer decides whether a cell holds an image against itself, which must never count, or a mate.
"""

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.readers.contents import Contents, Reading
from facestats.readers.images import own_rows
from facestats.scores.alignment import match_positions
from facestats.scores.checks import FINE, TINY
from facestats.scores.findings import question
from facestats.scores.labels import SAME_IMAGE
from facestats.scores.scores import Scores
from facestats.scores.self_comparisons import SAMPLE, is_symmetric, rounding, sampled_block
from facestats.scores.stores import spaced

READINGS = {
    "that is each image against itself": ["--layout", "all"],
    "the rows and the columns are different images": ["--layout", "two-sets"],
}


def settle_layout(contents: Contents, reading: Reading) -> bool:
    """Leave one axis if every image meets every other. True if self-comparisons are now known."""
    if len(contents.axes) < 2:
        if contents.axes and reading.layout == "two-sets":
            raise InputError("the file holds one set of images. Leave out --layout two-sets")
        return bool(contents.axes)
    if reading.layout == "transposed" and isinstance(contents.values, np.ndarray):
        contents.values, contents.axes = contents.values.T, contents.axes[::-1]
    matrix, own = contents.values, own_rows(contents.axes)
    square = isinstance(matrix, np.ndarray) and "camera" not in contents.axes[0]
    order, certain = _same_images(matrix, *contents.axes) if square else (None, True)
    named = bool((own >= 0).any())
    own = own if order is None else np.argsort(order)
    shared = int(np.count_nonzero(own >= 0))
    if isinstance(matrix, pd.DataFrame):
        shared = int(np.count_nonzero(own[matrix["column"]] == matrix["row"]))
    if not shared:
        return False
    are_self = reading.layout == "all"
    if reading.layout not in ("all", "two-sets"):
        scores = contents.scores(reading, _apart(contents.axes))
        are_self = _are_self(scores, own, named and not contents.independent, contents.independent)
    if not are_self:
        if named:
            reading.note("layout", "Images with one name on both sides were taken to be different.")
            contents.axes = _apart(contents.axes)
    elif order is None or reading.layout == "hits":
        reading.left_out("Images compared with themselves", shared)
    elif not certain:
        raise InputError(
            "the columns are in another order than the rows, and nothing shows which of a person's "
            "images is which. Put both in one order, or label the images by their paths"
        )
    else:
        matrix = matrix if (np.diff(order) > 0).all() else matrix[:, order]
        contents.values, contents.axes = _mirrored(matrix, reading), contents.axes[:1]
    return are_self


def _are_self(scores: Scores, own: np.ndarray, named: bool, independent: bool) -> bool:
    """Whether each column, in its `own` row if it has one, holds an image against itself."""
    columns = np.flatnonzero(own >= 0)
    some = columns[spaced(len(columns), SAMPLE)]
    cells = scores.store.at(own[some].repeat(len(some)), np.tile(some, len(some)))
    block = sampled_block(cells.reshape(len(some), -1))
    known = block.diagonal()[~np.isnan(block.diagonal())]
    perfect = all(abs(score) > 1e30 or round(score, 4) in (0, 1, -1, 100) for score in known[:1])
    even = _is_even(block) and (len(known) > 1 or perfect)
    alike = even or (len(block) > 1 and scores.complete and (is_symmetric(block) or _half(block)))
    row, column, closeness = scores.mate_scores()
    is_own = own[column] == row
    if is_own.all() and ((even and perfect) or (alike and len(columns) > TINY)):
        doubt = "the diagonal looks like self-comparisons, and without it no one has a mate"
        raise question(doubt, READINGS)
    if is_own.all() or alike:
        return not is_own.all()
    diagonal = np.full(scores.shape[0], np.nan)
    diagonal[row[is_own]] = closeness[is_own]
    above, below = (np.count_nonzero(f(diagonal[row], closeness)) for f in (np.greater, np.less))
    if above + below < (20 if independent else 1):
        return named and not scores.complete
    # In two sets it beats half of the other mates. A few rows stray, so they get more room.
    lead = abs(above / (above + below) - 0.5)
    if lead < np.clip(1.25 / np.sqrt(len(columns)), 0.15, 0.35) or (named and lead > 0.45):
        return bool(lead > 0.45)
    doubt = "the scores are asymmetric, yet the diagonal stands apart from the other mates"
    raise question(doubt, READINGS)


def _mirrored(matrix: np.ndarray, reading: Reading) -> np.ndarray:
    if not (filled := _half(sampled_block(matrix))):
        return matrix
    reading.note("layout", f"Only the {filled} triangle is filled in, so it serves both ways.")
    upper = ~np.tri(len(matrix), dtype=bool)
    return np.where(upper if filled == "upper" else ~upper, matrix, matrix.T)


def _apart(axes: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Two axes that share no image, whatever their names."""
    return [
        axis.assign(**{SAME_IMAGE: 2 * np.arange(len(axis)) + k}) for k, axis in enumerate(axes)
    ]


def _same_images(
    matrix: np.ndarray, probes: pd.DataFrame, gallery: pd.DataFrame
) -> tuple[np.ndarray | None, bool]:
    """The column that would show each row's image, and whether that order is more than a guess.

    There is no such order if the two axes cannot be one set of images.
    """
    if len(probes) != len(gallery):
        return None, True
    ours, theirs = (axis.filter(["subject", "image"]).astype("str") for axis in (probes, gallery))
    order = match_positions(ours, theirs)
    if order is None and ours["subject"].array.equals(theirs["subject"].array):
        block = sampled_block(matrix)  # the same images under other names are still symmetric
        if len(np.unique(block)) > FINE and is_symmetric(block):
            return np.arange(len(matrix)), True
    if order is None or ("image" in ours and "image" in theirs) or ours["subject"].is_unique:
        return order, True

    def shows_self(columns: np.ndarray) -> bool:
        return _is_even(block := sampled_block(matrix, columns)) or is_symmetric(block)

    if shows_self(order):
        return order, True
    for worst, best in ((np.inf, np.argmin), (-np.inf, np.argmax)):
        columns = np.array([best(np.where(np.isnan(row), worst, row)) for row in matrix])
        same_people = theirs["subject"].array[columns].equals(ours["subject"].array)
        if same_people and len(set(columns)) == len(columns) and shows_self(columns):
            return columns, True
    return order, ours["subject"].array.equals(theirs["subject"].array)


def _is_even(block: np.ndarray) -> bool:
    known = block.diagonal()[~np.isnan(block.diagonal())]
    return np.allclose(known, known[:1], rtol=0, atol=rounding(block))


def _half(block: np.ndarray) -> str | None:
    """Which triangle holds the scores, if the other is left empty or zero."""
    rows, columns = np.triu_indices(len(block), 1)
    upper, lower = (np.nan_to_num(half[rows, columns]) != 0 for half in (block, block.T))
    if len(block) <= TINY or upper.any() == lower.any():
        return None
    return "upper" if upper.any() else "lower"
