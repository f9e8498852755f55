import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

import facestats as fs
from facestats.simulation.procedures import PROCEDURES, Sample


@pytest.fixture(scope="module")
def scores():
    return fs.simulate(40, 4, noise={"A": 0.85, "B": 1.0, "C": 1.0})


def test_trials_are_summarised_as_in_paper_1(scores):
    a, b = (fs.permute(scores[name], vary="probe", rng=3).cmc[1] for name in "AB")
    mean, error = fs.describe(a)[["mean", "standard_error"]]
    interval = PROCEDURES["trial interval"](Sample(scores, 3), ["A"])
    assert interval[:3] == pytest.approx([mean, mean - 1.95996 * error, mean + 1.95996 * error])
    test = PROCEDURES["trial t-test"](Sample(scores, 3), ["A", "B"])
    assert test[1:3] == pytest.approx(stats.ttest_rel(a, b).confidence_interval())


@pytest.mark.parametrize("seed", range(3))
def test_mcnemar_changes_its_mind_at_the_p_of_statsmodels(scores, seed):
    people = Sample(scores, seed).one_split.people
    p = mcnemar(pd.crosstab(people["A"], people["B"]).to_numpy()).pvalue
    assert np.isin(people, [0, 1]).all()
    assert PROCEDURES["McNemar"](Sample(scores, seed, p * 1.001), ["A", "B"]).differ
    assert not PROCEDURES["McNemar"](Sample(scores, seed, p * 0.999), ["A", "B"]).differ


def test_a_pair_is_judged_as_if_it_were_alone(scores):
    alone = fs.compare({name: scores[name] for name in "AC"}).pairs.iloc[0]
    finding = PROCEDURES["compare"](Sample(scores, 0), ["A", "C"])
    assert finding == pytest.approx([*alone[["difference", "low", "high"]], alone["p"] < 0.05])
