"""``accuracy``: the share of a list's pairs that are judged rightly, as LFW and RFW report it."""

import numpy as np
import pandas as pd

from facestats.arguments import check_mates, check_scores
from facestats.errors import InputError, Unsupported
from facestats.inference.estimate import Estimate, equally_weighted, own_rates
from facestats.measures.measure import Measure
from facestats.scores.scores import Scores
from facestats.scores.stores import PairList

MOST_FOLDS = 100


class FoldAccuracy(Measure):
    """The mean of the folds' accuracies, each at the threshold that is best on the other folds."""

    heading = "Accuracy"

    def __init__(self, scores: Scores) -> None:
        self.name = f"accuracy over {_with_folds(scores)['fold'].nunique()} folds"

    def estimate(self, scores: Scores, equally: bool = False) -> Estimate:
        pairs = _judged(scores)
        folds = pairs.groupby("fold")["right"]
        weight = folds.size().mean() / folds.transform("size").to_numpy()  # folds count equally
        first, second = scores.probe_ids[pairs["row"]], scores.gallery_ids[pairs["column"]]
        rival = first != second

        def by_person(values: np.ndarray, part: float) -> np.ndarray:
            """Each person's sum over their mates, and over this `part` of each of their rivals."""
            values, count = values * np.where(rival, part, 1), len(scores.people)
            return np.bincount(first, values, count) + np.bincount(second, values * rival, count)

        # A pair of two people is lost if either is left out, so it counts in full for both.
        right, by_fold = weight * pairs["right"].to_numpy(), folds.mean()
        hits, tries = by_person(right, 1), by_person(weight, 1)
        value, total = by_fold.mean(), weight.sum()
        influence = (hits - value * tries) / np.sqrt(total * np.maximum(total - tries, 1))
        weights = by_person(weight, 0.5)
        own = own_rates(by_person(right, 0.5), weights, scores.people)
        pooled = Estimate(
            value, influence, scores.people, weights, len(pairs), own=own, by_fold=by_fold
        )
        return equally_weighted(pooled) if equally else pooled


def fold_accuracy(scores: Scores) -> pd.DataFrame:
    """The accuracy on each fold of a list of pairs, whose mean is the measure ``accuracy``.

    A fold's threshold is the one that judges most pairs of the other folds rightly; of several, the
    strictest. A pair whose comparison failed is rejected.

    Parameters
    ----------
    scores
        A list of pairs with a column ``fold``.

    Returns
    -------
    pandas.DataFrame
        A row a fold: its number of ``pairs``, its ``threshold`` and its ``accuracy``.

    Examples
    --------
    >>> pairs = {"fold": [1, 1, 2, 2], "mate": [1, 0, 1, 0], "score": [0.9, 0.1, 0.8, 0.3]}
    >>> scores = fs.Scores.from_pairs(pd.DataFrame(pairs), kind="similarity")
    >>> fs.fold_accuracy(scores)["accuracy"].to_dict()
    {1: 1.0, 2: 0.5}
    >>> fs.compare({"A": scores}, "accuracy").rates["rate"].to_dict()
    {'A': 0.75}
    """
    folds = _judged(scores).groupby("fold")
    return folds.agg(
        pairs=("right", "size"), threshold=("threshold", "first"), accuracy=("right", "mean")
    )


def _with_folds(scores: Scores) -> pd.DataFrame:
    check_scores(scores)
    if not isinstance(scores.store, PairList) or "fold" not in scores.store.table:
        raise Unsupported("accuracy needs a list of pairs in folds, such as LFW's pairs.txt")
    table = scores.store.table
    if missing := table["fold"].isna().sum():
        raise InputError(f"accuracy needs every pair's fold, and {missing:,} have none")
    if not 2 <= (folds := table["fold"].nunique()) <= MOST_FOLDS:
        raise Unsupported(
            f"accuracy needs from 2 to {MOST_FOLDS} folds, so that each one's threshold can be "
            f"chosen on the others, and this list has {folds:,}"
        )
    return table


def _judged(scores: Scores) -> pd.DataFrame:
    """The pairs that count, with the ``threshold`` of each and whether it is judged ``right``."""
    table = _with_folds(scores)
    row, column = table["row"].to_numpy(), table["column"].to_numpy()
    same = scores.probe_ids[row] == scores.gallery_ids[column]
    counts = ~same | scores.counted(row, column)
    table, mate = table[counts], same[counts]
    check_mates(int(mate.sum()))
    if mate.all():
        raise Unsupported("accuracy needs pairs of different people, and there are none")

    closeness = scores.turn(table["score"].to_numpy())
    fold, scored = pd.factorize(table["fold"])[0], ~np.isnan(closeness)
    # The thresholds worth trying, strictest first: one that accepts nothing, and each score.
    distinct, place = np.unique(-closeness[scored], return_inverse=True)
    candidates, gain = np.r_[np.nan, -distinct], np.where(mate[scored], 1, -1)
    best = [
        np.bincount(place + 1, gain * (fold[scored] != each), len(candidates)).cumsum().argmax()
        for each in range(fold.max() + 1)
    ]
    threshold = candidates[best][fold]
    return table.assign(threshold=scores.turn(threshold), right=(closeness >= threshold) == mate)
