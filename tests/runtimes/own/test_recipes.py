"""The commands in docs/recipes.md, as they are written there."""

import json
import re
import shlex
import shutil

import pytest

from sixway.paths import APP_ROOT
from tests.runtimes.own.test_copies import checkout as checkout
from tests.runtimes.own.test_copies import git
from tests.web_sites import Site, sitemap

RECIPES = re.findall(
    r"```sh\n(.*?)```", (APP_ROOT / "docs" / "recipes.md").read_text("utf-8"), re.S
)


def commands(number, **replaced):
    text = RECIPES[number].replace("\\\n", "")
    for written, ours in replaced.items():
        text = text.replace(written, ours)
    return [shlex.split(line)[1:] for line in text.splitlines()]


@pytest.mark.registry
def test_from_a_sitemap_to_a_verdict(sixway, write, here):
    write(
        "mine.py",
        """
        import re

        def extract(html):
            return {"markdown": re.search("<p>(.*?)</p>", html)[1]}
        """,
    )
    with Site() as site:
        address = site.add("/sitemap.xml", sitemap(site.stories(5)))
        for command in commands(0, **{"https://example.com/sitemap.xml": address}):
            sixway(*command)
    verdict = (here / "verdict.md").read_text()
    assert verdict.startswith(("**Use Defuddle", "**Use trafilatura"))
    assert "mine.py" in verdict and "Defuddle" in verdict and "tokens" in verdict
    assert "5/5" in verdict and str(here) not in verdict


@pytest.mark.corpus
def test_the_best_extractor_for_each_site(sixway, corpora, here):
    shutil.copy(corpora / "news.jsonl.gz", here)
    run, recommend = (sixway(*command) for command in commands(1))
    assert "Score by site" in run and "Title right" in run and "Author right" in run
    assert re.search(r"is good on \d+ of \d+ sites", recommend)
    assert re.search(r"Its date is right on \d+ of \d+ pages", recommend)
    sixway("export", "--format", "json", "-o", "news.json")
    found = json.loads((here / "news.json").read_text())
    assert len(found["groups"]["site"]) > 50
    assert [each["errors"] + each["not_measured"] for each in found["contenders"]] == [0] * 6


@pytest.mark.registry
def test_a_working_copy_against_the_last_release(sixway, checkout, here, monkeypatch):
    git("tag", "v2.4.0")
    shutil.copytree(here / "pages", checkout / "tests" / "pages")
    monkeypatch.chdir(checkout)
    [command] = commands(2, trafilatura="justext")
    assert sixway(*command, code=1).startswith("**Regression in 1 of 1 comparison.**")
