"""The tables of footprints and timings. They hold raw measurements; figures are derived later."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, Table, Text

from sixway.store.schema import metadata, owned_by, required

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
