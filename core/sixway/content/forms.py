"""What a unit's text alone does not say: the other ways in which an extractor can rightly give it.

Few units have any. Those that do are `Worded`, which is a `str`, so a page's units are a plain
sequence of texts for everything that has no use for their forms.
"""

import json
from typing import NamedTuple


class Piece(NamedTuple):
    """A stretch of a block, in the order of the markup."""

    unit: int
    """0 for the block's own text, or how many units further on the part that holds it stands."""
    text: str
    copies: list[str] | None = None
    """For a formula: its other encodings on the page."""


class Worded(str):
    pieces: list[Piece]
    """The whole block, if it has parts or formulas."""
    joints: list[str]
    """Words between which the markup has no space, as in two links side by side."""


def worded(text: str, pieces: list[Piece], joints: list[str]) -> str:
    if not (pieces or joints):
        return text
    found = Worded(text)
    found.pieces, found.joints = pieces, joints
    return found


def packed_forms(text: str) -> str | None:
    """What is stored beside a unit's text."""
    if not isinstance(text, Worded):
        return None
    return json.dumps([text.pieces, text.joints], ensure_ascii=False, separators=(",", ":"))


def with_forms(text: str, packed: str | None) -> str:
    if packed is None:
        return text
    pieces, joints = json.loads(packed)
    return worded(text, [Piece(*piece) for piece in pieces], joints)
