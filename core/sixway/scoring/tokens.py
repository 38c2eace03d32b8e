"""What a text costs a language model."""

from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

TOKENIZER = "o200k_base"
"""That of OpenAI's GPT-4o. Its vocabulary ships in the package, so nothing is downloaded."""


def count_tokens(text: str) -> int:
    return int(_tokenizer().count(text))


@cache
def _tokenizer() -> Any:
    """The pinned package's compiled part alone. Its Python wrapper can only list tokens, and takes
    half a second and 100 MB to read three vocabularies that the compiled part already holds."""
    package = find_spec("bpe_openai")
    assert package
    compiled = PathFinder.find_spec("bpe_openai._bindings", package.submodule_search_locations)
    assert compiled
    return module_from_spec(compiled).tokenizer_for_encoding(TOKENIZER)
