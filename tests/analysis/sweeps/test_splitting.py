from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.analysis.sweeps.tuning import split
from sixway.errors import UserError
from sixway.inputs.sites import site_of


def pages_at(urls):
    return [
        SimpleNamespace(page_id=n, hash=str(n), name=f"{n}.html", url=url)
        for n, url in enumerate(urls)
    ]


def sites(pages):
    return {site_of(page.url) for page in pages}


@given(st.lists(st.integers(0, 12), min_size=10, max_size=60), st.integers(0, 5))
def test_every_page_is_on_one_side_and_so_is_every_site(numbers, seed):
    pages = pages_at(f"https://host{n}.site{site}.co.uk/" for n, site in enumerate(numbers))
    halves = split(pages, seed)
    assert sorted(p.page_id for p in halves.search + halves.held_out) == list(range(len(pages)))
    assert halves.by_site == sites(halves.search).isdisjoint(sites(halves.held_out))


def test_any_first_part_of_the_search_pages_is_spread_over_sites():
    halves = split(pages_at(f"https://site{n % 8}.com/{n}" for n in range(80)))
    assert (halves.by_site, len(halves.search), len(sites(halves.search[:4]))) == (True, 40, 4)


@pytest.mark.parametrize("url", [None, "https://example.com/"])
def test_without_sites_pages_are_split_one_by_one(url):
    halves = split(pages_at([url] * 12))
    assert (halves.by_site, len(halves.search), len(halves.held_out)) == (False, 6, 6)


def test_the_same_content_is_never_on_both_sides():
    pages = pages_at(f"https://site{n}.com/" for n in range(24))
    for page in pages:
        page.page_id //= 2
        page.hash = str(page.page_id)
    halves = split(pages)
    assert {p.page_id for p in halves.search}.isdisjoint(p.page_id for p in halves.held_out)


def test_too_few_pages_are_refused():
    with pytest.raises(UserError, match=r"Too few pages.*9 pages"):
        split(pages_at([None] * 9))
