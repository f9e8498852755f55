"""From bytes to a table or to named arrays: one library call a format. Nothing is unpickled."""

import csv
import io
import math
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from facestats.errors import InputError
from facestats.readers import limits, text
from facestats.readers.limits import check_memory, unless_damaged
from facestats.readers.table import Arrays, Loaders, Table
from facestats.scores.findings import question

MAP_FROM_BYTES = 2**26
MATLAB_BYTES = {"single": 4, "char": 4, "int8": 1, "uint8": 1, "logical": 1}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
UNREAD = {
    **dict.fromkeys(
        [".pkl", ".pickle", ".pt", ".pth", ".joblib"],
        "pickles could run code and are never loaded. Save the arrays with np.savez",
    ),
    ".zip": "the file is an archive. Unpack it first",
    ".json": "save these data as CSV or .npz",
}


def load(path: Path, delimiters: str = text.DELIMITERS, sheet: str | None = None) -> Table | Arrays:
    """What a file holds. Any suffix that is not known means text."""
    suffix = path.suffix.lower()
    if not path.is_file():  # a pipe could not be read a second time
        path.stat()
        raise InputError("this is not an ordinary file. Save the data to one")
    if suffix in UNREAD:
        raise InputError(UNREAD[suffix])
    if suffix in WORKBOOKS:
        return _workbook(path, sheet)
    if suffix not in READERS:
        return text.read_table(path, delimiters)
    kind, read = READERS[suffix]
    with unless_damaged(kind):
        found = read(path)
    return found if isinstance(found, Table) else Arrays(found, kind)


def _npy(path: Path) -> Loaders:
    with path.open("rb") as file:
        _check_header(file, "the array", mapped=True)
    array = np.load(path, mmap_mode="r" if path.stat().st_size >= MAP_FROM_BYTES else None)
    fields: Loaders = [(name, partial(array.__getitem__, name)) for name in array.dtype.names or ()]
    return fields or [("", lambda: array)]


def _npz(path: Path) -> Loaders:
    def member(name: str) -> np.ndarray:
        with zipfile.ZipFile(path) as archive, archive.open(f"{name}.npy") as file:
            if _check_header(file, repr(name)) > archive.getinfo(f"{name}.npy").file_size:
                raise EOFError
            file.seek(0)
            return npy.read_array(file, allow_pickle=False)

    with zipfile.ZipFile(path) as archive:
        names = [name[:-4] for name in archive.namelist() if name.endswith(".npy")]
    return [(name, partial(member, name)) for name in names]


def _check_header(file: IO[bytes], name: str, mapped: bool = False) -> int:
    """The bytes that an array claims, unless it is pickled or too large."""
    first = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
    if dtype.hasobject:
        raise InputError(
            f"{name} holds pickled Python objects, which could run code and are never loaded. "
            "Save labels with .astype(str) and numbers with .astype(float)"
        )
    most = limits.MAX_LIST_ROWS if math.prod(shape) in shape else limits.MAX_IMAGES
    limits.check_count(f"rows or columns in {name}", max(shape, default=0), most)
    check_memory(name, shape, 0 if mapped else dtype.itemsize)
    return math.prod(shape) * dtype.itemsize


def _matlab(path: Path) -> Loaders:
    from scipy.io import loadmat, whosmat

    def variable(name: str, shape: tuple[int, ...], kind: str) -> np.ndarray:
        check_memory(repr(name), shape, MATLAB_BYTES.get(kind, 8))
        if kind in ("struct", "object", "function", "opaque", "sparse", "unknown"):
            raise InputError(
                f"{name!r} is of MATLAB's class {kind}. Save full matrices, and text with cellstr"
            )
        with path.open("rb") as file:
            values = loadmat(file, variable_names=[name])[name]
        return _from_cells(list(values.ravel()), name) if kind == "cell" else values

    with path.open("rb") as file:
        if file.read(10).startswith((b"MATLAB 7.3", b"\x89HDF")):
            return _hdf5(path)
        return [(entry[0], partial(variable, *entry)) for entry in whosmat(file)]


def _from_cells(cells: list[np.ndarray], name: str) -> np.ndarray:
    if odd := [k for k, cell in enumerate(cells) if cell.size != 1 or cell.dtype.kind in "OV"]:
        raise InputError(f"cell {odd[0] + 1} of {name!r} must hold one label. Correct it")
    return np.array([cell.item() for cell in cells])


def _hdf5(path: Path) -> Loaders:
    import h5py

    def values(data: Any) -> np.ndarray:
        check_memory(repr(data.name), data.shape, data.dtype.itemsize)
        if h5py.check_string_dtype(data.dtype):
            return np.asarray(data.asstr("utf-8")[()])
        kind, array = np.bytes_(data.attrs.get("MATLAB_class", b"")), np.asarray(data[()])
        if kind == b"cell":
            return _from_cells([values(data.file[cell]) for cell in array.ravel()], data.name)
        if kind == b"char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array.T])
        return array.T if kind else array  # MATLAB stores the axes in reverse

    def dataset(name: str) -> np.ndarray:
        with h5py.File(path) as file:
            return values(file[name])

    with h5py.File(path) as file:
        names: list[str] = []
        file.visit(names.append)
        names = [name for name in names if isinstance(file[name], h5py.Dataset) and name[0] != "#"]
    return [(name, partial(dataset, name)) for name in names]


def _arrow(path: Path) -> Table:
    from pyarrow import feather, parquet

    with path.open("rb") as file:
        is_parquet = file.read(4) == b"PAR1"
        file.seek(0)
        table = parquet.ParquetFile(file).read() if is_parquet else feather.read_table(file)
    if not len(table):
        raise InputError("the file is empty. Check the program that wrote it")
    # pandas stores its index last, and in text it comes first.
    index, names = (table.schema.pandas_metadata or {}).get("index_columns", []), table.column_names
    order = sorted(range(len(names)), key=lambda place: names[place] not in index)
    names = ["" if names[place].startswith("__index_level") else names[place] for place in order]
    return Table([table.column(place) for place in order], names)


def _workbook(path: Path, sheet: str | None) -> Table:
    from python_calamine import CalamineWorkbook

    with unless_damaged("a workbook"), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
            for name in book.sheet_names
        }
    # A sheet of notes has no numbers.
    filled = [name for name, rows in sheets.items() if rows] or list(sheets)[:1]
    numeric = [name for name in filled if any(float in map(type, row) for row in sheets[name])]
    name, *others = [sheet] if sheet in filled else numeric or filled
    if others:
        readings = {f"it is {each}": ["--sheet", each] for each in (name, *others)}
        raise question("only one sheet of a workbook is read", readings)
    lines = io.StringIO()
    writer = csv.writer(lines, delimiter="\t", lineterminator="\n")
    writer.writerows(map(_as_typed, row) for row in sheets[name])
    table = text.parse(lines.getvalue, "\t")
    table.skipped += [f"Only the sheet {name!r} was read."] * (len(filled) > 1)
    return table


def _as_typed(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).replace("\n", " ")


READERS: dict[str, tuple[str, Callable[[Path], Loaders | Table]]] = {
    ".npy": ("NumPy's", _npy),
    ".npz": ("NumPy's", _npz),
    ".mat": ("MATLAB's", _matlab),
    **dict.fromkeys([".h5", ".hdf5", ".hdf"], ("HDF5", _hdf5)),
    **dict.fromkeys([".parquet", ".pq", ".feather", ".arrow"], ("Parquet or Feather", _arrow)),
}
BINARY = (*READERS, *WORKBOOKS)
