"""How every chapter begins, and how one notebook runs another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from facestats.errors import InputError
from facestats.report.page import Page
from facestats.report.site import sources
from facestats.report.study import Study


def start_chapter(name: str, namespace: Mapping[str, Any]) -> tuple[Page, Study]:
    """Check the parameters in `namespace`, say what data the page runs on, and record the run.

    `name` is the notebook's, which gives the chapter its number in the book's contents and its
    folder under ``results``. A chapter with no ``data`` parameter is marked as simulated.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     page, study = start_chapter("scale", {"results": folder})  # doctest: +ELLIPSIS
    {...Computed on simulated people, with seed 0: no real faces...}
    """
    study, simulated = Study(namespace), "data" not in namespace
    options = {key: study.parameters[key] for key in ("figure_format", "latex")}
    number = chapter_numbers(sources()).get(name, "")
    page = Page(Path(study.parameters["results"], name), str(number), **options)
    invented = f"Computed on simulated people, with seed {study.parameters['seed']}: no real faces."
    page.say(invented if simulated else study.summary, style="data")
    if not simulated:
        page.bullets(study.data.notes, folded="What was left out")
    study.record(page.results, simulated=simulated)
    return page, study


def chapter_numbers(source: Path) -> dict[str, int]:
    """Each numbered chapter's number by its name, from the table of contents in `source`."""
    parts = yaml.safe_load((source / "_toc.yml").read_text("utf-8")).get("parts", [])
    files = [each["file"] for part in parts if part.get("numbered") for each in part["chapters"]]
    return {Path(file).stem: number for number, file in enumerate(files, 1)}


def run_notebook(name: str, **parameters: Any) -> None:
    """Run the book's notebook `name` with papermill, in this Python, for the files that it saves.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     run_notebook("scale.ipynb", trials=10, repetitions=10, results=folder)
    ...     Path(folder, "scale", "spread.csv").exists()
    True
    """
    from facestats.report.execution import execute  # papermill is slow to import

    if not (path := sources() / "notebooks" / name).is_file():
        raise InputError(f"the book has no notebook {name!r}; give a name such as 'primer.ipynb'")
    execute(path, parameters)
