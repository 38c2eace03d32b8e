"""Everything that is worked out about a page before it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sixway.content.cutting import Cutting
from sixway.content.depth import check_size
from sixway.content.language import language_of
from sixway.content.markup import markup_of
from sixway.content.selectors import marked_apart, selected_apart
from sixway.content.shell import is_shell
from sixway.content.units import cut, parse
from sixway.inputs import Document
from sixway.scoring.outcomes import PageText
from sixway.store.pages import NewPage, pack_sizes
from sixway.vocabulary import KIND_CODES


@dataclass(frozen=True)
class PreparedPage:
    page: NewPage
    text: PageText


def cutting_for(document: Document, selectors: Mapping[str, str]) -> Cutting:
    """Raises UserError for a page that is past a limit."""
    if not (document.marked_html or document.declared or selectors):
        return Cutting()
    check_size(document.html)
    declared = [" ".join(unit.text.split()) for unit in document.declared]
    marked = marked_apart(document.html, document.marked_html, declared)
    return Cutting(marked, selected_apart(document.html, selectors))


def prepare(document: Document, cutting: Cutting) -> PreparedPage:
    """Raises UserError for a page that is past a limit."""
    cut_short = check_size(document.html)
    tree = parse(document.html)
    found = cut(tree, cutting.apart)
    texts, kinds = [unit.text for unit in found], "".join(KIND_CODES[unit.kind] for unit in found)
    language, declared = language_of(tree, texts)
    cutting = replace(cutting, shell=is_shell(tree, found))
    markup = markup_of(found).packed()
    del tree, found  # They take several times the page's size, and so does what follows.
    text = PageText(texts)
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
