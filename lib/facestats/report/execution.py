"""Read a notebook, set its parameters, and run it with papermill."""

import json
import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from facestats.errors import BuildError, InputError, Unsupported
from facestats.progress import QUIET_SECONDS

LONGEST_SOCKET_FOLDER = 60  # a socket's whole path may have about 100 bytes


class _Bars:
    """Passes the progress bars in a kernel's error stream on to ours."""

    def write(self, text: str) -> None:
        if text.startswith("\r"):
            sys.stderr.write(text)

    def flush(self) -> None:
        sys.stderr.flush()


def read(path: Path) -> Any:
    """A notebook, as nbformat's nested dictionaries."""
    try:
        return nbformat.read(path, as_version=4)
    except ValueError as error:
        raise InputError(f"{path} is not a valid notebook: {error}") from None


def tagged(notebook: Any, tag: str) -> list[Any]:
    """The cells of a notebook that carry `tag`."""
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def declared(notebook: Any) -> set[str]:
    """The names in a notebook's parameters cell."""
    lines = [line for cell in tagged(notebook, "parameters") for line in cell.source.splitlines()]
    return {line.split("=")[0].strip() for line in lines if "=" in line.split("#")[0]}


def set_defaults(notebook: Any, values: Mapping[str, Any]) -> None:
    """Rewrite the lines of a notebook's parameters cell that set any of `values`."""
    for cell in tagged(notebook, "parameters"):
        lines = cell.source.splitlines()
        for position, line in enumerate(lines):
            if (name := line.split(" = ")[0]) in values:
                value = values[name]
                plain = isinstance(value, str) and value.isprintable()
                literal = json.dumps(value, ensure_ascii=False) if plain else repr(value)
                lines[position] = f"{name} = {literal}  # {line.rpartition('  # ')[2]}"
        cell.source = "\n".join(lines)


def execute(path: Path, parameters: Mapping[str, Any], *, progress: bool = False) -> Any:
    """The notebook at `path`, executed with `parameters` by this interpreter.

    Its own progress bars always show. With `progress`, so does one that counts its cells.
    """
    cells = {"desc": path.name, "leave": False, "delay": QUIET_SECONDS}
    too_long = (
        os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) > LONGEST_SOCKET_FOLDER
    )
    with tempfile.TemporaryDirectory(dir="/tmp" if too_long else None) as sockets:

        class Kernel(AsyncKernelManager):
            def __init__(self, **options: Any) -> None:
                # With no folders to search, a stale "python3" kernel cannot win over this one.
                options["kernel_spec_manager"] = KernelSpecManager(kernel_dirs=[])
                if os.name == "posix":  # kernels that start together may pick the same TCP port
                    options |= {"transport": "ipc", "ip": f"{sockets}/kernel"}
                super().__init__(**options)

        try:
            return papermill.execute_notebook(
                read(path),
                None,
                dict(parameters),
                kernel_name="python3",
                kernel_manager_class=Kernel,
                shutdown_kernel="immediate",
                progress_bar=progress and cells,
                stderr_file=_Bars(),
            )
        except papermill.PapermillExecutionError as error:
            if error.ename in (InputError.__name__, Unsupported.__name__):
                raise InputError(f"{error.evalue} (in {path.name})") from None
            raise BuildError(
                f"{path.name} failed with {error.ename}: {error.evalue}\n"
                f"in this cell:\n{error.source}"
            ) from None
        except DeadKernelError:
            raise BuildError(f"{path.name}: its kernel died, perhaps for want of memory") from None
