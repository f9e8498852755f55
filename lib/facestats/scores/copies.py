"""A copy of an image is that image: it counts once, and is never its mate."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from facestats.errors import InputError
from facestats.scores.checks import FINE, Evidence
from facestats.scores.embeddings import Embeddings, duplicates
from facestats.scores.findings import Finding, question
from facestats.scores.self_comparisons import (
    OTHER_IMAGES,
    is_graded,
    near_vectors,
    perfect_mates,
    rounding,
)
from facestats.scores.stores import PairList, spaced

if TYPE_CHECKING:
    from facestats.scores.scores import Scores

# 2 x pairs: places that show one image. The rows are numbered first, and then the columns.
Twins = np.ndarray


def by_vectors(scores: "Scores", store: Embeddings, layout: str | None) -> "Scores":
    """The scores with each image once, as their embeddings show."""
    twins, shared = _equal_vectors(scores, store)
    if shared:
        text = f"{shared:,} images of different people share an embedding. If they failed, "
        scores = scores.with_findings(Finding("failures", text + "write NaN.", caution=True))
    if not scores.all_against_all and layout != "two-sets":
        row, column = near_vectors(scores, store, layout)
        twins = np.hstack([twins, [row, scores.shape[0] + column]])
    return _each_once(scores, twins, layout)


def by_scores(evidence: Evidence, layout: str | None) -> "Scores":
    """The scores with each image once, as they themselves show."""
    scores, twins = evidence.scores, _equal_lines(evidence)
    if layout == "all" and not scores.all_against_all:
        row, column, closeness = (each[perfect_mates(evidence)] for each in evidence.mates)
        if len(row) > 2 or np.isin(abs(closeness).round(3), (0, 1, 100)).all():
            if isinstance(scores.store, PairList):
                return _without_pairs(scores, scores.store, closeness.min())
            twins = np.hstack([twins, [row, scores.shape[0] + column]])
    return _each_once(scores, twins, layout)


def _each_once(scores: "Scores", twins: Twins, layout: str | None) -> "Scores":
    people = np.concatenate([scores.probe_ids, scores.gallery_ids])
    twins = twins[:, people[twins[0]] == people[twins[1]]]
    _check_names(scores, twins)
    if not twins.size:
        return scores
    once = merged(scores, twins)
    if len(once.mates()[0]):
        return once
    if not scores.all_against_all and layout is None:
        raise question("every mate is an exact copy of its probe", OTHER_IMAGES)
    text = "Each person's images are exactly alike. If they are copies, no figure means anything."
    return scores.with_findings(Finding("copies", text, caution=True))


def merged(scores: "Scores", twins: Twins) -> "Scores":
    """The scores with `twins` known as one image, and that image once on each axis."""
    from scipy.sparse.csgraph import connected_components

    ids, height = np.concatenate(scores.image_ids), scores.shape[0]
    links = (np.ones(len(twins[0])), (ids[twins[0]], ids[twins[1]]))
    ids = connected_components(sparse.coo_array(links, shape=(len(ids),) * 2))[1][ids]
    whole = scores.with_image_ids(ids[:height], ids[height:])
    whole.collected = {}
    rows, columns = (np.sort(np.unique(each, return_index=True)[1]) for each in whole.image_ids)
    if not scores.all_against_all:
        columns = columns[~_probes_in_gallery(whole)[columns]]
    once = whole.reordered(rows, None if scores.all_against_all else columns)
    dropped, texts = height - len(rows), []
    if not scores.all_against_all:
        dropped += scores.shape[1] - len(columns)
        if shared := len(np.intersect1d(*once.image_ids)):
            texts += [f"Probes that are in the gallery too, and not their own mates: {shared:,}."]
    if dropped:
        texts += [f"Exact copies of another image, which count once: {dropped:,}."]
    kept = [finding for finding in scores.findings if finding.topic != "copies"]
    once.findings = (*kept, *(Finding("copies", text) for text in texts))
    once.with_copies = whole
    return once


def _without_pairs(scores: "Scores", store: PairList, perfect: float) -> "Scores":
    """A list less its mates that are this close. Its images need not have names to merge."""
    same = scores.probe_ids[store.row] == scores.gallery_ids[store.column]
    own = same & (scores.turn(store.score) >= perfect)
    text = f"Images compared with themselves are left out: {own.sum():,}."
    once = scores.with_findings(Finding("copies", text))
    once.store = replace(store, table=store.table[~own])
    return once


def _probes_in_gallery(scores: "Scores") -> np.ndarray:
    """Which gallery images are copies of a probe, if everyone is in the gallery without them.

    An image that is named on both sides is there on purpose, and stays a rival of other probes.
    """
    copy = np.isin(scores.image_ids[1], scores.image_ids[0])
    if named := scores.numbered("image"):
        copy &= ~np.isin(named[1], named[0])
    return copy & np.isin(scores.gallery_ids, scores.gallery_ids[~copy]).all()


def twins_of(scores: "Scores") -> Twins:
    """Each row and column, with the first that is known to show the same image."""
    _, first, ids = np.unique(np.r_[scores.image_ids], return_index=True, return_inverse=True)
    return np.stack([np.arange(len(ids)), first[ids]])


def _equal_vectors(scores: "Scores", store: Embeddings) -> tuple[Twins, int]:
    """A person's equal vectors; and the number of images whose vector many people share."""
    sets = [store.probes] if scores.all_against_all else [store.probes, store.gallery]
    twins = duplicates(*sets)
    sample = np.concatenate([each[spaced(len(each), 256)] for each in sets])
    if not twins.size or not is_graded(np.unique(sample, axis=0)):
        return twins[:, :0], 0
    copy, original = twins[:, ~np.isnan(np.concatenate([each[:, 0] for each in sets])[twins[0]])]
    images = pd.DataFrame({"place": np.r_[original, copy], "vector": np.r_[original, original]})
    images = images.drop_duplicates()
    images["person"] = np.r_[scores.probe_ids, scores.gallery_ids][images["place"]]
    # A vector that many people share is what the matcher makes of a bad image, and no copy.
    shared = images.groupby("vector")["person"].transform("nunique") > 2
    earliest = images.groupby(["vector", "person"])["place"].transform("min")
    twins = np.stack([images["place"], earliest])
    return twins[:, ~shared & (twins[0] != twins[1])], int(shared.sum())


