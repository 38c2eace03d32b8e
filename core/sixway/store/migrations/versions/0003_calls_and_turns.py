"""Note each call's run, a run's order of work and partly read suites, and store damage as data."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_DAMAGES = ("fused", "symbols", "layout", "order", "repeated")
"""The kinds of damage that had a column each."""
_STRUCTURES = ("code", "tables", "headings", "lists", "links", "images")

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
    """Bring a store of format 0002 to this one."""
    op.add_column("extractions", sa.Column("made_in", sa.Text()))
    op.add_column("runs", sa.Column("head_start", sa.Text()))
    op.add_column("run_pages", sa.Column("turn", sa.Integer()))
    op.add_column(
        "suites", sa.Column("partly_read", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    for name in ("images_kept", "images_intact", *(f"{kind}_on_page" for kind in _STRUCTURES)):
        op.add_column("extractions", sa.Column(name, sa.Integer()))
    _store_damage_as_data()
    op.execute(NOTHING_FROM_FILES)
    op.execute(UNKNOWN_MEMORY_LIMITS)
    _drop_sample_of()


def _store_damage_as_data() -> None:
    """Replace the column of each kind by one, which has the kinds that a row was checked for."""
    op.add_column("extractions", sa.Column("damage", sa.JSON(none_as_null=True)))
    pairs = ", ".join(f"\"{kind}\": ' || {kind}_units || '" for kind in _DAMAGES)
    as_json = f"'{{{pairs}}}'"
    if op.get_bind().dialect.name != "sqlite":  # SQLite keeps JSON as text.
        as_json = f"CAST({as_json} AS JSON)"
    op.execute(f"UPDATE extractions SET damage = {as_json} WHERE damaged_units IS NOT NULL")
    for kind in _DAMAGES:
        op.drop_column("extractions", f"{kind}_units")


def _drop_sample_of() -> None:
    """Take out of each run's settings the one that only format 0002 had."""
    db = op.get_bind()
    runs = sa.table("runs", sa.column("id", sa.Text()), sa.column("settings", sa.JSON()))
    for run_id, settings in db.execute(sa.select(runs)).all():
        if "sample_of" in settings:
            del settings["sample_of"]
            db.execute(sa.update(runs).where(runs.c.id == run_id).values(settings=settings))
