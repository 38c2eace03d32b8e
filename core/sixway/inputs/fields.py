"""Checked, cleaned values out of users' JSON objects."""

from collections.abc import Collection, Mapping
from typing import Any

from sixway.errors import UserError
from sixway.inputs.text import clean, composed

# The usual names for a page's wanted text, the least ambiguous first, as `loose_keys` spells them.
REFERENCE_KEYS = (
    "reference",
    "referencetext",
    "groundtruth",
    "gold",
    "goldtext",
    "expected",
    "expectedtext",
    "articlebody",
    "maincontent",
    "maintext",
    "articletext",
)

PAGE_FIELDS = {"title": "title", "author": "author", "date": "date"}
"""What can be said of a page besides its text, each with the key that usually holds it."""
_TYPE_WORDS = {bool: "true or false", int: "a number", float: "a number", dict: "an object"}


def page_fields(
    record: dict[str, Any], keys: Mapping[str, str] = PAGE_FIELDS
) -> tuple[dict[str, str | list[str]], list[str]]:
    """Those that have a value, and a sentence on each that is left out for its type."""
    found: dict[str, str | list[str]] = {}
    mistakes = []
    for name, key in keys.items():
        value = record.get(key)
        parts = [p for p in (value if isinstance(value, list) else [value]) if p is not None]
        odd = next((type(part) for part in parts if not isinstance(part, str)), None)
        texts = [] if odd else [t for part in parts if (t := composed(clean(part)).strip())]
        if odd or (len(texts) > 1 and name != "author"):
            allowed = "text or a list of texts" if name == "author" else "text"
            what = _TYPE_WORDS.get(odd or list, "a list")
            mistakes.append(f'"{key}" holds {what}, so it is left out. It must be {allowed}.')
        elif texts:
            found[name] = texts if len(texts) > 1 else texts[0]
    return found, mistakes


def loose_keys(record: dict[str, Any]) -> dict[str, Any]:
    """The record with `articleBody`, `article_body` and `Article Body` spelt alike."""
    return {loose(key): value for key, value in record.items()}


def loose(key: str) -> str:
    return "".join(filter(str.isalnum, key.lower()))


def text(record: dict[str, Any], *keys: str) -> str | None:
    """The first of these keys that has a value."""
    for key in keys:
        if isinstance(value := record.get(key), str):
            return clean(value)
        if value is not None:
            raise UserError(f'"{key}" must be text.')
    return None


def url(record: dict[str, Any], *keys: str) -> str | None:
    return (text(record, *keys) or "").strip() or None


def snippets(record: dict[str, Any], key: str) -> tuple[str, ...]:
    value = record.get(key) or []
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
        raise UserError(f'"{key}" must be a list of texts.')
    # A blank snippet would be found in every output.
    return tuple(snippet for snippet in map(clean, values) if snippet.strip())


def choice(record: dict[str, Any], key: str, allowed: Collection[str]) -> Any:
    value = text(record, key)
    if value is not None and value not in allowed:
        raise UserError(f'"{key}" is "{value[:40]}". Use one of: {", ".join(allowed)}.')
    return value


def mapping(record: dict[str, Any], key: str) -> dict[str, Any]:
    value = record.get(key) or {}
    if not isinstance(value, dict):
        raise UserError(f'"{key}" must be a JSON object, in {{ }}.')
    return value
