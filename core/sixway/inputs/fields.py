"""Checked, cleaned values out of users' JSON objects."""

from collections.abc import Collection
from typing import Any

from sixway.errors import UserError
from sixway.inputs.text import clean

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
