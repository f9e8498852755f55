"""Rates against rank or threshold: the CMC, ROC, DET and open-set curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from scipy.special import ndtr, ndtri

from facestats.delac.permutation import Permutation
from facestats.errors import InputError
from facestats.measures.roc import Roc
from facestats.plots.labels import labels, legend
from facestats.plots.layout import panel, percent
from facestats.plots.style import FAINT, FEW_POINTS, pens

Curves = dict[str, pd.DataFrame]
# Each kind of curve: its two columns, and the functions whose results have them.
CMC = "rank", "rate", "fs.cmc, fs.compare or fs.permute"
ROC = "false_accept", "accept", "fs.roc or fs.verify"
OPEN_SET = "fpir", "fnir", "fs.compare by fnir@F"
MOST_BANDS = 4  # more than this, and the bands hide each other


def cmc(curves: Any, *, ax: Axes | None = None) -> Figure:
    """The recognition rate against the rank, with bands for up to four algorithms.

    Parameters
    ----------
    curves
        The result of `fs.cmc`, `fs.compare` or `fs.permute` (its mean curve), a mapping from name
        to result, or rows of ``algorithm``, ``rank``, ``rate`` and perhaps ``low`` and ``high``.

    Examples
    --------
    >>> scores = fs.simulate(30, noise={"old": 1.2, "new": 1.0})
    >>> figure = fs.plots.cmc(fs.compare(scores))
    >>> figure = fs.plots.cmc({name: fs.cmc(each) for name, each in scores.items()})
    """
    figure, axes = _draw(_by_name(curves, *CMC), ax)
    axes.set(xlabel="Rank", ylabel="Recognition rate")
    last = axes.dataLim.x1
    ranks = MaxNLocator(steps=[1, 2, 5, 10]).tick_values(0, max(last, 10))
    axes.set_xticks([1, *(rank for rank in ranks if 1 < rank <= last)])
    percent(axes.yaxis)
    return figure


def roc(curves: Any, *, ax: Axes | None = None) -> Figure:
    """The share of mates accepted against the false accept rate, with bands as in `cmc`.

    Parameters
    ----------
    curves
        The result of `fs.roc`, `fs.verify` or `fs.compare` by ``tar@F``, a mapping from name to
        result, or rows of ``false_accept``, ``accept`` and perhaps ``algorithm``, ``low``,
        ``high``.

    Examples
    --------
    >>> scores = fs.simulate(30, noise={"old": 1.2, "new": 1.0})
    >>> figure = fs.plots.roc(fs.roc(scores["old"]))
    >>> figure = fs.plots.roc(fs.roc(scores["new"]), ax=figure.axes[0])
    """
    figure, axes = _draw(_without_zero(_by_name(curves, *ROC)), ax)
    axes.set(xlabel="False accept rate (log scale)", ylabel="Mates accepted")
    _log_rates(axes)
    percent(axes.yaxis)
    return figure


def det(curves: Any, *, ax: Axes | None = None) -> Figure:
    """What `roc` takes, as false rejects against false accepts on normal scales.

    Those scales have no place for 0% or 100%, so a curve that reaches one runs along the edge.

    Examples
    --------
    >>> figure = fs.plots.det(fs.verify(fs.simulate(30, noise={"old": 1.2, "new": 1.0})))
    """
    shown = {
        name: curve[curve["x"].shift(fill_value=0) < 0.6]
        for name, curve in _without_zero(_by_name(curves, *ROC)).items()
    }
    rejects = 1 - pd.concat(shown)["y"]
    inner = ndtri(rejects[rejects.between(0, 1, "neither")].tolist() or [0.01])
    edges = {0: ndtr(inner.min() - 0.5), 1: ndtr(inner.max() + 0.5)}
    for name, curve in shown.items():
        finite = (1 - curve).assign(x=curve["x"]).clip(1e-12, 1 - 1e-12)
        shown[name] = finite.assign(y=finite["y"].clip(*edges.values()))
    figure, axes = _draw(shown, ax)
    axes.set(xlabel="False accept rate", ylabel="False reject rate")
    x, y = np.concatenate([line.get_data() for line in axes.lines], axis=1)
    _normal_scale(axes, "x", ndtri([np.nanmin(x), 0.6]), {})
    reached = {edge: f"{rate:.0%}" for rate, edge in edges.items() if (rejects == rate).any()}
    low, high = ndtri([np.fmin.reduce(y, initial=0.5), np.fmax.reduce(y, initial=0.05)])
    # An end that is not an edge leaves room for the bands.
    room = [0.3 * (edge not in reached) for edge in edges.values()]
    _normal_scale(axes, "y", [low - room[0], high + room[1]], reached)
    return figure


def open_set(curves: Any, *, ax: Axes | None = None) -> Figure:
    """Searches that miss their mate against strangers who are accepted, with bands as in `cmc`.

    Parameters
    ----------
    curves
        The result of `fs.compare` by ``fnir@F``, a mapping from name to result, or rows of ``fpir``
        and ``fnir``, perhaps with ``algorithm``, ``low`` and ``high``.

    Examples
    --------
    >>> scores = fs.simulate(30, noise={"old": 1.2, "new": 1.0})
    >>> figure = fs.plots.open_set(fs.compare(scores, "fnir@0.1"))
    """
    figure, axes = _draw(_by_name(curves, *OPEN_SET), ax)
    axes.set(xlabel="Strangers accepted: false positives (FPIR, log scale)")
    axes.set(ylabel="Mated searches that miss (FNIR)")
    _log_rates(axes)
    percent(axes.yaxis)
    return figure


def _normal_scale(axes: Axes, side: str, span: Any, ticks: dict[float, str]) -> None:
    """Scale one side by the normal distribution. To `ticks`, add the roundest that keep apart."""
    low, high = span
    axes.set(**{f"{side}lim": ndtr([low - 0.05, high + 0.05])})
    getattr(axes, f"set_{side}scale")("function", functions=(ndtri, ndtr))
    powers = 10.0 ** -np.arange(1, 10)
    small = np.r_[powers, 5 * powers, 2 * powers, 0.3, 0.4]
    for rate in np.c_[small, 1 - small].ravel():
        room = np.abs(ndtri(list(ticks)) - ndtri(rate)).min(initial=np.inf)
        if low <= ndtri(rate) <= high and room > (high - low) / 9:
            ticks = ticks | {rate: _rate_text(rate)}
    getattr(axes, f"set_{side}ticks")(list(ticks), ticks.values())


def _log_rates(axes: Axes) -> None:
    axes.set_xscale("log")
    decades = np.ptp(np.log10(axes.get_xlim()))
    axes.xaxis.set_major_locator(LogLocator(subs=[1] if decades > 2.5 else [1, 2, 5]))
    axes.xaxis.set_major_formatter(lambda rate, _: _rate_text(rate) if rate <= 1 else "")
    axes.xaxis.set_minor_locator(NullLocator())


def _rate_text(rate: float) -> str:
    return np.format_float_positional(100 * rate, 8, trim="-") + "%"


def _rows(result: Any) -> Any:
    """The table of a result's curves. Anything else is taken to be such a table."""
    if isinstance(result, Permutation):
        result = result.cmc.mean()
    if isinstance(result, pd.Series):
        return result.rename("rate").rename_axis("rank").reset_index()
    if isinstance(result, Roc):
        return result.curve()
    return getattr(result, "curves", getattr(result, "curve", result))


