"""Footprints and timings in the store.

Only what was measured is stored. `analysis.cost` derives the figures from it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from sqlalchemy import func, insert, select

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.extractors.registry import usual_place
from sixway.store import Store
from sixway.store.pages import html_bytes
from sixway.store.schema import (
    FIRST_ID,
    entries,
    footprints,
    pages,
    timing_repeats,
    timing_samples,
    timings,
)
from sixway.store.suites import Suite, chunks, list_suites, suite_in

DOCUMENTED, WORKERS_ROUTE = "documented", "workers"
"""The call that the library documents, and the faster way to the same text that runs take."""

ALONE, WITH_EXTRAS, BESIDE_OTHERS = "alone", "alone, with language extras", "beside other packages"
IN_PLACE = "in its own environment"
"""How the library that was timed had been installed. These are stored, and are values in JSON."""


@dataclass(frozen=True)
class Package:
    """One package that an install brought, with its size in bytes."""

    name: str
    version: str
    size: int
    licence: str


@dataclass(frozen=True)
class Installed:
    """What the install of a library added to an empty environment.

    Sizes are in bytes, and are the lengths of files, so no file system's block size counts.
    """

    size: int
    """All that the install added, except bytecode."""
    licence: str
    packages: list[Package]
    """Largest first."""
    allocated_size: int | None = None
    """The same in this file system's blocks, as `du` counts it."""
    bytecode_size: int | None = None
    extras_size: int | None = None
    """What the language extras that Sixway installs would add."""
    runtime: str | None = None
    """What it needs besides Python."""
    runtime_size: int | None = None


@dataclass(frozen=True)
class Footprint:
    """One attempt to install a library alone: what it added, or why it failed."""

    contender: Contender
    measured: float
    machine: dict[str, Any]
    contents: Installed | None = None
    problem: str | None = None
    """Why the install failed. It can name a folder."""


@dataclass(frozen=True)
class TimedCall:
    """The status and the times of one call on one page."""

    status: str
    seconds: float
    cpu_seconds: float
    dom_seconds: float | None = None
    """The part of `seconds` that went into building the DOM, where that is a step of its own."""
    error: str | None = None


@dataclass(frozen=True)
class Repeat:
    """One fresh process, from its start to its last page."""

    start_seconds: float
    import_seconds: float
    first_call_seconds: float
    warm_up_seconds: list[float]
    peak_mb: float = 0.0
    other_cores: float = 0.0
    """How many cores other programs kept busy meanwhile."""
    during_run: bool = False
    samples: list[TimedCall] = field(default_factory=list)
    """In the order of the timing's pages."""


@dataclass(frozen=True, eq=False)
class TimedContender:
    """A contender, called in one way."""

    contender: Contender
    route: str = DOCUMENTED
    installed: str = ALONE
    runtime: str = ""
    problem: str | None = None
    """Why it could not be timed. It can name a folder."""
    repeats: list[Repeat] = field(default_factory=list)


@dataclass(frozen=True)
class Occasion:
    """When, where and on which pages a timing was taken."""

    measured: float
    machine: dict[str, Any]
    suite_pages: int
    seed: int
    page_ids: list[int]
    page_sizes: list[int]


@dataclass(frozen=True)
class SuitePage:
    """A page that can be timed, without its HTML."""

    id: int
    language: str
    language_declared: bool
    size: int
    url: str | None = None


_SUBJECT_FIELDS = ("route", "installed", "runtime", "problem")
_REPEAT_FIELDS = [field.name for field in fields(Repeat) if field.name != "samples"]
_SAMPLE_FIELDS = [field.name for field in fields(TimedCall)]


def save_footprint(store: Store, footprint: Footprint) -> None:
    """Store an install, beside any earlier ones."""
    row = asdict(footprint)
    who = row.pop("contender")
    with store.write() as db:
        db.execute(insert(footprints).values(extractor=who["name"], version=who["version"], **row))


def list_footprints(store: Store) -> list[Footprint]:
    """Return every install, in the extractors' usual order and then oldest first."""
    with store.read() as db:
        rows = db.execute(select(footprints).order_by(footprints.c.id)).all()
    return [
        Footprint(
            Contender(r.extractor, r.version).with_params({}),
            r.measured,
            r.machine,
            _contents(r),
            r.problem,
        )
        for r in sorted(rows, key=lambda row: usual_place(row.extractor))
    ]


