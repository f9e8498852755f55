"""Which people, and which of their photographs, go to training and to testing."""

from dataclasses import dataclass

import numpy as np

from facestats.errors import InputError
from facestats.faces.source import SET3_AND_SET4, Design, Photo, Source, left_out

Albums = dict[str, list[Photo]]  # each person's photographs

MIN_TRAIN_PEOPLE = 5
MIN_TEST_PEOPLE = 10
MIN_REPLICATED = 2  # test people with three images, and so with more than one match score
MAX_TRAIN_IMAGES = 1500  # ICA's work grows about as the cube of this
MAX_TEST_IMAGES = 4000  # the 31 score matrices grow with the square of this
# Where the design leaves the images a person open, a set grows no larger than paper 1's.
TRAIN_BUDGET = 675
TEST_BUDGET = 1024
# Paper 2 follows 21 people with eight images or more. LFW has hundreds of some.
CHOSEN_PEOPLE = 21
CHOSEN_ENOUGH = 8
CHOSEN_MOST = 30


@dataclass(frozen=True)
class Split:
    """The photographs of each set, paper 2's subjects, and notes on what was left out."""

    train: Albums
    test: Albums
    pool: Albums
    chosen: list[str]
    notes: tuple[str, ...]


def split(source: Source, asked: Design, seed: int) -> Split:
    """Draw the sets. What is `asked` for must be met; the rest follows the source's design."""
    albums = _shuffled_albums(source.photos, np.random.default_rng(seed))
    train_images = asked.train_images or source.design.train_images
    test_images = asked.test_images or source.design.test_images
    design = Design(asked.train_people, asked.test_people, train_images, test_images)
    train_people, test_people = _draw_people(albums, design, source)
    train = _trim({person: albums[person] for person in train_people}, train_images, TRAIN_BUDGET)
    test = _trim({person: albums[person] for person in test_people}, test_images, TEST_BUDGET)

    # A fixed design leaves images over, which paper 2 can use.
    available = albums if source.design.test_images else test
    # Sorting is stable, so the wanted people stay first and other ties stay in random order.
    by_count = sorted(
        test, key=lambda p: (p not in source.wanted, -min(len(available[p]), CHOSEN_ENOUGH))
    )
    chosen = by_count[:CHOSEN_PEOPLE]
    pool = test | {p: available[p][: max(CHOSEN_MOST, len(test[p]))] for p in chosen}
    _check_images(train, pool)
    return Split(train, test, pool, chosen, _notes(albums, train, test, pool))


def _shuffled_albums(photos: list[Photo], rng: np.random.Generator) -> Albums:
    """People in random order, and their photographs too, so that any first few are a sample."""
    albums: Albums = {}
    for index in rng.permutation(len(photos)):
        albums.setdefault(photos[index].person, []).append(photos[index])
    return {str(person): albums[person] for person in rng.permutation(sorted(albums))}


def _draw_people(albums: Albums, design: Design, source: Source) -> tuple[list[str], list[str]]:
    train_needs, test_needs = design.train_images or 2, design.test_images or 2
    can_train = [p for p in reversed(albums) if len(albums[p]) >= train_needs]
    can_test = [p for p in albums if len(albums[p]) >= test_needs]
    train_count, test_count = _head_counts(can_train, can_test, design, source.design)

    replicated = [p for p in can_test if len(albums[p]) >= 3][:MIN_REPLICATED]
    first = [p for p in source.wanted if p in can_test] + replicated
    can_test = list(dict.fromkeys(first + can_test))
    if design.train_images:  # SET3 is the people with exactly three images
        can_train.sort(key=lambda p: len(albums[p]))
    if train_needs > test_needs:  # the set that fewer people qualify for picks first
        train = sorted(can_train, key=lambda p: p in first)[:train_count]
        test = [p for p in can_test if p not in train][:test_count]
    else:
        test = can_test[:test_count]
        train = [p for p in can_train if p not in test][:train_count]

    if len(train) < train_count or len(test) < test_count:
        raise InputError(
            f"too few people: the book needs {train_count} people with {train_needs} or more "
            f"images to train on, and another {test_count} with {test_needs} or more to test on. "
            f"Of the {len(albums)} found, {len(can_train)} have enough images to train on and "
            f"{len(can_test)} to test on. Add photographs, or lower any train_people, test_people, "
            "train_images or test_images that you set"
        )
    return train, test


def _head_counts(
    can_train: list[str], can_test: list[str], asked: Design, own: Design
) -> tuple[int, int]:
    """People to train and to test on: as asked, else as designed, else three to five."""
    total = max(len(can_train), len(can_test))
    spare = total - (asked.train_people or MIN_TRAIN_PEOPLE)
    has_set3 = own.test_people and len(can_train) - len(can_test) >= MIN_TRAIN_PEOPLE
    share = spare if has_set3 or asked.train_people else round(total * 5 / 8)
    test = min(share, spare, len(can_test), SET3_AND_SET4.test_people)
    test = asked.test_people or max(test, MIN_TEST_PEOPLE)
    train = min(total - test, len(can_train), SET3_AND_SET4.train_people)
    return asked.train_people or max(train, MIN_TRAIN_PEOPLE), test


def _trim(albums: Albums, images: int, budget: int) -> Albums:
    """Keep `images` of each person or, if that is zero, as many as the `budget` allows."""
    if not images:
        counts = np.array([len(album) for album in albums.values()])
        fitting = (cap for cap in range(budget, 3, -1) if counts.clip(max=cap).sum() <= budget)
        images = next(fitting, 3)
    return {person: album[:images] for person, album in albums.items()}


def _check_images(train: Albums, pool: Albums) -> None:
    if sum(len(album) >= 3 for album in pool.values()) < MIN_REPLICATED:
        raise InputError(
            f"paper 2's ANOVA needs at least {MIN_REPLICATED} test people with 3 or more images; "
            "add photographs, or raise test_images if you set it"
        )
    for role, albums, limit in ("train", train, MAX_TRAIN_IMAGES), ("test", pool, MAX_TEST_IMAGES):
        if (count := _count(albums)) > limit:
            raise InputError(
                f"{count:,} images to {role} on are over the limit of {limit:,}; "
                f"lower {role}_people or {role}_images"
            )


def _count(albums: Albums) -> int:
    return sum(map(len, albums.values()))


def _notes(albums: Albums, train: Albums, test: Albums, pool: Albums) -> tuple[str, ...]:
    used = train | pool
    fewest = min(map(len, (train | test).values()))
    unused = [len(album) for person, album in albums.items() if person not in used]
    short = sum(count < fewest for count in unused)
    spare = _count(albums) - sum(unused) - _count(used)
    drawn = f"the {len(train)} drawn for training and the {len(test)} drawn for testing"
    most = (
        f"{max(map(len, train.values()))} a person for training and "
        f"{max(map(len, test.values()))} for testing"
        + ("" if pool == test else f" ({CHOSEN_MOST} for paper 2's subjects)")
    )
    return (
        *left_out(short, f"with under {fewest} images", "person", "people"),
        *left_out(len(unused) - short, f"beyond {drawn}", "person", "people"),
        *left_out(spare, f"at random, to keep at most {most}", "spare image"),
    )
