"""The store: SQLite in WAL mode by default, or PostgreSQL."""

from sixway.store.database import Store, digest, id_by_hash, insert_new, open_store

__all__ = ["Store", "digest", "id_by_hash", "insert_new", "open_store"]
