import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import facestats as fs
from facestats.scores.alignment import align
from facestats.scores.cluster import portable

RNG = np.random.default_rng(0)
PEOPLE = np.repeat(list("ABCD"), 3)
NAMES = np.tile(list("123"), 4)
MATRIX = RNG.random((12, 12))
ROWS, COLUMNS = RNG.permutation(12), RNG.permutation(12)
AS_IS = np.arange(12)


def two_sets(rows=AS_IS, columns=AS_IS, matrix=MATRIX, ignore=None, **options):
    return fs.Scores(
        matrix[rows][:, columns],
        kind="distance",
        probes=PEOPLE[rows],
        gallery=PEOPLE[columns],
        probe_images=np.strings.add("p", NAMES[rows]),
        gallery_images=NAMES[columns],
        ignore=None if ignore is None else ignore[rows][:, columns],
        **options,
    )


def one_set(order=AS_IS, names=NAMES):
    images = None if names is None else names[order]
    return fs.Scores(MATRIX[order][:, order], PEOPLE[order], "distance", images=images)


def test_scores_in_order_are_returned_as_they_are():
    given = {"b": one_set(names=None), "a": one_set()}
    aligned = align(given)
    assert list(aligned) == ["b", "a"]
    assert all(aligned[name] is given[name] for name in given)
    assert align({}) == {}


@pytest.mark.parametrize("ignore", [None, MATRIX > 0.8, sparse.csr_array(MATRIX > 0.8)])
@pytest.mark.parametrize(("rows", "columns"), [(ROWS, COLUMNS), (ROWS, AS_IS), (AS_IS, COLUMNS)])
def test_two_sets_are_matched_by_name(rows, columns, ignore):
    options = {"ignore": ignore, "failure": MATRIX[2, 3], "notes": ["Kept."]}
    a, b = align({"a": two_sets(**options), "b": two_sets(rows, columns, **options)}).values()
    np.testing.assert_array_equal(a.closeness(), b.closeness())
    assert b.notes == ("Kept.",)


def test_one_set_is_matched_on_both_axes_whichever_comes_first():
    aligned = align({"bare": one_set(names=None), "a": one_set(), "b": one_set(ROWS)})
    np.testing.assert_array_equal(aligned["a"].closeness(), aligned["b"].closeness())


def test_unnamed_images_are_matched_in_order_of_appearance_and_say_so():
    interleaved = AS_IS.reshape(4, 3).T.ravel()
    aligned = align({"a": one_set(names=None), "b": one_set(interleaved, None)})
    np.testing.assert_array_equal(aligned["b"].values(), MATRIX)
    assert "in the order in which they appear" in aligned["b"].notes[0]


def test_incomplete_lists_keep_their_zeros():
    row, column = np.nonzero(MATRIX > 0.5)
    listed = sparse.csr_array(((MATRIX[row, column] - 0.5) * (row > 3), (row, column)))
    a, b = align({"a": two_sets(matrix=listed), "b": two_sets(ROWS, COLUMNS, listed)}).values()
    np.testing.assert_array_equal(a.values(), b.values())
    assert (b.values() == 0).sum() == (row <= 3).sum()


def test_embeddings_are_reordered_without_building_the_matrix():
    vectors, names, order = RNG.random((3000, 4)), np.arange(3000), RNG.permutation(3000)
    given = {
        name: fs.Scores.from_embeddings(vectors[rows], names[rows] // 3, images=names[rows])
        for name, rows in (("a", names), ("b", order))
    }
    tracemalloc.start()
    a, b = align(given).values()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 3000
    np.testing.assert_allclose(a.closeness(slice(5, 9)), b.closeness(slice(5, 9)))


@pytest.mark.parametrize("layout", "CF")
def test_a_reordered_memory_map_stays_on_disk_even_when_sent_to_a_worker(tmp_path, layout):
    matrix, people = RNG.random((200, 200)), np.arange(200)
    np.save(tmp_path / "a.npy", matrix[::-1, ::-1].copy(layout))
    mapped = fs.Scores(np.load(tmp_path / "a.npy", mmap_mode="r"), people[::-1], "distance")
    aligned = align({"a": fs.Scores(matrix, people, "distance"), "b": mapped})["b"]
    sent = pickle.dumps(portable(aligned.store))
    assert len(sent) < matrix.nbytes / 4
    np.testing.assert_array_equal(pickle.loads(sent).values(slice(None)), matrix)


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (two_sets(), two_sets(AS_IS[1:]), r"different probes: 1 only in a \(person A, image p1\)"),
        (two_sets(columns=AS_IS[:5]), two_sets(), "different gallery images: 7 only in b"),
        (one_set(), one_set(AS_IS[:-1], None), r"different images: 1 only in a \(person D\)"),
        (one_set(), one_set(names=AS_IS.astype(str)), "only in a .* and .* only in b"),
        (two_sets(), one_set(), "b scores every image against every other, but a"),
        (two_sets(), two_sets(ignore=np.eye(12, dtype=bool)), r"left out \(12 pairs\)"),
        (
            two_sets(matrix=sparse.csr_array(np.eye(12))),
            two_sets(matrix=sparse.csr_array(np.eye(12, k=1))),
            r"left out \(23 pairs\)",
        ),
    ],
)
def test_different_images_or_pairs_are_refused_with_what_differs(a, b, message):
    with pytest.raises(fs.InputError, match=message):
        align({"a": a, "b": b})


def test_cameras_for_one_matcher_alone_are_refused():
    """No mate shares its probe's camera, but one matcher's ranks would count images."""
    sides = [pd.DataFrame({"subject": PEOPLE, "camera": camera}) for camera in "12"]
    plain = fs.Scores(MATRIX, kind="distance", probes=PEOPLE, gallery=PEOPLE)
    filmed = fs.Scores(MATRIX, kind="distance", probes=sides[0], gallery=sides[1])
    assert not fs.ranks(plain).equals(fs.ranks(filmed))
    with pytest.raises(fs.InputError, match="only filmed names cameras"):
        align({"plain": plain, "filmed": filmed})
