"""Genuine and impostor scores with no names: in two files, as pyeer has them, or two columns."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from facestats.readers import formats
from facestats.readers.contents import Contents, Reading
from facestats.readers.limits import errors_in
from facestats.readers.roles import plain
from facestats.readers.table import Arrays, Table, is_word

GENUINE = re.compile(r"(?i)(?<!non)(?<!non[-_])(true|genuine|gen|mated|client|pos|target)s?")
IMPOSTOR = re.compile(r"(?i)(false|impost[oe]r|imp|non[-_]?mated|neg|non[-_]?target)s?")


def paired(files: list[tuple[str, Path]]) -> tuple[list[tuple[str, Path]], list]:
    """Pair up bare columns of scores whose names differ only as ``x_true`` and ``x_false`` do."""
    others = {f.with_name(IMPOSTOR.sub("*", f.name)): f for _, f in files}
    partners = {}
    for file in (file for _, file in files if GENUINE.search(file.name) and file.is_file()):
        if other := others.get(file.with_name(GENUINE.sub("*", file.name))):
            with errors_in(file):
                source = formats.load(file)
                if len(source.top) == 1 and (isinstance(source, Table) or source.load(0).ndim == 1):
                    partners[file] = other
    kept = [(name, file) for name, file in files if file not in partners.values()]
    return kept, [partners.get(file) for _, file in kept]


def apart(path: Path, reading: Reading) -> Contents:
    """The last column of a file of mates' scores, and of its ``--impostors``."""

    def last_column(file: Path) -> np.ndarray:
        source = formats.load(file, sheet=reading.sheet)
        headed = is_word(source.top[-1]) or not source.top[0]
        return (source.headed() if headed else source).numbers([len(source.top) - 1]).ravel()

    mates = last_column(path)
    with errors_in(file := Path(reading.impostors or "")):
        return _two_kinds(mates, last_column(file))


def side_by_side(source: Table | Arrays) -> Contents | None:
    """The scores of a file that holds only two columns or arrays, ``genuine`` and ``impostor``."""
    names = [plain(name).replace("score", "") for name in source.top[:3]]
    kinds = [[k for k, x in enumerate(names) if kind.fullmatch(x)] for kind in (GENUINE, IMPOSTOR)]
    if len(names) != 2 or not all(kinds):
        return None
    columns = [source.headed().numbers(places).ravel() for places in kinds]
    if isinstance(source, Table):  # the shorter column ends in empty cells
        columns = [each[: len(each) - np.isnan(each[::-1]).argmin()] for each in columns]
    return _two_kinds(*columns)


def _two_kinds(mates: np.ndarray, others: np.ndarray) -> Contents:
    mate = np.arange(len(mates) + len(others)) < len(mates)
    return Contents(pd.DataFrame({"mate": mate, "score": np.r_[mates, others]}), [])
