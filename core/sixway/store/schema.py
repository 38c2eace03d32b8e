"""All tables of the store. docs/store.md describes the main ones for people who query them."""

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
from sixway.scoring.examination import STRUCTURE_COUNTS, TOKEN_COUNTS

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
CONDITION_COLUMNS = ("damaged_units", *STRUCTURE_COUNTS, *TOKEN_COUNTS)
"""The counts of an extraction's condition that have a column each."""


class CompressedText(TypeDecorator[str]):
    """UTF-8 under zstd. Six plain outputs would outweigh the page that they came from."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        """Compress a text on its way into the store."""
        return None if value is None else zstandard.compress(value.encode())

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        """Decompress a text on its way out."""
        return None if value is None else zstandard.decompress(value).decode()


def _required(name: str, *details: Any, **options: Any) -> Column[Any]:
    return Column(name, *details, nullable=False, **options)


def _owned_by(name: str, target: str, **options: Any) -> Column[Any]:
    """Return a reference to the row with which this one is deleted."""
    return _required(name, ForeignKey(target, ondelete="CASCADE"), **options)


def _serial() -> Column[int]:
    return Column("id", Integer, primary_key=True)


# Long columns come last: SQLite reads a row from the front.
pages = Table(
    "pages",
    metadata,
    _serial(),
    # The HTML's SHA-256. For a later cut of the same HTML, a space and a hash of the cut follow.
    _required("hash", Text, unique=True),
    # For a later cut, the first row of its HTML. Only that row has the HTML, and the notes.
    Column("first_id", ForeignKey("pages.id"), index=True),
    _required("size", Integer),
    _required("language", Text),
    _required("language_declared", Boolean),
    _required("cut_short", Boolean),
    _required("kinds", Text),
    _required("unit_sizes", LargeBinary),
    Column("cutting", Text),
    Column("markup", CompressedText),
    _required("html", CompressedText),
    sqlite_autoincrement=True,
)

FIRST_ID = func.coalesce(pages.c.first_id, pages.c.id)
"""The id that stands for all cuts of a page's HTML."""
HTML_HASH = func.substr(pages.c.hash, 1, 64)

# Which page some HTML comes to under some rules, so that it is cut only once.
cuts = Table(
    "cuts",
    metadata,
    Column("hash", Text, primary_key=True),
    _owned_by("page_id", "pages.id", index=True),
    sqlite_with_rowid=False,
)

