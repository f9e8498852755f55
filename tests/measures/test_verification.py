import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import roc_curve

import facestats as fs


@pytest.fixture(scope="module")
def study():
    return fs.simulate(60, 4, noise={"A": 0.8, "B": 1.3})


def mates_and_scores(matrix, subjects):
    pairs = ~np.eye(len(subjects), dtype=bool)
    return (subjects[:, None] == subjects)[pairs], -matrix[pairs]


def test_rates_match_scikit_learn(study):
    result = fs.verify(study, false_accept=0.02)
    for name, scores in study.items():
        false, true, _ = roc_curve(*mates_and_scores(scores.values(), scores.probes))
        curve = result.curves[result.curves["algorithm"] == name]
        expected = [true[false <= target].max() for target in [0.02, *curve["false_accept"]]]
        np.testing.assert_allclose([result.accept.rates["rate"][name], *curve["accept"]], expected)
        eer = np.interp(0, false + true - 1, false)
        assert result.eer.rates["rate"][name] == pytest.approx(eer)
    assert result.curves.dropna().eval("low <= accept <= high and low < high").all()
    assert result.eer.groups == result.accept.groups == [["A"], ["B"]]
    assert "resolve" not in repr(result)


def test_variances_are_near_those_of_random_halves(study):
    """Half of the people differ from the whole by about as much as the whole from the truth."""
    scores, rng, halves = study["A"], np.random.default_rng(0), []
    for _ in range(300):
        keep = (rng.permutation(60) < 30)[scores.probe_ids]
        half = mates_and_scores(scores.values()[keep][:, keep], scores.probe_ids[keep])
        false, true, _ = roc_curve(*half)
        halves.append([np.interp(0, false + true - 1, false), true[false <= 0.01].max()])
    result = fs.verify({"A": scores}, grid=[])
    found = [each.estimates["A"].variance for each in (result.eer, result.accept)]
    np.testing.assert_allclose(np.sqrt(found), np.std(halves, axis=0), rtol=0.15)


def test_sixteen_equal_matchers_seldom_differ_in_equal_error_rate():
    """Uneven counts, and an amount of noise that varies by person and by matcher."""
    rng, alarms = np.random.default_rng(0), []
    for _ in range(100):
        person = np.repeat(range(20), rng.choice([4, 4, 5, 8, 20], 20))
        faces = rng.normal(size=(20, 16))[person] + 0.5 * rng.normal(size=(len(person), 16))
        noise = rng.lognormal(-1.2, 0.4, (16, 20, 1))[:, person] * rng.normal(
            size=(16, *faces.shape)
        )
        scores = {str(k): fs.Scores.from_embeddings(faces + noise[k], person) for k in range(16)}
        alarms.append(fs.compare(scores, "eer").pairs["p"].min() < 0.05)
    assert np.mean(alarms) <= 0.07


def test_a_list_of_pairs_equals_a_matrix_with_the_rest_ignored(study):
    scores = study["A"]
    listed = np.random.default_rng(0).random(scores.shape) < 0.3
    as_list = fs.Scores(sparse.csr_array(-scores.values() * listed), scores.probes, "similarity")
    as_matrix = fs.Scores(scores.values(), scores.probes, "distance", ignore=~listed)
    pd.testing.assert_frame_equal(*(fs.verify({"A": s}).curves for s in (as_list, as_matrix)))


def test_a_target_that_is_too_fine_gets_no_interval_test_or_verdict(study):
    result = fs.verify(study, false_accept=1e-4).accept
    assert result.rates["rate"].notna().all()
    assert result.rates[["low", "high"]].isna().all(axis=None)
    assert result.pairs[["low", "high", "p"]].isna().all(axis=None)
    assert result.unadjusted_p.isna().all()
    assert result.groups == [["A", "B"]]
    assert "beyond the data" in result.verdict
    assert not {"better", "best"} & set(result.verdict.split())


def test_false_accepts_are_counted_by_their_pairs_of_people(study):
    """The band starts where brute force first finds ten pairs of people among the accepted."""
    scores = study["A"]
    row, column = np.nonzero(np.triu(scores.probe_ids[:, None] != scores.probe_ids))
    seen, needed = set(), 0
    for cell in np.argsort(scores.values()[row, column]):
        if len(seen) < 10:
            seen.add((scores.probe_ids[row[cell]], scores.probe_ids[column[cell]]))
            needed += 1
    assert needed > 11
    grid = np.array([needed - 1, needed]) / len(row)
    assert list(fs.verify({"A": scores}, grid=grid).curves["low"].notna()) == [False, True]


