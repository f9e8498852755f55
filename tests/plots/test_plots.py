import io
from itertools import combinations
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import facestats as fs
from facestats import plots
from facestats.plots.style import pens
from facestats.plots.trials import bin_edges


def assert_legible(figure):
    """No text that is drawn leaves the figure, and no upright ones overlap. Returns them."""
    texts, draw = [], Text.draw
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    with mock.patch.object(Text, "draw", lambda text, to: (texts.append(text), draw(text, to))):
        figure.draw_without_rendering()
    texts = [text for text in texts if text.get_visible() and text.get_text()]
    boxes = {text: text.get_window_extent().padded(-1) for text in texts}
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes.values())
    upright = [text for text in boxes if text.get_rotation() % 90 == 0]
    assert not [
        pair for pair in combinations(upright, 2) if boxes[pair[0]].overlaps(boxes[pair[1]])
    ]
    return texts


@pytest.mark.parametrize("probes", [10, 25, 100, 256])
@pytest.mark.parametrize("steps", [0, 1, 7, 15, 16, 17, 32, 45])
def test_no_bin_is_out_of_reach(probes, steps):
    possible = np.arange(3, 4 + steps) / probes
    counts = np.histogram(possible, bin_edges(possible, probes))[0]
    assert len(counts) == min(16, steps + 1)
    assert counts.sum() == len(possible)
    assert counts.min() >= 1


def test_sixteen_bins_are_numpys_from_minimum_to_maximum():
    hits = np.random.default_rng(0).binomial(256, 0.67, 100)
    ours = np.histogram(hits / 256, bin_edges(hits / 256, 256))[0]
    assert list(ours) == list(np.histogram(hits, 16)[0])


def test_boxes_are_drawn_as_the_paper_draws_them():
    batches = {"few": np.arange(5.0), "many": np.r_[np.arange(9.0), 19]}
    axes = plots.boxes(batches, "score").axes[0]
    few, many = axes.patches
    assert many.get_width() == pytest.approx(2 * few.get_width())
    assert (few.get_y(), few.get_height()) == (1, 2)
    assert (axes.lines[0].get_marker(), list(axes.lines[0].get_ydata())) == ("x", [2, 4.5])
    assert np.concatenate(axes.collections[0].get_segments())[:, 1].max() == 19


def test_no_algorithm_is_flattened_by_the_scale_of_another():
    raw = {"cosine": np.linspace(0, 2, 9), "pixels": np.linspace(1000, 27000, 9)}
    axes = plots.boxes(raw, "Raw score").axes[0]
    assert [box.get_width() for box in axes.patches] == [0.5, 0.5]
    assert [text.get_text() for text in axes.texts] == ["0", "2", "1,000", "27,000"]
    axes = plots.ecdfs({"Raw score": raw}).axes[0]
    assert [np.ptp(line.get_xdata()) for line in axes.lines] == [1, 1]
    assert "own scale" in axes.get_xlabel()


@pytest.mark.parametrize("count", [2, 15, 60])
def test_each_dot_of_a_cluster_is_on_its_own_algorithms_row(count):
    values = np.r_[2.0, np.linspace(1.001, 1, count - 1)]
    means = pd.Series(values, [f"matcher {number}" for number in range(count)])
    figure = plots.clusters(means, {"SNK": [list(means.index[:2]), list(means.index[1::2])]})
    assert_legible(figure)
    axes = figure.axes[0]
    rows, (x, y) = axes.get_yticks(), axes.lines[0].get_data()
    assert list(y[x == x.min()]) == list(rows[:2])
    assert list(y[x == x.max()]) == list(rows[1::2])
    assert list(axes.collections[3].get_offsets()[:, 1]) == list(values)


def test_a_pair_is_shaded_by_its_adjusted_and_its_unadjusted_p():
    table = pd.DataFrame({"a": list("xxy"), "b": list("yzz"), "difference": [-0.1, 0.2, 0.3]})
    table = table.assign(p=[0.2, 0.06, 0.01], unadjusted_p=[0.06, 0.049, 0.004])
    axes = plots.pairs(table, ["y", "x", "z"], 0.05).axes[0]
    assert axes.collections[0].get_array().tolist() == [[None, 0, 2], [None, None, 1], [None] * 3]
    numbers = {text.get_position(): text.get_text() for text in axes.texts}
    assert numbers == {(1, 0): "10.0", (2, 1): "20.0", (2, 0): "30.0"}


def test_a_row_that_trails_its_column_is_not_drawn_as_leading():
    scores = fs.simulate(30, noise={"poor": 1.5, "good": 0.7})
    rate, error = fs.compare(scores), fs.compare(scores, "eer")

    def cell(given):
        axes = plots.pairs(given).axes[0]
        return axes.get_yticklabels()[0].get_text(), axes.texts[0].get_text()

    lead, gain = (f"{100 * np.ptp(each.rates['rate']):.1f}" for each in (rate, error))
    assert cell(rate.pairs) == ("poor", f"−{lead}")
    assert [cell(rate), cell(error)] == [("good", lead), ("good", gain)]


