import os
import shutil
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from sixway.cli import main
from sixway.store import Store
from sixway.store.runs import list_runs
from tests.store.faulty_machine import only_message, sixway

WRITERS = (["report", "-o"], ["export", "-o"], ["export", "--suite", "pages", "-o"])
BACKUP = ["backup", "--force"]


@pytest.mark.parametrize("words", [*WRITERS, BACKUP], ids=" ".join)
def test_no_output_replaces_a_store(words, db, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIXWAY_DB", "not-made-yet.db")
    (tmp_path / "soft").symlink_to(db)
    (tmp_path / "hard").hardlink_to(db)
    (tmp_path / "log").symlink_to(f"{db}-wal")
    other = shutil.copy(db, tmp_path / "other.db")
    with closing(sqlite3.connect("theirs.db")) as theirs:
        theirs.execute("CREATE TABLE recipes (name)")
    before = {file: file.read_bytes() for file in (other, tmp_path / "theirs.db")}
    names = "r.db soft hard log r.db-wal r.db-shm other.db other.db-wal theirs.db not-made-yet.db"
    for name in names.split():
        assert main([*words, name, "--db", str(db)]) == 2, name
        assert "Name another file" in capsys.readouterr().err
    assert len(list_runs(Store(str(db)))) == 1
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.parametrize("words", [WRITERS[0], ["export", "--format", "json", "-o"], BACKUP])
def test_a_failed_write_leaves_the_old_file(words, db, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (target := folder / "last-week").write_text("Precious")
    with closing(sqlite3.connect(db)) as holding:  # So that the command need not make side files.
        assert main([*words, str(tmp_path / "whole"), "--db", str(db)]) == 0
        holding.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        half = (tmp_path / "whole").stat().st_size // 2
        done = sixway(*words, target, "--db", db, largest_file=half)
    assert "Could not write" in only_message(done)
    assert [file.read_text() for file in folder.iterdir()] == ["Precious"]


def test_a_link_is_written_through_and_permissions_are_kept(db, tmp_path):
    (real := tmp_path / "real.zip").touch()
    real.chmod(0o640)
    (link := tmp_path / "link.zip").symlink_to(real)
    assert main([*WRITERS[2], str(link), "--db", str(db)]) == 0
    assert link.is_symlink()
    assert (zipfile.is_zipfile(real), real.stat().st_mode & 0o777) == (True, 0o640)


@pytest.mark.parametrize(("words", "start"), [(WRITERS[2], b"PK"), (["backup"], b"SQLite")])
def test_a_named_pipe_is_written_to(words, start, db, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as threads:
        read = threads.submit(pipe.read_bytes)
        assert main([*words, str(pipe), "--db", str(db)]) == 0
    assert read.result().startswith(start)
    assert pipe.is_fifo()


def test_dev_stdout_adds_to_what_the_shell_opened(db, tmp_path):
    (log := tmp_path / "log").write_text("Earlier\n")
    with log.open("a") as file:
        sixway("report", "--format", "markdown", "-o", "/dev/stdout", "--db", db, stdout=file)
    assert log.read_text().startswith("Earlier\n")
    assert "resiliparse" in log.read_text()
    assert "/dev/stdout" not in log.read_text()


@pytest.mark.parametrize("form", [["--json"], []])
def test_a_closed_pipe_keeps_the_exit_code(form, db, run_id):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as closed:
        worse = sixway("diff", f"{run_id}/1", f"{run_id}/2", *form, "--db", db, stdout=closed)
        mistake = sixway("export", "nothing", "--db", db, stdout=closed, stderr=closed)
    assert (worse.returncode, worse.stderr, mistake.returncode) == (1, "", 2)


def test_output_to_a_full_disk_is_a_failure(db):
    with Path("/dev/full").open("w") as full:
        assert "No space left" in only_message(sixway("runs", "--db", db, stdout=full))
