"""The tables of pages, suites and runs. docs/store.md describes them for people who query them.

The tables of footprints and timings. They hold raw measurements; figures are derived later.

The model's work on pages, which every run of the same extractions uses again.

What each address of a suite answered, so that it is not asked again.

The tables of share links, notes and sign-ins. Tokens are stored only as hashes.

The table of sweeps, experiments and tunings. Each has one run, which holds its extractions.
"""

from typing import Any

import zstandard
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    func,
)

from sixway.scoring.counts import TEXT_COUNTS, UNIT_COUNTS, WORD_COUNTS
from sixway.scoring.examination import INSPECTION_COUNTS, TOKEN_COUNTS

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


FETCHED = "addresses:"
"""Starts the origin of a suite that follows sitemaps, or lists in files."""
TYPED_LIST = "address-list:"
"""Starts the origin of a suite whose addresses were typed, pasted or piped in."""


class CompressedText(TypeDecorator[str]):
    """UTF-8 under zstd. Six plain outputs would outweigh the page that they came from."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else zstandard.compress(value.encode())

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else zstandard.decompress(value).decode()


def required(name: str, *details: Any, **options: Any) -> Column[Any]:
    return Column(name, *details, nullable=False, **options)


def owned_by(name: str, target: str, **options: Any) -> Column[Any]:
    """A reference to the row with which this one is deleted."""
    return required(name, ForeignKey(target, ondelete="CASCADE"), **options)


def _serial() -> Column[int]:
    return Column("id", Integer, primary_key=True)


# Long columns come last: SQLite reads a row from the front.
pages = Table(
    "pages",
    metadata,
    _serial(),
    # The HTML's SHA-256. For a later cut of the same HTML, a space and a hash of the cut follow.
    required("hash", Text, unique=True),
    # For a later cut, the first row of its HTML. Only that row has the HTML, and the notes.
    Column("first_id", ForeignKey("pages.id"), index=True),
    required("size", Integer),
    required("language", Text),
    required("language_declared", Boolean),
    required("cut_short", Boolean),
    required("kinds", Text),
    required("unit_sizes", LargeBinary),
    Column("cutting", Text),
    Column("markup", CompressedText),
    required("html", CompressedText),
    sqlite_autoincrement=True,
)

FIRST_ID = func.coalesce(pages.c.first_id, pages.c.id)
HTML_HASH = func.substr(pages.c.hash, 1, 64)

# Which page some HTML comes to under some rules, so that it is cut only once.
cuts = Table(
    "cuts",
    metadata,
    Column("hash", Text, primary_key=True),
    owned_by("page_id", "pages.id", index=True),
    sqlite_with_rowid=False,
)

units = Table(
    "units",
    metadata,
    owned_by("page_id", "pages.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    required("text", Text),
    Column("forms", Text),
    sqlite_with_rowid=False,
)

reference_texts = Table(
    "reference_texts",
    metadata,
    _serial(),
    required("hash", Text, unique=True),
    required("has_text", Boolean),
    required("wanted", JSON),
    required("unwanted", JSON),
    Column("text", CompressedText),
)

suites = Table(
    "suites",
    metadata,
    _serial(),
    required("name", Text, unique=True),
    Column("origin", Text, unique=True),
    required("created", Double),
    required("selectors", JSON),
    required("kind_rules", JSON),
    # The selectors and rules that came from its sixway-suite.json, and not from a person.
    Column("file_settings", JSON),
    # A reading has added pages to it and has not ended, so it may lack some that its user named.
    required("partly_read", Boolean, server_default=false()),
    sqlite_autoincrement=True,
)


def _page_as_labelled() -> list[Column[Any]]:
    """What a suite says about a page, and a run keeps as it stood."""
    return [
        required("page_id", ForeignKey("pages.id"), index=True),
        required("name", Text),
        *(Column(name, Text) for name in ("url", "page_type", "family", "shape", "note", "corpus")),
        Column("reference_id", ForeignKey("reference_texts.id"), index=True),
        Column("reference_fit", Double),
        required("kinds", Text),
        required("labels", Text),
        Column("clicked", Text),
        Column("fields", JSON(none_as_null=True)),
    ]


PAGE_AS_LABELLED = tuple(column.name for column in _page_as_labelled())

entries = Table(
    "entries",
    metadata,
    _serial(),
    owned_by("suite_id", "suites.id"),
    required("given_hash", Text),
    *_page_as_labelled(),
    required("given", Text),
    Column("selected", Text),
    # Its file is no longer there. It counts nowhere, and is kept only for its clicks.
    required("gone", Boolean, server_default=false()),
    # The shape and clicks that came with its file, and not from a person; and if it was uploaded.
    Column("from_file", JSON),
    # When each unit was last clicked, so that a click that arrives late never undoes a newer one.
    Column("click_times", JSON),
    # The versions that its page and labels were worked out by, and what came of the last move.
    Column("rules", Text),
    Column("carried", JSON(none_as_null=True)),
    # What it is sorted by in place of its id, where pages were not read in their own order.
    Column("place", Integer),
    Index(None, "suite_id", "page_id"),
    sqlite_autoincrement=True,
)

ENTRY_ORDER = func.coalesce(entries.c.place, entries.c.id), entries.c.id

contenders = Table(
    "contenders",
    metadata,
    _serial(),
    required("hash", Text, unique=True),
    required("extractor", Text),
    required("version", Text),
    required("params", JSON),
    required("setup", JSON),
)

extractions = Table(
    "extractions",
    metadata,
    _serial(),
    owned_by("page_id", "pages.id"),
    required("contender_id", ForeignKey("contenders.id")),
    required("attempt", Integer),
    required("status", Text),
    required("seconds", Double),
    Column("language", Text),
    required("repeats", Integer),
    Column("stable", Boolean),
    Column("precheck", Boolean),
    required("letters", Integer),
    required("stray_letters", Integer),
    required("repeated_letters", Integer),
    Column("error", Text),
    # The limit that it went over, where that is why it failed.
    Column("seconds_allowed", Double),
    Column("memory_mb", Integer),
    # The versions that its outcome was worked out by, and the row whose text it places again.
    Column("rules", Text),
    Column("copy_of", Integer),
    Column("made_in", Text),  # The id of the run that made the call, which may have been deleted.
    Column("url", Text),  # Only where the extractor was told it.
    Column("fields", JSON(none_as_null=True)),
    # Rows of the first release get these when a run of theirs is next opened.
    *(Column(name, Integer) for name in (*INSPECTION_COUNTS, *TOKEN_COUNTS)),
    Column("inspection", JSON(none_as_null=True)),
    required("parts", JSON),
    required("amounts", Text),
    required("text", CompressedText),
    # What was returned, where that is Markdown. `text` is then its plain text.
    Column("markdown", CompressedText),
    UniqueConstraint("page_id", "contender_id", "attempt"),
    sqlite_autoincrement=True,
)

text_counts = Table(
    "text_counts",
    metadata,
    owned_by("extraction_id", "extractions.id", primary_key=True),
    owned_by("reference_id", "reference_texts.id", primary_key=True, index=True),
    *(required(name, Integer) for name in TEXT_COUNTS),
    sqlite_with_rowid=False,
)

word_counts = Table(
    "word_counts",
    metadata,
    owned_by("extraction_id", "extractions.id", primary_key=True),
    # A hash of the labels and the reference text that say which words are wanted.
    Column("basis", Text, primary_key=True),
    *(required(name, Integer) for name in WORD_COUNTS),
    sqlite_with_rowid=False,
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    required("name", Text),
    owned_by("suite_id", "suites.id"),
    required("purpose", Text),
    required("status", Text),
    required("created", Double),
    Column("finished", Double),
    required("pages", Integer),
    required("done", Integer),
    required("total", Integer),
    Column("rate", Double),
    Column("owner", Text),
    Column("heartbeat", Double),
    Column("problem", Text),
    required("suite_hash", Text),
    required("request_hash", Text),
    required("scorer_version", Integer),
    required("settings", JSON),
    required("machine", JSON),
    required("notices", JSON),
    Column("kind_rules", JSON),
    Column("rescored_from", Text),
    # While it goes on: its ranking so far, and whether someone has asked to stop and keep it.
    Column("provisional", JSON(none_as_null=True)),
    Column("stop_asked", Boolean),
    # Where it ended before its last page: why, and how many pages there were.
    Column("sample", JSON(none_as_null=True)),
    # The id of the run that extracted for it while its pages were being read.
    Column("head_start", Text),
)

run_contenders = Table(
    "run_contenders",
    metadata,
    owned_by("run_id", "runs.id", primary_key=True),
    Column("slot", Integer, primary_key=True),
    required("extractor", Text),
    required("version", Text),
    required("params", JSON),
    required("predictions", Boolean),
    Column("contender_id", ForeignKey("contenders.id")),
    Column("problem", Text),
)

run_pages = Table(
    "run_pages",
    metadata,
    owned_by("run_id", "runs.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    required("entry_id", Integer),
    *_page_as_labelled(),
    Column("suggested", Text),
    # Where the pages were read in a random order, its place in that. They are extracted in it too.
    Column("turn", Integer),
)

results = Table(
    "results",
    metadata,
    owned_by("run_id", "runs.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("slot", Integer, primary_key=True),
    required("extraction_id", ForeignKey("extractions.id"), index=True),
    *(required(name, Integer) for name in UNIT_COUNTS),
    sqlite_with_rowid=False,
)


footprints = Table(
    "footprints",
    metadata,
    Column("id", Integer, primary_key=True),
    required("extractor", Text),
    required("version", Text),
    required("measured", Double),
    required("machine", JSON),
    Column("problem", Text),
    Column("contents", JSON(none_as_null=True)),
    sqlite_autoincrement=True,
)

timings = Table(
    "timings",
    metadata,
    Column("id", Integer, primary_key=True),
    owned_by("suite_id", "suites.id", index=True),
    required("measured", Double),
    required("suite_pages", Integer),
    required("seed", Integer),
    required("machine", JSON),
    required("page_ids", JSON),
    required("page_sizes", JSON),
    required("subjects", JSON),
    sqlite_autoincrement=True,
)

timing_repeats = Table(
    "timing_repeats",
    metadata,
    owned_by("timing_id", "timings.id", primary_key=True),
    Column("subject", Integer, primary_key=True),
    Column("repeat", Integer, primary_key=True),
    required("start_seconds", Double),
    required("import_seconds", Double),
    required("first_call_seconds", Double),
    required("peak_mb", Double),
    required("other_cores", Double),
    required("during_run", Boolean),
    required("warm_up_seconds", JSON),
)

timing_samples = Table(
    "timing_samples",
    metadata,
    owned_by("timing_id", "timings.id", primary_key=True),
    Column("subject", Integer, primary_key=True),
    Column("repeat", Integer, primary_key=True),
    Column("page", Integer, primary_key=True),
    required("status", Text),
    required("seconds", Double),
    required("cpu_seconds", Double),
    Column("dom_seconds", Double),
    Column("error", Text),
    sqlite_with_rowid=False,
)


suggestions = Table(
    "suggestions",
    metadata,
    Column("id", Integer, primary_key=True),
    required("hash", Text, unique=True),
    owned_by("page_id", "pages.id", index=True),
    required("variant", Text),
    required("site", Text),
    required("guess", LargeBinary),
    required("suggested", Text),
    sqlite_autoincrement=True,
)

run_suggestions = Table(
    "run_suggestions",
    metadata,
    owned_by("run_id", "runs.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    owned_by("suggestion_id", "suggestions.id", index=True),
    sqlite_with_rowid=False,
)

fetches = Table(
    "fetches",
    metadata,
    owned_by("suite_id", "suites.id", primary_key=True),
    Column("key", Text, primary_key=True),
    required("name", Text),
    required("fetched", Double),
    Column("url", Text),
    Column("failure", Text),
    Column("page_hash", Text),
    Column("listing", JSON(none_as_null=True)),
    # Only until `pages` has it.
    Column("html", CompressedText),
)


shares = Table(
    "shares",
    metadata,
    Column("token_hash", Text, primary_key=True),
    owned_by("run_id", "runs.id", index=True),
    required("title", Text),
    required("author", Text),
    required("created", Double),
    Column("expires", Double),
    required("revoked", Boolean),
    required("reveals", Text),
    required("report", LargeBinary),
)

# A note is on a run or on a page, never both: a page's notes follow it into every run.
notes = Table(
    "notes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), index=True),
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), index=True),
    required("author", Text),
    required("created", Double),
    required("text", Text),
    sqlite_autoincrement=True,
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("token_hash", Text, primary_key=True),
    required("name", Text),
    required("expires", Double),
    Column("passphrase_proof", Text),
    Column("email", Text),
    Column("subject", Text),
)


sweeps = Table(
    "sweeps",
    metadata,
    owned_by("run_id", "runs.id", primary_key=True),
    required("key", Text, index=True),
    required("request", JSON),
    required("found", JSON),
)
