"""Estimates in named rows: of algorithms, their differences, groups and people."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from facestats.measures.by_group import RATES
from facestats.plots.labels import labels, legend, name_rows
from facestats.plots.layout import ROW, panel, panels, percent, side_by_side
from facestats.plots.style import BLUE, GRID, INK, SKY, colours, pens

MOST_ACROSS = 4  # panels
MOST_SERIES = 6  # algorithms within one row


def intervals(
    table: Any, xlabel: str = "", *, rates: bool = True, ax: Axes | None = None
) -> Figure:
    """A dot for each estimate and a line for its interval, where it has one, from the top down.

    Strokes mark a result's training runs, or else its folds. Where one person dominates, a hollow
    dot below is the figure with people weighted equally.

    Parameters
    ----------
    table
        The result of `fs.compare`, `fs.rank_phi_pit` or `fs.verify` (its equal error rates); or
        such a result's ``rates`` or ``pairs``.
    rates
        Whether a table holds fractions, to be shown in percent or in points.

    Examples
    --------
    >>> result = fs.compare(fs.simulate(30, noise={"old": 1.2, "new": 1.0}))
    >>> figure = fs.plots.intervals(result)
    >>> figure = fs.plots.intervals(result.pairs, "Difference in points")
    """
    result = None if isinstance(table, pd.DataFrame) else getattr(table, "eer", table)
    figure, axes = panel(ax, height=0.9 + ROW * max(len(result.order if result else table), 4))
    if result:
        _standings(axes, result, result.order)
        texts = list(labels(result.order).values())
        xlabel = xlabel or result.measure.name[0].upper() + result.measure.name[1:]
    elif "difference" in table:
        short = labels([*table["a"], *table["b"]], 24)
        texts = [f"{short[a]} − {short[b]}" for a, b in zip(table["a"], table["b"], strict=True)]
        axes.axvline(0, color=INK, linewidth=0.8)
        _dots(axes, table["difference"], table, [BLUE])
    else:
        texts = list(table.index.map(labels(table.index)))
        _dots(axes, table.iloc[:, 0], table, list(table.index.map(colours(table.index))))
    name_rows(axes, texts)
    axes.set_xlabel(xlabel, wrap=True)
    if result.measure.is_rate if result else rates:
        percent(axes.xaxis, 6, points=not result and "difference" in table)
    return figure


def measures(results: Any, *, ax: Axes | Sequence[Axes] | None = None) -> Figure:
    """A panel of `intervals` for each measure, with the algorithms in the order of the first.

    Parameters
    ----------
    results
        A `fs.Summary`, or results of `fs.compare` by name.

    Examples
    --------
    >>> scores = fs.simulate(30, noise={"old": 1.2, "new": 1.0})
    >>> figure = fs.plots.measures({name: fs.compare(scores, name) for name in ("eer", "map")})
    """
    shown = list(getattr(results, "comparisons", results).values())
    order, rows = shown[0].order, -(-len(shown) // MOST_ACROSS)
    across, height = -(-len(shown) // rows), rows * (1 + ROW * max(len(order), 3))
    figure, grid = side_by_side(ax, len(shown), height, rows)
    for place, (axes, result) in enumerate(zip(grid, shown, strict=True)):
        _standings(axes, result, order)
        name_rows(axes, [] if place % across else list(labels(order, 24).values()), len(order))
        across_panel = axes.get_yaxis_transform()
        axes.hlines(range(len(order)), 0, 1, GRID, linewidth=0.6, transform=across_panel, zorder=0)
        better = "lower" if result.measure.lower_is_better else "higher"
        axes.set_title(textwrap.fill(result.measure.heading, 76 // across), y=1, size=9)
        axes.set_xlabel(f"{better} is better", size=8)
        axes.locator_params("x", nbins=max(2, 8 // across))
        if result.measure.is_rate:
            percent(axes.xaxis, max(2, 8 // across))
    return figure


def _standings(axes: Axes, result: Any, order: list[str]) -> None:
    shades, table = list(colours(order).values()), result.rates.loc[order]
    for row, name in enumerate(order):
        estimate = result.estimates[name]
        if (parts := estimate.by_fold if estimate.by_run is None else estimate.by_run) is not None:
            axes.vlines(parts, row - 0.22, row + 0.22, color=INK, linewidth=0.7, zorder=4)
    _dots(axes, table["rate"], table, shades)
    if result.equally_weighted:
        table = result.equally_weighted.rates.loc[order]
        _dots(axes, table["rate"], table, shades, second=True)


def _dots(axes: Axes, middle: Any, ends: Any, shades: list[str], *, second: bool = False) -> None:
    rows, fill = np.arange(len(middle)) + 0.36 * second, "white" if second else shades
    axes.hlines(rows, ends["low"], ends["high"], colors=shades, linewidth=1 if second else 1.8)
    axes.scatter(middle, rows, 16 if second else 26, edgecolor=shades, facecolor=fill, zorder=3)
    axes.grid(axis="x", visible=True)


def groups(
    result: Any, algorithms: Sequence[str] = (), *, ax: Axes | Sequence[Axes] | None = None
) -> Figure:
    """Each group's false match and false non-match rates, with their intervals, in two panels.

    Parameters
    ----------
    result
        The result of `fs.by_group`.
    algorithms
        Their order, by default as they were given. Only the first six are drawn.

    Examples
    --------
    >>> scores = fs.simulate(40, noise={"old": 1.2, "new": 1.0})
    >>> halves = {name: int(name[1:]) % 2 for name in scores["old"].people}
    >>> figure = fs.plots.groups(fs.by_group(scores, halves))
    """
    names, rows = list(algorithms or result.thresholds.index), result.people.index
    figure, grid = side_by_side(ax, len(RATES), _height(len(rows), len(names)))
    table = result.rates.set_index(["measure", "algorithm", "group"]).sort_index()
    for axes, (measure, title) in zip(grid, RATES.items(), strict=True):
        _series(axes, {name: table.loc[measure, name].loc[rows] for name in names})
        axes.set_xlabel(title.capitalize())
        name_rows(axes, [], len(rows))
    small = dict.fromkeys(result.too_small, " (too small)")
    name_rows(grid[0], [text + small.get(name, "") for name, text in labels(rows, 20).items()])
    legend(grid[-1], outside=ax is None)
    return figure


def people(shares: pd.DataFrame, xlabel: str = "", *, ax: Axes | None = None) -> Figure:
    """A row for each person, with a line and a dot for each of the first six algorithms.

    Parameters
    ----------
    shares
        Subjects x algorithms, such as some rows of a comparison's ``people`` or ``false_accepts``.

    Examples
    --------
    >>> result = fs.compare(fs.simulate(30, noise={"old": 1.2, "new": 1.0}), "tar@0.01")
    >>> figure = fs.plots.people(result.false_accepts.nlargest(5, "new"), "Share of false accepts")
    """
    figure, axes = panel(ax, height=_height(*shares.shape))
    ends = {name: {"estimate": each, "low": 0, "high": each} for name, each in shares.items()}
    _series(axes, {name: pd.DataFrame(each) for name, each in ends.items()})
    axes.set_xlabel(xlabel)
    name_rows(axes, list(labels(shares.index, 24).values()))
    legend(axes, outside=ax is None)
    return figure


def _height(rows: int, series: int) -> float:
    return 0.7 + max(rows * (0.13 + 0.07 * min(series, MOST_SERIES)), ROW * MOST_SERIES)


def _series(axes: Axes, tables: Mapping[Any, pd.DataFrame]) -> None:
    """Each table's rates in its own colour, one below another within each row."""
    texts, styles = labels(tables, 24), list(pens(tables).items())[:MOST_SERIES]
    for turn, (name, pen) in enumerate(styles):
        table, look = tables[name], {"color": pen["color"], "label": texts[name], "markersize": 4.5}
        rows = np.arange(len(table)) + 0.7 * ((turn + 0.5) / len(styles) - 0.5)
        axes.plot(table["estimate"], rows, pen["marker"] or "o", **look)
        axes.hlines(rows, table["low"], table["high"], color=pen["color"], linewidth=1.2)
    axes.update_datalim([(0, 0)])
    axes.set_yticks(np.arange(len(table) - 1) + 0.5, minor=True)
    axes.tick_params(which="minor", length=0)
    axes.grid(axis="y", which="minor")
    axes.grid(axis="x")
    percent(axes.xaxis, 4)


