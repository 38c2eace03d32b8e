"""Every form in which a contender can be named, on the command line or in Python.

A browser can name only built-in extractors, and never comes through here.
"""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.extractors.contender import parse_settings
from sixway.extractors.own import COMMAND
from sixway.extractors.registry import copy_in_the_way
from sixway.progress import Progress, unwatched

MARKDOWN_COMMAND = f"markdown-{COMMAND}"
_SETTINGS = r"(?::(?P<settings>\s*[A-Za-z_]\w*\s*=.*))?"
_COPY = re.compile(
    r"(?P<name>[\w-]+)(?:\s*\[(?P<extras>[\w\s,.-]*)\])?"
    rf"(?:\s+@\s*|@(?=[./~]|git\+))(?P<source>.*?){_SETTINGS}",
    re.S,
)
_FUNCTION = re.compile(
    r"(?P<place>[^=]+?)::(?P<name>[^:=]*)(?:==(?P<version>\w+))?(?::(?P<settings>.*))?", re.S
)


@dataclass(frozen=True)
class Permissions:
    """How functions and commands are run."""

    python: str | os.PathLike[str] | None = None
    """The interpreter for functions, or its environment's folder."""
    network: bool = False


def is_own_spec(spec: str) -> bool:
    """Say whether a spec names the user's own code: a command, a copy or a function."""
    is_command = spec.startswith((COMMAND, MARKDOWN_COMMAND))
    return is_command or bool(_COPY.fullmatch(spec) or _FUNCTION.fullmatch(spec))


def as_contender(
    named: str | Callable[..., object] | Contender,
    permissions: Permissions | None = None,
    progress: Progress = unwatched,
) -> Contender:
    """Return the contender that is named.

    This runs the code that is named, so `named` must never come from a browser or a store.
    """
    if isinstance(named, Contender):
        return named
    if isinstance(named, str) and not is_own_spec(named):
        if named.partition(":")[0].endswith(".py"):
            raise UserError(f"Name the function too, as in {named.partition(':')[0]}::extract.")
        return Contender.parse(named)
    from sixway.runtimes.own import commands, copies, functions

    permissions = permissions or Permissions()
    python, network = permissions.python, permissions.network
    if callable(named):
        return functions.from_callable(named, {}, python, network)
    if not isinstance(named, str):
        raise UserError(f"An extractor is a name or a function, not {type(named).__name__}.")
    if named.startswith((COMMAND, MARKDOWN_COMMAND)):
        line = named.partition(":")[2]
        return commands.from_command(line, named.startswith(MARKDOWN_COMMAND), network)
    found = _COPY.fullmatch(named) or _FUNCTION.fullmatch(named)
    assert found
    name, settings = found["name"].strip(), parse_settings(found["settings"] or "", named)
    if found.re is _COPY:
        extras = (found["extras"] or "").replace(",", " ").split()
        return copies.from_copy(name, extras, found["source"].strip(), settings, progress)
    place = found["place"].strip()
    contender = functions.from_name(place, name, settings, python, network, progress)
    if found["version"] not in (None, contender.version):
        raise UserError(f"{contender.name} has changed since it was version {found['version']}.")
    return contender


def copies_not_run(contenders: Iterable[Contender]) -> list[str]:
    """Warn of each release that an editable install or PYTHONPATH seems to replace."""
    named = list(contenders)
    copied = {each.name for each in named if each.is_own}
    said = (copy_in_the_way(each.extractor) for each in named if each.name not in copied)
    return list(dict.fromkeys(filter(None, said)))
