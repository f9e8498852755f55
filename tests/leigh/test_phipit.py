import weakref
from collections import UserDict

import numpy as np
import pytest

import facestats as fs
import r_answers
from facestats.measures.roc import roc
from facestats.scores import sweep as blocks
from plain_statistics import LAYOUTS, awkward, plain_match_scores, plain_phi_pit


def test_agrees_with_r():
    table, answers = r_answers.load("phipit")
    found = table.groupby("algorithm")["score"].transform(fs.phi_pit)
    np.testing.assert_allclose(found, answers["phi_pit"], atol=1e-12)


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f4", "f8"])
def test_agrees_with_scipy_on_ties_signs_and_gaps(dtype):
    values = np.random.default_rng(0).normal(size=(30, 40)).round(1).astype(dtype)
    values[0, :8] = 0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 1e-40, -1e-40
    for view in (values, values.T, values[1:, ::2]):
        np.testing.assert_allclose(fs.phi_pit(view), plain_phi_pit(view.astype(float)), atol=1e-12)


def test_pit_keeps_the_precision_and_shape_of_its_input():
    assert fs.pit([2**60 + 1, 2**60]).tolist() == [0.75, 0.25]
    assert fs.pit([1 + 1e-12, 1]).tolist() == [0.75, 0.25]
    assert fs.pit(7.0) == 0.5
    assert fs.pit(np.empty((0, 3))).shape == (0, 3)
    assert np.isnan(fs.phi_pit([np.nan])).all()
    np.testing.assert_array_equal(fs.pit(np.ma.array([1, 2], mask=[1, 0])), [np.nan, 0.5])


def test_the_transform_changes_neither_cmc_nor_roc():
    example = awkward("all against all", "similarity")
    after = fs.Scores(fs.phi_pit(example.closeness), example.probes, "similarity")
    assert fs.cmc(after).equals(fs.cmc(example.scores))
    assert roc(after).curve().iloc[:, 1:].equals(roc(example.scores).curve().iloc[:, 1:])


@pytest.mark.parametrize("kind", ["distance", "similarity"])
@pytest.mark.parametrize("layout", [*LAYOUTS, "list"])
def test_match_scores_equal_ranking_the_whole_pool(layout, kind, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 150)
    example = awkward(layout, kind)
    subjects, expected = zip(*plain_match_scores(example), strict=True)
    found = fs.match_scores({"a": example.scores}).sort_values(["subject", "score"])
    assert found.columns.tolist() == ["algorithm", "subject", "score"]
    assert found["subject"].tolist() == list(subjects)
    np.testing.assert_allclose(found["score"], expected, atol=1e-12)


def test_subjects_restrict_the_rows_but_not_the_pool():
    algorithms = {name: awkward("all against all", seed=ord(name)).scores for name in "ba"}
    everyone, some = fs.match_scores(algorithms), fs.match_scores(algorithms, subjects=[3, "4"])
    assert some.equals(everyone[everyone["subject"].isin(["3", "4"])].reset_index(drop=True))
    assert some["algorithm"].unique().tolist() == ["b", "a"]


def test_pairs_that_failed_both_ways_are_counted():
    distances = np.arange(16.0).reshape(4, 4)
    distances[[0, 1, 2], [1, 0, 3]] = np.nan
    table = fs.match_scores({"a": fs.Scores(distances, list("AABB"), "distance")})
    assert table["subject"].tolist() == ["B"]
    assert table.attrs["failed"] == {"a": 1}


def test_algorithms_are_held_one_at_a_time():
    loaded = []

    class OnDemand(UserDict):
        def __getitem__(self, name):
            assert all(earlier() is None for earlier in loaded)
            scores = awkward("two sets").scores
            loaded.append(weakref.ref(scores))
            return scores

    fs.match_scores(OnDemand(a=None, b=None, c=None))
    assert len(loaded) == 3


def test_bad_input_is_refused():
    scores = awkward("all against all").scores
    for algorithms, subjects, message in [
        (scores, None, "mapping"),
        ({}, None, "mapping"),
        ({"a": np.eye(2)}, None, "expected Scores"),
        ({"a": scores}, ["3", "nobody"], "no subject 'nobody'"),
        ({"a": scores}, [], "empty"),
        ({"a": fs.Scores(np.eye(2), list("AB"), "distance")}, None, "no probe has a mate"),
    ]:
        with pytest.raises(fs.InputError, match=message):
            fs.match_scores(algorithms, subjects=subjects)
    with pytest.raises(fs.InputError, match="real numbers"):
        fs.phi_pit(["a", "b"])


def test_the_two_zeros_of_float32_tie():
    assert fs.pit(np.array([0.0, -0.0, -1, 1], np.float32)).tolist() == [0.5, 0.5, 0.125, 0.875]


@pytest.mark.parametrize("subjects", [7, 7.0, "7", [7.0], np.array([7]), {7}])
def test_subjects_are_labels_as_the_scores_take_them(subjects):
    scores = fs.Scores([[0.1, 0.9], [0.8, 0.2]], probes=[7.0, 8.0], gallery=[7.0, 8.0])
    assert fs.match_scores({"a": scores}, subjects=subjects)["subject"].tolist() == ["7"]
