"""Whether an extractor's title, author and date are the page's."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from sixway.content.text import fold, in_plain_forms, single_spaced, without_unseen
from sixway.vocabulary import FIELDS

Value = str | list[str] | None
Fields = Mapping[str, Value]

RIGHT, WITH_SITE, MISSING, WRONG = "right", "site name added", "missing", "wrong"
AMBIGUOUS = "day and month unclear"
"""For a date such as 05/01/2026 on an English page. It is left out of the figures."""
FIELD_COUNTS = (
    *(f"{field}_{count}" for field in FIELDS for count in ("labelled", "right")),
    "title_with_site",
    "date_ambiguous",
)

_ALIKE = str.maketrans("‘’‚“”„«»–—−‐‑", "'''" + '"' * 5 + "-" * 5)
_SEPARATOR = r'(?: [-~"/>] | -- |\s?(?:\||::|[·•›_])\s?)'
_LONGEST_SITE_NAME = 80
_between_names = re.compile(r"[,;&|/、·・•،؛]| (?:and|und|et|y|og|och|и|و) ").split
_BYLINE = re.compile(r"^(?:(?:written|posted) )?(?:by|von|par|por|door|av|af)\b:? ")
_LONGEST_DATE = 80
# A date in figures alone that does not begin with its year, such as 01.05.2026 or 5/1/26.
_IN_FIGURES = re.compile(
    r"(?<![\d./:-])\d\d?(?P<sign>[./-]) ?\d\d?(?P=sign) ?(?P<year>\d{4}|\d\d)(?!\d)"
)
_BEGINS_WITH_YEAR = re.compile(r"\D*\d{4}")
_DATEPARSER_CODES = {"no": "nb", "sh": "hr"}


def judge(field: str, wanted: Value, given: Value, language: str = "en") -> str:
    """Return RIGHT, WITH_SITE, MISSING, WRONG or AMBIGUOUS for one field of a page."""
    if not written(wanted):  # The page is known to have none.
        return WRONG if written(given) else RIGHT
    if field == "date":
        return _judge_date(written(wanted), written(given), language)
    if not written(given):
        return MISSING
    if field == "author":
        return RIGHT if _names(wanted) == _names(given) else WRONG
    return _judge_title(_folded(written(wanted)), _folded(written(given)))


def written(value: Value) -> str:
    """Return the value as one text, with commas between the names of a list."""
    return (", ".join(value) if isinstance(value, list) else value or "").strip()


def count_fields(
    wanted: Sequence[Fields | None],
    given: Sequence[Sequence[Fields | None]],
    ran: NDArray,
    languages: Sequence[str],
) -> dict[str, NDArray[np.float64]]:
    """Return the FIELD_COUNTS, in the shape of `given` and `ran`: (pages, contenders).

    A contender that names a field on no page does not have it, and is not scored on it.
    """
    counts = {name: np.zeros(ran.shape) for name in FIELD_COUNTS}
    has = [set[str]().union(*filter(None, column)) for column in zip(*given, strict=True)]
    for place, fields in enumerate(wanted):
        for field, value in (fields or {}).items():
            for slot, theirs in enumerate(given[place]):
                if field in has[slot] and ran[place, slot]:
                    found = judge(field, value, (theirs or {}).get(field), languages[place])
                    counts[f"{field}_labelled"][place, slot] = found != AMBIGUOUS
                    counts[f"{field}_right"][place, slot] = found == RIGHT
                    counts["title_with_site"][place, slot] += found == WITH_SITE
                    counts["date_ambiguous"][place, slot] += found == AMBIGUOUS
    return counts


def day_of(text: str, language: str) -> date | None:
    """Return the day that the text names, or None if it names none or could name two."""
    moments = _readings(text, language)
    return moments[0].date() if len(moments) == 1 else None


def _judge_title(ours: str, theirs: str) -> str:
    if ours.replace(" ", "") == theirs.replace(" ", ""):
        return RIGHT
    before, found, after = theirs.partition(ours)
    parted_before = not before or re.search(f"(?:{_SEPARATOR}|: )$", before)
    parted_after = not after or re.match(_SEPARATOR, after)
    is_short = len(before + after) <= _LONGEST_SITE_NAME
    return WITH_SITE if found and parted_before and parted_after and is_short else WRONG


@lru_cache(maxsize=4096)
def _folded(text: str) -> str:
    """Return the text without differences of case, spacing, quotation marks and dashes."""
    return single_spaced(fold(without_unseen(text)).translate(_ALIKE))


def _names(value: Value) -> set[str]:
    """Return the authors' names, folded and without spaces or a leading "by"."""
    names = _between_names(_folded(written(value)))
    return {_BYLINE.sub("", name.strip()).replace(" ", "") for name in names} - {""}


def _judge_date(wanted: str, given: str, language: str) -> str:
    ours = _readings(wanted, language)
    if len(ours) > 1:  # Whatever was given, or only the wrong answers would be counted.
        return AMBIGUOUS
    if not given:
        return MISSING
    if _folded(wanted) == _folded(given):
        return RIGHT
    theirs = _readings(given, language)
    if not ours or not any(_same_day(ours[0], moment) for moment in theirs):
        return WRONG
    return RIGHT if len(theirs) == 1 else AMBIGUOUS


def _same_day(wanted: datetime, given: datetime) -> bool:
    """Say whether they are on one day as written, or in the wanted date's time zone."""
    if wanted.date() == given.date():
        return True
    both_have_zones = wanted.tzinfo is not None and given.tzinfo is not None
    if not both_have_zones or abs(wanted.year - given.year) > 1 or given.year in (1, 9999):
        return False
    return wanted.date() == given.astimezone(wanted.tzinfo).date()


@lru_cache(maxsize=4096)
def _readings(text: str, language: str) -> list[datetime]:
    """Return a moment for each day that the text could name on a page in this language."""
    try:
        return [datetime.fromisoformat(text)]
    except ValueError:
        text = in_plain_forms(without_unseen(text[:_LONGEST_DATE]))
    moments = (_parse_date(text, language, order) for order in _date_orders(text, language))
    return list({moment.date(): moment for moment in moments if moment}.values())


def _date_orders(text: str, language: str) -> Sequence[str | None]:
    """Return the orders in which the text's day, month and year could stand. None is any order.

    Dots put the day first everywhere. With other signs, English pages use both orders.
    """
    if _BEGINS_WITH_YEAR.match(text):
        return ["YMD"]
    if (figures := _IN_FIGURES.search(text)) is None:
        return [None]
    usual = _usual_order(language)
    if usual == "YMD" and len(figures["year"]) == 2:
        return ["YMD", "DMY"]
    return ["DMY"] if figures["sign"] == "." or usual == "DMY" else ["DMY", "MDY"]


@cache
def _usual_order(language: str) -> str:
    """Return the order in which this language writes a date in figures."""
    read = _parse_date("01/02/03", language, None)
    return {1: "DMY", 3: "YMD"}.get(read.day if read else 0, "MDY")


def _parse_date(text: str, language: str, order: str | None) -> datetime | None:
    """Read a whole date in the page's language or English, and failing those in any language."""
    from dateparser import parse

    if len(re.findall(r"\d+", text)) < 2:  # Trying every language on it would take a second.
        return None
    settings = {"PARSERS": ["absolute-time"], "STRICT_PARSING": True}
    if order:
        settings["DATE_ORDER"] = order
    for languages in ([_DATEPARSER_CODES.get(language, language)], ["en"], None):
        with suppress(ValueError, OverflowError):  # Such as for a language that it lacks.
            if moment := parse(text, languages=languages, settings=settings):
                return moment
    return None
