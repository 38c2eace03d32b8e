"""What a timing is asked to do: which calls, on which pages, and how often."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from sixway.errors import UserError
from sixway.extractors import Contender, own_version
from sixway.inputs.sampling import at_random
from sixway.progress import Progress, unwatched
from sixway.runtimes import Limits, WithAddOns, shared_pool
from sixway.store import Store
from sixway.store.costs import (
    DOCUMENTED,
    WORKERS_ROUTE,
    TimedContender,
    html_to_time,
    pages_to_time,
)
from sixway.suites.fixtures import BOILERPLATE, PageDraft, around, box, line, links

MAX_PAGES = 2000
MAX_REPEATS = 30

_MADE_PAGES = 40
"""So many pages are made to warm up on: Node takes some forty calls to compile the hot code."""
_SPARE_PAGES = 10
"""So many of the suite's pages, from outside the sample, end the warm-up."""
_MENU = "Home | All the news | What is on | Sport and leisure | About us | Contact"


@dataclass(frozen=True)
class TimingPlan:
    """How many pages a timing takes, how often, and within what limits."""

    pages: int = 50
    """A bigger suite is sampled."""
    repeats: int = 5
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    patience: float = 20.0
    """How many seconds in all to wait for other programs to leave the processor."""

    def __post_init__(self) -> None:
        for name, value, most in (
            ("pages", self.pages, MAX_PAGES),
            ("repeats", self.repeats, MAX_REPEATS),
        ):
            if not 1 <= value <= most:
                raise UserError(f"A timing takes from 1 to {most:,} {name}, not {value:,}.")
        if not 0 <= self.seed < 2**31:
            raise UserError(f"A seed is a whole number from 0 to {2**31 - 1:,}.")


@dataclass(frozen=True)
class TimedPage:
    """A page to call an extractor on. Its HTML is read only when its turn comes."""

    read: Callable[[], bytes]
    language: str = "en"
    size: int = 0
    page_id: int = 0
    """0 for a page that is made to warm up on."""
    url: str | None = None


@dataclass(frozen=True)
class TimedPages:
    """The pages of a timing: those that count, and those that start and warm up a process.

    Libraries cache text that they have seen, so no timed page is among the others.
    """

    suite_pages: int
    timed: list[TimedPage]
    first: TimedPage
    languages: list[TimedPage]
    """Small pages that make a library load stop words, dictionaries or a language detector."""
    warm_up: list[TimedPage]
    not_measured: int = 0
    """Drawn pages that nobody is timed on, since an add-on for their language cannot be had."""


def subjects_for(contenders: Sequence[Contender]) -> list[TimedContender]:
    """Return the calls to time: each contender's documented one, and any faster one of runs."""
    subjects = []
    for contender in dict.fromkeys(contenders):
        subjects.append(TimedContender(contender))
        if contender.extractor.two_routes(contender.params):
            subjects.append(TimedContender(contender, WORKERS_ROUTE))
    return subjects


def label_of(contender: Contender, route: str = DOCUMENTED) -> str:
    """Return the extractor's title, with whatever sets this contender apart from the usual one."""
    extractor = contender.extractor
    usual = Contender(contender.name, own_version(extractor)).with_params({})
    label = extractor.title
    if contender.is_own or contender.version != usual.version:
        label += f" {contender.version}"
    changed = [f"{k}={v}" for k, v in contender.settings if (k, v) not in usual.settings]
    if changed:
        label += f" ({', '.join(changed)})"
    if route != DOCUMENTED:
        label += " via DOMParser"
    return label


def select_pages(
    store: Store,
    suite_id: int,
    plan: TimingPlan,
    contenders: Sequence[Contender] = (),
    progress: Progress = unwatched,
) -> TimedPages:
    """Choose the pages to time and those to warm up on.

    The timed pages are a plain random sample, so that their mean stands for the suite's.
    """
    pages = pages_to_time(store, suite_id)
    if not pages:
        raise UserError("That suite has no pages to time.")
    drawn = at_random(pages, plan.pages + _SPARE_PAGES, plan.seed)
    languages_drawn = [page.language for page in drawn[: plan.pages]]
    lacking = WithAddOns(shared_pool(), progress).lacking(contenders, languages_drawn)
    count = sum(language not in lacking for language in languages_drawn)
    if not count:
        raise UserError(f"None of these pages can be timed. {lacking[languages_drawn[0]]}")
    drawn = [page for page in drawn if page.language not in lacking]
    chosen = [
        TimedPage(partial(html_to_time, store, p.id), p.language, p.size, p.id, p.url)
        for p in drawn
    ]
    timed, spare = chosen[:count], chosen[count:]
    first, *made = (
        TimedPage(partial(_made_page, n), url=timed[0].url) for n in range(_MADE_PAGES + 1)
    )
    kinds = sorted({(page.language, page.language_declared) for page in drawn[:count]})
    languages = [
        TimedPage(partial(_made_page, -1, declared), code, url=timed[0].url)
        for code, declared in kinds
    ]
    not_measured = len(languages_drawn) - count
    return TimedPages(len(pages), timed, first, languages, made + spare, not_measured)


@cache
def _made_page(number: int, declared: bool = True) -> bytes:
    """Build a small page to warm up on, which says its language if that is `declared`.

    One in ten has no article, which sets off a library's fallbacks and whatever those load.
    """
    page = PageDraft(f"warm-up-{number}")
    if number % 10 == 5:
        content = box('div class="notice"', *page.paragraphs(60))
    else:
        article = box('article class="post-body"', page.title(), *page.paragraphs(320, 90, 410))
        link = around('a href="/story"')
        stories = [
            line("li", page.unit(length, BOILERPLATE, "promo", voice="headline", dress=link))
            for length in (46, 49)
        ]
        content = box("main", article, box('aside class="related-links"', box("ul", *stories)))
    brand = line('div class="brand"', page.unit("The Gazette of the Valley", BOILERPLATE, "header"))
    menu = box('nav class="nav-menu"', page.unit(_MENU, BOILERPLATE, "nav", dress=links))
    small_print = line("p", page.unit(110, BOILERPLATE, "footer", voice="footer"))
    header = box('header class="site-header"', brand, menu)
    footer = box('footer class="site-footer"', small_print)
    root = 'html lang="en"' if declared else "html"
    return page.finish(header, content, footer, family="Warm-up", note="", root=root).html.encode()
