"""An own contender in each command, and its runs once it is gone."""

import os
import shlex
import sys

import pytest
from sqlalchemy import select

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.extractors.own import TOLD
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.requests import Request
from sixway.runs.rescoring import rescore
from sixway.runs.results import load_results
from sixway.runtimes import Unavailable
from sixway.runtimes.own import as_contender
from sixway.store.runs import FINISHED, Settings, get_run
from sixway.store.schema import extractions
from sixway.team.offered import VARIABLE, offers
from tests.runtimes.scripted_extractor import wait_until
from tests.sample_pages import numbered, suite_of

MINE = "./mine.py::extract"
SOURCE = """
import re
def extract(html, url=None, most=10, api_key="", rules=""):
    blocks = re.findall("<(?:p|h1)>(.*?)<", re.search("(?s)<article.*</article>", html)[0])
    return "\\n".join(blocks[:most])
if __name__ == "__main__":
    import sys
    print(extract(sys.stdin.read()))
"""


@pytest.fixture(autouse=True)
def mine(write):
    return write("mine.py", SOURCE)


def command(here):
    return f"{shlex.quote(sys.executable)} {here}/mine.py --token hunter2"


@pytest.mark.parametrize("kind", ["function", "command"])
def test_it_can_be_the_pick_with_a_call_that_gives_its_text(sixway, here, monkeypatch, kind):
    named = ["-e", f"{MINE}:most=9"] if kind == "function" else ["--command", command(here)]
    run = sixway("run", "pages", "-e", "resiliparse:main_content=false", *named, "--json")
    assert run["contenders"][1]["score"] == 1
    monkeypatch.syspath_prepend(here)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    exec(sixway("recommend", "--json")["code"], module := {})
    module["COMMAND"] = command(here)
    assert module["extract"](numbered(1)[0].html) == run["pages"][0]["results"][1]["text"]


def test_its_mistake_is_told_once_and_the_rest_go_on(sixway, write, here):
    write("helper.py", "def rule(site):\n    return {}[site]")
    write("mine.py", "import helper\ndef extract(html):\n    return helper.rule('quay')")
    said = sixway("run", "pages", "-e", MINE, "-e", "justext")
    assert said.count("KeyError: 'quay'") == 1 and "error on 3 pages" in said
    assert "helper.py line 2, in rule: return {}[site]; from mine.py line 3, in extract" in said
    assert "own_worker" not in said and "jusText" in said
    assert sixway("diff", "justext", MINE, "pages", code=1).count("KeyError") == 1
    assert sixway("sweep", "pages", "-e", MINE, "-p", "format").count("KeyError") == 1


def test_sweep_tune_and_diff(sixway, write):
    (sweep,) = sixway("sweep", "pages", "-e", MINE, "-p", "most=1:3:1", "--json")["sweeps"]
    assert "mine.py::extract" in sweep["title"]
    assert "most" in sixway("sweep", "--show", sweep["sweep"])
    assert "no parameter with values" in sixway("sweep", "pages", "-e", "command:cat", code=2)
    write("new/mine.py", SOURCE.replace("[:most]", "[:1]"))
    assert "Regression" in sixway("diff", MINE, "new/mine.py::extract", "pages", code=1)
    assert "most" in sixway("tune", "--suite", "study", "-e", f"{MINE}:most=2", "--trials", "2")


def test_it_is_timed_and_the_verdict_has_that_time(sixway):
    named = ["-e", f"{MINE}:most=9", "--command", "cat"]
    sixway("run", "pages", *named)
    cost = sixway("cost", "pages", *named, "--repeats", "1", "--wait", "0.1", "--json")
    timed = cost["timing"]["contenders"]
    assert [row["extractor"] for row in timed] == ["mine.py::extract", "command:cat"]
    assert "mine.py::extract" in sixway("cost", "--stored")
    candidates = sixway("recommend", "--json")["candidates"]
    assert [each["median_ms"] for each in candidates] == [row["median_ms"] for row in timed]


