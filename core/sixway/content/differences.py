"""Compare a block's text with the same block in an output, and name what differs.

These differences are harmless. Any other is damage.

- In prose: spacing beside signs, the forms of quotation marks, dashes and Unicode characters,
  ornaments such as arrows and bullets, and a raised digit that is no exponent.
- A space or none where the markup leaves that open, which is at a joint or a seam.
- A footnote's mark or struck-out text that is left out, and an image's text that is put in.
- In plain text: marks of emphasis, escapes, and a link's address in brackets.
- In code: blank lines, and another indentation that keeps the nesting.

docs/condition.md has the recipe for naming a further kind.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel

from sixway.content.text import (
    UNSPACED_SCRIPTS,
    Letters,
    in_plain_forms,
    with_fractions_apart,
    without_unseen,
)
from sixway.vocabulary import CHANGED, FUSED, LAYOUT, SPLIT, SYMBOLS

ANOTHER_BLOCK = "\ufdd0"
"""Stands in an output's passage for the text of another block, such as a ruby reading."""

_SAME_SIGNS = str.maketrans(
    dict.fromkeys('‘’‚‛′“”„‟«»‹›"', "'")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | {"⁄": "/", "≠": "!=", "≤": "<=", "≥": ">="}
)
_ORNAMENT = regex.compile(
    "[|¦¶•·‣⁃\u2190-\u21ff\u22ee-\u22f1\u25a0-\u25ff\u2794-\u297f\ue000-\uf8ff]"
)
# A number or a variable has an exponent. After a word or a unit of length, it reads well flat.
_BASE = r"(?:\d|(?<!\p{L})(?!m\b|m[²³])\p{L}|\bmc|\))"
_EXPONENT = regex.compile(rf"(?=[⁺⁻²³¹⁰⁴-⁹ⁿ])(?<={_BASE})")
_ANY_RAISED = regex.compile("[²³¹⁰-ⁿ]")
_IDLE_CARET = regex.compile(rf"\^(?<=\S\^)(?<!{_BASE}\^)(?=\S)")
_ADDRESS = regex.compile(r"\((?:\w{2,10}:|[./#?]|[^\s()./]{1,200}[./])(?:[^\s()]|\([^\s()]*\))*\)")
_EMPHASIS = "*_`~\\[]"
_OF_TEX = "$\\{}()[]"
# A word or a number, or else one sign. Where a script has no spaces, each letter stands alone.
_tokens = regex.compile(
    rf"(?:[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]++|(?<=\d)[.,](?=\d))++|\S", regex.V1
).findall
_MOST_TOKENS = 50_000
"""Finding the differences can cost the square of this. A longer block is compared as a whole."""
_INNER_SPACES = regex.compile(r"\s{2,}|\t")
_TAB = 4


class Difference(NamedTuple):
    """Neighbouring words and signs that the page has, and those that the output has there."""

    ours: Sequence[str]
    theirs: Sequence[str]

    @property
    def has_same_letters(self) -> bool:
        """Whether only spaces and signs differ."""
        return _letters(self.ours) == _letters(self.theirs)

    @property
    def has_same_characters(self) -> bool:
        """Whether only spaces differ."""
        return "".join(self.ours) == "".join(self.theirs)


@dataclass(frozen=True)
class Leeway:
    """What the page's markup leaves open about one block."""

    is_plain_text: bool = True
    """Whether the output is, so that any Markdown in it has not been rendered."""
    open_spaces: str = ""
    """Its joints and seams: letters with a space between them, which may or may not be there."""
    marks: frozenset[str] = frozenset()
    """The words of its footnotes' marks."""
    struck: frozenset[str] = frozenset()
    """Its struck-out words."""
    extras: str = ""
    """The letters of the page's images' texts, and of the block's own parts."""
    has_formulas: bool = False


_NAMES: dict[str, Callable[[Difference], bool]] = {
    FUSED: lambda found: found.has_same_characters and len(found.theirs) <= len(found.ours),
    SPLIT: lambda found: found.has_same_characters,
    SYMBOLS: lambda found: found.has_same_letters or "^" in found.ours,
}
"""The first test that a difference passes gives its kind. One that passes none is CHANGED."""


def as_read(text: str) -> str:
    """Return the text in plain Unicode forms, but with 10⁶ as 10^6 and 2½ as 2 1/2."""
    if text.isascii():
        return text
    if _ANY_RAISED.search(text):
        text = _EXPONENT.sub("^", text)
    return in_plain_forms(with_fractions_apart(without_unseen(text)))


def with_plain_signs(text: str) -> str:
    """Return prose with one form for all quotation marks, and one for all dashes."""
    return text.translate(_SAME_SIGNS)


def words_of(text: str) -> frozenset[str]:
    """Return the words and numbers of a text, as differences have them."""
    return frozenset(_words(_tokens(as_read(text))))


