"""Add the counts behind Score, what a run knows of clicks, and what keeps stored work current."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# A page whose labels have changed since the run was not clicked in that way at the time.
CLICKS_OF_RUNS = """
UPDATE run_pages SET clicked = (
    SELECT e.clicked FROM entries e WHERE e.id = run_pages.entry_id AND e.labels = run_pages.labels
)
"""
RULES_OF_RUNS = "UPDATE runs SET kind_rules = (SELECT kind_rules FROM suites WHERE id = suite_id)"


def upgrade() -> None:
    op.create_table(
        "word_counts",
        sa.Column("extraction_id", sa.Integer(), nullable=False),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("words_right", sa.Integer(), nullable=False),
        sa.Column("words_returned", sa.Integer(), nullable=False),
        sa.Column("words_wanted", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["extraction_id"],
            ["extractions.id"],
            name=op.f("fk_word_counts_extraction_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("extraction_id", "basis", name=op.f("pk_word_counts")),
        sqlite_with_rowid=False,
    )
    op.add_column("run_pages", sa.Column("clicked", sa.Text()))
    op.add_column("runs", sa.Column("kind_rules", sa.JSON()))
    op.execute(CLICKS_OF_RUNS)
    op.execute(RULES_OF_RUNS)
    op.add_column("extractions", sa.Column("memory_mb", sa.Integer()))
    op.add_column("suites", sa.Column("file_settings", sa.JSON()))
    op.add_column(
        "entries", sa.Column("gone", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("entries", sa.Column("from_file", sa.JSON()))
    op.add_column("entries", sa.Column("click_times", sa.JSON()))
    op.add_column("extractions", sa.Column("seconds_allowed", sa.Double()))
    op.add_column("pages", sa.Column("cutting", sa.Text()))
    op.add_column("units", sa.Column("forms", sa.Text()))
    # These follow from `word_counts` and from each suggestion's `guess`.
    op.drop_column("suggestions", "labels")
    op.drop_column("suggestions", "label_counts")
    op.drop_column("results", "estimated_word_f1")
