"""`sixway diff` on two runs never passes what it did not judge."""

import json
from dataclasses import replace

import pytest

from sixway.cli import main
from sixway.inputs import from_text
from sixway.store import Store
from tests.extractors.language_pages import page_in, without_a_registry
from tests.sample_pages import PARAGRAPHS, article, numbered, run_pages

SHELL = '<html><body{}><div id="root">Loading</div><script src="app.js"></script></body></html>'
WHOLE_PAGE = "resiliparse:main_content=false"


@pytest.fixture
def store(tmp_path):
    opened = Store(str(tmp_path / "results.db"))
    yield opened
    opened.engine.dispose()


@pytest.fixture
def command(tmp_path, capsys):
    def call(*arguments):
        status = main(["diff", *map(str, arguments), f"--db={tmp_path}/results.db"])
        return status, capsys.readouterr().out

    return call


@pytest.fixture
def diff(store, command):
    """Run the two lists of pages, and return the exit status and the JSON of their diff."""

    def call(before, after, *options, first=("resiliparse",), second=("resiliparse",)):
        runs = run_pages(store, before, *first), run_pages(store, after, *second)
        status, printed = command(*(each.run.id for each in runs), "--json", *options)
        found = json.loads(printed)
        assert found["passed"] == (status == 0)
        return status, found["comparisons"][0]

    return call


def edited(name, paragraphs, marked):
    return from_text(name, article([f"{text} Corrected." for text in paragraphs], marked))


@pytest.mark.parametrize("options", [(), ("--significant",), ("--max-drop=1", "--max-leaked=0")])
@pytest.mark.parametrize("labels", ["none", "marks", "only boilerplate", "reference"])
def test_a_page_that_has_become_a_shell_is_a_regression(diff, labels, options):
    pages = numbered(6, marked=labels in ("marks", "only boilerplate"))
    mark = ' data-unit="boilerplate"' if labels == "only boilerplate" else ""
    shell = from_text("0.html", SHELL.format(mark))
    if labels == "reference":
        pages = [replace(page, reference=" ".join(PARAGRAPHS)) for page in pages]
        shell = replace(shell, reference=pages[0].reference)
    status, found = diff(pages, [shell, *pages[1:]], *options)
    assert (status, found["only_before"], found["only_after"]) == (1, [], [])
    assert found["html_changed"] == ["0.html"] and "0.html" in found["regressions"][-1]


def test_pages_are_paired_by_url_before_name(diff):
    first, second, third = (
        replace(page, url=f"https://example.test/{n}") for n, page in enumerate(numbered(3))
    )
    renamed = replace(edited("other.html", PARAGRAPHS, True), url=first.url)
    namesake = replace(edited("1.html", PARAGRAPHS[1:], True), url="https://example.test/new")
    _, found = diff([first, second, third], [renamed, namesake, third])
    assert found["html_changed"] == ["other.html"]
    assert found["only_before"] == found["only_after"] == ["1.html"]


def test_a_changed_page_with_labels_is_scored_on_its_own(diff):
    pages = numbered(3)
    after = [edited("0.html", PARAGRAPHS, True), *pages[1:]]
    status, found = diff(pages, after)
    assert (status, found["figures"]["score"]["pages"]) == (0, 3)
    leaky = article(PARAGRAPHS, True).replace("<p>A museum", '<p data-unit="boilerplate">A museum')
    status, found = diff(pages, [from_text("0.html", leaky), *pages[1:]])
    assert status == 1 and found["regressions"][0].startswith("Score is worse")
    status, found = diff(pages, after, "--max-lost=0")
    assert status == 2 and found["cannot_judge"][0].startswith("--max-lost cannot judge")


@pytest.mark.parametrize("marked", [False, True])
def test_a_changed_page_without_labels_passes_only_with_the_same_output(diff, marked):
    pages = numbered(3, marked)
    after = [edited("0.html", PARAGRAPHS[:2], False), *pages[1:]]
    status, found = diff(pages, after)
    assert status == 2 and "0.html" in found["cannot_judge"][0]
    assert [diff(pages, after, f"--max-changed={n}")[0] for n in (0, 1)] == [1, 0]
    stamped = from_text("0.html", f"{pages[0].html}<!-- Served at noon. -->")
    assert diff(pages, [stamped, *pages[1:]])[0] == 0


def test_pages_on_one_side_only(diff):
    pages = numbered(3)
    for before, after in ((pages, pages[:2]), (pages[:2], pages)):
        status, found = diff(before, after)
        assert status == 2 and "2.html" in found["cannot_judge"][0]
        assert diff(before, after, "--only-shared")[0] == 0
        assert diff(before, after, "--same-pages")[0] == 1


def test_contenders_on_one_side_only(diff):
    pages, both = numbered(2), ("resiliparse", "justext")
    for sides in ({"first": both}, {"second": both}):
        assert diff(pages, pages, **sides)[0] == 2
        assert diff(pages, pages, "--only-shared", **sides)[0] == 0


