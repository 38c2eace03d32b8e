"""The contenders that the screens offer: the built-in ones, and those that the host has named."""

import argparse
import os
import shlex
import threading
from dataclasses import dataclass
from functools import cache
from typing import NoReturn

from sixway.cli.options import add_contenders, permissions
from sixway.errors import UserError
from sixway.extractors import BUILT_IN, Contender
from sixway.runtimes.own import Permissions, as_contender

VARIABLE = "SIXWAY_CONTENDERS"
_looking = threading.Lock()


@dataclass
class _Named:
    spec: str
    permissions: Permissions
    contender: Contender


@dataclass(frozen=True)
class Offer:
    title: str
    contender: Contender
    problem: str | None = None
    """Why its files, as they are now, cannot be run."""

    def chosen(self) -> Contender:
        if self.problem:
            raise UserError(self.problem)
        return self.contender


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{VARIABLE} takes what `sixway serve` does, such as -e SPEC: {message}.")


def offers() -> dict[str, Offer]:
    """By a name that lasts. One whose files were edited is offered as it is now."""
    found = {name: Offer(each.title, Contender.of(name)) for name, each in BUILT_IN.items()}
    with _looking:
        for named in _named(os.environ.get(VARIABLE, "")):
            problem = None
            if (own := named.contender.own) and own.may_have_changed:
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
    add_contenders(parser := _Parser(add_help=False))
    try:
        args = parser.parse_args(shlex.split(line))
    except ValueError as error:
        parser.error(str(error))
    allowed = permissions(args)
    return [_Named(spec, allowed, as_contender(spec, allowed)) for spec in args.extractor or ()]


def _title(contender: Contender) -> str:
    extractor, local = contender.extractor, contender.version.partition("+")[2]
    notes = [f"{k}={v}" for k, v in contender.settings if (k, v) not in extractor.preset.items()]
    if local:
        notes.insert(0, "working copy" if local.startswith("local") else local.rpartition(".")[0])
    elif not contender.is_own and contender.version != Contender.of(contender.name).version:
        notes.insert(0, contender.version)
    return extractor.title + f" ({', '.join(notes)})" * bool(notes)
