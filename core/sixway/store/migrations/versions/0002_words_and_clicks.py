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
    """Bring a store of format 0001 to this one."""
    op.create_table(
        "word_counts",
        sa.Column("extraction_id", sa.Integer(), nullable=False),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("words_right", sa.Integer(), nullable=False),
        sa.Column("words_returned", sa.Integer(), nullable=False),
        sa.Column("words_wanted", sa.Integer(), nullable=False),
        sa.Column("words_destroyed", sa.Integer(), nullable=False),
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
    op.add_column("extractions", sa.Column("url", sa.Text()))
    op.add_column("entries", sa.Column("place", sa.Integer()))
    op.add_column("runs", sa.Column("provisional", sa.JSON(none_as_null=True)))
    op.add_column("runs", sa.Column("stop_asked", sa.Boolean()))
    op.add_column("runs", sa.Column("sample", sa.JSON(none_as_null=True)))
    _allow_inspection()
    _allow_several_cuts()
    _keep_fetches()
    # These follow from `word_counts` and from each suggestion's `guess`.
    op.drop_column("suggestions", "labels")
    op.drop_column("suggestions", "label_counts")
    op.drop_column("results", "estimated_word_f1")


def _allow_inspection() -> None:
    damages = ("damaged", "fused", "symbols", "layout", "order", "repeated")
    counts = [f"{kind}_units" for kind in damages] + ["destroyed_letters", "tokens", "text_tokens"]
    for kind in ("code", "tables", "headings", "lists", "links"):
        counts += [f"{kind}_kept", f"{kind}_intact"]
    for name in counts:
        op.add_column("extractions", sa.Column(name, sa.Integer()))
    for table in ("extractions", "entries", "run_pages"):
        op.add_column(table, sa.Column("fields", sa.JSON(none_as_null=True)))
    op.add_column("extractions", sa.Column("inspection", sa.JSON(none_as_null=True)))
    op.add_column("extractions", sa.Column("markdown", sa.LargeBinary()))
    op.add_column("pages", sa.Column("markup", sa.LargeBinary()))


def _keep_fetches() -> None:
    op.create_table(
        "fetches",
        sa.Column("suite_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("fetched", sa.Double(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("failure", sa.Text()),
        sa.Column("page_hash", sa.Text()),
        sa.Column("listing", sa.JSON(none_as_null=True)),
        sa.Column("html", sa.LargeBinary()),
        sa.ForeignKeyConstraint(
            ["suite_id"], ["suites.id"], name=op.f("fk_fetches_suite_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("suite_id", "key", name=op.f("pk_fetches")),
    )


def _allow_several_cuts() -> None:
    """Let one HTML have several cuts. A row without `rules` is moved only when it is needed."""
    op.add_column("pages", sa.Column("cutting", sa.Text()))
    op.add_column("units", sa.Column("forms", sa.Text()))
    # Alembic would copy the whole table to give it a reference on SQLite.
    op.execute(
        "ALTER TABLE pages ADD first_id INTEGER CONSTRAINT fk_pages_first_id REFERENCES pages (id)"
    )
    op.create_index(op.f("ix_pages_first_id"), "pages", ["first_id"])
    op.create_table(
        "cuts",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], name=op.f("fk_cuts_page_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("hash", name=op.f("pk_cuts")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_cuts_page_id"), "cuts", ["page_id"])
    op.add_column("entries", sa.Column("rules", sa.Text()))
    op.add_column("entries", sa.Column("carried", sa.JSON(none_as_null=True)))
    op.add_column("extractions", sa.Column("rules", sa.Text()))
    op.add_column("extractions", sa.Column("copy_of", sa.Integer()))
    op.add_column("runs", sa.Column("rescored_from", sa.Text()))
