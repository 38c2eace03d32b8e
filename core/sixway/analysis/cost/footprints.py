"""Footprints in and out of the store. A failed install is noted beside the last good one."""

import time
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import insert, select

from sixway.analysis.cost.installs import Contents, Package, install_and_count
from sixway.extractors import EXTRACTORS, Contender
from sixway.runtimes import Unavailable
from sixway.runtimes.machine import describe_machine
from sixway.store import Store
from sixway.store.schema_cost import footprints

MIB = 2**20


@dataclass
class Footprint:
    contender: Contender
    contents: Contents | None = None
    """From the newest install that succeeded, as are `measured` and `machine`."""
    measured: float | None = None
    machine: dict[str, Any] | None = None
    problem: str | None = None
    """Why the newest install failed, if it did."""


def measure_footprint(store: Store, contender: Contender) -> None:
    try:
        outcome: dict[str, Any] = {"contents": asdict(install_and_count(contender))}
    except Unavailable as problem:
        outcome = {"problem": str(problem)}
    row = {"extractor": contender.name, "version": contender.version, "measured": time.time()}
    with store.write() as db:
        db.execute(insert(footprints).values(**row, machine=describe_machine(), **outcome))


def latest_footprints(store: Store) -> dict[tuple[str, str], Footprint]:
    """By extractor and version, in the extractors' usual order."""
    with store.read() as db:
        rows = db.execute(select(footprints).order_by(footprints.c.id)).all()
    found: dict[tuple[str, str], Footprint] = {}
    for row in (row for name in EXTRACTORS for row in rows if row.extractor == name):
        key = (row.extractor, row.version)
        footprint = found.setdefault(key, Footprint(Contender.of(*key)))
        footprint.problem = row.problem
        if row.contents:
            packages = [Package(**package) for package in row.contents["packages"]]
            footprint.contents = Contents(**{**row.contents, "packages": packages})
            footprint.measured, footprint.machine = row.measured, row.machine
    return found
