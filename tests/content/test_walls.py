"""Pages that are no article are named, and real articles never are."""

from pathlib import Path

import pytest

from sixway.content.units import cut, parse
from sixway.content.walls import is_pitch, wall_of
from sixway.inputs import Document, read_paths
from tests.sample_pages import PARAGRAPHS, article

CASES = Path(__file__).parent / "cases"
MENU = "<nav><a href=/>Home</a> <a href=/news>News</a></nav>"
FORM = "<form><label>Name</label><input name=user><input type=password><button>Go</button></form>"
BANNER = (
    "<div class=cookie-banner><p>We and our partners use cookies to measure how the site is used, "
    "and to show you adverts that are chosen for you. You can change your mind in the privacy "
    "settings at any time.</p><button>Accept all</button></div>"
)
STORY = "".join(f"<p>{text}</p>" for text in PARAGRAPHS * 3)


def wall(title, body=""):
    tree = parse(f"<title>{title}</title><body>{body}" if body else title)
    return wall_of(tree, cut(tree))


@pytest.mark.parametrize("name", ["challenge", "consent"])
def test_the_reported_cases(name):
    assert wall((CASES / f"{name}.html").read_text()) == name


@pytest.mark.parametrize(
    ("title", "body", "kind"),
    [
        ("Access Denied", "<h1>Access Denied</h1>You may not see this server's page.", "challenge"),
        ("Quay Press", "<p>Please confirm that you are not a robot.</p>", "challenge"),
        ("quay.example", "<script src=//ct.captcha-delivery.com/c.js></script>", "challenge"),
        ("Page not found | Quay Press", f"{MENU}<h1>Sorry</h1><p>Try the search.", "not-found"),
        ("Quay Press", f"{MENU}<h1>404</h1><p>We looked everywhere.</p>{BANNER}", "not-found"),
        ("404 Not Found", "<h1>Not Found</h1><hr>nginx", "not-found"),
        ("Seite nicht gefunden – Hafenblatt", f"{MENU}<p>Das tut uns leid.", "not-found"),
        ("Sign in · Quay Press", f"{MENU}{FORM}", "login"),
        ("Quay Press", f"<p>You must be logged in to see this page.</p>{FORM}", "login"),
        ("Quay Press", f"{MENU}{BANNER}", "consent"),
        ("Quay Press", "<div id=root></div><script src=app.js></script>", "shell"),
    ],
)
def test_each_kind_is_named(title, body, kind):
    assert wall(title, body) == kind


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Crane to go", f"<h1>Crane to go</h1><p>{PARAGRAPHS[0]}</p>{BANNER}"),
        ("Crane to go", f"<h1>Crane to go</h1><p>{PARAGRAPHS[0]}</p>{FORM}"),
        ("404 boats stay in port", f"<h1>404 boats stay in port</h1><p>{PARAGRAPHS[1]}"),
        ("Page not found", f"<h1>Page not found</h1>{STORY}"),
        ("Captcha", f"<p>It asks you to verify that you are human.</p>{STORY}"),
        ("Cookie policy", f"<h1>Cookie policy</h1>{STORY}{BANNER}"),
        ("Crane to go", f"<div id=app></div><script></script><div class=promo>{STORY}</div>"),
        ("Closed today", "<p>The quay is closed today.</p>"),
    ],
)
def test_an_article_is_no_wall_whatever_it_is_about(title, body):
    assert wall(title, body) is None


def test_a_paywall_s_teaser_is_an_article_and_its_pitch_is_known():
    html = (CASES / "paywall.html").read_text()
    assert wall(html) is None and wall(article()) is None
    pitches = [unit.text[:8] for unit in cut(parse(html)) if is_pitch(unit.text)]
    assert pitches == ["You have", "Already "]


@pytest.mark.corpus
@pytest.mark.parametrize("corpus", ["zyte", "news.jsonl.gz", "snippets.zip", "sites.jsonl.gz"])
def test_no_real_article_is_a_wall(corpora, corpus):
    pages = [page for page in read_paths([corpora / corpus]) if isinstance(page, Document)]
    assert len(pages) > 100
    assert [page.name for page in pages if wall(page.html)] == []
