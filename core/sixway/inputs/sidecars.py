"""The files beside pages: NAME.txt, NAME.labels.json and sixway-suite.json."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

from sixway.content.selectors import check_selectors
from sixway.errors import UserError
from sixway.inputs import fields, limits
from sixway.inputs.document import DeclaredUnit, Document, Notice, SuiteSettings
from sixway.inputs.pages import refuse_binary
from sixway.inputs.problems import READ_ERRORS, cause
from sixway.inputs.streams import File
from sixway.inputs.text import clean, composed
from sixway.vocabulary import KIND_CODES

FORMAT = 1
_LABELS = ("article", "boilerplate")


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
            wanted_fields, mistakes = fields.page_fields(record)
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
    selectors, rules = fields.mapping(record, "selectors"), fields.mapping(record, "kind_rules")
    for key in selectors:
        fields.choice({"selectors": key}, "selectors", _LABELS)
    for key in rules:
        fields.choice({"kind_rules": key}, "kind_rules", KIND_CODES)
    settings = SuiteSettings(
        fields.text(record, "name") or default_name,
        {key: css for key in selectors if (css := (fields.text(selectors, key) or "").strip())},
        {key: rule for key in rules if (rule := fields.choice(rules, key, (*_LABELS, "unscored")))},
    )
    check_selectors(settings.selectors)
    return settings, list(fields.snippets(record, "pages"))


def _checked_format(record: dict[str, Any]) -> dict[str, Any]:
    if record.get("format") not in (None, FORMAT, str(FORMAT)):
        raise UserError(f'This version of Sixway reads only "format": {FORMAT}.')
    return record


def _labels(name: str, record: dict[str, Any]) -> tuple[Document, str | None]:
    from w3lib.encoding import resolve_encoding

    _checked_format(record)
    charset = fields.text(record, "charset")
    if charset and not resolve_encoding(charset):
        raise UserError(f'"charset" is "{charset[:40]}", which is not an encoding of the web.')
    units = record.get("units") or []
    if not isinstance(units, list):
        raise UserError('"units" must be a list.')
    labels = Document(
        name=fields.text(record, "name") or name,
        html="",
        declared=tuple(_unit(unit, number) for number, unit in enumerate(units, 1)),
        reference=fields.text(record, "reference"),
        wanted=fields.snippets(record, "with"),
        unwanted=fields.snippets(record, "without"),
        url=fields.url(record, "url"),
        page_type=fields.text(record, "page_type"),
        family=fields.text(record, "family"),
        shape=fields.text(record, "shape"),
        note=fields.text(record, "note"),
        corpus=fields.choice(record, "corpus", ("zyte", "wcxb", "snippets")),
    )
    return labels, charset and resolve_encoding(charset)


def _unit(unit: Any, number: int) -> DeclaredUnit:
    try:
        if not isinstance(unit, dict) or (text := fields.text(unit, "text")) is None:
            raise UserError('it needs a "text".')
        label = fields.choice(unit, "label", _LABELS)
        clicked = fields.choice(unit, "clicked", (*_LABELS, "unscored"))
        return DeclaredUnit(text, label, fields.text(unit, "kind"), clicked)
    except UserError as error:
        raise UserError(f"Unit {number}: {error}") from None
