"""Which files a command names, and what each matcher is called."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from facestats.errors import InputError
from facestats.words import as_text

FILE_OPTIONS = ("labels", "pairs", "impostors", "probes", "gallery", "people")
SUFFIXES = re.compile(r"(?<=.)(\.tar)?(\.[^.]+)?(\.(gz|bz2|xz))?$")


def named_files(paths: Iterable[Any] | Mapping[str, Any]) -> list[tuple[str, Path]]:
    """Each file after the name that the user gave it, or ``""``.

    A word may start with ``NAME=``, and hold ``*`` and ``?``, which Windows' shells do not expand.
    A folder of folders stands for them, as CSU's ``distances`` does.

    >>> for name in ("run1.npz", "run2.npz"):
    ...     Path(name).touch()
    >>> [(name, file.name) for name, file in named_files(["arc=run?.npz", "absent*"])]
    [('arc', 'run1.npz'), ('arc', 'run2.npz'), ('', 'absent*')]
    """
    if isinstance(paths, Mapping):
        given = [(str(name), path) for name, runs in paths.items() for path in as_list(runs)]
    else:
        given = [_split(path) for path in as_list(paths)]
    files = []
    for name, path in given:
        for file in map(Path, _matches(os.fspath(path)) or [path]):
            inner = [f for f in sorted(file.iterdir()) if not is_marker(f)] if file.is_dir() else []
            folders = inner if inner and all(map(Path.is_dir, inner)) else [file]
            files += [(as_text(name), each) for each in folders if "DataExists" not in each.name]
    if not files:
        raise InputError("give at least one file of scores or embeddings")
    for file, times in Counter(file.resolve() for _, file in files).items():
        if times > 1:
            raise InputError(f"{file.name} is given twice. Name each file once")
    return files


def files_read(options: Mapping[str, Any]) -> list[Path]:
    """Every file and folder that ``facestats compare`` reads, given its `options`."""
    files = [file for _, file in named_files(options["files"])]
    others = [Path(name) for key in FILE_OPTIONS for name in as_list(options.get(key)) if name]
    beside = filter(None, map(labels_for, files))
    return list(dict.fromkeys(filter(Path.exists, [*files, *others, *beside])))


def labels_for(path: Path, given: Any = None) -> Any:
    """The `given` labels, or OpenFace's own. Each run has its own order, so another's won't do."""
    if path.name != "reps.csv" or not (own := path.with_name("labels.csv")).is_file():
        return given
    named = isinstance(given, str | os.PathLike) and Path(given).name == own.name
    return own if given is None or (named and Path(given).with_name(path.name).is_file()) else given


def default_names(files: list[Path]) -> list[str]:
    """Each file's stem, with as much of its folder, or else its suffix, as sets it apart."""
    choices = []
    for file in (Path(os.path.abspath(file)) for file in files):  # noqa: PTH100
        stem = file.name if file.is_dir() else SUFFIXES.sub("", file.name, count=1)
        folders = file.parts[1:-1]
        longer = ["/".join((*folders[-k:], stem)) for k in range(1, len(folders) + 1)]
        choices.append([stem, *longer[:1], file.name, *longer[1:], file.as_posix()])
    names = [options[0] for options in choices]
    for depth in range(1, max(map(len, choices), default=0)):
        counts = Counter(names)
        names = [
            options[min(depth, len(options) - 1)] if counts[name] > 1 else name
            for name, options in zip(names, choices, strict=True)
        ]
    return list(map(as_text, names))


def is_marker(file: Path) -> bool:
    """Whether a file is hidden, or is one that CSU leaves beside its distances."""
    return file.name.startswith(".") or file.name.endswith("DataExists.txt")


def as_list(value: Any) -> list:
    """A value that may be one thing, several or none."""
    if isinstance(value, str | int | os.PathLike):
        return [value]
    return [] if value is None else list(value)


def _split(path: Any) -> tuple[str, Any]:
    if not isinstance(path, str) or _matches(path):
        return "", path
    name, _, file = path.partition("=")
    return (name, os.path.expanduser(file)) if name and file else ("", path)  # noqa: PTH111


def _matches(pattern: str) -> list[str]:
    # Brackets are far likelier to be in a name than to be meant as a pattern.
    found = glob.glob(pattern.replace("[", "[[]"))  # noqa: PTH207  (it may be absolute)
    return [pattern] if pattern in found else sorted(found)
