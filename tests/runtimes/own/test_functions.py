"""A user's function: how it is named, called and told apart from its other versions."""

import functools
import os
import subprocess
import sys
import threading

import psutil
import pytest
from uv import find_uv_bin

from sixway.errors import UserError
from sixway.runtimes import Limits, Pool, Task, Unavailable
from sixway.runtimes.own import Permissions, as_contender
from tests.runtimes.scripted_extractor import wait_until
from tests.sample_pages import article, still_running

MINE = "./mine.py::extract"


def test_it_gets_the_html_the_url_and_typed_parameters(write, extract):
    write(
        "mine.py",
        """
        def extract(html, url=None, least: int = 3, share: float = 1, loud=False, mode=None):
            print("It prints.")
            return repr((html[:9], url, least, share, loud, mode))
        """,
    )
    found = extract(f"{MINE}:least=5,share=0.5,loud=yes,mode=2", url="https://a.test/")
    assert found.text == repr(("<!doctype", "https://a.test/", 5, 0.5, True, 2))
    with pytest.raises(UserError, match="least must be a whole number, not 'x'"):
        as_contender(f"{MINE}:least=x")
    with pytest.raises(UserError, match="has no parameter 'most'"):
        as_contender(f"{MINE}:most=1")


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        ("'a'", ("ok", "a", "text", {})),
        ("None", ("empty", "", "text", {})),
        ("{'markdown': '# a', 'title': 'T'}", ("ok", "# a", "markdown", {"title": "T"})),
        (
            "{'text': 'a', 'author': ('A', 'B'), 'date': datetime.date(2024, 5, 1)}",
            ("ok", "a", "text", {"author": ["A", "B"], "date": "2024-05-01"}),
        ),
        ("{'body': 'a'}", ("error", "", "text", None)),
        ("b'a'", ("error", "", "text", None)),
        ("sys.exit(3)", ("error", "", "text", None)),
        ("sys.stdin.read()", ("empty", "", "text", {})),
    ],
)
def test_what_it_may_return(write, extract, returned, expected):
    write("mine.py", f"import datetime, sys\nasync def extract(html): return {returned}")
    found = extract(MINE, fields=True)
    assert (found.status, found.text, found.format, found.fields) == expected


def test_its_text_can_be_declared_to_be_markdown(write, extract):
    write("mine.py", "def extract(html): return '# a'")
    assert extract(f"{MINE}:format=markdown").format == "markdown"


@pytest.mark.parametrize("spec", ["team.web.mine::extract", "team/web/mine.py::extract"])
def test_in_a_package(write, extract, spec):
    write("team/__init__.py", "WORD = 'found'")
    write("team/web/__init__.py", "")
    write("team/web/mine.py", "from .. import WORD\ndef extract(html): return WORD")
    assert extract(spec).text == "found"


@pytest.mark.parametrize("name", ["os.py", "my-file.py", "worker.py", "v1.2.py"])
def test_whatever_its_file_is_called(write, extract, name):
    write(name, "def extract(html): return 'mine'")
    assert extract(f"{name}::extract").text == "mine"


def test_a_function_of_an_installed_package(extract):
    assert "crane" in extract("trafilatura::extract:favor_recall=true").text


def test_its_version_is_of_its_own_file_and_how_it_is_named(write):
    write("mine.py", "import helper\ndef extract(html, rules=''): return open('a.txt').read()")
    write("helper.py", "")
    write("a.txt", "one")
    before = as_contender(MINE)
    write("helper.py", "# An edit.")
    write("a.txt", "two")
    assert as_contender("pages/../mine.py::extract") == before
    others = [as_contender(f"{MINE}:rules={path}") for path in ("./a", "./b")]
    write("mine.py", "def extract(html): pass")
    assert len({before, *others, as_contender(MINE)}) == 4


def test_a_module_is_the_file_of_its_function(write):
    write("mine.py", "def extract(html): pass")
    before = as_contender("mine::extract")
    write("mine.py", "def extract(html): return 'text'")
    assert as_contender("mine::extract") != before


