"""Keep results on disk under a digest of all that they depend on."""

import functools
import hashlib
import json
import platform
import re
import shutil
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock

PACKAGE = Path(__file__).parents[1]
KEPT = 6  # entries under one name; older ones are removed


@functools.cache
def versions() -> dict[str, str]:
    """The versions of Python, facestats and the packages that it requires."""
    required = [line for line in metadata.requires("facestats") or [] if "extra ==" not in line]
    names = ["facestats", *(re.split(r"[^\w.-]", line)[0] for line in required)]
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in names}


@functools.cache
def code_digest(part: str = "") -> str:
    """A digest of the source and published figures in the library, or in one of its folders."""
    files = sorted(path for path in (PACKAGE / part).rglob("*") if path.suffix in (".py", ".csv"))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in files)).hexdigest()


def record_run(folder: Path, **facts: Any) -> None:
    """Write ``run.json``: `facts` about a run, with the code and the versions that made it."""
    folder.mkdir(parents=True, exist_ok=True)
    record = facts | {"code": code_digest(), "versions": versions()}
    record = json.loads(json.dumps(record), parse_constant=str)  # JSON has no NaN or infinity
    (folder / "run.json").write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def remember(
    cache: Path, name: str, inputs: Any, write: Callable[[Path], object], code: str = ""
) -> Path:
    """The folder that `write` filled for these `inputs`, this code and these package versions.

    It is written only if it is missing. Processes that want the same entry wait for the first.
    `code` names a folder of the library, if the result depends on no other.
    """
    key = json.dumps([inputs, code_digest(code), versions()], sort_keys=True)
    entry = cache / name / hashlib.sha256(key.encode()).hexdigest()[:24]
    entry.parent.mkdir(parents=True, exist_ok=True)
    (entry.parent / ".facestats-cache").touch()  # so that its figures are never taken for faces
    with FileLock(entry.with_suffix(".lock")):
        if not entry.exists():
            draft = entry.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
            draft.mkdir()
            try:
                write(draft)
                draft.rename(entry)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        entry.touch()
    with FileLock(entry.parent / "pruning.lock"):
        entries = list(entry.parent.glob("[0-9a-f]" * len(entry.name)))
        for old in sorted(entries, key=lambda path: path.stat().st_mtime)[:-KEPT]:
            shutil.rmtree(old, ignore_errors=True)
    return entry
