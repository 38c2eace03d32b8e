import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import JSON, MetaData, Table, create_engine, insert, null, select, text

from sixway.errors import UserError
from sixway.store import Store
from sixway.store.schema import entries, extractions, metadata, runs
from tests.sample_pages import numbered, run_pages


def test_the_migrations_give_the_schema(store):
    with store.read() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def add_row(db, name, **values):
    """Insert a row as the table now is, with a blank in each other column that needs a value."""
    table = Table(name, MetaData(), autoload_with=db)
    blanks = {}
    for column in table.c:
        if not (column.nullable or column.primary_key):
            blanks[column.name] = {} if isinstance(column.type, JSON) else column.type.python_type()
    db.execute(insert(table).values(blanks | values))


def test_rows_of_earlier_formats_are_settled_when_the_store_is_opened(tmp_path):
    file = tmp_path / "old.db"
    engine = create_engine(f"sqlite:///{file}")
    with engine.begin() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", "sixway.store:migrations")
        command.upgrade(config, "0002")
        add_row(db, "runs", id="a", settings={"repeats": 2, "sample_of": 80})
        for from_file in (null(), None, {"uploaded": True}):
            add_row(db, "entries", from_file=from_file)
        over = "It used more than 4,096 MB of memory."
        for attempt, (error, limit) in enumerate([(over, None), (over, 4096), ("Broken.", None)]):
            add_row(
                db, "extractions", attempt=attempt, status="error", error=error, memory_mb=limit
            )
    engine.dispose()

    store = Store(str(file))
    with store.read() as db:
        assert db.scalar(select(runs.c.settings)) == {"repeats": 2}
        assert db.scalars(select(entries.c.from_file)).all() == [{}, {}, {"uploaded": True}]
        assert db.scalars(select(extractions.c.memory_mb)).all() == [0, 4096, None]
    store.engine.dispose()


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
