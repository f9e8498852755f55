"""The table that a paper prints: a row a method, and a column a measure."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from facestats.errors import InputError
from facestats.inference.standings import Standings
from facestats.report.tables import blocks, escaped, tabular
from facestats.report.wording import numeral
from facestats.words import count, listing

BEST, NEAR_BEST, BEYOND = "*", "†", "beyond the data"
IN_LATEX = {BEST: r"\textbf{%s}", NEAR_BEST: r"%s\rlap{$^\dagger$}", "": "%s"}
UNDER = r"\raisebox{2pt}{\scriptsize %s}"  # nearer to its own figure than to the next
LATEX_WIDTH = 70  # digits across a page of the article class, in the table's size


@dataclass(frozen=True, repr=False, eq=False)
class Summary:
    """Several comparisons of the same algorithms, side by side.

    Attributes
    ----------
    comparisons
        Each measure's result, by the measure's name. The first gives the verdict.

    Examples
    --------
    >>> scores = fs.simulate(40, noise={"sharp": 0.6, "blurred": 1.2})
    >>> summary = fs.Summary({name: fs.compare(scores, name) for name in ("rank-1", "eer")})
    >>> summary.table.shape, summary.shown.shape
    ((4, 5), (2, 2))
    """

    comparisons: Mapping[str, Standings]

    def __post_init__(self) -> None:
        if len({frozenset(each.order) for each in self.comparisons.values()}) != 1:
            raise InputError("a summary needs one comparison or more, all of the same algorithms")

    @property
    def first(self) -> Standings:
        """The comparison that gives the verdict."""
        return next(iter(self.comparisons.values()))

    @cached_property
    def equally_weighted(self) -> "Summary | None":
        """The measures that one person dominates, with people weighted equally; or None."""
        found = {name: each.equally_weighted for name, each in self.comparisons.items()}
        dominated = {name: each for name, each in found.items() if each is not None}
        return Summary(dominated) if dominated else None

    @cached_property
    def table(self) -> pd.DataFrame:
        """``algorithm``, ``measure``, ``estimate``, ``low``, ``high``, with rates as fractions."""
        rates = {name: each.rates for name, each in self.comparisons.items()}
        table = pd.concat(rates, names=["measure"]).rename(columns={"rate": "estimate"})
        return table.swaplevel().reset_index()

    @property
    def shown(self) -> pd.DataFrame:
        """Algorithms x measures as text, best first by the first measure."""
        return self._cells.map(lambda cell: f"{cell[0]}{cell[1] or ' '} {cell[2]}".strip())

    def caption(self, best: str = BEST) -> str:
        """What the figures and the marks mean. `best` is what marks the best figure."""
        marks = {mark for _, mark, _ in self._cells.to_numpy().ravel()}
        results = self.comparisons.values()
        plain = [each.measure.name for each in results if not each.measure.is_rate]
        lower = [name for name, each in self.comparisons.items() if each.measure.lower_is_better]
        beyond = [name for name, each in self.comparisons.items() if each.beyond_the_data]
        blank = self.table.loc[self.table["low"].isna(), "measure"].unique()
        blank = [name for name in blank if name not in beyond]
        estimates = [estimate for each in results for estimate in each.estimates.values()]
        folded = any(each.by_fold is not None for each in estimates)
        runs = " and the training runs" * any(each.runs > 1 for each in estimates)
        first, *others = self.comparisons
        confidence = f"{100 * (1 - self.first.alpha):g}%"
        sentences = [
            others and f"The primary measure is {first}; the others are secondary.",
            len(plain) < len(results) and "Rates are in percent.",
            lower and f"Lower is better for {listing(lower)}.",
            self.table["low"].notna().any()
            and f"Brackets hold {confidence} intervals over {self._people}{runs}.",
            folded and "± is the standard deviation over the folds.",
            BEST in marks and f"{best} marks the best figure in a column.",
            NEAR_BEST in marks
            and f"{NEAR_BEST} marks a figure that cannot be told from the best, by a paired test "
            f"at the {100 * self.first.alpha:g}% level that allows for the number of pairs.",
            BEST in marks
            and self.first.against is not None
            and f"Only the pairs with {self.first.against} were tested.",
            beyond
            and f"A figure {BEYOND} rests on too few false accepts for an interval or a test.",
            blank and f"The data support no interval or test for {listing(blank)}.",
        ]
        return " ".join(sentence for sentence in sentences if isinstance(sentence, str))

    @property
    def methods(self) -> str:
        """A paragraph for a paper's section on methods."""
        primary, *others = (f"the {each.measure.name}" for each in self.comparisons.values())
        sentences = [f"The primary measure was {primary}."]
        if others:
            sentences.append(f"The secondary measures were {listing(others, 20)}.")
        if self.table["low"].isna().all():
            sentences.append("The data support no intervals or tests.")
        else:
            sentences += [f"There were {self._people} with a mate.", self.first.method]
        return " ".join([*sentences, "The figures were computed with facestats."])

    def latex(self) -> str:
        """A table with its caption, which needs the ``booktabs`` package.

        Each interval stands under its figure. Measures that would overflow a page of one column go
        on in a further block.
        """
        cells = self._cells
        # An interval is set at three quarters of the size, and columns are two digits apart.
        needs = cells.map(lambda cell: max(len(cell[0]), 0.75 * len(cell[2]))).max()
        widths = [2 + max(len(name), need) for name, need in needs.items()]
        room = LATEX_WIDTH - max(len(str(name)) for name in ["Method", *cells.index])
        lines = [
            r"\begin{table*}\centering\small\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{escaped(self.caption('Bold'))}}}\smallskip",
            "\n\\medskip\n".join(_tabular(cells.iloc[:, cut]) for cut in blocks(widths, room)),
        ]
        return "\n".join([*lines, "\\end{table*}\n"])

    def __repr__(self) -> str:
        return f"{self.shown.rename_axis(None).to_string()}\n\n{self.caption()}"

    @property
    def _people(self) -> str:
        most = max(each.sample_size for each in self.comparisons.values())
        return count(most, "person", "people")

    @cached_property
    def _cells(self) -> pd.DataFrame:
        """Algorithms x measures: the figure, its mark and its interval, each as text."""
        results = [each for each in self.comparisons.values() if each.measure.is_rate]
        rates = [rate for each in results for rate in each.rates["rate"]]
        # Near either end, one decimal would hide the differences that matter.
        digits = 2 if any(0 < min(rate, 1 - rate) < 0.02 for rate in rates) else 1
        columns = {name: _column(result, digits) for name, result in self.comparisons.items()}
        return pd.DataFrame(columns).loc[self.first.order].rename_axis("algorithm")


