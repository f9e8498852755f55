"""Other inputs of the kinds that once gave wrong numbers. Each gives the clean data's figures."""

import numpy as np
import pandas as pd
import pytest

import facestats as fs
from readers.command import Run

RNG = np.random.default_rng(0)
PERSON, SHOT = np.divmod(np.arange(80), 4)
NAME, AGE = np.array([f"p{k:02}" for k in PERSON]), RNG.integers(20, 70, 20)[PERSON]
PATH = np.array([f"{name}/{shot}.jpg" for name, shot in zip(NAME, SHOT, strict=True)])
VECTORS = RNG.normal(RNG.normal(size=(20, 16))[PERSON])
ONE_SET = fs.Scores.from_embeddings(VECTORS, NAME)
PROBE, GALLERY = SHOT > 0, SHOT == 0
MATRIX = ONE_SET.values()[PROBE][:, GALLERY]
TWO_SETS = fs.Scores(MATRIX, None, "similarity", probes=NAME[PROBE], gallery=NAME[GALLERY])
ROW, COLUMN = np.indices(MATRIX.shape).reshape(2, -1)
SCORE, MATE = MATRIX.ravel(), PERSON[PROBE][ROW] == COLUMN
PAIRS = {"probe": PATH[PROBE][ROW], "gallery": PATH[GALLERY][COLUMN], "score": SCORE}


def assert_same(run, answer, scores):
    run = run.answered(answer) if answer else run
    assert run.figures("eer") == pytest.approx([100 * fs.roc(scores).eer], abs=0.01)
    ranks = run.figures("cmc-all-images" if scores.all_against_all else "rates")
    assert ranks == pytest.approx([100 * fs.cmc(scores)[1]])


