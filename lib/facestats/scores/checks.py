"""What the scores themselves say about their direction, and about codes for failure.

One pass finds each probe's closest rival. With the mates and a few rows and columns, that shows
whether anything is odd, and only then is more read. Each check needs finely graded scores, so a
perfect, constant or coarse matcher passes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.scores.findings import Finding, question
from facestats.scores.labels import as_text
from facestats.scores.stores import Store, decoded, spaced
from facestats.words import count, listing

if TYPE_CHECKING:
    from facestats.scores.scores import Scores

TINY = 3  # in a matrix this small, any pattern can be chance
FINE = 10  # with fewer distinct scores, none of them can be called odd
MOST_CODES = 3
PASS_CELLS = 2**22


@dataclass(eq=False)
class Evidence:
    """What the checks read. Every score here is closeness: larger is closer."""

    scores: "Scores"

    def __post_init__(self) -> None:
        self.mates = self.scores.mate_scores()
        self.closest = closest_rivals(self.scores)

    @cached_property
    def few(self) -> list[np.ndarray]:
        """A few x probes, and a few x gallery images: some scores of every row and column."""
        scores, (height, width) = self.scores, self.scores.shape
        if not scores.complete:
            return []
        columns = scores.store.at(np.arange(height), spaced(width, 6)[:, None])
        return [scores.turn(columns), scores.turn(scores.values(spaced(height, 6)))]

    @cached_property
    def rivals(self) -> np.ndarray:
        """A sample of the rivals, in ascending order."""
        return np.sort(self.scores.turn(self.scores.sample(2**16)[1])).astype(float)

    @cached_property
    def distinct(self) -> np.ndarray:
        """The distinct scores that were seen, in ascending order. The closest of all is there."""
        return _distinct(self.rivals, self.closest, self.mates.closeness)

    def raw(self, closeness: Any) -> float:
        """A score as the matcher gave it."""
        return float(self.scores.turn(closeness)) + 0.0


def closest_rivals(scores: "Scores") -> np.ndarray:
    """Each probe's closest rival, from one pass. A list gives the closest thousand of all."""
    store = scores.store
    blocks: Any = (
        b for task in store.tasks(PASS_CELLS) for b in store.blocks(scores, task, PASS_CELLS)
    )
    if scores.complete:
        return np.concatenate([block.closest_rivals() for block in blocks])
    rivals = scores.turn(np.concatenate([block.values[block.ahead(-np.inf)] for block in blocks]))
    return np.partition(rivals, -1000)[-1000:] if len(rivals) > 1000 else rivals


def frame_labels(frame: pd.DataFrame, store: Store) -> tuple[Any, Any, Any]:
    """Subjects, probes and gallery. A diagonal of self-comparisons must never pass for mates."""
    rows, columns = (as_text(axis.to_numpy(), "the DataFrame") for axis in frame.axes)
    if not np.array_equal(np.sort(rows), np.sort(columns)):
        return None, rows, columns
    values, repeated = store.values(slice(None)), not frame.index.is_unique
    symmetric = np.array_equal(rows, columns) and np.allclose(values, values.T, equal_nan=True)
    if repeated and symmetric:
        return rows, None, None
    if repeated or (symmetric and len(rows) > TINY):
        raise InputError(
            "the DataFrame has the same labels on both axes. If it holds every image against every "
            "image, in one order, pass subjects=frame.index; if the rows and the columns are "
            "different images, pass probes=frame.index and gallery=frame.columns"
        )
    return None, rows, columns


def mates_higher(scores: "Scores") -> tuple[float, float]:
    """How often a mate scores above a rival in their `sample`, and the standard error.

    This is the rank-sum statistic: a tie counts a half, and the error is that under chance.
    """
    mates, others = map(np.sort, scores.sample())
    if not len(mates) or not len(others):
        return 0.5, np.inf
    below = others.searchsorted(mates, "left") + others.searchsorted(mates, "right")
    return below.mean() / (2 * len(others)), np.sqrt((1 / len(mates) + 1 / len(others)) / 12)


def check_vectors(vectors: np.ndarray, metric: str, failure: tuple[float, ...]) -> None:
    """Stop at a vector that is one undeclared number throughout, among vectors that are not."""
    suspects = vectors[vectors[:, 0] == vectors[:, -1]]
    codes = decoded(suspects[(suspects == suspects[:, :1]).all(axis=1), 0], failure)
    if vectors.shape[1] <= TINY or len(codes) in (0, len(vectors)) or np.isnan(failure).any():
        return
    codes = codes[np.isfinite(codes) & ((codes != 0) | (metric != "cosine"))]  # these fail anyway
    if len(codes) and len(np.unique(vectors[spaced(len(vectors), 64)])) >= FINE:
        found = count(len(codes), "embedding is", "embeddings are")
        raise _ask_about(f"{found} one number throughout", np.unique(codes)[:MOST_CODES])


