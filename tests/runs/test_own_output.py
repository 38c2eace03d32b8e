"""A function or a command is called again in each new run, and only once for a page within it."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from sixway import compare
from sixway.progress import Stopped
from sixway.runs.execution import execute
from sixway.runs.extracting import unread
from sixway.runs.new_run import create_run
from sixway.runs.requests import Request
from sixway.runs.rescoring import rescore
from sixway.runs.results import load_results
from sixway.runtimes.own import as_contender
from sixway.store.runs import Settings, cancel_run, list_runs, notices_of
from sixway.suites.labels import set_fields
from sixway.suites.sources import Sources
from tests.runs.crawls import write_crawl
from tests.sample_pages import Pausing, numbered, suite_of

MINE = "./mine.py::extract"
# The log's name is put together, so that nothing could take it for a file that the code depends on.
LOGGING = """
import os, re, zlib
def extract(html, most=9):
    with open(os.path.join("..", "ca" + "lls"), "a") as log:
        print(zlib.crc32(html.encode()), most, file=log)
    return {"text": "\\n".join(re.findall("<p>(.*?)<", html)[:most]), "title": "Crane to go"}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project" / "pages").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    for page in numbered(3):
        Path("pages", page.name).write_text(page.marked_html)
    Path("mine.py").write_text(LOGGING)


def calls():
    """How often each page has been given to the function, with each setting."""
    return Counter(Path("../calls").read_text().splitlines())


def texts(run):
    return [page["results"][0]["text"].strip() for page in run["pages"]]


def file_found_by_glob(word, monkeypatch):
    Path("mine.py").write_text(
        "import glob\ndef extract(html):\n    return open(glob.glob('wor*.tx?')[0]).read()"
    )
    Path("words.txt").write_text(word)
    return "-e", MINE


def folder_outside_the_project(word, monkeypatch):
    Path("mine.py").write_text(
        "import os\ndef extract(html):\n"
        "    return next(open(e.path).read() for e in os.scandir(os.pardir + os.sep + 'ru' 'les'))"
    )
    Path("../rules").mkdir(exist_ok=True)
    Path("../rules/first").write_text(word)
    return "-e", MINE


def put_on_path(word, monkeypatch):
    tool = Path("../bin/mytool").resolve()
    tool.parent.mkdir(exist_ok=True)
    tool.write_text(f"#!/bin/sh\ncat > /dev/null\necho {word}\n")
    tool.chmod(0o755)
    if str(tool.parent) not in os.environ["PATH"]:
        monkeypatch.setenv("PATH", str(tool.parent), prepend=os.pathsep)


def program_on_path(word, monkeypatch):
    put_on_path(word, monkeypatch)
    Path("mine.py").write_text(
        "import subprocess\ndef extract(html):\n"
        "    return subprocess.check_output(['mytool'], input=html, text=True)"
    )
    return "-e", MINE


def shell_pipeline(word, monkeypatch):
    put_on_path(word, monkeypatch)
    return "--command", 'sh -c "cat | mytool"'


@pytest.mark.parametrize(
    "saying", [file_found_by_glob, folder_outside_the_project, program_on_path, shell_pipeline]
)
def test_an_edit_shows_in_the_next_run_and_leaves_the_earlier_one(sixway, monkeypatch, saying):
    first = sixway("run", "pages", *saying("old", monkeypatch), "--json")
    second = sixway("run", "pages", *saying("new", monkeypatch), "--json")
    assert (texts(first), texts(second)) == (["old"] * 3, ["new"] * 3)
    assert texts(json.loads(sixway("export", first["run"], "--format", "json"))) == ["old"] * 3
    reusing = sixway("run", "pages", *saying("newest", monkeypatch), "--reuse", "--json")
    assert texts(reusing) == ["new"] * 3


def test_a_data_file_edited_during_a_run_leaves_no_mixture_for_the_next(sixway, db, monkeypatch):
    named = file_found_by_glob("old", monkeypatch)
    suite = suite_of(db, numbered(3))[0]
    run_id = create_run(db, suite.id, [as_contender(MINE)])

    def cancel_after_one(doing, share):
        if doing.startswith("1 of"):
            cancel_run(db, run_id)

    with pytest.raises(Stopped):
        execute(db, run_id, Pausing(1), cancel_after_one)
    Path("words.txt").write_text("new")
    resumed = sixway("run", "--suite", suite.name, *named, "--json")
    assert (resumed["run"], sorted(texts(resumed))) == (run_id, ["new", "new", "old"])
    assert texts(sixway("run", "--suite", suite.name, *named, "--json")) == ["new"] * 3
    assert "was resumed" in notices_of(db, run_id)[0]["message"]


def test_python_reuses_only_when_asked_and_calls_for_what_is_missing(tmp_path):
    store = tmp_path / "results.db"
    for _ in range(2):
        compare(["pages/0.html", "pages/1.html"], MINE, db=store, progress=False)
    assert list(calls().values()) == [2, 2]
    compare("pages", MINE, db=store, reuse=True, progress=False)
    assert sorted(calls().values()) == [1, 2, 2]


@pytest.mark.parametrize("form", ["zip", "jsonl"])
def test_what_the_head_start_has_extracted_is_not_extracted_again(db, tmp_path, form):
    request = Request([as_contender(MINE)], Settings())
    sources = Sources([write_crawl(tmp_path, form, 35)])
    request.run(db, sources)
    assert list(calls().values()) == [1] * 210
    request.run(db, sources)
    assert list(calls().values()) == [2] * 210


def test_its_fields_come_with_its_text_so_rescoring_never_calls_it(db):
    results = Request([as_contender(MINE)], Settings()).run(db, Sources([Path("pages")]))
    assert not unread(db, results.run, results.pages)
    set_fields(db, results.pages[0].entry_id, {"title": "Crane to go"})
    rescored = load_results(db, rescore(db, results.run))
    assert rescored.totals["title_right"].tolist() == [1]
    assert list(calls().values()) == [1] * 3


@pytest.mark.parametrize(
    "words",
    [
        ["sweep", "pages", "-p", "most=1,2,3"],
        ["tune", "--suite", "study", "--trials", "2"],
    ],
    ids=["sweep", "tune"],
)
def test_a_sweep_or_a_tuning_calls_it_once_a_point_and_again_unless_told(sixway, db, words):
    sixway(*words, "-e", f"{MINE}:most=2")
    assert set(calls().values()) == {1}
    sixway(*words, "-e", f"{MINE}:most=2")
    assert set(calls().values()) == {2}
    sixway(*words, "-e", f"{MINE}:most=2", "--reuse")
    assert (set(calls().values()), len(list_runs(db, None))) == ({2}, 2)
