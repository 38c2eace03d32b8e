"""How an extractor describes itself. Forms, validation, sweeps and docs are derived from this."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from sixway.errors import UserError
from sixway.vocabulary import MARKDOWN, TEXT

Value = bool | int | float | str | None
Params = Mapping[str, Value]
Call = Callable[..., Any]
Output = str | dict[str, Any]
"""Text, or a dict with `text` or `markdown` and any of title, author and date.

Text that is not called `markdown` is in the contender's format.
"""

_IMPORTS = {"@cache": "from functools import cache", "Any": "from typing import Any"}
"""All that a call may use without importing it itself, with the import for each."""
_BOOLEANS = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}


@dataclass(frozen=True)
class Param:
    """One of an extractor's parameters, with its type, default and allowed values."""

    name: str
    type: type
    default: Value
    help: str
    bounds: tuple[float, float] | None = None
    """The least and greatest value that a number may have."""
    choices: tuple[str, ...] = ()
    sweep: tuple[Value, ...] = ()
    """Values worth trying. Tuning searches between the least and the greatest."""
    tunable: bool = True
    """False where the parameter adds markup, or cannot change the text."""
    of_call: bool = False
    """Whether Sixway's call deals with it alone, so that every version of the library has it."""

    @property
    def suggested(self) -> tuple[Value, ...]:
        """The values that a sweep tries unless it is given others."""
        return (False, True) if self.type is bool else self.sweep or self.choices

    def parse(self, value: Value) -> Value:
        """Return the value in this parameter's type. Raises UserError if it is not allowed."""
        text = str(value).strip()
        if self.default is None and text.lower() in ("none", "null", ""):
            return None
        try:
            return self._convert(text)
        except (ValueError, KeyError, OverflowError):
            raise UserError(f"{self.name} must be {self.expects}, not {text!r}.") from None

    @property
    def expects(self) -> str:
        """The values that it takes, in words."""
        if self.type is bool:
            return "true or false"
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.bounds is None:
            return "text"
        noun = "a whole number" if self.type is int else "a number"
        return f"{noun} from {self.bounds[0]:,} to {self.bounds[1]:,}"

    def _convert(self, text: str) -> Value:
        if self.type is bool:
            return _BOOLEANS[text.lower()]
        if self.bounds is None:
            if self.choices and text not in self.choices:
                raise ValueError
            return text
        number = float(text)
        if not math.isfinite(number) or not self.bounds[0] <= number <= self.bounds[1]:
            raise ValueError
        if self.type is int and not number.is_integer():
            raise ValueError
        return int(number) if self.type is int else number


@dataclass(frozen=True)
class AddOn:
    """What a library needs for some languages only. It is installed when a page needs it."""

    title: str
    languages: tuple[str, ...]
    """As the library is told them."""
    pins: tuple[str, ...]
    """Exact, since they are part of a stored extraction's key. They get no dependencies.

    An environment that has the first, and names it in `depends_on`, needs no add-on.
    """
    variable: str = "PYTHONPATH"
    """The environment variable by which the library finds its folder."""
    finish: Callable[[], None] | None = None
    """A self-contained function that is run once in that folder, and can import the pins."""
    by_hand: str = ""
    """The command that gives a user the same, where that is not to install the pins."""


def language_param(choices: Iterable[str], *sweep: str) -> Param:
    """Return the parameter that overrides the language which a library is told for each page."""
    help = "Use this language's stop words on every page, whatever its own."
    return Param("language", str, None, help, None, tuple(sorted(set(choices))), sweep, False, True)


def format_param(how: str, default: str = TEXT) -> Param:
    """Return the parameter `format`, for an extractor that can give both text and Markdown."""
    return Param("format", str, default, how, choices=(TEXT, MARKDOWN), tunable=False)


