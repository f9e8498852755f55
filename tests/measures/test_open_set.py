import numpy as np
import pytest

import facestats as fs
from facestats.scores import sweep
from plain_statistics import LAYOUTS, awkward


def estimate(scores, target=0.2):
    return fs.compare({"A": scores}, f"fnir@{target}").estimates["A"]


def plain_fnir(case, target):
    def best(chosen):
        rows = zip(case.closeness, chosen & case.counted & ~np.isnan(case.closeness), strict=True)
        return np.array([max(row[kept], default=np.nan) for row, kept in rows])

    mate, rival, absent = best(case.same), best(~case.same), ~case.same.any(axis=1)
    strangers = rival[absent] if absent.any() else rival
    mated = (case.same & case.counted).any(axis=1)
    allowed = [t for t in np.unique(mate) if np.mean(strangers >= t) <= target]
    return 1 - max((np.mean((~(rival >= mate) & (mate >= t))[mated]) for t in allowed), default=0)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", ["distance", "similarity"])
def test_it_equals_brute_force_under_ties_and_failures(layout, kind, monkeypatch):
    monkeypatch.setattr(sweep, "BLOCK_CELLS", 60)
    for seed in range(5):
        case = awkward(layout, kind, seed)
        for target in (0.01, 0.5, 0.75):
            found = estimate(case.scores, target)
            assert found.value == pytest.approx(plain_fnir(case, target))
        expected = [plain_fnir(case, target) for target in found.points[::6]]
        np.testing.assert_allclose(found.curve.value[::6], expected)


@pytest.fixture(scope="module")
def study():
    return fs.simulate(200, 3, noise={"A": 0.6})["A"]


def laid_out(study, people, layout):
    """With "strangers", every other person is missing from the gallery."""
    images = np.flatnonzero(np.isin(study.probe_ids, people))
    if layout == "all against all":
        return study.reordered(images)
    gallery = images[images % (6 if layout == "strangers" else 3) == 0]
    return study.reordered(images[images % 3 > 0], gallery)


@pytest.mark.parametrize("layout", ["all against all", "all enrolled", "strangers"])
def test_searching_again_is_said_only_when_it_is_done(study, layout):
    verdict = fs.compare({"A": laid_out(study, range(200), layout)}, "fnir@0.2").verdict
    assert ("own person removed" in verdict) == (layout != "strangers")


@pytest.mark.parametrize("layout", ["all against all", "all enrolled", "strangers"])
def test_the_variance_is_near_that_between_studies(layout):
    studies = (fs.simulate(60, 3, noise={"A": 0.7}, rng=seed)["A"] for seed in range(150))
    found = [estimate(laid_out(each, range(60), layout)) for each in studies]
    error = np.sqrt(np.nanmean([each.variance for each in found]))  # a few are beyond the data
    assert 0.9 < error / np.std([each.value for each in found]) < 1.25


def test_the_band_holds_the_curve(study):
    curve = fs.compare({"A": study}, "fnir@0.1").curve
    assert list(curve) == ["algorithm", "fpir", "fnir", "low", "high"]
    assert curve.dropna().eval("low <= fnir <= high").all()


def test_blanking_the_worst_mates_never_helps(study):
    matrix, mates = study.values().copy(), study.mates()
    worst = matrix[mates] > np.median(matrix[mates])
    matrix[mates[0][worst], mates[1][worst]] = np.nan
    lost = estimate(fs.Scores(matrix, study.probes)).curve.value - estimate(study).curve.value
    assert lost.min() >= 0
    assert lost.max() > 0


def test_scores_that_cannot_give_it_are_refused(study):
    with pytest.raises(fs.Unsupported, match="whole gallery"):
        estimate(awkward("list").scores)
    with pytest.raises(fs.Unsupported, match="stranger"):
        estimate(fs.Scores(np.eye(2), ["ada", "ada"], "distance"))
    with pytest.raises(fs.InputError, match="between 0 and 1"):
        estimate(study, 5)


def test_false_positives_from_too_few_pairs_of_people_get_no_verdict(study):
    """The band ends where brute force first finds ten pairs of people among them."""
    distance = np.where(study.probe_ids[:, None] == study.probe_ids, np.inf, study.values())
    seen, needed = set(), 0
    for row in np.argsort(distance.min(axis=1)):
        if len(seen) < 10:
            seen.add(frozenset(study.probe_ids[[row, distance[row].argmin()]]))
            needed += 1
    assert needed > 12
    fewer, enough = (fs.compare({"A": study}, f"fnir@{n / 600}") for n in (needed - 1, needed))
    assert fewer.rates["low"].isna().all()
    assert fewer.beyond_the_data == ["A"]
    assert enough.rates["low"].notna().all()
    assert set(np.flatnonzero(enough.false_accepts["A"])) <= set().union(*seen)
    assert enough.false_accepts["A"].sum() == pytest.approx(2)


def test_a_threshold_set_by_a_few_strangers_gets_no_verdict(study):
    scores = study.reordered(np.flatnonzero(np.arange(600) % 3), np.arange(27, 600, 3))
    result = fs.compare({"A": scores}, "fnir@0.9")
    assert result.rates["low"].isna().all()
    assert "Fewer than 10 people search as strangers" in result.verdict


@pytest.mark.parametrize("target", [0.1, 0.25, 0.5])
def test_people_weighted_equally_count_equally_as_strangers_too(target):
    """Searching many times with the same images changes nothing, for a mate or for a stranger."""
    scores = laid_out(fs.simulate(80, 3, noise={"A": 0.8})["A"], range(80), "strangers")
    rows = np.r_[np.arange(scores.shape[0]), [0, 1] * 40, [2, 3] * 60]
    labels = {"probes": scores.probes[rows], "gallery": scores.gallery, "kind": "distance"}
    repeated = fs.Scores(scores.values()[rows], **labels, check=False)
    equal = fs.compare({"A": repeated}, f"fnir@{target}").equally_weighted.estimates["A"]
    assert equal.value == pytest.approx(estimate(scores, target).value)
    assert equal.value != pytest.approx(estimate(repeated, target).value)
