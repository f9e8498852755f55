"""Match scores: the Phi-PIT of each same-person pair, found without ranking the whole pool."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from facestats.arguments import check_scores
from facestats.errors import InputError, Unsupported
from facestats.leigh.pit import uniform
from facestats.measures.pool import Pool, Pooled
from facestats.scores.labels import as_text
from facestats.scores.scores import Scores
from facestats.scores.sweep import remembered, swept


@dataclass(frozen=True)
class Matches:
    """Same-person comparisons. The one or two directions of a pair of images share a `pair`.

    Attributes
    ----------
    row, which, pair
        Each comparison's row; its position in `normal`; and its pair, numbered from 0.
    normal
        The Phi-PIT of each of the pool's distinct mate scores, and last that of a failure: the
        lowest that any comparison could get.
    """

    row: np.ndarray
    which: np.ndarray
    pair: np.ndarray
    normal: np.ndarray


def matches(scores: Scores, pool: Pooled, subjects: np.ndarray | None) -> Matches:
    """The mates of these `subjects`, or of everyone, transformed in the whole pool."""
    if scores.anonymous:
        raise Unsupported("match scores are grouped by person, and this list names no one")
    row, which, pair = pool.mates.row, pool.which, _image_pairs(scores)
    if subjects is not None:
        keep = _select_people(scores, subjects)[scores.probe_ids[row]]
        row, which, pair = row[keep], which[keep], np.unique(pair[keep], return_inverse=True)[1]
    closer, equal, made, failed = pool.of_all
    shares = np.r_[uniform(made - failed - closer - equal, equal, made - failed), 0.5 / made]
    return Matches(row, which, pair, ndtri(shares))


@remembered
def _image_pairs(scores: Scores) -> np.ndarray:
    """A number for each mate, which the two directions of a pair of images share."""
    row, column, _ = scores.mate_scores()
    one, other = scores.image_ids[0][row], scores.image_ids[1][column]
    key = np.minimum(one, other) * sum(scores.shape) + np.maximum(one, other)
    return np.unique(key, return_inverse=True)[1]


def match_scores(
    algorithms: Mapping[str, Scores], *, subjects: Iterable[object] | None = None
) -> pd.DataFrame:
    """The Phi-PIT score of every same-person pair of images, for each algorithm.

    An algorithm's pool is all of its scores, less self-comparisons and failures. A pair that was
    scored in both directions gets the mean of the two after the transform.

    Among several algorithms, a failed comparison gets the lowest possible score, so that none gains
    on another by giving up. An algorithm alone has no score for it.

    Parameters
    ----------
    algorithms
        Scores by name. They are taken one at a time, so a mapping may load each on demand.
    subjects
        Keep only these people's pairs. The pool stays whole.

    Returns
    -------
    pandas.DataFrame
        A row a pair: ``algorithm``, ``subject`` and ``score``, larger being closer whatever the
        kind. ``attrs["failed"]`` counts each algorithm's pairs with no successful comparison.

    Examples
    --------
    >>> scores = fs.Scores([[0.1, 0.9], [0.8, 0.2]], probes=["ada", "ben"], gallery=["ada", "ben"])
    >>> fs.match_scores({"mine": scores}).round(2)
      algorithm subject  score
    0      mine     ada   1.15
    1      mine     ben   0.32
    """
    if not isinstance(algorithms, Mapping) or not algorithms:
        raise InputError("give the algorithms as a mapping from name to Scores, with one at least")
    wanted = wanted_people(subjects)
    tables, failed = [], {}
    for name in algorithms:
        subject, score, failed[name] = _pair_scores(algorithms[name], wanted, len(algorithms) > 1)
        algorithm = pd.Index([name]).repeat(len(score))
        tables.append(pd.DataFrame({"algorithm": algorithm, "subject": subject, "score": score}))
    table = pd.concat(tables, ignore_index=True)
    table.attrs["failed"] = failed
    return table


def _pair_scores(
    scores: Scores, wanted: np.ndarray | None, score_failures: bool
) -> tuple[pd.Index, np.ndarray, int]:
    """Each pair's subject and score, in the order of the subjects; and how many pairs failed."""
    check_scores(scores)
    scores = swept(scores, [(Pool,)])
    found = matches(scores, Pool.of(scores), wanted)
    succeeded = found.which < len(found.normal) - 1
    counts = succeeded | score_failures
    total, size = (np.bincount(found.pair, counts * x) for x in (found.normal[found.which], 1))
    person = np.empty(len(total), dtype=np.intp)
    person[found.pair] = scores.probe_ids[found.row]
    order = np.argsort(person, kind="stable")
    order = order[size[order] > 0]
    failed = int(np.count_nonzero(np.bincount(found.pair, succeeded) == 0))
    return pd.Index(scores.people)[person[order]], total[order] / size[order], failed


def wanted_people(subjects: Iterable[object] | None) -> np.ndarray | None:
    """One label or several, as text. None stands for everyone."""
    if subjects is None:
        return None
    labels = [subjects] if np.isscalar(subjects) else list(subjects)
    return as_text(np.array(labels, dtype=object), "subjects")


def _select_people(scores: Scores, wanted: np.ndarray) -> np.ndarray:
    if not len(wanted):
        raise InputError("subjects is empty: name some people, or leave it out to keep everyone")
    if len(unknown := np.setdiff1d(wanted, scores.people)):
        raise InputError(f"the scores hold no subject {str(unknown[0])!r}")
    return np.isin(scores.people, wanted)
