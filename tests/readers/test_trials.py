"""Lists of trials in the field's formats, and who is who in them."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_curve

import facestats as fs
from facestats.cli import main
from readers.command import Run
from readers.made_up import write

RNG = np.random.default_rng(0)
PERSON = np.arange(120) // 6
VECTORS = RNG.normal(RNG.normal(size=(20, 8))[PERSON], 0.9)
UNIT = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
ONE, OTHER = np.triu_indices(120, 1)
ONE, OTHER = RNG.permutation(
    np.c_[ONE, OTHER][RNG.random(7140) < 0.1 + 0.6 * (PERSON[ONE] == PERSON[OTHER])]
).T
MATE, SCORE = PERSON[ONE] == PERSON[OTHER], (UNIT[ONE] * UNIT[OTHER]).sum(axis=1)
VOXCELEB = "id{person:05}/{video}/{k:05}.wav"


def names(form):
    videos = [hashlib.sha256(bytes([k // 2])).hexdigest()[:6] for k in range(120)]
    return np.array([form.format(person=PERSON[k], video=videos[k], k=k) for k in range(120)])


def listed(path, line, form=VOXCELEB, header="", rows=slice(None)):
    words, named = np.where(MATE, "target", "nontarget"), names(form)
    table = {"a": named[ONE], "b": named[OTHER], "m": 1 * MATE, "w": words, "s": SCORE}
    lines = [line.format(**row) + "\n" for row in pd.DataFrame(table).iloc[rows].to_dict("records")]
    return write(path, header + "".join(lines))


def assert_right(run, people=20, mate=MATE, score=SCORE):
    false, true, _ = roc_curve(mate, score, drop_intermediate=False)
    assert run.figures("accept") == pytest.approx([100 * true[false <= 0.01].max()])
    assert run.tables["read"]["people"].fillna(0).item() == people
    assert run.tables["eer"]["low"].notna().item() == bool(people)


@pytest.mark.parametrize(
    ("line", "form", "header"),
    [
        ("{s} {a} {b}", VOXCELEB, ""),
        ("{a},{b},{s},{m}", VOXCELEB, "ref_file,com_file,sc,lab\n"),
        ("{a} {b} {m} {s}", "{person}/{video}/{k}", ""),
        ("{m} {a} {b} {s}", "data/{person}/{video}/{k}.png", ""),
        ("{a} {b} {s} {w}", "spk{person}-{video}-{k}", ""),
        ("{a};{b};{m};{s}", "Name_{person}_{k:04}.jpg", "img1;img2;is_same;ArcFace\n"),
        ("{a},{b},{m},{s}", "{person}/{k}.jpg", "file_x,file_y,label,score\n"),
    ],
)
def test_a_scored_list(tmp_path, line, form, header):
    assert_right(Run(listed(tmp_path / "a.txt", line, form, header)))


@pytest.mark.parametrize("trial", ["{m} {a} {b}", "{a} {b} {w}"])
@pytest.mark.parametrize("source", ["bare", "array", "named", "turned", "embeddings", "matrix"])
def test_trials_with_their_scores_apart(tmp_path, trial, source):
    np.save(tmp_path / "array.npy", SCORE)
    np.savez(tmp_path / "embeddings.npz", embeddings=VECTORS, paths=names("/data/" + VOXCELEB))
    np.savez(tmp_path / "matrix.npz", scores=UNIT @ UNIT.T, names=names(VOXCELEB))
    listed(tmp_path / "bare.txt", "{s}")
    listed(tmp_path / "named.txt", "{a} {b} {s}", rows=slice(None, None, -1))
    listed(tmp_path / "turned.txt", "{s} {b} {a}")
    (scores,) = tmp_path.glob(f"{source}.*")
    assert_right(Run(scores, "--pairs", listed(tmp_path / "trials", trial)))


@pytest.mark.parametrize(
    ("line", "header"),
    [("{m} {s}", ""), ("{s} {w}", ""), ("{m},{s}", "label,score\n"), ("{a} {b} {m} {s}", "")],
)
def test_pairs_are_never_counted_as_people(tmp_path, line, header):
    few = np.arange(len(MATE)) < 60
    run = Run(listed(tmp_path / "a.txt", line, "{k}.jpg", header, few))
    assert_right(run, 0, MATE[few], SCORE[few])


def test_a_labels_file_names_the_people_of_a_list(tmp_path):
    labels = write(tmp_path / "l.txt", "".join(f"{k}.jpg {p}\n" for k, p in enumerate(PERSON)))
    assert_right(Run(listed(tmp_path / "a.txt", "{a} {b} {s}", "{k}.jpg"), "--labels", labels))


def test_nested_folders_with_no_marks_need_a_word(tmp_path):
    run = Run(listed(tmp_path / "a.txt", "{a} {b} {s}", "p{person}/{video}/{k}.jpg"))
    assert_right(run.answered("2"))
    assert run.answered("1").tables["read"]["people"].item() == 60


def test_marks_that_contradict_the_names(tmp_path):
    path = listed(tmp_path / "a.txt", "{m} {a} {b} {s}")
    path.write_text(f"{1 - MATE[0]}{path.read_text()[1:]}")
    assert_right(Run(path).answered("ignore"))
    assert_right(Run(path).answered("none"), 0, np.r_[~MATE[0], MATE[1:]])


@pytest.mark.parametrize(
    ("scores", "message"),
    [("{s}", "scores for"), ("{a} {b} {s}", "1 of the --pairs have no score")],
)
def test_a_trial_with_no_score(tmp_path, scores, message):
    path = listed(tmp_path / "a.txt", scores, rows=slice(1, None))
    assert message in Run(path, "--pairs", listed(tmp_path / "t", "{m} {a} {b}")).said


def test_unmarked_trials_are_not_taken_for_true_pairs(tmp_path):
    scores = listed(tmp_path / "a.txt", "{a} {b} {s}", "{k}.jpg")
    trials = listed(tmp_path / "t.txt", "{a} {b}", "{k}.jpg", rows=slice(500))
    assert "cannot all be mates" in Run(scores, "--pairs", trials).said
    labels = write(tmp_path / "l.txt", "".join(f"{k}.jpg {p}\n" for k, p in enumerate(PERSON)))
    assert_right(Run(scores, "--pairs", trials, "--labels", labels), 20, MATE[:500], SCORE[:500])


def test_the_starts_of_names_show_that_0_marks_a_mate(tmp_path):
    named = names("p{person}_{k}.jpg")
    table = {"img1": named[ONE], "img2": named[OTHER], "label": 1 - MATE, "score": SCORE}
    pd.DataFrame(table).to_csv(tmp_path / "a.csv", index=False)
    assert_right(Run(tmp_path / "a.csv"))


def test_ijb_pools_each_medium_and_then_each_template(tmp_path):
    template, medium = np.arange(120) // 3, np.arange(120) // 3 * 2 + (np.arange(120) % 3 > 0)
    pooled = pd.DataFrame(VECTORS).groupby([template, medium]).mean().groupby(level=0).mean()
    unit = pooled.to_numpy() / np.linalg.norm(pooled, axis=1, keepdims=True)
    gallery, probe = 2 * np.indices((20, 20)).reshape(2, -1)[:, 3:] + [[0], [1]]
    mate, score = gallery // 2 == probe // 2, (unit[gallery] * unit[probe]).sum(axis=1)
    np.savetxt(tmp_path / "pairs.txt", np.c_[gallery, probe, mate], fmt="%d")
    write(
        tmp_path / "meta.txt", "".join(map("{}.jpg {} {}\n".format, range(120), template, medium))
    )
    np.save(tmp_path / "scores.npy", score)
    np.save(tmp_path / "vectors.npy", VECTORS)
    pairs, labels = ["--pairs", tmp_path / "pairs.txt"], ["--labels", tmp_path / "meta.txt"]
    assert_right(Run(tmp_path / "scores.npy", *pairs), 21, mate, score)  # one mate is not listed
    assert_right(Run(tmp_path / "vectors.npy", *pairs, *labels), 21, mate, score)

    table = pd.DataFrame({"subject": PERSON, "template": template, "medium": medium})
    scores = fs.read_scores(tmp_path / "vectors.npy", labels=table)
    np.testing.assert_allclose(scores.values(), unit @ unit.T, atol=1e-12)


def test_a_column_of_matchers_splits_the_rows(tmp_path):
    rows = pd.DataFrame({"label": 1 * MATE, "score": SCORE})
    both = [rows.assign(model="sharp"), rows.assign(model="dull", score=SCORE.round())]
    pd.concat(both).to_csv(tmp_path / "a.csv", index=False)
    read = fs.read_many([tmp_path / "a.csv"])
    assert list(read) == ["sharp", "dull"]
    np.testing.assert_array_equal(read["sharp"].store.score, SCORE)


@pytest.mark.parametrize("ranked", [True, False])
def test_what_a_search_returned(tmp_path, ranked):
    probe = np.arange(120) % 6 > 0
    matrix, paths = UNIT[probe] @ UNIT[~probe].T, names("{person}/{k}.jpg")
    row, column = np.nonzero(matrix > 0.25)
    if ranked:
        row, column = np.arange(100).repeat(5), np.argsort(-matrix)[:, :5].ravel()
    table = {
        "query": paths[probe][row],
        "gallery": paths[~probe][column],
        "score": matrix[row, column],
    }
    pd.DataFrame(table).to_csv(tmp_path / "a.csv", index=False)
    run, hits = Run(tmp_path / "a.csv").answered("hits"), matrix.argmax(axis=1) == PERSON[probe]
    assert run.figures("rates") == pytest.approx([100 * hits[np.unique(row)].mean()])
    assert "eer" not in run.tables


def test_every_file_that_is_read_is_hashed(tmp_path):
    files = [listed(tmp_path / "run1.txt", "{s}"), listed(tmp_path / "run2.txt", "{s:.2f}")]
    trials = listed(tmp_path / "trials.txt", "{m} {a} {b}")
    words = [f"arc={tmp_path}/run?.txt", "--pairs", str(trials), "--out", str(tmp_path / "out")]
    assert main(["compare", *words, "--tables-only"]) == 0
    run = json.loads((tmp_path / "out" / "results" / "run.json").read_text())
    assert set(run["sha256"]) == set(map(str, [*files, trials]))
    assert pd.read_csv(tmp_path / "out" / "results" / "eer.csv")["algorithm"].tolist() == ["arc"]


def test_the_people_are_found_among_the_columns(tmp_path):
    path = write(tmp_path / "meta.csv", "Number\tName\tSex\n1\tada\tf\n2\tben\tm\n3\tcy\t\n")
    assert fs.read_people(path, "sex", among=["ben"]).to_dict() == {"ada": "f", "ben": "m"}
    with pytest.raises(fs.InputError, match="among Number, Name and Sex"):
        fs.read_people(path, "age")
