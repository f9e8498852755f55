"""How a rate varies from one draw of the images to the next: paper 1's experiments."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from facestats.errors import InputError
from facestats.plots.labels import labels, name_rows
from facestats.plots.layout import ROW, panel, panels, percent
from facestats.plots.style import BLUE, INK, MOST_LINES, colours

BINS = 16


def bin_edges(rates: np.ndarray, probes: int) -> np.ndarray:
    """The edges of 16 bins from the least to the greatest rate.

    A rate moves in steps of one probe. Where it spans fewer than 16 steps, some bins could never be
    hit and would show as gaps, so each possible value gets a bin of its own.
    """
    low, high = np.rint(probes * np.array([rates.min(), rates.max()]))
    if high - low < BINS:
        return np.arange(low - 0.5, high + 1) / probes
    # Rounding must not decide the bin of a rate that lies on an edge.
    return (np.linspace(low, high, BINS + 1) + np.r_[np.full(BINS, -1e-6), 1e-6]) / probes


def histograms(
    rates: Any,
    probes: int | None = None,
    exact: Mapping[str, pd.Series] | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """A histogram of each algorithm's rank-1 rates: a panel each, or all together on `ax`.

    More than 24 algorithms get a row each, on one axis.

    Parameters
    ----------
    rates
        The result of `fs.permute`, a mapping from name to result, or a table of trials x
        algorithms.
    probes
        For a table, the number of probes in a trial.
    exact
        Each algorithm's probabilities by rate, drawn as the counts to expect in each bin.

    Examples
    --------
    >>> scores = fs.simulate(30, noise={"old": 1.2, "new": 1.0})
    >>> figure = fs.plots.histograms({name: fs.permute(each) for name, each in scores.items()})
    """
    if not isinstance(rates, pd.DataFrame):
        runs = rates if isinstance(rates, Mapping) else {"": rates}
        trials = {name: (run.cmc[1], len(run.subjects)) for name, run in runs.items()}
    elif probes is None:
        raise InputError("a table of rates needs `probes`, the number of probes in a trial")
    else:
        trials = {name: (column, probes) for name, column in rates.items()}
    bins = {name: bin_edges(*each) for name, each in trials.items()}
    if ax is not None:
        figure, grid = panel(ax)[0], [ax] * len(bins)
    elif len(bins) > MOST_LINES and exact is None:
        return _histogram_rows({name: np.histogram(trials[name][0], bins[name]) for name in bins})
    else:
        figure, grid = _histogram_panels(bins)
    shades, texts = colours(bins), labels(bins)
    for axes, (name, edges) in zip(grid, bins.items(), strict=False):
        column = trials[name][0]
        fill: dict = {"fill": True, "color": shades[name], "alpha": 1 if ax is None else 0.5}
        axes.stairs(np.histogram(column, edges)[0], edges, **fill)
        if exact is not None:
            step = edges[1] - edges[0]
            edges = np.r_[edges[0] - step, edges, edges[-1] + step]
            chances = np.histogram(exact[name].index, edges, weights=exact[name])[0]
            possible = chances > 0
            middles = (edges[:-1] + step / 2)[possible]
            axes.plot(middles, len(column) * chances[possible], ".-", color=INK, linewidth=0.8)
    if ax is not None:
        ax.legend(ax.patches[-len(bins) :], texts.values()).set_visible(any(bins))
        ax.set(xlabel="Rank-1 recognition rate", ylabel="Trials")
        percent(ax.xaxis)
    return figure


def _histogram_panels(bins: Mapping[str, np.ndarray]) -> tuple[Figure, list[Axes]]:
    columns = min(4, len(bins))
    rows = -(-len(bins) // columns)
    # Far apart on one axis, histograms would be mere spikes. They then share only its length.
    reach = 0.6 * max(map(np.ptp, bins.values()))
    shared = bool(np.ptp(np.concatenate(list(bins.values()))) <= 6 * reach)
    height = 1.4 * rows + (0.6 if rows > 1 else 1.3)
    figure, grid = panels(rows, columns, height=height, sharex=shared, sharey=True, squeeze=False)
    for axes, (name, text) in zip(grid.flat, labels(bins, 84 // columns).items(), strict=False):
        # A title that is given its height need not be measured against the ticks, which is slow.
        axes.set_title(text, y=1, pad=3, size=9)
        percent(axes.xaxis, ticks=4)
        if not shared:
            axes.set_xlim(bins[name].mean() + np.array([-reach, reach]))
    for position in range(len(bins), grid.size):
        grid.flat[position].set_visible(False)
        grid.flat[position - columns].tick_params(labelbottom=True)
    grid[0, 0].yaxis.set_major_locator(MaxNLocator(3, integer=True, steps=[1, 2, 5, 10]))
    figure.supxlabel("Rank-1 recognition rate", size=9)
    figure.supylabel("Trials", size=9)
    return figure, list(grid.flat)


def _histogram_rows(counted: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Figure:
    figure, axes = panels(height=0.7 + ROW * len(counted))
    for row, (counts, edges) in enumerate(counted.values()):
        base = row + 0.4
        axes.stairs(
            base - 0.85 * counts / counts.max(), edges, baseline=base, fill=True, color=BLUE
        )
    name_rows(axes, list(labels(counted).values()))
    axes.set_xlabel("Rank-1 recognition rate")
    axes.grid(axis="x")
    percent(axes.xaxis)
    return figure


def splits(rates: pd.DataFrame) -> Figure:
    """A panel of bars for each row of splits x algorithms `rates`, titled by its index.

    Examples
    --------
    >>> scores = fs.simulate(25, noise={"A": 0.9, "B": 1.0})
    >>> figure = fs.plots.splits(fs.random_splits(scores, 3).rates)
    """
    figure, grid = panels(1, len(rates), height=2.7, sharey=True, squeeze=False)
    for axes, (title, row) in zip(grid[0], rates.iterrows(), strict=True):
        drawn = axes.bar(range(len(row)), row, 0.6, color=list(colours(row.index).values()))
        axes.bar_label(drawn, [f"{rate:.1%}" for rate in row], padding=2, size=11)
        axes.set_xticks(range(len(row)), labels(row.index).values(), size=10)
        axes.set_title(title, size=11, pad=8)
        axes.margins(y=0.12)
    grid[0, 0].set_ylabel("People recognised")
    percent(grid[0, 0].yaxis)
    return figure
