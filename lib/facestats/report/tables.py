"""Tables as CSV, LaTeX and HTML. In each, text that came from a user stays text."""

import re
from collections.abc import Sequence
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_numeric_dtype

NUMBER = r"|undefined|(< )?[-−+]?\d[\d,.e+−-]*[%†*]?( to \S+| of \S+| points)?"
ANNOTATED = r"(−?[\d.]+)([*† ]) (.+)"  # a figure of the summary, its mark and its interval
MOST_LATEX_ROWS = 500  # a longer table is data, and nobody prints it
PAGE_WIDTH = 80  # characters of a table that fit a laptop's screen, and A4 paper
SHORT_WORD, LONGEST_WORD = 12, 20
LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row, [ and * would be read as options of \\
    "*": "{*}",
    "−": "$-$",
    "×": r"$\times$",
    "†": r"$\dagger$",
    "±": r"$\pm$",
    "\n": " ",
}


def save(frame: pd.DataFrame, path: Path, *, latex: bool = False) -> list[Path]:
    """Write `frame` to `path` plus ``.csv`` in full precision, and to ``.tex`` if asked.

    Returns the files. A table of more than 500 rows gets no LaTeX.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    flat = _flat(frame)
    header = ",".join(map(_field, flat.columns))
    lines = pc.binary_join_element_wise(*(_fields(column) for _, column in flat.items()), ",")
    # Arrow joins the lines too, since a million Python strings would take longer than the rest.
    lines = pa.concat_arrays([pa.array([header]), lines, pa.array([""])]).cast("large_string")
    whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    newline = pa.scalar("\n", pa.large_string())
    files = [Path(f"{path}.csv")]
    files[0].write_bytes(pc.binary_join(whole, newline)[0].as_buffer())
    if latex and len(flat) <= MOST_LATEX_ROWS:
        rows = [flat.columns, *flat.itertuples(index=False)]
        sides = "".join("r" if is_numeric_dtype(kind) else "l" for kind in flat.dtypes)
        text = tabular(sides, [[escaped(_text(cell)) for cell in row] for row in rows])
        files.append(Path(f"{path}.tex"))
        files[1].write_bytes(text.encode())
    return files


def _fields(column: pd.Series) -> pa.Array:
    """A column as CSV fields. pandas' writer is slow, and Arrow's would quote every label."""
    if column.dtype == float:
        digits = pa.array(column).cast("string").fill_null("")
        # Without its ".0", a column of whole rates would be read back as integers.
        whole = pc.ascii_is_decimal(pc.ascii_ltrim(digits, "-"))
        return pc.if_else(whole, pc.binary_join_element_wise(digits, ".0", ""), digits)
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    return pa.array([_field(value) for value in distinct], "string").take(codes)


def _field(value: Any) -> str:
    text = "" if pd.isna(value) else str(value)
    # A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
    if isinstance(value, str) and re.match(r"\s*[=+\-@]", text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",\r\n]', text) else text


def escaped(text: str) -> str:
    """Text as LaTeX must be given it. pandas would leave < > and |, which print as other signs."""
    return str(text).translate(str.maketrans(LATEX))


def tabular(columns: str, rows: Sequence[Sequence[str]]) -> str:
    """A ``booktabs`` table of `rows` of LaTeX. The first is its head."""
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def blocks(widths: Sequence[float], room: float) -> list[slice]:
    """Columns of these `widths` in the fewest even blocks that each fit the `room`, if any do."""
    for parts in range(1, len(widths)):
        size = -(-len(widths) // parts)
        cuts = [slice(start, start + size) for start in range(0, len(widths), size)]
        if all(sum(widths[cut]) <= room for cut in cuts):
            return cuts
    return [slice(start, start + 1) for start in range(max(len(widths), 1))]


def to_html(frame: pd.DataFrame) -> list[str]:
    """`frame` as an HTML table, or as several with the same row names if it is wider than a page.

    Its columns may have two levels.
    """
    flat = _flat(frame).astype(object).map(_text)
    columns = [_Column(title, list(cells)) for title, cells in flat.items()]
    # With no index to name the rows, the first columns do: up to two, as a pair has two names.
    count = flat.shape[1] - frame.shape[1] or 1 + (len(columns) > 1 and not columns[1].is_number)
    names, rest = columns[:count], columns[count:]
    room = PAGE_WIDTH - sum(column.width for column in names)
    cuts = blocks([column.width for column in rest], room)
    return [_html_table([*names, *rest[cut]]) for cut in cuts]


class _Column:
    """A column's cells as HTML, and the fewest characters across that it needs."""

    def __init__(self, title: Any, cells: list[str]) -> None:
        self.group, title = map(str, title if isinstance(title, tuple) else ("", title))
        if not title:  # the row names of a table with two levels
            self.group, title = "", self.group
        self.is_number = all(re.fullmatch(f"{NUMBER}|{ANNOTATED}", cell) for cell in cells)
        is_name = all(re.fullmatch("[!-~]*", cell) and not _parts(cell)[1:] for cell in cells)
        look = ' class="number"' if self.is_number else ' class="name"' if is_name else ""
        words = " ".join([title, *([] if look else cells)]).split()
        # An interval is set small, and needs no room for its brackets.
        lines = [re.sub(f"^{ANNOTATED}", r"\3", cell).strip("[]") for cell in cells if look]
        unbroken = [*(part for word in words for part in _parts(word)), *lines]
        self.width = 2 + max(map(len, unbroken), default=0)
        self.head = f"<th{look}>{_breakable(title)}</th>"
        write = _number if self.is_number else escape if is_name else _breakable
        self.cells = [f"<td{look}>{write(cell)}</td>" for cell in cells]


def _number(cell: str) -> str:
    """In the summary the best figure is bold, and each interval stands under its figure."""
    if not (parts := re.fullmatch(ANNOTATED, cell)):
        return escape(cell)
    value, mark, interval = parts.groups()
    value = f"<b>{value}</b>" if mark == "*" else value
    return f'{value}<span class="fs-mark">{mark}</span> <small>{escape(interval)}</small>'


def _parts(word: str) -> list[str]:
    """Where a line may break: a long name after each underscore, and within what is still long."""
    if len(word) <= SHORT_WORD:
        return [word]
    return re.findall(f"[^_]{{1,{LONGEST_WORD}}}_?|_", word)


def _breakable(text: str) -> str:
    return " ".join("<wbr>".join(map(escape, _parts(word))) for word in text.split(" "))


def _html_table(columns: list[_Column]) -> str:
    head = f"<tr>{''.join(column.head for column in columns)}</tr>"
    if any(column.group for column in columns):
        groups = [(name, len(list(run))) for name, run in groupby(c.group for c in columns)]
        spans = "".join(f'<th colspan="{size}">{_breakable(name)}</th>' for name, size in groups)
        head = f"<tr>{spans}</tr>{head}"
    rows = zip(*(column.cells for column in columns), strict=True)
    body = "".join(f"<tr>{''.join(cells)}</tr>" for cells in rows)
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """An index that has a name becomes the first column, and one that has none is dropped."""
    return frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)


def _text(value: Any) -> str:
    """A cell as it is printed: four significant digits, and "undefined" for NaN."""
    if pd.isna(value):
        return "undefined"
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"
    return str(value)
