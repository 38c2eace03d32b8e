"""The model's work on pages, which every run of the same extractions uses again."""

from sqlalchemy import Column, Integer, LargeBinary, Table, Text

from sixway.store.schema import metadata, owned_by, required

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
