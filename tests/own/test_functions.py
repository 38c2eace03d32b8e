"""A user's function: how it is named, called and told apart from its other versions."""

import functools
import os
import subprocess
import sys
import threading

import pytest
from uv import find_uv_bin

from sixway.errors import UserError
from sixway.runtimes import Unavailable
from sixway.runtimes.own import Permissions, as_contender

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


@pytest.mark.parametrize(
    ("reads", "file"),
    [
        ("import helper; return helper.WORD", "helper.py"),
        ("from parts import deep; return deep.WORD", "parts/deep.py"),
        ("return importlib.import_module('hel' + 'per').WORD", "helper.py"),
        ("return importlib.import_module(f'sites.{1 * \"a\"}').WORD", "sites/a.py"),
        ("return (HERE / 'rules.txt').read_text()", "rules.txt"),
        ("return next((HERE / 'rules').iterdir()).read_text()", "rules/a.test"),
        ("return next(HERE.glob('*.txt')).read_text()", "any.txt"),
    ],
)
def test_no_edit_is_hidden(write, extract, reads, file):
    start = "import importlib, pathlib\nHERE = pathlib.Path(__file__).parent\n"
    write("mine.py", f"{start}def extract(html):\n    {reads}")
    edited = write(file, "WORD = 'one'")
    # Bytecode for a file of the same size and time, as after a quick edit.
    subprocess.run([sys.executable, "-m", "compileall", "-q", "."], check=True)
    before, time = as_contender(MINE), edited.stat().st_mtime_ns
    assert "one" in extract(before).text
    write("notes.md", "This is none of its business.")
    assert as_contender(MINE) == before
    os.utime(write(file, "WORD = 'two'"), ns=(time, time))
    assert as_contender(MINE) != before and "two" in extract(MINE).text


def test_a_file_that_it_only_writes_is_no_part_of_it(write, extract):
    write(
        "mine.py",
        """
        from pathlib import Path
        def extract(html):
            open("calls.txt", "a").write("x")
            Path("last.txt").write_text(html)
        """,
    )
    before = as_contender(MINE)
    assert extract(before).status == "empty" and as_contender(MINE) == before


def test_a_file_that_a_parameter_names_is_part_of_it(write, extract):
    write("mine.py", "def extract(html, rules=''): return open(rules).read()")
    write("a.txt", "one")
    before = as_contender(f"{MINE}:rules=a.txt")
    assert (before.params, extract(before).text) == ({}, "one")
    write("a.txt", "two")
    assert as_contender(f"{MINE}:rules=a.txt") != before
    with pytest.raises(UserError, match="name a contender for each value"):
        as_contender(MINE).with_params({"rules": "a.txt"})


def test_an_edit_during_a_run_is_not_stored_under_the_old_version(write, extract):
    write("mine.py", "def extract(html):\n    import helper\n    return helper.WORD")
    write("helper.py", "WORD = 'one'")
    before = as_contender(MINE)
    write("helper.py", "WORD = 'other'")
    with pytest.raises(Unavailable, match=r"helper\.py was edited"):
        extract(before)


def test_in_the_users_own_interpreter_whose_packages_count(write, extract, here):
    subprocess.run([find_uv_bin(), "venv", "-q", "--python", sys.executable, "env"], check=True)
    site = next(here.glob("env/lib/*/site-packages"))
    write(site / "theirs.py", "WORD = 'theirs'")
    record = write(site / "theirs-1.0.dist-info/RECORD", "theirs.py,sha256=a,1")
    write("mine.py", "import theirs\ndef extract(html): return theirs.WORD")
    with pytest.raises(UserError, match=r"No module named 'theirs'.*add --python"):
        as_contender(MINE)
    before = as_contender(MINE, Permissions(python="env"))
    assert extract(before).text == "theirs"
    record.write_text("theirs.py,sha256=b,1")
    assert as_contender(MINE, Permissions(python="env/bin/python")) != before
    with pytest.raises(UserError, match="There is no Python at nowhere"):
        as_contender(MINE, Permissions(python="nowhere"))


@pytest.mark.registry
def test_from_inline_metadata(write, extract):
    write(
        "mine.py",
        """
        # /// script
        # requires-python = ">=3.9"
        # dependencies = ["six==1.16.0"]
        # ///
        import importlib.util, six
        def extract(html): return f"{six.__version__} {importlib.util.find_spec('lxml')}"
        """,
    )
    assert extract(MINE).text == "1.16.0 None"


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
        ("# /// script\n# requires-python = '<2'\n# ///", MINE, "needs Python <2, and none is"),
        ("import os; os._exit(4)", MINE, "exit code 4"),
        (
            "# /// script\n# dependencies = 3\n# ///",
            MINE,
            "inline metadata of mine.py is not valid",
        ),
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
    write("helper.py", "WORD = 'idle'")
    assert len({first, second, as_contender(cell["mine"])}) == 3
    assert extract(cell["mine"]).text == "idle" * 3


def test_a_callable_never_takes_a_built_in_name_and_must_be_sendable(extract):
    def trafilatura(html):
        return "mine"

    assert as_contender(trafilatura).name == "trafilatura()"
    assert extract(trafilatura).text == "mine"
    lock = threading.Lock()
    with pytest.raises(UserError, match="cannot be sent to a worker"):
        as_contender(lambda html: str(lock))