def exact_roc(mates, non_mates):
    people = np.arange(len(mates))
    matrix = np.resize(np.array(non_mates, dtype=float), (len(mates), len(mates)))
    matrix[people, people] = mates
    return fs.roc(fs.Scores(matrix, probes=people, gallery=people, kind="similarity"))


@pytest.mark.parametrize("mates", [[9] * 6, [9, 9, 9, 9, 9, 3.5], [0] * 6])
def test_no_false_rejects_are_drawn_as_none(mates):
    curve = exact_roc(mates, [1, 2, 3, 4, 5])
    axes = plots.det(curve).axes[0]
    ticks = {label.get_text(): label.get_position()[1] for label in axes.get_yticklabels()}
    end = "0%" if curve.accept_rate(0.6) else "100%"
    assert ticks[end] in axes.lines[0].get_ydata()
    assert axes.get_ylim()[0] < ticks[end] < axes.get_ylim()[1]


@pytest.mark.parametrize("noise", [0.001, 0.5, 50])
@pytest.mark.parametrize("people", [3, 30])
def test_every_tick_is_a_possible_value(people, noise):
    scores = fs.simulate(people, noise={"only": noise})
    compared, verified, run = fs.compare(scores), fs.verify(scores), fs.permute(scores["only"])
    figures = [plots.intervals(compared), plots.roc(verified), plots.det(verified)]
    for figure in [plots.cmc(compared), *figures, plots.histograms(run)]:
        texts = [text.get_text() for text in assert_legible(figure)]
        rates = [float(text[:-1].replace("−", "-")) for text in texts if text.endswith("%")]
        assert len(set(rates)) > 1 and min(rates) >= 0 and max(rates) <= 100
    assert plots.cmc(compared).axes[0].get_xticks()[0] == 1


@pytest.mark.parametrize("count", [2, 16, 60])
def test_long_names_of_many_algorithms_stay_legible(count):
    noise = {f"Wide_ResNet_Model_{number:02}": 1 + number / 50 for number in range(count)}
    scores = fs.simulate(12, 3, noise=noise)
    compared, matches = fs.compare(scores), fs.match_scores(scores)
    means = matches.pivot_table("score", "algorithm", "subject", observed=True)
    for plot in (plots.cmc, plots.intervals, plots.pairs):
        assert_legible(plot(compared))
    for plot in (plots.boxes, plots.traces, plots.ecdfs):
        assert_legible(plot(matches))
    assert_legible(plots.traces(means))


@pytest.mark.parametrize("families", [["PCA"], ["PCA", "ICA1", "ICA2", "LDA"], ["a", "b", "c"]])
def test_each_algorithm_has_its_own_pen_however_they_are_sorted(families):
    names = [f"{family}+{metric}" for family in families for metric in ("L1", "L2", "cos", "mah")]
    styles = pens(names)
    assert len({(pen["color"], pen["marker"]) for pen in styles.values()}) == len(names)
    assert len({pen["color"] for pen in styles.values()}) >= 4
    assert pens(reversed(names)) == styles


def test_of_too_many_curves_the_best_are_named():
    result = fs.compare(fs.simulate(12, 3, noise={f"m{n}": 3 - n / 12 for n in range(30)}))
    texts = [text.get_text() for text in plots.cmc(result).axes[0].get_legend().texts]
    assert texts == [*result.order[:8], "22 others"]


def test_labels_stay_text():
    names = ["$a_b$", r"$\nonsense{$", "_private"]
    curves = pd.DataFrame({"algorithm": names, "rank": 1, "rate": [0.2, 0.4, 0.6]})
    figure = plots.cmc(curves)
    figure.savefig(io.BytesIO(), format="pdf")
    labels = figure.axes[0].get_legend().texts
    assert [label.get_text() for label in labels] == names
    assert not any(label.get_parse_math() for label in labels)


def test_an_algorithm_keeps_its_colour():
    first = plots.colour("one of mine")
    assert plots.colour("another of mine") != first
    assert plots.colour("one of mine") == first


def test_a_curve_that_would_hide_another_is_dashed():
    one = fs.cmc(fs.simulate(12, noise={"A": 1.0})["A"])
    lines = plots.cmc({"first": one, "copy": one, "other": one / 2}).axes[0].lines
    assert [line.is_dashed() for line in lines] == [False, True, False]


def test_the_axis_of_a_perfect_rate_ends_there():
    axes = plots.cmc(pd.Series(1.0, range(1, 6))).axes[0]
    assert 1 < axes.get_ylim()[1] < 1.01


@pytest.mark.parametrize(
    "name", ["人脸识别模型第{}版本的比较结果与全部分数文件", "Wide_ResNet_Model_{}"]
)
@pytest.mark.parametrize("count", [1, 4, 7])
def test_panels_of_measures_and_of_trials_stay_legible(name, count):
    scores = fs.simulate(12, 3, noise={name.format(k): 0.4 + k / 5 for k in range(4)})
    measures = ["tar@1e-4", "fnir@0.1", "map", "phi-pit", "eer", "rank-1", "rank-5"][:count]
    assert_legible(plots.measures({each: fs.compare(scores, each) for each in measures}))
    assert_legible(plots.histograms({name: fs.permute(each) for name, each in scores.items()}))
