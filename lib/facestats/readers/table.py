"""What a file of any format holds, a table or named arrays, as labels and as numbers."""

import copy
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from facestats.errors import InputError
from facestats.readers.limits import check_memory, unless_damaged
from facestats.scores.labels import as_text

SAMPLE_ROWS = 40
CELLS_AT_ONCE = 2**22
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none")
NUMBER = re.compile(r"[-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
WHOLE = re.compile(r"[-+−]?\d+([.,]0)?")
VECTOR = re.compile(rf"\[\s*({NUMBER.pattern}|nan|none)?([,\s\]]|$)", re.IGNORECASE)
Loaders = Sequence[tuple[str, Callable[[], Any]]]  # each array's name, and what loads it


def is_word(cell: str) -> bool:
    """Whether a cell can only be a label: neither a number nor a sign of a missing one."""
    return not NUMBER.fullmatch(cell) and cell.lower() not in MISSING


def is_fraction(cell: str) -> bool:
    """Whether a cell is a number that no one would use as a label."""
    return bool(NUMBER.fullmatch(cell)) and not WHOLE.fullmatch(cell)


def mostly(test: Callable[[str], bool], cells: Sequence[str]) -> bool:
    """Whether more than half of the cells that are not missing pass the `test`."""
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    return 2 * sum(map(test, filled)) > len(filled)


def tidy(label: str) -> str:
    """A label less the spaces around it. Accents get one spelling, since systems differ."""
    return unicodedata.normalize("NFC", label.strip())


def as_labels(values: Any, name: str) -> pd.Categorical:
    """A row, column or list of labels as tidy text. Each distinct label is handled once."""
    if not isinstance(values, pa.ChunkedArray):
        values = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
        if values.size != max(values.shape, default=0) or not values.size:
            raise InputError(f"{name} has shape {values.shape}. Save a list, one label an image")
        whole = values.dtype.kind in "iu" and values.dtype.isnative  # pyarrow spells these fastest
        values = pa.array(values.ravel() if whole else as_text(values.ravel(), name))
        values = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
    coded = values.cast(pa.large_string()).fill_null("").combine_chunks().dictionary_encode()
    distinct = pc.utf8_trim_whitespace(coded.dictionary)
    if not pc.all(pc.string_is_ascii(distinct)).as_py():
        distinct = pa.array(map(tidy, distinct.to_pylist()), pa.large_string())
    codes, names = pd.factorize(pd.array(distinct, dtype="str"))
    return pd.Categorical.from_codes(codes[coded.indices], names, validate=False)


class Arrays:
    """A file's arrays by their `names`, each loaded only when it is asked for."""

    skipped = ()

    def __init__(self, loaders: Loaders, kind: str = "") -> None:
        self.names = self.top = [name for name, _ in loaders]
        self.load = cache(unless_damaged(kind)(lambda place: loaders[place][1]()))

    def line(self, row: int) -> int:
        return row + 1

    def cell(self, row: int, place: int) -> str:
        return f"entry {row + 1} of {self.names[place] or 'labels'!r}"

    def headed(self) -> "Arrays":
        return self

    def labels(self, place: int) -> pd.Categorical:
        """One array as text."""
        return as_labels(self.load(place), repr(self.names[place] or "labels"))

    def numbers(self, places: Sequence[int]) -> np.ndarray:
        """One array as rows x columns."""
        values = self.load(places[0])
        if values.ndim not in (1, 2) or values.dtype.kind not in "biuf" or not values.size:
            raise InputError(
                f"{self.names[places[0]] or 'the array'} has shape {values.shape} and type "
                f"{values.dtype}. Save a two-dimensional array of numbers, one image a row"
            )
        return values[:, None] if values.ndim == 1 else values


class Table:
    """Columns of cells, with their `names` if there is a header, and a `sample` of each as text."""

    def __init__(
        self,
        columns: list[pa.ChunkedArray],
        names: list[str] | None = None,
        lines: Callable[[], Iterator[int]] | None = None,
        delimiter: str = "",
    ) -> None:
        self.columns, self.names = columns, names
        self.lines = lines or (lambda: iter(range(1, len(self) + 1)))  # found only when asked for
        self.delimiter = delimiter
        self.skipped: list[str] = []  # what the file holds beside the table
        self.sample = [
            ["" if cell is None else str(cell).strip() for cell in each[:SAMPLE_ROWS].to_pylist()]
            for each in columns
        ]
        self.empty_columns = 0
        while names is None and self._is_empty(-1):
            del self.columns[-1], self.sample[-1]
            self.empty_columns += 1
        while names is None and self._is_empty(0) and any(is_word(each[0]) for each in self.sample):
            del self.columns[0], self.sample[0]

    def __len__(self) -> int:
        return len(self.columns[0])

    @property
    def top(self) -> list[str]:
        """The header, or else the first row."""
        return self.names or [cells[0] for cells in self.sample]

    @cached_property
    def has_fractions(self) -> bool:
        return any(is_fraction(cell) for cells in self.sample for cell in cells)

    def kind(self, place: int) -> str:
        """What a column mostly holds: vectors, words, fractions or whole numbers."""
        cells = self.sample[place]
        if any(map(VECTOR.match, cells[:9])):
            return "vectors"
        if mostly(is_word, cells):
            return "words"
        return "fractions" if mostly(is_fraction, cells) else "whole numbers"

    def holding(self, kind: str, places: Iterable[int]) -> list[int]:
        """Those of the `places` that are of this `kind`."""
        return [place for place in places if self.kind(place) == kind]

    def line(self, row: int) -> int:
        """The line of the file that holds a row."""
        return next(islice(self.lines(), row, None))

    def cell(self, row: int, place: int) -> str:
        """What a message calls a cell."""
        return f"line {self.line(row)}, column {place + 1}"

    def headed(self) -> "Table":
        """The table with its first row for the names of the columns, unless they have names."""
        if self.names:
            return self
        if len(self) == 1:
            raise InputError(f"there is nothing below line {self.line(0)}. Is the file cut off?")
        table = copy.copy(self)
        table.names, table.lines = list(map(tidy, self.top)), lambda: islice(self.lines(), 1, None)
        table.columns = [each[1:] for each in self.columns]
        table.sample = [each[1:] for each in self.sample]
        return table

    def labels(self, place: int) -> pd.Categorical:
        """One column as text."""
        if pa.types.is_nested(self.columns[place].type):
            raise InputError(f"column {place + 1} has several fields. Give one label a row")
        return as_labels(self.columns[place], "")

    def numbers(self, places: Sequence[int]) -> np.ndarray:
        """Rows x these columns, read exactly. An empty cell, ``NA`` and the like are NaN."""
        if self.kind(places[0]) == "vectors":
            return self._vectors(places[0])
        check_memory("the table", (len(self), len(places)))
        single = all(self.columns[place].type == pa.float32() for place in places)
        values = np.empty((len(self), len(places)), np.float32 if single else float)
        comma, step = self._has_decimal_commas(places), max(1, CELLS_AT_ONCE // len(self))
        for start in range(0, len(places), step):
            part = places[start : start + step]
            values[:, start : start + step] = self._parsed(part, comma).reshape(len(part), -1).T
        return values

    def _is_empty(self, place: int) -> bool:
        return not any(self.sample[place]) and len(self.labels(place).categories) == 1

    def _parsed(self, places: Sequence[int], comma: bool) -> np.ndarray:
        columns = [self.columns[place] for place in places]
        kind = columns[0].type if len({each.type for each in columns}) == 1 else pa.string()
        columns = [each if each.type == kind else each.cast(kind) for each in columns]
        cells = pa.chunked_array([chunk for each in columns for chunk in each.chunks])
        if not comma and (values := _floats(cells)) is not None:
            return values
        text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.cast(pa.string())))
        text = pc.if_else(pc.is_in(text, pa.array(MISSING)), "nan", text)
        for old, new in [("−", "-"), *[(".", "?"), (",", ".")] * comma]:
            text = pc.replace_substring(text, old, new)
        if (values := _floats(text)) is not None:
            return values
        number = f"^(nan|{NUMBER.pattern.replace(',', '')})$"
        bad = pc.index(pc.match_substring_regex(text, number), False)
        column, row = divmod(bad.as_py(), len(self))
        raise InputError(
            f"{self.cell(row, places[column])}: "
            f"{str(cells[bad.as_py()]).strip()[:40]!r} is not a number with a decimal "
            f"{'comma' if comma else 'point'}. Correct it, or write nan for a failed comparison"
        )

    def _vectors(self, place: int) -> np.ndarray:
        cells = self.columns[place].combine_chunks()
        if not pa.types.is_nested(cells.type):
            text = pc.utf8_trim(cells, "[] ")
            cells = pc.split_pattern_regex(pc.if_else(pc.equal(text, ""), None, text), r"[,\s]+")
        lengths, flat = pc.list_value_length(cells).fill_null(0).to_numpy(), cells.flatten()
        if len(set(lengths) - {0}) != 1 or (numbers := _floats(flat)) is None:
            raise InputError(f"column {place + 1} must hold vectors of numbers, all of one length")
        single = flat.type == pa.float32()
        vectors = np.full((len(self), lengths.max()), np.nan, np.float32 if single else float)
        vectors[lengths > 0] = numbers.reshape(-1, lengths.max())
        return vectors

    def _has_decimal_commas(self, places: Sequence[int]) -> bool:
        cells = [cell for place in places for cell in self.sample[place]]
        commas = [cell for cell in cells if "," in cell and NUMBER.fullmatch(cell)]
        if not commas or len(commas) < sum("." in cell for cell in cells):
            return False
        thousands = all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas)
        if thousands and (self.delimiter != ";" or any(re.fullmatch(r"-?\d{3}", c) for c in cells)):
            raise InputError(
                f"the comma in {commas[0]!r} may mark thousands or decimals. "
                "Save the numbers with a decimal point and no thousands separator"
            )
        return True


def _floats(cells: Any) -> np.ndarray | None:
    try:
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
