"""The sweep: one pass over the scores, a block at a time, that feeds every collector at once.

Threads, Dask and the progress bar are here and nowhere else.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce, wraps
from operator import add
from typing import Any, TypeVar

import numpy as np

from facestats import progress
from facestats.scores.cluster import CLIENT, on_cluster, portable
from facestats.scores.scores import MATES, Scores

Result = TypeVar("Result")
Need = tuple[Any, ...]  # a `Collector` class, and then its options

BLOCK_CELLS = 2**20  # fits the processor's cache
CELLS_AT_ONCE = 2**28  # in all threads together, which bounds the memory
PARALLEL_CELLS = 2**25  # below this, starting threads costs more than it saves


class Collector(ABC):
    """Gathers one thing from the blocks. It is made from the scores and its options.

    It must not keep the scores, since it may be sent to another machine.

    Attributes
    ----------
    rows
        The probes that it needs, if not all. It may still be shown others.
    cells
        The fewest scores that make a block worth reading.
    uses_mates
        Whether it asks for `Scores.mate_scores`, which are then found once for all.
    """

    rows: np.ndarray | None = None
    cells = 0
    uses_mates = False

    def __init__(self, scores: Scores) -> None:  # noqa: B027
        """Prepare what `read` needs, or raise `Unsupported`."""

    @abstractmethod
    def read(self, block: Any) -> tuple:
        """One block's part. Parts are added item by item, so arrays sum and lists join."""

    @abstractmethod
    def result(self, scores: Scores, totals: tuple) -> Any:
        """What was wanted, from the sum of the parts."""

    @classmethod
    def of(cls, scores: Scores, *options: Any) -> Any:
        """The result for these scores: from their earlier sweep, or else from a new one."""
        return swept(scores, [(cls, *options)]).collected[cls, *options]


def swept(scores: Scores, needs: Iterable[Need]) -> Scores:
    """A copy of `scores` that remembers what one sweep collected for these `needs`.

    The original remembers nothing, because its owner may still change the matrix.
    """
    missing = [need for need in dict.fromkeys(needs) if need not in scores.collected]
    if not missing:
        return scores
    scores = copy.copy(scores)
    scores.collected = dict(scores.collected)
    if any(kind.uses_mates for kind, *_ in missing):
        scores.collected[MATES] = scores.mate_scores()
    collectors = [kind(scores, *options) for kind, *options in missing]
    wanted = [each.rows for each in collectors if each.rows is not None]
    rows = np.unique(np.concatenate(wanted)) if len(wanted) == len(collectors) else None
    cells = max(BLOCK_CELLS, *(each.cells for each in collectors))
    parts = run(partial(_read, collectors, cells), scores, scores.store.tasks(cells, rows))
    for need, collector, total in zip(missing, collectors, reduce(_add, parts), strict=True):
        scores.collected[need] = collector.result(scores, total)
    return scores


def remembered(function: Callable[[Scores], Result]) -> Callable[[Scores], Result]:
    """Let swept scores keep what `function` works out from them, for the next analysis."""

    @wraps(function)
    def lookup(scores: Scores) -> Result:
        kept = scores.collected or {}  # scores that were never swept keep nothing
        if (function,) not in kept:
            kept[function,] = function(scores)
        return kept[function,]

    return lookup


def run(work: Callable[[Scores, Any], Any], scores: Scores, tasks: Sequence[Any]) -> Iterator:
    """Yield ``work(scores, task)`` for each of the store's `tasks`, in order.

    Large jobs run in threads, or on a `cluster`, and long ones show a progress bar. The tasks
    depend only on the scores, so the results do not depend on the workers.
    """
    results: Iterator = (work(scores, task) for task in tasks)
    if len(tasks) < 2:
        return results
    if CLIENT.get() is not None:
        sent = copy.copy(scores)
        sent.store, sent.collected = portable(scores.store), {}
        results = on_cluster(partial(work, sent), tasks)
    elif scores.store.size >= PARALLEL_CELLS:
        most = CELLS_AT_ONCE * len(tasks) // scores.store.size
        results = _in_threads(partial(work, scores), tasks, most)
    return iter(progress.bar(results, "Scores", len(tasks), unit="block"))


def _read(collectors: list[Collector], cells: int, scores: Scores, task: Any) -> list[tuple]:
    blocks = scores.store.blocks(scores, task, cells)
    return reduce(_add, ([each.read(block) for each in collectors] for block in blocks))


def _add(ours: list[tuple], theirs: list[tuple]) -> list[tuple]:
    return [tuple(map(add, *parts)) for parts in zip(ours, theirs, strict=True)]


def _in_threads(work: Callable, tasks: Sequence[Any], most: int) -> Iterator:
    from joblib import Parallel, cpu_count, delayed
    from threadpoolctl import threadpool_limits

    threads = max(1, min(cpu_count(), most, len(tasks)))
    parallel = Parallel(threads, prefer="threads", return_as="generator")
    # Matrix products start threads of their own, which would compete with these.
    with threadpool_limits(cpu_count() // threads, user_api="blas"):
        yield from parallel(map(delayed(work), tasks))
