"""Lists with a row a comparison, and who is in each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from facestats.errors import InputError
from facestats.readers import label_files, limits, people
from facestats.readers.assembly import assemble
from facestats.readers.contents import Contents, Reading
from facestats.readers.fields import Fields
from facestats.readers.images import Axes, coded, has_both, image_names, names_of, with_people
from facestats.readers.roles import KINDS, SCORES, SIDES, flags, role_of
from facestats.scores.findings import question
from facestats.scores.scores import Kind

BONA_FIDE = r"|-|0(\.0)?|no(ne)?|nan?|false|real|live|genuine|bona.?fide|(non.?)?target|impost[oe]r"
FEW_PAIRS = 30  # among so few, marks can look backwards by chance
POSITIONS = ["row", "column"]


@dataclass
class Listing:
    """A list's `pairs`, each with a ``row`` and a ``column`` in the `axes` if it has any.

    Its images' names come from the file of the `fields`, and its column ``mate`` from `marks`.
    """

    pairs: pd.DataFrame
    axes: Axes
    fields: Fields
    marks: Fields

    @classmethod
    def of(cls, fields: Fields) -> Self:
        """The labels of a list, with each side's images numbered as they first appear."""
        pairs, axes = fields.labels("", "mate", "fold", "group", "attack", "matcher"), []
        if "mate" in pairs:
            fields.enrolled = "target" in pairs["mate"].cat.categories
            pairs["mate"] = flags(pairs["mate"].array) ^ (
                fields.places("mate")[0] in fields.inverted
            )
        for side, position in zip(SIDES, POSITIONS * fields.sided, strict=False):
            templates = fields.places(f"{side}template")
            by_template = templates and (fields.bob or not fields.places(f"{side}image"))
            labels = fields.labels(side, "subject", "template" if by_template else "image")
            if labels.empty or len(pairs) not in (0, len(labels)):
                raise InputError(f"each pair needs its {side[:-1]}: see --column NAME={side[:-1]}")
            key = np.zeros(len(labels), np.int64)
            for _, column in labels.items():
                key = key * len(column.cat.categories) + column.cat.codes.to_numpy()
            pairs[position], first = _numbered(key)
            axes.append(labels.iloc[first].rename(columns={"template": "image"}))
        return cls(pairs, [axis.reset_index(drop=True) for axis in axes], fields, fields)

    def contents(self, reading: Reading) -> Contents:
        """Settle who is who, and assemble the scores."""
        pairs, fields, axes = self.pairs.copy(), self.fields, []
        if pairs.empty:
            raise InputError("no comparison is left. Check the file")
        for axis, position in zip(self.axes, POSITIONS, strict=False):  # less the unused images
            pairs[position], first = _numbered(kept := pairs[position].to_numpy())
            axes.append(axis.iloc[kept[first]].reset_index(drop=True))
        axes = _with_labels(axes, reading)
        fields.unordered &= not self.marks.enrolled
        if "mate" not in pairs and axes:
            return assemble(pairs, people.identify(axes, reading), fields, reading)
        if "mate" not in pairs:
            raise InputError(
                "these scores do not say what was compared. Give their list as --pairs FILE or, if "
                "they are all mates, the other scores as --impostors FILE"
            )
        if pairs["mate"].nunique() < 2:
            raise InputError("the list needs both mates and other pairs. Check their marks")
        ignore = self.marks.option("ignore", *self.marks.places("mate"))
        if not (named := axes and people.prove(axes, pairs, reading, ignore)):
            _check_marks(pairs, self.marks, reading)
            _check_ones_are_mates(pairs, self.marks, fields)
            named = axes and _linked(axes, pairs, self.marks, reading)
        if named:
            contents = assemble(pairs, named, fields, reading)
        else:
            contents = _anonymous(pairs, axes, reading)
        # The formats that mark their mates, from VoxCeleb's to bob.measure's, hold similarities.
        others, mates = pairs.groupby("mate")["score"].mean()
        return replace(contents, convention="similarity" if mates > others else None)


def matchers_in(fields: Fields) -> Iterator[tuple[str, Kind | None, Listing]]:
    """Each matcher's name, the direction that the file implies, and its column or its rows."""
    for place in fields.places("matcher"):  # each must have scored as many pairs
        if place not in fields.stated and len(set(np.bincount(fields.peek(place).codes))) > 1:
            del fields.roles[place]
    whole, places = Listing.of(fields), fields.places(*SCORES)
    if len(places) > 1 and places[0] not in fields.stated and role_of(fields.names[places[0]]):
        raise fields.which("several columns could be the score", places)
    scores = {place: fields.numbers([place]).ravel() for place in places}
    fields.report()
    for place, score in scores.items():
        limits.check_count("rows", len(score), limits.MAX_LIST_ROWS)
        if len(whole.pairs) not in (0, len(score)):
            raise InputError("the scores and their labels differ in length. Save one entry a pair")
        pairs, column = whole.pairs.assign(score=score), fields.names[place] or str(place + 1)
        kind = KINDS.get(fields.roles[place], "similarity" if fields.bob else None)
        parts = pairs.groupby("matcher", sort=False) if "matcher" in pairs else [("", pairs)]
        for matcher, part in parts:
            name = "/".join(filter(None, [matcher, column * (len(places) > 1)]))
            yield name, kind, replace(whole, pairs=part.drop(columns="matcher", errors="ignore"))


