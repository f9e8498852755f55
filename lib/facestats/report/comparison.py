"""``facestats compare``: run the cells of ``notebooks/report.ipynb``, and make one page of them.

They run in this process. A kernel and Jupyter Book would take several times as long as the analysis
of most files.
"""

import gc
import json
import re
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import facestats
from facestats.readers.names import files_read
from facestats.report import output, site
from facestats.report.cache import record_run
from facestats.report.parameters import publishable

NOTEBOOK = Path("notebooks", "report.ipynb")


def run(out: Path, tables_only: bool, **options: Any) -> None:
    """Write ``results`` in `out`, and ``html`` unless `tables_only`, and print the verdict."""
    inputs = files_read(options)
    with output.replacing(out, inputs) as stage:
        results = stage / "results"
        variables = options | {"results": str(results)}
        for code in _cells("analysis"):
            exec(compile(code, NOTEBOOK.name, "exec"), variables)
        if not tables_only:
            (stage / "html").mkdir()
            (stage / "html" / "index.html").write_text(_report(variables, options), "utf-8")
        digests = {str(path): output.digest(path) for path in inputs}
        record_run(results, parameters=options, sha256=digests)
        verdict = (results / "verdict.txt").read_text(encoding="utf-8")
    print("".join(c if c.isprintable() or c == "\n" else "?" for c in verdict))
    print(f"Tables: {out / 'results'}")
    if not tables_only:
        print(f"Report: {out / 'html' / 'index.html'}")


def _report(variables: dict[str, Any], options: dict[str, Any]) -> str:
    """The page that presents the `variables` of the analysis. It needs no other file."""
    from facestats.report import page  # slow to load, and the tables need none of it

    with page.collected() as shown:
        for code in _cells("presentation"):
            exec(compile(code, NOTEBOOK.name, "exec"), variables)
            gc.collect()  # a figure refers to itself, and holds megabytes of pixels
    body, static = "\n".join(shown), site.sources() / "book" / "_static"
    sections = re.findall(r'<h2 id="(.*?)">(.*?)</h2>', body)
    parameters = [f"{name} = {value!r}" for name, value in publishable(options).items()]
    return Template(Path(__file__).with_suffix(".html").read_text("utf-8")).substitute(
        style=(static / "book.css").read_text("utf-8"),
        script=(static / "page.js").read_text("utf-8"),
        contents="".join(f'<a href="#{name}">{title}</a>\n' for name, title in sections),
        body=body,
        parameters=escape("\n".join(parameters)),
        code=escape("\n\n".join(_cells("analysis"))),
        notebook=page.links([site.sources() / NOTEBOOK]),
        version=facestats.__version__,
    )


def _cells(tag: str) -> list[str]:
    cells = json.loads((site.sources() / NOTEBOOK).read_text("utf-8"))["cells"]
    return ["".join(cell["source"]) for cell in cells if tag in cell["metadata"].get("tags", [])]