def test_equal_files_in_two_folders_are_two_contenders(write, extract):
    for folder in ("old", "new"):
        write(f"{folder}/mine.py", "import helper\ndef extract(html): return helper.WORD")
        write(f"{folder}/helper.py", f"WORD = {folder!r}")
    both = [as_contender(f"{folder}/mine.py::extract") for folder in ("old", "new")]
    assert [extract(each).text for each in both] == ["old", "new"]


def test_named_again_it_loads_its_imports_and_data_again(write, extract):
    write(
        "mine.py",
        """
        import glob, os, helper
        DATA = open(glob.glob("../*/a.t?t")[0]).read()
        def extract(html): return f"{helper.WORD} {DATA} {os.getpid()}"
        """,
    )
    helper, data = write("helper.py", "WORD = 'one'"), write("a.txt", "one")
    # Bytecode for a file of the same size and time, as after a quick edit.
    subprocess.run([sys.executable, "-m", "compileall", "-q", "."], check=True)
    *words, pid = extract(MINE).text.split()
    assert words == ["one", "one"]
    first_worker, time = psutil.Process(int(pid)), helper.stat().st_mtime_ns
    os.utime(write("helper.py", "WORD = 'two'"), ns=(time, time))
    data.write_text("two")
    assert extract(MINE).text.startswith("two two")
    assert not still_running([first_worker])


def test_a_worker_that_is_busy_as_a_new_run_starts_takes_no_further_page(write, here):
    write(
        "mine.py",
        """
        import os, time
        DATA = open("a.txt").read()
        def extract(html):
            open("started", "w").close()
            while not os.path.exists("go"):
                time.sleep(0.01)
            return DATA
        """,
    )
    write("a.txt", "one")
    task = Task(as_contender(MINE), b"")
    with Pool(1) as pool:
        under_way = pool.submit(task)
        wait_until((here / "started").exists)
        write("a.txt", "two")
        pool.retire([task.contender])
        later = pool.submit(task)
        write("go", "")
        assert (under_way.result().text, later.result().text) == ("one", "two")


def test_a_parameter_that_names_a_file_is_private(write, extract):
    write("mine.py", "def extract(html, rules=''): return open(rules).read()")
    write("a.txt", "one")
    named = as_contender(f"{MINE}:rules=a.txt")
    assert (named.params, extract(named).text) == ({}, "one")
    with pytest.raises(UserError, match="name a contender for each value"):
        as_contender(MINE).with_params({"rules": "a.txt"})


def test_an_edit_during_a_run_is_not_stored_under_the_old_version(write, extract):
    write("mine.py", "def extract(html): return 'one'")
    before = as_contender(MINE)
    write("mine.py", "def extract(html): return 'other'")
    with pytest.raises(Unavailable, match=r"mine\.py was edited"):
        extract(before)


@pytest.mark.parametrize(
    ("fork", "ending", "code"),
    [
        ("os.fork", "return 'child'", 0),
        ("os.fork", "sys.exit(7)", 7),
        ("os.fork", "raise ValueError", 1),
        ("ctypes.PyDLL(None).fork", "return 'child'", 0),
    ],
)
def test_a_function_that_forks_gives_each_page_its_own_text(write, fork, ending, code):
    write(
        "mine.py",
        f"""
        import ctypes, os, sys
        def extract(html):
            if (child := {fork}()) == 0:
                {ending}
            return html + " " + str(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        """,
    )
    contender, pages = as_contender(MINE), ["one", "two", "three", "four"]
    with Pool(1) as pool:
        texts = [pool.submit(Task(contender, page.encode())).result().text for page in pages]
    assert texts == [f"{page} {code}" for page in pages]


def test_so_does_one_that_forks_as_it_is_imported(write):
    write("mine.py", "import os\nPID = os.fork()\ndef extract(html): return html if PID else ''")
    contender, pages = as_contender(MINE), ["one", "two", "three", "four"]
    with Pool(1) as pool:
        tasks = [Task(contender, page.encode(), limits=Limits(seconds=10)) for page in pages]
        assert [pool.submit(task).result().text for task in tasks] == pages


