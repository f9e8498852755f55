"""From the name that the user gives to the data set that it means."""

import hashlib
from pathlib import Path

from facestats.errors import InputError
from facestats.faces import feret, folder, lfw, orl
from facestats.faces.eyes import with_eyes
from facestats.faces.files import list_files
from facestats.faces.source import Source


def find(data: str, eyes: str) -> Source:
    """The photographs of `data`, with their eye coordinates."""
    table = Path(eyes).expanduser()
    if data == "orl":
        source = orl.source()
    else:
        root = _root(data)
        files = list_files(root)
        if found := feret.source(root, files):
            return feret.with_every_eye(with_eyes(found, table) if eyes else found)
        if eyes and table.resolve().is_relative_to(root.resolve()):  # not a file that is left out
            files.pop(table.resolve().relative_to(root.resolve()).as_posix(), None)
        source = folder.source(root, files)
        if data == "lfw":
            source = lfw.described(source, root)
    if not eyes:
        return source
    source = with_eyes(source, table)
    # Unaligned among aligned faces, the others would match nothing.
    return source.keeping([p for p in source.photos if p.eyes], "without eye coordinates")


def fingerprint(data: str = "orl", eyes: str = "") -> str:
    """A quick digest that changes whenever a file that `load` could read does.

    It covers the path, size and times of every file, and opens no image.

    Examples
    --------
    >>> fs.faces.fingerprint("orl") == fs.faces.fingerprint("orl")
    True
    """
    root = _root(str(data))
    # A copy or an archive can carry an old modification time, but not an old change time.
    files = [(n, f.st_size, f.st_mtime_ns, f.st_ctime_ns) for n, f in list_files(root).items()]
    table = Path(eyes).expanduser()
    marks = table.read_bytes() if table.is_file() else None
    return hashlib.sha256(ascii((data == "lfw", root.resolve(), files, marks)).encode()).hexdigest()


def _root(data: str) -> Path:
    if data == "orl":
        return orl.folder()
    if data == "lfw":
        return lfw.folder()
    if not data or not (root := Path(data).expanduser()).is_dir():
        raise InputError(
            f"data must be 'orl', 'lfw' or a folder of photographs, and {data!r} is not a folder"
        )
    return root
