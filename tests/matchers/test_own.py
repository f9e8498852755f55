import sys

import numpy as np
import pytest

from faces.photographs import examples
from facestats import cmc
from facestats.errors import InputError
from facestats.matchers import own

PREAMBLE = """import numpy as np
from facestats import Scores
def _same(test): return 1.0 * (test.subjects[:, None] == test.subjects)
"""


@pytest.fixture
def run(tmp_path, small):
    def run(code):
        (tmp_path / "mine.py").write_text(PREAMBLE + code)
        return own(tmp_path / "mine.py", small.train, small.test)

    return run


def test_the_manuals_examples(tmp_path, monkeypatch, capsys):
    matchers, trial, _ = examples("own-matcher.md", "python")
    (tmp_path / "my_matchers.py").write_text(matchers)
    monkeypatch.chdir(tmp_path)
    exec(trial, {})
    rates = dict(line.split() for line in capsys.readouterr().out.splitlines())
    assert list(rates) == ["pixels", "whitened"]
    assert all(float(rate) > 0.85 for rate in rates.values())


def test_the_manuals_network(tmp_path, small):
    pytest.importorskip("dlib", reason="dlib is optional, and not installed")
    (tmp_path / "network.py").write_text(examples("own-matcher.md", "python")[2])
    assert cmc(own(tmp_path / "network.py", small.train, small.test)["dlib_resnet"])[1] == 1


def test_no_file_means_no_matchers(small):
    assert own("", small.train, small.test) == {}


def test_each_kind_of_result_gets_the_test_sets_labels(run, small):
    found = run(
        "def far(train, test): return (1 - _same(test)).tolist()\n"
        "def near(train, test): return Scores(_same(test), test.subjects, 'similarity')\n"
        "def vectors(train, test):\n"
        "    return Scores.from_embeddings(_same(test), test.subjects, 'l2')\n"
    )
    kinds = {name: scores.kind for name, scores in found.items()}
    assert kinds == {"far": "distance", "near": "similarity", "vectors": "distance"}
    for scores in found.values():
        assert np.array_equal(scores.probe_images, small.test.names)
        assert scores.direction() == scores.kind


def test_a_matcher_may_import_its_neighbours_and_cannot_spoil_the_images(run, small, tmp_path):
    (tmp_path / "neighbouring_module.py").write_text("def wipe(faces): faces.images[:] = 0")
    path = list(sys.path)
    found = run(
        "from neighbouring_module import wipe\n"
        "def vandal(train, test): wipe(train); wipe(test); return -_same(test)\n"
        "if __name__ == '__main__': raise SystemExit\n"
    )
    assert list(found) == ["vandal"]
    assert small.train.images.any() and small.test.images.any()
    assert sys.path == path


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("", "defines no matcher"),
        ("def broken(:", "SyntaxError.*line 4"),
        ("import absent_package", "line 4: the file failed: ModuleNotFoundError"),
        ("raise SystemExit(1)", "line 4: the file failed"),
        ("def helper(x): pass", "call it _helper"),
        ("def MSU(train, test): pass", "already has a matcher called MSU"),
        ("def m(train, test):\n    return 1 / 0", "line 5: m failed: ZeroDivisionError"),
        ("def m(train, test): pass", "30 x 30 distances.*not None"),
        ("def m(train, test): return np.ones((30, 8))", r"\(30, 8\).*from_embeddings"),
        ("def m(train, test): return _same(test)", "not distances.*kind='similarity'"),
        ("def m(train, test): return _same(test) * np.nan", "every score.*NaN"),
        ("def m(train, test): return _same(test).astype(str)", "real numbers"),
        ("def m(train, test): return Scores(-_same(test), test.subjects[::-1])", "test.subjects"),
    ],
)
def test_mistakes_are_reported_with_their_place(run, code, message):
    with pytest.raises(InputError, match=rf"mine\.py.*{message}"):
        run(code)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("np.where(np.arange(30) == 4, 0, d)", r"score, 0, and would win.*Scores\(matrix"),
        ("Scores(d, probes=test.subjects, gallery=test.subjects[::-1])", "test.subjects"),
        ("Scores(d, test.subjects, ignore=d > 1.9)", "every pair"),
    ],
)
def test_results_that_would_give_wrong_rates_are_refused(run, result, message):
    distances = "d = np.random.default_rng(0).uniform(1, 2, (30, 30)) - _same(test) / 2"
    with pytest.raises(InputError, match=message):
        run(f"def m(train, test):\n    {distances}\n    return {result}")


def test_a_missing_file_is_named(small):
    with pytest.raises(InputError, match=r"absent\.py: no such file"):
        own("absent.py", small.train, small.test)
