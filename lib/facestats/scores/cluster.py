"""Send blocks of work to a Dask cluster, through joblib."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from facestats.errors import InputError
from facestats.scores.stores import Matrix, Store

CLIENT: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def cluster(address: str, *, timeout: float = 10) -> Iterator[None]:
    """Within this context, work on more than one block of probes runs on a Dask cluster.

    Parameters
    ----------
    address
        The scheduler's, such as ``tcp://127.0.0.1:8786``. Its workers need the same facestats.
    timeout
        Seconds to wait for the scheduler, and again for its first worker.

    Examples
    --------
    >>> from distributed import LocalCluster
    >>> scores = fs.simulate(300, noise={"A": 0.1})["A"]
    >>> with LocalCluster(n_workers=1, processes=False, dashboard_address=None) as local:
    ...     with fs.cluster(local.scheduler_address):
    ...         print(fs.cmc(scores)[1])
    1.0
    """
    with _connect(address, timeout) as client:
        try:
            client.wait_for_workers(1, timeout=timeout)
        except TimeoutError as error:
            raise InputError(
                f"the Dask scheduler at {address} has no workers: "
                f"start some with 'dask worker {address}'"
            ) from error
        token = CLIENT.set(client)
        try:
            yield
        finally:
            CLIENT.reset(token)


def _connect(address: str, timeout: float) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "a scheduler needs Dask, which is not installed: pip install distributed"
        ) from error
    if not address:  # Dask would start a cluster of its own
        raise InputError("the scheduler's address is empty: give one such as tcp://HOST:8786")
    try:
        return Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address}: check that it is running, "
            "and that the address has the form tcp://HOST:8786"
        ) from error


def on_cluster(work: Callable, tasks: Iterable) -> Iterator:
    """Yield ``work(task)`` for each task, in order, from the cluster's workers."""
    from joblib import Parallel, delayed, parallel_config

    client = CLIENT.get()
    try:
        # Every worker gets its own copy, so that losing one of them loses nothing.
        job = client.scatter(work, broadcast=True, hash=False)
    except OSError as error:
        raise InputError(
            "the Dask workers could not load the scores: they need the same version of "
            "facestats, and any memory-mapped file at the same path"
        ) from error
    with parallel_config(backend="dask", client=client):
        parallel = Parallel(n_jobs=-1, batch_size=1, return_as="generator")
    try:
        yield from parallel(delayed(_run)(job, task) for task in tasks)
    except CancelledError as error:
        raise ConnectionError(
            "the Dask cluster lost its scheduler or all of its workers: restart it and run again"
        ) from error


def _run(job: Any, task: Any) -> Any:
    if callable(job):
        return job(task)
    # Given a cluster of one thread, joblib calls this in the client, where the job is a future.
    return job.client.submit(_run, job, task, pure=False).result()


def portable(store: Store) -> Store:
    """The store as it is sent to another machine: a memory map goes as its place on the disk."""
    if not isinstance(store, Matrix):
        return store
    whole = view = store.array
    while isinstance(whole.base, np.ndarray):
        whole = whole.base
    if not isinstance(whole, np.memmap) or whole.mode == "c" or not whole.filename:
        return store
    offset = whole.offset + view.ctypes.data - whole.ctypes.data
    on_disk = _OnDisk(str(whole.filename), view.shape, view.dtype, offset, view.strides)
    return replace(store, array=on_disk)


@dataclass(frozen=True)
class _OnDisk:
    """The place of a memory map, which a worker opens for itself."""

    path: str
    shape: tuple[int, int]
    dtype: np.dtype
    offset: int
    strides: tuple[int, int]

    def __getitem__(self, index: Any) -> np.ndarray:
        try:
            file = np.memmap(self.path, mode="r")
        except OSError as error:
            raise InputError(
                f"{self.path}: a Dask worker cannot read it; put it on a disk that they all share"
            ) from error
        return np.ndarray(self.shape, self.dtype, file, self.offset, self.strides)[index]
