"""An axis is a table with a row an image. These functions compare the names in such tables."""

import os
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from facestats.readers.roles import FILE

Axes = list[pd.DataFrame]
Names = list[pd.Series]  # for each axis, a label for each of its images


def names_of(axis: pd.DataFrame) -> pd.Series:
    """The labels that must show the person."""
    role = next(role for role in ("subject", "image", "template") if role in axis)
    return axis[role].astype("str")


def image_names(axis: pd.DataFrame) -> pd.Series:
    """The labels that name the images, or else stand for such names."""
    names = axis["image"].astype("str") if "image" in axis else names_of(axis)
    return names.str.replace("\\", "/")


def has_both(axis: pd.DataFrame) -> bool:
    """Whether the people are given apart from the images' names."""
    return "subject" in axis and "image" in axis


def coded(names: Names) -> list[np.ndarray]:
    """For each axis, numbers that are equal where the labels are. These compare far faster."""
    return np.split(pd.factorize(pd.concat(names))[0], [len(each) for each in names[:-1]])


def gives_mates(codes: list[np.ndarray]) -> bool:
    """Whether anyone has two images to compare."""
    return bool(np.isin(codes[0], codes[1]).any() if codes[1:] else np.bincount(codes[0]).max() > 1)


def own_rows(axes: Axes) -> np.ndarray:
    """For each gallery image, the probe with its person and name, or -1."""
    if not all("image" in axis for axis in axes):
        return np.full(len(axes[1]), -1)
    probes, gallery = coded([names_of(axis) + "\n" + image_names(axis) for axis in axes])
    row = np.full(len(probes) + len(gallery), -1)
    row[probes] = np.arange(len(probes))
    return row[gallery]


def with_people(axes: Axes, people: Names) -> Axes:
    """The axes with these subjects. Images lose the root and suffix, which vary among copies."""
    found = []
    for axis, subjects in zip(axes, people, strict=True):
        if "image" in axis or not ("template" in axis or names_of(axis).equals(subjects)):
            axis = axis.assign(image=image_names(axis))
        found.append(axis.assign(subject=subjects.astype("category")))
    if named := [axis for axis in found if "image" in axis]:
        paths = pd.concat(axis["image"] for axis in named)
        short = stems(paths.str.slice(len(root(paths))))
        short = short if short.nunique() == paths.nunique() else paths
        for axis in named:
            axis["image"], short = short.array[: len(axis)], short.iloc[len(axis) :]
    return found


def locate(wanted: pd.DataFrame, among: pd.DataFrame) -> np.ndarray:
    """Each wanted image's place, or -1. Suffixes, and folders that one side lacks, are ignored."""
    best = np.full(len(wanted), -1)
    for ours, theirs in product(_spellings(wanted), _spellings(among)):
        shared = min(each.str.count("/").min() for each in (ours, theirs))
        for depth in range(shared, min(shared, 1) - 1, -1):
            tail = f"^.*/((?:[^/]*/){{{depth}}}[^/]*)$"
            keys, known = (each.str.replace(tail, r"\1", regex=True) for each in (ours, theirs))
            if known.is_unique and keys.nunique() == ours.nunique():
                places = pd.Index(known).get_indexer(keys)
                best = max(best, places, key=lambda each: np.count_nonzero(each >= 0))
            if best.min() >= 0:
                return best
    return best


def stems(paths: pd.Series) -> pd.Series:
    """Paths less their suffixes."""
    return paths.str.replace(FILE, "", regex=True)


def root(paths: pd.Series) -> str:
    """The folders with which every path starts."""
    shared = os.path.commonprefix([paths.min(), paths.max()])  # noqa: RUF071
    return shared[: shared.rfind("/") + 1]


def _spellings(axis: pd.DataFrame) -> Iterator[pd.Series]:
    yield (short := stems(names := image_names(axis)))
    if has_both(axis):
        yield names_of(axis) + "/" + short
    yield names
