"""What the chapters share: the faces, and each line-up's scores, computed once."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

import numpy as np
import pandas as pd

from facestats import faces, matchers, progress
from facestats.arguments import check_several
from facestats.errors import InputError
from facestats.report import tables
from facestats.report.cache import record_run, remember
from facestats.report.output import PASSING_CACHE, digest
from facestats.report.parameters import DEFAULTS, WORK_FOLDERS, converted
from facestats.scores.scores import Kind, Scores

Arrays = dict[str, np.ndarray]
SETS = ("train", "test", "pool")
LOADING = (
    *("data", "eyes", "train_people", "test_people", "train_images", "test_images"),
    *("height", "width", "seed", "show_people"),
)


class Study:
    """One run's data and scores. `namespace` holds its parameters, and may hold other names."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        given = {name: namespace[name] for name in DEFAULTS if name in namespace}
        self.parameters = DEFAULTS | converted(given)

    def _stored(self, name: str, inputs: Any, compute: Callable[[], Any], code: str = "") -> Arrays:
        """The named arrays that `compute` returns, from the cache if they are there."""
        # This file decides what an entry holds, whatever other `code` it depends on.
        cache, inputs = Path(self.parameters["cache"]), [inputs, digest(Path(__file__))]
        entry = remember(cache, name, inputs, lambda new: np.savez(new / "all", **compute()), code)
        with np.load(entry / "all.npz") as stored:
            return dict(stored)

    @cached_property
    def data(self) -> faces.Dataset:
        """The training and test faces."""
        options = {name: self.parameters[name] for name in LOADING}

        def compute() -> dict[str, Any]:
            facts = dict(vars(faces.load(**options)))
            arrays = {f"{s} {part}": x for s in SETS for part, x in vars(facts.pop(s)).items()}
            return arrays | {"facts": json.dumps(facts)}

        files = faces.fingerprint(options["data"], options["eyes"])
        stored = self._stored("faces", [options, files], compute)
        sets = {name: faces.Faces(**_part(stored, name)) for name in SETS}
        return faces.Dataset(**(json.loads(str(stored["facts"])) | sets))

    @cached_property
    def _fitted(self) -> Arrays:
        keep, seed, covariance = (self.parameters[name] for name in ("keep", "seed", "covariance"))

        def compute() -> Arrays:
            train, test = self.data.train, self.data.test
            fitted = matchers.subspaces(train, keep=keep, seed=seed)
            scores = matchers.paper1(train, test, covariance=covariance, fitted=fitted)
            return _pack(scores) | {f"basis {name}": each.basis for name, each in fitted.items()}

        inputs = [self.data.checksum, keep, seed, covariance]
        return self._stored("paper1", inputs, compute, "matchers")

    @property
    def basis(self) -> Arrays:
        """Components x height x width: the basis images of each of paper 1's subspaces."""
        return _part(self._fitted, "basis")

    @cached_property
    def paper1(self) -> dict[str, Scores]:
        """The 16 matchers of Delac et al. on the test faces, and then the user's own."""
        return self._line_up(self._fitted, self.data.test)

    @cached_property
    def paper2(self) -> dict[str, Scores]:
        """The 15 matchers of Leigh et al. on their pool of faces, and then the user's own."""
        train, pool = self.data.train, self.data.pool
        stored = self._stored(
            "paper2", self.data.checksum, lambda: _pack(matchers.paper2(train, pool)), "matchers"
        )
        return self._line_up(stored, pool)

    def retrained(self, runs: int = 5) -> dict[str, list[Scores]]:
        """Paper 1's PCA and LDA matchers on the same test faces, after each of several trainings.

        Each run trains on a random half of the training people. Such halves differ among
        themselves about as much as whole training sets of new people would, and need no more
        faces. Their rates are somewhat lower.

        >>> study = fs.Study({"test_images": 3})
        >>> [scores.shape for scores in study.retrained(runs=2)["LDA+cos"]]
        [(75, 75), (75, 75)]
        """
        check_several("runs", runs)
        train, test = self.data.train, self.data.test
        keep, seed, covariance = (self.parameters[name] for name in ("keep", "seed", "covariance"))
        people, rng = np.unique(train.subjects), np.random.default_rng(seed)
        methods: dict[str, list[Scores]] = {}
        for _ in progress.bar(range(runs), "Retraining"):
            half = train.select(np.isin(train.subjects, rng.permutation(people)[::2]))
            # What suits the whole may leave a half too few components, or too many for LDA.
            within = len(half) - len(set(half.subjects))
            share = max(min(keep, within / len(half)), 2 / len(half))
            fitted = matchers.subspaces(half, keep=share, ica=False)
            scores = matchers.paper1(half, test, covariance=covariance, fitted=fitted)
            for name, run in scores.items():
                methods.setdefault(name, []).append(run)
        return methods

    @property
    def retraining(self) -> str:
        """How `retrained` draws its people, in a sentence."""
        people = len(set(self.data.train.subjects))
        return f"Each run trains on {(people + 1) // 2} of the {people} training people, at random."

    def _line_up(self, stored: Arrays, test: faces.Faces) -> dict[str, Scores]:
        """The `stored` scores of the faces `test`, and then those of the user's own matchers."""
        scores = _unpack(stored, test)
        if not (path := self.parameters["matchers"]):
            return scores

        def compute() -> Arrays:
            return _pack(matchers.own(path, self.data.train, test))

        # A user's code may read anything, so only a cache that ends with the build may hold it.
        passing = Path(self.parameters["cache"]).name == PASSING_CACHE
        inputs = [self.data.checksum, test.names.tolist()]
        own = _unpack(self._stored("own", inputs, compute) if passing else compute(), test)
        if taken := own.keys() & scores.keys():
            raise InputError(f"{path}: the book has a matcher named {min(taken)!r}; rename yours")
        return scores | own

    @property
    def summary(self) -> str:
        """What the data is, in words that name no private person or file."""
        train, test = self.data.train, self.data.test
        return (
            f"Computed on {self.data.title}: {len(train):,} images of {len(set(train.subjects))} "
            f"people to train, and {len(test):,} images of {len(set(test.subjects))} other people "
            f"to test, at {test.images.shape[1]} × {test.images.shape[2]} pixels, with seed "
            f"{self.parameters['seed']}. The faces are {self.data.alignment}."
        )

    def record(self, folder: Path, *, simulated: bool = False) -> None:
        """Write ``run.json``: the parameters, the data's checksum and the versions."""
        parameters = {k: v for k, v in self.parameters.items() if k not in WORK_FOLDERS}
        data = (
            "simulated" if simulated else {"title": self.data.title, "sha256": self.data.checksum}
        )
        record_run(folder, parameters=parameters, data=data)

    def save(self, folder: Path) -> None:
        """Write every score matrix, the record of the run, and the key to any pseudonyms."""
        for paper, line_up in (("paper1", self.paper1), ("paper2", self.paper2)):
            (folder / "scores" / paper).mkdir(parents=True)
            for name, scores in line_up.items():
                kind = "distances" if scores.kind == "distance" else "similarities"
                arrays: dict = {"subjects": scores.probes, "images": scores.probe_images}
                arrays[kind] = scores.values()
                np.savez(folder / "scores" / paper / f"{quote(name, safe='+ ')}.npz", **arrays)
        self.record(folder)
        if not self.data.public:
            key = pd.Series(self.data.people, name="person").rename_axis("subject").sort_index()
            tables.save(key.to_frame(), folder / "people")


def _part(arrays: Arrays, first: str) -> Arrays:
    """The arrays whose names begin with the word `first`, by the rest of their names."""
    start = f"{first} "
    return {name.removeprefix(start): x for name, x in arrays.items() if name.startswith(start)}


def _pack(scores: Mapping[str, Scores]) -> Arrays:
    return {f"scores {each.kind} {name}": each.values() for name, each in scores.items()}


def _unpack(arrays: Arrays, test: faces.Faces) -> dict[str, Scores]:
    scores = {}
    for key, matrix in _part(arrays, "scores").items():
        kind, name = key.split(" ", 1)
        kind = cast(Kind, kind)
        scores[name] = Scores(matrix, test.subjects, kind, images=test.names, check=False)
    return scores
