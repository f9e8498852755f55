"""The files under a folder, without the litter that operating systems and our runs leave there."""

import os
from pathlib import Path

from facestats.errors import InputError

MAX_FILES = 500_000
SUFFIXES = ("bmp", "gif", "jfif", "jpeg", "jpg", "pgm", "png", "pnm", "ppm", "tif", "tiff", "webp")
LITTER = frozenset({"thumbs.db", "desktop.ini", "__macosx", "@eadir", "_build"})
OUTPUT_MARKS = (".facestats.json", ".facestats-cache", "pruning.lock")


def list_files(root: Path) -> dict[str, os.stat_result]:
    """The status of every file that is not hidden, by its path from `root`, in sorted order."""
    files: dict[str, os.stat_result] = {}

    def visit(folder: Path, prefix: str, above: list[Path]) -> None:
        if (real := folder.resolve()) in above:  # a link back up the tree
            return
        if above and _is_output(folder):
            return
        for entry in list(os.scandir(folder)):
            if entry.name.startswith(".") or entry.name.lower() in LITTER:
                continue
            if entry.is_dir():
                visit(folder / entry.name, f"{prefix}{entry.name}/", [*above, real])
            elif entry.is_file() or entry.is_symlink():  # a broken link must raise, not vanish
                files[prefix + entry.name] = entry.stat()
            if len(files) > MAX_FILES:
                raise InputError(
                    f"{root} holds over {MAX_FILES:,} files, the limit; give a smaller folder"
                )

    try:
        visit(root, "", [])
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}; mend it or remove it") from error
    return dict(sorted(files.items()))


def _is_output(folder: Path) -> bool:
    """Whether facestats wrote this folder: a site, a part of the cache, or results."""
    record = folder / "run.json"
    marked = any((folder / mark).exists() for mark in OUTPUT_MARKS)
    return marked or (record.is_file() and b'"facestats"' in record.read_bytes())


def is_image(name: str) -> bool:
    """Whether a file's name ends as an image's does, with or without ``.bz2``."""
    return Path(name.lower().removesuffix(".bz2")).suffix[1:] in SUFFIXES