@dataclass(frozen=True, eq=False)
class Extractor:
    """All that Sixway knows about one library: how to install it, call it and set it."""

    name: str
    title: str
    package: str
    """Its name on PyPI or npm."""
    module: str
    """What a program imports."""
    colour: str
    call: Callable[..., Output] | Path | None
    """A self-contained `call_library(html, language, **options)`, or a JavaScript file with one.

    Workers run this very source, and it is what users are given to paste. The options also have
    `fields=True` where those are wanted, and `url` if it takes one. A JavaScript file stands beside
    its own package.json and lock, where what only some settings need is a development dependency.
    None for a user's function or command.
    """
    params: tuple[Param, ...]
    helpers: tuple[Callable[..., object], ...] = ()
    """Functions that `call` needs, and that go with its source."""
    shortcut: Callable[[Call], Call] | Path | None = None
    """A faster way to the same results, which a run's workers take.

    It is given the call, may hand the library quicker twins of its helpers, and returns the call to
    use. A JavaScript file is run after the call's.
    """
    shortcut_for: Mapping[str, str] = field(default_factory=dict)
    """The exact version of each package whose insides the shortcut was checked against. Any other
    version of the extractor runs without it."""
    pin: str | None = None
    """The version of a Python package that is not installed with Sixway, but on first use."""
    format: str = TEXT
    """What it gives unless a parameter `format` says otherwise."""
    converter: tuple[str, ...] = ()
    """The requirements that a Python call has for converting HTML."""
    html_for: str | None = None
    """The format for which a JavaScript call gives HTML, since the converters are in Python."""
    needs: Callable[[Params], tuple[str, ...]] = lambda params: ()
    """The other npm packages that a JavaScript call imports with these settings."""
    two_routes: Callable[[Params], bool] = lambda params: False
    """Whether the call builds its DOM otherwise than is documented, so that Cost times both."""
    takes_url: bool = False
    preset: Params = field(default_factory=dict)
    """What Sixway passes although it is not the library's default."""
    language: Callable[[str], str | None] = lambda code: None
    """From a page's ISO 639-1 code to what the library is told; None if it takes no language."""
    extras: tuple[str, ...] = ()
    """The light language extras, which are installed with it."""
    add_ons: tuple[AddOn, ...] = ()
    depends_on: tuple[str, ...] = ()
    """Other packages whose presence or version can change its text."""
    companions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Further requirements, by the range of versions that need them, such as "<3.0.1"."""
    accepted: Callable[[], Iterable[str]] | None = None
    """A self-contained function that names the options which the installed version has."""
    fields: bool = False
    """Whether it can give a title, an author and a date."""
    varies: bool = False
    """Whether the same page can get another text on the next call."""
    note: str = ""

    @property
    def runtime(self) -> Literal["python", "node"]:
        """What its call runs in."""
        return "node" if isinstance(self.call, Path) else "python"

    @property
    def node_project(self) -> Path:
        """The folder that holds a JavaScript call and its package.json."""
        assert isinstance(self.call, Path)
        return self.call.parent

    @cached_property
    def functions(self) -> str:
        """The source of the call and its helpers, as users are given it."""
        if self.call is None:
            return ""
        if isinstance(self.call, Path):
            return self.source.partition("module.exports")[0].strip()
        code = "\n\n".join(map(inspect.getsource, (*self.helpers, self.call)))
        imports = "\n".join(line for name, line in _IMPORTS.items() if name in code)
        return f"{imports}\n\n\n{code}".strip()

    @cached_property
    def source(self) -> str:
        """The source that a worker runs, which has the call under the name `extract`."""
        if self.call is None:
            return ""
        if isinstance(self.call, Path):
            return self.call.read_text(encoding="utf-8")
        # A working copy may run in an older Python, and a shortcut names types that are not here.
        return (
            f"from __future__ import annotations\n\n{self.functions}\n\n\n"
            f"extract = {self.call.__name__}\n"
        )

    def param(self, name: str) -> Param:
        """Return the parameter of this name. Raises UserError if there is none."""
        for param in self.params:
            if param.name == name:
                return param
        known = ", ".join(param.name for param in self.params) or "none"
        raise UserError(f"{self.name} has no parameter {name!r}. It has: {known}.")
