import random
from collections import Counter

import pytest

from sixway.inputs import Document, Notice, sample, site_of


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://user@News.BBC.co.uk:8080/a?b", "bbc.co.uk"),
        ("www.example.com/a", "example.com"),
        ("http://wiki.corp.internal/", "corp.internal"),
        ("http://localhost:8000/", "localhost"),
        ("http://192.0.2.1/a", "192.0.2.1"),
        ("https://ann.blogspot.com/2020/a.html", "ann.blogspot.com"),
        ("https://www.bob.github.io/", "bob.github.io"),
        ("https://ann.wordpress.com/", "ann.wordpress.com"),
        ("https://ann.substack.com/p/a", "ann.substack.com"),
        ("https://medium.com/@ann/a", "medium.com"),
        ("https://www.medium.com/@ann/a", "medium.com"),
        ("https://github.com/ann", "github.com"),
        ("//cdn.example.org/a", "example.org"),
        (" https://example.org./a", "example.org"),
        ("/news/a.html", None),
        ("../a.html", None),
        ("file:///a.html", None),
        ("", None),
        (None, None),
    ],
)
def test_site_of(url, site):
    assert site_of(url) == site


def pages(site, count):
    return [Document("a", f"<p>{site} {n}", url=f"https://{n}.{site}.com/") for n in range(count)]


CRAWL = pages("big", 300) + pages("middle", 20) + pages("small", 2)


def test_no_site_dominates():
    sites = Counter(site_of(page.url) for page in sample(lambda: iter(CRAWL), 12, 0))
    assert sites == {"big.com": 5, "middle.com": 5, "small.com": 2}


def test_the_seed_decides_the_sample_and_the_order_of_pages_does_not():
    shuffled = random.Random(0).sample(CRAWL, len(CRAWL))
    assert set(sample(lambda: CRAWL, 12, 1)) == set(sample(lambda: shuffled, 12, 1))
    assert set(sample(lambda: CRAWL, 12, 1)) != set(sample(lambda: CRAWL, 12, 2))


def test_repeats_count_once_and_notices_pass_through_once():
    notice, distinct = Notice("b", "Bad"), [Document("a", f"<p>{n}") for n in range(5)]
    assert list(sample(lambda: [notice, *distinct * 3], 9, 0)) == [notice, *distinct]
    assert len({page.hash for page in sample(lambda: distinct * 3, 2, 0)}) == 2
