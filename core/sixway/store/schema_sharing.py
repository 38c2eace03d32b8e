"""The tables of share links, notes and sign-ins. Tokens are stored only as hashes."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table, Text

from sixway.store.schema import metadata, owned_by, required

shares = Table(
    "shares",
    metadata,
    Column("token_hash", Text, primary_key=True),
    owned_by("run_id", "runs.id", index=True),
    required("title", Text),
    required("author", Text),
    required("created", Double),
    Column("expires", Double),
    required("revoked", Boolean),
    required("reveals", Text),
    required("report", LargeBinary),
)

# A note is on a run or on a page, never both: a page's notes follow it into every run.
notes = Table(
    "notes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), index=True),
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), index=True),
    required("author", Text),
    required("created", Double),
    required("text", Text),
    sqlite_autoincrement=True,
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("token_hash", Text, primary_key=True),
    required("name", Text),
    required("expires", Double),
    Column("passphrase_proof", Text),
    Column("email", Text),
    Column("subject", Text),
)
