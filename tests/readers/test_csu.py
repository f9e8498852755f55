import numpy as np
import pytest

import facestats as fs
from readers.made_up import assert_holds, distances, noted, refusal, write

NAMES = [f"{k // 2:05}f{'ab'[k % 2]}010.sfi" for k in range(24)]
PEOPLE = [name[:5] for name in NAMES]
MATRIX = distances() * np.linspace(1, 2, 24)[:, None] - 5


def directory(folder, names=NAMES):
    rng = np.random.default_rng(0)
    for name, row in zip(names, MATRIX, strict=True):
        write(folder / name, "".join(f"{names[k]}  {row[k]}\n" for k in rng.permutation(24)))
    return folder


def test_lines_are_matched_by_name(tmp_path):
    write(tmp_path / ".DS_Store", "\0")
    scores = fs.read_scores(directory(tmp_path))
    assert_holds(scores, MATRIX, PEOPLE)
    assert (scores.kind, scores.all_against_all) == ("distance", True)


@pytest.mark.parametrize("inside", [True, False])
def test_a_list_names_the_people_and_picks_the_images(tmp_path, inside):
    names = [f"image{k:02}.sfi" for k in range(24)]
    folder = directory(tmp_path / "pca", names)
    lines = [f"image{k:02}.pgm \timage{k + 1:02}.pgm \r\n" for k in range(0, 20, 2)]
    listed = write((folder if inside else tmp_path) / "list.srt", "".join(lines))
    scores = fs.read_scores(folder, labels=None if inside else listed)
    assert_holds(scores, MATRIX[:20, :20], [f"image{k - k % 2:02}" for k in range(20)])
    assert noted(scores, "left out: 4")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[:10], "there is no line for"),
        (lambda lines: [*lines, f"{NAMES[5]} 99"], f"{NAMES[5][:-4]} comes again"),
        (lambda lines: [*lines, "other.sfi 1"], "other has a distance but no file"),
        (lambda lines: [*lines[:3], "x.sfi far"], "line 4, column 2"),
        (lambda lines: [*lines[:3], "x.sfi"], "line 4 has 1 cells"),
        (lambda lines: [], "empty"),
    ],
)
def test_a_bad_file_is_named(tmp_path, change, message):
    file = directory(tmp_path) / NAMES[3]
    write(file, "\n".join(change(file.read_text().splitlines())))
    found = refusal(tmp_path)
    assert found.startswith(NAMES[3]) and message in found


@pytest.mark.parametrize(
    ("text", "message"),
    [("absent.sfi\n", "has no distance file"), (f"{NAMES[0]}\n{NAMES[0]}\n", "line 2 lists")],
)
def test_a_bad_list(tmp_path, text, message):
    assert message in refusal(directory(tmp_path / "pca"), labels=write(tmp_path / "a.srt", text))


def test_a_folder_of_something_else(tmp_path):
    assert "no distance files" in refusal(tmp_path)
    write(tmp_path / "a.csv", ",A,B\nA,.1,.9\nB,.8,.2\n")
    assert "name score files one by one" in refusal(tmp_path)
