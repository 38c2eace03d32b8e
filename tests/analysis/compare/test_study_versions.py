"""The table in docs/study.md, and the reasons that it gives, against the real extractors."""

import re

import pytest

from sixway.extractors import Contender
from sixway.paths import APP_ROOT
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.runtimes import Task, shared_pool
from sixway.suites.importing import built_in_suite
from tools.fixtures.study import study_suite

pytestmark = pytest.mark.registry

MANUAL = (APP_ROOT / "docs" / "study.md").read_text(encoding="utf-8")
SPECS = {spec.split("==")[0]: spec for spec in re.findall(r"-e (\S+)", MANUAL)}
PAGES = {page.name.removesuffix(".html"): page for page in study_suite()}
PROMOS = [name for name in PAGES if name.startswith("sibling-promo")]


def test_our_column_is_what_the_studys_versions_give(store):
    contenders = [Contender.parse(spec) for spec in SPECS.values()]
    run_id = create_run(store, built_in_suite(store, "study").id, contenders)
    execute(store, run_id)
    results, checked = load_results(store, run_id), set()
    slots = {contender.label: contender.slot for contender in results.contenders}
    for name, figure, ours in re.findall(r"^\| (\w+) \| (.+?) \| .+? \| (.+?) \|", MANUAL, re.M):
        if name in slots:
            t = {count: f"{totals[slots[name]]:.0f}" for count, totals in results.totals.items()}
            figures = {
                "Recall": f"{results.value('recall')[slots[name]]:.4f}",
                "F1": f"{results.value('token_f1')[slots[name]]:.4f}",
                "Precision": f"{results.value('token_precision')[slots[name]]:.4f}",
                "Leaked": t["leaked_units"],
                "Contaminating tokens": t["contaminating_tokens"],
                "Answered": f"{t['answered']}/22",
                "Mixed answered": f"{t['mixed_answered']}/11",
            }
            assert ours == figures[figure], (name, figure)
            checked.add(name)
    assert len(checked) == 6


def faults(spec, page, edit=("", "")):
    task = Task(Contender.parse(spec), page.html.replace(*edit).encode())
    text = shared_pool().submit(task).result().text
    return [
        u.kind for u in page.units if u.label and (u.sentinel in text) != (u.label == "article")
    ]


@pytest.mark.parametrize(
    ("name", "page", "cure"),
    [
        *(
            ("resiliparse", page, ("<article>", '<article role="main">'))
            for page in ("realistic-page", *PROMOS)
        ),
        ("readability", "twin-neutral", ('"x4"', '"site-footer"')),
        ("trafilatura", "twin-neutral", ('"x4"', '"site-footer"')),
        ("trafilatura", "realistic-page", "include_comments=false"),
        ("trafilatura", "near-empty", "min_extracted_size=10"),
        ("newspaper4k", "near-empty", ("until spring", "until the end of the spring")),
    ],
)
def test_each_reason_holds(name, page, cure):
    spec, page = SPECS[name], PAGES[page]
    assert faults(spec, page)
    assert not (
        faults(f"{spec}:{cure}", page) if isinstance(cure, str) else faults(spec, page, cure)
    )


def test_justext_is_silent_where_no_paragraph_is_long():
    short = [name for name, page in PAGES.items() if all(len(u.text) <= 200 for u in page.units)]
    assert len(short) == 5
    for name in short:
        article = {"paragraph", "list item"}
        assert article & {*faults(SPECS["justext"], PAGES[name])}
        still = article & {*faults(SPECS["justext"] + ":length_high=115", PAGES[name])}
        assert bool(still) == (name == "near-empty")
