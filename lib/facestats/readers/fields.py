"""The one place where a column or an array gets its role: by its name, or by the user's word."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.readers.contents import Reading
from facestats.readers.roles import NUMBERED, SIDES, is_flag, plain, role_of
from facestats.readers.table import Arrays, Table
from facestats.scores.findings import question
from facestats.words import as_text, listing

SETS = {"probe", "query", "gallery"}
VAGUE = ("label", "labels", "class", "key")


class Fields:
    """A file's columns or arrays, each known by its place. What is never read is reported.

    Attributes
    ----------
    roles, stated
        The role of each place that has one, and of those that the user gave one.
    peek
        Gives the labels at a place, some of which may be empty.
    listed
        Whether a row is a comparison.
    unordered
        Whether either side of that list could be the probe.
    independent
        Whether its two sides number their images separately.
    enrolled
        Whether its gallery's names are people's, as in Kaldi's trials.
    inverted
        The places of marks that say no for a mate.
    bob
        Whether it is in one of bob's formats.
    """

    listed = unordered = independent = enrolled = False

    def __init__(self, path: Path, source: Table | Arrays, reading: Reading) -> None:
        self.path, self.source, self.reading = path, source, reading
        self.names = source.names or [""] * len(source.top)
        self.stated = {k: role for key, role in reading.columns.items() for k in self._called(key)}
        self.roles = dict(self.stated)
        self.bob = any(plain(name).startswith("bioref") for name in self.names[:64])
        self.used: set[int] = set()
        self.inverted: list[int] = []
        self.peek = cache(source.labels)

    @property
    def sided(self) -> bool:
        """Whether the probes and the gallery each have something of their own."""
        return all(any(role.startswith(side) for role in self.roles.values()) for side in SIDES)

    @property
    def free(self) -> list[int]:
        """The places that have no role yet."""
        return [place for place in range(len(self.names)) if place not in self.roles]

    def places(self, *roles: str) -> list[int]:
        """Where these roles are. The user's word overrules the names."""
        found = sorted(place for place, role in self.roles.items() if role in roles)
        return [place for place in found if place in self.stated] or found

    def give(self, role: str, places: Iterable[int]) -> None:
        """Give these places one role."""
        self.roles |= dict.fromkeys(places, role)

    def name_roles(self, places: Iterable[int]) -> dict[int, str]:
        """Give these places the roles that their names imply, and return those."""
        known = {place: role_of(self.names[place]) for place in places}
        self.roles |= {place: role for place, role in known.items() if role}
        unknown = [k for k in known if not known[k] and len(self.names[k]) > 1]
        numbered = {k: role_of(self.names[k], NUMBERED) for k in unknown}
        numbered = {k: role for k, role in numbered.items() if role and "embedding" not in role}
        if not self.sided and len({role.partition("-")[0] for role in numbered.values()}) == 2:
            self.roles |= numbered
            self.unordered = True
        if not self.sided:  # a lone 'test_id' means something else
            self.roles = {k: r for k, r in self.roles.items() if "-" not in r or k in self.stated}
        return {place: self.roles[place] for place in known if place in self.roles}

    def as_pairs(self) -> None:
        """In a list, a column such as ``label`` or ``target`` marks the mates if its values can."""
        self.listed = True
        self.inverted += self.places("impostor")
        self.give("mate", self.inverted)
        for place, name in enumerate(self.names):
            marks, vague = self.roles.get(place) == "mate", plain(name) in VAGUE
            if marks or (vague and place not in self.stated):
                if is_flag(self.peek(place).categories):
                    self.roles[place] = "mate"
                elif self.peek(place).categories.str.lower().isin(["spoof", "attack"]).any():
                    self.roles[place] = "attack"
                elif place in self.stated:
                    raise InputError(f"{self.title(place)} must hold 1 for a mate, and else 0")
                elif marks:
                    self.roles[place] = "gallery-subject" if "target" in plain(name) else "ignore"
        if truth := [place for place in self.places("mate") if not self.may_be_decisions(place)]:
            self.give("ignore", set(self.places("mate")) - set(truth))

    def as_images(self) -> None:
        """Where a row is an image, ``y`` or ``target`` may be the person, and a column the set."""
        if not self.places("subject"):
            self.give("subject", [k for k in self.places("mate") if k not in self.stated])
        for place in self.free:
            if isinstance(self.source, Table):
                likely = self.source.sample[place][0].lower() in SETS
            else:  # an array is not loaded without a reason
                likely = plain(self.names[place]) in ("split", "subset", "partition")
            with suppress(InputError):  # it may hold no labels at all
                if likely and set(self.peek(place).categories.str.lower()) <= SETS:
                    self.roles[place] = "set"

    def may_be_decisions(self, place: int) -> bool:
        """Whether a column of marks has a name that suits a matcher's answers as well."""
        return bool(re.search("match|same", plain(self.names[place])))

    def may_be_inverted(self, place: int) -> bool:
        """Whether marks are 1 and 0, under a name that does not say which of them is a mate."""
        vague = plain(self.names[place]) in (*VAGUE, "", "y", "ytrue", "gt", "truth", "groundtruth")
        return vague and self.peek(place).categories.str.fullmatch(r"[01](\.0*)?").all()

    def labels(self, side: str, *roles: str) -> pd.DataFrame:
        """A column of labels for each of these `roles` that the `side`, which may be "", has."""
        places = {role: k for role in roles for k in self.places(side + role)[:1]}
        for role, place in places.items():
            if "" in self.peek(place).categories and role not in ("group", "attack"):
                cell = self.source.cell(int(np.argmax(self.peek(place) == "")), place)
                raise InputError(f"{cell} needs a label. Add it")
        if len({len(self.peek(place)) for place in places.values()}) > 1:
            raise InputError(f"{self.titles(places.values())} differ in length. Save them alike")
        self.used.update(places.values())
        return pd.DataFrame({role: self.peek(place) for role, place in places.items()})

    def numbers(self, places: Sequence[int]) -> np.ndarray:
        """Rows x columns of numbers."""
        self.used.update(places)
        return self.source.numbers(places)

    def title(self, place: int) -> str:
        """What a message calls a place."""
        return repr(self.names[place]) if self.names[place] else f"column {place + 1}"

    def titles(self, places: Iterable[int]) -> str:
        """What a message calls several."""
        return listing(map(self.title, places))

    def option(self, role: str | Sequence[str], *places: int) -> list[str]:
        """The words of the options that give these places one role, or one each."""
        words, roles = [], [role] * len(places) if isinstance(role, str) else role
        for place, each in zip(places, roles, strict=True):
            name = self.names[place]
            if not plain(name) or self.names.count(name) > 1:
                name = f"{self.path.name}:{place + 1}"
            words += ["--column", f"{name}={each}"]
        return words

    def which(self, doubt: str, places: Sequence[int], role: str = "") -> InputError:
        """The question of which of these places has the `role`, or else its own."""
        options = {k: self.option(role or self.roles[k], k) for k in places[:6]}
        return question(doubt, {f"it is {self.title(k)}": words for k, words in options.items()})

    def whether(self, doubt: str, case: str, role: str | list[str], *places: int) -> InputError:
        """The question of whether these places have the `role`, or are to be ignored."""
        options = {case: self.option(role, *places), "not": self.option("ignore", *places)}
        return question(doubt, options)

    def report(self) -> None:
        """Say what was read from the file, and what was not."""
        labels = [k for k in sorted(self.used) if self.roles[k] not in ("numbers", "embedding")]
        roles = self.roles | dict.fromkeys(self.inverted, "impostor")
        if read := [f"{self.title(k)} as {roles[k]}" for k in labels]:
            self.reading.note("source", f"From {as_text(self.path.name)}: {listing(read)}.")
        for text in self.source.skipped:
            self.reading.note("source", text)
        if unused := [place for place in range(len(self.names)) if place not in self.used]:
            self.reading.note("left out", f"Not used: {self.titles(unused)}.")

    def _called(self, key: str) -> list[int]:
        """The places that ``--column`` means by a name, or by ``[FILE:]NUMBER``."""
        places = [k for k, name in enumerate(self.names) if name and plain(name) == plain(key)]
        places = [place for place in places if self.names[place] == key] or places
        file, _, number = key.rpartition(":")
        ours = not file or f"/{self.path.as_posix()}".endswith("/" + file.lstrip("/"))
        if not places and ours and number.isdecimal() and 0 < int(number) <= len(self.names):
            places = [int(number) - 1]
        if places:
            self.reading.found_columns.add(key)
        return places
