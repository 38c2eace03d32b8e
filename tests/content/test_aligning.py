import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.content.alignment import UnitIndex, align
from sixway.extractors import default_contenders
from sixway.paths import FIXTURES
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results, page_detail
from sixway.store.runs import Settings
from sixway.suites.importing import built_in_suite
from sixway.vocabulary import KEPT, MOST, PART
from tests.sample_pages import PARAGRAPHS

A, B, C = PARAGRAPHS
CHINESE = [
    "首页",
    "港口",
    "港口管理局今天上午开会，决定在冬天之前拆除旧起重机。",
    "渔民表示遗憾。",
    "博物馆希望保留驾驶室，费用尚未确定。",
    "关于我们",
]
JAPANESE = [
    "ホーム",
    "港の古いクレーンは、冬になる前に撤去されることが決まりました。",
    "漁師は残念だと話す。",
    "港",
]
ARABIC = [
    "الرئيسية",
    "الميناء",
    "قرر مجلس الميناء إزالة الرافعة القديمة قبل الشتاء، لأنها صدئة.",
    "وقال الصيادون إنهم آسفون.",
]


@pytest.mark.parametrize(
    ("units", "output", "amounts"),
    [
        ([A, B], "", "00"),
        ([], A, ""),
        (["Harbour", "Museum", A, B], f"{A}\n{B}", "0033"),
        (["Harbour", "Home", "Harbour", A], f"Harbour\n{A}", "0033"),
        (["Costs", "Plans", A, "Costs", B, "Plans"], f"{A}\nCosts\n{B}", "003330"),
        (["Title", A, "Yes", "No", B], f"TITLE{A}YesNo{B}", "33333"),
        ([A, "one", "two", B], f"{A}\n1. one\n2. two\n{B}", "3333"),
        ([A, "3", "4", "3", "5"], f"{A}\n| 3 | 4 |\n| 3 | 5 |", "33333"),
        ([A, "3", "4", "34"], f"{A}\n| 3 | 4 |", "3330"),
        ([A, "Home", B], f"{A}\nA photograph of a home by the sea\n{B}", "303"),
        ([A, B, A, C], f"{B}\n{A}\n{C}", "0333"),
        ([A, B, A, C], f"{A}\n{B}\n{A}", "3330"),
        ([A, A[:90], B], f"{A}\n{B}", "303"),
        ([f"{A} First.", f"{A} Second."], f"{A} Second.", "03"),
        ([A, B], f"{B}\n{A}", "33"),
        ([A, B], f"{A[:150]}\n{B[:70]}", "21"),
        ([A], f"{A[:100]} [a photograph] {A[100:-6]} (link) {A[-6:]}", "3"),
        (["Cafe\u0301 ﬁnale, STRASSE"], "Café finale straße", "3"),
        (CHINESE, "".join(CHINESE[2:5]), "003330"),
        (JAPANESE, "\n".join(JAPANESE[1:3]), "0330"),
        (ARABIC, "\n".join(ARABIC[2:]), "0033"),
    ],
)
def test_amounts(units, output, amounts):
    assert align(UnitIndex(units), output).amounts == amounts


def test_repeated_and_stray_text_are_told_apart():
    found = align(UnitIndex([A, B]), f"{A}\nA rusty crane\n{B}\n{A}")
    assert [claim.key for claim in found.repeats] == [found.index.keys[0]]
    assert found.stray_passages() == ["a rusty crane"]
    assert found.stray_letters == len("Arustycrane")


def test_many_identical_short_blocks_are_counted_not_guessed():
    amounts = align(UnitIndex([A, *["Yes"] * 3000]), "\n".join([A, *["Yes"] * 1000])).amounts
    assert amounts == "3" * 1001 + "0" * 2000


@given(
    st.integers(0, 10**6),
    st.lists(st.booleans(), min_size=1, max_size=30),
    st.sampled_from(["\n", "\n\n- ", " ", ""]),
)
def test_distinct_units_are_found_however_they_are_joined(seed, keep, joint):
    draw = random.Random(seed)

    def word():
        return "".join(draw.choices(string.ascii_lowercase, k=draw.randint(5, 9)))

    units = [" ".join(word() for _ in range(draw.choice([1, 2, 6, 30]))) for _ in keep]
    output = joint.join(unit for unit, kept in zip(units, keep, strict=True) if kept)
    assert align(UnitIndex(units), output).amounts == "".join("3" if k else "0" for k in keep)


TEXT = st.text("ab c日\u0301İ", max_size=60)


@given(st.lists(TEXT, max_size=8), st.lists(TEXT, max_size=8))
def test_no_span_or_unit_is_claimed_twice(units, lines):
    found = align(UnitIndex(units), "\n".join([*lines, *units[::2]]))
    spans = sorted(span for claim in found.claims + found.repeats for span in claim.spans)
    assert all(a[1] <= b[0] for a, b in zip(spans, spans[1:], strict=False))  # noqa: RUF007
    assert len({claim.unit for claim in found.claims}) == len(found.claims)
    assert len(found.amounts) == len(units)
    assert found.stray_letters >= 0


@pytest.mark.parametrize("suite", ["study", "shapes"])
def test_alignment_agrees_with_the_sentinels(store, suite):
    run_id = create_run(store, built_in_suite(store, suite).id, default_contenders(), Settings())
    execute(store, run_id)
    results, checked = load_results(store, run_id), 0
    for place, page in enumerate(results.pages):
        labels = FIXTURES / suite / page.name.replace(".html", ".labels.json")
        declared = json.loads(labels.read_bytes())["units"]
        for row in page_detail(store, results, place).extractions:
            for unit, amount in zip(declared, row.amounts, strict=True):
                if unit["label"]:
                    checked += 1
                    agrees = (unit["sentinel"] in row.text) == (amount in KEPT)
                    assert agrees or amount in (PART, MOST), (page.name, unit["text"])
    assert checked >= 91 * 6
