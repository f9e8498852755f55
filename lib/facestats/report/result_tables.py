"""The CSV files of ``facestats compare``: each result of an `Analysis` as a table."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from facestats.inference.comparison import Comparison
from facestats.measures.identification import RankRate
from facestats.measures.open_set import MissRate
from facestats.measures.verification import AcceptRate
from facestats.report import wording

if TYPE_CHECKING:
    from facestats.report.analysis import Analysis

Tables = dict[str, pd.DataFrame | None]

EXPERIMENTS = {"probe": "fixed-gallery", "gallery": "fixed-probes"}


def result_tables(analysis: "Analysis") -> dict[str, pd.DataFrame]:
    """Every table that the analysis supports, by the name of its file."""
    found = _read(analysis) | _summary(analysis) | _groups(analysis) | _papers(analysis)
    for name, result in analysis.usual.items():
        found |= _usual(name, result)
    return {name: table for name, table in found.items() if table is not None}


def _read(analysis: "Analysis") -> Tables:
    read = pd.DataFrame({name: vars(each) for name, each in analysis.census.items()}).T
    read.insert(0, "kind", [each.kind for each in analysis.matchers.values()])
    return {
        "read": read.drop(columns="unmated").rename_axis("algorithm"),
        "unmated": pd.DataFrame({"subject": read["unmated"].iloc[0]}),
    }


def _summary(analysis: "Analysis") -> Tables:
    results = [(name, analysis.comparisons[name]) for name in analysis.summary.comparisons]
    equal = analysis.summary.equally_weighted
    curves = {name: each.curve for name, each in results if isinstance(each.measure, MissRate)}
    causes = {name: _false_accepts(each) for name, each in results if len(each.false_accepts)}
    folds = {
        name: estimate.by_fold.rename("accuracy").reset_index()
        for _, each in results
        for name, estimate in each.estimates.items()
        if estimate.by_fold is not None
    }
    return {
        "summary-pairs": _stacked({name: each.pairs for name, each in results}),
        "equal-weights": equal and equal.table,
        "false-accepts": _stacked(causes),
        "open-set": _stacked(curves),
        "folds": _stacked(folds, "algorithm"),
    }


def _usual(name: str, result: Comparison) -> Tables:
    rates = result.rates.rename(columns={} if result.measure.is_rate else {"rate": "mean"})
    if isinstance(result.measure, RankRate):
        return {
            name: rates,
            "pairs": result.pairs,
            "cmc": result.cmc.drop(columns=["low", "high"]),
            "cmc-bands": result.cmc,
            "groups": wording.membership(result.groups),
        }
    found: Tables = {name: rates, f"{name}-pairs": result.pairs}
    if isinstance(result.measure, AcceptRate):
        beyond = rates.index.isin(result.beyond_the_data)
        found[name] = rates.assign(false_accept=result.measure.target, beyond_the_data=beyond)
        found["roc"] = result.curve
    return found


def _false_accepts(result: Comparison) -> pd.DataFrame:
    """Each algorithm's people who are in a false accept, with their share, largest first."""
    shares = result.false_accepts.unstack().sort_values(ascending=False, kind="stable")
    return shares[shares > 0].rename("share").reset_index()


def _groups(analysis: "Analysis") -> Tables:
    if analysis.groups is None:
        return {}
    equal = analysis.groups.equally_weighted
    within = {
        group: result.rates.rename(columns={"rate": "estimate"}).reset_index()
        for group, result in analysis.within.items()
    }
    return {
        "by-group": analysis.groups.rates,
        "by-group-equal-weights": equal and equal.rates,
        "by-group-gaps": analysis.groups.gaps,
        "by-group-pairs": analysis.groups.pairs,
        "by-group-ratios": analysis.groups.ratios,
        "accuracy-by-group": _stacked(within, "group"),
    }


def _papers(analysis: "Analysis") -> Tables:
    found: Tables = {"people": _people(analysis), "match-scores": analysis.matches}
    if analysis.all_images:
        found["cmc-all-images"] = pd.concat(analysis.all_images, names=["algorithm"]).reset_index()
    for vary, runs in analysis.permutations.items():
        rates = pd.DataFrame({name: run.cmc[1] for name, run in runs.items()})
        found[EXPERIMENTS[vary]] = wording.describe_each(rates)
    if analysis.snk and analysis.anova is not None:
        found["anova"] = analysis.anova.rename_axis("effect")
        found["snk"] = wording.membership(analysis.snk.clusters)
    return found


def _people(analysis: "Analysis") -> pd.DataFrame | None:
    """Subjects x algorithms, hardest first: own rates, or else mean match scores."""
    if analysis.matches is None:
        return None
    by_cell = analysis.matches.groupby(["subject", "algorithm"], sort=False)
    means = by_cell["score"].mean().unstack(sort=False)
    table = analysis.usual["rates"].people if "rates" in analysis.usual else means
    # Many people may never be found; the lowest match scores among them come first.
    keys = means.mean(axis=1).reindex(table.index).fillna(-np.inf), table.mean(axis=1)
    return table.iloc[np.lexsort(keys)]


def _stacked(tables: Mapping[str, pd.DataFrame], by: str = "measure") -> pd.DataFrame | None:
    """The tables one under another, each with its key in the column `by`."""
    return pd.concat(tables, names=[by, None]).droplevel(1) if tables else None
