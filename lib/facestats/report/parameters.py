"""The book's parameters: what each means, and which values it takes."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from facestats.errors import InputError

FIGURE_FORMATS = ("png", "pdf", "svg")
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """A default, whose type is the parameter's, with its meaning and its range or choices."""

    default: Any
    meaning: str
    between: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    @property
    def takes(self) -> str:
        """The values that are allowed, in words."""
        if self.choices:
            return " or ".join(self.choices)
        kinds = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
        span = f" from {self.between[0]:,} to {self.between[1]:,}" if self.between else ""
        return kinds[type(self.default)] + span

    def read(self, value: Any) -> Any:
        """`value`, which may be text, in this parameter's type. Raises ValueError if unfit."""
        kind, text = type(self.default), str(value)
        parsed = TRUTH.get(text.lower()) if kind is bool else kind(text)
        if parsed is None or (self.choices and parsed not in self.choices):
            raise ValueError(value)
        if self.between and not self.between[0] <= parsed <= self.between[1]:
            raise ValueError(value)
        return parsed


PARAMETERS = {
    "data": Parameter("orl", "orl, lfw, or a folder of images"),
    "eyes": Parameter("", "a file of eye coordinates for the folder"),
    "train_people": Parameter(0, "people to train on; 0 is the data set's own design"),
    "test_people": Parameter(0, "people to test on; 0 is the data set's own design"),
    "train_images": Parameter(0, "images a person to train on; 0 is its own design"),
    "test_images": Parameter(0, "images a person to test on; 0 is its own design"),
    "height": Parameter(60, "image height in pixels"),
    "width": Parameter(50, "image width in pixels"),
    "show_people": Parameter(False, "show your own photographs and names on the page"),
    "matchers": Parameter("", "a Python file of your own matchers"),
    "keep": Parameter(0.4, "share of the principal components to keep", (0.01, 1)),
    "covariance": Parameter("train", "whose covariance mah uses", choices=("train", "test")),
    "seed": Parameter(0, "seed of every random choice", (0, 2**32 - 1)),
    "trials": Parameter(100, "permutation trials in each experiment", (1, 100_000)),
    "max_rank": Parameter(80, "last rank of a CMC curve", (1, 10_000)),
    "alpha": Parameter(0.05, "level of the tests", (0.001, 0.5)),
    "repetitions": Parameter(100, "simulated studies behind each error rate", (10, 100_000)),
    "figure_format": Parameter("png", "figures are also saved as this", choices=FIGURE_FORMATS),
    "latex": Parameter(False, "save each table as LaTeX too"),
    "results": Parameter("_build/chapters", "folder for this run's tables and figures"),
    "cache": Parameter("_build/cache", "folder for the work that chapters share"),
}
DEFAULTS = {name: parameter.default for name, parameter in PARAMETERS.items()}
WORK_FOLDERS = ("results", "cache")  # where a run works, which is no part of its record
PLACES = {"data", "eyes", "matchers", "files", "labels", "pairs", "people", "scheduler"}
PLACES |= {"impostors", "probes", "gallery", "columns", "sheet", "junk"}


def publishable(values: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters as a site may show them: a path or an address could name a person or a machine."""
    shown = {name: value for name, value in values.items() if name not in WORK_FOLDERS}
    for name in shown.keys() & PLACES:
        if shown[name] not in ("", [], "orl", "lfw"):
            shown[name] = "(withheld)"
    return shown


def converted(given: Mapping[str, Any]) -> dict[str, Any]:
    """The `given` parameters, checked and in their own types."""
    values = {}
    for name, value in given.items():
        if name not in PARAMETERS:
            close = difflib.get_close_matches(name.lower(), PARAMETERS, n=1)
            hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(PARAMETERS)}"
            raise InputError(f"there is no parameter {name!r}; {hint}")
        try:
            values[name] = PARAMETERS[name].read(value)
        except ValueError:
            raise InputError(f"{name} must be {PARAMETERS[name].takes}, not {value!r}") from None
    return values
