"""Read the scores once, for all the analyses that are to follow."""

from contextlib import suppress
from typing import Any

from facestats.delac.contests import Contests
from facestats.delac.permutation import can_vary
from facestats.errors import Unsupported
from facestats.inference.comparison import Algorithms, comparable, each_run
from facestats.measures.catalogue import measure_named
from facestats.measures.census import census_needs
from facestats.measures.pool import Pool
from facestats.measures.ranks import Ranks
from facestats.scores.sweep import swept


def sweep(
    scores: Algorithms, *measures: str, max_rank: int = 80, rng: int | None = None
) -> dict[str, Any]:
    """Read each algorithm's scores once, and keep what later analyses need from them.

    Given the result, `census`, `ranks`, `cmc`, `roc`, `match_scores` and a comparison by any of the
    `measures` read no score again. Results are the same as without it, only sooner.

    Parameters
    ----------
    scores
        As for `compare`. They must not be changed afterwards.
    measures
        Names such as ``"rank-1"`` and ``"eer"``. One that the scores cannot support is passed over.
    max_rank
        Where the CMC of `compare` will end.
    rng
        The seed that `permute` will be given, if it is to be prepared for too.

    Examples
    --------
    >>> scores = fs.sweep(fs.simulate(40, noise={"sharp": 0.6, "blurred": 1.2}), "rank-1", "eer")
    >>> fs.compare(scores, "rank-1").order == fs.compare(scores, "eer").order
    True
    """
    scores, first = comparable(scores)
    needs = [*census_needs(first), (Pool,), *[(Ranks,)] * first.complete]
    for name in measures:
        with suppress(Unsupported):
            needs += measure_named(name, first, max_rank).needs
    if rng is not None:
        needs += [(Contests, vary, rng) for vary in can_vary(first, rng)]
    return each_run(lambda run: swept(run, needs), scores)
