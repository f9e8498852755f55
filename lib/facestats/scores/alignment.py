"""Put several matchers' scores in one order, by label and not by position."""

import os
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.scores.copies import merged, twins_of
from facestats.scores.findings import Finding
from facestats.scores.scores import Scores
from facestats.scores.stores import PairList

SHOWN = 3
BY_ORDER = Finding(
    "labels",
    "The images were reordered to match the other algorithms'. Lacking names, each person's "
    "images were paired in the order in which they appear.",
)


def align(scores: Mapping[str, Scores]) -> dict[str, Scores]:
    """The same scores, with the same image in each row and column for every algorithm.

    Images are matched by person and image name. Without names, a person's first image is matched
    with that person's first image, and so on. Scores that are already in order are not copied.

    Raises
    ------
    InputError
        If the algorithms were run on different images or pairs, or in different layouts.
    """
    whole = {name: each.with_copies or each for name, each in scores.items()}
    shapes = {each.shape for each in whole.values()}
    if len(scores) < 2 or len(shapes) > 1 or whole == dict(scores):
        return _in_one_order(scores)
    # What one matcher's scores show to be a copy is a copy for all of them.
    noted = {name: each.with_findings(*scores[name].findings) for name, each in whole.items()}
    aligned = _in_one_order(noted)
    twins = np.hstack([twins_of(each) for each in aligned.values()])
    aligned = {name: merged(each, twins) for name, each in aligned.items()}
    for each in aligned.values():
        each.with_copies = None
    return aligned


def _in_one_order(scores: Mapping[str, Scores]) -> dict[str, Scores]:
    # Unnamed scores cannot tell whether two named ones agree, so a named one leads.
    names = {name: sum("image" in axis for axis in s.columns) for name, s in scores.items()}
    leader = max(names, key=names.__getitem__, default="")
    return {
        name: each if name == leader else _follow(scores[leader], each, (leader, name))
        for name, each in scores.items()
    }


def match_positions(ours: pd.DataFrame, theirs: pd.DataFrame) -> np.ndarray | None:
    """Each image's position in the other table, or None if they differ in more than order."""
    if all(ours[name].array.equals(theirs[name].array) for name in _key_names(ours, theirs)):
        return np.arange(len(ours))
    if len(ours) != len(theirs):
        return None
    both = pd.concat([ours, theirs])
    codes = np.array([pd.factorize(both[name])[0] for name in _key_names(ours, theirs)])
    first, second = np.split(codes, 2, axis=1)
    our_order, their_order = np.lexsort(first), np.lexsort(second)
    same = np.array_equal(first[:, our_order], second[:, their_order])
    return their_order[np.argsort(our_order)] if same else None


def _follow(leader: Scores, scores: Scores, names: tuple[str, str]) -> Scores:
    if leader.complete != scores.complete:
        raise InputError(
            f"{names[leader.complete]} leaves some pairs unscored, and {names[scores.complete]} "
            "scores every pair: check that the list is whole, or run both on the same pairs"
        )
    if leader.anonymous != scores.anonymous:
        raise InputError(
            f"{names[scores.anonymous]} does not say whose images its pairs are, and "
            f"{names[leader.anonymous]} does. Give the list of pairs with --pairs"
        )
    if leader.all_against_all != scores.all_against_all:
        one_set, two_sets = names if leader.all_against_all else names[::-1]
        raise InputError(
            f"{one_set} scores every image against every other, but {two_sets} scores probes "
            "against a gallery. Run both on the same pairs, or state the layout with --layout"
        )
    roles = ["images"] if leader.all_against_all else ["probes", "gallery images"]
    orders, guessed = [], False
    for role, ours, theirs in zip(roles, leader.tables, scores.tables, strict=True):
        order = match_positions(ours, theirs)
        if order is None:
            ours, theirs = _rootless(ours), _rootless(theirs)
            order = match_positions(ours, theirs)
        if order is None:
            raise InputError(_difference(role, names, ours, theirs))
        unnamed = "image" not in ours or "image" not in theirs
        guessed |= _moves(order) and unnamed and not ours["subject"].is_unique
        orders.append(order)
    if any(map(_moves, orders)):
        scores = scores.reordered(*orders).with_findings(*[BY_ORDER] * guessed)
    _check_pairs(leader, scores, names)
    return scores


def _check_pairs(leader: Scores, scores: Scores, names: tuple[str, str]) -> None:
    """Rates from different protocols on the same images are not comparable either."""
    ours, theirs = _protocol(leader), _protocol(scores)
    if not (np.array_equal(ours, theirs) or np.array_equal(np.sort(ours), np.sort(theirs))):
        differing = max(len(np.setxor1d(ours, theirs)), abs(len(ours) - len(theirs)), 1)
        raise InputError(
            f"{names[0]} and {names[1]} differ in which pairs are scored or left out "
            f"({differing:,} pairs). Run both on the same pairs, with the same cameras if any"
        )
    several = scores.complete and scores.gallery_counts.max() > 1
    if several and bool(leader.camera_ids) != bool(scores.camera_ids):
        raise InputError(
            f"only {names[bool(scores.camera_ids)]} names cameras, so its ranks would count images "
            "and the other's people. Give the cameras for both, or for neither"
        )


def _protocol(scores: Scores) -> np.ndarray:
    """The flat positions of the pairs that a list holds, or of those that a matrix leaves out."""
    if isinstance(scores.store, PairList):
        return scores.store.cells
    cells = [np.empty(0, dtype=np.intp)]
    if scores.ignore is not None:
        cells.append(np.ravel_multi_index(scores.ignore.nonzero(), scores.shape))
    if scores.camera_ids:
        row, column = scores.same_person(np.arange(scores.shape[0]))
        cells.append(
            np.ravel_multi_index((row, column), scores.shape)[~scores.counted(row, column)]
        )
    return np.concatenate(cells)


def _moves(order: np.ndarray) -> bool:
    return bool((np.diff(order) < 0).any())


def _rootless(table: pd.DataFrame) -> pd.DataFrame:
    """The table less the folders that all its images share, which vary among copies of the data."""
    if "image" not in table:
        return table
    root = os.path.commonprefix(table["image"].tolist()).rfind("/") + 1  # noqa: RUF071
    return table.assign(image=table["image"].str[root:])


def _key_names(*tables: pd.DataFrame) -> list[str]:
    """What identifies an image in each table: its person, and its name if both tables have one."""
    return ["subject", "image"] if all("image" in table for table in tables) else ["subject"]


def _difference(role: str, names: tuple[str, str], ours: pd.DataFrame, theirs: pd.DataFrame) -> str:
    first, second = (
        Counter(map(", image ".join, table[_key_names(ours, theirs)].to_numpy(object)))
        for table in (ours, theirs)
    )
    parts = []
    for name, extra in zip(names, (first - second, second - first), strict=True):
        if extra:
            shown = "; ".join(f"person {key}" for key in list(extra)[:SHOWN])
            more = "; ..." if len(extra) > SHOWN else ""
            parts.append(f"{extra.total():,} only in {name} ({shown}{more})")
    return (
        f"{names[0]} and {names[1]} have different {role}: {', and '.join(parts)}. "
        "Run every algorithm on the same images, labelled alike"
    )
