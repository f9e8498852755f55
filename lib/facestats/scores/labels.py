"""The table that describes each axis of the scores. Labels of people and images are text."""

from typing import Any

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.scores.findings import Finding

LABELS = ("subject", "image", "camera", "template", "medium")
SAME_IMAGE = "same_image"  # a column of numbers that are equal for the copies of one image


def as_text(labels: np.ndarray, name: str) -> np.ndarray:
    """One-dimensional `labels` as text. `name` says whose they are, should one be missing."""
    if labels.dtype.names and len(labels.dtype.names) == 1:
        labels = labels[labels.dtype.names[0]]
    if labels.dtype.kind == "V" or (len(labels) and isinstance(labels[0], tuple | list | dict)):
        raise InputError(
            f"the labels of {name} have several fields: give the one that is the person"
        )
    if (missing := pd.isna(labels)).any():
        raise InputError(f"label {missing.argmax() + 1} of {name} is missing")
    if labels.dtype == object and pd.api.types.infer_dtype(labels) == "floating":
        labels = labels.astype(float)
    if labels.dtype.kind == "f" and ((labels == labels.round()) & (abs(labels) < 2.0**63)).all():
        labels = labels.astype(np.int64)  # MATLAB's 7.0 is person 7
    if labels.dtype.kind in "iu" and len(labels):  # NumPy would leave room for 21 characters each
        return labels.astype(f"U{max(len(str(labels.min())), len(str(labels.max())))}")
    if labels.dtype.kind == "S":
        return np.strings.decode(labels, "utf-8", "backslashreplace")
    return np.array(labels.tolist(), str) if labels.dtype.kind == "T" else labels.astype(str)


def axis_columns(labels: Any, images: Any, count: int, axis: str) -> dict[str, Any]:
    """The columns of an `axis` of `count` images, from a list of people or a table of them."""
    given = dict(labels.items()) if isinstance(labels, pd.DataFrame) else {"subject": labels}
    if "subject" not in given:
        raise InputError(f"the table of the {axis} needs a column called 'subject'")
    columns = {}
    for name, values in (given if images is None else given | {"image": images}).items():
        # These are text already, or stand for it, and cost much time and memory to convert.
        ready = pd.CategoricalDtype if name == "subject" else pd.StringDtype
        if isinstance(values, pd.Series) and isinstance(values.dtype, ready) and not values.hasnans:
            column = values.array
        else:
            column = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
            if column.ndim != 1:
                raise InputError(
                    f"the labels of the {axis} must be a list, not of shape {column.shape}"
                )
            if name in LABELS and not (name == "subject" and column.dtype.kind in "iu"):
                column = as_text(column, f"the {axis}")
        if len(column) != count:
            raise InputError(f"the scores have {count} {axis}, but there are {column.size} labels")
        columns[name] = column
    return columns


def number_people(axes: list[Any]) -> tuple[np.ndarray, list[np.ndarray]]:
    """Every person's label as text, sorted, and each row's and column's position among them."""
    # Text is slow to make and to sort, so labels of one type become text together, and once each.
    alike = all(isinstance(each, np.ndarray) and each.dtype == axes[0].dtype for each in axes)
    coded = [_coded(each) for each in ([np.concatenate(axes)] if alike else axes)]
    people, position = np.unique(np.concatenate([names for names, _ in coded]), return_inverse=True)
    parts = np.split(position, [len(coded[0][0])])
    ids = np.concatenate([part[codes] for part, (_, codes) in zip(parts, coded, strict=False)])
    return people, [ids[: len(axes[0])], ids[-len(axes[-1]) :]]


def _coded(subjects: Any) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels as text, and each image's position among them."""
    if isinstance(subjects, pd.Categorical):
        codes, used = pd.factorize(subjects.codes)
        return as_text(subjects.categories.to_numpy()[used], "the people"), codes
    distinct, codes = np.unique(subjects, return_inverse=True)
    return as_text(distinct, "the people"), codes


def near_duplicates(people: np.ndarray) -> list[Finding]:
    """Labels such as 007 and 7, which a spreadsheet or a typist may have made of one."""
    found, forms = [], {"leading zeros": np.strings.lstrip(people, "0")}
    if not np.strings.isdigit(people).all():  # changing case is slow
        forms["case or spaces"] = np.strings.lower(np.strings.strip(people))
        if (decimal := np.strings.endswith(people, ".0")).any():
            forms["a final .0"] = np.where(decimal, [x[:-2] for x in people.tolist()], people)
    for how, plain in forms.items():
        if np.array_equal(plain, people):
            continue
        twins = np.flatnonzero(pd.Index(plain.tolist(), dtype=object).duplicated(keep=False))
        if len(twins):
            shown = ", ".join(people[twins[np.argsort(plain[twins], kind="stable")[:6]]])
            text = f"Some labels differ only by {how} ({shown}); they count as different people."
            found.append(Finding("labels", text, caution=True))
    return found