def _by_name(result: Any, x: str, y: str, sources: str) -> Curves:
    """Each algorithm's ``x``, ``y`` and any band, best first where the result ranks them.

    A lone curve has no name.
    """
    if isinstance(result, Mapping):
        parts = {name: _by_name(each, x, y, sources) for name, each in result.items()}
        return {
            name if len(part) == 1 else f"{name}: {inner}": curve
            for name, part in parts.items()
            for inner, curve in part.items()
        }
    rows = _rows(result)
    if not isinstance(rows, pd.DataFrame) or not {x, y} <= set(rows) or rows.empty:
        raise InputError(f"this plot takes the result of {sources}, or rows of {[x, y]}")
    points = rows.filter([x, y, "low", "high"]).rename(columns={x: "x", y: "y"})
    if "algorithm" not in rows:
        return {"": points}
    curves = dict(list(points.groupby(rows["algorithm"], sort=False, observed=True)))
    ranking = getattr(result, "eer", result)
    return {name: curves[name] for name in getattr(ranking, "order", curves)}


def _without_zero(curves: Curves) -> Curves:
    """These scales have no zero, so what holds at an x of zero is drawn at the least in view."""
    least = np.nanmin([0.01, *(each.loc[each["x"] > 0, "x"].min() for each in curves.values())])
    moved = {name: each.assign(x=each["x"].clip(lower=least)) for name, each in curves.items()}
    return {name: each[each["x"].shift(-1) != least] for name, each in moved.items()}


def _hides(values: pd.Series, line: Line2D) -> bool:
    """Whether a solid line through `values` would cover nearly all of `line`."""
    below = np.asarray(line.get_ydata())
    return len(below) == len(values) and np.mean(values.to_numpy() == below) > 0.9


def _draw(curves: Curves, ax: Axes | None) -> tuple[Figure, Axes]:
    styles = pens(filter(None, curves))
    figure, axes = panel(ax, height=max(3.8, 0.19 * len(styles) + 0.8))
    texts = labels(curves)
    for turn, (name, pen) in enumerate((styles or {"": {}}).items()):
        curve = curves[name]
        # Markers start at staggered places, so that those of curves that coincide all show.
        marks: dict = {"markevery": (turn / 150, 0.15)}
        if len(curve) < FEW_POINTS:
            marks = {"marker": pen.get("marker") or "o"}
        if not pen.get("marker") and any(_hides(curve["y"], line) for line in axes.lines):
            marks["linestyle"] = (turn, (2, turn + 1))
        (line,) = axes.plot(curve["x"], curve["y"], label=texts[name], **pen | marks)
        if "low" in curve and len(curves) <= MOST_BANDS:
            band: dict = {"color": line.get_color(), "alpha": 0.15, "linewidth": 0}
            axes.fill_between(curve["x"], curve["low"], curve["high"], **band)
    if others := [curve for name, curve in curves.items() if name and name not in styles]:
        for curve in others:
            (line,) = axes.plot(curve["x"], curve["y"], **FAINT)
        line.set_label(f"{len(others)} others")
    # Such curves end together, so labels at their ends would say nothing.
    legend(axes, outside=ax is None)
    axes.grid(True)
    return figure, axes
