"""The calibration study: do intervals cover, and do tests keep their level?

Prints the tables of book/calibration.md, and writes every case to calibration.csv. Each setting is
saved as it ends, so that `--resume` can carry on after an interruption.
"""

import argparse
import re
import sys
import time
import zlib
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from calibration_tables import tables
from populations import Bssr1, Embedded, Voxceleb, always_failing, orl
from sampling import PLANNED_PEOPLE, GroupSampling, Sampling
from threadpoolctl import threadpool_limits

import facestats as fs

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
RANKED = ["rank-1", "map", "fnir@0.2"]
VERIFIED = ["eer", "tar@0.01"]
EVERY = [*RANKED, *VERIFIED, "phi-pit"]
PAIRS = ["16 columns - 14 columns", "32 columns - 16 columns", "128 columns - 32 columns"]
COLUMNS = ["16 columns", "32 columns", "128 columns", *PAIRS]
TWINS = ["twin 0 - twin 1", "all pairs", "against twin 0"]
# The procedures of `fs.error_rates` that are ours, and the measure of each.
OURS = {
    "compare": "rank-1",
    "compare, fixed gallery": "rank-1",
    "compare, one split": "rank-1",
    "verify, EER": "eer",
    "verify, accept rate": "tar@0.01",
    "rank_phi_pit": "phi-pit",
}
FAMILY = {f"E{number}": 0.65 for number in range(1, 16)}
WEAKER = {10: 0.40, 25: 0.50, 100: 0.58, 256: 0.61}  # so that power is neither 0 nor 1
FIGURES = ["studies", "given", "dominated", "truth", "spread", "coverage", "width"]
FIGURES += ["width_to_exact", "false_alarms", "power", "detectable", "seconds"]


def real_settings(data):
    """Yield each setting's name, its number of people and of studies, and what runs it."""
    facenet = Embedded(data / "lfw_facenet.npz", "cosine")
    dlib, bssr1 = Embedded(data / "lfw_dlib.npz", "l2"), Bssr1(data / "bssr1")

    def sampled(name, draw, studies, measures, cases, kind=Sampling, equal=False):
        for people, count in studies.items():
            yield name, people, count, kind(draw, people, measures, cases, draw.__self__, equal)

    cases = ["C", "G", "C - G", "fused - C"]
    yield from sampled("BSSR1", bssr1.gallery, {25: 400, 100: 300}, EVERY, cases)
    for name, each in (("FaceNet", facenet), ("dlib", dlib)):
        sizes, listed = {25: 300, 100: 160}, ["accuracy", *VERIFIED]
        yield from sampled(f"{name}, all against all", each.all_against_all, sizes, EVERY, COLUMNS)
        yield from sampled(f"{name}, a list of pairs", each.pairs, sizes, listed, COLUMNS)
        yield from sampled(f"{name}, gallery", each.gallery, sizes, ["rank-1", "rank-5"], COLUMNS)
        yield from sampled(f"{name}, strangers", each.strangers, {100: 800}, ["fnir@0.1"], COLUMNS)

    cases, measures = ["light", "full", "full - light"], ["eer", "tar@0.05", "phi-pit"]
    yield from sampled("VoxCeleb", Voxceleb().pairs, {50: 300, 200: 300}, measures, cases)
    yield "dlib, fixed counts", 100, 200, Sampling(dlib.fixed_counts, 100, ["phi-pit"], COLUMNS)

    groups = partial(sampled, measures=[0.01], kind=GroupSampling)
    chance = {"cases": ["halves", "quarters", "12 and the rest"], "equal": True}
    yield from groups("FaceNet, random groups", facenet.weak_and_strong, {80: 200}, **chance)
    yield from groups("FaceNet, real groups", facenet.weak_and_strong, {80: 300}, cases=["real"])
    halves = {"cases": ["halves"], "equal": True}
    yield from groups("dlib, random groups", dlib.weak_and_strong, {80: 300}, **halves)
    yield from groups("FaceNet, groups and runs", facenet.runs, {40: 120}, **halves)

    cases = ["all pairs", "against 16 columns", "16 columns - 32 columns among all"]
    yield from sampled("FaceNet, 16 unequal", facenet.ladder, {25: 140}, ["rank-1", "eer"], cases)
    equal = partial(sampled, studies={25: 500}, equal=True)
    cases = ["twin 0", "twin 1", TWINS[0]]
    yield from equal("FaceNet, training runs", facenet.runs, measures=EVERY, cases=cases)
    yield from equal(
        "FaceNet, four methods", facenet.four_methods, measures=["rank-1", "eer"], cases=TWINS[1:]
    )
    yield from equal("FaceNet, 16 equal", facenet.twins, measures=EVERY, cases=TWINS)
    yield from equal(
        "FaceNet, 16 equal lists", facenet.twin_pairs, measures=["accuracy"], cases=TWINS
    )
    yield from equal("dlib, 16 equal", dlib.twins, measures=["map", "eer"], cases=TWINS)


