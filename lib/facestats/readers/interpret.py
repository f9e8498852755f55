"""From a file's contents to `Scores`: the protocol, the layout, the direction, and the checks."""

from pathlib import Path

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.readers import csu
from facestats.readers.contents import Contents, Reading
from facestats.readers.images import locate
from facestats.readers.layout import settle_layout
from facestats.scores.checks import check_vectors, mates_higher
from facestats.scores.findings import question
from facestats.scores.scores import Kind, Scores
from facestats.scores.templates import pooled

PLURAL = {"distance": "distances", "similarity": "similarities"}
JUNK = "-1"


def interpret(contents: Contents, reading: Reading) -> Scores:
    """Settle what the file leaves open, and check that the result can be right."""
    settled = settle_layout(contents, reading)
    if contents.embedded and contents.values[0].shape[1] == 1 and reading.metric is None:
        doubt = "there is one number an image, whose cosine is only its sign"
        raise question(doubt, {"they are embeddings": ["--metric", "l2"]})
    scores = _chosen_images(_without_junk(contents.scores(reading), reading), reading)
    scores.cut_off = reading.layout == "hits"
    _check_mates(scores, reading)
    higher, error = mates_higher(scores)
    if not np.isfinite(error) and not any(map(len, scores.sample())):
        raise InputError("every comparison fails. Check the file for empty or NaN columns")
    if contents.embedded or contents.by_metric:
        scores.kind = _by_metric(higher, error, reading)
    else:
        scores.kind = _choose_kind(higher, error, reading, contents)
    if reading.labels is not None and not reading.labels_used:
        reading.note("source", "--labels does not apply: the file has its own.")
    if reading.layout == "all" and not settled:
        checked = scores.checked("all")
        if checked.store is scores.store:
            raise InputError(
                "the rows and the columns are not the same images, each scored against all. "
                "Leave out --layout all, or check whether the file is cut off"
            )
    else:
        distinct = reading.layout in ("all", "two-sets", "hits")
        checked = scores.checked("two-sets" if distinct else None, wary=True)
    checked.findings = tuple(dict.fromkeys([*reading.findings, *checked.findings]))
    return checked


def pool_templates(contents: Contents, reading: Reading) -> None:
    """Leave one embedding for each template, which then names the image."""
    for side, axis in enumerate(contents.axes):
        check_vectors(contents.values[side], *reading.scoring)
        named = axis.assign(subject=axis.get("subject", "unknown"))
        contents.values[side], table = pooled(contents.values[side], named, *reading.scoring)
        contents.axes[side] = table.drop(columns=[] if "subject" in axis else "subject")
    reading.note("people", "Each template's embeddings are pooled into one, and count as an image.")


def _without_junk(scores: Scores, reading: Reading) -> Scores:
    """Re-identification drops the gallery images labelled -1, which elsewhere may be rivals."""
    label = JUNK if reading.junk is None else str(reading.junk)
    if not scores.complete or label not in scores.people or label not in scores.gallery:
        return scores
    kept = np.flatnonzero(scores.gallery != label)
    count = scores.shape[1] - len(kept)
    if reading.junk is None and not reading.reidentification and not scores.camera_ids:
        options = {"they are to be left out": [f"--junk={JUNK}"], "they count": ["--junk=none"]}
        raise question(f"{count:,} images are labelled {JUNK}", options)
    if not len(kept):
        raise InputError(f"every gallery image is labelled {label}. Label the people")
    reading.left_out(f"Images labelled {label}", count)
    rows = kept if np.array_equal(scores.probes, scores.gallery) else np.arange(scores.shape[0])
    return scores.reordered(rows, None if scores.all_against_all else kept)


def _chosen_images(scores: Scores, reading: Reading) -> Scores:
    """The probes and the gallery that two lists of images name."""
    if not (lists := [path for path in (reading.probes, reading.gallery) if path]):
        return scores
    if not scores.complete:
        raise InputError("--probes and --gallery need every pair scored. Give a list as --pairs")
    chosen = []
    for path, axis in zip(lists, (scores.probe_table, scores.gallery_table), strict=True):
        names = [name for line in csu.image_list(Path(path)) for name in line]
        chosen.append(places := locate(pd.DataFrame({"image": names}), axis))
        if places.min() < 0:
            raise InputError(f"{path} lists {names[places.argmin()]}, which has no scores")
    return scores.reordered(*chosen)


def _check_mates(scores: Scores, reading: Reading) -> None:
    """Refuse labels that leave nothing to measure."""
    if len(scores.people) == 1:
        raise InputError(
            f"every image is labelled {str(scores.people[0])!r}. Label two or more people; "
            "in a path, the person is a folder"
        )
    if len(scores.mates()[0] if scores.complete else scores.mate_scores().row):
        return
    if scores.camera_ids and len(scores.same_person(np.arange(scores.shape[0]))[0]):
        doubt = "every mate shares its probe's camera, and so is left out"
        raise question(doubt, reading.without_cameras)
    raise InputError(
        "no probe is scored against another image of its person (labels include probe "
        f"{str(scores.probes[0])!r}, gallery {str(scores.gallery[-1])!r}). Label images by person, "
        "spelt alike on both sides, or by paths with a folder a person; or give --pairs"
    )


def _by_metric(higher: float, error: float, reading: Reading) -> Kind:
    """The metric sets the direction. For `higher` and `error`, see `mates_higher`."""
    kind: Kind = "distance" if reading.metric in ("l1", "l2") else "similarity"
    reading.note("direction", f"{PLURAL[kind]} of embeddings by {reading.metric or 'cosine'}")
    if reading.kind not in (None, kind):
        reading.note("source", "--kind does not apply to embeddings: the metric sets it.")
    if error < 0.05 and (higher if kind == "similarity" else 1 - higher) < 0.5 + 3 * error:
        text = "Mates are no closer than chance. Are the labels in the order of the rows?"
        reading.note("labels", text, caution=True)
    return kind


def _choose_kind(higher: float, error: float, reading: Reading, contents: Contents) -> Kind:
    """The user's word comes first, then clear evidence, then the format's custom."""
    leaning: Kind = "similarity" if higher > 0.5 else "distance"
    clear, convention = abs(higher - 0.5) >= 3 * error, contents.convention
    evidence = f"a mate scores {'higher' if higher > 0.5 else 'lower'} than another pair "
    evidence += f"{max(higher, 1 - higher):.1%} of the time"
    kind = reading.kind or (leaning if clear else convention)
    if kind is None:
        options = {f"they are {PLURAL[each]}": ["--kind", each] for each in PLURAL}
        if len(set(contents.values.shape)) == 1 and not reading.metric:
            options["the rows are embeddings"] = ["--metric", "cosine"]
        doubt = "mates do not clearly score higher or lower than other pairs. Check the labels"
        raise question(doubt, options)
    why = "as the mates show" if clear else "as the format or their name implies"
    reading.note("direction", f"{PLURAL[kind]}, {'as --kind says' if reading.kind else why}")
    if reading.kind and kind != leaning and higher != 0.5:
        doubt = f"The data contradict --kind {kind}" + ", on little evidence" * (not clear)
        reading.note("direction", f"{doubt}: {evidence}.", caution=True)
    elif convention and not reading.kind and convention != kind:
        doubt = f"Such files usually hold {PLURAL[convention]}"
        reading.note("direction", f"{doubt}, but {evidence}.", caution=True)
    if reading.metric:
        reading.note("source", "--metric does not apply: the file holds scores.")
    return kind
