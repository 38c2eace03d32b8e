"""Count the tokens of a text, which is what it costs a language model."""

from functools import cache
from typing import Any

TOKENIZER = "o200k_base"
"""The tokenizer of OpenAI's GPT-4o. Its vocabulary is in the package, so nothing is downloaded."""


def count_tokens(text: str) -> int:
    """Return how many tokens the text has. A spelled-out special token counts as ordinary text."""
    return len(_tokenizer().encode_ordinary(text))


@cache
def _tokenizer() -> Any:
    from splintr import Tokenizer

    return Tokenizer.from_pretrained(TOKENIZER)
