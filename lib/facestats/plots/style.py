"""One look for every figure: fonts, colours and pens."""

from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler

MATCH_SCORE = "Phi-PIT match score"
INK, GREY, PALE, GRID = "#222222", "#6b6b6b", "#c9c9c9", "#eeeeee"
# For colour-blind readers: Okabe and Ito's palette less its faint yellow, and two of Paul Tol's.
BLUE, RED, GREEN, PINK, ORANGE, SKY, INDIGO, WINE = PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#332288",
    "#882255",
)
FAMILIES = {
    **{"PCA+": BLUE, "ICA1+": ORANGE, "ICA2+": GREEN, "LDA+": PINK},
    **{"baseline-": WINE, "ef-": BLUE, "Excalibur": SKY, "MIT-": ORANGE},
    **{"MSU": PINK, "UMD-": GREEN, "USC-": RED},
}
DASHES, MARKERS = ("-", "--", (0, (1.4, 1)), "-."), "os^DvP*X"
FAINT: dict[str, Any] = {"color": PALE, "linewidth": 0.8, "zorder": 1.8}  # a line with no pen
MOST_LINES = 24  # no reader can follow more than this many in one figure
FEW_POINTS = 12  # on a line with fewer, each is marked
# The usual fonts of Linux, Windows and macOS for the scripts that Matplotlib's own font lacks.
OTHER_SCRIPTS = (
    *("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "Droid Sans Fallback"),
    *("Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Leelawadee UI", "Arial Unicode MS"),
)
_installed = {font.name for font in fontManager.ttflist if font.weight == 400}
_others: dict[str, str] = {}

STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9.5,
    "font.family": ["sans-serif", *(name for name in OTHER_SCRIPTS if name in _installed)],
    "font.size": 9,
    "grid.color": GRID,
    "legend.frameon": False,
    "legend.handlelength": 3,
    "pdf.fonttype": 42,
    "savefig.dpi": 160,
    "svg.hashsalt": "facestats",
    "text.parse_math": False,  # a label such as $a_b$ stays text
}
mpl.rcParams.update(STYLE)


def colour(name: str) -> str:
    """An algorithm's colour: its family's, or else the next in the palette, kept from then on.

    Examples
    --------
    >>> fs.plots.colour("PCA+L1") == fs.plots.colour("PCA+L2")
    True
    """
    for family, shade in FAMILIES.items():
        if str(name).startswith(family):
            return shade
    return _others.setdefault(name, PALETTE[len(_others) % len(PALETTE)])


def colours(names: Iterable[str]) -> dict[str, str]:
    """Each name's colour in a figure of them all. None is shared if the palette has enough."""
    own = {name: colour(name) for name in names}
    if len(own) > MOST_LINES:
        return dict.fromkeys(own, BLUE)
    if len(own) <= len(PALETTE):
        spare, taken = (shade for shade in PALETTE if shade not in own.values()), set()
        for name in sorted(own, key=str):  # the same colours, whichever way a figure sorts them
            own[name] = next(spare) if own[name] in taken else own[name]
            taken.add(own[name])
    return own


def pens(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A line style for each name, with dashes and markers to tell apart those of one colour.

    Of more lines than a reader can follow, only the first few get a pen.
    """
    names = list(names)
    shades = colours(names if len(names) <= MOST_LINES else names[: len(PALETTE)])
    styles = {}
    for name, shade in shades.items():
        alike = sorted((other for other in shades if shades[other] == shade), key=str)
        turn = alike.index(name)
        styles[name] = {
            "color": shade,
            "linestyle": DASHES[turn % len(DASHES)],
            "marker": MARKERS[turn % len(MARKERS)] if len(alike) > 1 else "",
            "markersize": 3.5,
            "linewidth": 1.5 if len(shades) <= len(PALETTE) else 1.2,
        }
    return styles
