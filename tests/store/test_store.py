import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from sixway.errors import UserError
from sixway.store import Store
from sixway.store.schema import metadata
from tests.sample_pages import numbered, run_pages


def test_the_migrations_give_the_schema(store):
    with store.read() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_unit_outcomes_can_be_queried_in_plain_sql(store):
    results = run_pages(store, numbered(2), "resiliparse:main_content=false")
    query = "SELECT outcome, count(*) FROM unit_outcomes WHERE run_id = :run GROUP BY outcome"
    with store.read() as db:
        found = db.execute(text(query), {"run": results.run.id}).all()
    assert sorted(found) == [("leaked", 6), ("recovered", 8)]


def test_a_store_from_a_newer_release_is_refused(store):
    with store.write() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UserError, match="newer"):
        Store(store.url.render_as_string(hide_password=False))


def test_what_is_no_store_is_refused_and_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database, and precious. " * 20)
    for location in (tmp_path / "notes.txt", tmp_path / "no" / "such.db", tmp_path, "mysql://x/y"):
        with pytest.raises(UserError):
            Store(str(location))
    assert (tmp_path / "notes.txt").read_text().startswith("Not a database")
