import sqlite3
import threading
from contextlib import closing

from sixway.cli import main
from sixway.store import Store
from sixway.store.files import back_up
from sixway.store.runs import list_runs
from sixway.store.suites import list_suites
from tests.postgres import fresh_postgres
from tests.sample_pages import article, numbered, suite_of
from tests.store.faulty_machine import sixway


def test_a_copy_made_during_writes_holds_only_whole_transactions(tmp_path):
    store, stop = Store(str(tmp_path / "live.db")), threading.Event()
    suite_of(store, numbered(3))
    with store.write() as db:
        db.exec_driver_sql("CREATE TABLE ledger (amount INTEGER, padding BLOB)")

    def write():
        while not stop.wait(0.001):
            with store.write() as db:
                for amount in (1, -1):
                    db.exec_driver_sql(f"INSERT INTO ledger VALUES ({amount}, randomblob(5000))")

    writer, sizes = threading.Thread(target=write), set()
    writer.start()
    try:
        while len(sizes) < 5:
            back_up(str(store.file), tmp_path / "copy.db", overwrite=True)
            with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
                assert copy.execute("PRAGMA integrity_check").fetchone() == ("ok",)
                size, total = copy.execute("SELECT count(*), total(amount) FROM ledger").fetchone()
            assert total == 0
            sizes.add(size)
    finally:
        stop.set()
        writer.join()
    assert list_suites(Store(str(tmp_path / "copy.db"))) == list_suites(store)


def test_the_command_overwrites_nothing_by_accident(tmp_path, capsys):
    live, folder = str(tmp_path / "live.db"), tmp_path / "backups"
    folder.mkdir()
    assert main(["backup", str(folder), "--db", live]) == 2
    assert "There is no store" in capsys.readouterr().err
    Store(live)
    assert main(["backup", str(folder), "--db", live]) == 0
    [copy] = folder.iterdir()
    for words, message in (
        ([str(copy)], "exists"),
        ([live, "--force"], "the store itself"),
        ([str(tmp_path / "no" / "copy.db")], "Could not write"),
    ):
        assert main(["backup", *words, "--db", live]) == 2
        assert message in capsys.readouterr().err


def test_postgresql_has_its_own_tool(tmp_path, capsys):
    with fresh_postgres() as url:
        assert main(["backup", str(tmp_path), "--db", url]) == 2
    assert "pg_dump" in capsys.readouterr().err


def test_once_a_command_has_ended_the_one_file_is_the_whole_store(tmp_path):
    (page := tmp_path / "a.html").write_text(article())
    (folder := tmp_path / "store").mkdir()
    assert sixway("run", page, "-e", "resiliparse", "--db", folder / "r.db").returncode == 0
    assert [file.name for file in folder.iterdir()] == ["r.db"]
    assert [run.status for run in list_runs(Store(str(folder / "r.db")))] == ["finished"]
