"""Put a finished run in the output folder, and touch nothing else that the user keeps there."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from facestats.errors import BuildError, InputError

FOLDERS = ("html", "results")
MANIFEST = ".facestats.json"
LOCK = ".facestats.lock"
PASSING_CACHE = "cache-of-one-build"
STAGED = {*FOLDERS, "source", "replaced", PASSING_CACHE}  # all that a staging folder may hold
FULL = 2**20  # a disk with fewer bytes free is taken to be why a run failed


@contextmanager
def replacing(out: Path, inputs: Collection[Path] = ()) -> Iterator[Path]:
    """Yield a staging folder whose ``html`` and ``results`` replace ours in `out` on success.

    Files that we did not write, that were edited since, or that are among the `inputs` stay as
    they are. If one of them is in the way, nothing is replaced.
    """
    for folder in (out / name for name in FOLDERS):
        if folder.is_symlink() or folder.is_file():
            raise InputError(f"{folder} is not a plain folder; move it, or choose another --out")
    with _alone_in(out):
        for left in out.glob(".facestats-" + "?" * 8):  # by a run that was killed
            if left.is_dir() and {path.name for path in left.iterdir()} <= STAGED:
                shutil.rmtree(left, ignore_errors=True)
        scratch = tempfile.TemporaryDirectory(prefix=".facestats-", dir=out.resolve())
        with scratch, _naming_the_folder(out):
            yield Path(scratch.name)
            _install(Path(scratch.name), out, {path.resolve() for path in inputs})


def record(folder: Path, apart_from: Collection[str] = ()) -> None:
    """Note that the files now in `folder`, `apart_from` some, are ours to replace."""
    if folder.is_dir():
        ours = {name: digest(path) for name, path in _files(folder) if name not in apart_from}
        (folder / MANIFEST).write_text(json.dumps({"format": 1, "files": ours}), encoding="utf-8")


def foreign(folder: Path) -> set[str]:
    """The files in `folder` that we did not write, or that have changed since we did."""
    try:
        ours = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))["files"]
    except (OSError, ValueError, KeyError):
        ours = {}
    return {
        name
        for name, path in _files(folder)
        if name not in ours or path.is_symlink() or ours[name] != digest(path)
    }


def digest(path: Path) -> str:
    """A file's SHA-256. A folder's is that of its files' digests."""
    if path.is_dir():
        files = sorted(filter(Path.is_file, path.iterdir()))
        return hashlib.sha256("".join(map(digest, files)).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _alone_in(out: Path) -> Iterator[None]:
    """Hold the folder's lock, which the system releases even if this process is killed."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        held = FileLock(out / LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"another run is writing to {out}; wait for it, or choose another --out"
        ) from None
    except OSError as error:
        raise InputError(
            f"cannot write to {out} ({error.strerror}); choose another --out"
        ) from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release instead
                (out / LOCK).unlink()


@contextmanager
def _naming_the_folder(out: Path) -> Iterator[None]:
    """Say where a write failed. The error seldom does, least of all from a kernel or Sphinx."""
    try:
        yield
    except (OSError, BuildError) as error:
        free = {place: shutil.disk_usage(place).free for place in (out, tempfile.gettempdir())}
        fullest = min(free, key=free.__getitem__)
        if free[fullest] < FULL or "No space left" in str(error):
            cause = f"the disk that holds {fullest} is full; free some space"
        elif isinstance(error, OSError) and not error.filename:
            cause = f"cannot finish writing to {out} ({error.strerror or error})"
        else:
            raise
        raise BuildError(f"{cause}. Earlier results are unchanged") from None


def _install(stage: Path, out: Path, protected: set[Path]) -> None:
    """Move our old files out and the new ones in, one by one, so that the folders stay put.

    The old manifests leave last and the new ones come first. Wherever a kill falls, every file of
    ours is then listed, and the next run knows it.
    """
    old, new = [], []
    for name in FOLDERS:
        record(stage / name)
        theirs = foreign(out / name)
        old += [
            p for n, p in _files(out / name) if n not in theirs and p.resolve() not in protected
        ]
        old += (out / name).glob(MANIFEST)
        staged = [*(stage / name).glob(MANIFEST), *(path for _, path in _files(stage / name))]
        new += [path.relative_to(stage) for path in staged]
    _check_room(out, new, set(old))
    for path in new:
        if (out / path).is_file():  # it may have been made private
            shutil.copymode(out / path, stage / path)
    leaving = [path.relative_to(out) for path in old]
    _move_all(
        [(out / path, stage / "replaced" / path) for path in leaving]
        + [(stage / path, out / path) for path in new]
    )
    for folder in sorted({f for path in leaving for f in path.parents[:-1]}, reverse=True):
        with suppress(OSError):  # it goes only if our old files were all that it held
            (out / folder).rmdir()


def _check_room(out: Path, new: list[Path], leaving: set[Path]) -> None:
    files = {out / path for path in new}
    folders = {out / folder for path in new for folder in path.parents[:-1]}
    for path in sorted((files | folders) - leaving):
        if path.is_symlink() or (path.exists() and not (path in folders and path.is_dir())):
            raise InputError(
                f"{path} is in the way, and is an input or was written or edited outside "
                "facestats; move it, or choose another --out"
            )


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make every move, or undo those that were begun."""
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            shutil.move(source, target)
    except BaseException:
        for source, target in reversed(begun):
            if source.exists():  # a copy to another disk was cut short
                target.unlink(missing_ok=True)
            else:
                shutil.move(target, source)
        raise


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        if (path.is_symlink() or path.is_file()) and path != folder / MANIFEST:
            yield path.relative_to(folder).as_posix(), path
