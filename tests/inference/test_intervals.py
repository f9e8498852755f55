"""Each rule for the interval of one estimate, on a population that needs it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from facestats.inference.estimate import mean_of_runs
from facestats.inference.intervals import band, interval
from inference.given import pooled


def coverage(estimate, truth, is_rate=True):
    low, high = interval(estimate, 0.05, is_rate)
    return np.mean((low <= truth) & (truth <= high))


@pytest.mark.parametrize("people", [10, 25, 1000])
def test_one_probe_a_person_gets_clopper_and_pearsons_interval(people):
    hits = np.arange(people)[:, None] < np.arange(people + 1)
    expected = proportion_confint(np.arange(people + 1), people, method="beta")
    np.testing.assert_allclose(interval(pooled(hits), 0.05, True), expected, atol=1e-9)


def test_many_people_get_students_interval():
    own = np.random.default_rng(0).random(20_000)
    expected = stats.ttest_1samp(own, 0).confidence_interval()
    for is_rate in (True, False):
        assert interval(pooled(own), 0.05, is_rate) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("people", [10, 25, 50, 100, 200])
def test_a_rate_allows_for_people_who_always_fail(people):
    rng = np.random.default_rng(0)
    own = rng.binomial(8, 0.97 * (rng.random((people, 2000)) > 0.04)) / 8
    assert coverage(pooled(own, 8), 0.97 * 0.96) > 0.94
    assert coverage(pooled(1 - own, 8), 1 - 0.97 * 0.96) > 0.94


def test_a_mean_allows_for_people_who_match_at_chance():
    rng = np.random.default_rng(0)
    own = rng.normal(2.5, 0.1, (25, 2000)) * (rng.random((25, 2000)) > 0.04)
    assert coverage(pooled(own), 2.5 * 0.96, is_rate=False) > 0.94


def test_the_unseen_person_is_of_average_weight():
    low, _ = interval(pooled(np.ones(100), np.r_[1000, [2] * 99]), 0.05, True)
    assert low == pytest.approx(0.025 ** (1 / 100))


@pytest.mark.parametrize("is_rate", [True, False])
def test_a_variance_that_rests_on_a_few_heavy_people_is_doubted(is_rate):
    own = np.random.default_rng(0).normal(0.5, 0.1, (200, 2000))
    assert coverage(pooled(own, np.r_[2000, 1500, 1000, [2] * 197]), 0.5, is_rate) > 0.92


def test_more_variance_never_narrows_an_interval():
    estimate = pooled(np.random.default_rng(0).uniform(0.98, 1, 200))
    scaled = [replace(estimate, influence=estimate.influence * 2**k) for k in range(12)]
    low, high = np.transpose([interval(each, 0.05, True) for each in scaled])
    assert (np.diff(low) <= 0).all()
    assert (np.diff(high) >= 0).all()


def test_the_low_end_of_a_rising_curve_never_falls():
    """At the second point the rate is higher, but so uncertain that its own end is lower."""
    curve = pooled(np.c_[np.full(20, 0.3), np.r_[1, [0.3] * 19]], np.r_[20, [1] * 19])
    (first, second), _ = interval(curve, 0.05, True)
    assert second < first
    assert band(curve, 0.05)[0].tolist() == [first, first]


@pytest.mark.parametrize("runs", [2, 3, 5])
def test_an_interval_holds_both_people_and_runs(runs):
    rng = np.random.default_rng(0)
    people = rng.uniform(0.4, 0.6, (200, 2000))
    method = mean_of_runs([pooled(people + rng.normal(0, 0.04, 2000)) for _ in range(runs)])
    assert 0.94 < coverage(method, 0.5) < 0.99


def test_the_narrower_interval_of_welch_would_not_cover_with_two_runs():
    """Two runs that happen to agree would earn it the degrees of freedom of the people."""
    rng = np.random.default_rng(0)
    people = rng.normal(0.5, 0.05, (25, 20_000))
    method = mean_of_runs([pooled(people + rng.normal(0, 0.05, 20_000), 100) for _ in range(2)])
    parts = method.variance, method.run_error**2
    freedom = sum(parts) ** 2 / (parts[0] ** 2 / 24 + parts[1] ** 2)
    margin = stats.t.ppf(0.975, freedom) * np.sqrt(sum(parts))
    assert np.mean(np.abs(method.value - 0.5) < margin) == pytest.approx(0.88, abs=0.01)
    assert coverage(method, 0.5) > 0.95
