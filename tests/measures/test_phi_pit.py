import numpy as np
import pytest
from scipy import stats

import facestats as fs
from facestats.measures import phi_pit


def awkward(kind):
    """Asymmetric, with ties, failures and unequal counts."""
    rng = np.random.default_rng(0)
    scores = fs.simulate(14, 3, noise={"A": 1}, unequal=True)["A"]
    matrix = np.round(scores.values() + rng.normal(0, 0.3, scores.shape), 1)
    matrix[rng.random(scores.shape) < 0.05] = np.nan
    return fs.Scores(matrix if kind == "distance" else -matrix, scores.probes, kind)


@pytest.mark.parametrize("kind", ["distance", "similarity"])
@pytest.mark.parametrize("chosen", [14, 10])
def test_it_is_the_jackknife_of_the_mean_match_score(kind, chosen):
    scores = awkward(kind)
    subjects = list(scores.people[:chosen])

    def without(person):
        keep = scores.probes != person
        rest = fs.Scores(scores.values()[keep][:, keep], scores.probes[keep], kind)
        table = fs.match_scores({"A": rest, "B": rest}, subjects=set(subjects) - {person})
        return table.query("algorithm == 'A'")["score"]

    whole, rest = without(""), [without(person) for person in scores.people]
    means = np.array([each.mean() for each in rest])
    shifts = np.concatenate([np.mean(m) - m for m in np.split(means, [chosen]) if len(m)])
    expected = shifts * np.sqrt([len(each) / len(whole) for each in rest])
    result = fs.rank_phi_pit({"A": scores}, subjects=subjects)
    assert result.rates.loc["A", "rate"] == pytest.approx(whole.mean())
    np.testing.assert_allclose(result.estimates["A"].influence, expected, atol=1e-12)
    assert result.sample_size == chosen


def test_a_monotone_transform_cannot_be_told_apart():
    study = fs.simulate(20, 4, noise={"A": 0.7, "C": 1.5})
    study["B"] = fs.Scores(
        -(study["A"].values().astype(float) ** 3), study["A"].probes, "similarity"
    )
    result = fs.rank_phi_pit(study)
    assert result.groups == [["A", "B"], ["C"]]
    assert result.pairs.set_index(["a", "b"]).loc[("A", "B"), "p"] == 1


def test_failed_matches_are_reported():
    scores = fs.simulate(12, 2, noise={"A": 1})["A"]
    matrix = scores.values().copy()
    matrix[0, 1] = matrix[1, 0] = np.nan
    result = fs.rank_phi_pit({"A": scores, "B": fs.Scores(matrix, scores.probes, "distance")})
    assert result.verdict.endswith("counts as the lowest possible score.")
    assert "failed" not in fs.rank_phi_pit({"A": scores}).verdict


def test_subjects_are_checked():
    study = fs.simulate(12, 2, noise={"A": 1})
    assert "too few" in fs.rank_phi_pit(study, subjects="s01").verdict
    with pytest.raises(fs.InputError, match="nobody"):
        fs.rank_phi_pit(study, subjects=["nobody"])


def test_rounded_scores_keep_the_mean_and_nearly_the_influence(monkeypatch):
    study = fs.simulate(30, 10, noise={"A": 0.8}, tails="heavy")
    monkeypatch.setattr(phi_pit, "TABLE_CELLS", 10**9)
    exact = fs.rank_phi_pit(study).estimates["A"]
    monkeypatch.setattr(phi_pit, "TABLE_CELLS", 1)
    rounded = fs.rank_phi_pit(study).estimates["A"]
    assert rounded.value == exact.value
    assert 0 < np.square(rounded.influence - exact.influence).sum() < 1e-3 * exact.variance


@pytest.mark.parametrize("share", [0.02, 0.5])
def test_failing_on_the_hard_mates_never_pays(share):
    study = fs.simulate(20, 4, rates={"whole": 0.6, "other": 0.7})
    values, mates = study["whole"].values().copy(), study["whole"].mates()
    hard = values[mates] > np.quantile(values[mates], 1 - share)
    values[mates] = np.where(hard, np.nan, values[mates])
    study["shy"] = fs.Scores(values, study["whole"].probes, "distance")
    for means in (fs.rank_phi_pit(study).rates["rate"], fs.snk(fs.match_scores(study)).means):
        assert means["shy"] < means["whole"]
    assert fs.rank_phi_pit({"shy": study["shy"]}).rates["rate"].item() == pytest.approx(
        means["shy"]
    )


def test_uneven_counts_are_named_as_part_of_what_the_interval_is_for():
    scores = fs.simulate(20, 10, noise={"A": 1})["A"]
    uneven = scores.reordered(np.flatnonzero((np.arange(200) < 20) | (np.arange(200) % 10 < 2)))
    assert "these same numbers of images" in fs.rank_phi_pit({"A": uneven}).verdict
    assert "numbers of images" not in fs.rank_phi_pit({"A": scores}).verdict


def test_people_weighted_equally_have_equal_parts_in_the_pool_too():
    rng = np.random.default_rng(0)
    subjects = np.r_[[0] * 12, np.repeat(range(1, 16), rng.integers(2, 5, 15))]
    vectors = rng.normal(size=(16, 4))[subjects] + 0.6 * rng.normal(size=(len(subjects), 4))
    distance = np.linalg.norm(vectors[:, None] - vectors, axis=2).round(1)

    def without(person):
        who, kept = subjects[subjects != person], np.ix_(*[subjects != person] * 2)
        others = ~np.eye(len(who), dtype=bool)
        rivals = distance[kept][who[:, None] != who]
        mates = [distance[kept][others & np.outer(who == k, who == k)] for k in np.unique(who)]

        def behind(score, pool):
            return np.mean((pool > score) + (pool == score) / 2)

        def normal(score):
            of_mates = np.mean([behind(score, own) for own in mates])
            return stats.norm.ppf(of_mates / 16 + behind(score, rivals) * 15 / 16)

        return np.mean([np.mean([normal(score) for score in own]) for own in mates])

    result = fs.rank_phi_pit({"A": fs.Scores(distance, subjects, "distance")}).equally_weighted
    estimate = result.estimates["A"]
    assert estimate.value == pytest.approx(without(None))
    means = np.array([without(int(person)) for person in estimate.people])
    np.testing.assert_allclose(estimate.influence, (means.mean() - means) * np.sqrt(15 / 16))


def test_the_interval_allows_for_people_who_always_fail():
    """One in a hundred is seen to fail, where four in a hundred do."""
    sound = fs.simulate(100, 4, noise={"A": 0.45})["A"]

    def failing(people):
        distances, (row, column) = sound.values().copy(), sound.mates()
        fails = sound.probe_ids[row] < people
        distances[row[fails], column[fails]] = distances.max()
        return fs.rank_phi_pit({"A": fs.Scores(distances, sound.probes, "distance")}).rates.loc["A"]

    assert failing(1)["low"] < failing(4)["rate"]
