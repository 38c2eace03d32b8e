"""Writing a suite as a zip that reads back to the same pages and labels."""

import json
import re
import unicodedata
import zipfile
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, BinaryIO

from sixway.inputs import names
from sixway.inputs.document import Document, SuiteSettings
from sixway.inputs.fields import PAGE_FIELDS
from sixway.inputs.sidecars import FORMAT

_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")


def write_suite(file: BinaryIO, settings: SuiteSettings, documents: Iterable[Document]) -> None:
    """The same suite always gives the same bytes, and a changed label changes one line."""
    stems: dict[str, None] = {}
    with zipfile.ZipFile(file, "w") as archive:
        for document in documents:
            stem = _unused_stem(document, stems)
            stems[stem] = None
            _write(archive, f"{stem}.html", document.marked_html or document.html)
            labels = _labels(document)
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


def _labels(document: Document) -> dict[str, Any]:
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
