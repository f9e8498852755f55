"""Tables of eye coordinates: an image's name, then x and y of each eye."""

import re
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from facestats import words
from facestats.errors import InputError
from facestats.faces.preprocess import Eyes
from facestats.faces.source import Photo, Source
from facestats.readers import formats
from facestats.readers.limits import errors_in
from facestats.readers.table import Table, is_word
from facestats.readers.text import read_table

EXPECTED = "image, left_x, left_y, right_x, right_y"
# What each column may be called, once case, punctuation and the word "eye" are dropped.
HEADINGS = (
    "(image|img|file|photo)(name|path|file|id)?|path",
    *(f"({side}){axis}|{axis}({side})" for side in ("left|le?|1", "right|re?|2") for axis in "xy"),
)
THOUSANDS = re.compile(r"[1-9][.,]\d{3}")


def with_eyes(source: Source, path: Path) -> Source:
    """The same photographs, with the coordinates that the table at `path` gives for them."""
    if not source.photos:
        return source
    index = _index(source.photos)
    found: dict[Photo, tuple[int, Eyes]] = {}
    rows, unmatched = read_eyes(path), 0
    for line, name, eyes in rows:
        matches = _matches(name, index, bare="/" not in source.photos[0].name)
        if len(matches) > 1:
            raise InputError(
                f"{path}, line {line}: {name!r} could be {matches[0].name} or {matches[1].name}; "
                "give the person's subfolder and the suffix too"
            )
        if not matches:
            unmatched += 1
        elif found.setdefault(matches[0], (line, eyes))[1] != eyes:
            raise InputError(
                f"{path}, lines {found[matches[0]][0]} and {line}: two different positions for "
                f"{name!r}; keep one"
            )
    if not found:
        raise InputError(
            f"{path}: no row gives the eyes of an image in the data set, whose images have names "
            f"such as {source.photos[0].name!r}"
        )
    if unmatched:
        ignored = words.count(unmatched, "row")
        source = source.noting(f"Ignored {ignored} of eye coordinates for images not in use.")
    photos = [replace(p, eyes=found[p][1]) if p in found else p for p in source.photos]
    return replace(source, photos=photos)


def read_eyes(path: Path) -> list[tuple[int, str, Eyes]]:
    """The line number, image name and coordinates of each row that has any."""
    with errors_in(path):
        binary = path.suffix.lower() in formats.BINARY
        table = formats.load(path) if binary else read_table(path, ragged=True)
        if not binary and isinstance(table, Table) and len(table.columns) < 5:
            table = read_table(path, " ", ragged=True)  # a stray tab among the spaces
        if not isinstance(table, Table) or not (columns := _columns(table)):
            raise InputError(f"no table of eyes found; its columns should be headed {EXPECTED}")
        table = table.headed() if _headings(table.top) else table
        cells = (cell for place in columns[1:] for cell in table.labels(place).categories)
        if doubtful := next(filter(THOUSANDS.fullmatch, cells), ""):
            raise InputError(f"{doubtful!r} may have a thousands separator; write whole pixels")
        values = np.hstack([table.numbers([place]) for place in columns[1:]])
        given = np.isfinite(values).sum(axis=1)
        if (partly := given % 4 > 0).any():
            line = table.line(int(partly.argmax()))
            raise InputError(f"line {line} lacks a coordinate; mend or remove it")
        names, eyes = table.labels(columns[0]), map(tuple, values.tolist())
    return list(compress(zip(table.lines(), names, eyes, strict=True), given))


def _columns(table: Table) -> list[int] | None:
    """The five columns' places. A header that is not understood is refused, not guessed at."""
    bare = len(table.top) >= 5 and not table.names and not any(map(is_word, table.top[1:5]))
    return _headings(table.top) or (list(range(5)) if bare else None)


def _headings(cells: list[str]) -> list[int] | None:
    words = [re.sub("eye|[^a-z0-9]", "", cell.lower()) for cell in cells]
    places = [[i for i, word in enumerate(words) if re.fullmatch(h, word)] for h in HEADINGS]
    places[0] = places[0] or [i for i, word in enumerate(words) if word == "name"]
    return [found[0] for found in places] if all(len(found) == 1 for found in places) else None


def _index(photos: list[Photo]) -> dict[str, list[Photo]]:
    """Photographs by each way to name them: with or without the folders, and the suffix."""
    index: dict[str, list[Photo]] = {}
    for photo in photos:
        folder, slash, last = photo.name.rpartition("/")
        for file in {words.as_text(photo.path.name), words.as_text(photo.path.stem), last}:
            for key in {file, folder + slash + file}:
                index.setdefault(key, []).append(photo)
    return index


def _matches(name: str, index: dict[str, list[Photo]], bare: bool) -> list[Photo]:
    """The photographs that a row can mean. Its path may start above the data set's folder.

    Unless the data set's names are `bare`, bob/1.jpg must not fall back on Alice's 1.jpg.
    """
    parts = words.as_text(name).replace("\\", "/").removeprefix("./").split("/")
    tails = ("/".join(parts[start:]) for start in range(max(len(parts) - (not bare), 1)))
    return next((index[tail] for tail in tails if tail in index), [])
