"""The FERET database, grey or colour, as NIST lays it out."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from facestats import words
from facestats.errors import InputError
from facestats.faces.files import is_image
from facestats.faces.preprocess import Eyes
from facestats.faces.source import SET3_AND_SET4, Photo, Source
from facestats.readers.limits import errors_in

# Grey comes first: the papers used it, and the colour release carries a copy of it.
LAYOUTS = {
    "grey": re.compile(r"/data/images/(?P<stem>\d{5}[a-z]{2}\d{3}[a-z]?_\d{6})\.[^/]+$"),
    "colour": re.compile(r"/data/images/\d{5}/(?P<stem>\d{5}_\d{6}_[a-z]{2}(_[a-z])?)\.[^/]+$"),
}
FRONTAL = ("fa", "fb", "ba", "bj", "bk")
TURNED = ("rb", "rc", "ql", "qr")  # slightly; the papers' images include a few
# An image with one of these flags has a twin without it, of the same person, pose and day. It is
# that shot altered by computer, and as the twin's mate it would be a free hit.
ALTERED = tuple("efghij")
PAPERS_IMAGES = 3816
PAPER2_SUBJECTS = (
    *(93, 108, 182, 383, 468, 469, 547, 556, 588, 660, 705),
    *(706, 708, 711, 717, 722, 744, 745, 751, 752, 770),
)
NAME_LIST = "names.txt"


def source(root: Path, files: Collection[str]) -> Source | None:
    """FERET's photographs with their ground-truth eyes, or None if `files` are not laid out so."""
    images, above = [name for name in files if is_image(name)], root.resolve().as_posix()
    for release, layout in LAYOUTS.items():
        matches = ((layout.search(f"{above}/{name}".lower()), name) for name in images)
        paths = {match["stem"]: root / name for match, name in matches if match}
        if paths:
            photos = [Photo(stem[:5], stem, path) for stem, path in sorted(paths.items())]
            wanted = tuple(f"{subject:05}" for subject in PAPER2_SUBJECTS)
            whole = Source(f"the {release} FERET photographs (NIST)", photos, SET3_AND_SET4, wanted)
            listed = (root / NAME_LIST).is_file()
            feret = _listed(whole, root / NAME_LIST) if listed else _like_the_papers(whole)
            truth = {Path(f).stem.lower(): root / f for f in files if "name_value/" in f.lower()}
            photos = [replace(p, eyes=_ground_truth(truth.get(p.name))) for p in feret.photos]
            return replace(feret, photos=photos)
    return None


def with_every_eye(feret: Source) -> Source:
    """Give images without coordinates the median ones: dropping them would change the sets."""
    known = [photo.eyes for photo in feret.photos if photo.eyes]
    if len(known) == len(feret.photos):
        return feret
    if not known:
        return feret.noting("No eye coordinates were found.")
    x1, y1, x2, y2 = np.median([(*min(e[:2], e[2:]), *max(e[:2], e[2:])) for e in known], axis=0)
    photos = [replace(photo, eyes=photo.eyes or (x1, y1, x2, y2)) for photo in feret.photos]
    return replace(feret, photos=photos).noting(
        f"Of the {len(photos):,} images to draw from, "
        f"{words.count(len(photos) - len(known), 'has', 'have')} no eye coordinates; "
        "the median of the others' is used."
    )


def _like_the_papers(feret: Source) -> Source:
    """The nearest that can be told to the 3,816 images that the papers drew on."""
    kept = [photo for photo in feret.photos if _pose(photo) in FRONTAL + TURNED]
    if len(kept) > PAPERS_IMAGES:
        kept = _mostly_frontal(kept)
        feret = feret.noting(
            f"This copy holds more than the papers' {PAPERS_IMAGES:,} images and no {NAME_LIST}, "
            "so the sets have the papers' design but not their exact images."
        )
    feret = feret.keeping(kept, "in other poses")
    originals = [photo for photo in kept if not _is_altered(photo)]
    return feret.keeping(originals, "of a shot", "altered copy", "altered copies")


def _listed(feret: Source, name_list: Path) -> Source:
    names = {word.partition(".")[0] for word in _text(name_list).lower().split()}
    if missing := sorted(names - {photo.name for photo in feret.photos}):
        absent = words.count(len(missing), "image is", "images are")
        raise InputError(
            f"{name_list}: {absent} not in this copy of "
            f"FERET, such as {missing[0]!r}; add the missing disc, or take them off the list"
        )
    feret = feret.keeping(
        [p for p in feret.photos if p.name in names], f"not listed in {NAME_LIST}"
    )
    if copies := [photo.person for photo in feret.photos if _is_altered(photo)]:
        return feret.noting(
            f"{NAME_LIST} lists {words.count(len(copies), 'altered copy', 'altered copies')} of a "
            f"shot, of {words.count(len(set(copies)), 'person', 'people')}. Such copies are kept, "
            "and raise the rates when they are drawn as mates."
        )
    return feret


def _mostly_frontal(photos: list[Photo]) -> list[Photo]:
    """The frontal images, and one turned image where it makes a person's third, as in SET3."""
    frontal = [photo for photo in photos if _pose(photo) in FRONTAL]
    counts = Counter(photo.person for photo in frontal if not _is_altered(photo))
    thirds = {p.person: p for p in photos if _pose(p) in TURNED and counts[p.person] == 2}
    return frontal + list(thirds.values())


def _pose(photo: Photo) -> str:
    return re.sub("[^a-z]", "", photo.name)[:2]


def _is_altered(photo: Photo) -> bool:
    return re.sub("[^a-z]", "", photo.name)[2:] in ALTERED


def _ground_truth(path: Path | None) -> Eyes | None:
    text = _text(path) if path else ""
    eyes = re.findall(r"(?:left|right)_eye_coord\w*= *(\d+\.?\d*)[ \t]+(\d+\.?\d*)", text)
    if len(eyes) != 2:
        return None
    (x1, y1), (x2, y2) = eyes
    return float(x1), float(y1), float(x2), float(y2)


def _text(path: Path) -> str:
    with errors_in(path):
        return path.read_text(encoding="utf-8-sig")
