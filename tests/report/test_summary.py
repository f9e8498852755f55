import contextlib
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import facestats as fs
from facestats.cli import main

NAMES = {"best_1 & co": 0.7, "50% {close}": 0.705, "[poor]": 1.4}


@pytest.fixture(scope="module")
def study():
    return fs.simulate(40, 4, noise=NAMES)


@pytest.fixture(scope="module")
def results(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("summary")
    for name, each in study.items():
        pd.DataFrame(each.values(), each.probes, each.gallery).to_csv(folder / f"{name}.csv")
    measures = [word for name in ("EER", "tar@1e-2", "rank-3") for word in ("--measure", name)]
    files = [str(folder / f"{name}.csv") for name in study]
    options = ["--out", str(folder), "--tables-only", "--latex", "--false-accept", "0.05"]
    assert main(["compare", *files, *measures, *options]) == 0
    return folder / "results"


def test_the_summary_holds_the_measures_as_typed_and_the_first_decides(study, results):
    table = pd.read_csv(results / "summary.csv")
    assert list(table) == ["algorithm", "measure", "estimate", "low", "high"]
    assert table["measure"].unique().tolist() == ["EER", "tar@1e-2", "rank-3"]
    for name, rows in table.groupby("measure"):
        assert rows.iloc[:, 2:].to_numpy() == pytest.approx(
            fs.compare(study, name).rates.to_numpy()
        )
    printed = " ".join((results / "verdict.txt").read_text().split())
    assert fs.compare(study, "eer").verdict in printed
    assert pd.read_csv(results / "accept.csv")["false_accept"].tolist() == [0.05] * 3


@pytest.mark.parametrize("measure", ["eer", "rank-1", "phi-pit"])
def test_the_marks_follow_the_paired_tests(study, measure):
    result = fs.compare(study, measure)
    cells = fs.Summary({measure: result}).shown[measure]
    assert list(cells.index) == result.order
    assert [("*" in cell, "†" in cell) for cell in cells] == [(1, 0), (0, 1), (0, 0)]
    assert result.groups == [result.order[:2], ["[poor]"]]


def test_without_tests_no_one_is_marked():
    summary = fs.Summary({"rank-1": fs.compare(fs.simulate(5, noise=NAMES))})
    assert summary.shown["rank-1"].str.fullmatch(r"\d+\.\d+").all()
    assert "no interval or test for rank-1" in summary.caption()
    assert "textbf" not in summary.latex()


def test_a_summary_of_different_algorithms_is_refused(study):
    with pytest.raises(fs.InputError, match="same algorithms"):
        fs.Summary({"a": fs.compare(study), "b": fs.compare({"other": study["[poor]"]})})


def typeset(body, folder):
    """The text of a one-column article that holds `body`, and LaTeX's log."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (folder / "paper.tex").write_text(start + body + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", "-layout", folder / "paper.pdf", "-"], text=True)
    return text, (folder / "paper.log").read_text(errors="replace")


def test_the_latex_compiles_and_names_stay_text(results, tmp_path):
    files = ("methods.tex", "summary.tex", "eer.tex")
    text, _ = typeset("".join((results / name).read_text() for name in files), tmp_path)
    assert all(words in text for words in ("& co", "50% {close}", "[poor]", "40 people"))


@pytest.mark.parametrize(
    ("name", "count", "methods", "blocks"),
    [
        ("ArcFace ResNet-{}", 4, 20, 1),
        ("UMD-MAR-{}", 7, 3, 2),
        ("arcface_resnet100_glint360k_epoch{}_lfw_scores", 4, 3, 2),
    ],
)
def test_the_latex_fits_a_page_of_one_column(tmp_path, name, count, methods, blocks):
    scores = fs.simulate(40, 4, noise={name.format(k): 0.6 + k / 20 for k in range(methods)})
    measures = ["rank-1", "eer", "tar@0.01", "phi-pit", "tar@1e-6", "map", "fnir@0.5"][:count]
    summary = fs.Summary({each: fs.compare(scores, each) for each in measures})
    text, log = typeset(summary.latex(), tmp_path)
    assert "Overfull" not in log and "too large" not in log
    assert text.count("Method") == blocks
    assert all(cell.split("[")[-1].split()[-1] in text for cell in summary.shown.to_numpy().flat)


def command(folder, scores, *options):
    """The results of the command on `scores`, whose keys are its arguments less the suffix."""
    for word, each in scores.items():
        table = pd.DataFrame(each.values(), each.probes, each.gallery)
        table.to_csv(folder / f"{word.rpartition('=')[2]}.csv")
    files = [f"{word}.csv" for word in scores]
    with contextlib.chdir(folder):
        assert main(["compare", *files, "--out", ".", "--tables-only", *options]) == 0
    return folder / "results"


def test_a_target_beyond_the_data_is_marked_in_every_file(study, tmp_path):
    results = command(tmp_path, study, "--measure", "tar@1e-6", "--latex")
    accept = pd.read_csv(results / "accept.csv")
    assert accept["beyond_the_data"].all() and (accept["false_accept"] == 1e-6).all()
    for name in ("accept", "accept-pairs", "summary", "summary-pairs"):
        assert pd.read_csv(results / f"{name}.csv")[["low", "high"]].isna().all(axis=None)
    for name in ("verdict.txt", "summary.tex"):
        text = (results / name).read_text()
        assert text.count("beyond the data") > 3
        assert not any(word in text for word in ("better than", "textbf", "*  "))


def test_one_against_the_rest(study, tmp_path):
    results = command(tmp_path, study, "--against", "[poor]")
    assert pd.read_csv(results / "pairs.csv")["a"].tolist() == ["[poor]"] * 2
    assert "the pairs with [poor]" in (results / "methods.txt").read_text()


def test_the_false_accepts_are_traced_to_people(study, tmp_path):
    table = pd.read_csv(command(tmp_path, study, "--measure", "tar@0.02") / "false-accepts.csv")
    scores = study["[poor]"]
    row, column = np.triu_indices(scores.shape[0], 1)
    pairs = pd.DataFrame({"a": scores.probes[row], "b": scores.probes[column]})
    pairs = pairs.assign(distance=scores.values()[row, column]).query("a != b")
    worst = pairs.nsmallest(int(0.02 * len(pairs)), "distance")
    expected = pd.concat([worst["a"], worst["b"]]).value_counts() / len(worst)
    found = table[table["algorithm"] == "[poor]"].set_index("subject")["share"]
    assert found.is_monotonic_decreasing
    assert found.to_dict() == pytest.approx(expected.to_dict(), abs=0.02)


def test_a_dominating_person_brings_the_equally_weighted_table(study, tmp_path):
    assert not (command(tmp_path, study) / "equal-weights.csv").exists()
    rng, people = np.random.default_rng(0), np.r_[np.zeros(30, int), np.arange(60) // 2 + 1]
    vectors = rng.normal(rng.normal(size=(31, 8))[people], 0.7)
    scores = {"uneven": fs.Scores.from_embeddings(vectors, people, "l2")}
    results = command(tmp_path, scores, "--measure", "rank-1", "--measure", "eer")
    table = pd.read_csv(results / "equal-weights.csv", index_col="measure")
    equal = fs.compare(scores, "eer").equally_weighted
    assert table.loc["eer", "estimate"] == pytest.approx(equal.rates["rate"].item())
    assert "With people weighted equally:" in (results / "verdict.txt").read_text()


def test_files_under_one_name_are_one_method(study, tmp_path):
    first, second, poor = study.values()
    results = command(tmp_path, {"new=a": first, "new=b": second, "old": poor}, "--latex")
    expected = fs.compare({"new": [first, second], "old": poor}).rates
    pd.testing.assert_frame_equal(pd.read_csv(results / "rates.csv", index_col=0), expected)
    assert "40 people and the training runs" in (results / "summary.tex").read_text()


def test_a_matcher_may_be_named_like_a_column_of_the_results(study, tmp_path):
    scores = dict(zip(["share", "subject", "algorithm"], study.values(), strict=True))
    table = pd.read_csv(command(tmp_path, scores) / "false-accepts.csv")
    assert list(table) == ["measure", "algorithm", "subject", "share"]
    assert table.groupby(["measure", "algorithm"])["share"].sum().tolist() == pytest.approx([2] * 6)
