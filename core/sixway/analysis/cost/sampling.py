"""Which pages a timing uses: those that it times, and others to warm up on."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from sqlalchemy import select

from sixway.analysis.cost.records import Plan
from sixway.errors import UserError
from sixway.store import Store
from sixway.store.pages import html_bytes
from sixway.store.schema import entries, pages

# Node takes some forty calls to compile the hot code.
_MADE_PAGES, _SPARE_PAGES = 40, 10


@dataclass(frozen=True)
class TimedPage:
    read: Callable[[], bytes]
    language: str = "en"
    size: int = 0
    page_id: int | None = None


@dataclass(frozen=True)
class Selection:
    """Libraries cache text that they have seen, so no timed page is among the others."""

    suite_pages: int
    timed: list[TimedPage]
    first: TimedPage
    languages: list[TimedPage]
    """Small pages that make a library load stop words, dictionaries or a language detector."""
    warm_up: list[TimedPage]


def select_pages(store: Store, suite_id: int, plan: Plan) -> Selection:
    """A plain random sample, so that its mean stands for the suite's."""
    in_suite = pages.c.id.in_(select(entries.c.page_id).where(entries.c.suite_id == suite_id))
    query = select(pages.c.id, pages.c.language, pages.c.language_declared, pages.c.size).where(
        in_suite
    )
    with store.read() as db:
        rows = db.execute(query.order_by(pages.c.hash)).all()
    if not rows:
        raise UserError("That suite has no pages to time.")
    drawn = random.Random(plan.seed).sample(rows, min(len(rows), plan.pages + _SPARE_PAGES))
    chosen = [_stored(store, row) for row in drawn]
    timed, spare = chosen[: plan.pages], chosen[plan.pages :]
    first, *made = (TimedPage(partial(_made_page, n)) for n in range(_MADE_PAGES + 1))
    kinds = sorted({(row.language, row.language_declared) for row in drawn[: plan.pages]})
    languages = [TimedPage(partial(_made_page, -1, declared), code) for code, declared in kinds]
    return Selection(len(rows), timed, first, languages, made + spare)


def _stored(store: Store, row: Any) -> TimedPage:
    def read() -> bytes:
        with store.read() as db:
            if db.scalar(select(pages.c.id).where(pages.c.id == row.id)) is None:
                raise UserError("A page was deleted while it was being timed.")
            return html_bytes(db, row.id)

    return TimedPage(read, row.language, row.size, row.id)


@cache
def _made_page(number: int, declared: bool = True) -> bytes:
    """Some have no article, which sets off a library's fallbacks and whatever those load."""
    from sixway.suites.fixtures.draft import Draft
    from sixway.suites.fixtures.furniture import site, story_links
    from sixway.suites.fixtures.markup import box

    page = Draft(f"warm-up-{number}")
    if number % 10 == 5:
        content = box('div class="notice"', *page.paragraphs(60))
    else:
        article = box('article class="post-body"', page.title(), *page.paragraphs(320, 90, 410))
        content = box("main", article, box('aside class="related-links"', story_links(page, 2)))
    root = 'html lang="en"' if declared else "html"
    return page.finish(*site(page, content), family="Warm-up", note="", root=root).html.encode()
