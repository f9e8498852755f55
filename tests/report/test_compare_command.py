import json
import sys

import numpy as np
import pandas as pd
import pytest

import facestats as fs
from facestats.cli import main
from facestats.scores import sweep
from facestats.scores.embeddings import Embeddings
from running import ROOT, examples, run, snapshot


def save(path, scores):
    pd.DataFrame(scores.values(), scores.probes, scores.gallery).to_csv(path)
    return str(path)


@pytest.fixture
def files(tmp_path):
    scores = fs.simulate(20, 3, noise={"good": 0.7, "poor": 1.1})
    return [save(tmp_path / f"{name}.csv", each) for name, each in scores.items()], scores


def tables_only(out, *arguments):
    return main(["compare", *map(str, arguments), "--out", str(out), "--tables-only"])


def test_the_tables_are_those_of_the_library(tmp_path, files, capsys):
    paths, scores = files
    assert tables_only(tmp_path / "out", *paths, "--rank", 2, "--alpha", 0.1) == 0
    expected, results = fs.compare(scores, rank=2, alpha=0.1), tmp_path / "out" / "results"
    pd.testing.assert_frame_equal(pd.read_csv(results / "rates.csv", index_col=0), expected.rates)
    pd.testing.assert_frame_equal(
        pd.read_csv(results / "pairs.csv"), expected.pairs, check_dtype=False
    )
    assert list(pd.read_csv(results / "cmc.csv").columns) == ["algorithm", "rank", "rate"]
    read, verdict, *_ = capsys.readouterr().out.split("\n\n")
    assert read.startswith("Read 60 images of 20 people")
    assert " ".join(verdict.split()) == expected.verdict
    assert not (tmp_path / "out" / "html").exists()


def test_bssr1(tmp_path, shared, capsys):
    assert tables_only(tmp_path, *sorted((shared / "data" / "bssr1").glob("*.csv"))) == 0
    rates = pd.read_csv(tmp_path / "results" / "rates.csv", index_col=0)["rate"]
    assert (517 * rates).round(6).to_dict() == {"face-C": 457, "face-G": 443}
    printed = capsys.readouterr().out
    assert "457 of 517" in printed
    assert "Left out: permuting the probe set and permuting the gallery set" in printed
    assert "Left out: the ANOVA with SNK" in printed


