"""Pictures: rows of faces or basis images, and a small score matrix with its faces."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from facestats.plots.labels import labels
from facestats.plots.layout import WIDTH, panels
from facestats.plots.style import BLUE, INK


def faces(rows: Mapping[str, np.ndarray]) -> Figure:
    """A labelled row of up to ten for each stack of images x height x width, in full contrast.

    Examples
    --------
    >>> figure = fs.plots.faces({"noise": np.random.default_rng(0).random((5, 60, 50))})
    """
    stacks = [np.asarray(stack[:10], dtype=float) for stack in rows.values()]
    (height, width), columns = stacks[0].shape[1:], max(map(len, stacks))
    sheet = np.ones((len(stacks), height + 2, columns, width + 2))
    for row, stack in enumerate(stacks):
        for column, image in enumerate(stack):
            sheet[row, 1:-1, column, 1:-1] = (image - image.min()) / (np.ptp(image) or 1)
    tile = min(0.9, (WIDTH - 0.7) / columns)
    figure, axes = panels(
        height=len(rows) * tile * height / width + 0.1, width=tile * columns + 0.7
    )
    axes.imshow(sheet.reshape(len(stacks) * (height + 2), -1), cmap="gray", vmin=0, vmax=1)
    axes.set_yticks((np.arange(len(rows)) + 0.5) * (height + 2), labels(rows, 12).values())
    axes.set(xticks=[], frame_on=False)
    axes.tick_params(length=0)
    return figure


def score_grid(
    distances: np.ndarray,
    people: Sequence[str],
    probes: np.ndarray | None = None,
    gallery: np.ndarray | None = None,
) -> Figure:
    """People x people `distances` with the mates shaded and each row's least one framed.

    `probes` and `gallery` are the photographs, if they may be shown.

    Examples
    --------
    >>> figure = fs.plots.score_grid(np.array([[0.1, 0.9], [0.4, 0.6]]), ["ada", "ben"])
    """
    count = len(people)
    figure, axes = panels(height=5, width=5.6)
    for (row, column), distance in np.ndenumerate(distances):
        nearest = distance == distances[row].min()
        fill = BLUE + "40" if row == column else "#f5f5f5"
        corner = (column - 0.46, row - 0.46)
        edge: dict = {"edgecolor": INK if nearest else "none", "linewidth": 1.8}
        axes.add_patch(Rectangle(corner, 0.92, 0.92, facecolor=fill, **edge))
        axes.text(column, row, f"{distance:,.0f}", ha="center", va="center", size=10)
    start = -0.5
    if probes is not None and gallery is not None:
        start = -1.5
        for position in range(count):
            for image, x, y in (
                (probes[position], -1, position),
                (gallery[position], position, -1),
            ):
                half = 0.47 * np.array(image.shape) / max(image.shape)
                extent = (x - half[1], x + half[1], y + half[0], y - half[0])
                axes.imshow(image, cmap="gray", extent=extent)
    names = list(labels(people, 9).values())
    axes.set_xticks(range(count), names)
    axes.set_yticks(range(count), names)
    axes.set(xlim=(start, count - 0.5), ylim=(count - 0.5, start), aspect=1, frame_on=False)
    axes.set(xlabel="Gallery", ylabel="Probe")
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.tick_params(length=0)
    return figure
