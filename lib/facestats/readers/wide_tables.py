"""A table of many numbers: a matrix or embeddings, with labels above it, beside it, or neither."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.readers import grids, label_files, people
from facestats.readers.contents import Contents, Reading
from facestats.readers.fields import Fields
from facestats.readers.images import Axes, names_of
from facestats.readers.roles import DIMENSION, are_paths, counting, plain, role_of
from facestats.readers.table import NUMBER, Table, is_fraction, is_word
from facestats.scores.checks import TINY
from facestats.scores.scores import Scores

EDGE = 16  # the most columns of labels on either side of the numbers
INDEX = re.compile(r"index|unnamed\d+")
SUMMARIES = ("total", "grandtotal", "sum", "mean", "average")


def wide_fields(path: Path, table: Table, reading: Reading) -> Fields:
    """The roles of the columns. The ``numbers`` are all that is no label."""
    table = table.headed() if _has_header(table) or reading.names_any(table.top) else table
    fields, run = Fields(path, table, reading), counting(table.names or [])
    edges = [place for place in fields.free if not EDGE <= place < len(table.top) - EDGE]
    words, vectors = (table.holding(kind, edges) for kind in ("words", "vectors"))
    titled = [k for k in edges if k not in run and fields.names[k] not in table.sample[0]]
    for place, role in fields.name_roles(titled).items():
        # pandas calls the rows' labels 'index' or 'Unnamed: 0', whatever they hold.
        index = INDEX.fullmatch(plain(fields.names[place])) and (place in words or place == 1)
        # The corner of a matrix can be anything, and so can a person in its header.
        label = (role == "subject" and table.kind(place) != "fractions") or place in words
        if index or not (label or run or vectors or (role == "ignore" and place)):
            del fields.roles[place]
    named = fields.places("subject")
    fields.as_images()
    # Labels with no known name lead the numbers, perhaps after the rows' numbers.
    numbered = fields.roles.get(0) in (None, "subject") and _is_numbered(fields)
    if not named and 0 in fields.free and 0 not in run and _holds_labels(table, 0):
        end = max(run.start, 2) if table.names and numbered else run.start
        before = [place for place in titled if place < end and place in fields.free]
        fields.give("subject", {0, *(k for k in before if _holds_labels(table, k))})
    # Words among the numbers are faults in them, which reading the numbers will name.
    others = [k for k in fields.free if k not in words and not (numbered and k == 0)]
    numbers = vectors or run or others or [0]
    outer = [k for k in words if k in fields.free and not numbers[0] < k < numbers[-1]]
    matrix = table.names and fields.places("subject") and not (vectors or run)
    fields.give("ignore" if matrix else "subject", outer)
    if numbered and set(fields.places("subject")) - {0}:
        fields.roles[0] = "ignore"
    if not table.holding("vectors", fields.places("embedding")):
        fields.give("embedding" if vectors else "numbers", vectors or fields.free)
    if not fields.places("numbers", "embedding"):
        raise InputError(
            f"the file holds no scores: a cell such as {table.sample[-1][-1][:40]!r} is no number. "
            "Part plain numbers by commas, semicolons or tabs; a list of trials goes after --pairs"
        )
    return fields


def read_wide(fields: Fields, table: Table) -> Contents:
    """The numbers, with the labels that the table or ``--labels`` gives."""
    if table.holding("vectors", fields.places("embedding")):
        return grids.read_arrays(fields)
    reading, own = fields.reading, label_files.axes_in(fields)
    places = [k for k, role in sorted(fields.roles.items()) if role in ("numbers", "embedding")]
    role, values = "embedding" if fields.places("embedding") else "numbers", fields.numbers(places)
    header = [fields.names[place] for place in places] if table.names else []
    if 0 < (failed := len(values) - len(places)) <= table.empty_columns and not header:
        values = np.pad(values, [(0, 0), (0, failed)], constant_values=np.nan)
    run = counting(header)
    part = slice(run.start, run.stop) if (numbered := 2 * len(run) > len(header)) else slice(None)
    if numbered and reading.labels is not None and fields.places("subject") == [0]:
        own = [] if len(own) == 1 and _is_numbered(fields) else own
    sure = not header or role == "embedding"
    if sure or _are_dimensions(values[:, part], header[part], own, fields):
        fields.used -= set(places) - set(places[part])
        values, places, header = values[:, part], places[part], []
    if len(own) == 1:
        _check_no_summary(names_of(own[0]), header, table)
    if not header:
        return grids.labelled(fields, values, own, role, places)
    if "" in header:
        raise InputError(f"the header's column {places[header.index('')] + 1} needs a label")
    if not own:
        return grids.labelled(fields, values, [pd.DataFrame({"subject": header})], "score")
    rows = names_of(own[0]).tolist()
    header = _respelt(header, rows, reading)
    enrolled = len(header) >= 2 * len(rows) == 2 * len({*rows, *header}) > 2 * TINY
    if (enrolled or plain(fields.names[0]).startswith("gallery")) and reading.layout is None:
        text = "The rows were taken as the probes, but look like the gallery. If the matrix is "
        reading.note("layout", text + "the other way round, give --layout transposed.", True)
    return Contents(values, [own[0], pd.DataFrame({"subject": header})])


def _has_header(table: Table) -> bool:
    """Names make a header, and so do whole numbers that label the rows too, or count up."""
    (corner, *top), rows = table.top, table.sample[0][1:]
    if 2 * sum(map(is_word, top)) > len(top):
        return True
    if not corner and any(rows):  # or else the first score of all failed
        return any(map(is_word, top + rows)) or not any(map(is_fraction, top))
    if not top or any(map(is_fraction, top)):
        return False
    shared = 2 * len([label for label in rows if label in top]) > len(rows)
    numbered = table.has_fractions and 2 * len(counting(table.top)) > len(top)
    return numbered or (shared and (table.has_fractions or not NUMBER.fullmatch(corner)))


def _holds_labels(table: Table, place: int) -> bool:
    """Whether a column before the numbers names the rows."""
    cells = table.sample[place]
    if table.kind(place) == "words" or (table.names and not table.names[place]):
        return True
    if table.kind(place) == "vectors" or any(map(is_fraction, cells)):
        return False
    # Whole numbers beside fractions are labels, unless they are one failure code throughout.
    varied = len(table.labels(place).categories) > 1 and all(map(str.isalnum, cells))
    return bool(table.names and place == 0) or (table.has_fractions and varied)


def _is_numbered(fields: Fields) -> bool:
    """Whether the first column numbers the rows, as pandas or R does it."""
    labels, start = fields.peek(0), int("V1" in fields.names)
    ends = list(labels.categories[[0, -1]]) == [str(start), str(start + len(labels) - 1)]
    return ends and len(labels.categories) == len(labels)


def _are_dimensions(values: np.ndarray, header: list[str], own: Axes, fields: Fields) -> bool:
    """Whether a header names an embedding's dimensions, and not the gallery's people."""
    reading, numbered = fields.reading, len(counting(header)) == len(header)
    if len(own) != 1:
        labelled = reading.labels is not None or len(values) != len(header)
        return bool(own) or (numbered and labelled)
    rows, person = names_of(own[0]), fields.places("subject", "image", "template")[0]
    usual = all(DIMENSION.fullmatch(plain(x)) and (numbered or not x.isdigit()) for x in header)
    if not numbered:
        titled = any(role_of(fields.names[k]) == "subject" for k in fields.places("subject"))
        apart = not set(header) & set(rows) and not are_paths(pd.Index(header))
        return titled and apart and bool(usual or reading.metric)
    rows = next((guess.people[0] for guess in people.by_folder([rows])), rows)
    ours, theirs = (
        pd.Series(labels, dtype="str").str.removesuffix(".0").str.lstrip("0").str.lower()
        for labels in (rows, header)
    )
    if not ours.isin(theirs).any():
        return bool(usual or reading.metric or "image" in own[0])
    as_scores = grids.shows_mates(values, ours, theirs)
    if reading.metric and set(ours) != set(theirs) and not as_scores:
        return True
    if person == 0 and (as_scores or reading.kind or not fields.names[0]):
        return False
    # The rows of a matrix are alike within a person too, so it takes more than that to show.
    vectors = Scores.from_embeddings(values, rows, failure=np.nan, check=False)
    return as_scores < 0.6 * grids.strength(vectors)


def _check_no_summary(rows: pd.Series, header: list[str], table: Table) -> None:
    """A spreadsheet's totals would pass for one more person."""
    for label in [label for label in (rows.iloc[-1], *header[-1:]) if plain(label) in SUMMARIES]:
        if "total" in plain(label) or [*rows, *header].count(label) == 1:
            line, column = f"line {table.line(len(rows) - 1)}", f"column {len(table.columns)}"
            place = line if label == rows.iloc[-1] else column
            raise InputError(f"{place}, {label!r}, looks like a summary. Remove or rename it")


def _respelt(header: list[str], rows: list[str], reading: Reading) -> list[str]:
    """The header as the rows spell it: less pandas' endings .1 and .2, and in their letter case."""
    probes, gallery, renamed = set(rows), set(header), {}
    for label in header:
        base, _, ending = label.rpartition(".")
        if ending.isdigit() and {base, f"{base}.1"} <= gallery and label not in probes:
            renamed[label] = base
    restored = [renamed.get(label, label) for label in header]
    if renamed and sorted(restored) != sorted(rows):
        raise InputError(
            f"the header has {min(renamed)!r} beside {renamed[min(renamed)]!r}, which is how "
            "pandas renames a repeated label. If they are one person, remove such endings; if they "
            "are two, write the label without the dot"
        )
    spelling, folded = {x.casefold(): x for x in probes}, {x.casefold() for x in restored}
    unambiguous = len(spelling) == len(probes) and len(folded) == len(set(restored))
    if unambiguous and (folded == set(spelling) or not probes & gallery):
        restored = [spelling.get(label.casefold(), label) for label in restored]
    if restored != header:
        reading.note("labels", "The header was matched to the rows, but for case or .1, .2, ...")
    return restored
