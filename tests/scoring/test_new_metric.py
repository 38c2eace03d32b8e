"""The recipe "Add a metric" in docs/metrics.md: its one entry must show up everywhere."""

import csv
import json
import re
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.sample_pages import PARAGRAPHS, article

SIXWAY_WITH_THE_ENTRY = """
import sys
from sixway.scoring import metrics

added = eval(sys.argv.pop(1), vars(metrics))
metrics.METRICS[added.name] = added
"""
COMMAND = "from sixway.cli import main; sys.exit(main())"
BREAKDOWN = """
from sixway.runs.results import load_results
from sixway.store import open_store
from sixway.views.breakdown import page_table
from sixway.views.headline import metrics_of

results = load_results(open_store("results.db"), sys.argv[1])
cell = page_table(results, [0], added.name).rows[0][1]
print(added.name in metrics_of(results), cell.text, bool(cell.link))
"""


@pytest.fixture(scope="module")
def sixway(tmp_path_factory):
    """Run a command in a process that has the entry, on 12 pages of a heading and 3 paragraphs."""
    recipe = (ROOT / "docs" / "metrics.md").read_text().partition("## Add a metric")[2]
    entry = re.search(r"```python\n(.*?)```", recipe, re.DOTALL)[1]
    folder = tmp_path_factory.mktemp("new metric")
    (folder / "pages").mkdir()
    texts = {f"p{n}": [f"{text} Item {n}." for text in PARAGRAPHS[:3]] for n in range(12)}
    for name, own in texts.items():
        (folder / "pages" / f"{name}.html").write_text(article(own, marked=True))
    for file, kept in (("all.json", 3), ("two.json", 2)):
        (folder / file).write_text(json.dumps({n: "\n".join(t[:kept]) for n, t in texts.items()}))

    def call(*arguments, code=COMMAND, status=0):
        done = subprocess.run(
            [
                sys.executable,
                "-c",
                SIXWAY_WITH_THE_ENTRY + code,
                entry,
                *arguments,
                "--db=results.db",
            ],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done.stdout

    return call


@pytest.fixture(scope="module")
def run(sixway):
    return json.loads(sixway("run", "pages", "--predictions=two.json", "--json"))


def test_the_terminal_shows_it(sixway):
    further = sixway("run", "pages", "--predictions=two.json", "--details")
    further = further.partition("Further figures:")[2]
    assert "Block F1" in further and "0.667" in further and "12/12 answered" in further


def test_json_and_csv_have_it_with_its_range(sixway, run):
    record = run["contenders"][-1]
    low, high = record["intervals"]["block_f1"]
    assert low < record["block_f1"] == 2 / 3 < high
    row = list(csv.DictReader(sixway("export", run["run"], "--format=csv").splitlines()))[-1]
    assert [float(row[f"block_f1{end}"]) for end in ("_low", "", "_high")] == [low, 2 / 3, high]


def test_breakdown_offers_it(sixway, run):
    assert sixway(run["run"], code=BREAKDOWN).split() == ["True", "0.667", "True"]


def test_diff_shows_it_and_gates_on_it(sixway):
    printed = sixway("diff", "all.json", "two.json", "pages", "--markdown", status=1)
    assert "| Block F1 | 0.857" in printed and "Block F1 is worse by 0.1905" in printed
