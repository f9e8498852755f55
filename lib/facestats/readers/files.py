"""Read any supported file of scores or embeddings."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from facestats.errors import InputError
from facestats.inference.comparison import comparable
from facestats.readers import csu, formats, genuine, grids, lists, names, people, trials
from facestats.readers.contents import Contents, Layout, PathLike, Reading
from facestats.readers.fields import Fields
from facestats.readers.interpret import interpret, pool_templates
from facestats.readers.limits import errors_in
from facestats.readers.signatures import list_fields
from facestats.readers.table import Table
from facestats.readers.wide_tables import read_wide, wide_fields
from facestats.scores.embeddings import Metric
from facestats.scores.scores import Failure, Kind, Scores
from facestats.words import listing

EACH_FILE = ("labels", "kind", "layout", "metric", "person_folder", "pairs", "impostors", "sheet")
LABEL_FILES = (".txt", ".csv", ".tsv", ".srt", *formats.BINARY)


def read_scores(
    path: PathLike,
    *,
    labels: PathLike | ArrayLike | None = None,
    kind: Kind | None = None,
    layout: Layout | None = None,
    metric: Metric | None = None,
    failure: Failure = None,
    columns: Mapping[Any, str] | Sequence[str] | str = (),
    person_folder: int | str | None = None,
    pairs: PathLike | None = None,
    impostors: PathLike | None = None,
    probes: PathLike | None = None,
    gallery: PathLike | None = None,
    junk: str | int | None = None,
    sheet: str | None = None,
) -> Scores:
    """Read one matcher's scores or embeddings. What is left out is worked out from the file.

    Parameters
    ----------
    path
        A matrix, embeddings or a list of scored pairs, or a CSU distance directory.
    labels
        For a file that names no one: a file of labels, or the labels themselves, one a row.
    kind
        ``"distance"`` or ``"similarity"``.
    layout
        ``"all"`` if every image is scored against every image, ``"two-sets"`` if the rows and the
        columns are different images, ``"transposed"`` if the rows are the gallery. For a list:
        ``"pairs"`` if they were chosen beforehand, ``"hits"`` if a search returned them.
    metric
        For embeddings: ``"cosine"`` (the default), ``"dot"``, ``"l1"`` or ``"l2"``.
    failure
        The value, or values, with which the matcher reports a failed comparison.
    columns
        The role of a column or array, by its name or number: ``{"age": "ignore"}``, or
        ``"age=ignore"``.
    person_folder
        Which folder of a path is the person: 1 for the image's own, 2 for the one above it,
        ``"top"`` for the first that varies, or ``"none"``.
    pairs
        A list of pairs to score from embeddings or a matrix, or that bare scores belong to.
    impostors
        The other pairs' scores, where the file holds only those of mates.
    probes, gallery
        Two lists of images' names, to score one against the other.
    junk
        The label of gallery images to leave out, or ``"none"``.
    sheet
        The sheet to read, in a workbook that has several.

    Returns
    -------
    Scores
        Its `findings` say how the file was read and what was decided.

    Raises
    ------
    InputError
        If the file is damaged or ambiguous. The message gives the place and the remedy.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("mine.csv").write_text(",ada,ben\\nada,0.1,0.9\\nben,0.8,0.2\\n")
    >>> fs.read_scores("mine.csv", kind="distance")
    Scores(2 x 2, 2 people, distance, probes against a gallery)
    """
    reading = Reading(
        labels, kind, layout, metric, failure, columns, person_folder, pairs, impostors, probes,
        gallery, junk, sheet,
    )  # fmt: skip
    found = _read(Path(path), reading)
    _check_columns([reading])
    if len(found) > 1:
        raise InputError(f"{path}: it holds the matchers {listing(found)}. Use read_many")
    return next(iter(found.values()))


def read_many(paths: Iterable[PathLike] | Mapping[str, Any], **options: Any) -> dict[str, Any]:
    """Read several matchers, and put their scores in one order.

    Parameters
    ----------
    paths
        Files, each named after itself or written ``"NAME=FILE"``; or a mapping from names to files.
        Several files under one name are training runs, and give a list. A table with several
        columns of scores gives a matcher for each.
    options
        Those of `read_scores`. Each applies only to the files that can use it. `labels`, `kind`,
        `layout`, `metric`, `person_folder`, `pairs`, `impostors` and `sheet` may be lists, with one
        entry for all the files or one for each.

    Examples
    --------
    >>> for name in ("a1", "a2", "b"):
    ...     np.savez(name, distances=[[1, 9], [8, 2]], probes=["x", "y"], gallery=["x", "y"])
    >>> scores = fs.read_many(["A=a?.npz", "b.npz"])
    >>> list(scores), len(scores["A"])
    (['A', 'b'], 2)
    """
    files = names.named_files(paths)
    if not options.get("impostors"):
        files, options["impostors"] = genuine.paired(files)
    each = {key: _for_each_file(key, options.pop(key, None), len(files)) for key in EACH_FILE}
    defaults = iter(names.default_names([file for name, file in files if not name]))
    readings: list[Reading] = []
    runs: dict[str, list[Scores]] = {}
    for place, (given, file) in enumerate(files):
        readings.append(Reading(**options, **{key: each[key][place] for key in each}))
        name, found = given or next(defaults), _read(file, readings[-1])
        for part, scores in found.items():
            prefix = f"{name}/" * (len(files) > 1)
            label = name if given or len(found) == 1 else prefix + part
            if not given and label in {*runs, *(other for other, _ in files)}:
                raise InputError(f"two matchers are called {label}. Name one with NAME=FILE")
            runs[label] = [*runs.get(label, []), scores]
    _check_columns(readings)
    return comparable({name: run if len(run) > 1 else run[0] for name, run in runs.items()})[0]


def _read(path: Path, reading: Reading) -> dict[str, Scores]:
    """Each matcher in a file, by the name that the file gives it."""
    reading.labels = names.labels_for(path, reading.labels)
    with errors_in(path):
        if reading.impostors:
            return {"": interpret(genuine.apart(path, reading), reading)}
        if path.is_dir():
            return {"": _from_grid(csu.read_directory(path, reading), reading)}
        source = formats.load(path, sheet=reading.sheet)
        if both := genuine.side_by_side(source):
            return {"": interpret(both, reading)}
        if isinstance(source, Table):
            fields = list_fields(path, source, reading) or wide_fields(path, source, reading)
        else:
            fields = grids.array_fields(path, source, reading)
        if fields.listed:
            return dict(_from_list(fields))
        table = fields.source
        grid = read_wide(fields, table) if isinstance(table, Table) else grids.read_arrays(fields)
        fields.report()
        return {"": _from_grid(grid, reading)}


def _from_list(fields: Fields) -> Iterator[tuple[str, Scores]]:
    people.choose_column(fields)
    for name, kind, scored in lists.matchers_in(fields):
        reading = replace(fields.reading, findings=list(fields.reading.findings))
        scored = lists.without_spoofs(scored, reading)
        contents = (trials.joined(scored, reading) if reading.pairs else scored).contents(reading)
        yield name, interpret(replace(contents, convention=kind or contents.convention), reading)


def _from_grid(grid: Contents, reading: Reading) -> Scores:
    for side, axis in enumerate(grid.axes):
        if not (grid.embedded or "image" in axis):  # scores cannot be pooled
            axis = axis.rename(columns={"template": "image"})
        grid.axes[side] = axis.reset_index(drop=True)
    if not reading.pairs:
        grid.axes = people.identify(grid.axes, reading)
    if grid.embedded and all("template" in axis for axis in grid.axes):
        pool_templates(grid, reading)
    return interpret(trials.applied(grid, reading) if reading.pairs else grid, reading)


def _for_each_file(key: str, value: Any, count: int) -> list:
    if key == "labels" and not _names_files(value, count):
        return [value] * count
    values = [None if each in ("", "auto") else each for each in names.as_list(value)] or [None]
    if len(values) not in (1, count):
        raise InputError(
            f"--{key.replace('_', '-')} is given {len(values)} times. Give it once for all the "
            f"files, or once for each of the {count}"
        )
    return values * (count // len(values))


def _names_files(labels: Any, count: int) -> bool:
    """Whether `labels` names files of labels, and is not the labels themselves."""
    if not isinstance(labels, list | tuple):
        return isinstance(labels, str | os.PathLike)
    if not all(isinstance(each, str | os.PathLike) for each in labels):
        return False
    return len(labels) <= count or all(Path(each).suffix.lower() in LABEL_FILES for each in labels)


def _check_columns(readings: list[Reading]) -> None:
    found = set().union(*(reading.found_columns for reading in readings))
    if absent := [repr(key) for key in readings[0].columns if key not in found]:
        raise InputError(f"no file has a column called {listing(absent)}. Check the spelling")
