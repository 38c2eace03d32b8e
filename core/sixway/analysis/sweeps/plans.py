"""What a sweep tries: one parameter, a grid of two, or every parameter in turn."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from sixway.errors import UserError
from sixway.extractors import Contender, Param, Params, Value

MAX_POINTS = 500


@dataclass(frozen=True)
class Axis:
    """One parameter, and the values that a sweep gives it."""

    param: Param
    values: tuple[Value, ...]

    @classmethod
    def parse(cls, base: Contender, text: str) -> "Axis":
        """Read PARAM, PARAM=A,B,C or PARAM=FIRST:LAST:STEP. Numbers come out in order."""
        name, _, given = text.partition("=")
        param = base.extractor.param(name.strip())
        if not given.strip():
            values = [param.parse(value) for value in param.suggested]
        elif param.bounds:
            values = [value for part in given.split(",") for value in _numbers(param, part)]
        else:
            # A selector or an XPath can hold commas.
            separator = "," if param.suggested else ";"
            values = [param.parse(part) for part in given.split(separator)]
        values = list(dict.fromkeys(values))
        if len(values) < 2:
            example = ",".join(map(str, param.suggested[:3])) or "none;FIRST;SECOND"
            raise UserError(f"Give {param.name} at least two values, as in {param.name}={example}.")
        if param.bounds:
            values.sort(key=lambda value: (value is None, value))
        return cls(param, tuple(values))

    @property
    def name(self) -> str:
        """The parameter's name."""
        return self.param.name

    @property
    def is_numeric(self) -> bool:
        """Whether all values are numbers, so that they make a curve."""
        return self.param.bounds is not None and None not in self.values


@dataclass(frozen=True)
class SweepPlan:
    """The starting settings of a sweep, and the axes along which it changes them."""

    base: Contender
    axes: tuple[Axis, ...]
    in_turn: bool = False
    """Each axis is swept alone, with the others as in `base`."""

    @classmethod
    def parse(cls, base: Contender, axes: Sequence[str]) -> "SweepPlan":
        """Read a plan from the text of its axes.

        With no axis, every parameter that can change the text is swept in turn.
        """
        if not axes:
            names = [param.name for param in base.extractor.params if param.tunable]
            if not names:
                raise UserError(f"{base.extractor.title} has no parameter with values to try.")
            return cls(base, tuple(Axis.parse(base, name) for name in names), in_turn=True)
        if len(axes) > 2:
            raise UserError("A sweep takes one parameter or two. `sixway tune` searches more.")
        plan = cls(base, tuple(Axis.parse(base, text) for text in axes))
        if len({axis.name for axis in plan.axes}) < len(axes):
            raise UserError(f"{plan.axes[0].name} is named twice. Choose two different parameters.")
        if len(plan.points) > MAX_POINTS:
            raise UserError(f"That is {len(plan.points):,} points. A sweep has up to {MAX_POINTS}.")
        return plan

    @cached_property
    def points(self) -> list[dict[str, Value]]:
        """The values of the swept parameters at each point."""
        if self.in_turn:
            return [{axis.name: value} for axis in self.axes for value in axis.values]
        grid = itertools.product(*(axis.values for axis in self.axes))
        return [dict(zip([axis.name for axis in self.axes], row, strict=True)) for row in grid]

    @cached_property
    def slots(self) -> dict[Contender, int]:
        """The slot of each contender in the sweep's run. `base` is the first."""
        everyone = dict.fromkeys([self.base, *map(self.base.with_params, self.points)])
        return {contender: slot for slot, contender in enumerate(everyone)}

    def slot(self, point: Params) -> int:
        """Return the slot of the contender at this point."""
        return self.slots[self.base.with_params(point)]

    def lines(self, axis: Axis) -> list[dict[str, Value]]:
        """Return what is held still in each series of points along this axis.

        The series that holds the other parameter at its starting value comes first.
        """
        if self.in_turn or len(self.axes) == 1:
            return [{}]
        (other,) = (each for each in self.axes if each != axis)
        start = self.base.params.get(other.name, other.param.default)
        return [{other.name: value} for value in sorted(other.values, key=lambda v: v != start)]

    @property
    def title(self) -> str:
        """The name under which the sweep is stored."""
        swept = " by ".join(axis.name for axis in self.axes)
        return f"{described(self.base)}: {'every parameter in turn' if self.in_turn else swept}"


def described(contender: Contender) -> str:
    """Name a contender by its extractor, its version and any settings that are not the usual."""
    extractor = contender.extractor
    own = {k: v for k, v in contender.settings if (k, v) not in extractor.preset.items()}
    return f"{extractor.title} {contender.version}" + (f" ({written(own)})" if own else "")


def written(params: Params) -> str:
    """Write settings as "a=1, b=2"."""
    return ", ".join(f"{name}={value}" for name, value in params.items())


def _numbers(param: Param, text: str) -> list[Value]:
    """Read one number, or the range FIRST:LAST:STEP."""
    if ":" not in text:
        return [param.parse(text)]
    try:
        first, last, step = map(Decimal, text.split(":"))
        if not step > 0 or last < first:
            raise ValueError
        count = int(min((last - first) / step, Decimal(MAX_POINTS))) + 1
    except (ValueError, ArithmeticError):
        raise UserError(
            f"{text.strip()!r} is no range for {param.name}. Write FIRST:LAST:STEP, rising."
        ) from None
    if count > MAX_POINTS:
        raise UserError(f"{param.name}={text.strip()} has over {MAX_POINTS} points.")
    return [param.parse(str(first + step * index)) for index in range(count)]
