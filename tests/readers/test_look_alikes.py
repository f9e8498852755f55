"""Files that have the shape of another kind of file, and would give a wrong figure as that kind."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_curve

import facestats as fs
from readers.command import Run
from readers.made_up import PEOPLE, TWICE, refusal, similarities, vectors, write


def pairs(mates, others):
    mate = np.arange(mates + others) < mates
    return mate, np.random.default_rng(0).normal(2 * mate, 1 + mate)


def assert_accepts(run, mate, similarity):
    false, true, _ = roc_curve(mate, similarity, drop_intermediate=False)
    assert run.figures("accept") == pytest.approx([100 * true[false <= 0.01].max()])


@pytest.mark.parametrize(("heading", "others"), [("distance", 200), ("score", 2000)])
def test_a_list_that_writes_0_for_a_mate(tmp_path, heading, others):
    mate, similarity = pairs(200, others)
    path = tmp_path / "a.csv"
    pd.DataFrame({heading: -similarity, "label": 1 - mate}).to_csv(path, index=False)
    assert_accepts(Run(path).answered("impostor"), mate, similarity)
    pd.DataFrame({heading: -similarity, "is_impostor": ~mate}).to_csv(path, index=False)
    assert_accepts(Run(path), mate, similarity)
    pd.DataFrame({heading: -similarity, "label": 1 * mate}).to_csv(path, index=False)
    assert_accepts(Run(path), mate, similarity)


def test_a_list_that_is_mostly_mates(tmp_path):
    mate, similarity = pairs(900, 200)
    path = tmp_path / "a.csv"
    pd.DataFrame({"score": similarity, "label": 1 * mate}).to_csv(path, index=False)
    assert_accepts(Run(path).answered("=mate"), mate, similarity)
    pd.DataFrame({"score": similarity, "is_genuine": 1 * mate}).to_csv(path, index=False)
    assert_accepts(Run(path), mate, similarity)


def test_five_columns_with_marks_in_the_third_are_not_bobs(tmp_path):
    one, other = np.triu_indices(12, 1)
    rows = zip(one, other, 1 * (one // 3 == other // 3), strict=True)
    lines = [f"{a} {b} {mate} {a % 5} {mate + a / 7 + b / 100}\n" for a, b, mate in rows]
    assert "which columns are the probe" in refusal(write(tmp_path / "a.txt", "".join(lines)))


@pytest.mark.parametrize("gallery", [PEOPLE, np.sort(PEOPLE)], ids=["as they come", "sorted"])
def test_scores_against_a_gallery_with_no_header_are_not_embeddings(tmp_path, gallery):
    path = tmp_path / "a.csv"
    pd.DataFrame(similarities(TWICE, gallery), TWICE).to_csv(path, header=False)
    assert "as scores against a gallery do" in refusal(path)
    assert fs.read_scores(path, metric="cosine").shape == (24, 24)
    pd.DataFrame(np.c_[vectors(), vectors(1)[:, :4]], TWICE).to_csv(path, header=False)
    assert fs.read_scores(path).shape == (24, 24)


def test_a_second_word_that_every_person_has_is_no_part_of_the_name(tmp_path):
    np.save(path := tmp_path / "a.npy", np.r_[vectors(), vectors() + 0.1 * vectors(1)])
    people, light = np.tile(TWICE, 2), ["dim", "bright"] * 24
    lines = [f"{person} {word}\n" for person, word in zip(people, light, strict=True)]
    labels = write(tmp_path / "labels.txt", "".join(lines))
    assert "of 12 people" in Run(path, "--labels", labels).answered(":1=subject").said
    write(labels, "".join(f"{person[::-1]}a {person}son\n" for person in people))
    assert len(fs.read_scores(path, labels=labels).people) == 12
