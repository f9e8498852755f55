import numpy as np
import pytest
from scipy import optimize, sparse

import facestats as fs
from facestats.measures import pool
from facestats.measures.roc import roc
from facestats.scores import sweep as blocks
from plain_statistics import LAYOUTS, awkward


def plain_rates(example, levels):
    """False-accept and accept rates at each level of closeness."""
    return [
        (example.closeness[example.counted & side] >= np.c_[levels]).mean(axis=1)
        for side in (~example.same, example.same)
    ]


@pytest.mark.parametrize("kind", ["distance", "similarity"])
@pytest.mark.parametrize("layout", [*LAYOUTS, "list"])
@pytest.mark.parametrize("few_ahead", [0, 2], ids=["rivals raised", "rivals picked out"])
def test_agrees_with_trying_every_threshold(layout, kind, few_ahead, monkeypatch):
    monkeypatch.setattr(pool, "FEW_AHEAD", few_ahead)
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 150)
    example = awkward(layout, kind)
    found = roc(example.scores)
    curve = found.curve()[1:]  # no threshold is strict enough to turn away an infinite score
    levels = curve["threshold"] * (-1 if kind == "distance" else 1)
    np.testing.assert_allclose(curve[["false_accept", "accept"]].T, plain_rates(example, levels))

    every = np.unique(example.closeness[~np.isnan(example.closeness)])[::-1]
    false, true = (np.r_[0, rates] for rates in plain_rates(example, every))
    for target in [*false, *np.linspace(0, 1, 21)]:
        assert found.accept_rate(target) == true[false <= target].max()
    steps = np.arange(len(false))
    crossing = optimize.brentq(lambda at: np.interp(at, steps, false + true - 1), 0, steps[-1])
    assert found.eer == pytest.approx(np.interp(crossing, steps, false))


@pytest.mark.parametrize("lowest", [0.5, 0, np.finfo(np.float32).min])
@pytest.mark.parametrize("order", "CF")
def test_rivals_behind_the_lowest_mate_never_tie_with_it(lowest, order):
    matrix = np.array([[lowest, lowest, -np.inf], [2, 3, np.nan]], np.float32, order=order)
    found = roc(fs.Scores(matrix, kind="similarity", probes=[0, 1], gallery=[0, 1, 2], check=False))
    assert found.false_accepts[found.accepts == 1].min() == 2 / 4


def test_a_symmetric_pair_counts_once():
    scores = fs.simulate(10, 3, noise={"A": 1})["A"]
    assert (roc(scores).mates, roc(scores).non_mates) == (30, 405)
    lopsided = fs.Scores(scores.values() + np.arange(30), scores.probes, "distance")
    assert (roc(lopsided).mates, roc(lopsided).non_mates) == (60, 810)


def test_float32_thresholds_give_their_rates():
    matrix = np.random.default_rng(0).random((20, 20), dtype=np.float32)
    curve = roc(fs.Scores(matrix, probes=range(20), gallery=range(20), kind="distance")).curve()
    accepted = matrix.diagonal() <= curve[["threshold"]].to_numpy()
    np.testing.assert_array_equal(accepted.mean(axis=1), curve["accept"])


def test_a_list_over_many_images_is_never_made_dense():
    people = np.arange(200_000)
    pairs = sparse.diags_array([2.0, 1.0], offsets=[0, 1], shape=(len(people),) * 2)
    found = roc(fs.Scores(pairs, probes=people, gallery=people, kind="similarity"))
    assert (found.mates, found.non_mates, found.eer) == (200_000, 199_999, 0)


@pytest.mark.parametrize(
    ("row", "eer", "best"),
    [([np.nan, np.nan, 1, 2], 1, 0), ([1, np.nan, np.nan, np.nan], 0.5, 0.5), ([np.nan] * 4, 1, 0)],
)
def test_failures_are_never_accepted(row, eer, best):
    found = roc(fs.Scores([row], probes=["A"], gallery=list("AABC"), kind="distance"))
    assert (found.eer, found.accept_rate(1)) == (eer, best)


def test_bad_input_is_refused():
    with pytest.raises(fs.InputError, match="different people"):
        roc(fs.Scores(np.eye(2), list("AA"), "distance"))
    with pytest.raises(fs.InputError, match="no probe has a mate"):
        roc(fs.Scores(np.eye(2), list("AB"), "distance"))
    for target in (-0.1, 5, np.nan, "1%"):
        with pytest.raises(fs.InputError, match="from 0 to 1"):
            roc(awkward("two sets").scores).accept_rate(target)
