"""Whether an extractor's title, author and date are the page's."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sixway.vocabulary import FIELDS

Value = str | list[str] | None
Fields = Mapping[str, Value]

RIGHT, WITH_SITE, MISSING, WRONG = "right", "site name added", "missing", "wrong"
FIELD_COUNTS = (
    *(f"{field}_{count}" for field in FIELDS for count in ("labelled", "right")),
    "title_with_site",
)

_ALIKE = str.maketrans("‘’‚“”„«»–—−‐‑", "'''" + '"' * 5 + "-" * 5, "\u200b\u200e\u200f\xad\ufeff")
_SEPARATOR = r'(?: [-~"/>] | -- |\s?(?:\||::|[·•›_])\s?)'
_LONGEST_SITE_NAME = 80
_between_names = re.compile(r"[,;&|/、·]| (?:and|und|et|y|og|och|и) ").split
_BYLINE = re.compile(r"^(?:(?:written|posted) )?(?:by|von|par|por|door|av|af)\b:? ")
_NO_DAY = (datetime(1, 1, 1), datetime(2, 3, 3))


def judge(field: str, wanted: Value, given: Value) -> str:
    if not written(given):
        return MISSING
    if field == "author":
        return RIGHT if _names(wanted) == _names(given) else WRONG
    ours, theirs = _folded(written(wanted)), _folded(written(given))
    if field == "date":
        return RIGHT if ours == theirs or _same_day(written(wanted), written(given)) else WRONG
    if ours.replace(" ", "") == theirs.replace(" ", ""):
        return RIGHT
    before, found, after = theirs.partition(ours)
    added = (not before or re.search(f"(?:{_SEPARATOR}|: )$", before)) and (
        not after or re.match(_SEPARATOR, after)
    )
    return WITH_SITE if found and added and len(before + after) <= _LONGEST_SITE_NAME else WRONG


def written(value: Value) -> str:
    return (", ".join(value) if isinstance(value, list) else value or "").strip()


def count_fields(
    wanted: Sequence[Fields | None], given: Sequence[Sequence[Fields | None]], ran: NDArray
) -> dict[str, NDArray[np.float64]]:
    """The FIELD_COUNTS, in the shape of `given` and `ran`: (pages, contenders).

    A contender that names a field on no page does not have it, and is not scored on it.
    """
    counts = {name: np.zeros(ran.shape) for name in FIELD_COUNTS}
    has = [set[str]().union(*filter(None, column)) for column in zip(*given, strict=True)]
    for place, fields in enumerate(wanted):
        for field, value in (fields or {}).items():
            for slot, theirs in enumerate(given[place]):
                if field in has[slot] and ran[place, slot]:
                    found = judge(field, value, (theirs or {}).get(field))
                    counts[f"{field}_labelled"][place, slot] = 1
                    counts[f"{field}_right"][place, slot] = found == RIGHT
                    counts["title_with_site"][place, slot] += found == WITH_SITE
    return counts


def day_of(text: str) -> date | None:
    moment = _moment(text)
    return moment.date() if moment else None


@lru_cache(maxsize=4096)
def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_ALIKE).casefold().split())


def _names(value: Value) -> set[str]:
    names = _between_names(_folded(written(value)))
    return {_BYLINE.sub("", name.strip()).replace(" ", "") for name in names} - {""}


def _same_day(wanted: str, given: str) -> bool:
    """As each is written, or in the page's time zone where both have one."""
    if not ((ours := _moment(wanted)) and (theirs := _moment(given))):
        return False
    zoned = ours.tzinfo and theirs.tzinfo and 1 < theirs.year < 9999
    return ours.date() in (theirs.date(), zoned and theirs.astimezone(ours.tzinfo).date())


@lru_cache(maxsize=4096)
def _moment(text: str) -> datetime | None:
    """None unless it names a day."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil.parser import parse
    try:
        one, other = (parse(text[:80], default=day, ignoretz=True) for day in _NO_DAY)
    except (ValueError, OverflowError):
        return None
    return one if one == other else None