def paths(form):
    return [form.format(name=NAME[k], shot=SHOT[k], half=SHOT[k] // 2) for k in range(80)]


@pytest.mark.parametrize(
    ("before", "after", "header", "answer"),
    [
        ({}, {"label": PERSON}, True, ""),
        ({}, {"label": PERSON}, False, "17=subject"),
        ({"id": range(80), "name": NAME, "yaw": RNG.normal(size=80)}, {"score": AGE / 7}, True, ""),
        ({"id": range(80), "path": PATH}, {}, True, ""),
        ({"path": PATH, "x": AGE + SHOT, "y": AGE - SHOT}, {}, True, "y=ignore"),
        ({"path": PATH, "label": PERSON % 4}, {}, True, "label=ignore"),
        ({"path": paths("{name}/clip{half}{name}/{shot}.jpg"), "label": PERSON}, {}, True, ""),
        ({"": range(80), "index": NAME}, {}, True, ""),
        ({"Unnamed: 0": NAME}, {}, True, ""),
        ({"index": range(80), "person": PERSON}, {}, False, "2=subject"),
        ({"name": NAME, "sex": np.where(PERSON % 2, "m", "f")}, {}, False, "1=subject"),
        ({"name": NAME, "x": RNG.random(80) * 99, "y": RNG.random(80) * 99}, {}, False, "3=ignore"),
        ({"path": paths("data/{name}/take{half}/{shot}.jpg")}, {}, False, "2"),
        ({"path": paths("site{half}/{name}/{shot}.jpg")}, {}, False, "1"),
        ({"path": paths("session{half}/{name}/crop/{shot}")}, {}, False, ""),
    ],
)
def test_columns_beside_the_embeddings(tmp_path, before, after, header, answer):
    table = pd.concat(map(pd.DataFrame, (before, VECTORS, after)), axis=1)
    table.to_csv(tmp_path / "a.csv", header=header, index=False)
    assert_same(Run(tmp_path / "a.csv"), answer, ONE_SET)


@pytest.mark.parametrize(
    ("arrays", "answer"),
    [
        ({"X": VECTORS, "y": PERSON}, ""),
        ({"arr_0": VECTORS, "arr_1": NAME}, "arr_1"),
        ({"features": VECTORS, "labels": PERSON, "names": NAME[::4], "set": "test"}, ""),
        ({"features": VECTORS, "labels": PERSON, "names": NAME.astype(object)}, ""),
        ({"features": VECTORS, "labels": PERSON, "split": "test"}, ""),
        ({"features": VECTORS, "ids": NAME, "scores": AGE, "imgs": np.ones((80, 2, 2))}, ""),
    ],
)
def test_arrays_beside_the_embeddings(tmp_path, arrays, answer):
    np.savez(tmp_path / "a.npz", **arrays)
    assert_same(Run(tmp_path / "a.npz"), answer, ONE_SET)


@pytest.mark.parametrize(
    ("columns", "answer"),
    [
        (PAIRS | {"match": SCORE > 0.4}, "ignore"),
        (PAIRS | {"label": ~MATE, "method": np.where(ROW < 9, "flash", "daylight")}, ""),
        ({"probe": ROW, "reference": COLUMN, "genuine": MATE, "score": SCORE}, ""),
        ({"img1": PAIRS["gallery"], "img2": PAIRS["probe"], "cosine": SCORE}, "img2=probe"),
        (PAIRS | {"type": np.where(MATE, "Genuine", "Impostor")}, ""),
        ({"source": PAIRS["probe"], "identity": PAIRS["gallery"], "sim": SCORE}, "source=probe"),
    ],
)
def test_columns_of_a_list(tmp_path, columns, answer):
    pd.DataFrame(columns).to_csv(tmp_path / "a.csv")
    assert_same(Run(tmp_path / "a.csv"), answer, TWO_SETS)


@pytest.mark.parametrize(
    ("column", "real", "spoof"), [("is_attack", 0, 1), ("label", "nontarget", "spoof")]
)
def test_spoofs_by_other_names(tmp_path, column, real, spoof):
    attacks = pd.DataFrame({"probe": paths("{name}/mask.jpg"), "gallery": PATH, "score": 0.9})
    rows = [pd.DataFrame(PAIRS | {column: real}), attacks[GALLERY].assign(**{column: spoof})]
    pd.concat(rows).to_csv(tmp_path / "a.csv", index=False)
    assert_same(Run(tmp_path / "a.csv"), "", TWO_SETS)


def test_genuine_and_impostor_scores_side_by_side(tmp_path):
    columns = {"Genuine": pd.Series(SCORE[MATE]), "Impostor": pd.Series(SCORE[~MATE])}
    pd.DataFrame(columns).to_csv(tmp_path / "a.csv", index=False)
    assert Run(tmp_path / "a.csv").figures("eer") == pytest.approx([100 * fs.roc(TWO_SETS).eer])


def test_a_matrix_that_is_the_other_way_round(tmp_path):
    pd.DataFrame(MATRIX, NAME[PROBE], NAME[GALLERY]).T.to_csv(tmp_path / "a.csv")
    np.savez(tmp_path / "b.npz", scores=MATRIX.T, probes=NAME[PROBE], gallery=NAME[GALLERY])
    assert all("other way round" in Run(file).said for file in tmp_path.iterdir())
    assert_same(Run(tmp_path / "a.csv", "--layout", "transposed"), "", TWO_SETS)
    assert_same(Run(tmp_path / "b.npz"), "", TWO_SETS)


def test_numbered_people_are_no_dimensions(tmp_path):
    table = pd.DataFrame(1 - MATRIX, PERSON[PROBE], PERSON[GALLERY])
    table.to_csv(tmp_path / "a.csv", index_label="label")
    assert_same(Run(tmp_path / "a.csv"), "", TWO_SETS)


def test_images_that_went_through_the_network_twice(tmp_path):
    sets = {"probe_f": VECTORS, "gallery_f": VECTORS.astype(np.float16)}
    np.savez(tmp_path / "a.npz", **sets, probes=NAME, gallery=NAME)
    assert Run(tmp_path / "a.npz").answered("all").figures("rates") == [100 * fs.cmc(ONE_SET)[1]]


def test_junk_and_cameras_outside_their_usual_names(tmp_path):
    sets = {"probe_f": VECTORS[PROBE], "gallery_f": np.r_[VECTORS[GALLERY], VECTORS[1:4] + 0.1]}
    np.savez(tmp_path / "a.npz", **sets, probes=PERSON[PROBE], gallery=[*range(20), -1, -1, -1])
    assert_same(Run(tmp_path / "a.npz"), "-1", TWO_SETS)
    assert Run(tmp_path / "a.npz").answered("none").figures("rates") < [100 * fs.cmc(TWO_SETS)[1]]
    labels = {"q_pids": PERSON[GALLERY], "g_pids": PERSON[PROBE]}
    views = {"q_view": SHOT[GALLERY] + 1, "g_view": SHOT[PROBE]}
    np.savez(tmp_path / "b.npz", simmat=MATRIX.T, **labels, **views)
    assert Run(tmp_path / "b.npz").answered("camera").tables["read"]["mate_pairs"].item() == 40


def test_a_gallery_of_nothing_but_junk(tmp_path):
    np.savez(tmp_path / "a.npz", embeddings=VECTORS, labels=[-1] * 80)
    assert "every gallery image is labelled -1" in Run(tmp_path / "a.npz", "--junk=-1").said


def test_an_id_that_numbers_each_persons_images(tmp_path):
    probes = {"probe_subject": NAME[PROBE][ROW], "probe_id": SHOT[PROBE][ROW]}
    table = pd.DataFrame(probes | {"gallery_subject": NAME[GALLERY][COLUMN], "score": SCORE})
    table.to_csv(tmp_path / "a.csv", index=False)
    assert_same(Run(tmp_path / "a.csv"), "", TWO_SETS)


def test_a_misspelt_column_is_refused(tmp_path):
    pd.DataFrame(PAIRS).to_csv(tmp_path / "a.csv")
    assert "no file has" in Run(tmp_path / "a.csv", "--column", "prob=probe").said
    assert "no role" in Run(tmp_path / "a.csv", "--column", "probe=prob").said


def test_what_was_read_precedes_the_verdict(tmp_path):
    pd.DataFrame(PAIRS | {"remark": "fine"}).to_csv(tmp_path / "a.csv", index=False)
    lines = fs.overview(fs.read_many([tmp_path / "a.csv"]))
    assert lines[0].startswith("Read 60 probes against 20 gallery images of 20 people.")
    assert lines[1:] == ["The scores are similarities, as the mates show.", "Not used: 'remark'."]
    assert Run(tmp_path / "a.csv").said.startswith(" ".join(lines))


def test_one_set_under_two_roots_is_one_set(tmp_path):
    matrix = VECTORS @ VECTORS.T
    pd.DataFrame(matrix, "query/" + PATH, "db/" + PATH).to_csv(tmp_path / "a.csv")
    assert_same(Run(tmp_path / "a.csv"), "", fs.Scores(matrix, NAME, "similarity"))


@pytest.mark.parametrize("utterance", ["spk{person}-{k}", "u{k}"])
def test_kaldis_speakers(tmp_path, utterance):
    tried = [(k, (PERSON[k] + step) % 20) for k in range(80) for step in (0, 1)]
    names = [f"spk{one} {utterance.format(person=PERSON[k], k=k)}" for k, one in tried]
    marks, scores = ["target", "nontarget"] * 80, RNG.normal([2, 0] * 80)
    for file, column in (("trials", marks), ("scores", scores)):
        (tmp_path / file).write_text("".join(map("{} {}\n".format, names, column)))
    run = Run(tmp_path / "scores", "--pairs", tmp_path / "trials")
    assert run.tables["read"][["people", "mate_pairs"]].to_numpy().tolist() == [[20, 80]]


@pytest.mark.parametrize("column", ["match", "label"])
@pytest.mark.parametrize("names", [{}, {"probe": ROW, "gallery": COLUMN}])
def test_marks_that_may_be_the_matchers_own_decisions(tmp_path, column, names):
    def run(**marks):
        pd.DataFrame(names | {"score": SCORE} | marks).to_csv(tmp_path / "a.csv", index=False)
        return Run(tmp_path / "a.csv")

    doubted = run(**{column: SCORE > 0.4})
    assert "own decisions" in doubted.said
    assert doubted.answered("=mate").figures("eer") == [0]
    for clear in (run(**{column: MATE}), run(is_match=SCORE > 0.4, label=MATE)):
        assert "own decisions" not in clear.said
        assert clear.figures("eer") == pytest.approx([100 * fs.roc(TWO_SETS).eer])


def test_labels_that_a_wide_gap_parts_get_only_a_caution(tmp_path):
    pd.DataFrame({"score": SCORE + 9 * MATE, "label": MATE}).to_csv(tmp_path / "a.csv", index=False)
    run = Run(tmp_path / "a.csv")
    assert run.figures("eer") == [0] and "own decisions" in run.said


def test_a_label_that_a_spreadsheet_gave_a_decimal():
    (finding,) = fs.Scores(np.eye(3), ["7", "7.0", "7"], check=False).findings
    assert finding.caution and "(7, 7.0)" in finding.text


@pytest.mark.parametrize(
    "name", [np.where(PERSON % 3, "Smith", NAME), np.array(["calm", "sad", "glad", "cross"])[SHOT]]
)
def test_a_name_that_the_folders_contradict(tmp_path, name):
    np.savez(tmp_path / "a.npz", embeddings=VECTORS, name=name, path=PATH)
    assert_same(Run(tmp_path / "a.npz"), "name=ignore", ONE_SET)
    sides = {"probe_name": name[PROBE][ROW], "gallery_name": np.roll(name, 1)[::4][COLUMN]}
    sides |= {"probe_path": PAIRS["probe"], "gallery_path": PAIRS["gallery"], "score": SCORE}
    pd.DataFrame(sides).to_csv(tmp_path / "b.csv", index=False)
    assert_same(Run(tmp_path / "b.csv"), "name=ignore", TWO_SETS)
    pd.DataFrame(sides | {"label": MATE}).to_csv(tmp_path / "c.csv", index=False)
    assert_same(Run(tmp_path / "c.csv"), "", TWO_SETS)


def test_a_name_beside_folders_that_are_not_people(tmp_path):
    for folder, answer in (("session{half}", ""), ("lab{half}b", "name=subject")):
        images = paths(folder + "/{name}{shot}.jpg")
        np.savez(tmp_path / "a.npz", embeddings=VECTORS, name=NAME, path=images)
        assert_same(Run(tmp_path / "a.npz"), answer, ONE_SET)


@pytest.mark.parametrize("corner", ["probe", "index"])
def test_row_numbers_before_a_matrix_of_numbered_people(tmp_path, corner):
    table = pd.DataFrame(ONE_SET.values(), PERSON + 1, PERSON + 1)
    table.reset_index(names=corner).to_csv(tmp_path / "a.csv")
    assert_same(Run(tmp_path / "a.csv"), "", ONE_SET)


def test_sets_that_no_header_announces(tmp_path):
    sets = np.where(PROBE, "probe", "gallery")
    np.savez(tmp_path / "a.npz", embeddings=VECTORS, subjects=NAME, split=sets)
    assert_same(Run(tmp_path / "a.npz"), "", TWO_SETS)
    np.save(tmp_path / "b.npy", VECTORS)
    (tmp_path / "b.txt").write_text("".join(map("{} {}\n".format, NAME, sets)))
    assert_same(Run(tmp_path / "b.npy", "--labels", tmp_path / "b.txt"), "", TWO_SETS)
