import json

import pytest

from sixway.cli import main
from tests.sample_pages import PARAGRAPHS, article


@pytest.fixture
def run(tmp_path, capsys):
    """Scores ready-made output on a folder. Gives the first page's labels, and what was said."""
    (tmp_path / "pages" / "a").mkdir(parents=True)
    (tmp_path / "pages" / "a" / "index.html").write_text(article())
    (tmp_path / "tool.json").write_text(json.dumps({"index": PARAGRAPHS[0]}))

    def call(*options):
        files = [tmp_path / "pages", "--predictions", tmp_path / "tool.json"]
        code = main(["run", *map(str, [*files, "--db", tmp_path / "r.db"]), "--json", *options])
        out, err = capsys.readouterr()
        units = [] if code else json.loads(out)["pages"][0]["units"]
        return "".join((unit["label"] or ".")[0] for unit in units), err

    return call


def test_each_option_changes_only_what_it_names(run):
    assert run("--article", "main")[0] == "..aaaa."
    assert run("--boilerplate", "body")[0] == "bbaaaab"
    assert run("--article", "main p")[0] == "bbbaaab"
    assert run("--kind", "title=article")[0] == "bbaaaab"
    assert run("--kind", "nav=unscored")[0] == "..aaaab"
    assert run("--kind", "title=", "--boilerplate", "")[0] == "...aaa."
    assert run("--article", "")[0] == "......."


def test_a_bad_option_changes_nothing(run):
    assert "KIND=LABEL" in run("--article", "main", "--kind", "title")[1]
    assert run()[0] == "......."


def test_a_selector_that_finds_nothing_says_so(run):
    assert "matched none" in run("--article", ".story")[1]


def test_one_prediction_is_never_scored_against_two_pages(run, tmp_path):
    (tmp_path / "pages" / "b").mkdir()
    (tmp_path / "pages" / "b" / "index.html").write_text(article(PARAGRAPHS[1:]))
    labels, said = run()
    assert not labels
    assert "a/index.html and b/index.html" in said
