"""The contenders that the screens offer: the built-in ones, and those that the host has named."""

import argparse
import os
import shlex
import threading
from dataclasses import dataclass
from functools import cache
from typing import NoReturn

from sixway.errors import UserError
from sixway.extractors import BUILT_IN, Contender
from sixway.runtimes.own import Permissions, as_contender
from sixway.runtimes.own.options import add_contenders, permissions

VARIABLE = "SIXWAY_CONTENDERS"
_looking = threading.Lock()


@dataclass
class _Named:
    """A contender that the host has named, as it was when its files were last looked at."""

    spec: str
    permissions: Permissions
    contender: Contender


@dataclass(frozen=True)
class Offer:
    """A contender that a screen lists."""

    title: str
    contender: Contender
    problem: str | None = None
    """Why its files, as they are now, cannot be run."""

    def chosen(self) -> Contender:
        """Return the contender to run. Raises UserError if its files have a problem."""
        if self.problem:
            raise UserError(self.problem)
        return self.contender


class _Parser(argparse.ArgumentParser):
    """A parser that raises UserError where argparse would end the process."""

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{VARIABLE} takes what `sixway serve` does, such as -e SPEC: {message}.")


def offers() -> dict[str, Offer]:
    """Return the offers, each by a name that lasts. One with edited files is as it is now."""
    found = {name: Offer(each.title, Contender.of(name)) for name, each in BUILT_IN.items()}
    with _looking:
        for named in _named(os.environ.get(VARIABLE, "")):
            problem = None
            own = named.contender.own
            if own and own.may_have_changed:
                try:
                    named.contender = as_contender(named.spec, named.permissions)
                except UserError as error:
                    problem = str(error)
            if all(offer.contender != named.contender for offer in found.values()):
                title = _title(named.contender)
                while title in found:
                    title += "′"
                found[title] = Offer(title, named.contender, problem)
    return found


@cache
def _named(line: str) -> list[_Named]:
    """Return the contenders that a line of `-e SPEC` options names."""
    parser = _Parser(add_help=False)
    add_contenders(parser)
    try:
        args = parser.parse_args(shlex.split(line))
    except ValueError as error:
        parser.error(str(error))
    allowed = permissions(args)
    return [_Named(spec, allowed, as_contender(spec, allowed)) for spec in args.extractor or ()]


def _title(contender: Contender) -> str:
    """Return a contender's title, with whatever sets it apart from the default in brackets."""
    extractor = contender.extractor
    local = contender.version.partition("+")[2]
    notes = [f"{k}={v}" for k, v in contender.settings if (k, v) not in extractor.preset.items()]
    if local:
        notes.insert(0, "working copy" if local.startswith("local") else local.rpartition(".")[0])
    elif not contender.is_own and contender.version != Contender.of(contender.name).version:
        notes.insert(0, contender.version)
    return f"{extractor.title} ({', '.join(notes)})" if notes else extractor.title