def save_timing(
    store: Store, suite_id: int, occasion: Occasion, subjects: Sequence[TimedContender]
) -> None:
    """Store a timing with all of its repeats and samples."""
    described = [_as_stored(subject) for subject in subjects]
    adding = insert(timings).values(suite_id=suite_id, subjects=described, **asdict(occasion))
    with store.write() as db:
        suite_in(db, suite_id, to_change=True)
        timing_id = db.execute(adding.returning(timings.c.id)).scalar_one()
        for slot, subject in enumerate(subjects):
            for number, repeat in enumerate(subject.repeats):
                key = {"timing_id": timing_id, "subject": slot, "repeat": number}
                db.execute(
                    insert(timing_repeats), key | {n: getattr(repeat, n) for n in _REPEAT_FIELDS}
                )
                rows = [{**key, "page": page, **vars(s)} for page, s in enumerate(repeat.samples)]
                db.execute(insert(timing_samples), rows)


def timed_suites(store: Store) -> list[Suite]:
    """Return the suites that have a timing: users' own before built-in ones, then newest first."""
    with store.read() as db:
        ids = db.scalars(select(timings.c.suite_id).order_by(timings.c.id.desc())).all()
    suites = {suite.id: suite for suite in list_suites(store)}
    return sorted((suites[i] for i in dict.fromkeys(ids) if i in suites), key=lambda s: s.built_in)


def timings_of(store: Store, suite_id: int) -> dict[int, Occasion]:
    """Return the occasions of a suite's timings by id, newest first."""
    query = select(timings.c.id, *(timings.c[field.name] for field in fields(Occasion)))
    query = query.where(timings.c.suite_id == suite_id).order_by(timings.c.id.desc())
    with store.read() as db:
        return {timing_id: Occasion(*rest) for timing_id, *rest in db.execute(query)}


def subjects_of(store: Store, timing_id: int) -> list[TimedContender]:
    """Return a timing's contenders, with all of their repeats and samples."""
    repeat, sample = timing_repeats.c, timing_samples.c
    repeats = (
        select(repeat.subject, *(repeat[name] for name in _REPEAT_FIELDS))
        .where(repeat.timing_id == timing_id)
        .order_by(repeat.repeat)
    )
    samples = (
        select(sample.subject, sample.repeat, *(sample[name] for name in _SAMPLE_FIELDS))
        .where(sample.timing_id == timing_id)
        .order_by(sample.page)
    )
    with store.read() as db:
        described = db.scalar(select(timings.c.subjects).where(timings.c.id == timing_id)) or []
        subjects = [_subject(stored) for stored in described]
        for slot, *values in db.execute(repeats):
            subjects[slot].repeats.append(Repeat(*values))
        for slot, number, *values in db.execute(samples):
            subjects[slot].repeats[number].samples.append(TimedCall(*values))
    return subjects


def pages_to_time(store: Store, suite_id: int) -> list[SuitePage]:
    """Return a suite's pages, in an order that is the same in any store.

    Each HTML comes once, under the id of its first row.
    """
    page, entry = pages.c, entries.c
    in_suite = (entry.suite_id == suite_id) & ~entry.gone
    url = select(func.min(entry.url)).where(in_suite, entry.page_id == page.id).scalar_subquery()
    query = (
        select(FIRST_ID, page.language, page.language_declared, page.size, url)
        .where(page.id.in_(select(entry.page_id).where(in_suite)))
        .order_by(page.hash)
    )
    with store.read() as db:
        suite_in(db, suite_id)
        by_id = {row[0]: SuitePage(*row) for row in db.execute(query)}
    return list(by_id.values())


def html_to_time(store: Store, page_id: int) -> bytes:
    """Return a page's HTML, or refuse if the page has been deleted."""
    with store.read() as db:
        if db.scalar(select(pages.c.id).where(pages.c.id == page_id)) is None:
            raise UserError("A page was deleted while it was being timed.")
        return html_bytes(db, page_id)


def page_names(store: Store, suite_id: int, page_ids: Sequence[int]) -> list[str]:
    """Return what the suite calls each of these pages."""
    query = select(FIRST_ID, entries.c.name).join_from(entries, pages)
    query = query.where(entries.c.suite_id == suite_id)
    names: dict[int, str] = {}
    with store.read() as db:
        for chunk in chunks(page_ids):
            for page_id, name in db.execute(query.where(FIRST_ID.in_(chunk))):
                names[page_id] = name
    return [names.get(page_id, "a removed page") for page_id in page_ids]


def _contents(row: Any) -> Installed | None:
    if not row.contents:
        return None
    packages = [Package(**package) for package in row.contents["packages"]]
    return Installed(**{**row.contents, "packages": packages})


def _as_stored(subject: TimedContender) -> dict[str, Any]:
    who = subject.contender
    how = {name: getattr(subject, name) for name in _SUBJECT_FIELDS}
    return {"extractor": who.name, "version": who.version, "params": who.params, **how}


def _subject(stored: Mapping[str, Any]) -> TimedContender:
    settings = tuple(sorted(stored["params"].items()))
    contender = Contender(stored["extractor"], stored["version"], settings)
    return TimedContender(contender, **{name: stored[name] for name in _SUBJECT_FIELDS})