def _tabular(cells: pd.DataFrame) -> str:
    rows = [["Method", *map(escaped, cells.columns)]]
    for name, row in cells.iterrows():
        rows.append([escaped(name), *(IN_LATEX[mark] % escaped(value) for value, mark, _ in row)])
        if any(interval for *_, interval in row):
            rows.append(["", *(UNDER % escaped(interval) for *_, interval in row)])
    return tabular("l" + "r" * cells.shape[1], rows)


def _column(result: Standings, digits: int) -> dict[str, tuple[str, str, str]]:
    """Each algorithm's figure, mark and interval."""
    if not result.measure.is_rate:  # two decimals would hide a narrow interval, and a small gap
        digits = 2 + (result.rates["high"] - result.rates["low"] < 0.05).any()
    scale, form = 100 if result.measure.is_rate else 1, f"z.{digits}f"
    marks, beyond, cells = _marks(result), result.beyond_the_data, {}
    for name, row in (scale * result.rates).iterrows():
        value, low, high = (numeral(number, form) for number in row)
        interval = f"[{low}, {high}]" if pd.notna(row["low"]) else BEYOND * (name in beyond)
        if (folds := result.estimates[name].by_fold) is not None:
            interval = f"±{numeral(scale * folds.std(), form)} {interval}".strip()
        cells[name] = value, marks.get(name, ""), interval
    return cells


def _marks(result: Standings) -> dict[str, str]:
    """Who has the best figure, and who cannot be told from it. Only a test earns a mark."""
    pairs, best = result.pairs.dropna(subset="p"), result.best
    pairs = pairs[pairs["a"].isin(best) | pairs["b"].isin(best)]
    if pairs.empty:
        return {}
    alike = pairs[pairs["p"] >= result.alpha]
    return dict.fromkeys([*alike["a"], *alike["b"]], NEAR_BEST) | dict.fromkeys(best, BEST)
