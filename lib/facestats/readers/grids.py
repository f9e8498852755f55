"""An array of numbers and its labels: a matrix of scores, or one embedding an image."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.readers import label_files, people
from facestats.readers.contents import Contents, Reading
from facestats.readers.fields import Fields
from facestats.readers.images import Axes, image_names, names_of
from facestats.readers.roles import KINDS, SCORES, SIDES, are_paths, flags, plain
from facestats.readers.table import Arrays
from facestats.scores.checks import TINY, mates_higher
from facestats.scores.findings import question
from facestats.scores.scores import Scores
from facestats.scores.self_comparisons import is_symmetric, sampled_block
from facestats.scores.stores import spaced


def array_fields(path: Path, arrays: Arrays, reading: Reading) -> Fields:
    """The roles of a file's arrays, which may make a list of pairs."""
    fields = Fields(path, arrays, reading)
    fields.name_roles(fields.free)
    if any(plain(fields.names[place]) in ("probes", "gallery") for place in fields.free):
        raise InputError("only one of the two sets has labels. Save 'probes' and 'gallery'")
    for place in fields.places("probe-subject") + fields.places("gallery-subject"):
        if np.squeeze(arrays.load(place)).ndim == 2:
            fields.roles[place] = fields.roles[place].replace("subject", "embedding")
    _pass_over_misfits(fields)
    embedded = fields.places("embedding", "probe-embedding")
    if not embedded and not fields.places(*SCORES, "numbers"):
        free = fields.free
        free = [k for k in free if len(free) < 2 or np.squeeze(arrays.load(k)).ndim == 2] or free
        if len(free) > 1:
            raise fields.which("it is unclear which array to read", free, "numbers")
        if not free:
            raise InputError("no array holds scores. Is the file cut off?")
        fields.give("numbers", free)
    sides = [fields.places(f"{side}subject", f"{side}image") for side in SIDES]
    sizes = {arrays.load(places[0]).size for places in sides if places}
    for place in fields.places(*SCORES, "numbers"):
        # A matrix may have one probe, an embedding one number, and MATLAB saves a list as a row.
        shape, bare = arrays.load(place).shape, fields.names[place] or reading.labels is None
        if len(shape) == 1 or (1 in shape and len(sizes) < 2 and bare):
            role = fields.roles[place].replace("numbers", "score")
            fields.roles[place], fields.listed = "ignore" if embedded else role, not embedded
    if fields.listed:
        fields.as_pairs()
    else:
        fields.as_images()
    return fields


def read_arrays(fields: Fields) -> Contents:
    """The matrix or the embeddings among a file's arrays. The user's word, then scores, lead."""
    own, sets = label_files.axes_in(fields), [fields.places(f"{side}embedding") for side in SIDES]
    stated = [k for k in fields.places(*SCORES, "numbers", "embedding") if k in fields.stated]
    places = stated or fields.places(*SCORES, "numbers")
    if all(sets) and not places:
        axes = own or label_files.given_axes(fields.reading)
        axes, vectors = [axes[0], axes[-1]], map(fields.numbers, sets)
        return Contents(list(map(_a_row_each, vectors, map(len, axes))), axes)
    if not (places := places or fields.places("embedding")):
        raise InputError("only one of the two sets has embeddings. Save both")
    if len(places) > 1:
        raise fields.which("it is unclear which array to read", places)
    return labelled(fields, fields.numbers(places), own, fields.roles[places[0]])


