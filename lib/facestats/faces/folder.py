"""A user's own photographs, in a subfolder for each person."""

import hashlib
import os
from collections import Counter
from pathlib import Path

from facestats import words
from facestats.errors import InputError
from facestats.faces.files import SUFFIXES, is_image
from facestats.faces.source import Photo, Source, left_out
from facestats.readers.limits import errors_in


def source(root: Path, files: dict[str, os.stat_result]) -> Source:
    """The images among `files`. An image's person is the top subfolder that it lies in."""
    images = [name for name in files if is_image(name)]
    names = {root / name: words.as_text(name) for name in images if "/" in name}
    photos = [Photo(name.partition("/")[0], name, path) for path, name in names.items()]
    if (people := len({photo.person for photo in photos})) < 2:
        raise InputError(
            f"{root} has {words.count(people, 'subfolder', 'subfolders')} with images "
            f"({', '.join(SUFFIXES)}); give the folder that holds one for each person"
        )
    notes = left_out(len(files) - len(images), "in no image format that is read", "file")
    notes += left_out(len(images) - len(photos), "in no person's subfolder", "file")
    groups = _identical(photos, {root / name: file.st_size for name, file in files.items()})
    # A copy would be a free hit. An image filed under two people is wrong in at least one place.
    agreed = [group for group in groups if len({photo.person for photo in group}) == 1]
    distinct, kept = [group[0] for group in agreed], sum(map(len, agreed))
    notes += left_out(kept - len(distinct), "identical to another of the same person", "file")
    notes += left_out(len(photos) - kept, "identical to one filed under another person", "file")
    if twice := [name for name, n in Counter(photo.name for photo in distinct).items() if n > 1]:
        raise InputError(
            f"{root}: two different images are called {twice[0]}, with the accents encoded in two "
            "ways; rename one"
        )
    return Source("a folder of photographs", distinct, notes=notes)


def _identical(photos: list[Photo], sizes: dict[Path, int]) -> list[list[Photo]]:
    """The photographs in groups of identical files. Only those of one size need be read."""
    files_of_size = Counter(sizes[photo.path] for photo in photos)
    groups: dict[object, list[Photo]] = {}
    for photo in photos:
        # Empty files are not copies: each is kept, to be reported as unreadable.
        suspect = sizes[photo.path] and files_of_size[sizes[photo.path]] > 1
        groups.setdefault(_digest(photo.path) if suspect else photo, []).append(photo)
    return list(groups.values())


def _digest(path: Path) -> bytes:
    with errors_in(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
