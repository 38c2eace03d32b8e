"""The table of sweeps, experiments and tunings. Each has one run, which holds its extractions."""

from sqlalchemy import JSON, Table, Text

from sixway.store.schema import metadata, owned_by, required

sweeps = Table(
    "sweeps",
    metadata,
    owned_by("run_id", "runs.id", primary_key=True),
    required("key", Text, index=True),
    required("request", JSON),
    required("found", JSON),
)
