import socket

import pytest

from sixway.errors import UserError
from sixway.inputs.web import address
from sixway.inputs.web.address import Scope, scope_of
from tests.web_sites import redirect, robots, sitemap

SCOPES = {
    Scope.PUBLIC: "8.8.8.8 172.32.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808",
    Scope.LOOPBACK: "127.0.0.1 127.9.9.9 ::1 0.0.0.0 :: ::ffff:127.0.0.1 64:ff9b::7f00:1",
    Scope.PRIVATE: "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 0.1.2.3 192.0.0.8 198.18.0.1 "
    "240.0.0.1 255.255.255.255 fc00::1 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:a00:1 "
    "64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1 2606:4700::5efe:a00:1",
    Scope.BARRED: "169.254.169.254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe fe80::1%eth0 "
    "224.0.0.1 ff02::1 168.63.129.16 100.100.100.200 fd00:ec2::254 nonsense",
}


@pytest.mark.parametrize("scope", SCOPES)
def test_an_address_is_classified_without_connecting(scope):
    assert {ip: scope_of(ip) for ip in SCOPES[scope].split()} == dict.fromkeys(
        SCOPES[scope].split(), scope
    )


def test_a_hosted_server_never_connects_to_a_private_address(fetch, site, public, names):
    names |= {"inside.test": ["127.0.0.1"], "mapped.test": ["::ffff:127.0.0.1"]}
    inner = [site.add("/a"), *(f"http://{n}.test:{site.port}/a" for n in ("inside", "mapped"))]
    inner.append(public.add("/away", redirect(inner[0])))
    maps = [site.add("/map.xml", sitemap(inner))]
    got = fetch(public.add("/a"), *inner, sitemaps=maps, hosted=True)
    assert got.names == [public.url("/a")] and got.refused.keys() == {*inner, *maps}
    assert all("a hosted Sixway fetches no others" in why for why in got.refused.values())
    assert site.connections == 0


@pytest.mark.parametrize("hosted", [False, True])
def test_a_public_site_cannot_lead_inside(fetch, site, public, hosted):
    page, inner_map = site.add("/a"), site.add("/map.xml", sitemap([site.url("/a")]))
    away = public.add("/away", redirect(public.add("/on", redirect(page))))
    listed = public.add("/pages.xml", sitemap([page, public.add("/a")]))
    public["/robots.txt"] = robots(f"Sitemap: {site.url('/other.xml')}")
    moved = public.add("/moved.xml", redirect(inner_map))
    maps = [public.add("/index.xml", sitemap([listed, inner_map], index=True)), moved, public.root]
    for retry in (False, True):  # The second time, the sitemaps come from the store.
        got = fetch(away, sitemaps=maps, hosted=hosted, retry_failed=retry)
        assert got.refused.keys() == {away, page, inner_map, moved, site.url("/other.xml")}
        assert all("It is not a public address" in why for why in got.refused.values())
    assert site.connections == 0


def test_nor_can_its_robots_file(fetch, site, public):
    public["/robots.txt"] = redirect(site.url("/robots.txt"))
    with pytest.raises(UserError, match=r"robots.txt could not be read.*not a public address"):
        fetch(public.add("/a"))
    assert site.connections == 0 and public.asked == ["/robots.txt"]


def test_the_owner_may_go_from_inside_to_anywhere_but_not_back(fetch, site, public):
    back = site.add("/back", redirect(public.add("/back", redirect(site.add("/secret")))))
    got = fetch(site.add("/out", redirect(public.add("/a"))), back)
    assert [entry.url for entry in got.entries] == [public.url("/a")] and back in got.refused
    assert "/secret" not in site.asked


def test_a_name_cannot_change_its_answer_or_slip_in_a_private_one(fetch, public, names):
    answers = [["127.0.0.1", public.ip]]
    names["news.test"] = lambda: answers.pop() if answers else ["127.0.0.1"]
    assert len(fetch(*public.stories(3), hosted=True).names) == 3


def test_the_address_is_checked_again_as_it_is_connected_to(fetch, site, monkeypatch):
    async def mistaken(self, name):
        return address.Place(Scope.PUBLIC, (site.ip,))

    monkeypatch.setattr(address.Network, "place_of", mistaken)
    with pytest.raises(UserError, match="led to another network"):
        fetch(site.add("/a"), hosted=True)
    assert site.connections == 0


def test_each_ip_address_of_a_name_is_tried(fetch, new_site, names):
    names["two.test"] = ["127.0.0.3", "127.0.0.1"]
    with socket.socket() as closed:
        site = new_site(name="two.test")
        closed.bind(("127.0.0.3", site.port))
        assert fetch(site.add("/a")).names == [site.url("/a")]
