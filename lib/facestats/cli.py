"""The command line. Each command imports what it needs, so that ``--help`` is instant."""

import argparse
import io
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from facestats.errors import BuildError, InputError
from facestats.report import compare_options
from facestats.report.parameters import PARAMETERS, WORK_FOLDERS, converted


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The exit status is 2 for bad input, and 1 for any other failure."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name need not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    options = vars(_parser().parse_args(argv))
    # Being terminated then tidies up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options.pop("run")(**options)
    except (InputError, BuildError, OSError, MemoryError) as error:
        print(f"facestats: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("facestats: interrupted; earlier results are unchanged", file=sys.stderr)
        return 130
    return 0


def _book(parameters: list, data: str, site: str, repository: str, **options: Any) -> None:
    given = converted(dict(parameters) | ({"data": data} if data else {}))
    from facestats.report import book, sharing

    book.build(given, sharing.Addresses(site, repository), **options)


def _notebooks(parameters: list, site: str, repository: str, **options: Any) -> None:
    from facestats.report import book, sharing

    book.hand_out(converted(dict(parameters)), sharing.Addresses(site, repository), **options)


def _compare(**options: Any) -> None:
    options = compare_options.checked(options)
    from facestats.report import comparison

    comparison.run(**options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="facestats", description="Compare face matchers.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    listing = "parameters, with their defaults:\n" + "\n".join(
        f"  {name:15}{parameter.meaning} [{parameter.default}]"
        for name, parameter in PARAMETERS.items()
        if name not in WORK_FOLDERS
    )

    def with_parameters(name: str, summary: str) -> argparse.ArgumentParser:
        layout = argparse.RawDescriptionHelpFormatter
        command = commands.add_parser(
            name, help=summary, description=summary, epilog=listing, formatter_class=layout
        )
        command.add_argument(
            *("-p", "--parameter"),
            dest="parameters",
            nargs=2,
            action="append",
            default=[],
            metavar=("NAME", "VALUE"),
            help="set a parameter; may be repeated",
        )
        add = command.add_argument_group("where the book is published").add_argument
        add("--site", default="", metavar="URL", help="its address, for the notebooks' links")
        add("--repository", default="", metavar="URL", help="its repository, for Binder and Colab")
        return command

    book = with_parameters("book", "execute the notebooks and build the book")
    book.set_defaults(run=_book)
    book.add_argument("--data", metavar="orl|lfw|FOLDER", help="the faces to run on [orl]")
    book.add_argument("--out", type=Path, default=Path("_build"), help="output folder [_build]")
    book.add_argument("--source", type=Path, metavar="DIR", help="an edited copy of the sources")
    book.add_argument("--strict", action="store_true", help="treat warnings as errors")
    book.add_argument(
        "--twin",
        nargs=2,
        default=(),
        metavar=("NAME", "PATH"),
        help="link each page to its twin in another edition, whose site is at this relative path",
    )

    summary = "compare matchers from their scores or embeddings"
    compare = commands.add_parser("compare", help=summary, description=summary)
    compare.set_defaults(run=_compare)
    compare_options.add_options(compare)

    notebooks = with_parameters("notebooks", "copy the notebooks, to run or to hand out")
    notebooks.set_defaults(run=_notebooks)
    notebooks.add_argument("--out", type=Path, required=True, metavar="DIR", help="output folder")
    notebooks.add_argument(
        "--no-solutions", dest="solutions", action="store_false", help="leave the answers blank"
    )
    return parser
