"""Who is in each image? A column, a folder or the start of a name is a guess at that.

The marks of a list's mates prove a guess. Without them the likeliest is taken, and a tie is asked.
"""

import re
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from facestats.errors import InputError
from facestats.readers import images
from facestats.readers.contents import Reading
from facestats.readers.fields import Fields
from facestats.readers.images import Axes, Names, coded, names_of, with_people
from facestats.readers.roles import SIDES, are_files, are_paths, flags, names_the_person
from facestats.scores.findings import question

NOT_PEOPLE = re.compile(
    r"(train(ing)?|test|val|dev|eval|probes?|gallery|query|db|enrol+(ment)?|(fe)?male|(wo)?men"
    r"|session|video|clip|track|cam(era)?|set|day|part|fold|dvd|cd|frontal|profile)[-_ ]?\d*",
    re.IGNORECASE,
)
VOXCELEB = re.compile(r"id\d{5}")
PREFIXES = (r"-.*", r"_.*", r"-[^-]*$", r"_[^_]*$")  # what may follow the person in a file's name
UNLIKELY, POSSIBLE, SURE = range(3)


@dataclass
class Guess:
    """The `people` on each axis, their `codes`, and a `note` that tells the user how they came.

    They may be the folders at one `depth`, and come from the columns at some `places`.
    """

    people: Names
    codes: list[np.ndarray]
    note: str = ""
    trust: int = POSSIBLE
    depth: str = ""
    places: tuple[int, ...] = ()

    @property
    def count(self) -> int:
        return max(each.max() for each in self.codes) + 1

    @property
    def grouping(self) -> bytes:
        """What is equal for two guesses that differ only in what they call the people."""
        return pd.factorize(np.concatenate(self.codes))[0].tobytes()

    def adopt(self, axes: Axes, reading: Reading) -> Axes:
        """The axes with these people."""
        if self.note:
            reading.note("people", self.note)
        return with_people(axes, self.people)


def choose_column(fields: Fields) -> None:
    """Leave one ``subject`` on each side, or none if the images' paths are to show the person."""
    sides = list(SIDES) if fields.places("probe-subject") and fields.sided else [""]
    roles = [f"{side}subject" for side in sides]
    claims = list(product(*map(fields.places, roles)))
    # A 'label' or a 'name' beside paths may only count the rows, or be a class such as the sex.
    doubtful = claims and not any(_is_sure(fields, places) for places in claims)
    paths = list(product(*(fields.places(f"{side}image")[:1] for side in sides)))
    rivals = claims + paths if doubtful else claims
    if len(rivals) > 1:
        rivals = _likeliest_columns(fields, claims, rivals)
    if len(rivals) > 1:
        options = {f"it is {fields.titles(k)}": fields.option(roles, *k) for k in rivals}
        if rivals[-1] in paths:
            options.popitem()
            options["it is a folder"] = fields.option("ignore", *sorted(set().union(*claims)))
        raise question("several columns could name the person, and they disagree", options)
    for role, person in zip(roles, rivals[0] if rivals else (), strict=False):
        for place in [k for k, each in fields.roles.items() if each == role and k != person]:
            _demote(fields, place, person)


def identify(axes: Axes, reading: Reading) -> Axes:
    """The axes with a ``subject`` each. Where the labels are paths, a folder is the person."""
    names = list(map(names_of, axes))
    guesses = _likeliest(by_folder(names, reading.person_folder))
    if guesses and not reading.person_folder and not any(map(are_files, names)):
        # Labels with no suffix that come again, within an axis or on the other, are people's names.
        again = not names[0].is_unique or (names[1:] and set(names[0]) <= set(names[1]))
        guesses = [] if again else guesses
    if len(guesses) > 1:
        options = {f"it is {g.people[0].iloc[0]!r}": ["--person-folder", g.depth] for g in guesses}
        raise question(f"several folders of {names[0].iloc[0]!r} could be the person", options)
    return guesses[0].adopt(axes, reading) if guesses else with_people(axes, names)


def prove(axes: Axes, pairs: pd.DataFrame, reading: Reading, ignore: list[str]) -> Axes:
    """The axes with the people that agree with each pair's ``mate``; none if the names show none.

    `ignore` is the option that sets that column aside.
    """
    if reading.person_folder == "none":
        return []
    names, mate = list(map(names_of, axes)), pairs["mate"].to_numpy()
    stated = reading.person_folder or any(map(images.has_both, axes))

    def wrong(guess: Guess) -> np.ndarray:
        return (guess.codes[0][pairs["row"]] == guess.codes[1][pairs["column"]]) != mate

    def agrees(guess: Guess) -> bool:
        return wrong(guess).sum() in (0, len(mate))  # some lists write 0 for a mate

    guesses = by_folder(names, reading.person_folder)
    if not (guesses and reading.person_folder):
        guesses.insert(0, Guess(names, coded(names)))
    if proved := list(filter(agrees, guesses)):
        # A video's folder may agree by luck, but not a wider one.
        return min(proved, key=lambda guess: guess.count).adopt(axes, reading)
    for ending in () if stated else PREFIXES:
        people = [images.stems(x).str.replace(f".*/|{ending}", "", regex=True) for x in names]
        note = f"The person is the start of a name, as {people[0].iloc[0]}."
        if agrees(guess := Guess(people, coded(people), note)):
            return guess.adopt(axes, reading)
    # Names that say nothing are wrong about all the mates, or about all the others.
    shares = [errors[mate].mean() + errors[~mate].mean() for errors in map(wrong, guesses)]
    nearest = guesses[np.argmin(shares)]
    if not stated and min(shares) >= (0.9 if nearest.depth else 0.6):
        return []
    row, column = pairs[["row", "column"]].iloc[wrong(nearest).argmax()]
    folder = ["--person-folder", nearest.depth] if nearest.depth else []
    raise question(
        f"the names and the marks of mates disagree in {wrong(nearest).sum():,} pairs, such as "
        f"{names[0].iloc[row]!r} with {names[1].iloc[column]!r}",
        {"the names are right": ignore + folder, "the marks are": ["--person-folder", "none"]},
    )


