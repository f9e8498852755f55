"""A line for each column of a table, labelled at its end."""

from collections.abc import Collection

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from facestats.plots.labels import label_ends, labels, name_ticks
from facestats.plots.layout import panel, panels, percent
from facestats.plots.style import FAINT, FEW_POINTS, MATCH_SCORE, MOST_LINES, pens


def traces(
    means: pd.DataFrame, highlight: Collection[str] = (), *, ax: Axes | None = None
) -> Figure:
    """Graphical ANOVA: each algorithm's mean match score, person by person.

    Parameters
    ----------
    means
        The result of `fs.match_scores`, or any table of means: each column is a trace.
    highlight
        Draw only these traces in colour.

    Examples
    --------
    >>> figure = fs.plots.traces(fs.match_scores(fs.simulate(12, noise={"old": 1.2, "new": 1.0})))
    """
    if {"algorithm", "subject", "score"} <= set(means):
        means = means.pivot_table("score", "subject", "algorithm", sort=False, observed=True)
    styles = pens(highlight if len(highlight) else means.columns)
    named = means.columns if means.shape[1] <= MOST_LINES + 6 else list(styles)
    figure, axes = panel(ax, height=max(4, 0.18 * len(named) + 2))
    texts, ends = labels(means.columns, 24), {}
    for name, trace in means.items():
        pen = styles.get(name, FAINT)
        if name in styles and len(means) <= MOST_LINES:
            pen["marker"] = pen["marker"] or "o"
        (line,) = axes.plot(trace.to_numpy(), **pen)
        if name in named:
            ends[texts[name]] = line
    name_ticks(axes, means.index)
    axes.set(xlabel=str(means.index.name or "").capitalize(), ylabel=f"Mean {MATCH_SCORE}")
    axes.margins(x=0.01)
    label_ends(axes, ends)
    return figure


def lines(table: pd.DataFrame, xlabel: str, ylabel: str, *, log: bool = False) -> Figure:
    """Each column of fractions, in points, against the index, labelled at its end.

    Examples
    --------
    >>> gaps = pd.DataFrame({"plan": [0.2, 0.1, 0.05]}, [25, 100, 400])
    >>> figure = fs.plots.lines(gaps, "People", "Difference (points)", log=True)
    """
    figure, axes = panels()
    texts, drawn = labels(table.columns), {}
    for name, pen in pens(table.columns).items():
        marker = "o" if len(table) < FEW_POINTS else ""
        (drawn[texts[name]],) = axes.plot(table[name], **pen | {"marker": marker})
    if log:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
    if len(table) < FEW_POINTS:
        axes.set_xticks(table.index)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.margins(x=0.02)
    axes.grid(True)
    percent(axes.yaxis, points=True)
    label_ends(axes, drawn)
    return figure
