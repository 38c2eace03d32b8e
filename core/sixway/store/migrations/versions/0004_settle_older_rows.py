"""Rewrite the rows of earlier formats as today's Sixway would have written them."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# Format 0001 did not record what an entry's files said. Format 0002 may have saved that as JSON.
NOTHING_FROM_FILES = """
UPDATE entries SET from_file = '{}' WHERE from_file IS NULL OR CAST(from_file AS TEXT) = 'null'
"""
# Format 0001 did not store the limit. Any call is allowed more than 0, so it is tried once more.
UNKNOWN_MEMORY_LIMITS = """
UPDATE extractions SET memory_mb = 0
WHERE status = 'error' AND memory_mb IS NULL AND substr(error, 1, 18) = 'It used more than '
"""


def upgrade() -> None:
    """Settle the entries, failures and runs that earlier formats stored in another way."""
    op.execute(NOTHING_FROM_FILES)
    op.execute(UNKNOWN_MEMORY_LIMITS)
    _drop_sample_of()


def _drop_sample_of() -> None:
    """Take out of each run's settings the one that only format 0002 had."""
    db = op.get_bind()
    runs = sa.table("runs", sa.column("id", sa.Text()), sa.column("settings", sa.JSON()))
    for run_id, settings in db.execute(sa.select(runs)).all():
        if "sample_of" in settings:
            del settings["sample_of"]
            db.execute(sa.update(runs).where(runs.c.id == run_id).values(settings=settings))