def labelled(
    fields: Fields, values: np.ndarray, own: Axes, role: str, places: list[int] | None = None
) -> Contents:
    """Join numbers to their labels. In a table, `places` are the columns that they come from."""
    reading, axes = fields.reading, _labels_for(values, own, fields, places)
    shape, count = (len(axes[0]), len(axes[-1])), sum(map(len, axes))
    if role != "embedding" and values.shape == shape:
        labels = names_of(axes[0])
        sure = role in SCORES or len(axes) > 1 or not reading.metric
        if sure or is_symmetric(sampled_block(values)) or shows_mates(values, labels, labels):
            return Contents(values, [axes[0], axes[-1]], KINDS.get(role))
    elif role != "embedding" and values.shape == shape[::-1]:
        if reading.layout != "transposed":
            reading.note("layout", "The matrix is the other way round, and was turned.", True)
        reading.layout = reading.layout if reading.layout != "transposed" else None
        return Contents(values.T, axes, KINDS.get(role))
    if role in SCORES or count not in (values.shape if role == "embedding" else values.shape[:1]):
        doubt = f"the array has {values.shape[0]} rows and {values.shape[1]} columns, but there "
        doubt += f"are {shape[0]} labels" + f" of probes and {shape[1]} more" * (len(axes) > 1)
        if count == shape[0] == len(values) + 1:
            header = ["--column", f"{names_of(axes[0]).iloc[0]}=subject"]
            raise question(doubt, {"the first is a header": header})
        raise InputError(
            f"{doubt}. Give one label a row; a matrix of probes against a gallery needs one a "
            "column too, in a file with the columns 'subject' and 'set'"
        )
    values = _a_row_each(values, count)
    if role == "numbers":
        values = _only_dimensions(fields, values, axes, places)
    values, axes = _one_face_each(fields, values, axes)
    if len(axes) > 1 and not axes[0].index.isin(axes[1].index).any():  # one list held both sets
        return Contents([values[axis.index] for axis in axes], axes)
    return Contents(np.split(values, shape[: len(axes) - 1]), axes)


def shows_mates(values: np.ndarray, rows: pd.Series, columns: pd.Series) -> float:
    """The `strength` of cells whose row and column share a label, which no embedding's have."""
    return strength(Scores(values, kind="distance", probes=rows, gallery=columns, check=False))


def strength(scores: Scores) -> float:
    """How far mates stand apart from rivals, from 0 for no clear sign to a half."""
    higher, error = mates_higher(scores)
    # One person's embeddings are alike, so they stray further from a half than the error allows.
    return abs(higher - 0.5) if abs(higher - 0.5) > max(3 * error, 0.15) else 0


def _pass_over_misfits(fields: Fields) -> None:
    """Beside the people, a known name may hold pixels, a setting or a list of the classes."""
    for side in ("", *SIDES):
        optional = [side + role for role in ("subject", "image", "template", "group", "set")]
        lengths = {place: 0 for place, role in fields.roles.items() if role in optional}
        for place in lengths:
            with suppress(InputError):
                lengths[place] = len(fields.peek(place))
        count = max(map(lengths.__getitem__, fields.places(f"{side}subject")), default=0)
        for place, length in lengths.items():
            meant = place in fields.stated or (length and "image" in fields.roles[place])
            if count not in (0, length) and not meant:
                fields.roles[place] = "ignore"


def _labels_for(values: np.ndarray, own: Axes, fields: Fields, places: list[int] | None) -> Axes:
    """A file's own labels, unless they only name its images and ``--labels`` names the people."""
    unlabelled = not own and fields.reading.labels is None
    if unlabelled and (others := fields.free or [places[k] for k in _stray(values) if places]):
        raise fields.which("the file has no labels by a known name", others, "subject")
    if not own:
        return label_files.given_axes(fields.reading)
    if len(own) > 1 or fields.reading.labels is None or len(values) == values.shape[1]:
        return own
    if not (names := names_of(own[0])).is_unique or are_paths(names):
        return own
    axes = label_files.given_axes(fields.reading)
    named = label_files.by_name(own[0], axes[0])
    return [named] if len(axes) == 1 and named is not own[0] else axes


def _a_row_each(vectors: np.ndarray, count: int) -> np.ndarray:
    if count not in vectors.shape:
        raise InputError(f"there are {len(vectors)} embeddings but {count} labels. Give one a row")
    return vectors if len(vectors) == count else vectors.T


