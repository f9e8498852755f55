"""Signs that images were compared with themselves, under no name that shows it."""

from typing import TYPE_CHECKING

import numpy as np

from facestats.scores.checks import FINE, TINY, Evidence, quoted
from facestats.scores.embeddings import Embeddings
from facestats.scores.findings import Finding, question
from facestats.scores.stores import spaced
from facestats.words import count

if TYPE_CHECKING:
    from facestats.scores.scores import Scores

SAMPLE = 128
ONE_IMAGE = {"those pairs are each one image": ["--layout", "all"]}
OTHER_IMAGES = {"the probes really are other images": ["--layout", "two-sets"]}


def self_comparisons(evidence: Evidence, wary: bool) -> list[Finding]:
    """Stop where probes seem to be in the gallery themselves.

    Only a `wary` check suspects a matcher that is simply perfect.
    """
    scores, mates = evidence.scores, evidence.mates
    if scores.all_against_all or len(mates.row) <= TINY:
        return []
    perfect = perfect_mates(evidence)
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


def perfect_mates(evidence: Evidence) -> np.ndarray:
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


def near_vectors(
    scores: "Scores", store: Embeddings, layout: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """Mates whose vectors differ only as two runs on one image do. Equal ones need no asking."""
    row, column = scores.mates()
    sample = store.gallery[spaced(len(store.gallery), 256)]
    sample = sample[np.isfinite(sample).all(axis=1)]
    if len(sample) < 2 or not is_graded(sample):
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
    return (row, column) if layout else (row[:0], row[:0])


def is_graded(vectors: np.ndarray) -> bool:
    """Whether two of these distinct vectors could hardly be equal by chance, as codes can."""
    least = FINE if vectors.shape[1] >= 8 else max(2 * FINE, vectors.size / 2)
    return vectors.shape[1] > 1 and len(np.unique(vectors)) >= least
