"""The user's own matchers, from a Python file."""

import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from facestats.errors import InputError
from facestats.faces import Faces
from facestats.matchers.leigh import PAPER2
from facestats.scores.checks import Evidence, failure_codes
from facestats.scores.scores import Scores

MODULE = "facestats_own_matchers"


def own(path: str | Path, train: Faces, test: Faces) -> dict[str, Scores]:
    """Run the Python file at `path`, and score `test` with each matcher in it.

    A matcher is a function ``name(train, test)`` of two `Faces`. It returns test images x test
    images distances, or a `Scores`. Functions that are imported, or whose names start with an
    underscore, are not matchers. An empty `path` gives no matchers.

    Examples
    --------
    >>> from pathlib import Path
    >>> code = '''
    ... from facestats import Scores
    ... def full_size(train, test):
    ...     pixels = [photograph.ravel() for photograph in test.photographs()]
    ...     return Scores.from_embeddings(pixels, test.subjects, "l2")
    ... '''
    >>> _ = Path("mine.py").write_text(code)
    >>> data = fs.faces.load("orl", test_images=3)
    >>> fs.matchers.own("mine.py", data.train, data.test)["full_size"].shape
    (75, 75)
    """
    if not path:
        return {}
    file = Path(path).expanduser().resolve()
    if not file.is_file():
        raise InputError(f"{path}: no such file; matchers must be the path of a Python file")
    with _running(file, "the file"):
        namespace = runpy.run_path(str(file), run_name=MODULE)
    scores = {}
    for name, matcher in _matchers(namespace, file).items():
        with _running(file, name):
            # Copies, so that a matcher that works in place cannot spoil the next one's images.
            scores[name] = _scores(matcher(deepcopy(train), deepcopy(test)), test)
    return scores


@contextmanager
def _running(file: Path, what: str) -> Iterator[None]:
    """Let the user's code import its neighbours, and report its errors by line."""
    sys.path.insert(0, str(file.parent))
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(file)]
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{file}{lines[-1] if lines else ''}: {what} failed: {cause}") from error
    finally:
        sys.path.remove(str(file.parent))


def _matchers(namespace: dict[str, Any], file: Path) -> dict[str, Callable[[Faces, Faces], Any]]:
    matchers: dict[str, Callable[[Faces, Faces], Any]] = {
        name: value
        for name, value in namespace.items()
        if inspect.isroutine(value) and value.__module__ == MODULE and not name.startswith("_")
    }
    if not matchers:
        raise InputError(f"{file} defines no matcher; write one as: def my_matcher(train, test)")
    for name, matcher in matchers.items():
        if any(name == row["name"] for row in PAPER2):
            raise InputError(f"{file}: the book already has a matcher called {name}; rename yours")
        try:
            inspect.signature(matcher).bind("train", "test")
        except TypeError as error:
            raise InputError(
                f"{file}: {name} must take (train, test); if it is not a matcher, call it _{name}"
            ) from error
    return matchers


def _scores(result: Any, test: Faces) -> Scores:
    given = isinstance(result, Scores)
    result = (result.with_copies or result) if given else result  # all matchers need every image
    shape = result.shape if given else np.shape(result)
    if shape != (len(test), len(test)):
        found = f"an array of shape {shape}" if shape else repr(result)[:40]
        raise InputError(
            f"it must return {len(test)} x {len(test)} distances, one for each pair of test "
            f"images, not {found}. For features, return Scores.from_embeddings(features, "
            "test.subjects)"
        )
    if given and not _holds_every_pair(result, test):
        raise InputError("its Scores must hold every pair, labelled with test.subjects")
    matrix = result.values() if given else np.asarray(result)
    kind: Any = result.kind if given else "distance"
    scores = Scores(matrix, test.subjects, kind, images=test.names, check=False)
    if np.isnan(scores.closeness()).all():
        raise InputError("every score that it returned is NaN")
    if not given and scores.direction() == "similarity":
        raise InputError(
            "mates clearly score higher than others, so these are not distances; return "
            "Scores(matrix, test.subjects, kind='similarity')"
        )
    try:  # a `Scores` that was given has had this check
        return scores if given else scores.with_findings(*failure_codes(Evidence(scores)))
    except InputError as error:
        raise InputError(
            f"{error}. Here, return Scores(matrix, test.subjects, failure=...)"
        ) from None


def _holds_every_pair(scores: Scores, test: Faces) -> bool:
    labelled = all(np.array_equal(side, test.subjects) for side in (scores.probes, scores.gallery))
    return labelled and scores.complete and scores.ignore is None and not scores.camera_ids
