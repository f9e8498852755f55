"""From scored pairs to a matrix if they fill one, and otherwise to a list."""

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.readers import label_files, people
from facestats.readers.contents import Contents, Reading
from facestats.readers.fields import Fields
from facestats.readers.images import Axes, coded, gives_mates, locate, names_of, own_rows
from facestats.readers.limits import check_memory
from facestats.readers.roles import SIDES, plain
from facestats.scores.findings import question

SEARCH_OR_PROTOCOL = {
    "they are what a search returned": ["--layout", "hits"],
    "they were chosen before they were scored": ["--layout", "pairs"],
}


def assemble(pairs: pd.DataFrame, axes: Axes, fields: Fields, reading: Reading) -> Contents:
    """Place each pair's ``score`` at its ``row`` and ``column``."""
    marked, pairs = "mate" in pairs, pairs.drop(columns="mate", errors="ignore")
    independent = fields.independent or fields.bob
    cells = pairs["row"].to_numpy(np.int64) * len(axes[1]) + pairs["column"].to_numpy()
    repeats = not np.diff(np.sort(cells)).all()
    if "fold" in pairs and (repeats or reading.pairs):
        return Contents(pairs, axes, independent=independent)
    if repeats:
        distinct = pairs.drop_duplicates(["row", "column", "score"])
        if distinct.duplicated(["row", "column"]).any():
            _check_unnamed(distinct, axes, fields)
            text = "Two people are compared several times, and their images have no names."
            reading.note("people", text)
            # The second comparison of two people gets a second probe, and so on.
            turn = pd.Series(cells).groupby(cells).cumcount().to_numpy()
            row, probes = pd.factorize(turn * len(axes[0]) + pairs["row"].to_numpy())
            axes = [axes[0].iloc[probes % len(axes[0])], axes[1]]
            return Contents(pairs.assign(row=row), [axis[["subject"]] for axis in axes])
        text = f"Rows that repeat a pair and its score count once: {len(pairs) - len(distinct):,}."
        reading.note("copies", text)
        pairs = distinct
    if reading.layout == "hits":
        return _as_hits(pairs, axes, reading)
    if reading.layout != "pairs" and (full := _as_matrix(pairs, axes, fields)):
        if unused := " and ".join(f"'{name}'" for name in ("fold", "group") if name in pairs):
            reading.note("left out", f"Not used, unless you give --layout pairs: {unused}.")
        return Contents(*full, independent=independent)
    size, chosen = len(axes[0]) * len(axes[1]), reading.layout or reading.pairs
    if not chosen and len(pairs) <= 0.9 * size and _seems_cut(pairs, axes, fields, marked):
        raise question("the list seems to hold only the closest pairs", SEARCH_OR_PROTOCOL)
    if len(pairs) > size / 2 and not (marked or reading.layout):
        text = f"The list scores {len(pairs):,} of the {size:,} pairs, so it gives no ranks."
        reading.note("layout", text + " Is it cut off?", caution=True)
    return Contents(pairs, axes, independent=independent)


def _matrix(pairs: pd.DataFrame, shape: tuple[int, int]) -> np.ndarray:
    check_memory("the matrix", shape)
    matrix = np.full(shape, np.nan, np.result_type(pairs["score"].dtype, np.float32))
    matrix[pairs["row"], pairs["column"]] = pairs["score"]
    return matrix


def _check_unnamed(pairs: pd.DataFrame, axes: Axes, fields: Fields) -> None:
    """Refuse two scores for a pair, unless many have, and no column could tell the images apart."""
    clash = pairs.duplicated(["row", "column"])
    unnamed = any("image" not in axis or axis["image"].nunique() == 1 for axis in axes)
    if unnamed and clash.mean() > 0.1 and not any(fields.names[place] for place in fields.free):
        return
    row, column = pairs[["row", "column"]].iloc[clash.argmax()]
    scores = pairs["score"][(pairs["row"] == row) & (pairs["column"] == column)]
    first, second = map(fields.source.line, scores.index[:2])
    raise InputError(
        f"lines {first} and {second} score the same pair (probe {axes[0]['subject'][row]}, gallery "
        f"{axes[1]['subject'][column]}) as {scores.iloc[0]} and as {scores.iloc[1]}. Remove one"
        + ", or name the images with --column NAME=probe-image or NAME=gallery-image"
        * unnamed
    )


