"""The files beside pages: NAME.txt, NAME.labels.json and sixway-suite.json.

Writing a suite as a zip that reads back to the same pages and labels.
"""

import json
import re
import unicodedata
import zipfile
from collections.abc import Generator, Iterable
from dataclasses import asdict, replace
from typing import Any, BinaryIO

from sixway.content.selectors import check_selectors
from sixway.errors import UserError
from sixway.inputs import limits, names, records
from sixway.inputs.decoding import clean, composed
from sixway.inputs.document import READ_ERRORS, DeclaredUnit, Document, Notice, SuiteSettings, cause
from sixway.inputs.pages import refuse_binary
from sixway.inputs.records import PAGE_FIELDS
from sixway.inputs.streams import File
from sixway.vocabulary import KIND_CODES

FORMAT = 1
_LABELS = ("article", "boilerplate")

_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")


def read_sidecars(
    name: str, labels_file: tuple[str, File] | None, reference_file: tuple[str, File] | None
) -> Generator[Notice, None, tuple[Document, str | None]]:
    """Return a page's labels and charset. A bad sidecar is reported, and its page still runs."""
    labels, charset = Document(name, ""), None
    without = "Its page is read without it."
    if labels_file:
        try:
            record = labels_file[1].json_object()
            labels, charset = _labels(name, record)
            wanted_fields, mistakes = records.page_fields(record)
            labels = replace(labels, fields=wanted_fields)
            yield from (Notice(labels_file[0], mistake, "warning") for mistake in mistakes)
        except READ_ERRORS as error:
            yield Notice(labels_file[0], f"{cause(error)} {without}")
    if reference_file:
        path, file = reference_file
        try:
            text = file.text(limits.PAGE_BYTES)
            refuse_binary(text)
        except READ_ERRORS as error:
            file.warnings.clear()
            yield Notice(path, f"{cause(error)} {without}")
            return labels, charset
        text = clean(text)
        if not text.strip():
            yield Notice(path, "It is empty, so no text of its page counts as wanted.", "warning")
        elif labels.reference is not None and composed(labels.reference) != composed(text):
            yield Notice(path, "It replaces the reference in the labels file.", "warning")
        labels = replace(labels, reference=text)
    return labels, charset


def read_settings(file: File, default_name: str) -> tuple[SuiteSettings, list[str]]:
    """A suite's settings, and its page files in their order if it lists them."""
    record = _checked_format(file.json_object())
    selectors, rules = records.mapping(record, "selectors"), records.mapping(record, "kind_rules")
    for key in selectors:
        records.choice({"selectors": key}, "selectors", _LABELS)
    for key in rules:
        records.choice({"kind_rules": key}, "kind_rules", KIND_CODES)
    settings = SuiteSettings(
        records.text(record, "name") or default_name,
        {key: css for key in selectors if (css := (records.text(selectors, key) or "").strip())},
        {
            key: rule
            for key in rules
            if (rule := records.choice(rules, key, (*_LABELS, "unscored")))
        },
    )
    check_selectors(settings.selectors)
    return settings, list(records.snippets(record, "pages"))


def _checked_format(record: dict[str, Any]) -> dict[str, Any]:
    if record.get("format") not in (None, FORMAT, str(FORMAT)):
        raise UserError(f'This version of Sixway reads only "format": {FORMAT}.')
    return record


def _labels(name: str, record: dict[str, Any]) -> tuple[Document, str | None]:
    from w3lib.encoding import resolve_encoding

    _checked_format(record)
    charset = records.text(record, "charset")
    if charset and not resolve_encoding(charset):
        raise UserError(f'"charset" is "{charset[:40]}", which is not an encoding of the web.')
    units = record.get("units") or []
    if not isinstance(units, list):
        raise UserError('"units" must be a list.')
    labels = Document(
        name=records.text(record, "name") or name,
        html="",
        declared=tuple(_unit(unit, number) for number, unit in enumerate(units, 1)),
        reference=records.text(record, "reference"),
        wanted=records.snippets(record, "with"),
        unwanted=records.snippets(record, "without"),
        url=records.url_in(record, "url"),
        page_type=records.text(record, "page_type"),
        family=records.text(record, "family"),
        shape=records.text(record, "shape"),
        note=records.text(record, "note"),
        corpus=records.choice(record, "corpus", ("zyte", "wcxb", "snippets")),
    )
    return labels, charset and resolve_encoding(charset)


