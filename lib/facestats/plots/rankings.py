"""Who is ahead of whom: pairwise verdicts and clusters."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from facestats.errors import InputError
from facestats.measures.phi_pit import MeanPhiPit
from facestats.plots.labels import labels, spread
from facestats.plots.layout import panel
from facestats.plots.style import BLUE, INK, MATCH_SCORE, PALE, SKY, colours

Groups = Sequence[Sequence[str]]
MOST_NUMBERED = 20  # with more algorithms, a pair's cell has no room for its number


def pairs(
    table: Any,
    order: Sequence[str] | None = None,
    alpha: float = 0.05,
    *,
    ax: Axes | None = None,
) -> Figure:
    """By how much each row's algorithm leads each column's, in points if the measure is a rate.

    A cell is dark where the adjusted p is below `alpha`, and pale blue where only the unadjusted
    one is. With more than 20 algorithms the cells carry no numbers.

    Parameters
    ----------
    table
        What `intervals` takes, or the result of `fs.tukey`; or a result's ``pairs``, with its
        `order` and `alpha`. A table does not say which way is better, so it gives row less column.

    Examples
    --------
    >>> figure = fs.plots.pairs(fs.compare(fs.simulate(30, noise={"a": 1.4, "b": 1.2, "c": 1.0})))
    """
    rates, better = True, 1
    if not isinstance(table, pd.DataFrame):
        result = getattr(table, "eer", table)
        table, alpha = result.pairs, result.alpha
        table = table.assign(unadjusted_p=getattr(result, "unadjusted_p", table["p"]))
        order = result.means.index if hasattr(result, "means") else result.order
        measure = getattr(result, "measure", MeanPhiPit)  # Tukey's means are of match scores
        rates, better = measure.is_rate, -1 if measure.lower_is_better else 1
    names = pd.Index(pd.unique(table[["a", "b"]].to_numpy().ravel()) if order is None else order)
    if (count := len(names)) < 2:
        raise InputError("there are no pairs to draw: that takes two algorithms or more")
    a, b = (names.get_indexer(table[side]) for side in "ab")
    rows, columns = np.sort([a, b], axis=0)
    leads = better * np.sign(b - a) * table["difference"]
    cells = np.full((count, count), np.nan)
    alone = table.get("unadjusted_p", table["p"])
    cells[rows, columns] = np.where(table["p"] < alpha, 2, alone < alpha)
    step = min(0.29, 6 / count)
    figure, axes = panel(ax, height=1.5 + step * count, width=2.5 + 0.6 * count)
    shades, edges = (
        ListedColormap(["#f0f0f0", SKY + "70", BLUE]),
        np.arange(count + 1) - 0.5,
    )
    axes.pcolormesh(edges, edges, cells, cmap=shades, vmin=0, vmax=2, ec="white", lw=3 * step)
    for row, column, gap in zip(rows, columns, leads, strict=True):
        if count <= MOST_NUMBERED and not np.isnan(gap):
            text = (f"{100 * gap:z.1f}" if rates else f"{gap:z.2f}").replace("-", "−")
            ink = "white" if cells[row, column] == 2 else INK
            axes.text(column, row, text, ha="center", va="center", size=7.5, color=ink)
    texts, size = list(labels(names, 22).values()), min(8.5, 56 * step)
    axes.xaxis.tick_top()
    slant: dict = {"rotation": 55 if count <= MOST_NUMBERED else 90, "rotation_mode": "anchor"}
    axes.set_xticks(range(1, count), texts[1:], size=size, ha="left", va="center", **slant)
    axes.set_yticks(range(count - 1), texts[:-1], size=size)
    axes.tick_params(length=0)
    axes.set(xlim=(0.5, count - 0.5), ylim=(count - 1.5, -0.5), frame_on=False)
    return figure


def clusters(
    means: Any, procedures: Mapping[str, Groups] | None = None, *, ax: Axes | None = None
) -> Figure:
    """A row for each algorithm, and a bar for each cluster with a dot on each member's row.

    A row is at the height of its mean, as in paper 2, but moves aside if it would touch another.

    Parameters
    ----------
    means
        The result of `fs.snk`, `fs.tukey` or `fs.rank_phi_pit`, or a mapping from title to result;
        or each algorithm's mean, with `procedures`.
    procedures
        The clusters of each procedure, by its title.

    Examples
    --------
    >>> scores = fs.simulate(30, noise={"a": 1.4, "b": 1.05, "c": 1.0})
    >>> snk = fs.snk(fs.match_scores(scores))
    >>> figure = fs.plots.clusters({"SNK": snk, "Over people": fs.rank_phi_pit(scores)})
    """
    scale = f"Mean {MATCH_SCORE}"
    if procedures is None:
        results = means if isinstance(means, Mapping) else {"": means}
        procedures = {
            title: each.clusters if hasattr(each, "clusters") else each.groups
            for title, each in results.items()
        }
        first = next(iter(results.values()))
        means = first.means if hasattr(first, "means") else first.rates.iloc[:, 0]
        scale = first.measure.name if hasattr(first, "measure") else scale
    texts, height = labels(means.index, 24), max(3, 0.2 * len(means) + 1.6)
    # Across the axes, one unit is the room for one bar.
    fewest = max(5, sum(map(len, procedures.values())) / 4)
    spans = np.array([max(fewest, len(groups) + 2) for groups in procedures.values()])
    right, margin = spans.sum(), 1.6 + 0.07 * max(map(len, texts.values()))
    figure, axes = panel(ax, height=height, width=margin + 0.3 * right)
    step = 60 * (figure.get_figwidth() - margin) / right  # in points
    pad = 0.05 * (np.ptp(means) or 1)
    low, high = means.min() - pad, means.max() + pad
    gap = 0.17 * (high - low) / (height - 0.5)
    rows = pd.Series(spread(means.to_numpy(), gap, low + pad / 2, high - pad / 2), means.index)
    shades, edge = list(colours(means.index).values()), 1.12 * right
    leaders = [[(right, rows[name]), (edge, mean)] for name, mean in means.items()]
    axes.hlines(rows, 0, right, color=PALE, linewidth=0.5)
    axes.vlines(spans.cumsum()[:-1], low, high, color="white", linewidth=8)
    axes.add_collection(LineCollection(leaders, colors=shades, linewidth=1))
    axes.scatter([edge] * len(means), means, 14, shades, clip_on=False, zorder=3)
    for middle, (title, groups) in zip(spans.cumsum() - spans / 2, procedures.items(), strict=True):
        places = middle + np.arange(len(groups)) - (len(groups) - 1) / 2
        members = [rows[list(group)].to_numpy() for group in groups]
        bar: dict = {"color": PALE, "linewidth": min(7, 0.75 * step), "capstyle": "round"}
        axes.vlines(places, [min(each) for each in members], [max(each) for each in members], **bar)
        x, y = np.repeat(places, list(map(len, groups))), np.concatenate(members)
        axes.plot(x, y, "o", color=INK, markersize=min(3.5, 0.6 * step), markeredgewidth=0)
        axes.text(middle, 1.01, title, ha="center", size=9.5, transform=axes.get_xaxis_transform())
    names = [f"{texts[name]}  {mean:z.2f}".replace(" -", " −") for name, mean in means.items()]
    axes.set_yticks(rows, names, size=8.5)
    axes.set(xlim=(0, edge), ylim=(low, high), xticks=[], frame_on=False)
    axes.tick_params(left=False)
    axes.secondary_yaxis("right").set_ylabel(scale, wrap=True)
    return figure
