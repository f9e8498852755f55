"""A distance directory of the CSU face identification evaluation system, and its image lists."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.readers import text
from facestats.readers.contents import Contents, Reading
from facestats.readers.limits import check_memory, errors_in
from facestats.readers.names import is_marker
from facestats.readers.roles import FILE
from facestats.readers.table import tidy
from facestats.words import listing

# Where the person ends in a name: after its first number, at its one underscore, or, as in FERET,
# after five characters, if that cuts no word or number in two.
PERSON = (r"(\D*\d+)\D.*", r"([^_]+)_[^_]+", r"(.{4}\D)\d.*", r"(.{5})[-_.].*|(.{4}[-_.]).+")


def read_directory(folder: Path, reading: Reading) -> Contents:
    """Read one file an image. People come from a ``.srt`` list, or from the names."""
    files = sorted(f for f in folder.iterdir() if f.is_file() and not is_marker(f))
    lists = [file for file in files if file.suffix.lower() == ".srt"]
    by_image: dict[str, Path] = {}
    for file in files:
        if file not in lists and by_image.setdefault(_stem(file.name), file) != file:
            raise InputError(f"two files are named after the image {_stem(file.name)}. Remove one")
    if not by_image:
        raise InputError("the folder holds no distance files. Give a CSU directory, or a file")
    if isinstance(reading.labels, str | Path) and Path(reading.labels).suffix.lower() == ".srt":
        lists, reading.labels_used = [Path(reading.labels)], True
    elif reading.probes:
        lists = []
    if len(lists) > 1:
        raise InputError("the folder holds several .srt lists. Choose one with --labels")
    people = _listed_people(lists[0]) if lists else _named_people(list(by_image), reading)
    if absent := [image for image in people if image not in by_image]:
        raise InputError(
            f"{lists[0].name} lists {listing(absent, 3)}, which has no distance file. "
            "Add the files, or shorten the list"
        )
    reading.left_out("Images that the .srt list does not name", len(by_image) - len(people))

    check_memory("the matrix", (len(people), len(people)))
    matrix = np.empty((len(people), len(people)))
    for row, image in enumerate(people):
        with errors_in(Path(by_image[image].name)):
            distances = {image: np.nan} | _distances(by_image[image])
            if absent := list(people.keys() - distances.keys()):
                raise InputError(f"there is no line for {min(absent)}. Is the file cut off?")
            if not lists and len(distances) > len(people):
                raise InputError(
                    f"{min(distances.keys() - people.keys())} has a distance but no file of its "
                    "own. Add the file, or give a .srt list of the images to use with --labels"
                )
        matrix[row] = list(map(distances.get, people))
    axis = pd.DataFrame({"subject": list(people.values()), "image": list(people)})
    return Contents(matrix, [axis], convention="distance")


def image_list(path: Path) -> list[list[str]]:
    """The images on each line of a list."""
    with errors_in(path):
        lines = {n: line.split() for n, line in text.numbered_lines(text.read_text(path))}
        if not lines:
            raise InputError("the list is empty. Write one person's images on each line")
        seen: set[str] = set()
        for number, name in ((number, name) for number, names in lines.items() for name in names):
            if name in seen:
                raise InputError(f"line {number} lists {name} a second time. Remove one")
            seen.add(name)
    return list(lines.values())


def _distances(file: Path) -> dict[str, float]:
    table = text.read_table(file, " ")
    if len(table.columns) != 2:
        raise InputError(
            f"line {table.line(0)} is not an image's name and a distance. "
            "Keep only distance files in the folder, or name the score files one by one"
        )
    images, values = list(map(_stem, table.columns[0].to_pylist())), table.numbers([1])[:, 0]
    distances = dict(zip(images, values.tolist(), strict=True))
    for row, image in enumerate(images) if len(distances) < len(images) else ():
        if not np.array_equal(distances[image], values[row], equal_nan=True):
            raise InputError(f"line {table.line(row)}: {image} comes again, with another distance")
    return distances


def _named_people(images: list[str], reading: Reading) -> dict[str, str]:
    for pattern in PERSON:
        if all(matches := [re.fullmatch(pattern, image) for image in images]):
            people = {match[0]: match[match.lastindex or 1] for match in matches if match}
            if 1 < len(set(people.values())) < len(people):
                example = f"{people[images[0]]} in {images[0]}"
                reading.note("people", f"The person is the start of a name: {example}.")
                return people
    raise InputError(
        f"names such as {images[0]} do not show who is who. Give a .srt list, with one person's "
        "images on each line, as --labels FILE; or name score files one by one"
    )


def _listed_people(path: Path) -> dict[str, str]:
    lines = [list(map(_stem, names)) for names in image_list(path)]
    # FERET's own numbers, where they serve, let these scores be matched with other files'.
    by_number = len({names[0][:5] for names in lines}) == len(lines)
    return {name: names[0][:5] if by_number else min(names) for names in lines for name in names}


@lru_cache(2**16)  # each name comes in every file
def _stem(name: str) -> str:
    return re.sub(FILE, "", tidy(name).rpartition("/")[2])