def by_folder(names: Names, chosen: str | None = None) -> list[Guess]:
    """A guess for each folder of the paths, or for the `chosen` one. Other labels stay as given."""
    paths = {k: each.str.replace("\\", "/") for k, each in enumerate(names) if are_paths(each)}
    if not paths or chosen == "none":
        return []
    depths, guesses = pd.concat(paths.values()).str.count("/"), []
    every = [*map(str, range(1, depths.min() + 1)), *["top"] * bool(depths.min() < depths.max())]
    for depth in [chosen] if chosen else every:
        found = {k: _folders(each, depth) for k, each in paths.items()}
        if all(map(len, found.values())):
            people, k = [found.get(k, each) for k, each in enumerate(names)], min(found)
            example = "/".join(paths[k].iloc[0].split("/")[-3:])
            note = f"The person is a folder: {found[k].iloc[0]} in {example}."
            guesses.append(Guess(people, coded(people), note, _trust(people), depth))
    if not guesses:
        raise InputError(f"some paths have too few folders for --person-folder {chosen}")
    return guesses


def _folders(paths: pd.Series, depth: str) -> pd.Series:
    """The folder `depth` above each file, or the ``top`` one that varies; none if any lacks it."""
    parts = pc.split_pattern(pa.chunked_array(pa.array(paths)).combine_chunks(), "/")
    starts, ends = parts.offsets.to_numpy()[:-1], parts.offsets.to_numpy()[1:]
    places = starts + images.root(paths).count("/") if depth == "top" else ends - 1 - int(depth)
    inside = ((starts <= places) & (places < ends - 1)).all()
    return pd.Series(parts.values.take(places) if inside else [], dtype="str")


def _trust(folders: Names) -> int:
    names = pd.concat(folders).unique()
    if all(map(VOXCELEB.fullmatch, names)):
        return SURE
    return UNLIKELY if all(map(NOT_PEOPLE.fullmatch, names)) else POSSIBLE


def _likeliest(guesses: list[Guess]) -> list[Guess]:
    """The guesses that no other beats. Of those that group the images alike, the first stays."""
    merits = [(guess.count > 1, guess.trust, images.gives_mates(guess.codes)) for guess in guesses]
    best: dict[bytes, Guess] = {}
    for guess, merit in zip(guesses, merits, strict=True):
        if merit == max(merits):  # and without mates there is nothing to choose between
            best.setdefault(guess.grouping if merit[0] and merit[2] else b"", guess)
    return list(best.values())


def _likeliest_columns(fields: Fields, claims: list[tuple], rivals: list[tuple]) -> list[tuple]:
    """Which of the `rivals` may show the person: by its folders or, among `claims`, as it is."""
    guesses = []
    for places in rivals:
        columns = list(map(fields.peek, places))
        names = [pd.Series(column.categories) for column in columns]
        whole = places in claims and not are_files(names[0])
        for guess in [Guess(names, coded(names))] * whole + by_folder(names):
            sure = places in claims and guess.trust == POSSIBLE and _is_sure(fields, places)
            rows = [codes[column.codes] for codes, column in zip(guess.codes, columns, strict=True)]
            guesses.append(replace(guess, codes=rows, trust=guess.trust + sure, places=places))
    if fields.listed and len(claims[0]) == 2 and (mate := fields.places("mate")):
        marks = flags(fields.peek(mate[0]))
        guesses = [g for g in guesses if np.array_equal(np.equal(*g.codes), marks)] or guesses
    # A column that agrees with one folder says which it is. Two classes could be anything.
    columns_say = {guess.grouping for guess in guesses if not guess.depth and guess.count > 2}
    if any(guess.depth and guess.grouping in columns_say for guess in guesses):
        guesses = [guess for guess in guesses if not guess.depth or guess.grouping in columns_say]
    # OpenFace numbers its classes anew in each run, so names serve better than bare numbers.
    guesses.sort(key=lambda guess: guess.depth)
    guesses.sort(key=lambda g: not fields.names[g.places[0]] and g.people[0].str.isdigit().all())
    best = {guess.places for guess in _likeliest(guesses)}
    return [places for places in rivals if places in best] or claims[:1]


def _is_sure(fields: Fields, places: tuple) -> bool:
    return all(place in fields.stated or names_the_person(fields.names[place]) for place in places)


def _demote(fields: Fields, place: int, person: int) -> None:
    """What is not the `person` names the image, unless it only counts classes or rows."""
    image, labels = fields.roles.pop(place).replace("subject", "image"), fields.peek(place)
    names = labels.categories
    if fields.listed:  # an image comes in many rows, so it need only vary within a person
        names_images = pd.Series(labels).groupby(pd.Series(fields.peek(person))).nunique().max() > 1
        fields.roles[place] = "ignore"
    else:
        names_images = len(names) == len(labels) and not names.str.isdigit().all()
    if not fields.places(image) and (names_images or are_files(names)):
        fields.roles[place] = image
        fields.independent = fields.listed
