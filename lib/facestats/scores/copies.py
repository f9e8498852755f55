"""A copy of an image is that image: it counts once, and is never its mate."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from facestats.errors import InputError
from facestats.scores.checks import FINE, TINY, Evidence, quoted
from facestats.scores.embeddings import Embeddings, duplicates
from facestats.scores.findings import Finding, question
from facestats.scores.stores import PairList, spaced
from facestats.words import count

if TYPE_CHECKING:
    from facestats.scores.scores import Scores

# Two arrays of places that show one image. The rows are numbered first, and then the columns.
Twins = tuple[np.ndarray, np.ndarray]
SAMPLE = 128
ONE_IMAGE = {"those pairs are each one image": ["--layout", "all"]}
OTHER_IMAGES = {"the probes really are other images": ["--layout", "two-sets"]}


def without_copies(scores: "Scores", evidence: Evidence | None, layout: str | None) -> "Scores":
    """The scores with each image once. Embeddings need no `evidence`."""
    height = scores.shape[0]
    if evidence is None:
        scores, twins = _equal_vectors(scores)
        if not scores.all_against_all and layout != "two-sets":
            near = _near_vectors(scores, layout)
            twins = np.r_[twins[0], near[0]], np.r_[twins[1], near[1]]
    else:
        twins = _equal_lines(evidence)
    people = np.r_[scores.probe_ids, scores.gallery_ids]
    first, second = (each[people[twins[0]] == people[twins[1]]] for each in twins)
    if evidence and layout == "all" and not scores.all_against_all:
        row, column, closeness = (each[_perfect_mates(evidence)] for each in evidence.mates)
        if len(row) > 2 or np.isin(abs(closeness).round(3), (0, 1, 100)).all():
            if isinstance(scores.store, PairList):
                return _without_pairs(scores, scores.store, closeness.min())
            first, second = np.r_[first, row], np.r_[second, height + column]
    _check_names(scores, np.r_[first, second])
    if not len(first):
        return scores
    once = merged(scores, (first, second))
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
    return np.arange(len(ids)), first[ids]


def self_comparisons(evidence: Evidence, wary: bool) -> list[Finding]:
    """Stop where probes seem to be in the gallery themselves, under no name that shows it.

    Only a `wary` check suspects a matcher that is simply perfect.
    """
    scores, mates = evidence.scores, evidence.mates
    if scores.all_against_all or len(mates.row) <= TINY:
        return []
    perfect = _perfect_mates(evidence)
    number, best = int(perfect.sum()), np.fmax.reduce(mates.closeness)
    score = round(evidence.raw(best), 3) + 0.0
    found = f"{count(number, 'mate has', 'mates have')} the perfect score {quoted(score)}"
    probes, copied = (np.count_nonzero(np.bincount(r)) for r in (mates.row, mates.row[perfect]))
    usual = score in ((0,) if scores.kind == "distance" else (1, 100))
    mixed = number < np.count_nonzero(~np.isnan(mates.closeness))
    # A matcher whose scores saturate gives some probes several perfect mates.
    one_each = copied == number or (usual and not scores.complete)
    exact = scores.kind == "distance" or mates.closeness[perfect].min(initial=best) > best - 1e-6
    nearly_all = usual and exact and copied >= 0.9 * probes and wary and scores.complete
    if number > 2 and (nearly_all or (mixed and one_each and _stand_apart(evidence, perfect))):
        readings = ONE_IMAGE | OTHER_IMAGES
        if (mates.closeness[perfect] == best).all():
            readings["that score marks a failure"] = [f"--failure={quoted(evidence.raw(best))}"]
        raise question(f"{found}, so images may have been compared with themselves", readings)
    if sign := _own_images(evidence, wary) or _top_of_square(scores):
        raise question(
            f"{sign}, so images may have been compared with themselves. Check that the file is "
            "whole, and label the images by their paths, or give one list of subjects",
            OTHER_IMAGES,
        )
    if number and usual and len(evidence.distinct) >= FINE and _stand_apart(evidence, perfect):
        text = f"{found}. Are some images compared with themselves? They count as mates."
        return [Finding("copies", text, caution=True)]
    return []


def sampled_block(matrix: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
    """Evenly spaced rows of a matrix, against the same columns or else their own `columns`."""
    rows = spaced(min(matrix.shape), SAMPLE)
    block = matrix[np.ix_(rows, rows if columns is None else columns[rows])]
    return block.astype(float).clip(-1e300, 1e300)  # larger codes would overflow when subtracted


def is_symmetric(matrix: np.ndarray) -> bool:
    """Whether a square block equals its transpose, up to rounding."""
    return np.allclose(matrix, matrix.T, rtol=0, atol=rounding(matrix), equal_nan=True)


def rounding(values: np.ndarray) -> float:
    """A difference too small to matter. Distinct values set it, so no failure code sways it."""
    values = np.unique(values[np.abs(values) < 1e30])
    return 1e-3 * float(
        values[3 * len(values) // 4] - values[len(values) // 4] if values.size else 0
    )


def _perfect_mates(evidence: Evidence) -> np.ndarray:
    """Which mates have the best score of all, up to the rounding of a square root or a cosine."""
    mates = evidence.mates.closeness.astype(float).clip(-1e300, 1e300)
    best = np.fmax.reduce(mates, initial=-np.inf)
    rivals = evidence.closest[abs(evidence.closest) < 1e30]
    usual = float(rivals[spaced(len(rivals), 64)].mean()) if len(rivals) else best
    return mates >= best - 2e-3 * min(abs(best - usual), 1e30)


def _stand_apart(evidence: Evidence, perfect: np.ndarray) -> bool:
    """Whether a gap parts the `perfect` mates from the rest, as none does in clipped scores."""
    edge = evidence.mates.closeness[perfect].min()
    others = np.r_[evidence.mates.closeness[~perfect], evidence.closest]
    following = np.unique(others[(others < edge) & (abs(others) < 1e30)])[-FINE - 1 :].astype(float)
    if len(following) <= FINE or np.count_nonzero(others >= edge) > perfect.sum() / 4:
        return False
    return bool(
        edge - following[-1] > (4 if perfect.mean() > 0.2 else 10) * np.ptp(following) / FINE
    )


def _own_images(evidence: Evidence, wary: bool) -> str:
    """Real probes of one person often share their closest gallery image. Copies never do."""
    scores, (row, column, closeness) = evidence.scores, evidence.mates
    if not scores.complete or scores.has("image"):
        return ""
    best = np.full(scores.shape[0], np.nan, closeness.dtype)
    np.fmax.at(best, row, closeness)
    closest = column[closeness == best[row]]
    if (best <= evidence.closest).any() or np.bincount(closest).max(initial=0) != 1:
        return ""
    probes = np.bincount(scores.probe_ids[~np.isnan(best)], minlength=len(scores.people))
    expected_shares = np.sum(probes * (probes - 1) / 2 / scores.gallery_counts.clip(1))
    sign = "every probe is closest to a different image of its own person"
    return sign if expected_shares >= (5 if wary else 10) else ""


def _top_of_square(scores: "Scores") -> str:
    ids, size = scores.probe_ids, min(*scores.shape, 32)
    same = np.array_equal(ids[: scores.shape[1]], scores.gallery_ids[: len(ids)])
    if not (same and scores.complete and size > TINY):
        return ""
    rows = spaced(min(scores.shape), size)
    corner = scores.store.at(rows[:, None], rows)
    known = (scores.image_ids[0][rows] == scores.image_ids[1][rows]).any()
    graded = len(np.unique(corner[np.triu_indices(size, 1)])) >= min(FINE, size + 1)
    if known or not graded or not is_symmetric(corner):
        return ""
    return "the scores are symmetric, like an all-against-all matrix or a part of one"


def _equal_vectors(scores: "Scores") -> tuple["Scores", Twins]:
    store = scores.store
    assert isinstance(store, Embeddings)
    sets = [store.probes] if scores.all_against_all else [store.probes, store.gallery]
    copy, original = duplicates(*sets)
    sample = np.concatenate([each[spaced(len(each), 256)] for each in sets]) if len(copy) else None
    if sample is None or not _is_graded(np.unique(sample, axis=0)):
        return scores, (copy[:0], copy[:0])
    scored = ~np.isnan(np.concatenate([each[:, 0] for each in sets])[copy])
    places = np.unique(np.r_[copy[scored], original[scored]])
    vector = places.copy()
    vector[places.searchsorted(copy[scored])] = original[scored]
    owners = np.c_[vector, np.r_[scores.probe_ids, scores.gallery_ids][places]]
    distinct, first, which = np.unique(owners, axis=0, return_index=True, return_inverse=True)
    # A vector that many people share is what the matcher makes of a bad image, and no copy.
    shared = np.bincount(distinct[:, 0])[vector] > 2
    if shared.any():
        text = f"{shared.sum():,} images of different people share an embedding. If they failed, "
        scores = scores.with_findings(Finding("failures", text + "write NaN.", caution=True))
    earliest = places[first[which.ravel()]]
    twin = ~shared & (places != earliest)
    return scores, (places[twin], earliest[twin])


def _near_vectors(scores: "Scores", layout: str | None) -> Twins:
    """Mates whose vectors differ only as two runs on one image do. Equal ones need no asking."""
    store, (row, column) = scores.store, scores.mates()
    assert isinstance(store, Embeddings)
    sample = store.gallery[spaced(len(store.gallery), 256)]
    sample = sample[np.isfinite(sample).all(axis=1)]
    if len(sample) < 2 or not _is_graded(sample):
        return row[:0], row[:0]
    error = 2e-3 * np.sqrt(sample.var(axis=0).sum())
    for dimensions in (slice(1), slice(8), slice(None)):  # a few rule out nearly every pair
        gap = np.linalg.norm(
            store.probes[row, dimensions] - store.gallery[column, dimensions], axis=1
        )
        row, column, gap = (each[gap <= error] for each in (row, column, gap))
    if layout is None and np.count_nonzero(gap) > max(2, scores.shape[0] / 20):
        doubt = f"{len(row):,} mates have all but equal embeddings, as an image has with itself"
        raise question(doubt, ONE_IMAGE | OTHER_IMAGES)
    return (row, scores.shape[0] + column) if layout else (row[:0], row[:0])


def _is_graded(vectors: np.ndarray) -> bool:
    """Whether two of these distinct vectors could hardly be equal by chance, as codes can."""
    least = FINE if vectors.shape[1] >= 8 else max(2 * FINE, vectors.size / 2)
    return vectors.shape[1] > 1 and len(np.unique(vectors)) >= least


def _equal_lines(evidence: Evidence) -> Twins:
    """Rows, and columns, that have the same scores as an earlier one."""
    scores, height = evidence.scores, evidence.scores.shape[0]
    found = [np.empty((2, 0), np.intp)]
    for axis, few in enumerate(evidence.few[: 1 if scores.all_against_all else 2]):
        error = 0.0
        if scores.all_against_all:  # one pair's score is computed twice, and may round otherwise
            one, other, error = *evidence.mates[:2], rounding(few[:, :64]) / 10
            alike = sum(_close(each[one], each[other], error) for each in few[:4])
            one, other = (each[(alike >= 2) & (one > other)] for each in (one, other))
        else:
            one, other = duplicates(np.ascontiguousarray(few.T) + 0.0)
        across = spaced(scores.shape[1 - axis], 64)
        for start in range(0, len(one), 2**16):
            pairs = np.stack([one[start:][: 2**16], other[start:][: 2**16]])
            lines = scores.store.at(*(pairs[..., None], across)[:: -1 if axis else 1])
            equal = _close(lines[0], lines[1], error) | np.isnan(lines).all(axis=0)
            equal |= scores.all_against_all & (pairs[..., None] == across).any(axis=0)
            ordered = np.sort(lines[0])
            graded = (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) >= FINE - 3
            found.append(pairs[:, equal.all(axis=1) & graded] + axis * height)
    first, second = np.concatenate(found, axis=1)
    return first, second


def _close(first: np.ndarray, second: np.ndarray, error: float) -> np.ndarray:
    return (first <= second + error) & (second <= first + error)


def _check_names(scores: "Scores", twins: np.ndarray) -> None:
    """A name may come twice on an axis only for a copy."""
    for axis, columns in enumerate(scores.columns):
        if "image" in columns and not (table := scores.tables[axis])["image"].is_unique:
            repeated = np.flatnonzero(table.duplicated(["subject", "image"]))
            for place in repeated[~np.isin(repeated + axis * scores.shape[0], twins)][:1]:
                person, image = table[["subject", "image"]].iloc[place]
                raise InputError(
                    f"image {image!r} appears twice for {person}; keep one, or rename one"
                )
