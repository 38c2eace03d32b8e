"""Turn a document into a page that is ready to be stored, and an entry into a document again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from sixway.content.language import language_of
from sixway.content.markup import markup_of
from sixway.content.selectors import marked_apart, selected_apart
from sixway.content.units import Cutting, check_size, cut, parse
from sixway.content.walls import wall_of
from sixway.inputs import DeclaredUnit, Document
from sixway.scoring.counts import Reference
from sixway.scoring.examination import PageText
from sixway.store import Store
from sixway.store.entries import Connection, Entry
from sixway.store.pages import NewPage, html_of, pack_sizes, reference_of, unit_texts
from sixway.store.suites import suite_entries
from sixway.suites.given_labels import is_labelled
from sixway.vocabulary import CHOICES, KIND_CODES, KINDS, LABELS, NOT_CLICKED

_CHOICE_WORDS = {code: word for word, code in CHOICES.items()}


@dataclass(frozen=True)
class PreparedPage:
    """A page that is cut into units and not yet stored, with its text indexed."""

    page: NewPage
    text: PageText


def cutting_for(document: Document, selectors: Mapping[str, str]) -> Cutting:
    """Return which inline elements a document's labels and these selectors need cut apart.

    Raises UserError for a page that is past a limit.
    """
    if not (document.marked_html or document.declared or selectors):
        return Cutting()
    check_size(document.html)
    declared = [" ".join(unit.text.split()) for unit in document.declared]
    marked = marked_apart(document.html, document.marked_html, declared)
    return Cutting(marked, selected_apart(document.html, selectors))


def prepare(document: Document, cutting: Cutting) -> PreparedPage:
    """Cut a document into units, and find its language, its markup and whether it is a wall.

    Raises UserError for a page that is past a limit.
    """
    cut_short = check_size(document.html)
    tree = parse(document.html)
    found = cut(tree, cutting.apart)
    texts = [unit.text for unit in found]
    kinds = "".join(KIND_CODES[unit.kind] for unit in found)
    language, declared = language_of(tree, texts)
    cutting = replace(cutting, wall=wall_of(tree, found))
    markup = markup_of(found).packed()
    del tree, found  # They take several times the page's size, and so does what follows.
    text = PageText(texts, kinds)
    page = NewPage(
        hash=document.hash,
        size=len(document.html.encode()),
        language=language,
        language_declared=declared,
        cut_short=cut_short,
        kinds=kinds,
        unit_sizes=pack_sizes(text.sizes),
        html=document.html,
        cutting=cutting.packed(),
        markup=markup,
    )
    return PreparedPage(page, text)


def documents(store: Store, suite_id: int) -> Iterator[Document]:
    """Yield the suite's pages as documents, in order."""
    for entry in suite_entries(store, suite_id):
        with store.read() as db:
            document = document_of(db, entry)
        yield document


def document_of(db: Connection, entry: Entry) -> Document:
    """Return an entry as a document, with its labels in the form that a labels file has."""
    texts = unit_texts(db, entry.page_id)
    reference = reference_of(db, entry.reference_id) or Reference(None)
    clicks = entry.clicked or NOT_CLICKED * len(texts)
    declared = tuple(
        DeclaredUnit(text, LABELS[given], KINDS[kind], _CHOICE_WORDS.get(click))
        for text, given, click, kind in zip(texts, entry.given, clicks, entry.kinds, strict=True)
    )
    return Document(
        name=entry.name,
        html=html_of(db, entry.page_id),
        declared=declared if is_labelled(entry.given) or entry.clicked else (),
        reference=reference.text,
        wanted=reference.wanted,
        unwanted=reference.unwanted,
        fields={name: value for name, value in (entry.fields or {}).items() if value is not None},
        url=entry.url,
        page_type=entry.page_type,
        family=entry.family,
        shape=entry.shape,
        note=entry.note,
        corpus=cast(Any, entry.corpus),
    )
