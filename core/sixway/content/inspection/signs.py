"""What stands between two letters, and when its loss changes the meaning."""

import re
import unicodedata
from collections import Counter

from sixway.content.alignment.letters import FIRST_UNSPACED

RAISED = "\ue000"
"""Stands before an exponent, which folding would otherwise turn into plain digits."""
_RAISED = re.compile("[⁺⁻]?[²³¹⁰⁴-⁹ⁿ]+|(?<=\\d)[₀-₉]+")
_ANY_RAISED = re.compile("[²³¹⁰-₉]")  # A bare class is searched for ten times as fast.
_DASHES = "-−–‐‑"
_IN_A_NUMBER = ".,:/⁄" + _DASHES
_OF_A_NUMBER = "%‰°"
# Unicode calls these mathematical, but pages use them as ornaments.
_ORNAMENT = re.compile("[|~¬\u2190-\u21ff\u22ee-\u22f1\u25a0-\u25ff\u2794-\u297f]")
# An area or a volume is read rightly without its raised digit, as is a footnote after a word.
_BASE = re.compile(r"(?:\d|(?<![^\W\d_])(?!(?:[kcdm]?m|ft|in|mi|yd)$)[^\W\d_]|\bmc)$")
_HANGUL = re.compile("[\u1100-\u11ff\uac00-\ud7af]")
_SPACED_AGAIN = re.compile("[\u10a0-\u139f\u1e00-\u1fff]")


def with_raised_marked(text: str) -> str:
    plain = text.isascii() or not _ANY_RAISED.search(text)
    return text if plain else _RAISED.sub(RAISED + r"\g<0>", text)


def needs_space(left: str, right: str) -> bool:
    """Whether these two letters are of scripts that put spaces between words."""
    return all(
        each < FIRST_UNSPACED or _HANGUL.match(each) or _SPACED_AGAIN.match(each)
        for each in (left, right)
    )


def runs_on(gap: str, left: str, right: str) -> bool:
    """Whether two words have become one word, or two numbers one number."""
    if gap in (".", ","):
        return left.isdigit() and right.isdigit()
    return all(unicodedata.category(char)[0] == "M" for char in gap) and needs_space(left, right)


def loses_meaning(ours: str, theirs: str, before: str, after: str, in_code: bool) -> bool:
    """Whether the output's gap lacks a sign of the page's, with no other in its place.

    `before` is the page's text just before the gap, and `after` its next letter, if it has one.
    """
    if not (needed := _telling(ours, before, after, in_code)):
        return False
    others = Counter(ours) - Counter(needed)
    spare = Counter("".join(theirs.split())) - others
    for unknown in {"?", "\ufffd"} - set(needed):
        del spare[unknown]
    return spare.total() < len(needed)


def is_exponent(gap: str, before: str) -> bool:
    return gap.startswith((RAISED, "^")) and bool(_BASE.search(before))


def _telling(gap: str, before: str, after: str, in_code: bool) -> list[str]:
    if in_code:
        return [char for char in gap if "!" <= char <= "~"]
    if is_exponent(gap, before):
        return list(gap[:2])
    left, right, inside = before[-1:].isdigit(), after.isdigit(), bool(before and after)
    if left and right and len(gap) == 1 and gap in _IN_A_NUMBER:
        return [gap]
    found = []
    for place, char in enumerate(gap):
        ends = place == len(gap) - 1
        if char in _DASHES:
            telling = (right and ends and (place > 0 or not before)) or (char == "−" and inside)
        elif char in _OF_A_NUMBER or (kind := unicodedata.category(char)) == "Sc":
            telling = left or right
        elif kind == "Sm" and not _ORNAMENT.match(char):
            attached = char == "+" and bool(before) and gap[: place + 1].strip("+") == ""
            telling = attached or (inside and char != ">") or (right and bool(before or ends))
        else:
            telling = False
        if telling:
            found.append(char)
    return found
