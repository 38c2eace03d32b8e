"""`sixway diff` on predictions files, as a pull request would use it."""

import json

import pytest

from sixway.cli import main
from tests.sample_pages import PARAGRAPHS, article


@pytest.fixture
def diff(tmp_path, capsys):
    def call(change, *options, marked=True, after="after.json"):
        (folder := tmp_path / f"pages {marked}").mkdir(exist_ok=True)
        texts = {
            f"p{n}": [f"{text} Item {n} of {k}." for k, text in enumerate(PARAGRAPHS * 9)]
            for n in range(4)
        }
        for name, own in texts.items():
            (folder / f"{name}.html").write_text(article(own, marked))
        for file, made in (("before.json", lambda name, own: own), ("after.json", change)):
            outputs = {name: "\n".join(made(name, own)) for name, own in texts.items()}
            (tmp_path / file).write_text(json.dumps(outputs))
        sides = [str(tmp_path / side) if "." in side else side for side in ("before.json", after)]
        status = main(["diff", *sides, str(folder), *options, f"--db={tmp_path}/results.db"])
        return status, capsys.readouterr().out

    return call


def dropping(name, own):
    return own[:1] if name == "p2" else own[:-1]


def test_markdown_leads_with_the_outcome_and_the_worst_page_and_spreads_its_blocks(diff):
    status, printed = diff(dropping, "--markdown", "--units", "5")
    assert (status, printed.splitlines()[0]) == (1, "**Regression in 1 of 1 comparison.**")
    listed = [line.split(" | ")[1] for line in printed.splitlines() if line.startswith("| newly")]
    assert listed == ["p2.html", "p0.html", "p1.html", "p3.html", "p2.html"]
    assert printed.index("| p2.html | -") < printed.index("| p0.html | -")


@pytest.mark.parametrize(
    ("options", "status"),
    [((), 2), (("--max-lost", "0"), 2), (("--max-lost", "29"), 0), (("--max-leaked", "0"), 0)],
)
def test_a_gate_that_cannot_judge_does_not_pass(diff, options, status):
    found, printed = diff(dropping, *options, marked=False)
    assert (found, "No regression" in printed) == (status, not status)
    assert json.loads(diff(dropping, *options, "--json", marked=False)[1])["passed"] == (not status)


def test_the_gate_for_any_change_sees_a_space(diff):
    def spacing(name, own):
        return [*own, " "] if name == "p1" else own

    assert diff(spacing, marked=False)[0] == diff(spacing, "--max-changed", "1")[0] == 0
    status, printed = diff(spacing, "--max-changed", "0", marked=False)
    assert (status, "Pages changed: 1; 0 allowed: p1.html" in printed) == (1, True)


def test_damage_is_a_gate_that_needs_no_labels(diff):
    def fusing(name, own):
        return [own[0].replace("old crane", "oldcrane"), *own[1:]]

    status, printed = diff(fusing, "--max-damaged", "3", "--json", marked=False)
    [found] = json.loads(printed)["comparisons"]
    assert (status, found["unit_totals"]["newly damaged"]) == (1, 4)
    assert [reason.split()[0] for reason in found["regressions"]] == ["Damaged", "Blocks"]


def test_a_file_can_be_held_against_an_extractor(diff):
    [found] = json.loads(diff(dropping, "--json", after="resiliparse")[1])["comparisons"]
    assert "(file)" in found["before"]["contender"] and "resiliparse" in found["after"]["contender"]
