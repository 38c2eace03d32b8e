"""Small pages after public bug reports. Results are in the order of the six."""

from dataclasses import replace
from pathlib import Path

import pytest

from sixway.analysis.verdict import decide
from sixway.content.units import cut, parse
from sixway.inputs import from_text
from sixway.views.cautions import cautions
from sixway.views.document import TEAM
from sixway.views.walls import wall_warnings
from tests.sample_pages import PARAGRAPHS, article, run_pages

STORY = PARAGRAPHS[0]


def of_kind(page, kind):
    """For each such unit: its label, and who kept it."""
    return [
        (unit["label"], "".join(".K"[result["kept"][n]] for result in page["results"]))
        for n, unit in enumerate(page["units"])
        if unit["kind"] == kind
    ]


def units_of(body):
    return [(str(unit.text), unit.kind) for unit in cut(parse(body))]


def test_a_table_of_numbers_that_is_returned_whole_is_kept(cases):
    assert {kept[1:3] for _, kept in of_kind(cases["numbers"], "table")} == {"KK"}


def test_cells_that_are_run_together_are_kept(cases):
    assert of_kind(cases["fused-cells"], "table") == [("article", "KKKK.K")] * 12


def test_line_numbers_are_apart_from_their_code(cases):
    assert of_kind(cases["linenos"], "code") == [("article", "KKKK..")]
    assert of_kind(cases["linenos"], "line numbers") == [("boilerplate", "KKKK..")]


def test_readings_are_apart_from_their_paragraphs(cases):
    found = of_kind(cases["ruby"], "paragraph")
    assert [(label, kept[:3]) for label, kept in found] == [("article", "KKK")] * 3


def test_a_formula_is_one_unit_whichever_copy_is_returned(cases):
    assert [kept for _, kept in of_kind(cases["katex"], "paragraph")][1::2] == ["KKKK.K"] * 2


def test_tex_in_a_script_is_lost_by_all(cases):
    page = cases["tex-script"]
    assert of_kind(page, "paragraph")[4] == ("article", "......")
    assert all(r["lost"] > 0 and r["partly_kept"] == [2] for r in page["results"])


def test_an_article_in_json_ld_is_the_article(cases):
    assert of_kind(cases["offpage"], "script data") == [("article", ".K....")]
    assert cases["offpage"]["reference_fit"] == 1


def test_without_labels_the_one_that_finds_it_is_the_pick(store):
    html = (Path(__file__).parent / "cases" / "offpage.html").read_text(encoding="utf-8")
    results = run_pages(store, [from_text("a", html)], "resiliparse", "trafilatura")
    assert decide(store, results).pick.label == "trafilatura"


def test_a_template_and_screen_reader_text_can_leak(cases):
    assert of_kind(cases["template"], "template") == [("boilerplate", "...KK.")]
    assert of_kind(cases["inline-leak"], "screen reader") == [("boilerplate", "KKKKK.")]


@pytest.mark.parametrize(
    ("markup", "kind"),
    [
        ("<video>{}</video>", "fallback"),
        ("<iframe>{}</iframe>", "fallback"),
        ("<noframes><p>{}</p></noframes>", "fallback"),
        ("<svg><foreignObject><p>{}</p></foreignObject></svg>", "drawing"),
        ('<div><template shadowrootmode="open"><p>{}</p></template></div>', "paragraph"),
        ('<div><template shadowmode="open"><p>{}</p></template></div>', "paragraph"),
    ],
)
def test_all_that_an_extractor_can_return_is_a_unit(markup, kind):
    assert units_of("<p>First</p>" + markup.format(STORY))[1:] == [(STORY, kind)]


def test_a_cell_with_only_a_symbol_is_a_unit():
    assert units_of("<table><td>Rye<td>✓</table><p>✓</p>") == [("Rye", "table"), ("✓", "table")]


def test_a_mark_on_an_inline_element_labels_that_part_alone(store):
    html = article([f'{STORY} <span data-unit="boilerplate">Buy the print edition</span>'], True)
    results = run_pages(store, [from_text("a", html)], "resiliparse")
    assert results.pages[0].labels == "bbaabb"
    assert (results.value("lost")[0], results.totals["leaked_units"][0]) == (0, 1)


def test_an_empty_shell_is_named_and_its_reference_is_not_blamed(store):

    shell = from_text("a", '<div id="root"></div><script src="/app.js"></script>')
    results = run_pages(store, [replace(shell, reference=STORY)], "resiliparse")
    verdict = decide(store, results)
    [said] = wall_warnings(verdict.standing)
    assert "empty shell" in said and "Save it" in said
    assert cautions(store, verdict, TEAM) == []


def test_zero_width_spaces_cost_a_faithful_output_nothing(store):
    html = (Path(__file__).parent / "cases" / "invisible.html").read_text()
    reference = "\n".join(text for text, _ in units_of(html)[1:-1]).replace("\u200b", "")
    page = replace(from_text("invisible", html), reference=reference)
    results = run_pages(store, [page], "resiliparse", "trafilatura")
    assert results.value("score").tolist() == [1, 1]
    assert results.value("damaged").tolist() == [0, 0]
