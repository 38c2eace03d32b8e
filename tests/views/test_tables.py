import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from sixway.analysis.mistakes import worst_first
from sixway.analysis.verdict import decide
from sixway.cli import main
from sixway.extractors import EXTRACTORS
from sixway.inputs import from_text
from sixway.phrases import figure, percent
from sixway.views.breakdown import flawed_pages, group_table, mistakes_table, page_table
from sixway.views.charts import tradeoff_chart
from sixway.views.document import TEAM, Aside, Bullets, Cell, Column, Grid, Table, Text
from sixway.views.failures import FAILURES, case_table, cases
from sixway.views.headline import signature, study_blocks
from sixway.views.html import blocks_html, table_html
from sixway.views.markdown import as_markdown
from sixway.views.terminal import as_terminal
from sixway.views.verdict import ranking
from tests.sample_pages import article, numbered, run_pages


def cells(table, row):
    return {column.title: cell for column, cell in zip(table.columns, table.rows[row], strict=True)}


@pytest.mark.parametrize(
    ("value", "text"),
    [(1, "1.000"), (0.9997, "0.999"), (0.0002, "<0.001"), (0, "0.000"), (float("nan"), "–")],
)
def test_rounding_never_flatters(value, text):
    assert figure(value) == text


def test_a_percentage_never_looks_like_none_or_all():
    shares = (0, 0.0002, 0.141, 0.9999, 1)
    assert list(map(percent, shares)) == ["0%", "<0.1%", "14.1%", "99.9%", "100%"]


def by_name(table):
    return {row[0].text: cells(table, number) for number, row in enumerate(table.rows)}


def test_the_ranking_is_best_first_and_only_rivals_are_tied(study):
    table = ranking(decide(*study), TEAM).table
    titles = ["Extractor", "Answered", "Score", "Lost", "Leaked", "Damaged"]
    assert [c.title for c in table.columns] == titles
    scores = [float(row[2].text) for row in table.rows]
    assert scores == sorted(scores, reverse=True)
    assert [row[0].mark for row in table.rows[:2]] == ["pick", "tied"]
    assert all(cell.link for row in table.rows for cell in row[1:])


def test_every_ratio_of_the_study_stands_with_its_denominator(study):
    table = study_blocks(decide(*study), TEAM)[1].table
    rows = by_name(table)
    assert rows["goose3"]["Content-token precision"].parts[0] == "1.000 · 10/11 answered"
    assert "main_content=True (not its default)" in rows["resiliparse"]["Extractor"].note
    ratios = [cell for row in table.rows for cell in row if re.fullmatch(r"\d\.\d{3}", cell.text)]
    assert len(ratios) == 30
    assert all("/" in cell.detail for cell in ratios)


def test_unlabelled_pages_show_no_measured_accuracy(store):
    verdict = decide(store, run_pages(store, [from_text("a.html", article())], "justext", "goose3"))
    titles = [column.title for column in study_blocks(verdict, TEAM)[0].table.columns]
    assert titles[1:] == ["Answered", "Share of blocks kept", "Letters returned", "On no block"]
    rows = ranking(verdict, TEAM).table.rows
    assert all(cell.text.startswith("≈") for row in rows for cell in row[2:5])
    assert not any(row[5].text.startswith("≈") for row in rows)  # Damage needs no labels.


def test_the_blocks_behind_a_figure_start_with_the_worst_page(study):
    store, results = study
    places = flawed_pages(results, 2, "lost")
    rows = mistakes_table(store, results, places, 2, "lost", "lost", None).rows
    assert (rows[0][0].text, rows[0][0].note) == ("list-only.html", "Lost 100% · 6 blocks")
    assert [row[1].text for row in rows[:5]] == [*["lost"] * 4, "and 2 shorter blocks"]
    assert "of=3" in rows[0][2].link and "show=Lost" in rows[0][2].link


def test_every_command_fits_a_hundred_columns(store, store_location, capsys):
    long = "港の古いクレーン" * 12
    pages = [replace(p, name=f"{long}{p.name}", page_type=p.name * 9) for p in numbered(6)]
    run = run_pages(store, pages, *EXTRACTORS, name=long).run
    commands = (
        ["runs"],
        ["run", "--suite", "pages"],
        ["run", "--suite", "pages", "--details"],
        ["show"],
        ["show", "--page", "1"],
        ["recommend"],
        ["diff", f"{run.id}/1", f"{run.id}/6"],
    )
    for words in commands:
        assert main([*words, "--db", store_location]) in (0, 1)
        lines = capsys.readouterr().out.splitlines()
        # A command to copy stays on one line, however long the store's path is.
        assert 40 < max(cell_len(line) for line in lines if store_location not in line) <= 100


def test_breakdowns_and_failures_name_the_right_pages(study):
    results = study[1]
    worst = page_table(results, worst_first(results, "score", slot=2)[:1], "score").rows[0]
    assert (worst[0].text, worst[3].note) == ("list-only.html", "loses 6/6")
    families = group_table(results, "family", "recall")
    assert by_name(families)["List only"]["resiliparse"].note == "0/6"
    silent = case_table(results, FAILURES[0], cases(results, FAILURES[0], 2))
    assert [row[0].text for row in silent.rows] == ["list-only.html"]
    for failure in FAILURES:
        found = cases(results, failure, None)
        assert len(case_table(results, failure, found).rows) == len(found)


def test_the_chart_and_the_signature_have_every_contender(study):
    results = study[1]
    traces = tradeoff_chart(decide(*study)).data
    assert sorted(trace.y[0] for trace in traces) == sorted(results.value("lost"))
    assert len({trace.marker.color for trace in traces}) == 6
    assert all(c.contender.spec in signature(results) for c in results.contenders)


def test_text_stays_text_in_every_rendering():
    hostile = '<img src=x onerror="a()"> ![i](http://a.example/i) **b** | www.a.example \x1b[2J'
    table = Table([Column(hostile, hostile)], [[Cell(hostile, hostile, hostile)]], [hostile])
    blocks = [Text(hostile, "quote"), Bullets([hostile]), Aside(hostile, [Grid(table)])]
    assert "<img" not in table_html(table, clickable=True) + blocks_html(blocks)
    printed = as_terminal([*blocks, Text("[red]markup[/red]")])
    assert "\x1b" not in printed and "[red]markup[/red]" in printed
    rendered = MarkdownIt().render(as_markdown(blocks))
    assert set(re.findall(r"<(\w+)", rendered)) == {"blockquote", "p", "ul", "li", "h3"}
    assert "://" not in rendered
