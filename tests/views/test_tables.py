import re

import pytest
from markdown_it import MarkdownIt

from sixway.analysis.advice import advice
from sixway.inputs import Predictions, from_text
from sixway.phrases import figure
from sixway.views.breakdown import MISTAKES, group_table, page_table, worst_first
from sixway.views.charts.tradeoff import tradeoff_chart, tradeoff_frame
from sixway.views.failures import FAILURES, case_table, cases
from sixway.views.headline import headline_table, scope, signature
from sixway.views.markup import markdown_text, to_html, to_terminal
from sixway.views.table import Cell, Column, Table
from tests.samples import PARAGRAPHS, article, numbered, run_pages


def cells(table, row):
    return {column.title: cell for column, cell in zip(table.columns, table.rows[row], strict=True)}


@pytest.mark.parametrize(
    ("value", "text"),
    [(1, "1.000"), (0.9997, "0.999"), (0.0002, "<0.001"), (0, "0.000"), (float("nan"), "–")],
)
def test_rounding_never_flatters(value, text):
    assert figure(value) == text


def test_every_ratio_stands_with_its_denominator(study):
    table = headline_table(study[1])
    assert cells(table, 4)["Content-token precision"].inline == "1.000 · 10/11 answered"
    assert "main_content=True (not its default)" in cells(table, 2)["Extractor"].note
    ratios = [cell for row in table.rows for cell in row if re.fullmatch(r"\d\.\d{3}", cell.text)]
    assert len(ratios) == 30
    assert all("/" in cell.detail for cell in ratios)


def test_unlabelled_pages_show_no_accuracy(store):
    results = run_pages(store, [from_text("a.html", article())], "justext", "resiliparse")
    titles = [column.title for column in headline_table(results).columns]
    assert titles == ["Extractor", "Answered", "Units kept", "Letters returned", "On no unit"]
    assert "no accuracy" in scope(results)
    assert advice(results, {}) == []


def test_silence_is_not_advised_for_leaking_nothing(store):
    def tool(name, text):
        return Predictions(name, None, {str(n): text(n) for n in range(6)})

    tools = [
        tool("shy", lambda n: "Crane to go"),
        tool(
            "fair",
            lambda n: (
                "\n".join(f"{p} Item {n}." for p in PARAGRAPHS) + "\nPrinted by the Quay Press."
            ),
        ),
    ]
    found = advice(run_pages(store, numbered(6), predictions=tools), {})
    assert [item.pick for item in found] == ["fair (file)"] * 2
    assert "shy (file), at the cost of" in found[0].reason


def test_breakdowns_and_failures_name_the_right_pages(study):
    results = study[1]
    worst = page_table(results, worst_first(results, MISTAKES, slot=2)[:1], MISTAKES).rows[0]
    assert (worst[0].text, worst[3].text) == ("list-only.html", "loses 6/6")
    families = group_table(results, "family", "recall")
    assert families.rows[families.picks.index("List only")][3].note == "0/6"
    silent = case_table(results, FAILURES[0], cases(results, FAILURES[0], 2))
    assert [row[0].text for row in silent.rows] == ["list-only.html"]
    for failure in FAILURES:
        found = cases(results, failure, None)
        assert len(case_table(results, failure, found).rows) == len(found)


def test_the_chart_and_the_signature_have_every_contender(study):
    results = study[1]
    traces = tradeoff_chart(tradeoff_frame(results)).data
    assert [trace.y[0] for trace in traces] == results.value("recall").tolist()
    assert len({trace.marker.color for trace in traces}) == 6
    assert all(c.contender.spec in signature(results) for c in results.contenders)


def test_text_stays_text_in_every_rendering():
    hostile = '<img src=x onerror="a()"> ![i](http://a.example/i) **b** | www.a.example \x1b[2J'
    table = Table([Column(hostile, hostile)], [[Cell(hostile, hostile, hostile)]], [hostile])
    assert "<img" not in to_html(table, clickable=True)
    assert "\x1b" not in to_terminal(Table([Column("a")], table.rows), 80)
    rendered = MarkdownIt().render(markdown_text(hostile))
    assert re.findall(r"<(\w+)", rendered) == ["p"]
    assert "://" not in rendered
