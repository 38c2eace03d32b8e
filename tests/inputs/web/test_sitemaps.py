import gzip
from collections import Counter
from itertools import islice

import pytest

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.sampling import spread
from sixway.inputs.web.answers import read_sitemap
from tests.web_sites import Reply, redirect, robots, sitemap

URLS = ["https://a.test/1?x=1&y=2", "https://a.test/é"]
XML = sitemap(URLS).body
IMAGE = '</loc><i:image xmlns:i="urn:image"><i:loc>https://a.test/i</i:loc></i:image>'


@pytest.mark.parametrize(
    "body",
    [
        XML.encode(),
        gzip.compress(XML.encode()),
        f"\ufeff\n {XML}".encode(),
        XML.replace("UTF-8", "UTF-16").encode("utf-16"),
        XML.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        XML.replace("&amp;", "&").encode(),
        XML.replace("&amp;", "&")
        .replace("<loc>", "<loc>\n<![CDATA[")
        .replace("</loc", "]]></loc")
        .encode(),
        XML.replace("</loc>", "</loc><title>a&nbsp;b</title>").encode(),
        XML.replace("</loc>", IMAGE).encode(),
        sitemap([*URLS, URLS[0], "https://a.test/report.PDF"]).body.encode(),
        "\r\n".join(["", *URLS, ""]).encode("utf-8-sig"),
    ],
)
def test_sitemaps_as_they_are_served(body):
    listing = read_sitemap(body)
    assert (listing.pages, listing.sitemaps, listing.warnings) == (URLS, [], [])


def test_a_cut_sitemap_gives_its_whole_entries_and_says_so():
    listing = read_sitemap(XML.encode()[:-25])
    assert listing.pages == URLS[:1] and "cut short" in listing.warnings[0]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"<!doctype html><p>Not found", "HTML page"),
        (b"<rss><channel/></rss>", "not a sitemap"),
        (b"", "not a sitemap"),
        (b'<!DOCTYPE u [<!ENTITY a "b">]><urlset><url><loc>&a;</loc></url></urlset>', "entities"),
    ],
)
def test_what_is_no_sitemap_is_refused(body, cause):
    with pytest.raises(UserError, match=cause):
        read_sitemap(body)


def test_a_sitemap_unpacks_only_to_its_limit(monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_BYTES", limits.MB)
    with pytest.raises(UserError, match="over the limit"):
        read_sitemap(gzip.compress(b" " * 9 * limits.MB))


def test_a_document_type_is_not_fetched(fetch, site):
    body = sitemap([site.add("/a")]).body.replace("\n", f'<!DOCTYPE u SYSTEM "{site.root}/d">')
    assert fetch(sitemaps=[site.add("/map", body)]).names == [site.url("/a")]
    assert "/d" not in site.asked


def test_sites_and_then_sections_take_turns():
    sizes = {"en/news": 900, "en/docs": 50, "en/blog": 3}
    urls = [f"https://a.test/{part}/{n}-x/" for part, size in sizes.items() for n in range(size)]
    first = [*islice(spread(urls, 0), 23)]
    assert Counter(url.split("/")[4] for url in first) == {"news": 10, "docs": 10, "blog": 3}
    assert first == [*islice(spread(reversed(urls), 0), 23)] != [*islice(spread(urls, 1), 23)]
    assert "https://b.test/" in islice(spread([*urls, "https://b.test/"], 0), 2)
    assert sorted(spread(urls, 0)) == sorted(urls)


def test_years_and_folders_of_one_page_are_not_sections():
    urls = [f"https://a.test/{year}/{slug}" for year in range(1990, 2026) for slug in "ab"]
    urls += [f"https://a.test/{slug}/amp" for slug in "abcdefghijklmnop"]
    urls += [f"https://a.test/docs/{slug}" for slug in "abcdefgh"]
    assert sum("/docs/" in url for url in islice(spread(urls, 0), 12)) == 4


def test_an_index_is_followed_and_a_broken_part_is_named(fetch, site):
    news, docs = site.stories(2), site.stories(2, "docs")
    packed = Reply(gzip.compress(sitemap(news).body.encode()), type="application/gzip")
    inner = sitemap([site.add("/docs.txt", robots(*docs)), site.url("/index.xml")], index=True)
    parts = [site.add("/news.xml.gz", packed), site.add("/inner.xml", inner), site.url("/gone.xml")]
    site.add("/index.xml", sitemap(parts, index=True))
    got = fetch(sitemaps=[site.add("/sitemap.xml", redirect("/index.xml"))])
    assert sorted(got.names) == sorted(news + docs) and not got.warnings
    assert list(got.refused) == [site.url("/gone.xml")]


def test_a_large_sitemap_is_sampled_and_says_so(fetch, site, monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_SAMPLE", 6)
    maps = [site.add("/map.xml", sitemap(site.stories(300) + site.stories(9, "docs")))]
    got = fetch(sitemaps=maps)
    assert Counter(name.split("/")[3] for name in got.names) == {"news": 3, "docs": 3}
    assert len(site.asked) == 8 and "309 pages. The sample has 6" in got.warnings[0]
    assert fetch(sitemaps=maps, sample=9).names[:6] == got.names
    assert fetch(sitemaps=maps, seed=1).names != got.names


def test_only_as_much_of_a_large_index_is_read_as_is_needed(fetch, site):
    parts = [site.add(f"/posts-{n}.xml", sitemap([url])) for n, url in enumerate(site.stories(90))]
    parts.append(site.add("/docs.xml", sitemap(site.stories(2, "docs"))))
    maps = [site.add("/index.xml", sitemap(parts, index=True))]
    got = fetch(sitemaps=maps, sample=4)
    assert sum(path.endswith(".xml") for path in site.asked) == limits.SITEMAPS_READ
    assert sum("/docs/" in name for name in got.names) == 2 and "19 of its 91" in got.warnings[0]
    assert len(fetch(sitemaps=maps, sample=50).names) == 50


def test_a_site_stands_for_its_sitemaps(fetch, site, new_site):
    plain = new_site()
    site["/robots.txt"] = robots(f"Sitemap: {site.add('/odd.xml', sitemap([site.add('/a')]))}")
    plain["/sitemap.xml"] = sitemap([plain.add("/a")])
    assert set(fetch(sitemaps=[site.root, plain.root]).names) == {site.url("/a"), plain.url("/a")}


def test_an_empty_sitemap_says_so(fetch, site):
    site["/sitemap.xml"] = sitemap([])
    with pytest.raises(UserError, match="lists no pages"):
        fetch(sitemaps=[site.root])


def test_files_that_are_no_pages_are_named_and_take_no_place_in_the_sample(fetch, site):
    files = [site.url("/report.pdf?token=s3cret"), site.url("/crane.JPG")]
    maps = [site.add("/map.xml", sitemap([*files, *site.stories(2)]))]
    for _ in range(2):  # The second time, the sitemap comes from the store.
        got = fetch(sitemaps=maps, sample=2)
        (warning,) = got.warnings
        assert len(got.names) == 2 and "2 files" in warning and files[1] in warning
        assert "/report.pdf?token=hidden" in warning and len(site.asked) == 4


def test_a_sitemap_of_files_alone_says_what_it_has(fetch, site):
    with pytest.raises(UserError, match=r"1 file.*report\.pdf"):
        fetch(sitemaps=[site.add("/map.xml", sitemap([site.url("/report.pdf")]))])