units = Table(
    "units",
    metadata,
    _owned_by("page_id", "pages.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    _required("text", Text),
    Column("forms", Text),
    sqlite_with_rowid=False,
)

reference_texts = Table(
    "reference_texts",
    metadata,
    _serial(),
    _required("hash", Text, unique=True),
    _required("has_text", Boolean),
    _required("wanted", JSON),
    _required("unwanted", JSON),
    Column("text", CompressedText),
)

suites = Table(
    "suites",
    metadata,
    _serial(),
    _required("name", Text, unique=True),
    Column("origin", Text, unique=True),
    _required("created", Double),
    _required("selectors", JSON),
    _required("kind_rules", JSON),
    # The selectors and rules that came from its sixway-suite.json, and not from a person.
    Column("file_settings", JSON),
    # A reading has added pages to it and has not ended, so it may lack some that its user named.
    _required("partly_read", Boolean, server_default=false()),
    sqlite_autoincrement=True,
)


def _page_as_labelled() -> list[Column[Any]]:
    """Return the columns for what a suite says about a page, and a run keeps as it stood."""
    return [
        _required("page_id", ForeignKey("pages.id"), index=True),
        _required("name", Text),
        *(Column(name, Text) for name in ("url", "page_type", "family", "shape", "note", "corpus")),
        Column("reference_id", ForeignKey("reference_texts.id"), index=True),
        Column("reference_fit", Double),
        _required("kinds", Text),
        _required("labels", Text),
        Column("clicked", Text),
        Column("fields", JSON(none_as_null=True)),
    ]


PAGE_AS_LABELLED = tuple(column.name for column in _page_as_labelled())

entries = Table(
    "entries",
    metadata,
    _serial(),
    _owned_by("suite_id", "suites.id"),
    _required("given_hash", Text),
    *_page_as_labelled(),
    _required("given", Text),
    Column("selected", Text),
    # Its file is no longer there. It counts nowhere, and is kept only for its clicks.
    _required("gone", Boolean, server_default=false()),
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
    _required("hash", Text, unique=True),
    _required("extractor", Text),
    _required("version", Text),
    _required("params", JSON),
    _required("setup", JSON),
)

extractions = Table(
    "extractions",
    metadata,
    _serial(),
    _owned_by("page_id", "pages.id"),
    _required("contender_id", ForeignKey("contenders.id")),
    _required("attempt", Integer),
    _required("status", Text),
    _required("seconds", Double),
    Column("language", Text),
    _required("repeats", Integer),
    Column("stable", Boolean),
    Column("precheck", Boolean),
    _required("letters", Integer),
    _required("stray_letters", Integer),
    _required("repeated_letters", Integer),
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
    *(Column(name, Integer) for name in CONDITION_COLUMNS),
    # For each kind of damage that was checked, how many units have it.
    Column("damage", JSON(none_as_null=True)),
    Column("inspection", JSON(none_as_null=True)),
    _required("parts", JSON),
    _required("amounts", Text),
    _required("text", CompressedText),
    # What was returned, where that is Markdown. `text` is then its plain text.
    Column("markdown", CompressedText),
    UniqueConstraint("page_id", "contender_id", "attempt"),
    sqlite_autoincrement=True,
)

text_counts = Table(
    "text_counts",
    metadata,
    _owned_by("extraction_id", "extractions.id", primary_key=True),
    _owned_by("reference_id", "reference_texts.id", primary_key=True, index=True),
    *(_required(name, Integer) for name in TEXT_COUNTS),
    sqlite_with_rowid=False,
)

word_counts = Table(
    "word_counts",
    metadata,
    _owned_by("extraction_id", "extractions.id", primary_key=True),
    # A hash of the labels and the reference text that say which words are wanted.
    Column("basis", Text, primary_key=True),
    *(_required(name, Integer) for name in WORD_COUNTS),
    sqlite_with_rowid=False,
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    _required("name", Text),
    _owned_by("suite_id", "suites.id"),
    _required("purpose", Text),
    _required("status", Text),
    _required("created", Double),
    Column("finished", Double),
    _required("pages", Integer),
    _required("done", Integer),
    _required("total", Integer),
    Column("rate", Double),
    Column("owner", Text),
    Column("heartbeat", Double),
    Column("problem", Text),
    _required("suite_hash", Text),
    _required("request_hash", Text),
    _required("scorer_version", Integer),
    _required("settings", JSON),
    _required("machine", JSON),
    _required("notices", JSON),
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
    _owned_by("run_id", "runs.id", primary_key=True),
    Column("slot", Integer, primary_key=True),
    _required("extractor", Text),
    _required("version", Text),
    _required("params", JSON),
    _required("predictions", Boolean),
    Column("contender_id", ForeignKey("contenders.id")),
    Column("problem", Text),
)

run_pages = Table(
    "run_pages",
    metadata,
    _owned_by("run_id", "runs.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    _required("entry_id", Integer),
    *_page_as_labelled(),
    Column("suggested", Text),
    # Where the pages were read in a random order, its place in that. They are extracted in it too.
    Column("turn", Integer),
)

results = Table(
    "results",
    metadata,
    _owned_by("run_id", "runs.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("slot", Integer, primary_key=True),
    _required("extraction_id", ForeignKey("extractions.id"), index=True),
    *(_required(name, Integer) for name in UNIT_COUNTS),
    sqlite_with_rowid=False,
)


# Footprints and timings hold raw measurements. Figures are derived later.
footprints = Table(
    "footprints",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("extractor", Text),
    _required("version", Text),
    _required("measured", Double),
    _required("machine", JSON),
    Column("problem", Text),
    Column("contents", JSON(none_as_null=True)),
    sqlite_autoincrement=True,
)

timings = Table(
    "timings",
    metadata,
    Column("id", Integer, primary_key=True),
    _owned_by("suite_id", "suites.id", index=True),
    _required("measured", Double),
    _required("suite_pages", Integer),
    _required("seed", Integer),
    _required("machine", JSON),
    _required("page_ids", JSON),
    _required("page_sizes", JSON),
    _required("subjects", JSON),
    sqlite_autoincrement=True,
)

timing_repeats = Table(
    "timing_repeats",
    metadata,
    _owned_by("timing_id", "timings.id", primary_key=True),
    Column("subject", Integer, primary_key=True),
    Column("repeat", Integer, primary_key=True),
    _required("start_seconds", Double),
    _required("import_seconds", Double),
    _required("first_call_seconds", Double),
    _required("peak_mb", Double),
    _required("other_cores", Double),
    _required("during_run", Boolean),
    _required("warm_up_seconds", JSON),
)

timing_samples = Table(
    "timing_samples",
    metadata,
    _owned_by("timing_id", "timings.id", primary_key=True),
    Column("subject", Integer, primary_key=True),
    Column("repeat", Integer, primary_key=True),
    Column("page", Integer, primary_key=True),
    _required("status", Text),
    _required("seconds", Double),
    _required("cpu_seconds", Double),
    Column("dom_seconds", Double),
    Column("error", Text),
    sqlite_with_rowid=False,
)


# The model's work on pages, which every run of the same extractions uses again.
suggestions = Table(
    "suggestions",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("hash", Text, unique=True),
    _owned_by("page_id", "pages.id", index=True),
    _required("variant", Text),
    _required("site", Text),
    _required("guess", LargeBinary),
    _required("suggested", Text),
    sqlite_autoincrement=True,
)

run_suggestions = Table(
    "run_suggestions",
    metadata,
    _owned_by("run_id", "runs.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    _owned_by("suggestion_id", "suggestions.id", index=True),
    sqlite_with_rowid=False,
)

# What each address of a suite answered, so that it is not asked again.
fetches = Table(
    "fetches",
    metadata,
    _owned_by("suite_id", "suites.id", primary_key=True),
    Column("key", Text, primary_key=True),
    _required("name", Text),
    _required("fetched", Double),
    Column("url", Text),
    Column("failure", Text),
    Column("page_hash", Text),
    Column("listing", JSON(none_as_null=True)),
    # Only until `pages` has it.
    Column("html", CompressedText),
)


# The tokens of share links and sign-ins are stored only as hashes.
shares = Table(
    "shares",
    metadata,
    Column("token_hash", Text, primary_key=True),
    _owned_by("run_id", "runs.id", index=True),
    _required("title", Text),
    _required("author", Text),
    _required("created", Double),
    Column("expires", Double),
    _required("revoked", Boolean),
    _required("reveals", Text),
    _required("report", LargeBinary),
)

# A note is on a run or on a page, never both: a page's notes follow it into every run.
notes = Table(
    "notes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), index=True),
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), index=True),
    _required("author", Text),
    _required("created", Double),
    _required("text", Text),
    sqlite_autoincrement=True,
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("token_hash", Text, primary_key=True),
    _required("name", Text),
    _required("expires", Double),
    Column("passphrase_proof", Text),
    Column("email", Text),
    Column("subject", Text),
)


# Sweeps, experiments and tunings. Each has one run, which holds its extractions.
sweeps = Table(
    "sweeps",
    metadata,
    _owned_by("run_id", "runs.id", primary_key=True),
    _required("key", Text, index=True),
    _required("request", JSON),
    _required("found", JSON),
)
