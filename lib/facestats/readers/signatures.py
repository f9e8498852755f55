"""Is a table a list of comparisons? Its header says so, or else a known format's signature."""

import re
from pathlib import Path

import numpy as np

from facestats.errors import InputError
from facestats.readers import roles, text
from facestats.readers.contents import Reading
from facestats.readers.fields import Fields
from facestats.readers.roles import DIMENSION, NUMBERED, SCORES, is_flag, plain, role_of
from facestats.readers.table import Arrays, Table, is_word, mostly
from facestats.scores.findings import question

MOST_COLUMNS = 64
TRUTH = "(?i)genuine|target|mated"
SIGNATURES = {  # what a list with no header has beside its scores and its 1s and 0s
    2: ("gallery-subject", "probe-subject"),
    3: ("gallery-subject", "probe-subject", "probe-image"),  # bob's four columns
    4: ("gallery-subject", "gallery-image", "probe-subject", "probe-image"),  # and its five
}


def list_fields(
    path: Path, table: Table | Arrays, reading: Reading, scored: bool = True
) -> Fields | None:
    """The roles in a table with a row a comparison, or None if it is no such table."""
    if len(table.top) > MOST_COLUMNS:
        return None
    if isinstance(table, Arrays):
        fields = Fields(path, table, reading)
        fields.name_roles(fields.free)
        fields.as_pairs()
        return fields
    table = table.headed() if _has_header(table, reading) else table
    fields, sample = Fields(path, table, reading), table.sample
    labels_columns = set(table.top[1:]) & set(sample[0]) - {""}
    if (labels_columns if table.names else len(sample) > 5) or fields.places("embedding"):
        return None
    fractions = [k for k in table.holding("fractions", fields.free) if not is_flag(sample[k])]
    run = [place for place in roles.counting(fields.names) if table.kind(place) != "words"]
    numbers = [k for k in [*fractions, *run] if role_of(fields.names[k]) not in (*SCORES, "ignore")]
    fields.name_roles(place for place in fields.free if place not in numbers)
    fields.as_pairs()
    named = bool(table.names and (fields.sided or fields.places("mate", *SCORES)))
    dimensions = run and (DIMENSION.fullmatch(plain(fields.names[run[0]])) or not named)
    if not fields.sided and (dimensions or table.holding("vectors", range(len(sample)))):
        return None
    fractions = [place for place in fractions if place in fields.free]
    if not scored:
        fields.give("ignore", fractions)
    elif not fields.places(*SCORES):
        fields.give("score", fractions or _whole_scores(fields, table, named))
        if not named and len(fields.places("score")) != 1:
            return None
    if not fields.sided and not _by_signature(fields, table):
        return None
    if scored and not fields.places(*SCORES):
        raise InputError("the list holds no scores. Give it as --pairs, beside a file that does")
    return fields


def lfw_pairs(content: str) -> Table | None:
    """LFW's ``pairs.txt``: the folds and their size, then ``name i j`` or ``name i name j``."""
    if not re.match(r"\s*\d+([ \t]+\d+)?\s*\n\S*[^\d\s]\S*[ \t]+\d+[ \t]+\d+\s*\n", content):
        return None
    (_, first), *lines = text.numbered_lines(content)
    folds, size = map(int, ["1", *first.split()][-2:])
    if len(lines) != 2 * folds * size:
        raise InputError(f"line 1 promises {2 * folds * size:,} pairs, but {len(lines):,} follow")
    rows = ["gallery_image\tprobe_image\tmate\tfold\n"]
    for place, (number, line) in enumerate(lines):
        if not (match := re.fullmatch(r"\s*(\S+)\s+(\d+)\s+(?:(\S+)\s+)?(\d+)\s*", line)):
            raise InputError(f"line {number} is neither 'name i j' nor 'name i name j'. Mend it")
        images = (match[1], match[2]), (match[3] or match[1], match[4])
        paths = "\t".join(f"{name}/{name}_{int(k):04}.jpg" for name, k in images)
        rows.append(f"{paths}\t{int(not match[3])}\t{place // (2 * size) + 1}\n")
    return text.parse(lambda: "".join(rows)).headed()


def _has_header(table: Table, reading: Reading) -> bool:
    """Words above numbers make a header, and so do known names."""
    if table.names or reading.names_any(table.top):
        return True
    if not all(is_word(cell) or not cell for cell in table.top):
        return False
    numbers = any(top and not mostly(is_word, below or [top]) for top, *below in table.sample)
    return numbers or all(role_of(cell) or role_of(cell, NUMBERED) for cell in table.top)


def _whole_scores(fields: Fields, table: Table, named: bool) -> list[int]:
    """The last column of whole numbers, if the others show that this is no grid of them."""
    numeric = [place for place in fields.free if table.kind(place) != "words"]
    words = [place for place in fields.free if place not in numeric]
    if not (named or any(words) or (len(numeric) == len(table.columns) < 3)):
        return []
    marked = len(numeric) == 2 and len(words) != 1 and is_flag(fields.peek(numeric[1]).categories)
    return numeric[:1] if marked else numeric[-1:]


def _by_signature(fields: Fields, table: Table) -> bool:
    """Give roles to the other columns by their number. False if they cannot be a list's."""
    either = [] if not table.names else [*fields.places("subject"), *fields.places("image")]
    free = sorted(k for k in [*fields.free, *either] if fields.names[k] or not table.names)
    if not fields.places("mate") and (table.names or len(free) in (1, 3)):
        for place in [place for place in free if _marks_mates(fields, place)][-1:]:
            # Yes and no may be the matcher's decisions, but no matcher answers 'genuine'.
            if table.names and not fields.peek(place).categories.str.fullmatch(TRUTH).any():
                doubt = f"{fields.title(place)} holds only two values"
                raise fields.whether(doubt, "it says which pairs are mates", "mate", place)
            fields.roles[place] = "mate"
            free.remove(place)
    if table.names and fields.places("mate"):
        free = [place for place in free if roles.are_files(fields.peek(place).categories)]
    missing = [role for role in SIGNATURES[2] if not fields.places(role)]
    if len(free) == len(missing):
        fields.roles |= dict(zip(free, missing, strict=True))
        fields.unordered = len(free) == 2
    elif len(free) in SIGNATURES and not table.names and _is_bob(fields, free):
        fields.roles |= dict(zip(free, SIGNATURES[len(free)], strict=True))
        fields.bob = True
    elif len(free) > 1 and not fields.places("mate"):
        options = {"they are the first two": fields.option(["probe", "gallery"], *free[:2])}
        raise question("nothing says which columns are the probe and the gallery", options)
    return fields.sided or bool(fields.places("mate")) or not free


def _is_bob(fields: Fields, free: list[int]) -> bool:
    """The score comes last. Of five columns the third is a person, unless it looks like marks."""
    marks = len(free) == 4 and _marks_mates(fields, 2) and len(fields.peek(0).categories) > 2
    return fields.places("score") == [len(free)] and not marks


def _marks_mates(fields: Fields, place: int) -> bool:
    marks = fields.peek(place)
    if len(marks.categories) != 2 or not is_flag(marks.categories):
        return False
    if len(fields.names) != 4 or fields.places("score") != [3]:
        return True
    # In bob's four columns, two equal names with a 0 and with a 1 show that these are only labels.
    first, second = (np.asarray(fields.peek(k)[:10_000]) for k in (0, 1))
    return len(set(marks[:10_000][first == second])) < 2
