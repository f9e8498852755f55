import numpy as np
import pandas as pd
import pytest

import facestats as fs
from facestats.inference.gaps import gaps
from facestats.measures import by_person
from facestats.scores import sweep
from plain_statistics import LAYOUTS, awkward

GROUPS = {person: "xy"[person % 2] for person in range(1, 12)}


def plain_rates(case, target):
    """At the most lenient threshold that keeps to the target."""
    closeness, rivals = case.closeness, case.counted & ~case.same
    allowed = [t for t in np.unique(closeness) if np.mean(closeness[rivals] >= t) <= target]
    accepted = closeness >= np.nanmin([*allowed, np.inf]) if allowed[0] == allowed[0] else False
    rates = []
    for group in "xy":
        members = [str(person) for person in GROUPS if GROUPS[person] == group]
        within = np.outer(np.isin(case.probes, members), np.isin(case.gallery, members))
        mates = within & case.counted & case.same
        rates += [np.mean(accepted & within, where=within & rivals)]
        rates += [1 - np.mean(accepted & within, where=mates)]
    return rates


@pytest.mark.parametrize("layout", [*LAYOUTS, "list"])
@pytest.mark.parametrize("kind", ["distance", "similarity"])
def test_rates_equal_brute_force_under_ties_and_failures(layout, kind, monkeypatch):
    monkeypatch.setattr(sweep, "BLOCK_CELLS", 100)
    for seed, target in enumerate([0.001, 0.1, 0.3, 0.99]):
        case = awkward(layout, kind, seed)
        result = fs.by_group({"A": case.scores}, GROUPS, false_accept=target)
        np.testing.assert_allclose(result.rates["estimate"], plain_rates(case, target))
        assert result.ungrouped == ["0"]
    assert list(result.rates) == ["algorithm", "group", "measure", "estimate", "low", "high"]


def population(seed, crowding=1.0, people=80):
    """Group x's faces are closer together, by `crowding`. Matcher B is the noisier."""
    rng, subjects = np.random.default_rng(seed), np.arange(4 * people) // 4
    centres = rng.normal(size=(people, 16)) / np.where(np.arange(people) % 2, 1, crowding)[:, None]
    noise = rng.normal(size=(len(subjects), 16)) * rng.lognormal(0, 0.15, people)[subjects, None]
    table = pd.DataFrame({"subject": subjects, "group": np.where(subjects % 2, "y", "x")})
    return {
        name: fs.Scores.from_embeddings(centres[subjects] + size * noise, table, "l2")
        for name, size in {"A": 0.7, "B": 0.9}.items()
    }


def test_the_threshold_is_exact_beyond_the_rivals_that_the_sweep_keeps(monkeypatch):
    whole = fs.by_group(population(0), false_accept=0.2)
    monkeypatch.setattr(by_person, "STRATUM_PAIRS", 500)
    sampled = fs.by_group(population(0), false_accept=0.2)
    assert sampled.rates["estimate"].equals(whole.rates["estimate"])
    assert not sampled.rates["low"].equals(whole.rates["low"])


def test_variances_are_near_those_between_studies():
    keys = [("A", group, measure) for group in "xy" for measure in ("fmr", "fnmr")]
    values, variances = [], []
    for seed in range(120):
        estimates = fs.by_group({"A": population(seed, 1.1)["A"]}, false_accept=0.03).estimates
        values.append([estimates[key].value for key in keys])
        variances.append([estimates[key].variance for key in keys])
    ratio = np.sqrt(np.mean(variances, axis=0)) / np.std(values, axis=0)
    assert 0.85 < ratio.min() < ratio.max() < 1.25


def test_a_real_gap_is_found_and_put_in_words():
    result = fs.by_group(population(0, crowding=1.3, people=200))
    rates = result.rates.set_index(["algorithm", "measure", "group"])["estimate"].sort_index()
    ratio = rates["A", "fmr", "x"] / rates["A", "fmr", "y"]
    assert result.ratios.iloc[0].tolist() == ["A", "fmr", "x", "y", ratio]
    assert f"a ratio of {ratio:.1f}, and is higher for x than for y" in result.verdict
    assert "does not make groups equal" in result.verdict
    for table in (result.gaps, result.pairs):
        assert table.eval("(p < 0.05) == (low > 0 or high < 0)").all()
    assert result.pairs.query("measure == 'fnmr'").eval("a == 'A' and high < 0").tolist() == [1, 1]


def test_small_groups_and_people_with_none_are_named():
    groups = {person: "xy"[person % 2] for person in range(70)}
    groups |= {70: "few", 71: "few", 72: "alone", 73: None, 74: "", 999: "absent"}
    result = fs.by_group(population(0), groups)
    assert result.too_small == ["alone", "few"]
    assert result.ungrouped == [str(person) for person in range(73, 80)]
    assert "mate: alone and few. 7 people are in no group: 73, 74" in result.verdict
    assert result.rates["low"].isna().equals(result.rates["group"].isin(result.too_small))
    assert {*result.gaps["a"], *result.gaps["b"], *result.ratios["worst"]} == {"x", "y"}