def with_look_alike(scores, others):
    """The first person is nearer to so many others than anybody else is to anybody."""
    first, near = scores.probe_ids == 0, np.isin(scores.probe_ids, range(1, others + 1))
    closer = np.outer(first, near) | np.outer(near, first)
    return fs.Scores(scores.values() / np.where(closer, 100, 1), scores.probes, "distance")


def test_only_the_algorithm_with_too_few_goes_untested(study):
    result = fs.compare(study | {"C": with_look_alike(study["B"], 5)}, "tar@2e-3")
    assert list(result.pairs["p"].notna()) == [True, False, False]
    assert result.pairs["p"][0] == fs.compare(study, "tar@2e-3").pairs["p"][0]
    assert "better than B. " in result.verdict
    assert "C: The target is beyond" in result.verdict


def test_whoever_is_in_most_false_accepts_is_named_with_the_cost(study):
    scores = with_look_alike(study["A"], 12)
    result = fs.compare({"A": scores}, "tar@0.01")
    distance, rivals = scores.values(), scores.probe_ids[:, None] != scores.probe_ids
    curve = fs.roc(scores).curve().query("false_accept <= 0.01")
    counts = pd.Series((rivals & (distance <= curve["threshold"].iloc[-1])).sum(axis=1))
    shares = 2 * counts.groupby(scores.probes).sum() / counts.sum()
    np.testing.assert_allclose(result.false_accepts["A"], shares)
    rest = scores.probe_ids > 0
    false, true, _ = roc_curve(*mates_and_scores(distance[rest][:, rest], scores.probes[rest]))
    assert f"s01, is in {shares['s01']:.0%} of the false accepts" in result.verdict
    assert f"would be {true[false <= 0.01].max():.1%}" in result.verdict
    influence = result.estimates["A"].influence  # their false accepts make the threshold stricter
    assert influence[0] < 2 * influence[1:].min()
    assert "One person" not in fs.compare(study, "tar@0.01").verdict


def test_people_weighted_equally_match_scikit_learn():
    rng = np.random.default_rng(0)
    subjects = np.r_[[0] * 20, np.repeat(range(1, 40), rng.integers(1, 5, 39))]
    vectors = rng.normal(size=(40, 6))[subjects] + 0.5 * rng.normal(size=(len(subjects), 6))
    scores = fs.Scores.from_embeddings(vectors, subjects, "l2")
    images = np.bincount(subjects)[subjects]
    mated, closeness = mates_and_scores(scores.values(), subjects)
    pairs = np.repeat(np.maximum(images * (images - 1), 1), len(subjects) - 1)
    false, true, _ = roc_curve(mated, closeness, sample_weight=np.where(mated, 1 / pairs, 1))
    result = fs.verify({"A": scores}, false_accept=0.05)
    eer, accept = (each.equally_weighted.rates.loc["A"] for each in (result.eer, result.accept))
    assert eer["rate"] == pytest.approx(np.interp(0, false + true - 1, false), abs=1e-4)
    assert accept["rate"] == pytest.approx(true[false <= 0.05].max())
    assert np.ptp(accept) < np.ptp(result.accept.rates.loc["A"])


def test_all_of_lfw_has_a_useful_interval(shared):
    saved = np.load(shared / "data/lfw_dlib.npz")
    scores = fs.Scores.from_embeddings(saved["embeddings"], saved["subjects"], "l2")
    result = fs.compare({"dlib": scores}, "eer")
    assert "with 58% of the weight" in result.verdict
    assert max(each.rates["high"]["dlib"] for each in (result, result.equally_weighted)) < 0.03


def test_the_look_alike_among_the_facenet_embeddings_is_named(shared):
    saved = np.load(shared / "data/lfw_facenet.npz")
    scores = fs.Scores.from_embeddings(saved["embeddings"], saved["subjects"])
    assert "p182, is in 76%" in fs.compare({"facenet": scores}, "tar@1e-4").verdict


@pytest.mark.parametrize(("mate", "eer"), [(0, 0), (1, 0.5), (2, 1), (np.nan, 1)])
def test_degenerate_matchers_keep_their_uncertainty(mate, eer):
    matrix = np.where(np.eye(20), mate, 1)
    scores = fs.Scores(matrix, None, "distance", probes=range(20), gallery=range(20))
    result = fs.verify({"A": scores, "B": scores}, false_accept=0.1)
    assert result.eer.rates["rate"]["A"] == eer
    for each in (result.eer, result.accept):
        assert each.pairs["p"][0] == 1
        assert (each.rates["high"] > each.rates["low"]).all()


@pytest.mark.parametrize("option", [{"false_accept": 0}, {"false_accept": "1%"}, {"grid": [2]}])
def test_bad_targets_are_refused(study, option):
    with pytest.raises(fs.InputError, match="false-accept"):
        fs.verify(study, **option)
