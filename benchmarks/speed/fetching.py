"""Fetching, against the time that politeness alone takes. The sites are our own, on loopback."""

import time
from contextlib import ExitStack
from functools import partial

from benchmarks.speed.measuring import Bench, report
from sixway.inputs import Document, limits, read_paths
from sixway.store import Store
from sixway.suites.gathering import gather
from sixway.suites.sources import Sources
from tests.web_sites import Site, robots

_PAGES_EACH, _LATENCY = 20, 0.15


def addresses(bench: Bench) -> None:
    """Time the fetching of many pages from one host, and from several."""
    pages = [p.html for p in read_paths([bench.corpora / "zyte"]) if isinstance(p, Document)]
    for hosts in (1, len(pages) // _PAGES_EACH):
        with ExitStack() as stack:
            sites = [stack.enter_context(Site()) for _ in range(hosts)]
            for site in sites:  # Loopback has no gap of its own, so they ask for the usual one.
                rules = robots("User-agent: *", f"Crawl-delay: {limits.HOST_GAP_SECONDS}")
                site["/robots.txt"] = partial(_late, rules)
            urls = [
                sites[number % hosts].add(f"/{number}", partial(_late, html))
                for number, html in enumerate(pages[: hosts * _PAGES_EACH])
            ]
            store = Store(str(bench.scratch / f"{hosts}.db"))
            first, again = _timed(store, urls), _timed(store, urls)
            repeated = sum(len(site.asked) for site in sites) - len(urls) - hosts
        polite = _PAGES_EACH * limits.HOST_GAP_SECONDS + _LATENCY
        what, ratio = f"Fetch and store {len(urls)} pages, {_PAGES_EACH} a host", first / polite
        report(what, f"{first:.1f} s", f"{polite:.1f} s of politeness", f"{ratio:.2f}×")
        report("The same again", f"{again:.1f} s", f"{first:.1f} s", f"{repeated} requests")


def _late(reply: object, headers: object) -> object:
    time.sleep(_LATENCY)
    return reply


def _timed(store: Store, urls: list[str]) -> float:
    started = time.perf_counter()
    gather(store, Sources(urls=urls))
    return time.perf_counter() - started