def own_settings():
    """The same for the settings that need nothing from outside the project."""
    yield (
        "ORL, paper 1",
        25,
        60,
        Sampling(orl, 25, ["rank-1", "eer"], ["all pairs", "against LDA+cos"]),
    )
    for people in (25, 100):
        sampling = Sampling(always_failing, people, EVERY, ["failing", "sound - failing"])
        yield "simulated, 4% always fail", people, 300, sampling

    procedures = ["trial interval", "trial t-test", "McNemar", "compare"]
    yield "papers", 256, 300, partial(simulated, 256, 4, procedures=procedures)
    procedures = ["ANOVA", "SNK", "rank_phi_pit"]
    yield "papers", 21, 300, partial(simulated, 21, 8, procedures=procedures, rates=FAMILY)

    hard = {"tails": "heavy", "unequal": True}
    family = partial(simulated, 25, 3, rates=FAMILY, procedures=list(OURS), **hard)
    yield "simulated, 15 equal", 25, 300, family
    for people, weaker in WEAKER.items():
        rates = {"A": 0.65, "B": 0.65, "C": weaker, "D": 0.98}
        design = partial(simulated, people, 3, rates=rates, procedures=[*OURS, "McNemar"])
        studies = 200 if people < 256 else 100
        yield "simulated, light tails, equal counts", people, studies, design
        yield "simulated, heavy tails, unequal counts", people, studies, partial(design, **hard)


def simulated(people, images, studies, rng, **options):
    """`fs.error_rates` in the form of a `Sampling`. Its procedure leads the name of each case."""
    found = fs.error_rates(people, images, repetitions=studies, rng=rng, **options)
    found = found.replace("false alarms", "false_alarms")
    table = found.pivot_table("value", ["procedure", "case"], "measure", sort=False).reset_index()
    return table.assign(
        measure=table["procedure"].replace(OURS),
        case=table["procedure"] + ": " + table["case"],
        studies=studies,
        given=1 - table.reindex(columns=["withheld"])["withheld"].fillna(0),
    )


def run(name, people, studies, sampling, options):
    studies, label = max(round(studies * options.scale), 2), f"{name} {people}"
    file = options.out / (re.sub(r"\W+", "-", f"{label} {studies} {options.seed}") + ".csv")
    if not (options.resume and file.exists()):
        start = time.process_time()
        table = sampling(studies, np.random.default_rng([options.seed, zlib.crc32(label.encode())]))
        table = table.assign(seconds=time.process_time() - start)
        table.reindex(columns=["measure", "case", *FIGURES]).to_csv(file, index=False)
        print(f"{label}: {table['seconds'].iloc[0]:.0f} s", file=sys.stderr)
    return pd.read_csv(file).assign(setting=name, people=people).set_index(["setting", "people"])


def with_plans(results):
    """Add the people that the median pilot of 25 asks for, over those that are really needed.

    A study of 100 shows what is needed, with its larger gallery.
    """
    keys = ["setting", "measure", "case"]
    planned = results[results["people"] == PLANNED_PEOPLE].set_index(keys)["spread"]
    spread = planned.reindex(pd.MultiIndex.from_frame(results[keys])).to_numpy()
    # A difference of 2.8 standard deviations is found 80% of the time, at the 5% level.
    detectable = results["detectable"].where(results["people"] == 25)
    return results.assign(plan=(detectable / (2.8 * spread)) ** 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of studies")
    parser.add_argument("--seed", type=int, default=2, help="the rules were chosen on 0 and 1")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of real scores")
    parser.add_argument("--out", type=Path, default=Path("_build/study"))
    parser.add_argument("--only", default="", help="run only the settings whose name holds this")
    parser.add_argument("--resume", action="store_true", help="keep the settings already saved")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    settings = list(own_settings())
    if options.data.is_dir():
        settings = [*real_settings(options.data), *settings]
    else:
        print(f"Skipping BSSR1, LFW and VoxCeleb: there are no real scores in {options.data}.\n")
    chosen = [each for each in settings if options.only in f"{each[0]} {each[1]}"]
    if not chosen:
        parser.error(f"no setting is named like {options.only!r}")
    with threadpool_limits(1):
        results = with_plans(pd.concat([run(*each, options) for each in chosen]).reset_index())
    minutes = results.groupby(["setting", "people"])["seconds"].first().sum() / 60
    results = results.drop(columns=["detectable", "seconds"])
    results.to_csv(options.out / "calibration.csv", index=False, float_format="%.4g")
    print(*tables(results), f"The study took {minutes:.0f} minutes of CPU time.", sep="\n\n")


if __name__ == "__main__":
    main()
