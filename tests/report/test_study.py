import numpy as np
import pytest

from facestats import InputError, matchers
from facestats.report import cache
from facestats.report.parameters import converted
from facestats.report.study import Study

SMALL = {"train_people": 6, "test_people": 10, "test_images": 3, "height": 24, "width": 20}


def test_work_is_redone_exactly_when_inputs_code_or_versions_change(tmp_path, monkeypatch):
    writes = []
    for inputs in (1, 1, 2, 1):
        cache.remember(tmp_path, "job", inputs, writes.append)
    assert len(writes) == 2
    monkeypatch.setattr(cache, "code_digest", lambda part: "edited")
    cache.remember(tmp_path, "job", 1, writes.append)
    monkeypatch.setattr(cache, "versions", lambda: {"numpy": "next"})
    cache.remember(tmp_path, "job", 1, writes.append)
    assert len(writes) == 4


def test_the_code_digest_sees_an_edit(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "PACKAGE", tmp_path)
    digests = set()
    for source in ("x = 1", "x = 2"):
        (tmp_path / "module.py").write_text(source)
        digests.add(cache.code_digest.__wrapped__())
    assert len(digests) == 2


def test_failed_work_is_not_remembered(tmp_path):
    def fail(entry):
        (entry / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.remember(tmp_path, "job", 1, fail)
    assert not list(cache.remember(tmp_path, "job", 1, lambda entry: None).iterdir())


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"keep": 0.3}, {"covariance": "test"}, {"width": 21}]
)
def test_cached_scores_are_the_fresh_ones(tmp_path, change):
    def matrix(folder, **more):
        return Study(SMALL | more | {"cache": tmp_path / folder}).paper1["ICA2+mah"].values()

    first = matrix("used")
    assert not np.array_equal(matrix("used", **change), first)
    assert np.array_equal(matrix("used", **change), matrix("fresh", **change))


def test_own_matchers_are_never_stale(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\n"
        "def constant(train, test):\n"
        f"    return np.full((len(test),) * 2, np.loadtxt({str(tmp_path / 'weight')!r}))\n"
    )
    for weight in (1, 2):
        (tmp_path / "weight").write_text(str(weight))
        study = Study(SMALL | {"cache": tmp_path, "matchers": tmp_path / "mine.py"})
        assert study.paper1["constant"].values()[0, 1] == weight


def test_parameters_arrive_as_text():
    values = converted({"trials": "1000", "alpha": "0.01", "show_people": "No", "latex": True})
    assert [values[name] for name in ("trials", "alpha", "show_people", "latex")] == [
        1000,
        0.01,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("trails", 5, "did you mean trials"),
        ("trials", "1e9", "whole number"),
        ("trials", 10**9, "100,000"),
        ("trials", 2.5, "whole number"),
        ("alpha", "nan", "a number from"),
        ("show_people", "maybe", "true or false"),
        ("covariance", "both", "train or test"),
    ],
)
def test_a_bad_parameter_is_named(name, value, message):
    with pytest.raises(InputError, match=message):
        converted({name: value})


def test_an_edit_elsewhere_in_the_library_does_not_refit_the_matchers(tmp_path, monkeypatch):
    Study(SMALL | {"cache": tmp_path}).paper1["PCA+L1"]
    monkeypatch.setattr(
        cache, "code_digest", lambda part, real=cache.code_digest: part and real(part)
    )
    monkeypatch.setattr(matchers, "subspaces", None)
    assert len(Study(SMALL | {"cache": tmp_path}).paper1) == 16


def test_retraining_uses_other_people_and_the_same_test_faces(tmp_path, monkeypatch):
    trained, fit = [], matchers.subspaces
    monkeypatch.setattr(
        matchers,
        "subspaces",
        lambda train, **k: trained.append(set(train.subjects)) or fit(train, **k),
    )
    study = Study(SMALL | {"cache": tmp_path, "train_people": 15})
    methods = study.retrained(3)
    assert {name.partition("+")[0] for name in methods} == {"PCA", "LDA"}
    assert len({frozenset(people) for people in trained}) == 3
    assert all(len(people) == 8 and people < set(study.data.train.subjects) for people in trained)
    assert "8 of the 15" in study.retraining
    runs = methods["LDA+cos"]
    assert all(list(run.probe_images) == list(study.data.test.names) for run in runs)
    assert not np.allclose(runs[0].values(), runs[1].values())
    assert np.array_equal(study.retrained(2)["LDA+cos"][1].values(), runs[1].values())


def test_retraining_works_with_the_least_keep_that_the_whole_training_set_allows(tmp_path):
    study = Study({"cache": tmp_path, "test_images": 3, "keep": 0.012})
    assert len(study.basis["PCA"]) == 2
    assert len(study.retrained(2)["LDA+cos"]) == 2


def test_the_summary_says_whether_faces_are_aligned_and_the_notes_stand_apart(tmp_path):
    study = Study(SMALL | {"cache": tmp_path})
    assert study.summary.endswith("The faces are not aligned.") and "Left out" not in study.summary
    assert study.data.notes[0].startswith("Left out 24 people")


def test_the_cached_faces_keep_their_photographs(tmp_path):
    for _ in range(2):
        test = Study(SMALL | {"cache": tmp_path}).data.test
        assert [photograph.shape for photograph in test.photographs()] == [(112, 92, 3)] * 30
