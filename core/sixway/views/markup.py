"""Text and colours as each medium needs them, so that a user's text stays text."""

import re
from html import escape

TONES = {"good": "42,157,143", "bad": "226,80,65", "warn": "233,168,38", "neutral": "128,138,155"}
"""Red, green and blue. They are laid on thinly, so that they suit a light or a dark page."""

_MARKDOWN_SYNTAX = re.compile(r"([\\`*_\[\]<>|~&$#!{}])")
_BECOMES_A_LINK = re.compile(r"(?i)(?<=www)(?=\.)|(?<=:)(?=[\w/+-])|(?<=@)|(?<=-)(?=>)")
_TERMINAL_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def dot(colour: str | None) -> str:
    return f'<i class="sw-dot" style="background:{escape(colour)}"></i>' if colour else ""


def tint(tone: str, strength: float = 1.0) -> str:
    """What went well is paler, so that what went wrong stands out."""
    return f"rgba({TONES[tone]},{(0.26 if tone == 'good' else 0.42) * strength:.2f})"


def markdown_text(text: str) -> str:
    """Text that stays text in Markdown: no emphasis, image, link, mention, emoji or formula."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\1", " ".join(text.split()))
    return _BECOMES_A_LINK.sub("\u2060", escaped)  # An invisible joiner.


def terminal_text(text: str) -> str:
    return _TERMINAL_CONTROLS.sub(" ", text)
