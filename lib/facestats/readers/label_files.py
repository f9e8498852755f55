"""Tables with a row an image, or a person: ``--labels``, ``--people``, and a file's own labels."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.readers import formats, people, text
from facestats.readers.contents import PathLike, Reading
from facestats.readers.fields import SETS, Fields
from facestats.readers.images import Axes, locate, names_of
from facestats.readers.limits import errors_in
from facestats.readers.roles import SIDES, are_files, are_paths, plain, role_of
from facestats.readers.table import Arrays, Table
from facestats.scores.checks import TINY
from facestats.scores.findings import question
from facestats.words import listing

NAMING = ("subject", "image", "template")


def read_people(path: PathLike, by: str, *, among: Iterable[str] = ()) -> pd.Series:
    """Each person's group, from a table with a row a person.

    Parameters
    ----------
    path
        The table, with a header, in any format that `read_scores` takes.
    by
        The name of the column of groups.
    among
        The people as the scores name them. The column that holds most of them is then the person.
        Otherwise it is one called ``subject`` or the like, or else the first.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("people.csv").write_text("ID;Gender\\n007;m\\n008;f\\n")
    >>> fs.read_people("people.csv", "gender").to_dict()
    {'007': 'm', '008': 'f'}
    """
    with errors_in(Path(path)):
        source = formats.load(Path(path)).headed()
        fields, known = Fields(Path(path), source, Reading()), pd.Index(list(among), dtype="str")
        chosen = [place for place in fields.free if plain(fields.names[place]) == plain(by)]
        if len(chosen) != 1 or len(fields.names) < 2:
            columns = listing(fields.names, 20)
            raise InputError(f"--by must name one column beside the person's, among {columns}")

        def fit(place: int) -> tuple:
            name, found = fields.names[place], fields.peek(place).categories.isin(known).sum()
            return found, role_of(name) == "subject", name != ""

        person = max((place for place in fields.free if place not in chosen), key=fit)
        fields.roles |= {person: "subject", chosen[0]: "group"}
        table = fields.labels("", "subject", "group").astype("str").query("group != ''")
    return table.set_index("subject")["group"].rename(by)


def axes_in(fields: Fields) -> Axes:
    """The tables of one or two sets of images; none if the file names none.

    If one list held both sets, each table's index is its images' places in that list.
    """
    people.choose_column(fields)
    sides = [side for side in (*SIDES, "") if fields.places(*(side + role for role in NAMING))]
    if sides[:1] in (["probe-"], ["gallery-"]) and sides[:2] != list(SIDES):
        raise InputError("only one of the two sets has labels. Save 'probes' and 'gallery'")
    axes = [fields.labels(side, *NAMING, "medium", "camera", "group") for side in sides[:2]]
    if len(axes) == 1 and fields.places("set"):
        axes = _two_sets(fields, axes[0])
    queries = any(plain(fields.names[k]).startswith("q") for k in fields.places("probe-subject"))
    fields.reading.reidentification |= queries
    if axes and (cameras := [k for k, role in fields.roles.items() if role.endswith("camera")]):
        _check_cameras(fields, axes, cameras)
    elif fields.reading.reidentification and len(axes) == 2:
        _check_no_cameras(fields)
    return axes


def given_axes(reading: Reading) -> Axes:
    """The tables that ``--labels`` gives."""
    labels, reading.labels_used = reading.labels, True
    if labels is None:
        raise InputError(
            "the file has no labels. Give a file with one person a line, in the order of the "
            "rows, as --labels FILE (in Python, labels=...)"
        )
    if isinstance(labels, str | os.PathLike):
        with errors_in(path := Path(labels)):
            source = formats.load(path, text.DELIMITERS[:-1], reading.sheet)
            return _axes_of(path, _with_spaces(path, source), reading)
    if isinstance(labels, pd.DataFrame):
        arrays = [(str(name), column.to_numpy) for name, column in labels.items()]
        return _axes_of(Path("labels"), Arrays(arrays), reading)
    return _axes_of(Path("labels"), Arrays([("", lambda: labels)]), reading)


def by_name(axis: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """An axis of bare names, with their people if the `labels` have them all."""
    for key in [key for key in NAMING[1:] if key in labels and "subject" in labels]:
        known = labels.drop_duplicates(["subject", key])
        places = locate(axis, pd.DataFrame({"image": known[key].array}))
        if places.min() >= 0:
            return axis.assign(image=names_of(axis), subject=known["subject"].array[places])
    return axis


def _axes_of(path: Path, source: Table | Arrays, reading: Reading) -> Axes:
    if isinstance(source, Table):
        named = set(map(role_of, source.top)) & set(NAMING) or reading.names_any(source.top)
        if named or source.top in (["", "0"], ["", "x"]):  # as pandas and R save a bare list
            source = source.headed()
        elif len(source) == 1 and not source.names:
            source = Arrays([("", source.top.copy)])
    fields = Fields(path, source, reading)
    fields.name_roles(fields.free)
    fields.as_images()
    if (not fields.sided and not fields.places(*NAMING)) or not any(fields.names):
        _unnamed(fields)
    axes = axes_in(fields)
    if not axes:
        raise InputError("no labels found. Save them as 'subjects', or 'probes' and 'gallery'")
    fields.report()
    return axes


def _with_spaces(path: Path, table: Table | Arrays) -> Table | Arrays:
    """Spaces part a file's name from its person, but never the words of a person's name."""
    if isinstance(table, Arrays) or len(table.columns) > 1 or path.suffix.lower() in formats.BINARY:
        return table
    rows = [cell.split() for cell in table.sample[0]]
    if len(rows) < 2 or len(rows[0]) < 2 or len(set(map(len, rows))) > 1:
        return table
    first, *_, last = (pd.Series(column, dtype="str") for column in zip(*rows[1:], strict=True))
    numbered = first.str.isdigit().all() and (last.str.isdigit().all() or are_paths(last))
    known = set(last.str.lower()) <= SETS or all(map(role_of, rows[0]))
    kaldi = all(row[0].startswith(row[-1]) for row in rows)  # an utterance, then its speaker
    # Names seldom pair every first word with every last, as people and their sessions do.
    words = pd.DataFrame({"first": first, "last": last.str.split("/").str[0]})
    crossed = len(words.drop_duplicates()) > 0.8 * words.nunique().prod()
    crossed &= words.nunique().min() > 1 and words.nunique().max() > TINY
    spaced = are_files(first) or numbered or kaldi or known or crossed
    return text.read_table(path, " ") if spaced else table


def _unnamed(fields: Fields) -> None:
    """Give roles to the columns of a labels file that no header explains."""
    free = fields.free
    names = [fields.peek(place).categories for place in free]
    numbers = [each.str.isdigit().all() for each in names]
    if fields.reading.pairs and numbers[1:] == [True, True] and are_files(names[0]):
        fields.roles |= zip(free, ("image", "template", "medium"), strict=True)  # as for IJB
        return
    fields.give("subject", free)
    if len(free) != 2 or fields.stated or any(map(are_files, names)):
        return
    # Where images are numbered within each person, the people come in runs, and are the more.
    codes = pd.DataFrame({place: fields.peek(place).codes for place in free})
    image, person = codes.max().sort_values().index
    if not codes.duplicated().any() and codes[image].max() < codes[person].max() < len(codes) - 1:
        fields.roles[image] = "image" if codes[person].is_monotonic_increasing else "subject"


def _two_sets(fields: Fields, axis: pd.DataFrame) -> Axes:
    sets = fields.labels("", "set")["set"].str.lower()
    probe, gallery = sets.isin(["probe", "query"]), sets == "gallery"
    ignore = {"it means something else": fields.option("ignore", *fields.places("set"))}
    if (other := ~probe & ~gallery).any():
        line = fields.source.line(row := int(np.argmax(other)))
        raise question(f"line {line}: the set is {sets[row]!r}, not 'probe' or 'gallery'", ignore)
    if len(sets) != len(axis) or probe.all() or gallery.all():
        raise question("the set column needs both probes and a gallery", ignore)
    fields.reading.reidentification |= bool((sets == "query").any())
    return [axis[probe], axis[gallery]]


def _check_cameras(fields: Fields, axes: Axes, places: list[int]) -> None:
    ignore = {"the cameras do not matter": fields.option("ignore", *places)}
    fields.reading.without_cameras = ignore
    if not all("camera" in axis for axis in axes):
        raise question("both sets need their cameras, as 'query_cam' and 'gallery_cam'", ignore)
    if len(axes) == 1 and places[0] not in fields.stated:
        case = "mates from one camera must be left out"
        raise fields.whether("the images have cameras", case, "camera", *places)
    if len({axis["camera"].cat.categories.str.isdigit().all() for axis in axes}) > 1:
        raise InputError("one set's cameras are text and the other's numbers. Save them alike")


def _check_no_cameras(fields: Fields) -> None:
    """Beside queries, a few labels under an unknown name may be cameras, which change the rates."""
    roles, places = ["camera"], fields.free[:1]
    if isinstance(arrays := fields.source, Arrays):
        roles = [side + "camera" for side in SIDES]
        places = [k for side in "qg" for k in fields.free if fields.names[k][:1].lower() == side]
        places = [place for place in places if np.squeeze(arrays.load(place)).ndim == 1]
    few = [k for k in places if 2 * len(fields.peek(k).categories) <= len(fields.peek(k))]
    if len(few) == len(roles):
        doubt = f"nothing says what is in {fields.titles(few)}"
        raise fields.whether(doubt, "that is the camera", roles, *few)
