"""Reading and writing the files beside pages: NAME.txt, NAME.labels.json and sixway-suite.json."""

import json
import re
import unicodedata
import zipfile
from collections.abc import Generator, Iterable, Iterator
from dataclasses import asdict, replace
from typing import Annotated, Any, BinaryIO, Literal, TypedDict

from sixway.errors import UserError
from sixway.inputs import limits, names
from sixway.inputs.decoding import clean, composed
from sixway.inputs.document import READ_ERRORS, DeclaredUnit, Document, Notice, SuiteSettings, cause
from sixway.inputs.pages import refuse_binary
from sixway.inputs.records import (
    PAGE_FIELDS,
    Items,
    Object,
    SnippetKeys,
    Text,
    Texts,
    checked,
    checked_value,
    filled_texts,
    page_fields,
    stripped,
)
from sixway.inputs.streams import File
from sixway.vocabulary import KIND_CODES

_FORMAT = 1
_WITHOUT_IT = "Its page is read without it."
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")

_Label = Annotated[Literal["article", "boilerplate"] | None, "article or boilerplate"]
_Choice = Annotated[
    Literal["article", "boilerplate", "unscored"] | None, "article, boilerplate or unscored"
]
_SelectorKey = Annotated[Literal["article", "boilerplate"], "for article or boilerplate"]
_RuleKey: Any = Annotated[Literal[*KIND_CODES], f"for one of {', '.join(KIND_CODES)}"]


class _LabelsFile(SnippetKeys):
    """The shape of NAME.labels.json, without the fields, where a mistake costs only that field."""

    name: Text
    charset: Text
    url: Text
    page_type: Text
    family: Text
    shape: Text
    note: Text
    corpus: Annotated[Literal["zyte", "wcxb", "snippets"] | None, "zyte, wcxb or snippets"]
    reference: Text
    units: Items


class _UnitText(TypedDict):
    text: Annotated[str, "the block's text"]


class _Unit(_UnitText, total=False):
    """The shape of each of a labels file's units, of which only the text is required."""

    label: _Label
    kind: Text
    clicked: _Choice


class _SuiteFile(TypedDict):
    """The shape of sixway-suite.json."""

    name: Text
    selectors: Object
    kind_rules: Object
    pages: Texts


def read_sidecars(
    name: str, labels_file: tuple[str, File] | None, reference_file: tuple[str, File] | None
) -> Generator[Notice, None, tuple[Document, str | None]]:
    """Return a page's labels and charset, after yielding any notices about its sidecars.

    Each sidecar comes with its path. A bad one is reported, and its page still runs.
    """
    labels, charset = Document(name, ""), None
    if labels_file:
        path, file = labels_file
        try:
            record = _versioned_object(file)
            labels, charset = _labels(name, record)
            wanted_fields, mistakes = page_fields(record)
            # Here, unlike in a crawl's records, an empty text says that the page has none.
            wanted_fields |= {name: "" for name in PAGE_FIELDS if record.get(name) == ""}
            labels = replace(labels, fields=wanted_fields)
            yield from (Notice(path, mistake, "warning") for mistake in mistakes)
        except READ_ERRORS as error:
            yield Notice(path, f"{cause(error)} {_WITHOUT_IT}")
    if reference_file:
        labels = yield from _with_reference(labels, *reference_file)
    return labels, charset


def read_settings(file: File, default_name: str) -> tuple[SuiteSettings, list[str]]:
    """Return a suite's settings, and its page files in their order if it lists them."""
    from sixway.content.selectors import check_selectors  # It loads the HTML parsers.

    given = checked(_versioned_object(file), _SuiteFile)
    selectors, kind_rules = {}, {}
    for label, selector in (given["selectors"] or {}).items():
        checked_value("selectors", label, _SelectorKey)
        if css := stripped(checked_value(label, selector, Text)):
            selectors[label] = css
    for kind, rule in (given["kind_rules"] or {}).items():
        checked_value("kind_rules", kind, _RuleKey)
        if choice := checked_value(kind, rule, _Choice):
            kind_rules[kind] = choice
    check_selectors(selectors)
    settings = SuiteSettings(given["name"] or default_name, selectors, kind_rules)
    return settings, list(filled_texts(given["pages"]))


def write_suite(file: BinaryIO, settings: SuiteSettings, documents: Iterable[Document]) -> None:
    """Write a suite as a zip that reads back to the same pages and labels.

    The same suite always gives the same bytes, and a changed label changes one line.
    """
    stems: dict[str, None] = {}
    with zipfile.ZipFile(file, "w") as archive:
        for document in documents:
            stem = _unused_stem(document, stems)
            stems[stem] = None
            _write(archive, f"{stem}.html", document.marked_html or document.html)
            labels = _labels_record(document)
            if (document.reference or "").strip():
                _write(archive, stem + names.REFERENCE_SUFFIX, labels.pop("reference"))
            _write(archive, stem + names.LABELS_SUFFIX, _line_by_line(labels))
        suite = {
            "format": _FORMAT,
            "name": settings.name,
            "selectors": settings.selectors,
            "kind_rules": settings.kind_rules,
            "pages": [f"{stem}.html" for stem in stems],
        }
        _write(archive, names.SUITE_FILE, _line_by_line(suite))


