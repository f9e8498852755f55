"""`Scores`: one matcher's scores, with a table that says what each row and column shows."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from facestats.errors import InputError
from facestats.scores import checks, copies
from facestats.scores.axes import Axes
from facestats.scores.blocks import EVERY, Pairs, Rows
from facestats.scores.embeddings import Embeddings, Metric, as_vectors
from facestats.scores.findings import Finding
from facestats.scores.labels import axis_columns, near_duplicates
from facestats.scores.self_comparisons import self_comparisons
from facestats.scores.stores import PairList, decoded, store_for
from facestats.scores.templates import pooled

Kind = Literal["distance", "similarity"]
Failure = float | Sequence[float] | None
MATES = ("mates",)  # where a sweep leaves the mates' scores


class Scores(Axes):
    """One matcher's scores, with the person that each row and column shows.

    Parameters
    ----------
    matrix
        Probes x gallery images: an array, a memory map or a DataFrame. NaN is a failed comparison.
        In a SciPy sparse matrix only the stored pairs were scored, which allows no ranks.
    subjects
        The person in each image, when every image is scored against every image. Like `probes` and
        `gallery`, it may be a DataFrame with a column ``subject``, and perhaps ``image``,
        ``camera`` and others. Cameras on both axes call up the re-identification protocol.
    kind
        ``"distance"`` if smaller is closer, ``"similarity"`` if larger is. Left out, it is
        distance, and scores that clearly say otherwise are refused.
    probes, gallery
        The person in each row and in each column, when these are two sets of images. They default
        to a DataFrame's index and columns, unless it is symmetric and so all against all.
    images, probe_images, gallery_images
        Names of the images, unique within a person. An image that is named on both sides is never
        compared with itself.
    failure
        The value, or values, with which the matcher reports a failed comparison. NaN among them
        says that there is no other.
    ignore
        Probes x gallery images, dense or sparse, true for the pairs that the protocol leaves out.
    notes
        Sentences, or findings, on how the scores were read, for a report.
    check
        Whether to drop exact copies of an image, and to stop at what looks like an undeclared
        failure code or like images compared with themselves.
    layout
        Settles that last doubt: ``"all"`` if the probes that have a perfect score are in the
        gallery themselves, ``"two-sets"`` if they are other images.

    Attributes
    ----------
    people
        Every subject label as text, sorted.
    probe_table, gallery_table
        A row for each row, and for each column, of the scores: its ``subject`` and all else known.
    probes, gallery
        Each row's and column's subject.
    probe_ids, gallery_ids
        Each row's and column's position in `people`.
    findings
        What was noticed or decided about the scores; `notes` is their text.

    Examples
    --------
    >>> fs.Scores([[0.1, 0.9], [0.8, 0.2]], probes=["ada", "ben"], gallery=["ada", "ben"])
    Scores(2 x 2, 2 people, distance, probes against a gallery)
    """

    cut_off = False  # true for a search's hits: the pairs that it did not return are failures
    with_copies: "Scores | None" = None  # the scores as given, if copies were found in them

    def __init__(
        self,
        matrix: Any,
        subjects: ArrayLike | None = None,
        kind: Kind | None = None,
        *,
        probes: ArrayLike | None = None,
        gallery: ArrayLike | None = None,
        images: ArrayLike | None = None,
        probe_images: ArrayLike | None = None,
        gallery_images: ArrayLike | None = None,
        failure: Failure = None,
        ignore: ArrayLike | None = None,
        notes: Sequence[str | Finding] = (),
        check: bool = True,
        layout: Literal["all", "two-sets"] | None = None,
    ) -> None:
        if layout not in (None, "all", "two-sets"):
            raise InputError(f"layout must be 'all' or 'two-sets', not {layout!r}")
        if kind not in (None, "distance", "similarity"):
            raise InputError(f"kind must be 'distance' or 'similarity', not {kind!r}")
        self.kind: Kind = kind or "distance"
        self.failure = failure_codes(failure)
        self.store = store_for(matrix, self.failure)
        height, width = self.store.shape

        if isinstance(matrix, pd.DataFrame) and subjects is probes is gallery is None:
            subjects, probes, gallery = checks.frame_labels(matrix, self.store)
        if subjects is not None:
            if probes is not None or gallery is not None:
                raise InputError("give either subjects, or probes and gallery, not both")
            axes = [axis_columns(subjects, images, height, "rows")]
            if width != height:
                raise InputError(f"the scores have {width} columns, but there are {height} labels")
        elif probes is None or gallery is None:
            raise InputError("give subjects (all against all), or both probes and gallery")
        else:
            axes = [
                axis_columns(probes, probe_images, height, "rows"),
                axis_columns(gallery, gallery_images, width, "columns"),
            ]
        super().__init__(*axes)
        self._leave_out(ignore)

        given = [Finding("other", note) if isinstance(note, str) else note for note in notes]
        if not all(axis["subject"].dtype.kind in "iu" for axis in axes):  # a number has one form
            given += near_duplicates(self.people)
        self.findings = tuple(dict.fromkeys(given))
        self.collected: dict[tuple, Any] = {}  # filled only in the copies that a sweep returns
        if kind is None and self.direction() == "similarity":
            raise InputError("mates clearly score higher than others: pass kind='similarity'")
        if check:
            self.__dict__ = vars(self.checked(layout))

    @classmethod
    def from_embeddings(
        cls,
        vectors: ArrayLike,
        subjects: ArrayLike | None = None,
        metric: Metric = "cosine",
        *,
        gallery_vectors: ArrayLike | None = None,
        failure: Failure = None,
        **options: Any,
    ) -> Self:
        """Score images x dimensions `vectors` by ``cosine``, ``dot``, ``l1`` or ``l2``.

        With `subjects`, every vector is scored against every other. For two sets, `vectors` are the
        probes': add `gallery_vectors`, and the labels as `probes` and `gallery`. A vector that is a
        `failure` code throughout has failed. Other `options` are those of `Scores`. Rows are
        computed when they are needed, and the matrix is never held.

        Where the labels are a table with a column ``template``, each template's vectors are
        averaged into one: within each ``medium`` first, if that is a column too.

        Examples
        --------
        >>> scores = fs.Scores.from_embeddings([[0, 0], [3, 4], [0, 1]], ["A", "B", "A"], "l2")
        >>> scores.values()[0].tolist()
        [0.0, 5.0, 1.0]
        """
        if (subjects is None) == (gallery_vectors is None):
            raise InputError("give either subjects, or gallery_vectors with probes and gallery")
        codes, options = failure_codes(failure), options | {"subjects": subjects}
        sides = {"probes": vectors, "gallery": gallery_vectors}
        sets = []
        for side, each in (sides if subjects is None else {"subjects": vectors}).items():
            each, labels = as_vectors(each), options.get(side)  # type: ignore[arg-type]
            checks.check_vectors(each, metric, codes)
            if isinstance(labels, pd.DataFrame) and "template" in labels:
                each, options[side] = pooled(each, labels, metric, codes)
            sets.append(each)
        store = Embeddings(sets[0], sets[1] if subjects is None else None, metric, codes)
        kind: Kind = "similarity" if metric in ("cosine", "dot") else "distance"
        return cls(store, kind=kind, failure=failure, **options)

    @classmethod
    def from_pairs(cls, pairs: pd.DataFrame, *, failure: Failure = None, **options: Any) -> Self:
        """A list of scored pairs, which gives verification figures but no ranks.

        `pairs` has a row a comparison, with its ``score`` and perhaps its ``fold`` or ``group``.
        Its ``row`` and ``column`` are positions in the labels that `options` give, as for `Scores`.
        A list that names no one has a column ``mate`` in their place, and gets no intervals.

        Examples
        --------
        >>> pairs = pd.DataFrame({"row": [0, 0], "column": [1, 2], "score": [0.9, 0.2]})
        >>> fs.Scores.from_pairs(pairs, subjects=["ada", "ada", "ben"], kind="similarity")
        Scores(2 pairs, 2 people, similarity)
        """
        anonymous = "mate" in pairs and not options.keys() & {"subjects", "probes", "gallery"}
        if anonymous:  # one nameless probe stands for all, with a mate and a rival in the gallery
            if pairs["mate"].dtype.kind not in "biuf" or pairs["mate"].hasnans:
                raise InputError("each pair's mate must be 1 or 0, or True or False")
            rival = (pairs["mate"] <= 0).to_numpy(np.int8)
            pairs = pairs.assign(row=np.int8(0), column=rival)
            options |= {"probes": ["unknown"], "gallery": ["unknown", "unknown rival"]}
        sides = [options.get(side, options.get("subjects")) for side in ("probes", "gallery")]
        if not {"row", "column", "score"} <= set(pairs) or any(side is None for side in sides):
            raise InputError("pairs need a score, and either mate, or row, column and their labels")
        shape = len(sides[0]), len(sides[1])  # type: ignore[arg-type]
        for name, count in zip(("row", "column"), shape, strict=True):
            place = pairs[name].to_numpy()
            if place.dtype.kind not in "iu" or ((place < 0) | (place >= count)).any():
                raise InputError(f"each pair's {name} must be a position from 0 to {count - 1}")
        if pairs["score"].dtype.kind not in "biuf" or pairs.empty:
            raise InputError("each pair's score must be a real number, and there must be a pair")
        score = decoded(pairs["score"].to_numpy(), failure_codes(failure))
        store = PairList(pairs.assign(score=score), shape, anonymous)
        return cls(store, failure=failure, **options)

    def checked(self, layout: str | None = None, *, wary: bool = False) -> "Scores":
        """These scores less any copies, unless they fail a check. See `self_comparisons`."""
        if isinstance(self.store, Embeddings):
            return copies.by_vectors(self, self.store, layout)
        evidence = checks.Evidence(self)
        findings = checks.failure_codes(evidence)
        scores = copies.by_scores(evidence, layout)
        if layout is None:
            evidence = evidence if scores.store is self.store else checks.Evidence(scores)
            findings += self_comparisons(evidence, wary)
        return scores.with_findings(*findings)

    def _leave_out(self, ignore: Any) -> None:
        if ignore is None:
            return
        if np.shape(ignore) != self.shape:
            raise InputError(f"ignore has shape {np.shape(ignore)}, and the scores {self.shape}")
        mask = sparse.csr_array(ignore if sparse.issparse(ignore) else np.array(ignore), dtype=bool)
        if isinstance(store := self.store, PairList):
            self.store = replace(store, table=store.table[~mask[store.row, store.column]])
        else:
            self.ignore = mask

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(finding.text for finding in self.findings)

    @property
    def anonymous(self) -> bool:
        """Whether this is a list that says which pairs are mates, but not whose."""
        return isinstance(self.store, PairList) and self.store.anonymous

    @property
    def complete(self) -> bool:
        """Whether every probe was scored against the whole gallery, as ranks require."""
        return self.store.complete

    def values(self, rows: slice | np.ndarray = EVERY) -> np.ndarray:
        """Rows x gallery images on the matcher's own scale, with NaN for a failure.

        Pairs that are left out still hold their scores, and the array may be a view: read only.
        """
        return self.store.values(rows)

    def closeness(self, rows: slice | np.ndarray = EVERY) -> np.ndarray:
        """A new rows x gallery images array in which larger is closer, whatever the kind.

        Failures and pairs that are left out are NaN, so that no comparison puts them ahead.
        """
        block = Rows(
            self, self.values(rows), np.arange(self.shape[0])[rows], np.arange(self.shape[1])
        )
        closeness = block.of_rivals()
        closeness[block.mates.row, block.mates.column] = block.mates.closeness
        return closeness

    def turn(self, values: np.ndarray) -> np.ndarray:
        """Turn raw `values` into closeness, in which larger is closer, or turn them back."""
        return -values if self.kind == "distance" else values

    def mate_scores(self) -> Pairs:
        """Every mate that was compared. This needs no sweep."""
        return self.collected.get(MATES) or self.store.mate_scores(self)

    def sample(self, cells: int = 2**18) -> tuple[np.ndarray, np.ndarray]:
        """Raw scores of mates and of rivals, from about `cells` evenly spaced comparisons.

        Every mate is there. Failures and pairs that are left out are not.
        """
        blocks = self.store.blocks(self, self.store.spaced(cells), self.store.size)
        mates = self.turn(self.mate_scores().closeness)
        rivals = np.concatenate([block.values[block.is_rival] for block in blocks])
        return mates[~np.isnan(mates)], rivals[~np.isnan(rivals)]

    def direction(self) -> Kind | None:
        """The kind that the scores suggest, or None unless three standard errors support one."""
        higher, error = checks.mates_higher(self)
        if abs(higher - 0.5) < 3 * error:
            return None
        return "similarity" if higher > 0.5 else "distance"

    def with_findings(self, *findings: Finding) -> Self:
        """The same scores with more findings."""
        noted = copy.copy(self)
        noted.findings = tuple(dict.fromkeys([*self.findings, *findings]))
        return noted

    def reordered(self, rows: np.ndarray, columns: np.ndarray | None = None) -> "Scores":
        """These rows and columns, in this order. With no `columns`, the rows against each other."""
        options: dict[str, Any] = {"subjects": self.probe_table.iloc[rows]}
        if columns is not None:
            options = {"probes": options["subjects"], "gallery": self.gallery_table.iloc[columns]}
        columns = rows if columns is None else columns
        if self.ignore is not None:
            options["ignore"] = self.ignore[rows][:, columns]
        store = self.store.reordered(rows, columns)
        options |= {"kind": self.kind, "failure": self.failure, "notes": self.findings}
        scores = Scores(store, check=False, **options)
        scores.cut_off = self.cut_off
        return scores

    def __repr__(self) -> str:
        people = "no identities" if self.anonymous else f"{len(self.people)} people"
        if not self.complete:
            return f"Scores({self.store.size} pairs, {people}, {self.kind})"
        layout = "all against all" if self.all_against_all else "probes against a gallery"
        return f"Scores({self.shape[0]} x {self.shape[1]}, {people}, {self.kind}, {layout})"


def failure_codes(failure: Failure) -> tuple[float, ...]:
    try:
        return tuple(np.array([] if failure is None else failure, dtype=float).ravel().tolist())
    except (TypeError, ValueError):
        raise InputError(f"failure must be a number or several, not {failure!r}") from None
