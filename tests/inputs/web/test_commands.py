import io
import json

import pytest

from sixway.cli import main
from tests.web_sites import Reply, sitemap, story


@pytest.fixture
def sixway(tmp_path, capsys):
    def call(*words):
        code = main([*map(str, words), "--db", str(tmp_path / "results.db")])
        return code, *capsys.readouterr()

    return call


def test_run_takes_addresses_lists_sitemaps_and_files_together(sixway, site, tmp_path, monkeypatch):
    urls = site.stories(5)
    (tmp_path / "urls.txt").write_text(f"{urls[1]}\n{site.url('/gone')}")
    (tmp_path / "saved.html").write_text(story("saved"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(urls[2].encode())))
    words = [urls[0], tmp_path / "saved.html", "--urls", tmp_path / "urls.txt", "--urls", "-"]
    words += ["--sitemap", site.add("/map.xml", sitemap(urls[3:]))]
    code, out, err = sixway("run", *words, "-e", "resiliparse", "--json")
    assert code == 0 and f"Refused: {site.url('/gone')}: The server answered 404" in err
    assert {page["url"] for page in json.loads(out)["pages"]} == {None, *urls}


def test_the_other_commands_use_what_run_fetched(sixway, site):
    pages = [
        "--sitemap",
        site.add("/map.xml", sitemap(site.stories(9, marked=True))),
        "--sample",
        3,
    ]
    assert sixway("run", *pages, "-e", "resiliparse")[0] == 0 and len(site.asked) == 5
    assert sixway("sweep", *pages, "-e", "resiliparse", "--param", "main_content")[0] == 0
    assert sixway("diff", "resiliparse", "resiliparse:main_content=false", *pages)[0] == 1
    assert len(site.asked) == 5
    assert sixway("run", *pages, "-e", "resiliparse", "--refresh")[0] == 0 and len(site.asked) == 10


def test_refresh_needs_addresses(sixway):
    code, _, err = sixway("run", "--refresh")
    assert code == 2 and "--refresh fetches addresses again" in err


def test_a_password_is_not_shown_even_without_a_scheme(sixway):
    code, _, err = sixway("run", "ann:secret@nowhere.test/a")
    assert code == 2 and "nowhere.test/a: Only addresses that" in err and "secret" not in err


def test_a_failed_refresh_and_an_edited_list_keep_the_pages_and_their_labels(sixway, site):
    urls, options = site.stories(3), ["-e", "resiliparse", "--json"]
    first = json.loads(sixway("run", *urls, *options, "--article", "article")[1])
    site.routes = dict.fromkeys(site.routes, Reply(status=500))
    code, out, err = sixway("run", *urls[1:], *options, "--refresh")
    assert code == 0 and err.count("so the copy from") == 2
    kept = [page for page in first["pages"] if page["url"] != urls[0]]
    assert len(kept) == 2 and json.loads(out)["pages"] == kept
