"""What is kept of addresses. The sites here are on loopback, and are named by number."""

import threading

import pytest
from sqlalchemy import select, update

from sixway.errors import UserError
from sixway.progress import Stopped
from sixway.store import digest
from sixway.store.entries import delete_entries
from sixway.store.schema import fetches, suites
from sixway.store.suites import create_suite, delete_suite, list_suites, remove_pages, suite_entries
from sixway.suites.addresses import add_addresses
from sixway.suites.gathering import gather
from sixway.suites.labels import set_kind_rules, set_labels, set_selectors
from sixway.suites.sources import Sources
from sixway.vocabulary import ARTICLE
from tests.sample_pages import numbered
from tests.web_sites import Reply, Site, robots, sitemap, story


@pytest.fixture
def site():
    with Site() as running:
        yield running


def kept(store):
    with store.read() as db:
        return db.execute(select(fetches)).all()


def test_a_rerun_asks_for_nothing_unless_it_is_told_to(store, site):
    urls = [*site.stories(2), *site.stories(1, "docs", marked=True), site.url("/late")]
    parts = [site.add("/pages.xml", sitemap(urls)), site.url("/gone.xml")]
    maps = [site.add("/index.xml", sitemap(parts, index=True))]
    suite, first = gather(store, Sources(sitemaps=maps))
    entries, connections = suite_entries(store, suite.id), site.connections
    site.add("/late")
    site["/news/story-0"] = story("changed")

    _, again = gather(store, Sources(sitemaps=maps))
    assert site.connections == connections and suite_entries(store, suite.id) == entries
    assert list(again.entry_ids) == list(first.entry_ids) and again.notices[:-1] == first.notices
    assert again.notices[-1].message.startswith("2 stored failures were reused")

    site.asked.clear()
    _, retried = gather(store, Sources(sitemaps=maps, retry_failed=True))
    assert site.asked == ["/robots.txt", "/gone.xml", "/late"] and len(retried.entry_ids) == 4
    assert [notice.name for notice in retried.notices] == [parts[1]]

    site.asked.clear()
    same, fresh = gather(store, Sources(sitemaps=maps, refresh=True))
    assert (same.id, len(site.asked), fresh.new_pages, len(fresh.entry_ids)) == (suite.id, 8, 1, 4)


def test_old_copies_are_pointed_out(store, site):
    gather(store, sources := Sources(urls=site.stories(1)))
    with store.write() as db:
        db.execute(update(fetches).values(fetched=1_600_000_000))
    assert "from as early as 2020-09-1" in gather(store, sources)[1].notices[0].message


def test_a_cancelled_fetch_goes_on_where_it_stopped(store, site):
    urls, stalled = site.stories(6), threading.Event()

    def reply(headers):
        if len(site.asked) == 5:
            stalled.set()
            site.closing.wait()
        return story(len(site.asked))

    def cancel(doing, share):
        if stalled.is_set():
            raise Stopped

    site.routes = dict.fromkeys(site.routes, reply)
    with pytest.raises(Stopped):
        gather(store, Sources(urls=urls), cancel)
    assert len(kept(store)) == 3
    _, added = gather(store, Sources(urls=urls))
    assert len(added.entry_ids) == 6 and not set(site.asked[1:4]) & set(site.asked[5:])


def test_pages_stream_in_and_end_in_the_seeded_order(store, site):
    def order(late):
        seen = threading.Event()

        def held(headers):
            return Reply(story("late"), 200 if seen.wait(20) else 404)

        urls = [each.add("/a", held if each is late else None) for each in (site, other)]
        suite, added = gather(store, Sources(urls=urls), on_page=lambda added: seen.set())
        names = {entry.id: entry.name for entry in suite_entries(store, suite.id)}
        delete_suite(store, suite.id)
        return [names[number] for number in added.entry_ids]

    with Site() as other:
        assert len(first := order(site)) == 2 and first == order(other)


