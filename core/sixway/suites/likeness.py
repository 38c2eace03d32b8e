"""Whether two stored pages are versions of one page. In doubt, they are not."""

from collections.abc import Sequence
from functools import cached_property

from sixway.content.units import parse
from sixway.store import Store
from sixway.store.entries import Entry
from sixway.store.pages import html_of, unit_texts
from sixway.vocabulary import ARTICLE, KIND_CODES

_MOSTLY, _SOME = 0.6, 0.3
_PROSE_CHARS = 80
_ARTICLE_BLOCKS = 3
_BODY = {KIND_CODES[k] for k in ("paragraph", "heading", "list item", "table", "code", "quote")}


class Version:
    """What tells a page from the others of its site, which share its menus and its small print."""

    def __init__(self, store: Store, entry: Entry) -> None:
        self.store, self.entry = store, entry

    def likeness(self, later: "Version") -> float:
        """The share of their own text that is the same, or 0 if they are different pages."""
        was, now = self.entry, later.entry
        if was.page_id == now.page_id:
            return 1
        if was.url and now.url:
            return float(was.url == now.url)
        old, new = self._text, later._text
        shared = min(_share(old.body, new.body), _share(new.body, old.body))
        if not old.body or shared < _MOSTLY:
            return 0
        # A few clicks say little about where the article is.
        if len(old.article) >= _ARTICLE_BLOCKS and _share(old.article, new.all) < _SOME:
            return 0
        (title, address), (new_title, new_address) = self._head, later._head
        if address and new_address and address != new_address:
            return 0
        retitled = (title, old.titles) != (new_title, new.titles)
        return 0 if retitled and old.untitled != new.untitled else shared

    @cached_property
    def _text(self) -> "_Text":
        with self.store.read() as db:
            return _Text(unit_texts(db, self.entry.page_id), self.entry)

    @cached_property
    def _head(self) -> tuple[str, str | None]:
        with self.store.read() as db:
            tree = parse(html_of(db, self.entry.page_id))
        title, link = tree.css_first("title"), tree.css_first('link[rel="canonical"]')
        return title.text() if title else "", link.attributes.get("href") if link else None


class _Text:
    """Hashes stand for the texts, since a whole suite may be compared at once."""

    def __init__(self, texts: Sequence[str], entry: Entry) -> None:
        units = list(zip(texts, entry.kinds, entry.labels, strict=True))
        body = [text for text, kind, _ in units if kind in _BODY] or texts
        self.all = _sizes(texts)
        self.body = _sizes([text for text in body if len(text) >= _PROSE_CHARS] or body)
        self.article = _sizes([text for text, _, label in units if label == ARTICLE])
        self.titles = [text for text, kind, _ in units if kind == KIND_CODES["title"]]
        self.untitled = hash(tuple(body))


def _sizes(texts: Sequence[str]) -> dict[int, int]:
    return {hash(text): len(text) for text in texts}


def _share(part: dict[int, int], whole: dict[int, int]) -> float:
    total = sum(part.values())
    return sum(part[text] for text in part.keys() & whole.keys()) / total if total else 1