def test_a_page_that_was_not_measured(diff, monkeypatch, tmp_path):
    without_a_registry(monkeypatch, tmp_path)
    pages = [*numbered(1), page_in("ja")]
    status, found = diff(pages, pages, first=["goose3"], second=["goose3"])
    assert status == 2 and "ja.html" in found["cannot_judge"][0]


def test_a_page_that_could_not_be_read(command, tmp_path):
    (folder := tmp_path / "pages").mkdir()
    (folder / "good.html").write_text(article(marked=True))
    (folder / "README.md").write_text("The pages of our tests.")
    sides = "resiliparse", "resiliparse:alt_texts=false", folder
    assert command(*sides)[0] == 0
    (folder / "empty.html").write_text("")
    assert [command(*sides)[0], command(*sides, "--only-shared")[0]] == [2, 0]


def test_a_page_with_other_labels_passes_only_with_the_same_output(diff):
    pages = numbered(2)
    after = [replace(pages[0], marked_html=None, reference=PARAGRAPHS[0]), pages[1]]
    assert diff(pages, after)[0] == 0
    status, found = diff(pages, after, "--max-drop=1", second=[WHOLE_PAGE])
    assert status == 2 and "0.html" in found["cannot_judge"][0]


def test_one_labelled_page_does_not_vouch_for_the_rest(diff):
    bare = from_text("bare.html", f'<p data-unit="article">{PARAGRAPHS[0]}</p>')
    pages = [bare, *numbered(2, marked=False)]
    for options in ((), ("--metric=score",)):
        assert diff(pages, pages, *options, second=[WHOLE_PAGE])[0] == 2
    assert diff(pages, pages, "--metric=answered", second=[WHOLE_PAGE])[0] == 0


@pytest.fixture
def titled(command, tmp_path):
    """Diff two predictions files for 24 pages, from the title that each gives on each page."""

    def call(before, after, *options):
        rows = [
            {"id": f"p{n}", "html": page.html, "reference": PARAGRAPHS[0], "title": "Right"}
            for n, page in enumerate(numbered(24, marked=False))
        ]
        (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, rows)))
        for name, titles in (("before.json", before), ("after.json", after)):
            outputs = {row["id"]: {"text": PARAGRAPHS[0]} for row in rows}
            for output, title in zip(outputs.values(), titles, strict=False):
                output["title"] = title
            (tmp_path / name).write_text(json.dumps(outputs))
        files = [tmp_path / name for name in ("before.json", "after.json", "pages.jsonl")]
        return command(*files, *options)

    return call


@pytest.mark.parametrize(("mended", "status"), [(0, 1), (1, 1), (2, 1), (4, 2)])
def test_titles_that_fall_from_83_to_58_percent_never_pass(titled, mended, status):
    before = ["Right"] * 20 + ["Wrong"] * 4
    after = ["Wrong"] * (6 + mended) + ["Right"] * 14 + ["Wrong"] * (4 - mended)
    found, printed = titled(before, after, "--significant", "--markdown")
    assert "83.3%" in printed and "58.3%" in printed
    assert (found, "within the noise" in printed) == (status, status == 2)


def test_a_field_that_is_no_longer_given_is_a_regression(titled):
    assert titled(["Right"] * 24, [])[0] == 1
    assert titled([], ["Right"] * 24)[0] == 0
    assert titled([], ["Right"] * 24, "--metric=title")[0] == 2


def test_a_corrected_title_is_not_blamed_on_the_extractor(diff):
    pages = [replace(page, fields={"title": "Crane to go"}) for page in numbered(2)]
    after = [replace(pages[0], fields={"title": "Another"}), pages[1]]
    status, found = diff(pages, after, first=["trafilatura"], second=["trafilatura"])
    assert (status, found["relabelled"]) == (0, ["0.html"])


@pytest.fixture
def failing(tmp_path):
    """Two functions that fail on every page, with a path in their message, and those pages."""
    source = f"def old(html):\n    open({str(tmp_path / 'secret' / 'model.bin')!r})\n\nnew = old\n"
    (tmp_path / "mine.py").write_text(source)
    (tmp_path / "page.html").write_text(article(marked=True))
    return f"{tmp_path}/mine.py::old", f"{tmp_path}/mine.py::new", tmp_path / "page.html"


def test_two_sides_that_fail_on_every_page(command, failing):
    assert command(*failing)[0] == 2


def test_markdown_quotes_no_error(command, failing, tmp_path):
    sides = "resiliparse", *failing[1:]
    status, comment = command(*sides, "--markdown")
    assert status == 1 and "failed on 1 page" in comment
    for private in (tmp_path.name, "secret", "model.bin", "FileNotFoundError", "line 2"):
        assert private not in comment.replace("\\", "")
    assert "FileNotFoundError" in command(*sides)[1]