def failure_codes(evidence: Evidence) -> list[Finding]:
    """Stop at an undeclared code that would win comparisons, and report one that would not."""
    if np.isnan(evidence.scores.failure).any():  # the user says that there is no other code
        return []
    # For each code: what gives it away, and whether it would win.
    found = _constant_lines(evidence) | _perfect_rivals(evidence) | _outlying(evidence)
    if winning := {code: sign for code, (sign, wins) in found.items() if wins}:
        raise _ask_about(f"{listing(dict.fromkeys(winning.values()))}, and would win", winning)
    return [
        Finding(
            "failures",
            f"Probably a failure code: {sign}. It is treated as an ordinary score; "
            f"--failure={quoted(code)} would count it as a failure.",
            caution=True,
        )
        for code, (sign, _) in found.items()
    ]


def quoted(code: float) -> str:
    """A score with the digits that `--failure` needs to find it again."""
    return f"{code:g}" if float(f"{code:g}") == code or abs(code) > 1e30 else repr(float(code))


def _ask_about(doubt: str, codes: Any) -> InputError:
    declared = [f"--failure={quoted(code)}" for code in codes]
    return question(doubt, {"that marks a failure": declared, "not": ["--failure=nan"]})


def _outlying(evidence: Evidence) -> dict[float, tuple[str, bool]]:
    """Round values at either end that lie far from the rest, or are the only negative ones."""
    scores, mates, closest = evidence.scores, evidence.mates.closeness, evidence.closest
    seen = np.concatenate([mates, closest, *(few.ravel() for few in evidence.few)])
    seen = seen[~np.isnan(seen)]
    if not len(seen) or not _is_round(np.array([seen.min(), seen.max()])).any():
        return {}
    distinct, found = _distinct(evidence.distinct, seen.min(keepdims=True)), {}
    for ordered, wins in ((distinct, False), (distinct[::-1], True)):
        for number in range(1, min(MOST_CODES, len(ordered) - FINE + 1) + 1):
            codes, rest = scores.turn(ordered[:number]) + 0.0, scores.turn(ordered[number:])
            negative = codes.max() < 0 <= rest.min()
            with np.errstate(over="ignore"):  # the far end may hold codes too
                far = abs(codes[-1] - rest[0]) > abs(rest[0] - rest[-1 - MOST_CODES])
            if not (_is_round(codes).all() and (negative or far)):
                continue
            apart = f"the rest ({rest.min():g} to {rest.max():g})"
            for code, closeness in zip(codes.tolist(), ordered, strict=False):
                # Whole-numbered scores can have a long tail, and a mate may be perfect.
                usual = negative or abs(code) > 1e30 or set(f"{abs(code):.0f}") == {"9"}
                rivals = np.count_nonzero(closest >= closeness)
                repeated = rivals > (2 if _is_round(rest).all() else 0)
                if not wins or repeated or (usual and (mates < closeness).any()):
                    found[code] = f"the score {quoted(code)} lies apart from {apart}", wins
    return found


def _perfect_rivals(evidence: Evidence) -> dict[float, tuple[str, bool]]:
    """A round score between different people that no mate beats, and no other rival comes near."""
    best = np.fmax.reduce(evidence.closest, initial=-np.inf)
    if not _is_round(best) or (evidence.mates.closeness > best).any():
        return {}
    rest, code = _distinct(evidence.rivals, evidence.closest)[:-1], evidence.raw(best)
    rest = rest[abs(rest) < 1e30]
    if len(rest) < 3 * FINE or (_is_round(rest).all() and code not in (0, 100)):
        return {}
    if best - rest[-1] <= max(0.1 * (rest[-1] - rest[MOST_CODES]), 3 * np.median(np.diff(rest))):
        return {}
    # Large data sets hold a few photographs under two names, which move no figure much.
    times = int(np.count_nonzero(evidence.closest == best))
    sign = f"different people have the best possible score, {quoted(code)}"
    return {code: (sign, times >= min(10, len(evidence.closest) / 100))}


def _constant_lines(evidence: Evidence) -> dict[float, tuple[str, bool]]:
    """The score of any image that has the same one against everybody."""
    scores, found = evidence.scores, {}
    for axis, few in enumerate(evidence.few):
        # Three separate pairs, since a failure or an image's own score may spoil one.
        lines = np.flatnonzero((few[0:-1:2] == few[1::2]).any(axis=0))
        across = spaced(scores.shape[1 - axis], 64)
        if not len(lines) or len(across) <= TINY:
            continue
        row, column = (across, lines[:, None]) if axis else (lines[:, None], across)
        values = scores.turn(scores.store.at(row, column))
        values[scores.image_ids[0][row] == scores.image_ids[1][column]] = np.nan
        low, length = np.fmin.reduce(values, axis=1), (~np.isnan(values)).sum(axis=1)
        constant = (low == np.fmax.reduce(values, axis=1)) & (length > TINY)
        for value in np.unique(low[constant])[-MOST_CODES:]:
            own, others = constant & (low == value), evidence.rivals[evidence.rivals != value]
            elsewhere = (values[~own] == value).mean() if not own.all() else 0
            if len(np.unique(others)) > TINY and elsewhere ** length[own].max() < 1e-6:
                images = count(own.sum(), "gallery image" if axis else "probe")
                sign = f"every score of {images} is {quoted(evidence.raw(value))}"
                found[evidence.raw(value)] = sign, bool((others < value).mean() > 0.9)
    return found


def _is_round(values: Any) -> Any:
    return values == np.round(values)


def _distinct(*parts: np.ndarray) -> np.ndarray:
    values = np.unique(np.concatenate(parts).astype(float))
    return values[~np.isnan(values)]
