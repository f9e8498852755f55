"""Holds the results of ``notebooks/report.ipynb``, and turns them into the files of ``results``."""

import textwrap
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import pandas as pd

from facestats.delac.permutation import Permutation
from facestats.errors import Unsupported
from facestats.inference.comparison import Algorithms, Comparison, named_runs
from facestats.leigh.snk import Clustering
from facestats.measures.by_group import GroupComparison
from facestats.measures.census import census
from facestats.measures.identification import RankRate
from facestats.measures.phi_pit import MeanPhiPit
from facestats.measures.verification import AcceptRate, EqualErrorRate
from facestats.readers.account import overview
from facestats.report import tables
from facestats.report.result_tables import result_tables
from facestats.report.summary import Summary
from facestats.scores.findings import Finding
from facestats.words import count, listing

FILES = {RankRate: "rates", EqualErrorRate: "eer", AcceptRate: "accept", MeanPhiPit: "phi-pit"}
IN_OVERVIEW = ("direction", "people", "left out", "copies")
WIDTH = 96


class Analysis:
    """The results of one report. A result that the scores cannot support stays empty, or None.

    Parameters
    ----------
    scores
        Each algorithm's scores by name, from `sweep`.
    chosen
        The measures of the summary, the verdict's first. By default, all that were compared.

    Attributes
    ----------
    matchers
        Every trained matcher's scores by name: an algorithm's runs are apart here.
    comparisons
        The results of `compare`, by the measure's name.
    groups, within
        The result of `by_group`, and each group's comparison by accuracy.
    all_images
        For all-against-all scores, each algorithm's `cmc`.
    permutations
        The results of `permute`, by the set that varies and then by algorithm.
    matches, anova, snk
        The results of `match_scores`, `anova` and `snk`.
    left_out
        Why, for the title of each `attempt` that the scores could not support.

    Examples
    --------
    >>> scores = fs.simulate(20, 2, noise={"A": 0.8})
    >>> analysis = fs.Analysis(scores)
    >>> with analysis.attempt("Permutation"):
    ...     analysis.permutations["probe"] = {"A": fs.permute(scores["A"], vary="probe")}
    >>> list(analysis.left_out)
    ['Permutation']
    """

    def __init__(self, scores: Algorithms, chosen: Sequence[str] = ()) -> None:
        self.scores, self.matchers, self.chosen = scores, named_runs(scores), chosen
        self.census = {name: census(each) for name, each in self.matchers.items()}
        self.comparisons: dict[str, Comparison] = {}
        self.groups: GroupComparison | None = None
        self.within: dict[str, Comparison] = {}
        self.all_images: dict[str, pd.Series] = {}
        self.permutations: dict[str, dict[str, Permutation]] = {}
        self.matches: pd.DataFrame | None = None
        self.anova: pd.DataFrame | None = None
        self.snk: Clustering | None = None
        self.left_out: dict[str, str] = {}

    @contextmanager
    def attempt(self, title: str, *, needed: bool = False) -> Iterator[None]:
        """Go on without an analysis that the scores cannot support, unless it is `needed`."""
        try:
            yield
        except Unsupported as error:
            if needed:
                raise Unsupported(f"{title} cannot be given: {error}") from None
            self.left_out[title] = str(error)

    @cached_property
    def summary(self) -> Summary:
        """The chosen measures side by side. Its `first` comparison gives the verdict."""
        if not self.comparisons:
            raise Unsupported(f"no measure can be given. {' '.join(self.reasons)}")
        return Summary({name: self.comparisons[name] for name in self.chosen or self.comparisons})

    @cached_property
    def usual(self) -> dict[str, Comparison]:
        """Of ``rates``, ``eer``, ``accept`` and ``phi-pit``, the first comparison of each kind."""
        results = reversed(self.comparisons.values())
        found = {FILES.get(type(each.measure)): each for each in results}
        return {name: found[name] for name in FILES.values() if name in found}

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every result as a table, by the name of its file."""
        return result_tables(self)

    def remarks(self, *, caution: bool = False, without: Collection[str] = ()) -> list[str]:
        """What was noticed beyond the `overview`: the details, or what must precede the verdict."""
        about: dict[Finding, list[str]] = {}
        for name, counts in self.census.items():
            findings = [
                finding
                for finding in self.matchers[name].findings
                if finding.caution or finding.topic not in (*IN_OVERVIEW, *without)
            ]
            if counts.tied:
                text = f"A tie, which counts against the mate, in {count(counts.tied, 'probe')}."
                findings.append(Finding("ties", text))
            if counts.failed and not self.matchers[name].cut_off:  # a search returns only its hits
                findings.append(
                    Finding("failures", f"{count(counts.failed, 'comparison')} failed.")
                )
            if counts.unmated and self.matchers[name].complete:
                probes = count(counts.unmated_probes, "probe")
                text = f"No mate, so no rank, for {probes}: {listing(counts.unmated)}."
                findings.append(Finding("left out", text))
            for finding in findings:
                about.setdefault(finding, []).append(name)
        return [
            f"{listing(names, 4)}: {f.text}" for f, names in about.items() if f.caution == caution
        ]

    @property
    def warnings(self) -> list[str]:
        """What must be read before the verdict."""
        return [f"Caution. {line}" for line in self.remarks(caution=True)]

    @property
    def notes(self) -> list[str]:
        """What follows the summary: the counts, what other measures found, and what is left out."""
        _, *secondary = self.summary.comparisons.items()
        found = [
            f"{name}, by {measure}: {finding.text}"
            for measure, result in secondary
            for name in result.order[:1]
            for finding in result.estimates[name].findings
            if finding.topic not in ("left out", "beyond the data")  # said elsewhere
        ]
        return [*self.hits, *found, *self.reasons]

    @property
    def reasons(self) -> list[str]:
        """A sentence for each reason why analyses are left out."""
        titles: dict[str, list[str]] = {}
        for title, reason in self.left_out.items():
            titles.setdefault(reason, []).append(title)
        return [f"Left out: {listing(each)}, since {reason}." for reason, each in titles.items()]

    @property
    def hits(self) -> list[str]:
        """For probes against a gallery, a sentence with the identification rates as counts."""
        result = self.usual.get("rates")
        if result is None or next(iter(self.matchers.values())).all_against_all:
            return []
        found = {name: result.estimates[name] for name in result.order}
        if any(each.runs > 1 for each in found.values()):
            return []
        hits = [f"{name} {x.value * x.probes:,.0f} of {x.probes:,}" for name, x in found.items()]
        return [f"{result.measure.heading} as hits: {listing(hits)}."]

    def save(self, folder: str | Path, *, latex: bool = False) -> None:
        """Write every table, ``methods.txt``, and ``verdict.txt``, which the command prints."""
        folder, summary = Path(folder), self.summary
        for name, table in self.tables.items():
            tables.save(table, folder / name, latex=latex)
        tables.save(summary.table, folder / "summary")
        parts = [
            *map(_paragraph, self.warnings),
            "\n".join(map(_paragraph, overview(self.scores))),
            _paragraph(summary.first.verdict),
            *_printed(summary),
        ]
        if equal := summary.equally_weighted:
            parts += ["With people weighted equally:", _printed(equal)[0]]
        if self.groups:
            parts.append(_paragraph(self.groups.verdict))
        if self.within:
            parts += ["Accuracy within each group:", _printed(Summary(self.within))[0]]
        lines = [*self.notes, *self.remarks(without=("source", "layout"))]
        parts.append("\n".join(_paragraph(f"- {line}", "  ") for line in lines))
        texts = {"verdict.txt": "\n\n".join(filter(None, parts)), "methods.txt": summary.methods}
        if latex:
            texts["summary.tex"] = summary.latex()
            texts["methods.tex"] = tables.escaped(summary.methods)
        for name, text in texts.items():
            (folder / name).write_text(text.rstrip() + "\n", encoding="utf-8")


def _printed(summary: Summary) -> list[str]:
    return [summary.shown.rename_axis(None).to_string(), _paragraph(summary.caption())]


def _paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(text, WIDTH, subsequent_indent=indent, break_on_hyphens=False)
