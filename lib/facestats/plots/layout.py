"""Figures of the page's width, their panels, and axes of rates."""

from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

WIDTH = 7.6  # inches; the site shows a figure at 100 pixels an inch
ROW = 0.2  # inches, for a row with a name


def panels(
    rows: int = 1, columns: int = 1, *, height: float = 3.4, width: float = WIDTH, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page, and its axes. `options` go to ``Figure.subplots``.

    Examples
    --------
    >>> figure, (left, right) = fs.plots.panels(1, 2, sharey=True)
    """
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def panel(ax: Axes | None, *, height: float = 3.4, width: float = WIDTH) -> tuple[Figure, Axes]:
    """The caller's axes with their figure, or else new ones of this size, within the page's."""
    if ax is None:
        return panels(height=height, width=min(width, WIDTH))
    return cast(Figure, ax.get_figure(root=True)), ax


def side_by_side(ax: Any, count: int, height: float, rows: int = 1) -> tuple[Figure, list[Axes]]:
    """Axes for `count` panels: the caller's, parts of the caller's one, or new ones in `rows`."""
    if ax is None:
        figure = Figure(figsize=(WIDTH, height), layout="constrained")
        cells = figure.add_gridspec(rows, -(-count // rows), wspace=0.06, hspace=0.08)
        return figure, [figure.add_subplot(cells[place]) for place in range(count)]
    if isinstance(ax, Axes) and count > 1:
        ax.set_axis_off()
        ax = [ax.inset_axes((part / count, 0, 0.75 / count, 1)) for part in range(count)]
    grid = list(np.ravel(ax))
    return panel(grid[0])[0], grid


class _RateTicks(MaxNLocator):
    """Round ticks from 0 to 1, which are the only values that a rate can take."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        ticks = np.asarray(super().tick_values(vmin, vmax))
        return ticks[(ticks > -1e-12) & (ticks < 1 + 1e-12)]

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        if abs(v1 - v0) < 1e-12:
            v0, v1 = max(v0 - 0.05, 0), min(v1 + 0.05, 1)
        return super().nonsingular(v0, v1)


def percent(axis: Any, ticks: int = 7, *, points: bool = False) -> None:
    """Print an axis of rates as percentages, or one of their differences as `points`."""
    # Where two or three must do, a step of 4 saves falling back on five or six.
    steps = [1, 2, 5, 10] if ticks > 3 else [1, 2, 4, 5, 10]
    axis.set_major_locator((MaxNLocator if points else _RateTicks)(ticks, steps=steps))
    axis.axes.autoscale_view()  # the limits of a constant rate come from the locator
    unit = "" if points else "%"
    axis.set_major_formatter(lambda rate, _: f"{100 * rate:z.6g}{unit}".replace("-", "−"))
