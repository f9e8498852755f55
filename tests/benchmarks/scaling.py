"""Time and peak memory at a usual size and at ten times it, as a Markdown table."""

import argparse
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import scaling_readers
from measuring import duration, figure, megabytes, peak_bytes, print_header, print_row, timed
from races import TYPICAL, score_table, similarities
from scipy import stats

import facestats as fs
from facestats import faces, matchers
from facestats.matchers import alignment, bayesian, discriminant, eigenfaces, gabor, patterns
from facestats.matchers.subspace import flat


@cache
def scores(scale):
    labels = np.arange(1024 * scale) // 4
    return fs.Scores(similarities(labels, labels, TYPICAL), labels, "similarity")


def embedded(scale):
    rng, labels = np.random.default_rng(0), np.arange(1024 * scale) // 4
    vectors = rng.normal(rng.normal(size=(len(labels), 128))[labels], 1.7).astype(np.float32)
    return vectors, labels


def cmc_from_embeddings(given):
    return fs.cmc(fs.Scores.from_embeddings(*given))


def folded_pairs(scale):
    place = np.arange(6000 * scale)
    score = np.random.default_rng(0).normal(3 * (place % 2))
    table = pd.DataFrame({"fold": place // (600 * scale), "mate": place % 2, "score": score})
    return fs.Scores.from_pairs(table, kind="similarity")


def more_trials(trials):
    return fs.permute(scores(1), trials=trials)


def first_images(each):
    return np.arange(0, each.shape[0], 4)


def on_scores():
    calls = {
        "Scores": lambda each: fs.Scores(each.values(), each.probes, "similarity"),
        "ranks": fs.ranks,
        "cmc": fs.cmc,
        "roc": fs.roc,
        "permute: galleries": fs.permute,
        "permute: probes": partial(fs.permute, vary="probe"),
        "match_scores": lambda each: fs.match_scores({"a": each}),
        "person_rates": fs.person_rates,
        "fixed_gallery": lambda each: fs.fixed_gallery(each, first_images(each)),
        "fixed_probes": lambda each: fs.fixed_probes(each, first_images(each)),
        "compare": lambda each: fs.compare({"a": each, "b": each}).rates,
        "compare: map": lambda each: fs.compare({"a": each, "b": each}, "map").rates,
        "compare: fnir": lambda each: fs.compare({"a": each, "b": each}, "fnir@0.1").rates,
        "by_group": lambda each: fs.by_group({"a": each}, {p: int(p) % 2 for p in each.people}),
        "sweep": lambda each: fs.sweep({"a": each}, "rank-1", "eer", "phi-pit"),
        "verify": lambda each: fs.verify({"a": each, "b": each}),
        "rank_phi_pit": lambda each: fs.rank_phi_pit({"a": each, "b": each}),
    }
    for name, call in calls.items():
        yield name, "256 people x 4", 100, call, scores
    yield "cmc: embeddings", "256 people x 4", 100, cmc_from_embeddings, embedded
    yield "fold_accuracy", "6,000 pairs", 10, fs.fold_accuracy, folded_pairs
    yield "permute: more trials", "10,000 trials", 10, more_trials, times(10_000)


def times(usual):
    return lambda scale: usual * scale


def on_values():
    def values(scale):
        return np.random.default_rng(0).standard_normal(1_000_000 * scale, np.float32)

    def distribution(scale):
        hits = np.arange(256 * scale + 1)
        return pd.Series(stats.binom.pmf(hits, hits[-1], TYPICAL), hits / hits[-1])

    for call in (fs.pit, fs.phi_pit, fs.describe):
        yield call.__name__, "1,000,000 values", 10, call, values
    for call in (fs.anova, fs.snk, fs.tukey):
        yield call.__name__, "21 subjects", 10, call, lambda scale: score_table(21 * scale, 60)
    yield "limit", "256 people", 10, fs.limit, distribution


def on_populations():
    calls = {
        "simulate": partial(fs.simulate, noise={"a": 1.0}),
        "noise_for": partial(fs.noise_for, TYPICAL),
        "variance_components": partial(fs.variance_components, noise=1.0, studies=10),
        "error_rates": partial(fs.error_rates, repetitions=10),
    }
    for name, call in calls.items():
        yield name, "25 people x 4", 100, call, times(25)
    detectable = partial(fs.detectable_difference, rate=TYPICAL)
    yield "detectable_difference", "256 people", 1, detectable, times(256)
    needed = partial(fs.people_needed, rate=TYPICAL)
    yield "people_needed", "a difference of 0.05", 1, needed, lambda scale: 0.05 / scale**0.5


def first(many, count):
    return faces.Faces(many.images[:count], many.subjects[:count], many.names[:count])


def multiplied(usual, scale):
    """More people, as copies of the usual ones that are shifted and have noise added."""
    rng = np.random.default_rng(0)
    shifted = [np.roll(usual.images, divmod(copy, 3), axis=(1, 2)) for copy in range(scale)]
    images = rng.normal(np.concatenate(shifted), 4).clip(0, 255).astype(np.uint8)
    subjects = [f"{copy}-{subject}" for copy in range(scale) for subject in usual.subjects]
    return faces.Faces(images, np.array(subjects), np.arange(len(images)).astype(str))


def on_faces():
    orl = faces.load("orl")
    train, test = orl.train, first(orl.test, 100)

    def trained(matcher):
        pixels = flat(train.images).astype(float)
        return lambda pool: matcher(pixels, train.subjects, flat(pool.images).astype(float))

    calls = {
        "paper 1's 16 matchers": partial(matchers.paper1, train, fitted=matchers.subspaces(train)),
        "baseline-cor": lambda pool: eigenfaces.correlation(pool.images),
        "baseline-ef": lambda pool: eigenfaces.baseline(train.images, pool.images),
        "the seven ef- matchers": lambda pool: eigenfaces.moon_phillips(train.images, pool.images),
        "Excalibur": lambda pool: patterns.local_patterns(pool.images),
        "MIT-Mar-95": lambda pool: alignment.aligned_eigenfaces(train.images, pool.images),
        "MIT-Sept-96": trained(bayesian.bayesian),
        "MSU": trained(discriminant.michigan),
        "UMD-Mar-97": trained(discriminant.maryland),
        "USC-Mar-97": lambda pool: gabor.elastic_graphs(pool.images),
    }
    for name, call in calls.items():
        yield name, f"{len(test)} images", 100, call, partial(multiplied, test)
    # Ten times the images keep ten times the components, and a step of ICA squares those.
    few = first(train, 30)
    name = "training PCA, ICA and LDA"
    yield name, f"{len(few)} images", 100, matchers.subspaces, partial(multiplied, few)


def on_files(folder):
    for name, prepare in scaling_readers.jobs():

        def make(scale, prepare=prepare):
            return prepare(scale, Path(tempfile.mkdtemp(dir=folder)))

        yield name, "see `scaling_readers.py`", 10, lambda read: read(), make


def measure(name, size, work, call, make):
    """Print a row. `make(scale)` gives the input of `call`, and is not timed."""
    seconds, memory = [], []
    for scale in (1, 10):
        job = partial(call, make(scale))
        if scale == 1:
            job()  # imports happen on first use
        memory.append(peak_bytes(job))  # first, as the system is slow to hand out fresh pages
        seconds.append(timed(job, budget=0.3)[0])
    cells = [
        f"{unit(usual)} to {unit(large)} ({figure(large / usual)}x)"
        for unit, (usual, large) in ((duration, seconds), (megabytes, memory))
    ]
    print_row(name, size, f"{work}x", *cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the jobs whose names hold one of these")
    words = parser.parse_args().words or [""]
    print_header("Job", "Usual size", "The work grows", "Time", "Peak memory beyond the input")
    with tempfile.TemporaryDirectory() as folder:
        jobs = [*on_scores(), *on_values(), *on_populations(), *on_faces(), *on_files(folder)]
        for job in jobs:
            if any(word in job[0] for word in words):
                measure(*job)


if __name__ == "__main__":
    main()