def _one_face_each(fields: Fields, values: np.ndarray, axes: Axes) -> tuple[np.ndarray, Axes]:
    """DeepFace stores zeros for an image with no face, and a row for each face that it sees."""
    found, widths = fields.labels("", "found"), fields.places("width")
    width = fields.numbers(widths[:1]).ravel() if widths and len(axes) == 1 else np.empty(0)
    if {len(found), len(width)} - {0, len(values)}:
        raise InputError("'has_embedding' and 'target_w' need one entry an embedding")
    if len(found):
        values = np.where(flags(found["found"].array)[:, None], values, np.float32("nan"))
    names = image_names(axes[0])
    order = np.argsort(-width.astype(float), kind="stable")
    if are_paths(names) and len(extra := order[names.iloc[order].duplicated()]):
        fields.reading.left_out("Faces that are not the widest in their image", len(extra))
        return np.delete(values, extra, axis=0), [axes[0].drop(index=extra)]
    return values, axes


def _only_dimensions(
    fields: Fields, values: np.ndarray, axes: Axes, places: list[int] | None
) -> np.ndarray:
    """Stop at numbers that nothing calls embeddings, and that look like something else."""
    if places is None:  # an array's columns are known by their numbers
        fields = Fields(fields.path, Arrays([("", list)] * values.shape[1]), fields.reading)
        places = [k for k in range(values.shape[1]) if fields.roles.get(k) != "ignore"]
        values = values if len(places) == values.shape[1] else values[:, places]
        if fields.places("embedding"):
            return values
    if len(axes) == 1 and _is_cut_matrix(values, names_of(axes[0])):
        doubt = f"{len(values)} rows of {len(places)} look like a square matrix that is cut off"
        raise question(doubt, {"they are embeddings": fields.option("embedding", places[0])})
    if len(axes) == 1 and not fields.reading.metric and _has_a_column_each(values, axes[0]):
        doubt = "each person has a column of their own, as scores against a gallery do. Label those"
        raise question(f"{doubt} columns", {"they are embeddings": ["--metric", "cosine"]})
    if stray := [places[k] for k in _stray(values)]:
        options = {"it is no part of them": fields.option("ignore", *stray)}
        options["it is a dimension"] = fields.option("embedding", stray[0])
        if first := fields.places("subject"):
            options["it is the person"] = fields.option(["subject", "ignore"], stray[0], first[0])
        raise question(f"{fields.title(stray[0])} is unlike the rest of the embeddings", options)
    return values


def _stray(values: np.ndarray) -> list[int]:
    """The columns of whole numbers among fractions, and the few that are ten times the rest."""
    sample = values[spaced(len(values), 256)].astype(float)
    sample = sample[np.isfinite(sample).all(axis=1)]
    whole, size = (sample == sample.round()).all(axis=0), abs(sample).max(axis=0, initial=0)
    if len(sample) <= 5 or len(size) <= TINY or whole.mean() >= 0.5:
        return []
    largest = np.sort(size)[::-1][: min(16, len(size) // 2 + 1)]
    apart = largest[:-1][largest[:-1] / 10 > largest[1:]].min(initial=np.inf)
    # Networks have outsized dimensions too, but not as a run at one end.
    outer = np.minimum.accumulate(size >= apart) | np.minimum.accumulate(size[::-1] >= apart)[::-1]
    return np.flatnonzero((whole & (size > 0)) | outer).tolist()


def _has_a_column_each(values: np.ndarray, axis: pd.DataFrame) -> bool:
    labels = names_of(axis)
    labels = next((guess.people[0] for guess in people.by_folder([labels])), labels)
    if not TINY < len(each := labels.drop_duplicates()) == values.shape[1]:
        return False
    return any(shows_mates(values, labels, order) > 0.3 for order in (each, each.sort_values()))


def _is_cut_matrix(values: np.ndarray, labels: pd.Series) -> bool:
    size, sample = min(values.shape), values[spaced(len(values), 256)].astype(float)
    if not TINY < size < max(values.shape) or len(np.unique(sample)) < 2 * size:
        return False
    # An image's own score is one extreme value that each row holds once, in a column of its own.
    for best in (np.fmin.reduce(sample, axis=None), np.fmax.reduce(sample, axis=None)):
        own = np.isclose(sample, best, rtol=0, atol=1e-6)
        once = own.sum(axis=0).max() == own.sum(axis=1).max() == 1
        if once and own.sum() > 0.9 * min(sample.shape):
            return True
    if is_symmetric(sampled_block(values)):
        return True
    wide = len(values) == size
    return wide and bool(shows_mates(values[:, :size], labels, labels) > 0.3)
