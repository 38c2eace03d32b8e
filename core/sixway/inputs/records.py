"""One JSON object to a page: which of its keys hold the HTML, the name and the labels."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sixway.errors import UserError
from sixway.inputs import fields, names
from sixway.inputs.document import Document, Notice
from sixway.inputs.pages import page_from_text
from sixway.inputs.text import clean

_HTML_KEYS = ("html", "rawhtml", "htmlcontent", "pagehtml", "browserhtml", "body")
_TEXT_PASSED_OVER = (
    'Its "text" key is not taken as the reference, since in a crawl that is usually some tool\'s '
    'output. If it is the wanted text, give "text" as the reference key (--reference-key text).'
)


class Records:
    """Reads the records of one file, and keeps what there is to say about them all."""

    def __init__(self, file: str, reference_key: str | None) -> None:
        self._file, self._key = file, (reference_key or "").strip()
        self._first_keys: str | None = None
        self._referenced = self._passed_over = False
        self._mistakes = Counter[str]()
        self._first_with: dict[str, int] = {}

    def page(self, number: int, value: Any) -> Iterator[Document | Notice]:
        if not isinstance(value, dict):
            raise UserError('Expected a JSON object with an "html" key.')
        record = {key: _unwrapped(item) for key, item in fields.loose_keys(value).items()}
        html = next((record[key] for key in _HTML_KEYS if record.get(key) is not None), None)
        if not isinstance(html, str):
            raise UserError(
                f'"html" must hold the page as text. The keys here are: {_keys(value)}.'
            )
        self._first_keys = self._first_keys or _keys(value)
        url = fields.url(record, "url", "uri", "sourceurl", "pageurl")
        own = next((record[k] for k in ("name", "id") if record.get(k) not in (None, "")), url)
        if isinstance(own, float) and own.is_integer():  # As pandas writes a column with gaps.
            own = int(own)
        wanted_fields, mistakes = fields.page_fields(record)
        for mistake in mistakes:
            self._mistakes[mistake] += 1
            self._first_with.setdefault(mistake, number)
        labels = Document(
            names.record_name(self._file, number, None if own is None else clean(str(own))),
            "",
            reference=self._reference(value, record),
            wanted=fields.snippets(record, "with"),
            unwanted=fields.snippets(record, "without"),
            url=url,
            page_type=(fields.text(record, "pagetype") or "").strip().lower() or None,
            fields=wanted_fields,
        )
        yield from page_from_text(labels, html)

    def warnings(self) -> Iterator[str]:
        if warning := self._about_references():
            yield warning
        for mistake, count in self._mistakes.items():
            more = f" and {count - 1:,} more" if count > 1 else ""
            yield f"In record {self._first_with[mistake]:,}{more}, {mistake}"

    def _about_references(self) -> str | None:
        if self._key and self._first_keys and not self._referenced:
            return clean(
                f'No record has text under the reference key "{self._key[:40]}", so its pages '
                f"have no reference. The first one's keys are: {self._first_keys}."
            )
        return _TEXT_PASSED_OVER if self._passed_over else None

    def _reference(self, value: dict[str, Any], record: dict[str, Any]) -> str | None:
        if not self._key:
            reference = fields.text(record, *fields.REFERENCE_KEYS)
            self._passed_over |= reference is None and bool(record.get("text"))
            return reference
        given = _unwrapped(value.get(self._key, record.get(fields.loose(self._key))))
        self._referenced |= given is not None
        if isinstance(given, list) and all(isinstance(part, str) for part in given):
            given = "\n".join(given)  # Its paragraphs.
        return fields.text({self._key: given}, self._key)


def _unwrapped(value: Any) -> Any:
    """Scrapy's item loaders put every value in a list."""
    return next(iter(value), None) if isinstance(value, list) and len(value) < 2 else value


def _keys(value: dict[str, Any]) -> str:
    return ", ".join(key[:40] for key in list(value)[:10]) or "none"
