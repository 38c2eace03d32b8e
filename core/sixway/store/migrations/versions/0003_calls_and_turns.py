"""Note which run made each call, a run's order of work, and whether a suite was read to its end."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("extractions", sa.Column("made_in", sa.Text()))
    op.add_column("runs", sa.Column("head_start", sa.Text()))
    op.add_column("run_pages", sa.Column("turn", sa.Integer()))
    op.add_column(
        "suites", sa.Column("partly_read", sa.Boolean(), nullable=False, server_default=sa.false())
    )
