"""What every data set provides before any image is decoded."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from facestats.faces.preprocess import Eyes
from facestats.words import count


@dataclass(frozen=True)
class Photo:
    """One image file. Its `name` is unique within the data set."""

    person: str
    name: str
    path: Path
    eyes: Eyes | None = None


@dataclass(frozen=True)
class Design:
    """How many people to train and test on, and how many images of each. Zero leaves it open."""

    train_people: int = 0
    test_people: int = 0
    train_images: int = 0
    test_images: int = 0


SET3_AND_SET4 = Design(train_people=225, test_people=256, train_images=3, test_images=4)
OPEN = Design()


@dataclass(frozen=True)
class Source:
    """A data set's photographs, and how it is meant to be used.

    Attributes
    ----------
    design
        The data set's own design. Its numbers of people are upper limits.
    wanted
        People to choose for paper 2 before any others.
    crop
        Cuts the face out of a photograph that has no eye coordinates.
    alignment
        How such faces are aligned, to follow "the faces are".
    """

    title: str
    photos: list[Photo]
    design: Design = OPEN
    wanted: tuple[str, ...] = ()
    public: bool = False
    notes: tuple[str, ...] = ()
    crop: Callable[[Image.Image], Image.Image] = lambda image: image
    alignment: str = "not aligned"

    def keeping(
        self, photos: list[Photo], why: str, noun: str = "image", plural: str = ""
    ) -> "Source":
        """The source with only these `photos`, and a note on `why` any others were left out."""
        notes = left_out(len(self.photos) - len(photos), why, noun, plural)
        return replace(self, photos=photos, notes=self.notes + notes)

    def noting(self, note: str) -> "Source":
        """The source with one more note."""
        return replace(self, notes=(*self.notes, note))


def left_out(number: int, why: str, noun: str, plural: str = "") -> tuple[str, ...]:
    """The note on what was left out, if anything was."""
    return (f"Left out {count(number, noun, plural)} {why}.",) if number else ()