def _unit(unit: Any, number: int) -> DeclaredUnit:
    try:
        if not isinstance(unit, dict) or (text := records.text(unit, "text")) is None:
            raise UserError('it needs a "text".')
        label = records.choice(unit, "label", _LABELS)
        clicked = records.choice(unit, "clicked", (*_LABELS, "unscored"))
        return DeclaredUnit(text, label, records.text(unit, "kind"), clicked)
    except UserError as error:
        raise UserError(f"Unit {number}: {error}") from None


def write_suite(file: BinaryIO, settings: SuiteSettings, documents: Iterable[Document]) -> None:
    """The same suite always gives the same bytes, and a changed label changes one line."""
    stems: dict[str, None] = {}
    with zipfile.ZipFile(file, "w") as archive:
        for document in documents:
            stem = _unused_stem(document, stems)
            stems[stem] = None
            _write(archive, f"{stem}.html", document.marked_html or document.html)
            labels = _labels_json(document)
            if (document.reference or "").strip():
                _write(archive, stem + names.REFERENCE_SUFFIX, labels.pop("reference"))
            _write(archive, stem + names.LABELS_SUFFIX, _json(labels))
        suite = {
            "format": FORMAT,
            "name": settings.name,
            "selectors": settings.selectors,
            "kind_rules": settings.kind_rules,
            "pages": [f"{stem}.html" for stem in stems],
        }
        _write(archive, names.SUITE_FILE, _json(suite))


def _unused_stem(document: Document, taken: dict[str, None]) -> str:
    """A name that is safe on every file system. The page's real name is in its labels file."""
    name = names.split(document.name)[0] if names.is_page(document.name) else document.name
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9_]+", plain))[:80].rstrip("-")
    stem = f"pages/{slug}"
    if not slug or stem in taken or _RESERVED_ON_WINDOWS.fullmatch(slug):
        stem = f"pages/{slug or 'page'}-{document.hash[:8]}"
    while stem in taken:
        stem += f"-{len(taken)}"
    return stem


def _labels_json(document: Document) -> dict[str, Any]:
    labels = {
        "format": FORMAT,
        "name": document.name,
        "charset": "utf-8",
        "url": document.url,
        "page_type": document.page_type,
        "family": document.family,
        "shape": document.shape,
        "note": document.note,
        "corpus": document.corpus,
        **{key: document.fields.get(key) for key in PAGE_FIELDS},
        "reference": document.reference,
        "with": list(document.wanted),
        "without": list(document.unwanted),
        "units": [
            {
                key: value
                for key, value in asdict(unit).items()
                if value is not None or key == "label"
            }
            for unit in document.declared
        ],
    }
    return {key: value for key, value in labels.items() if value not in (None, [])}


def _json(record: dict[str, Any]) -> str:
    """JSON with one line for each key and for each item of a list."""

    def inline(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, sort_keys=True)

    def spread(value: Any) -> str:
        if value and isinstance(value, list):
            return "[\n" + ",\n".join(f"    {inline(item)}" for item in value) + "\n  ]"
        return inline(value)

    return (
        "{\n" + ",\n".join(f'  "{key}": {spread(value)}' for key, value in record.items()) + "\n}\n"
    )


def _write(archive: zipfile.ZipFile, path: str, text: str) -> None:
    entry = zipfile.ZipInfo(path)  # Dated 1980, whenever it is written.
    entry.create_system, entry.external_attr = 3, 0o100644 << 16
    archive.writestr(entry, text.encode(), zipfile.ZIP_DEFLATED)