def test_a_run_opens_without_it_and_gives_away_no_path_or_argument(sixway, mine, here, tmp_path):
    broken = f"command:cat {here}/hunter2"
    function = f"{mine}::extract:api_key=hunter2,rules={here}"
    run = sixway("run", "pages", "-e", function, "--command", command(here), "-e", broken, "--json")
    sixway("cost", "pages", "-e", function, "-e", broken, "--repeats", "1", "--wait", "0.1")
    mine.unlink()
    for words in (
        ["runs"],
        ["recommend", "--shapes"],
        ["diff", *[f"{run['run']}/{n}" for n in (1, 2)]],
    ):
        assert sixway(*words)
    assert "hunter2" not in str(run["contenders"]) and "private-folder" not in str(
        run["contenders"]
    )
    sixway("report", "-o", tmp_path / "report.html", "--pages", "text", "--cost")
    report = (tmp_path / "report.html").read_text()
    assert "mine.py::extract" in report and "mine.py (command)" in report
    assert "hunter2" not in report and "private-folder" not in report


def test_a_stored_run_can_name_no_code(store, here):
    suite, _ = suite_of(store, numbered(2))
    contender = as_contender(MINE)
    finished = create_run(store, suite.id, [contender])
    execute(store, finished)
    waiting = create_run(
        store, suite.id, [Contender.of("justext"), contender.with_params({"most": 1})]
    )
    TOLD.clear()
    with pytest.raises(Unavailable, match="the store keeps no code"):
        execute(store, waiting)
    with pytest.raises(UserError, match="the store keeps no code"):
        create_run(store, suite.id, [load_results(store, finished).contenders[0].contender])
    assert load_results(store, rescore(store, get_run(store, finished))).totals[
        "answered"
    ].tolist() == [2]
    as_contender(MINE)
    again = [Contender.of("justext"), contender.with_params({"most": 1})]
    assert create_run(store, suite.id, again) == waiting


@pytest.mark.parametrize(
    "spec", [MINE, "os::system", "command:cat", "justext @ ./x", "justext==5+x"]
)
def test_nor_can_a_form(spec):
    as_contender(MINE)
    with pytest.raises(UserError):
        Contender.parse(spec)


def test_a_cluster_refuses_it(sixway):
    said = sixway("run", "pages", "-e", MINE, "--cluster", "tcp://127.0.0.1:1", code=2)
    assert "runs only on this machine" in said


def test_the_hosts_are_offered_as_their_files_are_now(monkeypatch, mine):
    monkeypatch.setenv(VARIABLE, f"-e {mine}::extract --command cat -e justext")
    *_, function, program = offers().values()
    assert (function.title, program.title) == ("mine.py::extract", "cat (command)")
    mine.write_text(SOURCE + "# An edit.")
    assert offers()[function.title].chosen() != function.contender
    mine.write_text("def extract(")
    with pytest.raises(UserError, match="SyntaxError"):
        offers()[function.title].chosen()
    monkeypatch.setenv(VARIABLE, "--port 1")
    with pytest.raises(UserError, match=VARIABLE):
        offers()


def test_a_server_runs_edited_imports_and_data_in_its_next_run(monkeypatch, store, write, here):
    write(
        "mine.py",
        """
        import glob, helper
        DATA = open(glob.glob("../*/a.t?t")[0]).read()
        def extract(html): return f"{helper.WORD} {DATA}"
        """,
    )
    monkeypatch.setenv(VARIABLE, f"-e {here}/mine.py::extract")
    suite, _ = suite_of(store, numbered(1))
    for helper, data in (("one", "one"), ("one", "two"), ("two", "two")):
        if helper == data:
            write("helper.py", f"WORD = {helper!r}")
        write("a.txt", data)
        request = Request([offers()["mine.py::extract"].chosen()], Settings())
        run_id = request.start(store, suite.id)
        wait_until(lambda run_id=run_id: get_run(store, run_id).status == FINISHED)
        number = load_results(store, run_id).counts["extraction_id"][0, 0]
        with store.read() as db:
            text = db.scalar(select(extractions.c.text).where(extractions.c.id == int(number)))
        assert text == f"{helper} {data}"


def test_serve_hands_them_to_the_server(sixway, monkeypatch):
    def started(program, command, variables):
        monkeypatch.setenv(VARIABLE, variables[VARIABLE])
        return 0

    monkeypatch.setattr(os, "execve", started)
    assert "There is no file" in sixway("serve", "-e", "absent.py::extract", code=2)
    sixway("serve", "-e", f"{MINE}:most=2", "--command", "tr 'a b' c", "--allow-network")
    *_, function, program = offers().values()
    assert function.title == "mine.py::extract (most=2)"
    assert program.contender.own.job["command"][1:] == ["a b", "c"]
    assert program.contender.setup["network"] == "yes"
