"""`Scores` looks for failure codes, copies and self-comparisons, and lets sound scores pass."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import facestats as fs
from facestats.scores.checks import closest_rivals
from plain_statistics import LAYOUTS, awkward

PEOPLE = np.arange(60) // 3
RNG = np.random.default_rng(0)
VECTORS = RNG.normal(RNG.normal(size=(20, 12))[PEOPLE], 0.9)
CLEAN = fs.Scores.from_embeddings(VECTORS, PEOPLE, "l2")
PROBE = np.arange(60) % 3 > 0
SIDES = {"probes": PEOPLE[PROBE], "gallery": PEOPLE[~PROBE]}


@pytest.mark.parametrize("code", [0, -1, -999, -np.inf])
@pytest.mark.parametrize("cells", [np.s_[:, 3], np.s_[5], np.s_[::7, 11]])
def test_a_code_that_would_win_must_be_declared(code, cells):
    matrix, blank = (CLEAN.values()[PROBE][:, ~PROBE] for _ in range(2))
    matrix[cells], blank[cells] = code, np.nan
    with pytest.raises(fs.InputError, match=f"failure={code}"):
        fs.Scores(matrix, **SIDES)
    assert fs.cmc(fs.Scores(matrix, failure=code, **SIDES)).equals(
        fs.cmc(fs.Scores(blank, **SIDES))
    )
    assert not fs.census(fs.Scores(matrix, failure=np.nan, **SIDES)).failed


@pytest.mark.parametrize("store", ["matrix", "embeddings"])
def test_a_copy_counts_once(store):
    rows = np.r_[:60, 4:19]
    scores = fs.Scores.from_embeddings(VECTORS[rows], PEOPLE[rows], "l2")
    if store == "matrix":
        scores = fs.Scores(CLEAN.values()[rows][:, rows], PEOPLE[rows])
    assert scores.shape == (60, 60) and fs.cmc(scores).equals(fs.cmc(CLEAN))
    assert [finding.topic for finding in scores.findings] == ["copies"]


def test_a_copy_that_one_matcher_shows_is_a_copy_for_all():
    rows = np.r_[:60, 0]
    noisy = VECTORS[rows] + RNG.normal(0, 0.1, (61, 12))
    both = {"a": VECTORS[rows], "b": noisy}
    swept = fs.sweep({k: fs.Scores.from_embeddings(v, PEOPLE[rows]) for k, v in both.items()})
    assert swept["a"].shape == swept["b"].shape == (60, 60)


def test_probes_that_are_in_the_gallery():
    sides = {"probes": PEOPLE[PROBE], "gallery": PEOPLE}
    with pytest.raises(fs.InputError, match="compared with themselves"):
        fs.Scores(CLEAN.values()[PROBE], **sides)
    scores = fs.Scores(CLEAN.values()[PROBE], layout="all", **sides)
    assert fs.cmc(scores).equals(fs.cmc(fs.Scores(CLEAN.values()[PROBE][:, ~PROBE], **SIDES)))


def test_self_comparisons_in_a_list_that_names_no_one():
    pairs = {"mate": (PEOPLE[:, None] == PEOPLE).ravel(), "score": CLEAN.values().ravel()}
    with pytest.raises(fs.InputError, match="compared with themselves"):
        fs.Scores.from_pairs(pd.DataFrame(pairs))
    scores = fs.Scores.from_pairs(pd.DataFrame(pairs), layout="all")
    assert fs.roc(scores).eer == pytest.approx(fs.roc(CLEAN).eer)


@pytest.mark.parametrize("mate", [[1, 0, np.nan], ["yes", "no", "no"], [True, False, None]])
def test_a_pair_is_never_taken_for_a_mate_for_want_of_a_number(mate):
    with pytest.raises(fs.InputError, match="mate must be 1 or 0"):
        fs.Scores.from_pairs(pd.DataFrame({"mate": mate, "score": [0.1, 0.8, 0.9]}))


def test_a_pair_without_a_row():
    pairs = pd.DataFrame({"row": pd.array([0, None]), "column": [1, 2], "score": [0.1, 0.8]})
    with pytest.raises(fs.InputError, match="row must be a position"):
        fs.Scores.from_pairs(pairs, subjects=list("aab"))


def test_a_sparse_matrix_that_repeats_a_pair():
    twice = sparse.coo_array(([0.1, 0.2, 0.9], ([0, 0, 0], [0, 0, 1])))
    with pytest.raises(fs.InputError, match="twice"):
        fs.Scores(twice, probes=["a"], gallery=["a", "b"])


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x,
        lambda x: x.round(1),
        lambda x: (100 * x).round().clip(0, 100),
        lambda x: (1000 * x).astype(int),
        lambda x: x.clip(0),
        lambda x: 1 / (1 + np.exp(-60 * (x - 0.4))).astype(np.float32),
        lambda x: np.exp(8 * x).round(),
        lambda x: 1.0 * (x > 0.4),
    ],
)
def test_sound_scores_of_any_shape_pass(form):
    for seed in range(12):
        rng, people = np.random.default_rng(seed), np.arange(12 * (1 + seed)) // 3
        vectors = rng.normal(rng.normal(size=(people[-1] + 1, 32))[people], rng.uniform(0.3, 1.3))
        matrix = form(fs.Scores.from_embeddings(vectors, people).values())
        probe = np.arange(len(people)) % 3 > 0
        sides = {"probes": people[probe], "gallery": people[~probe], "kind": "similarity"}
        assert fs.Scores(matrix, people, "similarity").shape == matrix.shape
        assert not fs.Scores(matrix[probe][:, ~probe], **sides).with_copies


@pytest.mark.parametrize("failures", [True, False])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("kind", ["distance", "similarity"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_checks_see_every_rival(layout, kind, order, failures):
    example = awkward(layout, kind)
    scores, closeness = example.scores, example.closeness
    if not failures:
        closeness = np.random.default_rng(0).normal(size=closeness.shape)
    scores.store.array = np.array(scores.turn(closeness), order=order)
    rivals = np.where(example.counted & ~example.same, closeness, np.nan)
    np.testing.assert_array_equal(closest_rivals(scores), np.fmax.reduce(rivals, 1))
