"""The store's first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

UNIT_OUTCOMES = """
CREATE VIEW unit_outcomes AS
SELECT run_id, page, position, slot, extractor, version, status, unit, text, kind,
       CASE label WHEN 'a' THEN 'article' WHEN 'b' THEN 'boilerplate' END AS label,
       CASE WHEN amount IN ('2', '3') THEN 1 ELSE 0 END AS kept,
       CASE WHEN amount IN ('1', '2') THEN 1 ELSE 0 END AS partly_kept,
       CASE WHEN amount IN ('2', '3')
            THEN CASE label WHEN 'a' THEN 'recovered' WHEN 'b' THEN 'leaked' ELSE 'kept' END
            ELSE CASE label WHEN 'a' THEN 'missed' WHEN 'b' THEN 'dropped' ELSE 'left out' END
       END AS outcome
FROM (
    SELECT r.run_id, p.name AS page, p.position, r.slot, c.extractor, c.version, e.status,
           u.position AS unit, u.text,
           substr(p.kinds, u.position + 1, 1) AS kind,
           substr(p.labels, u.position + 1, 1) AS label,
           substr(e.amounts, u.position + 1, 1) AS amount
    FROM results r
    JOIN run_pages p ON p.run_id = r.run_id AND p.position = r.position
    JOIN run_contenders c ON c.run_id = r.run_id AND c.slot = r.slot
    JOIN extractions e ON e.id = r.extraction_id
    JOIN units u ON u.page_id = p.page_id
) AS coded
"""


def upgrade() -> None:
    """Make the tables and the view of an empty store."""
    op.create_table(
        "contenders",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("params", sa.JSON(), nullable=False),
        sa.Column("setup", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_contenders")),
        sa.UniqueConstraint("hash", name=op.f("uq_contenders_hash")),
    )
    op.create_table(
        "footprints",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("measured", sa.Double(), nullable=False),
        sa.Column("machine", sa.JSON(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("contents", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_footprints")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("language_declared", sa.Boolean(), nullable=False),
        sa.Column("cut_short", sa.Boolean(), nullable=False),
        sa.Column("kinds", sa.Text(), nullable=False),
        sa.Column("unit_sizes", sa.LargeBinary(), nullable=False),
        sa.Column("html", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pages")),
        sa.UniqueConstraint("hash", name=op.f("uq_pages_hash")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "reference_texts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("has_text", sa.Boolean(), nullable=False),
        sa.Column("wanted", sa.JSON(), nullable=False),
        sa.Column("unwanted", sa.JSON(), nullable=False),
        sa.Column("text", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reference_texts")),
        sa.UniqueConstraint("hash", name=op.f("uq_reference_texts_hash")),
    )
    op.create_table(
        "sign_ins",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=False),
        sa.Column("passphrase_proof", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("pk_sign_ins")),
    )
    op.create_table(
        "suites",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("selectors", sa.JSON(), nullable=False),
        sa.Column("kind_rules", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_suites")),
        sa.UniqueConstraint("name", name=op.f("uq_suites_name")),
        sa.UniqueConstraint("origin", name=op.f("uq_suites_origin")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("suite_id", sa.Integer(), nullable=False),
        sa.Column("given_hash", sa.Text(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("page_type", sa.Text(), nullable=True),
        sa.Column("family", sa.Text(), nullable=True),
        sa.Column("shape", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("corpus", sa.Text(), nullable=True),
        sa.Column("reference_id", sa.Integer(), nullable=True),
        sa.Column("reference_fit", sa.Double(), nullable=True),
        sa.Column("kinds", sa.Text(), nullable=False),
        sa.Column("labels", sa.Text(), nullable=False),
        sa.Column("given", sa.Text(), nullable=False),
        sa.Column("selected", sa.Text(), nullable=True),
        sa.Column("clicked", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name=op.f("fk_entries_page_id")),
        sa.ForeignKeyConstraint(
            ["reference_id"], ["reference_texts.id"], name=op.f("fk_entries_reference_id")
        ),
        sa.ForeignKeyConstraint(
            ["suite_id"], ["suites.id"], name=op.f("fk_entries_suite_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_entries")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_entries_page_id"), "entries", ["page_id"], unique=False)
    op.create_index(op.f("ix_entries_reference_id"), "entries", ["reference_id"], unique=False)
    op.create_index(
        op.f("ix_entries_suite_id_page_id"), "entries", ["suite_id", "page_id"], unique=False
    )
    op.create_table(
        "extractions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("contender_id", sa.Integer(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("repeats", sa.Integer(), nullable=False),
        sa.Column("stable", sa.Boolean(), nullable=True),
        sa.Column("precheck", sa.Boolean(), nullable=True),
        sa.Column("letters", sa.Integer(), nullable=False),
        sa.Column("stray_letters", sa.Integer(), nullable=False),
        sa.Column("repeated_letters", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("parts", sa.JSON(), nullable=False),
        sa.Column("amounts", sa.Text(), nullable=False),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contender_id"], ["contenders.id"], name=op.f("fk_extractions_contender_id")
        ),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], name=op.f("fk_extractions_page_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_extractions")),
        sa.UniqueConstraint(
            "page_id",
            "contender_id",
            "attempt",
            name=op.f("uq_extractions_page_id_contender_id_attempt"),
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("suite_id", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("finished", sa.Double(), nullable=True),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("rate", sa.Double(), nullable=True),
        sa.Column("owner", sa.Text(), nullable=True),
        sa.Column("heartbeat", sa.Double(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("suite_hash", sa.Text(), nullable=False),
        sa.Column("request_hash", sa.Text(), nullable=False),
        sa.Column("scorer_version", sa.Integer(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("machine", sa.JSON(), nullable=False),
        sa.Column("notices", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["suite_id"], ["suites.id"], name=op.f("fk_runs_suite_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_runs")),
    )
    op.create_table(
        "suggestions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("variant", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("guess", sa.LargeBinary(), nullable=False),
        sa.Column("suggested", sa.Text(), nullable=False),
        sa.Column("labels", sa.Text(), nullable=True),
        sa.Column("label_counts", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], name=op.f("fk_suggestions_page_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_suggestions")),
        sa.UniqueConstraint("hash", name=op.f("uq_suggestions_hash")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_suggestions_page_id"), "suggestions", ["page_id"], unique=False)
    op.create_table(
        "timings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("suite_id", sa.Integer(), nullable=False),
        sa.Column("measured", sa.Double(), nullable=False),
        sa.Column("suite_pages", sa.Integer(), nullable=False),
        sa.Column("seed", sa.Integer(), nullable=False),
        sa.Column("machine", sa.JSON(), nullable=False),
        sa.Column("page_ids", sa.JSON(), nullable=False),
        sa.Column("page_sizes", sa.JSON(), nullable=False),
        sa.Column("subjects", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["suite_id"], ["suites.id"], name=op.f("fk_timings_suite_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_timings")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_timings_suite_id"), "timings", ["suite_id"], unique=False)
    op.create_table(
        "units",
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], name=op.f("fk_units_page_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("page_id", "position", name=op.f("pk_units")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "notes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=True),
        sa.Column("page_id", sa.Integer(), nullable=True),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["page_id"], ["pages.id"], name=op.f("fk_notes_page_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_notes_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_notes")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_notes_page_id"), "notes", ["page_id"], unique=False)
    op.create_index(op.f("ix_notes_run_id"), "notes", ["run_id"], unique=False)
    op.create_table(
        "results",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("slot", sa.Integer(), nullable=False),
        sa.Column("extraction_id", sa.Integer(), nullable=False),
        sa.Column("article_units", sa.Integer(), nullable=False),
        sa.Column("boilerplate_units", sa.Integer(), nullable=False),
        sa.Column("article_letters", sa.Integer(), nullable=False),
        sa.Column("article_tokens", sa.Integer(), nullable=False),
        sa.Column("recovered_units", sa.Integer(), nullable=False),
        sa.Column("leaked_units", sa.Integer(), nullable=False),
        sa.Column("kept_units", sa.Integer(), nullable=False),
        sa.Column("partly_kept_units", sa.Integer(), nullable=False),
        sa.Column("recovered_letters", sa.Integer(), nullable=False),
        sa.Column("leaked_letters", sa.Integer(), nullable=False),
        sa.Column("unscored_letters", sa.Integer(), nullable=False),
        sa.Column("recovered_tokens", sa.Integer(), nullable=False),
        sa.Column("leaked_tokens", sa.Integer(), nullable=False),
        sa.Column("estimated_word_f1", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["extraction_id"], ["extractions.id"], name=op.f("fk_results_extraction_id")
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_results_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "position", "slot", name=op.f("pk_results")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_results_extraction_id"), "results", ["extraction_id"], unique=False)
    op.create_table(
        "run_contenders",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("slot", sa.Integer(), nullable=False),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("params", sa.JSON(), nullable=False),
        sa.Column("predictions", sa.Boolean(), nullable=False),
        sa.Column("contender_id", sa.Integer(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["contender_id"], ["contenders.id"], name=op.f("fk_run_contenders_contender_id")
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_run_contenders_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "slot", name=op.f("pk_run_contenders")),
    )
    op.create_table(
        "run_pages",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("page_type", sa.Text(), nullable=True),
        sa.Column("family", sa.Text(), nullable=True),
        sa.Column("shape", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("corpus", sa.Text(), nullable=True),
        sa.Column("reference_id", sa.Integer(), nullable=True),
        sa.Column("reference_fit", sa.Double(), nullable=True),
        sa.Column("kinds", sa.Text(), nullable=False),
        sa.Column("labels", sa.Text(), nullable=False),
        sa.Column("suggested", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name=op.f("fk_run_pages_page_id")),
        sa.ForeignKeyConstraint(
            ["reference_id"], ["reference_texts.id"], name=op.f("fk_run_pages_reference_id")
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_run_pages_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "position", name=op.f("pk_run_pages")),
    )
    op.create_index(op.f("ix_run_pages_page_id"), "run_pages", ["page_id"], unique=False)
    op.create_index(op.f("ix_run_pages_reference_id"), "run_pages", ["reference_id"], unique=False)
    op.create_table(
        "run_suggestions",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("suggestion_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_run_suggestions_run_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["suggestion_id"],
            ["suggestions.id"],
            name=op.f("fk_run_suggestions_suggestion_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("run_id", "position", name=op.f("pk_run_suggestions")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_run_suggestions_suggestion_id"), "run_suggestions", ["suggestion_id"], unique=False
    )
    op.create_table(
        "shares",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=True),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.Column("reveals", sa.Text(), nullable=False),
        sa.Column("report", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_shares_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("pk_shares")),
    )
    op.create_index(op.f("ix_shares_run_id"), "shares", ["run_id"], unique=False)
    op.create_table(
        "sweeps",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("found", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_sweeps_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_sweeps")),
    )
    op.create_index(op.f("ix_sweeps_key"), "sweeps", ["key"], unique=False)
    op.create_table(
        "text_counts",
        sa.Column("extraction_id", sa.Integer(), nullable=False),
        sa.Column("reference_id", sa.Integer(), nullable=False),
        sa.Column("reference_words", sa.Integer(), nullable=False),
        sa.Column("output_words", sa.Integer(), nullable=False),
        sa.Column("shared_words", sa.Integer(), nullable=False),
        sa.Column("reference_shingles", sa.Integer(), nullable=False),
        sa.Column("output_shingles", sa.Integer(), nullable=False),
        sa.Column("shared_shingles", sa.Integer(), nullable=False),
        sa.Column("wanted_snippets", sa.Integer(), nullable=False),
        sa.Column("wanted_found", sa.Integer(), nullable=False),
        sa.Column("unwanted_snippets", sa.Integer(), nullable=False),
        sa.Column("unwanted_found", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["extraction_id"],
            ["extractions.id"],
            name=op.f("fk_text_counts_extraction_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["reference_id"],
            ["reference_texts.id"],
            name=op.f("fk_text_counts_reference_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("extraction_id", "reference_id", name=op.f("pk_text_counts")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_text_counts_reference_id"), "text_counts", ["reference_id"], unique=False
    )
    op.create_table(
        "timing_repeats",
        sa.Column("timing_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Integer(), nullable=False),
        sa.Column("repeat", sa.Integer(), nullable=False),
        sa.Column("start_seconds", sa.Double(), nullable=False),
        sa.Column("import_seconds", sa.Double(), nullable=False),
        sa.Column("first_call_seconds", sa.Double(), nullable=False),
        sa.Column("peak_mb", sa.Double(), nullable=False),
        sa.Column("other_cores", sa.Double(), nullable=False),
        sa.Column("during_run", sa.Boolean(), nullable=False),
        sa.Column("warm_up_seconds", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["timing_id"],
            ["timings.id"],
            name=op.f("fk_timing_repeats_timing_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("timing_id", "subject", "repeat", name=op.f("pk_timing_repeats")),
    )
    op.create_table(
        "timing_samples",
        sa.Column("timing_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Integer(), nullable=False),
        sa.Column("repeat", sa.Integer(), nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("cpu_seconds", sa.Double(), nullable=False),
        sa.Column("dom_seconds", sa.Double(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["timing_id"],
            ["timings.id"],
            name=op.f("fk_timing_samples_timing_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "timing_id", "subject", "repeat", "page", name=op.f("pk_timing_samples")
        ),
        sqlite_with_rowid=False,
    )
    op.execute(UNIT_OUTCOMES)
