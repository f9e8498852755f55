"""The options of ``facestats compare``. Each is a parameter of ``notebooks/report.ipynb`` too."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from facestats.errors import InputError
from facestats.report.parameters import FIGURE_FORMATS, PARAMETERS, converted

SHARED_WITH_BOOK = ("max_rank", "alpha", "trials", "seed")


def add_options(command: argparse.ArgumentParser) -> None:
    """Give the command its options."""
    command.add_argument(
        "files",
        nargs="+",
        metavar="[NAME=]FILE",
        help="one an algorithm; under one NAME, its training runs",
    )

    add = command.add_argument_group("output").add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="gets html/ and results/")
    add("--tables-only", action="store_true", help="skip the report and its figures")
    add("--latex", action="store_true", help=PARAMETERS["latex"].meaning)
    add("--figure-format", choices=FIGURE_FORMATS, default="png", help="save figures as this too")

    title = "reading (worked out if left out; once for all the files, or once for each)"
    add = partial(command.add_argument_group(title).add_argument, action="append", default=[])
    add("--labels", metavar="FILE", help="labels for files that hold none")
    add("--kind", choices=("distance", "similarity", "auto"), help="the scores' direction")
    add("--metric", choices=("cosine", "dot", "l1", "l2", "auto"), help="for embeddings")
    add(
        "--layout",
        choices=("all", "two-sets", "transposed", "pairs", "hits", "auto"),
        help="what a matrix's rows and columns are, or how a list's pairs were chosen",
    )
    add("--pairs", metavar="FILE", help="the pairs to score, or that bare scores belong to")
    add("--impostors", metavar="FILE", help="the other scores, for a file of mates' scores")
    add("--person-folder", metavar="N", help="1 for an image's own folder, 2 for the one above")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")

    add = command.add_argument_group("reading (for all the files)").add_argument
    add(
        "--column",
        dest="columns",
        action="append",
        default=[],
        metavar="NAME=ROLE",
        help="what a column or array holds, such as id=subject or age=ignore; may be repeated",
    )
    add("--probes", default="", metavar="FILE", help="a list of the images to use as probes")
    add("--gallery", default="", metavar="FILE", help="a list of the images to use as the gallery")
    add("--junk", default="", metavar="LABEL", help="a label to leave out, as --junk=-1, or none")
    add(
        "--failure",
        type=float,
        action="append",
        default=[],
        metavar="VALUE",
        help="a score that means failure, such as --failure=-1, or nan for none; may be repeated",
    )

    add = command.add_argument_group("analysis").add_argument
    add(
        "--measure",
        action="append",
        default=[],
        metavar="M",
        help="rank-K, eer, tar@F, fnir@F, map, accuracy or phi-pit, for the summary; may be "
        "repeated, and the first gives the verdict [rank-1, eer, tar@0.01, phi-pit]",
    )
    add("--against", default="", metavar="NAME", help="test only the pairs with this algorithm")
    add("--people", default="", metavar="FILE", help="a table with a row for each person")
    add("--by", default="", metavar="COLUMN", help="its column of groups, to compare them")
    add("--rank", type=int, help="the rank of rates.csv [the first rank-K, or 1]")
    add(
        "--false-accept",
        type=float,
        metavar="RATE",
        help="the target of accept.csv and of the groups [the first tar@F, or 0.01]",
    )
    for name in SHARED_WITH_BOOK:
        default, meaning = PARAMETERS[name].default, PARAMETERS[name].meaning
        add(f"--{name.replace('_', '-')}", default=default, help=f"{meaning} [{default}]")
    add("--scheduler", default="", metavar="ADDRESS", help="a Dask scheduler to work on")


def checked(options: dict[str, Any]) -> dict[str, Any]:
    """The parsed options in their own types. A bad one need not wait for the files to be read."""
    options = options | converted({name: options[name] for name in SHARED_WITH_BOOK})
    if options["people"] and not options["by"]:
        raise InputError("--people needs --by COLUMN, the column that holds each person's group")
    first: dict[str, list[float]] = {"rank-K": [1], "tar@F": [0.01]}
    if options["measure"]:
        from facestats.measures.catalogue import parsed  # slow to load, so it comes last

        first |= map(parsed, reversed(options["measure"]))
    for option, form in (("rank", "rank-K"), ("false_accept", "tar@F")):
        if options[option] is None:
            (options[option],) = first[form]
    if not 0 < options["false_accept"] < 1:
        raise InputError("a false-accept rate must be a fraction between 0 and 1, such as 0.01")
    if options["rank"] < 1:
        raise InputError("a rank must be 1 or more")
    return options