@pytest.mark.parametrize(
    ("returned", "status"),
    [
        ("'a' * MOST", "ok"),
        ("'a' * (MOST + 1)", "error"),
        ("'é' * (MOST // 2 + 1)", "error"),
        ("{'text': 'a', 'author': ['a' * MOST]}", "error"),
    ],
)
def test_its_output_may_be_twice_the_page_and_8_mb(write, extract, returned, status):
    most = 2 * len(article().encode()) + 8 * 2**20
    write("mine.py", f"MOST = {most}\ndef extract(html): return {returned}")
    found = extract(MINE)
    assert (found.status, len(found.text)) == (status, most if status == "ok" else 0)
    assert status == "ok" or found.error.startswith("Its output was over 8 MB")


def test_in_the_users_own_interpreter(write, extract, here):
    subprocess.run([find_uv_bin(), "venv", "-q", "--python", sys.executable, "env"], check=True)
    write(next(here.glob("env/lib/*/site-packages")) / "theirs.py", "WORD = 'theirs'")
    write("mine.py", "def extract(html):\n    import theirs\n    return theirs.WORD")
    theirs = as_contender(MINE, Permissions(python="env"))
    assert as_contender(MINE, Permissions(python="env/bin/python")) == theirs != as_contender(MINE)
    assert extract(theirs).text == "theirs"
    write("mine.py", "import theirs")
    with pytest.raises(UserError, match=r"No module named 'theirs'.*add --python"):
        as_contender(MINE)
    with pytest.raises(UserError, match="There is no Python at nowhere"):
        as_contender(MINE, Permissions(python="nowhere"))


@pytest.mark.parametrize(
    ("source", "spec", "said"),
    [
        ("", "./absent.py::extract", "There is no file ./absent.py"),
        ("", "./mine.py", "Name the function too"),
        ("", "./mine.py::", "Name a function after the two colons"),
        ("", "absent.module::extract", "No module named 'absent'"),
        ("def other(html): pass", MINE, "It has no function extract. It has: other"),
        ("extract = 3", MINE, "It is int, and no function"),
        ("def extract(): pass", MINE, "must take the page's HTML"),
        ("def extract(html, size): pass", MINE, "needs size"),
        ("def extract(html:\n", MINE, r"SyntaxError.*mine.py, line 1"),
        ("\n1 / 0", MINE, r"ZeroDivisionError.*mine.py line 1, in <module>: 1 / 0"),
        ("# /// script\n# requires-python = '<2'\n# ///", MINE, "No interpreter.*Python <2"),
        ("import os; os._exit(4)", MINE, "exit code 4"),
        ("# /// script\n# dependencies = 3\n# ///", MINE, "metadata of mine.py.*dependencies = 3"),
        ("# /// script\n# dependencies = []\n", MINE, "without a closing tag"),
    ],
)
def test_a_mistake_in_naming_or_loading_it(write, source, spec, said):
    write("mine.py", source)
    with pytest.raises(UserError, match=said):
        as_contender(spec)


def test_a_function_from_a_notebook(write, extract, monkeypatch, here):
    write("helper.py", "WORD = 'lazy'")
    monkeypatch.syspath_prepend(here)
    cell = {"__name__": "__main__", "SIZE": 2}
    exec("def mine(html, n=1):\n    import helper\n    return helper.WORD * SIZE * n", cell)
    first = as_contender(cell["mine"])
    assert (first.name, extract(first).text) == ("mine", "lazy" * 2)
    assert as_contender(cell["mine"]) == first
    assert extract(functools.partial(cell["mine"], n=2)).text == "lazy" * 4
    cell["SIZE"] = 3
    second = as_contender(cell["mine"])
    assert second != first and extract(second).text == "lazy" * 3
    write("helper.py", "WORD = 'idle'")
    assert extract(cell["mine"]).text == "idle" * 3


def test_a_callable_never_takes_a_built_in_name_and_must_be_sendable(extract):
    def trafilatura(html):
        return "mine"

    assert as_contender(trafilatura).name == "trafilatura()"
    assert extract(trafilatura).text == "mine"
    lock = threading.Lock()
    with pytest.raises(UserError, match="cannot be sent to a worker"):
        as_contender(lambda html: str(lock))