def damage_to_prose(ours: str, theirs: str, leeway: Leeway) -> set[str]:
    """Return the kinds of damage by which a passage differs from the page's. Both are `as_read`."""
    if ours.split() == theirs.split():
        return set()
    if leeway.is_plain_text:
        theirs = _ADDRESS.sub(lambda found: found[0] if found[0] in ours else "", theirs)
        theirs = _without(theirs, [sign for sign in _EMPHASIS if sign not in ours])
    kinds = set()
    for found in _differences(_prose_tokens(ours, leeway), _prose_tokens(theirs, leeway)):
        if not _is_harmless(found, leeway):
            kind = next((kind for kind, test in _NAMES.items() if test(found)), CHANGED)
            kinds.add(SYMBOLS if kind == CHANGED and leeway.has_formulas else kind)
    return kinds


def damage_to_code(ours: str, theirs: str) -> set[str]:
    """Return the kinds of damage by which some code differs from the page's. Both are `as_read`.

    `theirs` begins with the first character of the code, and so lacks the first line's indentation.
    """
    if ours.strip() == theirs.strip():
        return set()
    our_lines, their_lines = _code_lines(ours), _code_lines(theirs)
    whole = Difference(ours.split(), theirs.split())
    if not whole.has_same_characters:
        kind = SYMBOLS if whole.has_same_letters else CHANGED
        are_joined = kind == SYMBOLS and 2 * len(their_lines) <= len(our_lines)
        return {kind, LAYOUT} if are_joined else {kind}
    if [len("".join(a.split())) for a in our_lines] != [
        len("".join(b.split())) for b in their_lines
    ]:
        return {LAYOUT}
    kinds = set() if _is_nested_alike(our_lines, their_lines) else {LAYOUT}
    if whole.ours != whole.theirs:
        kinds.add(FUSED if len(whole.theirs) <= len(whole.ours) else SPLIT)
    elif list(map(_columns, our_lines)) != list(map(_columns, their_lines)):
        kinds.add(LAYOUT)
    return kinds


def _prose_tokens(text: str, leeway: Leeway) -> list[str]:
    """Return the words and signs of some prose, without what never matters."""
    text = with_plain_signs(_ORNAMENT.sub(" ", text)).replace("--", "-")
    if "^" in text:
        text = _IDLE_CARET.sub("", text)
    if leeway.has_formulas:
        text = _without(text, _OF_TEX)
    return _tokens(text.replace("[", " ").replace("]", " ") if leeway.marks else text)


def _differences(ours: list[str], theirs: list[str]) -> Iterator[Difference]:
    """Yield each stretch in which two rows of tokens differ."""
    if len(ours) > _MOST_TOKENS and ours != theirs:
        yield Difference(ours, theirs)
        return
    our_end = their_end = 0
    for our_start, their_start, size in Indel.editops(ours, theirs).as_matching_blocks():
        if our_end < our_start or their_end < their_start:
            yield Difference(ours[our_end:our_start], theirs[their_end:their_start])
        our_end, their_end = our_start + size, their_start + size


def _is_harmless(found: Difference, leeway: Leeway) -> bool:
    ours, theirs = _words(found.ours), _words(found.theirs)
    if ANOTHER_BLOCK in found.theirs and leeway.has_formulas:
        return True  # Another copy of the formula stands here, and is judged by itself.
    if not ours and (theirs or ANOTHER_BLOCK in found.theirs):
        return Letters("".join(theirs)).text in leeway.extras
    if ours and leeway.marks.issuperset(ours) and all(map(str.isdecimal, theirs)):
        return True  # Markdown numbers its footnotes anew.
    if ours and leeway.struck.issuperset(ours) and not found.theirs:
        return True
    # Sixway itself writes a subscript's letter after "_", at a joint.
    spaced = Difference([token for token in found.ours if token != "_"], found.theirs)
    if not spaced.has_same_characters:
        return False
    text = "".join(spaced.ours)
    moved = _token_ends(spaced.ours) ^ _token_ends(spaced.theirs)
    return bool(moved) and all(f"{text[at - 1]} {text[at]}" in leeway.open_spaces for at in moved)


def _token_ends(tokens: Sequence[str]) -> set[int]:
    return set(accumulate(map(len, tokens)))


def _words(tokens: Sequence[str]) -> list[str]:
    """Return the tokens that are words or numbers."""
    return [token for token in tokens if token[0].isalnum()]


def _letters(tokens: Sequence[str]) -> str:
    """Return the letters and digits of these tokens, as one text."""
    return "".join(filter(str.isalnum, "".join(tokens)))


def _without(text: str, signs: Sequence[str]) -> str:
    """Return the text without these signs."""
    return text.translate(dict.fromkeys(map(ord, signs)))


def _code_lines(code: str) -> list[str]:
    return [line.rstrip() for line in code.split("\n") if line.strip()]


def _columns(line: str) -> int:
    """Return into how many columns the wide spaces part a line."""
    return len(_INNER_SPACES.split(line.lstrip()))


def _is_nested_alike(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Return whether each line steps in or out where the page's does."""

    def steps(lines: Sequence[str]) -> list[int]:
        indents = [len(wide) - len(wide.lstrip()) for wide in (n.expandtabs(_TAB) for n in lines)]
        return [later - earlier for earlier, later in pairwise(indents)]

    # The output's first line has no indentation to go by, unless the page's has none either.
    first = 1 if ours and ours[0][0].isspace() else 0
    pairs = list(zip(steps(ours), steps(theirs), strict=True))[first:]
    return all(our * their > 0 for our, their in pairs if abs(our) > 1)
