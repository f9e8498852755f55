"""The roles that a column or an array can have, and the names that usually mean them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from facestats.errors import InputError
from facestats.scores.scores import Kind

# Names are compared without case, punctuation or a final s.
PERSON = "(subject|subj|person|people|identity|identitie|pid|speaker|spk)(id|name|label)?"
NAMES = {
    "subject": f"{PERSON}|(label|class|classe)(id|name)?|name|id",  # the last few are less sure
    "image": "(image|img|photo|file|sample|utt|utterance)(id|name|path|file)?|path|key",
    "camera": "cam(era)?(id|idx|index|no|num|number|label)?",
    "template": "template(id)?|tid",
    "medium": "(medium|media)(id)?|mid",
    "embedding": "embedding|feature|vector|rep|feat|emb|embed|descriptor|encoding|f",
    "score": "(match)?score(matrix)?|matrix|sc|llr",
    "distance": "(cos|cosine|euclidean|l2)?dist(ance)?(mat|matrix|score)?",
    "similarity": "(cos|cosine)?sim(ilarity|ilaritie)?(mat|matrix|score)?",
    "mate": "(is)?(mated?|same|match|genuine|target)(person)?|lab|y|ytrue|(ground)?truth|gt",
    "impostor": "is(impost[oe]r|diff(erent)?)",  # as mate, but with 0 for one
    "set": "set|role",
    "group": "group",
    "fold": "fold(id)?",
    "matcher": "(matcher|algorithm|model|method|system|network)(name)?",
    "attack": "(probe)?(is)?(attack|spoof)(type|id)?",
    "found": "hasembedding",
    "width": "targetw",
    "numbers": "numbers",  # a matrix or embeddings, whichever its shape shows
    "ignore": r"age|gender|sex|quality|index|unnamed\d+|rank|threshold",
}
SIDED = ("subject", "image", "camera", "template", "medium", "embedding")
SIDES = {
    "probe-": "probe|query|querie|q|test|com|row",
    "gallery-": "gallery|g|bioref|reference|ref|target|enrol+(ment)?|col|column",
}
NUMBERED = {"probe-": "2|b|right|second", "gallery-": "1|a|left|first"}  # either may be the probe
KINDS: dict[str, Kind] = {"distance": "distance", "similarity": "similarity"}
SCORES = ("score", *KINDS)
DIMENSION = re.compile(r"(|[cdefvxz]|col|column|dim\w*|emb\w*|feat\w*|pc|rep|var|vec\w*)\d+")
ONE = r"1(\.0*(e\+00)?)?"
YES = re.compile(rf"\+?{ONE}|true|yes|same|target|genuine|match|mated?", re.IGNORECASE)
NO = re.compile(
    rf"-{ONE}|0(\.0*(e\+00)?)?|false|no|diff(erent)?|impost[oe]r|(non?|mis).?(target|match|mated?)",
    re.IGNORECASE,
)
FILE = r"\.[A-Za-z][A-Za-z0-9]{1,3}(?:\.bz2|\.gz)?$"


def plain(name: str) -> str:
    """A column's or array's name, whatever its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name).lower()


def role_of(name: str, sides: dict[str, str] = SIDES) -> str:
    """The role that a name usually has, or ``""``."""
    spellings = plain(name), plain(name).removesuffix("s")
    patterns = _patterns(*sides.items())
    return next((role for role, each in patterns if any(map(each.fullmatch, spellings))), "")


def stated_role(word: object) -> str:
    """The role that the user means by a word after ``--column NAME=``."""
    role = str(word).lower().replace("_", "-")
    role += "-subject" * (role in ("probe", "gallery"))
    if role not in (*NAMES, *map("".join, product(SIDES, SIDED))):
        raise InputError(
            f"--column takes NAME=ROLE, and {word!r} is no role. Choose from "
            f"{', '.join(NAMES)}; or put probe- or gallery- before one of the first six"
        )
    return role


def names_the_person(name: str) -> bool:
    """Whether a name can only mean the person, as ``label`` and ``id`` need not."""
    return bool(re.search(f"{PERSON}s?$|^{PERSON}|.referenceid$", plain(name)))


def counting(names: Sequence[str]) -> range:
    """The longest run like 0, 1, 2 or V1, V2, V3 that starts among the first names."""
    longest = range(0)
    for place, name in enumerate(names[:16]):
        if start := re.fullmatch(r"(.*?)(0*[01])(\D?)", name):
            prefix, digits, suffix = start.groups()
            end, shift = place, int(digits) - place
            while (
                end < len(names) and names[end] == f"{prefix}{end + shift:0{len(digits)}}{suffix}"
            ):
                end += 1
            longest = max(longest, range(place, end), key=len)
    return longest if len(longest) > 2 or 2 * len(longest) > len(names) else range(0)


def is_flag(labels: Iterable[str]) -> bool:
    """Whether these labels can say of each pair if it is a mate."""
    distinct = pd.Index(labels).unique()[:3]
    yes, no = (sum(bool(each.fullmatch(label)) for label in distinct) for each in (YES, NO))
    return max(yes, no) == 1 and yes + no == len(distinct)


def flags(labels: pd.Categorical) -> np.ndarray:
    """Which of the labels say yes."""
    return np.array([bool(YES.fullmatch(label)) for label in labels.categories])[labels.codes]


def are_files(labels: pd.Series | pd.Index) -> bool:
    """Whether every label ends like a file's name."""
    return _all_hold(labels, FILE)


def are_paths(labels: pd.Series | pd.Index) -> bool:
    """Whether every label has a folder."""
    return _all_hold(labels, r"[^/\\][/\\]")


def _all_hold(labels: pd.Series | pd.Index, pattern: str) -> bool:
    return all(part.str.contains(pattern).all() for part in (labels[:9], labels))


@cache
def _patterns(*sides: tuple[str, str]) -> list[tuple[str, re.Pattern]]:
    patterns = dict(NAMES)
    for (side, word), role in product(sides, SIDED):
        name = NAMES[role] + "|referenceid|" * (role == "subject")  # the side alone is its person
        patterns[side + role] = f"({word})({name})|({name})s?({word})"
    return [(role, re.compile(pattern)) for role, pattern in patterns.items()]
