"""Each plot takes one of the library's results, and returns a Matplotlib figure.

It draws on `ax` if that is given, and otherwise on a new figure. A plot of several panels takes
axes for each, or one to divide among them. Of more than 24 lines, the first eight are named and the
rest are grey. A word that no installed font can draw becomes a number, such as ⟨1⟩, which the
report's captions explain. Importing this sets the book's style.
"""

from facestats.plots.curves import cmc, det, open_set, roc
from facestats.plots.distributions import boxes, ecdfs, overlaps
from facestats.plots.estimates import bars, groups, intervals, measures, people
from facestats.plots.faces import faces, score_grid
from facestats.plots.layout import panels
from facestats.plots.profiles import lines, traces
from facestats.plots.rankings import clusters, pairs
from facestats.plots.style import colour
from facestats.plots.trials import histograms, splits

__all__ = [
    "bars",
    "boxes",
    "clusters",
    "cmc",
    "colour",
    "det",
    "ecdfs",
    "faces",
    "groups",
    "histograms",
    "intervals",
    "lines",
    "measures",
    "open_set",
    "overlaps",
    "pairs",
    "panels",
    "people",
    "roc",
    "score_grid",
    "splits",
    "traces",
]
