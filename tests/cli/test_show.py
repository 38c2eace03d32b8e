"""The answer on one screen, and `sixway show` as the step after it."""

import json
import shlex

import pytest

from sixway.cli import main
from tests.sample_pages import PARAGRAPHS, article

FOOTER = "Printed by the Quay Press."


@pytest.fixture
def sixway(tmp_path, capsys):
    def call(*words, status=0):
        code = main([*map(str, words), "--db", str(tmp_path / "my results.db")])
        out, err = capsys.readouterr()
        assert code == status, err
        return out if not status else err

    return call


@pytest.fixture
def crawl(tmp_path):
    """Six records with ids, of which the last has no address. A tool's output has known faults."""
    records, output = [], {}
    for n in range(6):
        texts = [f"{text} Item {n}." for text in PARAGRAPHS]
        url = f"https://www.quay.example/news/{n}" if n < 5 else None
        wanted = {"reference": "\n".join(["Crane to go", *texts]), "title": "Crane to go"}
        records.append({"id": 4140 + n, "url": url, "html": article(texts), **wanted})
        kept = ["Crane to go", *texts[: 1 if n == 2 else 3], FOOTER]
        output[4140 + n] = {"text": "\n".join(kept), "title": "Quay news" if n == 1 else kept[0]}
    (tmp_path / "crawl.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "mine.json").write_text(json.dumps(output))
    return tmp_path / "crawl.jsonl", "--predictions", tmp_path / "mine.json"


def test_a_run_fits_one_screen_and_ends_on_a_command_that_works(sixway, crawl, capsys):
    out = sixway("run", crawl[0])
    assert len(out.splitlines()) <= 45 and out.count("Extractor") == 1 and "6/6" in out
    program, *words = shlex.split(out.splitlines()[-1])
    assert (program, main(words)) == ("sixway", 0)
    assert "Its worst losses" in capsys.readouterr().out
    details = sixway("run", crawl[0], "--details")
    assert "Damage, structure, tokens and fields" in details and "signature" in details


def test_a_built_in_suite_keeps_the_study_s_table(sixway):
    out = sixway("run")
    assert len(out.splitlines()) <= 45
    assert "Article recall" in out and "1.000 · 74/74" in out and "10/11 answered" in out


def test_it_shows_what_recurs_what_is_worst_and_which_fields_are_wrong(sixway, crawl):
    sixway("run", *crawl)
    clutter, _, rest = sixway("show").partition("Its worst losses")
    losses, _, fields = rest.partition("Wrong titles (1/6 pages)")
    assert f"{FOOTER}  6" in clutter
    assert "3. quay.example/news/2" in losses and "quay.example/news/1" not in losses
    assert "quay.example/news/1" in fields and "Quay news" in fields
    assert "crawl.jsonl:" not in clutter + rest


def test_one_page_by_its_name_address_or_number(sixway, crawl):
    sixway("run", *crawl, "-e", "resiliparse")
    blocks = sixway("show", "--page", "3")
    assert "lost by mine (file)" in blocks and "leaked by mine (file)" in blocks
    for name in ("crawl.jsonl:3 4142", "https://www.quay.example/news/2", "news/2"):
        assert sixway("show", "--page", name) == blocks
    assert sixway("show", "--page", "6").startswith("Crane to go\n")
    output = sixway("show", "--page", "3", "-e", "mine")
    assert output == f"Crane to go\n{PARAGRAPHS[0]} Item 2.\n{FOOTER}\n"


def test_a_name_that_fits_nothing_or_too_much_is_refused(sixway, crawl):
    sixway("run", *crawl)
    assert "fits several pages" in sixway("show", "--page", "news", status=2)
    assert "Its pages are 1 to 6" in sixway("show", "--page", "nowhere", status=2)
    assert "Choose from: 'mine (file)'" in sixway("show", "-e", "goose3", status=2)
