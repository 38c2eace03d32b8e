import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import create_engine, event, inspect, make_url

from sixway.cli import main
from sixway.errors import CannotWork, UserError
from sixway.store import Store
from sixway.store.runs import list_runs
from tests.postgres import fresh_postgres
from tests.sample_pages import numbered, suite_of
from tests.store.faulty_machine import only_message, sixway

READERS = "runs,recommend,report,export,backup,diff a1 b2,sweep --list,sweep --show a,cost --stored"
THEIR_REVISION = "CREATE TABLE alembic_version AS SELECT '{}' AS version_num"
THEIRS = ["CREATE TABLE runs (miles INTEGER)", *map(THEIR_REVISION.format, ["0001", "0002", "ab"])]
SPOILING = {
    "a table dropped": "DROP TABLE pages",
    "an output spoiled": "UPDATE extractions SET text = x'0000'",
    "a setting spoiled": "UPDATE runs SET settings = '{\"re'",
}


@pytest.mark.parametrize("words", READERS.split(","))
def test_a_command_that_only_reads_makes_no_store(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main([*words.split(), "--db", "reslts.db"]) == 2
    monkeypatch.setenv("SIXWAY_DB", "reslts.db")
    assert main(words.split()) == 2
    assert capsys.readouterr().err.count("There is no store at") == 2
    assert list(tmp_path.iterdir()) == []


def test_reading_makes_no_tables(store_location):
    for _ in range(2):
        with pytest.raises(UserError, match="no store"):
            Store(store_location, create=False)


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
@pytest.mark.parametrize("made", [*THEIRS, "CREATE TABLE recipes (name)", "PRAGMA user_version=3"])
def test_another_programs_file_is_left_byte_for_byte(made, journal, tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "theirs?.db")) as theirs:
        theirs.executescript(f"PRAGMA journal_mode={journal}; {made}")
    before = file.read_bytes(), file.stat().st_mode
    with pytest.raises(UserError, match="another program"):
        Store(str(file))
    assert (file.read_bytes(), file.stat().st_mode) == before
    assert list(tmp_path.iterdir()) == [file]


def test_another_programs_unfinished_log_is_left_too(tmp_path):
    with closing(sqlite3.connect(tmp_path / "live.db")) as theirs:
        theirs.executescript("PRAGMA journal_mode=WAL; CREATE TABLE recipes (name)")
        files = [
            shutil.copy(tmp_path / f"live.db{end}", tmp_path / f"crashed.db{end}")
            for end in ("", "-wal")
        ]
    before = [file.read_bytes() for file in files]
    with pytest.raises(UserError, match="another program"):
        Store(str(files[0]))
    assert [file.read_bytes() for file in files] == before


@pytest.mark.parametrize("made", THEIRS)
def test_another_programs_schema_is_left_alone(made):
    with fresh_postgres() as url:
        engine = create_engine(make_url(url).set(drivername="postgresql+psycopg"))
        with engine.begin() as theirs:
            theirs.exec_driver_sql(made)
        with pytest.raises(UserError, match="another program") as refusal:
            Store(url)
        assert inspect(engine).get_table_names() == [made.split()[2]]
        assert make_url(url).password not in str(refusal.value)
        engine.dispose()


def test_a_store_that_fills_up_says_so_and_goes_on_when_there_is_room(db):
    store = Store(str(db))
    store.engine.dispose()

    def no_room(connection, _):
        connection.execute("PRAGMA max_page_count=1")

    event.listen(store.engine, "connect", no_room)
    with pytest.raises(CannotWork, match="is full"):
        suite_of(store, numbered(300), "more")
    assert len(suite_of(Store(str(db)), numbered(300), "later")[1].entry_ids) == 300


@pytest.mark.parametrize("room", [1000, 400_000])
def test_a_full_disk_is_one_message(room, tmp_path):
    words = "run", "--suite", "shapes", "-e", "resiliparse", "--db", tmp_path / "r.db"
    done = sixway(*words, largest_file=room)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert "full" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("part", ["file", "folder"])
def test_a_read_only_store_is_one_message(part, db):
    (db if part == "file" else db.parent).chmod(0o500)
    assert str(db) in only_message(sixway("run", "-e", "resiliparse", "--db", db))


def test_a_postgresql_that_is_read_only_or_goes_away_says_so():
    with fresh_postgres() as url:
        store, other = Store(url), Store(url)
        with pytest.raises(CannotWork, match="read-only"), store.write() as db:
            db.exec_driver_sql("SET TRANSACTION READ ONLY; DELETE FROM runs")
        with pytest.raises(CannotWork, match="was lost"), store.write() as db, other.read() as by:
            pid = db.exec_driver_sql("SELECT pg_backend_pid()").scalar()
            by.exec_driver_sql(f"SELECT pg_terminate_backend({pid}, 60000)")
            db.exec_driver_sql("DELETE FROM runs")
        assert list_runs(store) == []
        store.engine.dispose()
        other.engine.dispose()


@pytest.mark.parametrize("harm", ["cut short", "a table overwritten", *SPOILING])
def test_a_damaged_store_is_one_message(harm, db, capsys):
    with closing(sqlite3.connect(db)) as raw:
        [(page,)] = raw.execute("SELECT rootpage FROM sqlite_master WHERE name = 'run_pages'")
        [(size,)] = raw.execute("PRAGMA page_size")
        raw.executescript(SPOILING.get(harm, ""))
    with db.open("rb+") as file:
        if harm == "cut short":
            file.truncate(db.stat().st_size // 2)
        elif harm == "a table overwritten":
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)
    assert main(["export", "--format", "json", "--db", str(db)]) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert "damaged" in message


def test_a_crash_is_not_taken_for_a_regression(db, run_id, monkeypatch, capsys):
    monkeypatch.setattr("sixway.cli.diff.run", lambda args: 1 / 0)
    assert main(["diff", run_id, run_id, "--db", str(db)]) == 2
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_an_installed_copy_keeps_its_data_folder_private(tmp_path, monkeypatch):
    monkeypatch.setattr("sixway.paths.INSTALLED", True)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.delenv("SIXWAY_DB", raising=False)
    (tmp_path / "sixway").mkdir(0o755)
    assert main(["runs"]) == 0  # Nobody has named this place, so it is made.
    assert (tmp_path / "sixway").stat().st_mode & 0o777 == 0o700


def test_only_its_owner_can_read_a_store_or_a_backup(db, tmp_path):
    with closing(sqlite3.connect(db)) as earlier:
        db.chmod(0o644)
        earlier.execute("SELECT * FROM runs")
        stores = Store(str(db)), Store(str(tmp_path / "new.db"))
        (tmp_path / "copy.db").touch(0o644)
        assert main(["backup", str(tmp_path / "copy.db"), "--force", "--db", str(db)]) == 0
        modes = {file.name: file.stat().st_mode & 0o777 for file in tmp_path.iterdir()}
    names = [f"{store.file.name}{end}" for store in stores for end in ("", "-wal", "-shm")]
    assert modes == dict.fromkeys([*names, "copy.db"], 0o600)


def test_an_old_sqlite_is_named_before_a_store_is_made(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    assert main(["run", "-e", "resiliparse", "--db", str(tmp_path / "results.db")]) == 2
    assert "has SQLite 3.34.1, and Sixway needs 3.35 or later" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
