"""What each address of a suite answered, so that it is not asked again."""

from sqlalchemy import JSON, Column, Double, Table, Text

from sixway.store.schema import CompressedText, metadata, owned_by, required

FETCHED = "addresses:"
"""Starts the origin of a suite that follows sitemaps, or lists in files."""
TYPED_LIST = "address-list:"
"""Starts the origin of a suite whose addresses were typed, pasted or piped in."""

fetches = Table(
    "fetches",
    metadata,
    owned_by("suite_id", "suites.id", primary_key=True),
    Column("key", Text, primary_key=True),
    required("name", Text),
    required("fetched", Double),
    Column("url", Text),
    Column("failure", Text),
    Column("page_hash", Text),
    Column("listing", JSON(none_as_null=True)),
    # Only until `pages` has it.
    Column("html", CompressedText),
)