def _equal_lines(evidence: Evidence) -> Twins:
    """Rows, and columns, that have the same scores as an earlier one."""
    scores, height = evidence.scores, evidence.scores.shape[0]
    found = [np.empty((2, 0), np.intp)]
    for axis, few in enumerate(evidence.few[: len(scores.columns)]):
        error = 0.0
        if scores.all_against_all:  # one pair's score is computed twice, and may round otherwise
            one, other, error = *evidence.mates[:2], rounding(few[:, :64]) / 10
            alike = sum(_close(each[one], each[other], error) for each in few[:4])
            suspects = np.stack([one, other])[:, (alike >= 2) & (one > other)]
        else:
            suspects = duplicates(np.ascontiguousarray(few.T) + 0.0)
        across = spaced(scores.shape[1 - axis], 64)
        for start in range(0, suspects.shape[1], 2**16):
            pairs = suspects[:, start : start + 2**16]
            lines = scores.store.at(*(pairs[..., None], across)[:: -1 if axis else 1])
            equal = _close(lines[0], lines[1], error) | np.isnan(lines).all(axis=0)
            equal |= scores.all_against_all & (pairs[..., None] == across).any(axis=0)
            ordered = np.sort(lines[0])
            graded = (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) >= FINE - 3
            found.append(pairs[:, equal.all(axis=1) & graded] + axis * height)
    return np.hstack(found)


def _close(first: np.ndarray, second: np.ndarray, error: float) -> np.ndarray:
    return (first <= second + error) & (second <= first + error)


def _check_names(scores: "Scores", twins: Twins) -> None:
    """A name may come twice on an axis only for a copy."""
    for axis, columns in enumerate(scores.columns):
        if "image" in columns and not (table := scores.tables[axis])["image"].is_unique:
            repeated = np.flatnonzero(table.duplicated(["subject", "image"]))
            for place in repeated[~np.isin(repeated + axis * scores.shape[0], twins)][:1]:
                person, image = table[["subject", "image"]].iloc[place]
                raise InputError(
                    f"image {image!r} appears twice for {person}; keep one, or rename one"
                )
