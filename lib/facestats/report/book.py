"""``facestats book``: execute every chapter, and build the site from the results."""

import os
import re
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import joblib
import nbformat
import yaml
from sphinx_external_toc.parsing import parse_toc_yaml

from facestats.errors import BuildError, InputError
from facestats.report import execution, output, sharing, site
from facestats.report.cache import remember
from facestats.report.chapter import chapter_numbers
from facestats.report.parameters import DEFAULTS, WORK_FOLDERS, publishable
from facestats.report.study import Study

MOST_WORKERS = 4


def chapters(source: Path) -> list[Path]:
    """The notebooks that the table of contents in `source` lists."""
    if not (source / "_toc.yml").is_file():
        raise InputError(f"{source} holds no _toc.yml; give the top folder of the book's sources")
    pages = parse_toc_yaml(source / "_toc.yml")
    return [path for page in pages if (path := source / f"{page}.ipynb").is_file()]


def build(
    given: dict[str, Any],
    addresses: sharing.Addresses,
    out: Path,
    source: Path | None,
    strict: bool,
    twin: Sequence[str],
) -> None:
    """Write ``html`` and ``results`` in `out`, or leave both as they were.

    With `strict`, a warning from a notebook or from Sphinx fails the build. A `twin` is another
    edition's name, and the path from this site to its.
    """
    if given.keys() & WORK_FOLDERS:
        raise InputError("facestats book sets results and cache itself; use --out")
    values = DEFAULTS | given | {"cache": str(out.resolve() / "cache")}
    source = source or site.sources()
    notebooks = chapters(source)
    os.environ[site.EDITED_SOURCES] = str(source.resolve())
    # Simulations need no faces, so they can run while the first chapter does the shared work.
    notebooks[1:] = sorted(
        notebooks[1:], key=lambda p: "data" in execution.declared(execution.read(p))
    )
    with output.replacing(out) as stage:
        if values["matchers"]:
            values["cache"] = str(stage / output.PASSING_CACHE)
        study = Study(values)
        _progress(description := " ".join([study.summary, *study.data.notes]))
        staged = stage / "source"
        shutil.copytree(source / "book", staged / "book", ignore=shutil.ignore_patterns(".*"))
        shutil.copyfile(source / "_toc.yml", staged / "_toc.yml")
        (staged / "notebooks").mkdir()

        workers = joblib.Parallel(
            min(joblib.cpu_count(), MOST_WORKERS), return_as="generator_unordered", batch_size=1
        )
        run, data = joblib.delayed(_chapter), study.data.checksum + description
        runs = workers(run(path, values, data, stage, strict) for path in notebooks)
        for number, line in enumerate(runs, 1):
            _progress(f"[{number:2}/{len(notebooks)}] {line}")
        study.save(stage / "results")
        _progress("Building the site")
        config = _configuration(source, addresses, values["data"], twin)
        site.render(staged, config, stage / "html", strict=strict)
    print(f"The book is at {out / 'html' / 'index.html'}, and its tables in {out / 'results'}")


def hand_out(
    given: dict[str, Any], addresses: sharing.Addresses, out: Path, solutions: bool
) -> None:
    """Copy the notebooks into the folder `out`, with the `given` parameters as their defaults."""
    paths = [
        path for path in (site.sources() / "notebooks").glob("*.ipynb") if path.stem != "report"
    ]
    if taken := [path.name for path in paths if (out / path.name).exists()]:
        raise InputError(f"{out / min(taken)} exists already; choose another folder")
    out.mkdir(parents=True, exist_ok=True)
    for path in paths:
        notebook = execution.read(path)
        execution.set_defaults(notebook, given)
        if not solutions:
            for cell in execution.tagged(notebook, "answer"):
                notebook.cells.remove(cell)
            for cell in execution.tagged(notebook, "solution"):
                cell.source, cell.metadata = "# Your answer", {}
        sharing.detach(notebook, f"notebooks/{path.stem}", addresses, [p.name for p in paths])
        nbformat.write(notebook, out / path.name)
    print(f"Wrote {len(paths)} notebooks to {out}")


def _configuration(
    source: Path, addresses: sharing.Addresses, data: str, twin: Sequence[str]
) -> dict[str, Any]:
    config = yaml.safe_load((source / "_config.yml").read_text("utf-8"))
    config["execute"] = {"execute_notebooks": "off"}
    settings = config.setdefault("sphinx", {}).setdefault("config", {})
    settings |= {"facestats_addresses": vars(addresses), "facestats_twin": list(twin)}
    if addresses.repository and data in ("orl", "lfw"):  # others' photographs are not to be had
        config |= sharing.launch_buttons(addresses.repository, data)
    return config


def _chapter(path: Path, values: Mapping[str, Any], data: str, stage: Path, strict: bool) -> str:
    """Stage one chapter, executed anew only if its code or inputs are. Returns a progress line."""
    began, notebook = time.monotonic(), execution.read(path)
    wanted = {name: values[name] for name in values if name in execution.declared(notebook)}
    shown = publishable(wanted)

    def run(entry: Path) -> None:
        parameters = wanted | {"results": str(entry / "results")}
        done = execution.execute(path, parameters, progress=sys.stderr.isatty())
        nbformat.write(done, entry / "executed.ipynb")

    # Outputs depend on the code alone, so a change of prose is grafted onto the earlier run.
    number = chapter_numbers(site.sources()).get(path.stem)
    inputs = [_code(notebook), number, shown, data if "data" in wanted else None]
    entry = remember(Path(values["cache"]), f"chapter-{path.stem}", inputs, run)
    warnings = _graft(execution.read(entry / "executed.ipynb"), notebook)
    execution.set_defaults(notebook, shown)
    nbformat.write(notebook, stage / "source" / "notebooks" / path.name)
    if (entry / "results").is_dir():
        shutil.copytree(entry / "results", stage / "results", dirs_exist_ok=True)
    if warnings and strict:
        raise BuildError(f"{path.name} gave warnings:\n{warnings}")
    return f"{path.name} ({time.monotonic() - began:.0f} s)\n{warnings}".strip()


def _code(notebook: Any) -> list[str]:
    """The source of a notebook's code cells, and of the book's notebooks that those cells run."""
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    named = sorted(set(re.findall(r"\w+\.ipynb", "\n".join(code))))
    paths = (site.sources() / "notebooks" / name for name in named)
    return code + [path.read_text("utf-8") for path in paths if path.is_file()]


def _graft(executed: Any, notebook: Any) -> str:
    """Give `notebook` the outputs of a run of the same code, and return that run's warnings.

    Nothing else is taken from the run, since its parameters and error stream may hold paths.
    """
    for cell in execution.tagged(executed, "injected-parameters"):
        executed.cells.remove(cell)
    cells = ([cell for cell in n.cells if cell.cell_type == "code"] for n in (notebook, executed))
    errors = []
    for cell, done in zip(*cells, strict=True):
        errors += [each.text for each in done.outputs if each.get("name") == "stderr"]
        cell.outputs = [each for each in done.outputs if each.get("name") != "stderr"]
        cell.execution_count = done.execution_count
    notebook.metadata["language_info"] = executed.metadata["language_info"]
    return "\n".join(line for text in errors for line in text.splitlines() if "Warning" in line)


def _progress(line: str) -> None:
    over_any_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(over_any_bar + line, file=sys.stderr, flush=True)
