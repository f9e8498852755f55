"""What was read, in a few plain lines."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from facestats.inference.comparison import runs_of
from facestats.readers.interpret import PLURAL
from facestats.scores.scores import Scores
from facestats.words import count, listing


def overview(scores: Mapping[str, Any]) -> list[str]:
    """Two or three lines: the people, images and layout; the direction; and what was left out.

    Parameters
    ----------
    scores
        Each algorithm's scores, or list of runs, by name.

    Examples
    --------
    >>> for line in fs.overview(fs.simulate(20, 3, noise={"A": 0.8})):
    ...     print(line)
    Read 60 images of 20 people, each against every other.
    The scores are distances.
    """
    runs = [(name, run) for name, each in scores.items() for run in runs_of(each)]
    directions, left_out = defaultdict(list), defaultdict(list)  # the matchers of which each holds
    for name, run in runs:
        for text in _said(run, "direction") or [PLURAL[run.kind]]:  # or it was read from no file
            directions[text].append(name)
        for text in _said(run, "left out", "copies"):
            left_out[text].append(name)

    def whose(names: list[str]) -> str:
        return "" if set(names) == set(scores) else f" ({listing(dict.fromkeys(names), 4)})"

    lines = [
        " ".join([_extent(runs[0][1]), *_said(runs[0][1], "people")]),
        f"The scores are {'; '.join(text + whose(names) for text, names in directions.items())}.",
        " ".join(f"{text[:-1]}{whose(names)}." for text, names in left_out.items()),
    ]
    return list(filter(None, lines))


def _said(scores: Scores, *topics: str) -> list[str]:
    return [each.text for each in scores.findings if each.topic in topics and not each.caution]


def _extent(scores: Scores) -> str:
    people, pairs = count(len(scores.people), "person", "people"), count(scores.store.size, "pair")
    if scores.anonymous:
        return f"Read a list of {pairs} that names no people (see --pairs and --labels)."
    if not scores.complete:
        return f"Read a list of {pairs} among {people}."
    probes, gallery = scores.shape
    images = f"{count(probes, 'probe')} against {count(gallery, 'gallery image')} of {people}"
    if scores.all_against_all:
        images = f"{count(probes, 'image')} of {people}, each against every other"
    images += ", less the mates from a probe's own camera" * bool(scores.camera_ids)
    return f"Read {images}{', as far as a search returned them' * scores.cut_off}."