def test_a_list_that_names_no_one_gives_rates_alone():
    pairs = {"group": list("xxxyyy"), "mate": [1, 0, 0] * 2, "score": [9, 8, 1, 2, 3, 1]}
    scores = fs.Scores.from_pairs(pd.DataFrame(pairs), kind="similarity")
    result = fs.by_group({"A": scores}, false_accept=0.25)
    assert result.rates["estimate"].tolist() == [0.5, 0, 0, 1]
    assert result.rates["low"].isna().all()
    assert "names no people" in result.verdict
    assert "small" not in result.verdict
    assert "names no people" in fs.compare({"A": fs.within_groups(scores)["x"]}, "eer").verdict


def test_blanking_the_worst_mates_never_helps():
    scores = population(0)["A"]
    matrix, mates = scores.values().copy(), scores.mates()
    worst = matrix[mates] > np.median(matrix[mates])
    matrix[mates[0][worst], mates[1][worst]] = np.nan
    result = fs.by_group({"A": scores, "blanked": fs.Scores(matrix, scores.probe_table)})
    assert np.sign(result.pairs["difference"]).tolist() == [0, -1, 0, -1]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (None, "name no groups"),
        (["x", "y"], "give each person's group"),
        ({"nobody": "x"}, "nobody has a group"),
        (pd.Series(["x", "y"], ["s001", "s001"]), "s001 is in more than one"),
        ({f"s{person:03}": person for person in range(120)}, "limit is 100"),
    ],
)
def test_bad_groups_are_refused(groups, message):
    with pytest.raises(fs.InputError, match=message):
        fs.by_group(fs.simulate(120, 2, noise={"A": 1}), groups)


def test_a_target_that_is_too_fine_gets_no_interval_test_or_verdict():
    result = fs.by_group(population(0, crowding=2), false_accept=1e-4)
    assert result.rates["estimate"].notna().all()
    for table in (result.rates, result.gaps, result.pairs):
        assert table.filter(["low", "high", "p"]).isna().all(axis=None)
    assert "beyond the data" in result.verdict
    assert not {"higher", "chance,"} & set(result.verdict.split())


def test_a_list_of_runs_is_one_method():
    scores = population(0)
    apart, result = fs.by_group(scores), fs.by_group({"AB": list(scores.values())})
    runs = apart.rates["estimate"].to_numpy().reshape(2, -1)
    np.testing.assert_allclose(result.rates["estimate"], runs.mean(axis=0))
    assert (result.rates["high"] > runs.max(axis=0)).all()
    assert result.thresholds["AB"] == apart.thresholds.tolist()
    assert "both people and runs" in result.verdict


def test_a_false_match_rate_allows_for_one_more_pair_of_look_alikes():
    """All the false matches are in group y. For x, the rule of three counts pairs of people."""
    group = np.arange(80) % 2
    matrix = np.random.default_rng(0).random((80, 80)) + 1 - np.outer(group, group) - 2 * np.eye(80)
    scores = fs.Scores(matrix, None, "distance", probes=range(80), gallery=range(80))
    row = fs.by_group({"A": scores}, dict(enumerate("xy" * 40))).rates.iloc[0]
    assert row[["group", "measure", "estimate"]].tolist() == ["x", "fmr", 0]
    assert row["high"] == pytest.approx(1 - 0.025 ** (1 / (40 * 39 / 2)), rel=0.05)


def test_a_person_who_dominates_a_group_is_named_and_the_others_get_an_equal_say():
    rng, subjects = np.random.default_rng(0), np.r_[[0] * 30, np.arange(180) // 3]
    vectors = rng.normal(size=(60, 8))[subjects] + 0.6 * rng.normal(size=(210, 8))
    scores = fs.Scores.from_embeddings(vectors, subjects, "l2")
    result = fs.by_group({"A": scores}, dict(enumerate("xy" * 30)))
    assert "One person, 0, dominates the false non-match rate of x with 86%" in result.verdict
    row, column = scores.mates()
    missed = pd.Series(scores.values()[row, column] > result.thresholds["A"])
    expected = missed.groupby(subjects[row]).mean()[::2].mean()
    assert result.equally_weighted.rates["estimate"][1] == pytest.approx(expected)
    assert f"{100 * expected:.3g}% (x)" in result.verdict.split("weighted equally")[1]
    assert fs.by_group(population(0)).equally_weighted is None


def test_gaps_allow_for_every_pair_of_groups_in_both_rates():
    result = fs.by_group(population(0), {person: "xyz"[person % 3] for person in range(80)})
    two = {group: result.estimates["A", group, "fmr"] for group in "xy"}
    alone = next(gaps(two, 0.05 / 6, tests=1))
    assert result.gaps.loc[0, ["low", "high"]].tolist() == pytest.approx(alone[3:5])