def without_spoofs(listing: Listing, reading: Reading) -> Listing:
    """An attack is neither a mate nor an impostor."""
    if "attack" not in (pairs := listing.pairs):
        return listing
    spoof = ~pairs["attack"].str.lower().str.fullmatch(f"({BONA_FIDE})")
    reading.left_out("Spoofs, which are neither mates nor impostors,", spoof.sum())
    return replace(listing, pairs=pairs[~spoof].drop(columns="attack"))


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each key's number, in the order of first appearance, and where each first appears."""
    codes = pd.factorize(keys)[0].astype(np.int32)
    return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def _with_labels(axes: Axes, reading: Reading) -> Axes:
    """The sides with the people that ``--labels`` gives for their names, if they need any."""
    table = isinstance(reading.labels, str | Path | pd.DataFrame) and not reading.labels_used
    if not (axes and table) or reading.layout == "hits" or any(map(has_both, axes)):
        return axes
    labels = pd.concat(label_files.given_axes(reading), ignore_index=True)
    named = [label_files.by_name(axis, labels) for axis in axes]
    reading.labels_used = any(map(has_both, named))
    return named


def _check_marks(pairs: pd.DataFrame, marks: Fields, reading: Reading) -> None:
    """Marks that no names bear out, and that one threshold would give, may be its decisions."""
    ranges = pairs.groupby("mate")["score"].agg(["min", "max"])
    gap, places = ranges["min"].max() - ranges["max"].min(), marks.places("mate")
    if not gap > 0 or not places or places[0] in marks.stated:
        return
    doubt = f"one threshold parts the pairs just as {marks.title(places[0])} does"
    # A threshold cuts through the scores, where a perfect matcher mostly leaves a clear gap.
    narrow = gap < 0.05 * (ranges["max"].max() - ranges["min"].min())
    if marks.places(*SCORES) and (narrow or marks.may_be_decisions(places[0])):
        doubt += ", so that may hold the matcher's own decisions"
        raise marks.whether(doubt, "it holds the truth", "mate", places[0])
    text = f"O{doubt[1:]}. If those are the matcher's own decisions, no figure means anything."
    reading.note("labels", text, caution=True)


def _check_ones_are_mates(pairs: pd.DataFrame, marks: Fields, scores: Fields) -> None:
    """Contrastive losses write 0 for a mate, and under a vague name nothing else would show it."""
    places = marks.places("mate")
    if not places or places[0] in marks.stated or not marks.may_be_inverted(places[0]):
        return
    others, mates = pairs.groupby("mate")["score"].mean()
    kinds = {scores.reading.kind or KINDS.get(scores.roles[k]) for k in scores.places(*SCORES)}
    backwards = kinds == {"distance" if mates > others else "similarity"}
    if len(pairs) > FEW_PAIRS and (backwards or pairs["mate"].mean() > 2 / 3):
        doubt = "the pairs that score worse" if backwards else "most pairs"
        options = {"1 is a mate": "mate", "0 is": "impostor"}
        raise question(
            f"{marks.title(places[0])} has a 1 for {doubt}",
            {case: marks.option(role, places[0]) for case, role in options.items()},
        )


def _linked(axes: Axes, pairs: pd.DataFrame, marks: Fields, reading: Reading) -> Axes:
    """People as the groups that mates link, if the list compares enough of them with each other.

    In a sparse list, one person's pairs need not be linked, and would pass for many people.
    """
    from scipy.sparse.csgraph import connected_components

    if any(map(has_both, axes)):  # the user has set these people aside
        return []
    names, mate = list(map(names_of, axes)), pairs["mate"].to_numpy()
    if _same_names(axes, pairs)[~mate].any():  # each side numbers its images by itself
        names[0] = "probe " + names[0]
    probes, gallery = ids = coded(names)
    first, second = probes[pairs["row"]], gallery[pairs["column"]]
    distinct = pd.concat(names).drop_duplicates().reset_index(drop=True)
    links = np.ones(mate.sum()), (first[mate], second[mate])
    count, person = connected_components(sparse.coo_array(links, (len(distinct),) * 2), False)
    one, other = person[first[~mate]].astype(np.int64), person[second[~mate]]
    if (one == other).any() and not marks.places("mate"):
        raise InputError(
            "the names show no people, and the --pairs cannot all be mates. Mark each with 1 or 0, "
            "or give each image's person with --labels"
        )
    compared = len(pd.unique(np.minimum(one, other) * count + np.maximum(one, other)))
    enrolled = marks.enrolled and len(set(person[gallery])) == len(gallery)
    if (one == other).any() or not (enrolled or compared >= count * (count - 1) / 8):
        return []
    reading.note("people", "A person is a set of images that the list's mates link.")
    label = distinct.groupby(person).transform("min")
    axes = [axis.assign(image=each) for axis, each in zip(axes, names, strict=True)]
    return with_people(axes, [label.take(each).reset_index(drop=True) for each in ids])


def _anonymous(pairs: pd.DataFrame, axes: Axes, reading: Reading) -> Contents:
    """The pairs less their names, and less the few that hold one name twice."""
    own = _same_names(axes, pairs) if axes else np.zeros(len(pairs), bool)
    if pairs["mate"][own].all() and own.sum() < pairs["mate"].sum():
        reading.left_out("Images compared with themselves", own.sum())
        pairs = pairs[~own]
    return Contents(pairs.drop(columns=POSITIONS, errors="ignore"), [])


def _same_names(axes: Axes, pairs: pd.DataFrame) -> np.ndarray:
    probes, gallery = coded(list(map(image_names, axes)))
    return probes[pairs["row"]] == gallery[pairs["column"]]