def _as_matrix(pairs: pd.DataFrame, axes: Axes, fields: Fields) -> tuple[np.ndarray, Axes] | None:
    """A full matrix and its axes, if the list lacks only self-comparisons or mirror images."""
    height, width = map(len, axes)
    if 2 * len(pairs) < (height - 1) * (width - 1):
        return None
    own = own_rows(axes)
    new, others = own < 0, np.count_nonzero(own[pairs["column"]] != pairs["row"])
    count, full = height + new.sum(), others == height * width - np.count_nonzero(~new)
    # Three images listed once a pair also fill a rectangle, and so does a set without its diagonal.
    one_set = others == count * (count - 1) // 2 or count == height == width
    gaps = not full or (one_set and len(pairs) < height * width)
    if gaps and not new.all() and others >= count * (count - 1) // 2:
        row, column = pairs["row"], np.where(new, height + new.cumsum() - 1, own)[pairs["column"]]
        scored = np.eye(count, dtype=bool)
        scored[row, column] = True
        if (scored | scored.T).all():
            matrix = _matrix(pairs.assign(row=column, column=row), (count, count))
            matrix[row, column] = pairs["score"]
            return matrix, [pd.concat([axes[0], axes[1][new]], ignore_index=True)]
    if full and fields.unordered and new.any() and gives_mates(coded(list(map(names_of, axes)))):
        sides = [[k for k in sorted(fields.used) if fields.roles[k].startswith(s)] for s in SIDES]
        roles = [fields.roles[place] for place in sides[0] + sides[1]]
        options = {
            f"it is {fields.title(probe[0])}": fields.option(roles, *probe, *gallery)
            for probe, gallery in (sides[::-1], sides)
        }
        raise question("nothing says which side of a pair is the probe", options)
    return (_matrix(pairs, (height, width)), axes) if full else None


def _seems_cut(pairs: pd.DataFrame, axes: Axes, fields: Fields, marked: bool) -> bool:
    """Whether the rivals are ranked for each probe, or pile up at one end as at a threshold."""
    probes, gallery = coded(list(map(names_of, axes)))
    pairs = pairs[np.isfinite(pairs["score"])]
    mate = probes[pairs["row"]] == gallery[pairs["column"]]
    rivals, mates = pairs[~mate], pairs[mate]
    if len(rivals) < 12 or not len(mates):
        return False
    same_probe = np.diff(rivals["row"]) == 0
    steps = np.sign(np.diff(rivals["score"]))[same_probe]
    in_runs = np.count_nonzero(~same_probe) < len(probes)
    ranked = in_runs and abs(steps.sum()) == np.count_nonzero(steps) >= 12
    if ranked or "rank" in map(plain, fields.names):
        return True
    sign = 1 if mates["score"].median() > rivals["score"].median() else -1
    worst, low, high = np.quantile(sign * rivals["score"], [0, 0.25, 0.75])
    floor = np.mean(sign * rivals["score"] == worst) > 0.2  # a scale may end there by itself
    natural = floor or abs(worst) < 0.1 * (high - low)
    piled = low - worst < 0.4 * (high - low) and (sign * mates["score"]).min() > 2 * worst - low
    # A few rivals can pile up by chance, but a protocol would not leave out a probe's mate as well.
    unmated = np.isin(probes, gallery).sum() > mates["row"].nunique() and own_rows(axes).max() < 0
    return bool(piled and not natural and (len(rivals) >= 100 or (unmated and not marked)))


def _as_hits(pairs: pd.DataFrame, axes: Axes, reading: Reading) -> Contents:
    """A search's results as a matrix in which what it did not return has failed."""
    probes, gallery = axes
    if reading.labels is None:
        text = "A search that returned nothing is not in the file, and so is not counted as a miss."
        reading.note("left out", text + " List every probe with --labels.", caution=True)
    else:
        every = people.identify(label_files.given_axes(reading)[:1], reading)[0]
        every = every.reindex(columns=probes.columns, fill_value="")
        known = np.isin(np.arange(len(every)), locate(probes, every))
        if known.sum() < len(probes):
            raise InputError("--labels must list every probe, named as in the file")
        probes = pd.concat([probes, every[~known]], ignore_index=True)
    absent = {"subject": sorted(set(probes["subject"]) - set(gallery["subject"]))}
    missed = pd.DataFrame(absent, dtype="str").reindex(columns=gallery.columns, fill_value="unseen")
    gallery = pd.concat([gallery, missed], ignore_index=True)
    return Contents(_matrix(pairs, (len(probes), len(gallery))), [probes, gallery])
