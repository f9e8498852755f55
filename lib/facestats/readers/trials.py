"""``--pairs``: a list of trials, applied to embeddings, a matrix, or another list's scores."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.readers import formats, people, signatures, text
from facestats.readers.contents import Contents, Reading
from facestats.readers.images import Axes, has_both, image_names, locate, names_of
from facestats.readers.limits import errors_in
from facestats.readers.lists import POSITIONS, Listing
from facestats.readers.roles import are_paths
from facestats.scores.checks import check_vectors
from facestats.scores.embeddings import Embeddings


def applied(grid: Contents, reading: Reading) -> Contents:
    """The scores of the pairs, from embeddings or a matrix whose images have names."""
    trials, values, axes = _read(reading), grid.values, [grid.axes[0], grid.axes[-1]]
    if not trials.axes:
        raise InputError("the list in --pairs names no images. Give two a line")
    if grid.embedded:
        values, axes = np.concatenate(values), [pd.concat(grid.axes, ignore_index=True)] * 2
        check_vectors(values, *reading.scoring)
        values = Embeddings(values, None, *reading.scoring)
    row, column = np.divmod(_find(trials, axes), len(axes[1]))
    score = values.at(row, column) if grid.embedded else values[row, column]
    trials.pairs = trials.pairs.assign(row=row, column=column, score=score)
    trials.axes = [axis.filter(["subject", "image", "group"]) for axis in axes]
    trials.fields.unordered &= grid.embedded or len(grid.axes) == 1
    return replace(trials.contents(reading), convention=grid.convention, by_metric=grid.embedded)


def joined(scored: Listing, reading: Reading) -> Listing:
    """A list's scores of the pairs: found by name if both lists have names, or else in order."""
    trials, pairs, axes = _read(reading), scored.pairs, scored.axes
    if axes and trials.axes:
        pairs = pairs.drop_duplicates([*POSITIONS, "score"])
        cells = pd.Index(pairs["row"].to_numpy(np.int64) * len(axes[1]) + pairs["column"])
        if not cells.is_unique:
            raise InputError("a pair has two scores, so --pairs cannot choose one. Remove one")
        found = _find(trials, axes, cells)
        known = any(has_both(axis) or are_paths(names_of(axis)) for axis in axes)
        if not (known or reading.labels is not None or "mate" in pairs or "mate" in trials.pairs):
            return _with_true_pairs(replace(scored, pairs=pairs), found)
        reading.left_out("Scores that --pairs does not list", len(pairs) - len(pd.unique(found)))
        pairs = pairs.iloc[found]
    elif len(pairs) != len(trials.pairs):
        raise InputError(f"there are {len(pairs):,} scores for {len(trials.pairs):,} --pairs")
    added = {name: column.array for name, column in trials.pairs.items() if name not in pairs}
    pairs, named = pairs.assign(**added), scored if axes else trials
    if "mate" in trials.pairs and not np.array_equal(pairs["mate"], trials.pairs["mate"]):
        raise InputError("the scores and --pairs mark different pairs as mates. Check their order")
    return replace(named, pairs=pairs, marks=(trials if "mate" in trials.pairs else scored).marks)


def _read(reading: Reading) -> Listing:
    with errors_in(path := Path(reading.pairs or "")):
        lfw = path.suffix.lower() == ".txt" and signatures.lfw_pairs(text.read_text(path))
        source = lfw or formats.load(path, sheet=reading.sheet)
        fields = signatures.list_fields(path, source, reading, scored=False)
        if not fields or not (fields.sided or fields.places("mate")):
            raise InputError("this is no list of pairs. Give two images a line, and perhaps 1 or 0")
        people.choose_column(fields)
        trials = Listing.of(fields)
    fields.report()
    return trials


def _with_true_pairs(scored: Listing, found: np.ndarray) -> Listing:
    """pyeer lists only the mates, and has the query first."""
    scored.pairs = scored.pairs.assign(mate=np.isin(np.arange(len(scored.pairs)), found))
    if scored.fields.unordered:
        scored.pairs = scored.pairs.rename(columns={"row": "column", "column": "row"})
        scored.fields.unordered, scored.axes = False, scored.axes[::-1]
    return scored


def _find(trials: Listing, axes: Axes, scored: pd.Index | None = None) -> np.ndarray:
    """Each trial's cell in the matrix of the `axes`, or its place among the `scored` cells."""

    def search(*sides: int) -> np.ndarray:
        row, column = (
            locate(trials.axes[side], axis)[trials.pairs[POSITIONS[side]]]
            for side, axis in zip(sides, axes, strict=True)
        )
        cells = np.where((row < 0) | (column < 0), -1, row * len(axes[1]) + column)
        return cells if scored is None else scored.get_indexer(cells)

    found = search(0, 1)
    if found.min() < 0:  # all the pairs, or some, may be the other way round
        turned = search(1, 0)
        found = turned if turned.min() >= 0 else np.where(found < 0, turned, found)
    if (absent := found < 0).any():
        row, column = trials.pairs[POSITIONS].iloc[absent.argmax()]
        probes, gallery, ours = map(image_names, [*trials.axes, axes[0]])
        raise InputError(
            f"{absent.sum():,} of the --pairs have no score, such as {probes[row]!r} with "
            f"{gallery[column]!r}, where this file has names such as {ours.iloc[0]!r}. Name each "
            "image once, and alike in both; give NaN for one that failed"
        )
    return found
