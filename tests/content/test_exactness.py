"""Three properties of alignment, on made-up pages and on the tables of real ones."""

import random
from collections import Counter
from itertools import compress, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixway.content.alignment import UnitIndex, align
from sixway.content.text import keys_of
from sixway.content.units import cut, parse
from sixway.inputs import read_paths
from sixway.vocabulary import KEPT, NONE, WHOLE
from tests.sample_pages import PARAGRAPHS

NUMBER = st.from_regex(r"-?[0-4]{1,2}(\.[0-4])?%?", fullmatch=True)
SYMBOL = st.sampled_from(["✓", "✗", "—", "★", "★★", "?"])
WORDS = st.lists(st.sampled_from(["a", "A", "b", "ab", "Home", "harbour", "3", "港"]), min_size=1)
# Long units that hold each other, and whose letters are those of several short ones.
PROSE = st.builds(
    lambda first, count: " ".join(PARAGRAPHS[0].split()[first : first + count]),
    st.integers(0, 6),
    st.integers(1, 14),
)
UNITS = st.lists(NUMBER | SYMBOL | WORDS.map(" ".join) | PROSE, max_size=40)
thorough = settings(max_examples=300)


def credited(index, text):
    found = align(index, text)
    return Counter(
        u for u, amount in zip(index.texts, found.amounts, strict=True) if amount != NONE
    )


def kept_keys(index, text):
    """Units with the same letters stand in for each other once those written alike are used up."""
    amounts = align(index, text).amounts
    return Counter(compress(index.keys, (amount in KEPT for amount in amounts)))


def some_of(items, draw, share=0.6):
    return [item for item in items if draw.random() < share]


def table_of_numbers(rows, draw):
    def row(year):
        rates = (f"{draw.uniform(-5, 10):.1f}%" for _ in range(2))
        return [str(year), *rates, str(draw.randrange(100)), str(draw.randrange(10))]

    return [row(1000 + number) for number in range(rows)]


@thorough
@given(UNITS, st.sampled_from(["\n", "\n\n", " ", " | ", "\t", ""]))
def test_the_pages_own_text_keeps_every_unit(units, joint):
    if not joint:  # Two stars that are run together are the same as one cell with both.
        units = [unit for unit in units if "★" not in unit]
    assert align(UnitIndex(units), joint.join(units)).amounts == WHOLE * len(units)


@thorough
@given(UNITS, st.randoms(use_true_random=False))
def test_any_subset_in_order_is_found_and_nothing_else(units, draw):
    subset = some_of(units, draw)
    assert credited(UnitIndex(units), "\n".join(subset)) == Counter(subset)


@thorough
@given(st.lists(NUMBER, max_size=60), st.sampled_from([" ", " | ", "\t"]), st.integers())
def test_any_subset_of_numbers_on_one_line_is_found(units, joint, seed):
    subset = some_of(units, random.Random(seed))
    assert credited(UnitIndex(units), joint.join(subset)) == Counter(subset)


@thorough
@given(UNITS, st.randoms(use_true_random=False))
def test_removing_lines_never_adds_a_unit(units, draw):
    lines = [*some_of(units, draw), *some_of(units, draw, 0.1), "An unrelated caption"]
    draw.shuffle(lines)
    index = UnitIndex(units)
    before = kept_keys(index, "\n".join(lines))
    assert kept_keys(index, "\n".join(some_of(lines, draw))) <= before


@pytest.mark.parametrize("cells", [" ", " | ", "\n", ""])
@pytest.mark.parametrize("order", ["whole", "some rows", "rows moved"])
def test_a_table_of_numbers(cells, order):
    draw = random.Random(0)
    table = table_of_numbers(1000, draw)
    units = ["Home", "3", "34", PARAGRAPHS[0], *(cell for row in table for cell in row), "Next"]
    rows = some_of(table, draw) if order == "some rows" else list(table)
    if order == "rows moved":
        draw.shuffle(rows)
    text = "\n".join([PARAGRAPHS[0], *map(cells.join, rows)])
    found = align(UnitIndex(units), text).amounts
    years = {row[0] for row in rows}
    assert found == "0003" + "".join("03"[row[0] in years] * len(row) for row in table) + "0"


def test_cells_that_are_moved_within_their_row_are_kept():
    table = table_of_numbers(50, random.Random(1))
    text = "\n".join(f"| {' | '.join(row[::-1])} |" for row in table)
    assert set(align(UnitIndex([cell for row in table for cell in row]), text).amounts) == {WHOLE}


def test_a_lists_numbers_and_bullets_are_not_its_pages_cells():
    first, second, _ = PARAGRAPHS
    units = [first, "Rye", second, "Oats", "Sold", "1", "2", "-"]
    text = f"1. {first}\n2. Rye\n- {second}\n- Oats\n| Sold |\n|---|"
    assert align(UnitIndex(units), text).amounts == "33333000"


def test_a_part_that_stands_before_its_blocks_own_text_is_whole():
    texts = [u.text for u in cut(parse('<p><span class="sr-only">Current page</span>1</p>'))]
    assert align(UnitIndex(texts), "\n".join(texts)).amounts == WHOLE * 2


@pytest.mark.corpus
def test_the_properties_hold_on_real_pages_with_tables(corpora):
    pages = (page for page in read_paths([corpora / "wcxb.zip"]) if page.html.count("<td") > 60)
    draw, checked = random.Random(0), 0
    for page in islice(pages, 60):
        units = cut(parse(page.html))
        texts = [unit.text for unit in units]
        index, checked = UnitIndex(texts), checked + 1
        assert set(align(index, "\n".join(texts)).amounts) == {WHOLE}, page.name
        subset = some_of(texts, draw)
        assert credited(index, "\n".join(subset)) == Counter(subset), page.name
        cells = [unit.text for unit in units if unit.kind == "table"]
        rows = [" | ".join(cells[at : at + 4]) for at in range(0, len(cells), 4)]
        before = kept_keys(index, "\n".join(rows))
        assert Counter(filter(None, keys_of(cells))) <= before, page.name
        assert kept_keys(index, "\n".join(some_of(rows, draw))) <= before, page.name
    assert checked == 60
