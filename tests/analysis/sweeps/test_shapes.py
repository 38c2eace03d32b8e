from hypothesis import given
from hypothesis import strategies as st

from sixway.analysis.sweeps.curves import Step, bisect, shape_of


def shape(values, figure):
    figures = [figure(value) for value in values]
    return shape_of(values, figures, lambda step, least: bisect(step, figure, least))


@given(st.integers(0, 9999))
def test_a_cliff_is_found_to_the_whole_number(edge):
    found = shape([0, 2500, 10_000], lambda value: float(value <= edge))
    assert (found.name, found.cliff) == ("cliff", Step(edge, edge + 1, 1, 0))


@given(st.integers(1, 1000))
def test_a_cliff_in_a_fraction_is_found_to_three_places(thousandths):
    cliff = shape([0.0, 1.0], lambda value: float(value >= thousandths / 1000)).cliff
    assert (cliff.low, cliff.high) == ((thousandths - 1) / 1000, thousandths / 1000)


def test_a_ramp_between_two_points_is_a_slope():
    assert shape([0, 100, 200, 300], lambda v: min(max(v - 100, 0), 100) / 100).name == "slope"


def test_equal_stairs_are_a_slope():
    assert shape([0, 100, 200], lambda value: value // 100 / 2).name == "slope"


def test_a_trifle_is_flat():
    assert shape([0, 100], lambda value: 0.9 + (value > 50) / 1000).name == "flat"
