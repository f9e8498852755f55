"""Find the book's sources, and turn executed notebooks into HTML with Jupyter Book."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from facestats.errors import BuildError
from facestats.report.cache import PACKAGE

EDITED_SOURCES = "FACESTATS_SOURCE"  # a variable of the environment, which kernels inherit


def sources() -> Path:
    """The folder with the book's notebooks and pages: a given one, the wheel's or the checkout."""
    if edited := os.environ.get(EDITED_SOURCES):
        return Path(edited)
    return PACKAGE / "source" if (PACKAGE / "source").is_dir() else PACKAGE.parents[1]


def render(staged: Path, config: dict[str, Any], html: Path, *, strict: bool) -> None:
    """Build the pages in `staged`, whose notebooks have been executed, into the folder `html`."""
    (staged / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    command = [sys.executable, "-P", "-c", "from jupyter_book.cli.main import main; main()"]
    options = ["-q", "-n", *(["-W", "--keep-going"] if strict else [])]
    done = subprocess.run(
        [*command, "build", staged, *options],
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ | {"NO_COLOR": "1"},
    )
    problems = done.stderr.replace(f"{staged}/", "").split("Traceback (most recent")[0].strip()
    if done.returncode:
        raise BuildError(f"Jupyter Book failed:\n{problems or done.stderr[-2000:]}")
    if problems:
        print(problems, file=sys.stderr)
    (staged / "_build" / "html").rename(html)