def test_an_edited_list_fetches_only_what_is_new(store, site, tmp_path):
    urls, file = site.stories(3), tmp_path / "urls.txt"
    file.write_text("\n".join(urls[:2]))
    suite, _ = gather(store, Sources(url_files=[file]))
    file.write_text("\n".join(urls[1:]))
    gather(store, Sources(url_files=[file]))
    assert site.asked[3:] == ["/robots.txt", "/news/story-2"] and suite.name == "urls.txt"
    assert {entry.name for entry in suite_entries(store, suite.id)} == set(urls[1:])


def test_a_sample_of_addresses_and_other_pages_asks_once(store, site):
    sources = Sources(urls=site.stories(9), documents=numbered(9), sample=4, refresh=True)
    suite, _ = gather(store, sources)
    assert sorted(bool(entry.url) for entry in suite_entries(store, suite.id)) == [0, 0, 1, 1]
    assert len(site.asked) == 5


def test_what_is_kept_goes_with_its_page_and_its_suite(store, site):
    suite = create_suite(store, "Ours")
    sources = Sources(urls=[*site.stories(2), site.url("/gone")])
    added = add_addresses(store, suite.id, sources, lambda doing, share: None)
    assert [row.html for row in kept(store)] == [None] * 3  # A page is stored once.
    remove_pages(store, suite.id, list(added.entry_ids)[:1])
    assert len(kept(store)) == 2
    delete_suite(store, suite.id)
    assert not kept(store)


def test_with_no_page_nothing_is_kept(store, site):
    with pytest.raises(UserError, match=r"No page could be read.*404"):
        gather(store, Sources(urls=[site.url("/gone")]))
    assert not list_suites(store) and not kept(store)


def taken(store, **sources):
    """The suite, the entries to run by their names, and the notices' messages."""
    suite, added = gather(store, Sources(**sources))
    entries = {e.name: e for e in suite_entries(store, suite.id) if e.id in added.entry_ids}
    return suite, entries, [notice.message for notice in added.notices]


def label(store, entries):
    for entry in entries.values():
        set_labels(store, entry.id, {0: ARTICLE})


@pytest.mark.parametrize(
    ("failing", "reply", "cause"),
    [
        ("/news", Reply(status=500), "answered 500"),
        ("/news", Reply(status=404), "answered 404"),
        ("/news", Reply(""), "empty"),
        ("/news", b"", "broke off"),
        ("/pages.xml", Reply(status=500), "answered 500"),
        ("/pages.xml", Reply(story("Back soon")), "not a sitemap"),
        ("/pages.xml", sitemap([]), "lists nothing"),
        ("/pages.xml", Reply("<urlset><url><loc>/x</loc></url><url>"), "cut short"),
        ("/robots.txt", Reply(status=500), "robots.txt could not be read"),
        ("/", Reply(status=403), "answered 403"),
    ],
)
def test_what_cannot_be_refreshed_keeps_its_copy(store, site, failing, reply, cause):
    site["/robots.txt"] = robots(f"Sitemap: {site.add('/pages.xml', sitemap(site.stories(2)))}")
    suite, before, _ = taken(store, sitemaps=[site.root])
    working = dict(site.routes)
    site.routes |= {path: reply for path in working if path.startswith(failing)}
    for refresh in (True, False):
        site.asked.clear()
        _, entries, told = taken(store, sitemaps=[site.root], refresh=refresh)
        assert entries == before and suite_entries(store, suite.id) == [*before.values()]
        assert any("so the copy from" in each and cause in each for each in told)
        assert bool(site.asked) == refresh
    site.routes = working
    assert taken(store, sitemaps=[site.root], retry_failed=True)[1:] == (before, [])


def test_a_site_that_is_down_keeps_its_pages_and_labels(store):
    with Site() as site:
        urls = site.stories(2, marked=True)
        suite, entries, _ = taken(store, urls=urls)
    label(store, entries)
    before = suite_entries(store, suite.id)
    _, entries, told = taken(store, urls=urls, refresh=True)
    assert [*entries.values()] == before
    assert len(told) == 2 and all("Could not connect" in each for each in told)


