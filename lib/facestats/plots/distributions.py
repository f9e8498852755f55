"""How scores are distributed: paper 2's boxplots and distribution functions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from facestats.plots.labels import labels, legend, name_rows, name_ticks
from facestats.plots.layout import ROW, WIDTH, panel, panels, percent, side_by_side
from facestats.plots.style import (
    FAINT,
    GREY,
    INK,
    MATCH_SCORE,
    MOST_LINES,
    PALE,
    SKY,
    colour,
    colours,
    pens,
)


def _batches(scores: Any, by: str = "algorithm") -> dict[str, np.ndarray]:
    """The finite scores of each algorithm, or of each subject."""
    if isinstance(scores, pd.DataFrame) and {by, "score"} <= set(scores):
        scores = dict(list(scores.groupby(by, sort=False, observed=True)["score"]))
    elif isinstance(scores, np.ndarray):
        scores = {"": scores}
    arrays = {name: np.asarray(batch, dtype=float) for name, batch in scores.items()}
    return {name: batch[np.isfinite(batch)] for name, batch in arrays.items()}


def _quantiles(batches: Mapping[str, np.ndarray], shares: Any, method: Any = "linear") -> Any:
    """Batches x `shares`, which are NaN for an empty batch."""
    filled = (batch if len(batch) else [np.nan] for batch in batches.values())
    return np.array([np.quantile(batch, shares, method=method) for batch in filled])


def _own_scales(quantiles: np.ndarray) -> np.ndarray | None:
    """Each row from 0 at its least to 1 at its greatest, if a shared axis would flatten any."""
    least, span = quantiles[:, :1], quantiles[:, -1:] - quantiles[:, :1]
    whole = np.fmax.reduce(quantiles[:, -1]) - np.fmin.reduce(least[:, 0])
    if not ((span > 0) & (span < whole / 5)).any():
        return None
    return (quantiles - least) / np.where(span > 0, span, 1)


def boxes(
    batches: Any,
    ylabel: str = MATCH_SCORE,
    *,
    by: str = "algorithm",
    log: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """Boxplots as paper 2 draws them: width by count, X at the median, whiskers to the extremes.

    Parameters
    ----------
    batches
        The result of `fs.match_scores`, or arrays of scores by name. Algorithms whose arrays are
        on very different scales each get their own, with its ends printed.
    by
        ``algorithm`` or ``subject``: what each box is of.
    log
        Use one scale, which is logarithmic away from zero in both directions.

    Examples
    --------
    >>> matches = fs.match_scores(fs.simulate(12, noise={"old": 1.2, "new": 1.0}))
    >>> figure = fs.plots.boxes(matches, by="subject")
    """
    finite = _batches(batches, by)
    count, sizes = len(finite), np.array([len(batch) for batch in finite.values()])
    quartiles = _quantiles(finite, [0, 0.25, 0.5, 0.75, 1])
    raw = isinstance(batches, Mapping) and by == "algorithm" and not log
    own = _own_scales(quartiles) if raw else None
    in_rows = own is not None or (by == "algorithm" and count > MOST_LINES)
    size = (1 + ROW * max(count, 4), WIDTH) if in_rows else (4, 2.4 + 0.9 * count)
    figure, axes = panel(ax, height=size[0], width=size[1])
    least, lower, median, upper, greatest = (quartiles if own is None else own).T
    places, shades = (
        np.arange(count),
        colours(finite).values() if by == "algorithm" else [SKY],
    )
    whiskers, bar = (axes.hlines, axes.barh) if in_rows else (axes.vlines, axes.bar)
    whiskers([*places, *places], [*least, *upper], [*lower, *greatest], color=INK, linewidth=0.8)
    box: dict = {
        "color": [shade + "99" for shade in shades],
        "edgecolor": INK,
        "linewidth": 0.8,
    }
    bar(places, upper - lower, 0.7 * sizes / max(sizes.max(), 1), lower, **box)
    axes.plot(*((median, places) if in_rows else (places, median)), "x", color=INK, markersize=5.5)
    axes.use_sticky_edges = False
    scale = axes.xaxis if in_rows else axes.yaxis
    scale.set_label_text(ylabel if own is None else f"{ylabel}, each on its own scale")
    scale.grid(True)
    if in_rows:
        name_rows(axes, list(labels(finite).values()))
    else:
        name_ticks(axes, list(finite))
        axes.set(xlabel=by.capitalize(), xlim=(-0.7, count - 0.3))
    if own is not None:
        axes.set(xlim=(-0.17, 1.17), xticks=[])
        for row in np.flatnonzero(sizes).tolist():
            for x, end, side in ((-0.01, 0, "right"), (1.01, -1, "left")):
                text = f"{float(f'{quartiles[row, end]:.4g}'):,g}".replace("-", "−")
                axes.text(x, row, text, ha=side, va="center", size=8, color=GREY)
    if log:
        (axes.set_xscale if in_rows else axes.set_yscale)("symlog", linthresh=1, linscale=1.5)
        scale.set_major_formatter(lambda value, _: f"{value:,.0f}".replace("-", "−"))
    return figure


def ecdfs(stages: Any, *, ax: Axes | Sequence[Axes] | None = None) -> Figure:
    """The empirical distribution function (ECDF) of each algorithm's scores.

    Algorithms on very different scales are each drawn from their least score to their greatest.

    Parameters
    ----------
    stages
        What `boxes` takes; or, for several panels, a mapping from each one's title to that.

    Examples
    --------
    >>> scores = fs.simulate(12, noise={"old": 1.2, "new": 1.0})
    >>> raw = {name: each.values() for name, each in scores.items()}
    >>> figure = fs.plots.ecdfs({"Raw score": raw, "Match score": fs.match_scores(scores)})
    """
    first = next(iter(stages.values())) if isinstance(stages, Mapping) else None
    if not isinstance(first, Mapping | pd.DataFrame):
        stages = {MATCH_SCORE if isinstance(stages, pd.DataFrame) else "Score": stages}
    stages = {title: _batches(scores) for title, scores in stages.items()}
    names = dict.fromkeys(name for batches in stages.values() for name in batches)
    styles, texts, shares = pens(names), labels(names, 24), np.linspace(0, 1, 201)
    figure, grid = side_by_side(ax, len(stages), max(3, 0.19 * len(styles) + 0.7))
    for axes, (title, batches) in zip(grid, stages.items(), strict=True):
        points = _quantiles(batches, shares, "inverted_cdf")
        own = _own_scales(points)
        for turn, (name, x) in enumerate(zip(batches, points if own is None else own, strict=True)):
            look = FAINT
            if name in styles:
                # Curves that coincide stay visible, as each is drawn thinner than the one before.
                width = 1.2 + 1.4 * (len(names) - 1 - turn) * (len(names) <= 3)
                look = styles[name] | {"linewidth": width, "markevery": (turn, 40)}
                look["label"] = texts[name]
            axes.plot(x, shares, **look)
        axes.set_xlabel(title if own is None else f"{title},\neach on its own scale")
        axes.locator_params("x", nbins=3)
        percent(axes.yaxis)
        axes.tick_params(labelleft=axes is grid[0])
        if own is not None:
            axes.set_xticks([0, 1], ["least", "most"])
    grid[0].set_ylabel("Share of scores at or below")
    legend(grid[-1], outside=ax is None)
    return figure


def overlaps(stages: Mapping[str, Mapping[str, Any]]) -> Figure:
    """Algorithms x stages: the shares of ``mates`` and ``others`` in equal bins over a ``span``.

    Examples
    --------
    >>> raw = {"span": (0, 3), "mates": [0.7, 0.2, 0.1], "others": [0.1, 0.3, 0.6]}
    >>> figure = fs.plots.overlaps({"mine": {"raw": raw}})
    """
    columns = len(next(iter(stages.values())))
    figure, grid = panels(len(stages), columns, height=1.15 * len(stages) + 0.5, squeeze=False)
    for row, (name, text) in zip(grid, labels(stages, 22).items(), strict=True):
        for axes, (stage, shares) in zip(row, stages[name].items(), strict=True):
            low, high = shares["span"]
            edges = np.linspace(low, high, len(shares["mates"]) + 1)
            axes.stairs(shares["others"], edges, fill=True, color=PALE)
            axes.stairs(shares["mates"], edges, fill=True, color=colour(name), alpha=0.7)
            axes.set(yticks=[], title=f"{text}: {stage}")
            axes.locator_params("x", nbins=4)
            axes.spines["left"].set_visible(False)
    return figure