def _with_reference(labels: Document, path: str, file: File) -> Generator[Notice, None, Document]:
    """Return the labels with NAME.txt as their reference, after yielding any notice about it."""
    try:
        text = file.text(limits.PAGE_BYTES)
        refuse_binary(text)
    except READ_ERRORS as error:
        file.warnings.clear()
        yield Notice(path, f"{cause(error)} {_WITHOUT_IT}")
        return labels
    text = clean(text)
    if not text.strip():
        yield Notice(path, "It is empty, so no text of its page counts as wanted.", "warning")
    elif labels.reference is not None and composed(labels.reference) != composed(text):
        yield Notice(path, "It replaces the reference in the labels file.", "warning")
    return replace(labels, reference=text)


def _versioned_object(file: File) -> dict[str, Any]:
    """Return the JSON object in a labels or suite file, unless it is of an unknown format."""
    record = file.json_object()
    if record.get("format") not in (None, _FORMAT, str(_FORMAT)):
        raise UserError(f'This version of Sixway reads only "format": {_FORMAT}.')
    return record


def _labels(name: str, record: dict[str, Any]) -> tuple[Document, str | None]:
    """Return the labels and the charset that a labels file gives."""
    from w3lib.encoding import resolve_encoding

    given = checked(record, _LabelsFile)
    charset = given["charset"]
    if charset and not resolve_encoding(charset):
        raise UserError(f'"charset" is "{charset[:40]}", which is not an encoding of the web.')
    labels = Document(
        name=given["name"] or name,
        html="",
        declared=tuple(_declared_units(given["units"] or [])),
        reference=given["reference"],
        wanted=filled_texts(given["with"]),
        unwanted=filled_texts(given["without"]),
        url=stripped(given["url"]),
        page_type=given["page_type"],
        family=given["family"],
        shape=given["shape"],
        note=given["note"],
        corpus=given["corpus"],
    )
    return labels, charset and resolve_encoding(charset)


def _declared_units(units: list[Any]) -> Iterator[DeclaredUnit]:
    """Yield a labels file's units. They are many, so they are checked singly only if need be."""
    import msgspec

    try:
        sound = msgspec.convert(units, list[_Unit])
    except (msgspec.ValidationError, UnicodeError):
        sound = [_checked_unit(unit, number) for number, unit in enumerate(units, 1)]
    for unit in sound:
        kind = unit.get("kind")
        yield DeclaredUnit(
            clean(unit["text"]), unit.get("label"), kind and clean(kind), unit.get("clicked")
        )


def _checked_unit(unit: Any, number: int) -> _Unit:
    try:
        return checked(unit if isinstance(unit, dict) else {}, _Unit)
    except UserError as error:
        raise UserError(f"Unit {number}: {error}") from None


def _unused_stem(document: Document, taken: dict[str, None]) -> str:
    """Return a name that is safe on every file system. The real one is in the labels file."""
    name = names.split(document.name)[0] if names.is_page(document.name) else document.name
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9_]+", plain))[:80].rstrip("-")
    stem = f"pages/{slug}"
    if not slug or stem in taken or _RESERVED_ON_WINDOWS.fullmatch(slug):
        stem = f"pages/{slug or 'page'}-{document.hash[:8]}"
    while stem in taken:
        stem += f"-{len(taken)}"
    return stem


def _labels_record(document: Document) -> dict[str, Any]:
    """Return what a page's labels file holds, without the keys that have no value."""
    labels = {
        "format": _FORMAT,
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
        "units": [_unit_record(unit) for unit in document.declared],
    }
    return {key: value for key, value in labels.items() if value not in (None, [])}


def _unit_record(unit: DeclaredUnit) -> dict[str, Any]:
    """Return a unit as a labels file has it: with its label even where that is null."""
    return {k: value for k, value in asdict(unit).items() if value is not None or k == "label"}


def _line_by_line(record: dict[str, Any]) -> str:
    """Return JSON with one line for each key and for each item of a list."""

    def inline(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, sort_keys=True)

    def spread(value: Any) -> str:
        if value and isinstance(value, list):
            return "[\n" + ",\n".join(f"    {inline(item)}" for item in value) + "\n  ]"
        return inline(value)

    lines = [f'  "{key}": {spread(value)}' for key, value in record.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _write(archive: zipfile.ZipFile, path: str, text: str) -> None:
    entry = zipfile.ZipInfo(path)  # Dated 1980, whenever it is written.
    entry.create_system = 3  # Unix, wherever it is written.
    entry.external_attr = 0o100644 << 16
    archive.writestr(entry, text.encode(), zipfile.ZIP_DEFLATED)
