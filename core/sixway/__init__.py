"""Compare HTML article extractors on your own pages. This package imports no Streamlit.

docs/python.md describes what is here. It is imported on first use, so that commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sixway.errors import UserError

if TYPE_CHECKING:
    from sixway.api import Run, Verdict, compare, open_run

__all__ = ["Run", "UserError", "Verdict", "compare", "open_run", "page_language"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'sixway' has no attribute {name!r}")
    return getattr(import_module("sixway.api"), name)


def __dir__() -> list[str]:
    return __all__


def page_language(html: str) -> str:
    """Return the ISO 639 code that a run takes a page to be in, whether or not it declares one."""
    from sixway.content.language import language_of
    from sixway.content.units import cut, parse

    tree = parse(html)
    return language_of(tree, [unit.text for unit in cut(tree)])[0]