def test_lfw_runs_through_every_analysis(tmp_path, shared, capsys):
    path = shared / "data" / "lfw_facenet.npz"
    with np.load(path) as arrays:
        np.savez(
            tmp_path / "weak.npz",
            embeddings=arrays["embeddings"][:, :32],
            subjects=arrays["subjects"],
        )
    assert tables_only(tmp_path / "out", path, tmp_path / "weak.npz") == 0
    assert "Left out" not in capsys.readouterr().out
    assert pd.read_csv(tmp_path / "out" / "results" / "pairs.csv")["low"].item() > 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.csv"],
        ["--trials", "1000000000"],
        ["--rank", "0"],
        ["--rank", "99"],
        ["--false-accept", "5"],
        ["ragged.csv"],
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(
    tmp_path, files, capsys, monkeypatch, arguments
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ragged.csv").write_text(",A,B\nA,1,2\nB,3\n")
    assert tables_only("out", *files[0]) == 0
    before = snapshot(tmp_path)
    capsys.readouterr()
    assert tables_only("out", *files[0], *arguments) == 2
    printed = capsys.readouterr()
    assert printed.err.startswith("facestats: ") and printed.err.count("\n") == 1
    assert snapshot(tmp_path) == before


def test_each_file_may_have_its_own_kind_and_a_wrong_one_is_said_first(tmp_path, files, capsys):
    (path, _), good = files[0], files[1]["good"]
    pd.DataFrame(-good.values(), good.probes, good.gallery).to_csv(tmp_path / "turned.csv")
    both = [tmp_path / "out", path, tmp_path / "turned.csv", "--kind", "distance"]
    assert tables_only(*both) == 0
    assert capsys.readouterr().out.startswith("Caution. turned: ")
    assert tables_only(*both, "--kind", "similarity") == 0
    assert pd.read_csv(tmp_path / "out" / "results" / "pairs.csv")["difference"].item() == 0


def test_an_image_is_not_its_own_mate(tmp_path):
    np.savez(tmp_path / "line.npz", embeddings=[[0.0], [10], [1], [11]], subjects=list("AABB"))
    assert tables_only(tmp_path, tmp_path / "line.npz", "--metric", "l2") == 0
    assert list(pd.read_csv(tmp_path / "results" / "cmc-all-images.csv")["rate"]) == [0, 1]
    # With one gallery image each, 0 and 11 find their mates when the rival is the far image.
    assert list(pd.read_csv(tmp_path / "results" / "cmc.csv")["rate"]) == [0.25, 1]


def pair_list(folder):
    scores = fs.simulate(15, 4, noise={"A": 0.9})["A"]
    rows, columns = np.triu_indices(60, 1)
    keep = (scores.probes[rows] == scores.gallery[columns]) | (np.arange(len(rows)) % 3 == 0)
    rows, columns = rows[keep], columns[keep]
    table = {
        "probe_subject_id": scores.probes[rows],
        "probe_template_id": rows,
        "bio_ref_subject_id": scores.gallery[columns],
        "bio_ref_template_id": columns,
        "score": -scores.values()[rows, columns],
    }
    pd.DataFrame(table).to_csv(folder / "list.csv", index=False)
    return [folder / "list.csv"], "Left out: rank-1"


def two_people(folder):
    (folder / "tiny.csv").write_text(",A,B\nA,.1,.9\nB,nan,.2\nZ,.3,.4\n")
    return [folder / "tiny.csv", "--kind", "distance"], "too few"


def failed_mate(folder):
    (folder / "one.csv").write_text(",A,B,C\nA,nan,.1,.2\n")
    return [folder / "one.csv", "--kind", "distance"], "1 comparison failed"


def perfect_twins(folder):
    scores = fs.simulate(12, 3, noise={"A": 0.01})["A"]
    return [save(folder / f"{name}.csv", scores) for name in "ab"], "cannot be told apart"


def many_matchers(folder):
    scores = fs.simulate(12, 3, noise={f"m{k}": 0.6 + k / 10 for k in range(7)}, unequal=True)
    return [save(folder / f"{name}.csv", each) for name, each in scores.items()], "21 pairs"


@pytest.mark.parametrize("case", [pair_list, two_people, failed_mate, perfect_twins, many_matchers])
def test_the_report_copes_with_what_the_data_allow(tmp_path, case):
    arguments, words = case(tmp_path)
    done = run("facestats", "compare", *arguments, "--out", tmp_path / "out")
    assert not done.stderr
    assert words in (tmp_path / "out" / "html" / "index.html").read_text()
    assert not any(
        str(tmp_path).encode() in page for page in snapshot(tmp_path / "out" / "html").values()
    )


def test_the_manuals_python_example(capsys):
    (code,) = examples((ROOT / "book" / "compare.md").read_text(), "python")
    exec(code, {})
    assert "full does best" in capsys.readouterr().out


@pytest.mark.parametrize(
    "use", ["facestats.compare, facestats.read_scores, facestats.snk", "facestats.cli.main"]
)
def test_the_statistics_and_the_help_load_nothing_heavy(use):
    heavy = {"matplotlib", "PIL", "skimage", "sklearn", "IPython", "papermill", "statsmodels"}
    if "cli" in use:
        heavy |= {"numpy", "pandas"}
    code = f"import sys, facestats.cli; {use}; print(*sys.modules)"
    assert not heavy & set(run(sys.executable, "-c", code).stdout.split())


@pytest.mark.parametrize("layout", ["all", "two sets"])
def test_one_command_computes_each_score_once(tmp_path, monkeypatch, layout):
    rng, people = np.random.default_rng(0), np.arange(3000) // 4
    for name in "ab":
        vectors = rng.normal(rng.normal(size=(750, 32))[people], 0.8).astype(np.float32)
        arrays = {"embeddings": vectors, "subjects": people}
        if layout == "two sets":
            arrays = {"probe_embeddings": vectors[::2], "gallery_embeddings": vectors[1::2]}
            arrays |= {"probes": people[::2], "gallery": people[1::2]}
        np.savez(tmp_path / f"{name}.npz", **arrays)
    sweeps, computed = [], []
    real_run, real_score = sweep.run, Embeddings._score

    def score(*arguments):
        computed.append((block := real_score(*arguments)).size)
        return block

    monkeypatch.setattr(sweep, "run", lambda *a: sweeps.append(a[1].store.size) or real_run(*a))
    monkeypatch.setattr(Embeddings, "_score", score)
    measures = ["--measure", "tar@1e-3", "--measure", "rank-5", "--measure", "eer"]
    assert tables_only(tmp_path / "out", *tmp_path.glob("*.npz"), *measures) == 0
    assert len(sweeps) == 2
    assert sum(computed) < 1.5 * sum(sweeps)  # the mates and a pilot sample come on top
    assert {"fixed-probes.csv", "snk.csv", "roc.csv"} <= {p.name for p in tmp_path.glob("out/*/*")}


def test_a_sweep_changes_no_result(files):
    plain = files[1]
    swept = fs.sweep(plain, "rank-2", "eer", "phi-pit", max_rank=5, rng=3)
    for name in ("rank-2", "eer", "phi-pit", "rank-7"):
        assert fs.compare(swept, name, max_rank=5).rates.equals(
            fs.compare(plain, name, max_rank=5).rates
        )
    for vary in ("probe", "gallery", "probe"):
        assert fs.permute(swept["good"], vary=vary, rng=3).cmc.equals(
            fs.permute(plain["good"], vary=vary, rng=3).cmc
        )
    assert not plain["good"].collected


@pytest.mark.parametrize(
    ("measures", "rank", "target"),
    [(["eer", " Rank-3", "rank-2"], 3, 0.01), (["TAR@2e-2", "fnir@0.5", "tar@.1"], 1, 0.02)],
)
def test_the_first_measure_of_a_kind_sets_its_option(tmp_path, files, measures, rank, target):
    assert tables_only(tmp_path, *files[0], *(f"--measure={name}" for name in measures)) == 0
    options = json.loads((tmp_path / "results" / "run.json").read_text())["parameters"]
    assert (options["rank"], options["false_accept"]) == (rank, target)


def test_a_misspelt_measure_is_refused_before_any_file_is_read(tmp_path, capsys):
    assert tables_only(tmp_path / "out", "missing.csv", "--measure", "rank5") == 2
    assert "there is no measure 'rank5'" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_the_record_of_a_run_is_strict_json(tmp_path, files):
    assert tables_only(tmp_path, *files[0], "--failure=nan") == 0
    text = (tmp_path / "results" / "run.json").read_text()
    assert json.loads(text, parse_constant=pytest.fail)["parameters"]["failure"] == ["NaN"]
