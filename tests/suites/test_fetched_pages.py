"""What is kept of addresses. The sites here are on loopback, and are named by number."""

import threading

import pytest
from sqlalchemy import select, update

from sixway.errors import UserError
from sixway.progress import Stopped
from sixway.store.schema_fetches import fetches
from sixway.store.suites import create_suite, delete_suite, list_suites, remove_pages, suite_entries
from sixway.suites.addresses import add_addresses
from sixway.suites.gathering import Sources, gather
from tests.samples import numbered
from tests.sites import Reply, Site, sitemap, story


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