def test_no_page_leaves_while_a_new_part_of_a_sitemap_fails(store, site):
    urls = site.stories(2)
    maps = [site.add("/map.xml", sitemap(urls))]
    suite, before, _ = taken(store, sitemaps=maps)
    site["/map.xml"] = sitemap([site.url("/part.xml")], index=True)
    with pytest.raises(UserError, match=r"part\.xml.*404"):
        taken(store, sitemaps=maps, refresh=True)
    assert suite_entries(store, suite.id) == [*before.values()]
    site["/part.xml"] = sitemap(urls[:1])
    assert [*taken(store, sitemaps=maps)[1]] == urls[:1]
    assert [entry.name for entry in suite_entries(store, suite.id)] == urls[:1]


def test_a_cancelled_refresh_loses_no_copy(store, site):
    urls = site.stories(2)
    _, before, _ = taken(store, urls=urls)
    site.routes = dict.fromkeys(site.routes, Reply(status=500))

    def cancel(doing, share):
        raise Stopped

    with pytest.raises(Stopped):
        gather(store, Sources(urls=urls, refresh=True), cancel)
    assert taken(store, urls=urls)[1] == before


def test_a_suite_that_stored_failures_left_empty_asks_again(store, site):
    suite, before, _ = taken(store, urls=(urls := site.stories(1)))
    with store.write() as db:
        db.execute(update(fetches).values(failure="It failed.", page_hash=None))
        delete_entries(db, [entry.id for entry in before.values()])
    again, entries, _ = taken(store, urls=urls)
    assert again.id == suite.id and [*entries] == urls


@pytest.mark.parametrize("edited", ["ab", "c", "cba", "abcde", "abd"])
def test_an_edited_list_keeps_its_suite_and_labels(store, site, edited):
    urls = {letter: site.add(f"/{letter}") for letter in "abcde"}
    first, second = ([urls[letter] for letter in each] for each in ("abc", edited))
    suite, entries, _ = taken(store, urls=first)
    label(store, entries)
    set_selectors(store, suite.id, {"article": "article"})
    set_kind_rules(store, suite.id, {"title": "unscored"})
    before = {entry.name: entry for entry in suite_entries(store, suite.id)}

    same, entries, _ = taken(store, urls=second)
    assert same.id == suite.id and entries.keys() == set(second)
    assert all(entries[url] == before[url] for url in second if url in before)
    assert all(entry.selected for entry in entries.values())
    assert {entry.name for entry in suite_entries(store, suite.id)} == {*first, *second}
    assert taken(store, urls=first)[1] == before
    assert all(site.asked.count(f"/{letter}") == 1 for letter in "abc" + edited)


def test_a_page_that_is_left_off_a_list_stays_in_the_suite_and_is_pointed_out(store, site):
    suite, _, _ = taken(store, urls=(urls := site.stories(3)))
    site["/news/story-0"] = story("changed")
    _, entries, told = taken(store, urls=urls[:2], refresh=True)
    assert len(entries) == 2 and len(suite_entries(store, suite.id)) == 3
    assert "1 other page" in told[0] and urls[2] in told[0]


def test_another_list_leaves_a_suite_alone(store, site, tmp_path):
    urls, file = site.stories(5), tmp_path / "urls.txt"
    file.write_text("\n".join(urls[:3]))
    followed, _, _ = taken(store, url_files=[file])
    typed, entries, _ = taken(store, urls=urls[:3])
    label(store, entries)
    before = [suite_entries(store, suite.id) for suite in (followed, typed)]
    site["/news/story-2"] = story("changed")
    other, _, told = taken(store, urls=urls[2:], refresh=True)
    assert len({followed.id, typed.id, other.id}) == 3
    assert [suite_entries(store, suite.id) for suite in (followed, typed)] == before
    assert len(told) == 1 and typed.name in told[0] and "1 of these" in told[0]


def test_a_list_that_an_earlier_sixway_stored_can_be_edited(store, site):
    urls = site.stories(4)
    suite, _, _ = taken(store, urls=urls[:3])
    origin = "addresses:" + digest([sorted(urls[:3]), []], [[], []], None, False, [])
    with store.write() as db:
        db.execute(update(suites).values(origin=origin))
    for edited in (urls[1:], urls[:3], urls[:2]):
        assert taken(store, urls=edited)[0].id == suite.id
