import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

import facestats as fs
from inference.given import standings


@pytest.mark.parametrize(("algorithms", "alpha"), [(2, 0.05), (16, 1 - 0.95 ** (1 / 120))])
def test_stated_rates_give_the_power_of_a_paired_t_test(algorithms, alpha):
    difference = fs.detectable_difference(200, rate=0.7, correlation=0.4, algorithms=algorithms)
    effect = difference / np.sqrt(2 * 0.7 * 0.3 * 0.6)
    assert TTestPower().power(effect, 200, alpha) == pytest.approx(0.8, abs=0.002)


def test_people_needed_is_the_inverse():
    people = fs.people_needed(0.03, rate=0.65, power=0.9)
    fewer, enough = (
        fs.detectable_difference(n, rate=0.65, power=0.9) for n in (people - 1, people)
    )
    assert fewer > 0.03 >= enough
    assert fs.people_needed(0.99, rate=0.99) == 10


def test_a_study_planned_from_pilots_has_the_power_asked_for():
    noise = {"A": fs.noise_for(0.7, 40, 3), "B": fs.noise_for(0.6, 40, 3)}
    pilots = [fs.compare(fs.simulate(40, 3, noise=noise, rng=seed)) for seed in range(10)]
    gap = np.mean([fs.detectable_difference(80, pilot) for pilot in pilots])
    rates = {"A": 0.65 + gap / 2, "B": 0.65 - gap / 2}
    table = fs.error_rates(80, 3, rates=rates, procedures=["compare"], repetitions=250)
    assert 0.74 < table.query("measure == 'power'")["value"].item() < 0.92


def test_bad_plans_are_refused():
    study = fs.simulate(12, noise={"A": 1, "B": 1})
    pilot, alone = fs.compare(study), fs.compare({"A": study["A"]})
    for options in [
        {},
        {"pilot": pilot, "rate": 0.5},
        {"pilot": alone},
        {"pilot": 0.65},
        {"rate": 65},
        {"rate": 0.5, "correlation": 1},
        {"rate": 0.5, "algorithms": 1},
        {"rate": 0.5, "power": 80},
    ]:
        with pytest.raises(fs.InputError):
            fs.people_needed(0.05, **options)
    with pytest.raises(fs.InputError, match="more people"):
        fs.people_needed(1e-9, rate=0.5)
    with pytest.raises(fs.InputError, match="at least 10"):
        fs.detectable_difference(9, pilot)


def test_a_small_pilot_does_not_inflate_the_plan():
    """What a test adds for an unseen probe must shrink in the plan."""
    rng, needed = np.random.default_rng(0), []
    for _ in range(41):
        a, b = rng.uniform(0.4, 0.6, (2, 25))
        needed.append(fs.people_needed(0.01, standings({"A": a, "B": b}, tries=3)))
    ideal = TTestPower().solve_power(0.01 / np.sqrt(2 * 0.2**2 / 12), alpha=0.05, power=0.8)
    assert 1 < np.median(needed) / ideal < 1.3


def test_more_people_do_not_remove_the_variance_between_runs():
    study = fs.simulate(30, noise={"1": 0.7, "2": 0.9, "3": 1.1, "B": 1})
    pilot = fs.compare({"A": [study[run] for run in "123"], "B": study["B"]})
    assert fs.detectable_difference(10**6, pilot) > 4 * pilot.estimates["A"].run_error
    with pytest.raises(fs.InputError, match="more people"):
        fs.people_needed(0.05, pilot)


def test_only_measures_that_depend_on_the_gallery_grow_with_it():
    study = fs.simulate(60, 3, noise={"A": 0.55, "B": 0.65})
    for measure in ("rank-1", "map", "fnir@0.3", "phi-pit", "eer", "tar@0.1"):
        pilot = fs.compare(study, measure)
        near, far = (fs.detectable_difference(n, pilot) * n**0.5 for n in (600, 10**9))
        assert (far > 1.03 * near) == (measure not in ("eer", "tar@0.1"))


def test_plans_from_real_pilots_are_enough_for_four_times_the_people(shared):
    saved = np.load(shared / "data/lfw_facenet.npz")
    vectors, person = saved["embeddings"], np.unique(saved["subjects"], return_inverse=True)[1]
    measures, rng = ["rank-1", "map", "fnir@0.2", "phi-pit"], np.random.default_rng(0)

    def study(people):
        chosen = np.isin(person, people)
        scores = {
            str(size): fs.Scores.from_embeddings(vectors[chosen, :size], person[chosen])
            for size in (16, 32)
        }
        scores = fs.sweep(scores, *measures, max_rank=1)
        return [fs.compare(scores, measure, max_rank=1) for measure in measures]

    def gaps(people):
        return [np.diff([x.value for x in each.estimates.values()])[0] for each in study(people)]

    # Three studies that share no person show the true variance.
    thirds = [[gaps(x) for x in rng.permutation(353)[:300].reshape(3, -1)] for _ in range(25)]
    needed = 2.8**2 * np.var(thirds, axis=1, ddof=1).mean(axis=0)
    pilots = zip(*(study(rng.permutation(353)[:25]) for _ in range(40)), strict=True)
    for variance, own in zip(needed, pilots, strict=True):
        plans = [fs.detectable_difference(100, x) for x in own if len(x.differences.tested)]
        assert 1 / 1.5 < np.median(plans) ** 2 / variance < 2.5


def test_a_pilot_with_a_few_heavy_people_is_trusted_less():
    rng, tries = np.random.default_rng(0), np.r_[[60] * 3, [3] * 22]
    pilot = standings({"A": rng.random(25), "B": rng.random(25)}, tries=tries)
    freedom = tries.sum() ** 2 / np.sum(tries**2) - 1
    limit = pilot.differences.of_people[0] * freedom / stats.chi2.ppf(0.4, freedom)
    assert fs.detectable_difference(2500, pilot) == pytest.approx(2.8 * limit**0.5 / 10, rel=0.01)


def test_a_faultless_pilot_does_not_promise_any_difference_cheaply():
    pilot = fs.compare(fs.simulate(25, 2, noise={"A": 0.1, "B": 0.12}))
    assert pilot.rates["rate"].min() == 1
    people = fs.people_needed(0.01, pilot)
    # No test finds a point with fewer probes than it takes to expect a few misses.
    assert 2 * people * 0.01 > 5
    larger = np.geomspace(people, 10**6, 50).round().astype(int)
    assert max(fs.detectable_difference(n, pilot) for n in larger) <= 0.01


def test_a_plan_is_not_met_by_a_size_that_a_larger_one_would_fail():
    pilot = fs.compare(fs.simulate(25, 20, noise={"A": 0.1, "B": 0.12}), "rank-10")
    now, later = (fs.detectable_difference(people, pilot) for people in (25, 100))
    assert now < later
    assert fs.people_needed((now + later) / 2, pilot) > 100
