"""The clickable list of a page's blocks. Each edit is saved as it arrives."""

from functools import lru_cache
from typing import Any

from pages.widgets.outbox import courier, wants_page_after
from sixway.content.containers import containers
from sixway.store import Store
from sixway.store.entries import Entry, click_times
from sixway.store.pages import cutting_of, html_of, unit_texts
from sixway.store.suites import Suite
from sixway.suites.composition import compose
from sixway.vocabulary import KINDS, NOT_CLICKED

_SHOWN_CHARS = 500


def show_labeller(store: Store, suite: Suite, entry: Entry, suggested: str | None) -> bool:
    """True just after the reader asks for the next page."""
    texts, groups = _outline(store, entry.page_id)
    kinds = [KINDS[code] for code in entry.kinds]
    with store.read() as db:
        last_click = max(click_times(db, entry.id).values(), default=0)
    data = {
        "entry": entry.id,
        "page": entry.page_hash,
        "units": list(zip(texts, kinds, strict=True)),
        "containers": groups,
        "clicked": entry.clicked or NOT_CLICKED * len(texts),
        "lastClick": last_click,
        "unclicked": compose(entry, suite.kind_rules, with_clicks=False),
        "ruled": [suite.kind_rules.get(kind) == "unscored" for kind in kinds],
        "suggested": suggested,
    }
    courier("labeller", data)
    return wants_page_after(entry.id)


@lru_cache(maxsize=32)
def _outline(store: Store, page_id: int) -> tuple[list[str], list[tuple[Any, ...]]]:
    with store.read() as db:
        html, texts = html_of(db, page_id), unit_texts(db, page_id)
        apart = cutting_of(db, page_id).apart
    short = [text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…" for text in texts]
    return short, [
        (found.name, found.first, found.last) for found in containers(html, texts, apart)
    ]
