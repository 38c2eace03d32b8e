"""What a text costs a language model."""

from functools import cache
from typing import Any

TOKENIZER = "o200k_base"
"""That of OpenAI's GPT-4o. Its vocabulary ships in the package, so nothing is downloaded."""
_AT_ONCE = 40_000
"""Characters, of which none takes more than four tokens. The library refuses very long texts."""


def count_tokens(text: str) -> int:
    total, start = 0, 0
    while start < len(text):
        end = start + _AT_ONCE
        if end < len(text):  # A token begins with the space before its word.
            end = max(text.rfind(" ", start, end), end - _AT_ONCE // 2)
        total, start = total + len(_encoding().encode_ordinary(text[start:end])), end
    return total


@cache
def _encoding() -> Any:
    from bpe_openai import get_encoding

    return get_encoding(TOKENIZER)
