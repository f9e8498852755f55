"""A quick, seeded version of the study. Its bounds allow for so few repetitions."""

import runpy
import sys
from pathlib import Path

import pandas as pd
import pytest

import facestats as fs
from facestats.simulation.procedures import PROCEDURES

OURS = [name for name in PROCEDURES if name.startswith(("compare", "verify", "rank"))]


def values(table):
    return table.set_index(["procedure", "measure", "case"])["value"].sort_index()


@pytest.fixture(scope="module")
def found():
    rates = {"A": 0.65, "B": 0.65, "C": 0.5, "D": 0.98}
    procedures = [*OURS, "McNemar"]
    return values(
        fs.error_rates(25, 3, rates=rates, procedures=procedures, repetitions=150, tails="heavy")
    )


@pytest.mark.parametrize("procedure", OURS)
def test_our_intervals_cover_without_being_wide(found, procedure):
    assert found[procedure, "coverage"].min() >= 0.9
    assert found[procedure, "width"][["A", "C", "A - B", "A - C"]].between(0.85, 1.8).all()
    assert found[procedure, "false alarms", "A - B"] <= 0.09


@pytest.mark.parametrize("procedure", OURS[:3])
def test_we_find_more_than_mcnemar(found, procedure):
    assert found[procedure, "power", "A - C"] > found["McNemar", "power", "A - C"]


def test_trials_mislead_about_people_in_general():
    table = fs.error_rates(25, procedures=["trial interval", "trial t-test"], repetitions=40)
    assert values(table)["trial interval", "coverage", "A"] < 0.3
    assert values(table)["trial t-test", "false alarms", "A - B"] > 0.6
    share, error = table.query("measure == 'false alarms'")[["value", "error"]].iloc[0]
    assert error**2 == pytest.approx(share * (1 - share) / 40)


def test_pairs_of_images_mislead_among_fifteen_and_people_do_not():
    rates = dict.fromkeys(map(str, range(15)), 0.65)
    procedures = ["ANOVA", "SNK", "rank_phi_pit", "compare"]
    table = fs.error_rates(12, 8, rates=rates, procedures=procedures, repetitions=25)
    alarms = values(table)[:, "false alarms", "15 equal"]
    assert alarms[["ANOVA", "SNK"]].min() > 0.5
    assert alarms[["rank_phi_pit", "compare"]].max() <= 0.12


def test_studies_that_give_no_interval_are_counted_apart():
    """Eighteen people are near the fewest whose false accepts, at 1%, come from ten pairs."""
    table = fs.error_rates(18, 3, procedures=["verify, accept rate"], repetitions=40)
    found = values(table)["verify, accept rate"]
    assert 0.1 < found["withheld", "A"] < 0.9
    assert found["coverage", "A"] >= 0.9


@pytest.fixture
def study(tmp_path, monkeypatch, capsys):
    """Run the study's script with some options, and return what it printed."""
    folder = Path(__file__).parents[1] / "benchmarks"
    monkeypatch.syspath_prepend(folder)

    def run(*options):
        monkeypatch.setattr(sys, "argv", ["", "--out", str(tmp_path), "--resume", *options])
        runpy.run_path(str(folder / "calibration.py"), run_name="__main__")
        return capsys.readouterr()

    return run


def test_the_study_runs_without_real_scores_and_resumes(study, tmp_path):
    options = "--only", "always fail 25", "--scale", "0.01", "--data", str(tmp_path / "absent")
    first = study(*options)
    assert "Skipping BSSR1, LFW and VoxCeleb" in first.out
    assert "| `eer` | 1 |" in first.out
    assert first.err
    assert study(*options) == (first.out, "")


def test_the_study_covers_on_real_people(study, shared, tmp_path):
    study("--only", "BSSR1 25", "--scale", "0.25", "--data", str(shared / "data"))
    table = pd.read_csv(tmp_path / "calibration.csv").set_index("measure")
    assert table.loc[["rank-1", "eer", "map", "phi-pit"], "coverage"].ge(0.9).all()
    assert table.loc["tar@0.01", "given"].eq(0).all()


@pytest.mark.parametrize(
    "change", [{"people": 9}, {"procedures": ["t"]}, {"repetitions": 1}, {"rates": {}}]
)
def test_bad_studies_are_refused(change):
    with pytest.raises(fs.InputError):
        fs.error_rates(**{"people": 12} | change)
