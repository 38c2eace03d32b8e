"""Ask for the title, author and date of pages whose texts were extracted without them.

A function or a command is never asked: it may have changed since it gave the text.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from sixway.extractors import Contender
from sixway.runs.feed import Feed, Order, is_function_or_command
from sixway.runs.recorder import pages_of
from sixway.runs.results.contenders import contenders_of
from sixway.runtimes import NOT_MEASURED, Executor, Extracted, Unavailable, WithAddOns
from sixway.scoring.fields import Fields
from sixway.store import Store
from sixway.store.extractions import save_fields, without_fields
from sixway.store.pages import html_bytes
from sixway.store.results import RunPage
from sixway.store.runs import Run


def unread(store: Store, run: Run, pages: Sequence[RunPage]) -> dict[int, dict[int, Contender]]:
    """By each page's position and an extraction's id, who has yet to be asked."""
    with store.read() as db:
        able = {c.slot: c.contender for c in contenders_of(db, run.id) if not c.problem}
    asked = {
        slot: who
        for slot, who in able.items()
        if who and who.extractor.fields and not is_function_or_command(who)
    }
    found: dict[int, dict[int, Contender]] = {}
    for position, slot, number in without_fields(store, run.id, [p.position for p in pages]):
        if slot in asked:
            found.setdefault(position, {})[number] = asked[slot]
    return found


def read_fields(
    store: Store,
    run: Run,
    pages: Sequence[RunPage],
    executor: Executor,
    check: Callable[[], object],
) -> None:
    """A call that fails has no fields. A contender that cannot run now is left for another time."""
    read: dict[int, Fields] = {}

    def receive(number: int, answer: Extracted | Unavailable) -> None:
        if isinstance(answer, Extracted) and answer.status != NOT_MEASURED:
            read[number] = answer.fields or {}

    def orders(waiting: Mapping[int, dict[int, Contender]]) -> Iterator[Order]:
        for page in filter(lambda page: page.position in waiting, pages):
            with store.read() as db:
                html = html_bytes(db, page.page_id)
            yield Order(html, page.language, waiting[page.position], receive, page.url, True)

    def save() -> None:
        save_fields(store, read)
        read.clear()
        check()

    if waiting := unread(store, run, pages):
        Feed(WithAddOns(executor, lambda *_: check()), run.options.limits, save).fill(
            orders(waiting)
        )


def read_wanted_fields(
    store: Store, run: Run, executor: Executor, check: Callable[[], object]
) -> None:
    for chunk in pages_of(store, run.id):
        if pages := [page for page in chunk if page.fields]:
            read_fields(store, run, pages, executor, check)
