import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.analysis.sweeps import SweepPlan
from sixway.errors import UserError
from sixway.extractors import EXTRACTORS, Contender

JUSTEXT = Contender.of("justext")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("length_high=100:140:20", (100, 120, 140)),
        ("length_high=300, 100:110:10, 100", (100, 110, 300)),
        ("stopwords_low=0.1:0.3:0.1", (0.1, 0.2, 0.3)),
        ("max_good_distance=none,5,2", (2, 5, None)),
        ("no_headings", (False, True)),
        ("language=German,no stoplist", ("German", "no stoplist")),
    ],
)
def test_values_are_read_in_their_own_type(text, values):
    assert SweepPlan.parse(JUSTEXT, [text]).axes[0].values == values


def test_free_text_keeps_its_commas():
    plan = SweepPlan.parse(Contender.of("resiliparse"), ["skip_elements=none;nav, footer"])
    assert plan.axes[0].values == (None, "nav, footer")


@pytest.mark.parametrize(
    ("axes", "named"),
    [
        (["lenght_high"], "lenght_high"),
        (["length_high=1,tall"], "length_high.*'tall'"),
        (["length_high=1:2:0.5"], "length_high.*'1.5'"),
        (["max_link_density=0:2:1"], "max_link_density.*'2'"),
        (["length_high=9:1:1"], "no range for length_high"),
        (["length_high=1:9:0"], "no range for length_high"),
        (["length_high=nan:9:1"], "no range for length_high"),
        (["length_high=0:1e999999:1"], "over 500 points"),
        (["length_high=150"], "at least two values"),
        (["length_high", "length_high"], "named twice"),
        (["length_high=1:30:1", "length_low=1:30:1"], "900 points"),
        (["length_high", "length_low", "no_headings"], "one parameter or two"),
    ],
)
def test_a_mistake_is_refused_by_name(axes, named):
    with pytest.raises(UserError, match=named):
        SweepPlan.parse(JUSTEXT, axes)


@pytest.mark.parametrize("name", EXTRACTORS)
def test_every_suggested_value_can_be_swept(name):
    for param in EXTRACTORS[name].params:
        if param.suggested:
            plan = SweepPlan.parse(Contender.of(name), [param.name])
            assert len({plan.slot(point) for point in plan.points}) == len(param.suggested)


@given(st.text("0123456789:,.-e naif", max_size=14))
def test_any_text_gives_rising_values_or_a_clear_error(text):
    try:
        values = SweepPlan.parse(JUSTEXT, [f"length_high={text}"]).axes[0].values
    except UserError:
        return
    assert list(values) == sorted(set(values))
    assert all(type(value) is int and value >= 0 for value in values)
