"""Each rule for the tests of pairs, against textbook answers or on a population that needs it."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from inference.given import standings


def named(rows):
    return {f"M{i}": row for i, row in enumerate(rows)}


def share_of_studies(event, studies=300):
    rng = np.random.default_rng(0)
    return np.mean([event(rng) for _ in range(studies)])


def differ(rows, **options):
    return standings(named(rows), **options).differences.p.min() < 0.05


def test_many_people_get_the_paired_t_test():
    a, b = np.random.default_rng(0).random((2, 2000))
    pair, reference = standings({"A": a, "B": b}).pairs.iloc[0], stats.ttest_rel(a, b)
    assert pair["p"] == pytest.approx(reference.pvalue, abs=0.02)
    assert tuple(pair[["low", "high"]]) == pytest.approx(reference.confidence_interval(), abs=0.001)


def test_many_people_and_independent_algorithms_get_tukeys_test():
    own = np.random.default_rng(0).random((6, 3000)) + np.linspace(0, 0.03, 6)[:, None]
    expected = stats.tukey_hsd(*own).pvalue[np.triu_indices(6, 1)]
    result = standings(named(own))
    np.testing.assert_allclose(result.pairs["p"], expected, atol=0.04)
    assert result.unadjusted_p[4] == standings(named(own[[0, 5]])).pairs["p"][0] < result.pairs.p[4]


def test_one_against_the_rest_gets_dunnetts_test():
    own = np.random.default_rng(0).random((6, 3000)) + np.linspace(0, 0.03, 6)[:, None]
    expected = stats.dunnett(*own[1:], control=own[0], rng=0).pvalue
    pairs = standings(named(own), against="M0").pairs
    np.testing.assert_allclose(pairs["p"], expected, atol=0.04)
    assert (pairs["p"] <= standings(named(own)).pairs["p"][:5]).all()


def test_p_is_that_of_every_flip_recomputed_from_the_people():
    rng = np.random.default_rng(5)
    own, tries = rng.random((3, 11)) + np.c_[[0.55, 0, 0.1]], rng.integers(1, 30, 11)
    share, signs = tries / tries.sum(), np.array(list(product([1, -1], repeat=11)))
    t = []
    for a, b in [(0, 1), (0, 2), (1, 2)]:
        gaps = signs * (own[a] - own[b])
        residuals = share * (gaps - (gaps @ share)[:, None])
        variance = np.sum(residuals**2 / (1 - share), axis=1) + 1 / tries.sum() ** 2
        t.append(np.abs(gaps @ share) / np.sqrt(variance))
    expected = [np.mean(np.max(t, axis=0) >= each[0]) for each in t]
    assert 0.02 < min(expected) < 0.2
    np.testing.assert_allclose(standings(named(own), tries=tries).pairs["p"], expected, atol=0.02)


def test_copies_of_an_algorithm_cost_no_power():
    a, b = np.random.default_rng(0).random((2, 25)) + np.c_[[0.1, 0]]
    result = standings(named([a, *[b] * 15]), tries=10)
    pairs = result.pairs
    assert pairs["p"][0] == standings(named([a, b]), tries=10).pairs["p"][0]
    assert np.ptp(pairs[["low", "high"]].to_numpy(), axis=1)[15:].max() < 0.04


def test_heavy_people_raise_no_false_alarms():
    tries = np.r_[400, 300, 200, [4] * 22]
    assert share_of_studies(lambda rng: differ(rng.random((4, 25)), tries=tries)) < 0.07


@pytest.mark.parametrize(
    "runs", [(2, 1), (2, 2), (3, 3), (5, 5, 5, 5), (2, 1, 1, 1), (2, 2, 3, 1)], ids=str
)
def test_lucky_runs_raise_no_false_alarms(runs):
    def alarm(rng):
        luck = [rng.normal(0, 0.05 * (count > 1), (count, 1)) for count in runs]
        return differ(
            [0.5 + each + rng.normal(0, 0.05, (len(each), 25)) for each in luck], tries=50
        )

    assert share_of_studies(alarm) < 0.07


def test_a_gap_well_beyond_the_runs_is_found():
    rng = np.random.default_rng(0)
    own = rng.normal([[[0.6]], [[0.5]]], 0.02, (2, 5, 1)) + rng.normal(0, 0.05, (2, 5, 25))
    assert differ(own, tries=50)


@pytest.mark.parametrize(("tries", "gap"), [(1, 0.015), (8, 0.04)])
def test_a_gap_that_few_people_show_is_covered(tries, gap):
    """With one probe, a sample may show no gap at all; with several, only its small part."""

    def covers(rng):
        slips = rng.binomial(tries, 0.02 * (tries > 1), 50) / tries
        own = np.where(rng.random(50) < gap / 2, 1, slips)
        low, high = standings(named([own, 0 * own]), tries=tries).differences.intervals(0.05)
        return low[0] <= gap / 2 + (1 - gap / 2) * 0.02 * (tries > 1) <= high[0]

    assert share_of_studies(covers) > 0.93


@pytest.mark.parametrize("tries", [1, 8])
def test_where_no_probe_differs_both_ends_follow_the_rule_of_three(tries):
    pair = standings(named(np.ones((2, 50))), tries=tries).pairs.iloc[0]
    exact = 1 - 0.025 ** (1 / (50 * tries))
    assert [-pair["low"], pair["high"]] == pytest.approx([exact, exact], rel=0.1)


def test_an_unseen_person_is_held_to_what_the_measure_allows():
    """As for a false match rate, where nobody matches everyone."""
    own = np.random.default_rng(0).random((2, 50)) * np.c_[[0.01, 0.005]]
    free = standings(named(own), tries=10**6)
    held = {name: replace(each, highest=0.01) for name, each in free.estimates.items()}
    expected = stats.ttest_rel(*own).confidence_interval().high
    assert expected < replace(free, estimates=held).pairs["high"][0] < 1.1 * expected
    assert free.pairs["high"][0] > 2 * expected


def one_split(wins, losses, people=100):
    place = np.arange(people)
    return standings({"A": place < wins, "B": place >= people - losses}).differences.p[0]


def test_one_split_gets_mcnemars_mid_p():
    for wins, losses in [(5, 0), (7, 1), (9, 2), (14, 5), (20, 12)]:
        exact = mcnemar([[0, wins], [losses, 0]]).pvalue
        tied = stats.binom.pmf(losses, wins + losses, 0.5)
        assert one_split(wins, losses) == pytest.approx(exact - tied, abs=0.4 * tied)


def test_clear_differences_get_p_values_beyond_the_reach_of_the_flips():
    own = np.random.default_rng(0).random((3, 100)) + np.c_[[0.5, 0, 0]]
    pair = standings(named(own), alpha=1e-6, tries=1000).pairs.iloc[0]
    assert pair["p"] == pytest.approx(3 * stats.ttest_rel(*own[:2]).pvalue, rel=0.01, abs=0)
    expected = stats.ttest_rel(*own[:2]).confidence_interval(1 - 1e-6 / 3).low
    assert pair["low"] == pytest.approx(expected, rel=1e-3)


def test_a_gap_of_less_than_one_probe_is_no_difference():
    """Eight people lean the same way, which the flips alone would call significant."""
    hits = np.ones((2, 50))
    hits[1, :8] = 0.999
    pair = standings(named(hits)).pairs.iloc[0]
    assert pair["p"] > 0.05
    assert pair["low"] < 0


def test_one_method_with_two_runs_does_not_blind_the_other_pairs():
    rng = np.random.default_rng(0)
    rates = {"A": rng.normal(0.6, 0.05, 50), "B": rng.normal(0.55, 0.05, 50)}
    alone = standings(rates, tries=50).pairs.iloc[0]
    for count in (1, 5):
        lucky = {f"runs {k}": rng.normal([[0.4], [0.5]], 0.05, (2, 50)) for k in range(count)}
        pairs = standings(rates | lucky, tries=50).pairs
        assert pairs["high"][0] - pairs["low"][0] < 1.7 * (alone["high"] - alone["low"])
        assert pairs["p"][0] < 0.005
        assert ((pairs["low"] > 0) | (pairs["high"] < 0)).equals(pairs["p"] < 0.05)