def bars(
    table: pd.DataFrame, *, errors: pd.DataFrame | None = None, target: pd.Series | None = None
) -> Figure:
    """A panel of horizontal bars for each column of shares, with a dashed line at its `target`.

    Examples
    --------
    >>> shares = pd.DataFrame({"coverage": [0.15, 0.96]}, ["trials", "people"])
    >>> figure = fs.plots.bars(shares, target=pd.Series({"coverage": 0.95}))
    """
    figure, grid = panels(
        1, table.shape[1], height=1 + 0.3 * len(table), sharex=True, sharey=True, squeeze=False
    )
    for axes, (title, column) in zip(grid[0], table.items(), strict=True):
        reach = None if errors is None else errors[title].fillna(0)
        drawn = axes.barh(range(len(table)), column.fillna(0), 0.6, xerr=reach, color=SKY)
        texts = ["" if np.isnan(share) else f"{share:.0%}" for share in column]
        axes.bar_label(drawn, texts, padding=4, bbox={"color": "white", "pad": 0.5})
        if target is not None and title in target:
            axes.axvline(target[title], color=INK, linestyle="--", linewidth=0.8, zorder=0)
        axes.set(title=title, xlim=(0, 1.2))
        axes.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])
    name_rows(grid[0, 0], list(labels(table.index, 44).values()))
    return figure
