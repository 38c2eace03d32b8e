"""Each case says why it is one, and quotes both sides as they are written."""

import json

from sixway.analysis.compare.changes import unit_changes
from sixway.analysis.compare.comparison import Side, compare
from sixway.cli import main
from sixway.inputs import from_text
from sixway.runs.results import load_results, page_detail
from sixway.store.runs import list_runs
from sixway.views.compare import comparison_blocks, units_table
from sixway.views.damage import cases_of, share_cell, side_by_side
from sixway.views.document import TEAM
from tests.sample_pages import PARAGRAPHS, article, run_pages

CODE = "app = Flask(__name__)\nif ready {\n\n    serve(app)\n}"
HTML = article(PARAGRAPHS).replace("</h1>", f"</h1><pre>{CODE}</pre><pre>never_kept()</pre>")


def test_code_without_its_fence(store, store_location, tmp_path):
    (tmp_path / "page.html").write_text(HTML)
    output = {"page": {"markdown": "\n\n".join([CODE, *PARAGRAPHS])}}
    (tmp_path / "ours.json").write_text(json.dumps(output))
    files = [str(tmp_path / "page.html"), f"--predictions={tmp_path / 'ours.json'}"]
    assert main(["run", *files, "--db", store_location]) == 0

    results = load_results(store, list_runs(store)[0].id)
    detail = page_detail(store, results, 0)
    [row] = side_by_side(store, results, detail, 0, cases_of(detail, 0, "code")).rows
    assert row[0].text == "Code not intact. It is not marked as a block of code."
    assert row[1].text == row[2].text == CODE
    cell = share_cell(results, 0, "code_intact_share")
    assert (cell.text, cell.note) == ("0/1", "pages have 2")


def test_a_comparison_without_labels_has_score_structure_tokens_and_links(store):
    specs = "resiliparse", "resiliparse:main_content=False"
    results = run_pages(store, [from_text("page", HTML)], *specs)
    comparison = compare(Side(results, 0), Side(results, 1))
    table = comparison_blocks(store, comparison, TEAM)[1].table
    rows = {row[0].text: row for row in table.rows}
    assert rows["Score"][1].text.startswith("≈") and rows["Score"][3].text.startswith("-")
    assert rows["Code intact"][2].note == "2/2" and rows["Tokens for a page"][5].text == "more"

    changed = unit_changes(store, comparison).units(store)
    link = units_table(comparison, changed, 100).rows[0][3].link
    assert f"run={results.run.id}" in link and f"block={changed[0].unit + 1}" in link
