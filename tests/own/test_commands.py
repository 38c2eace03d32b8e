"""A program as a contender, and the limits on it and on what a function starts."""

import shlex
import socket
import sys

import psutil
import pytest

from sixway.errors import UserError
from sixway.runtimes import Limits
from sixway.runtimes.own import Permissions, as_contender, no_network
from tests.samples import article, still_running

PYTHON = shlex.quote(sys.executable)
STARTS = """
import subprocess, sys
def extract(html):
    return subprocess.check_output([sys.executable, "tool.py"], text=True)
"""
pytestmark = pytest.mark.skipif(not no_network.can_be_enforced(), reason="needs seccomp")
BOTH = pytest.mark.parametrize("spec", [f"command:{PYTHON} tool.py", "mine.py::extract"])


def test_html_goes_in_and_text_comes_out(write, extract):
    assert extract("command:cat").text == article()
    assert extract("markdown-command:cat").format == "markdown"
    assert extract("command:printenv SIXWAY_URL", url="https://a.test/").text == "https://a.test/\n"
    found = extract("""command:echo '{"markdown": "# a", "title": "T"}'""", fields=True)
    assert (found.text, found.format, found.fields) == ("# a", "markdown", {"title": "T"})


def test_a_failure_has_its_last_lines(write, extract):
    write("tool.py", "raise ValueError('No good.')")
    found = extract(f"command:{PYTHON} tool.py")
    assert found.status == "error"
    assert "exit code 1" in found.error and found.error.endswith("ValueError: No good.")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("", "Name a program"),
        ("no-such-tool", "no program"),
        ("cat | cat", "sh -c"),
        ("a '", "read"),
    ],
)
def test_a_mistake_in_the_line(line, said):
    with pytest.raises(UserError, match=said):
        as_contender(f"command:{line}")


@pytest.mark.parametrize(
    ("line", "script", "source", "file"),
    [
        (f"{PYTHON} tool.py", "tool.py", "import helper", "helper.py"),
        (f"{PYTHON} -m tool", "tool/__main__.py", "from . import part", "tool/part.py"),
        ("sh tool.sh", "tool.sh", 'sed -f "$(dirname "$0")/rules.sed"', "rules.sed"),
        ("sh -c 'cat | sh tool.sh'", "tool.sh", "node lib/a.js", "lib/a.js"),
        ("sh tool.js", "tool.js", "require('./lib/a')", "lib/a.js"),
        ("grep --file=words", "unused", "", "words"),
    ],
)
def test_no_edit_is_hidden(write, line, script, source, file):
    write(script, source)
    write(file, "one = 1")
    before = as_contender(f"command:{line}")
    write("notes.md", "This is none of its business.")
    assert as_contender(f"command:{line}") == before != as_contender(f"command:{line} -x")
    write(file, "two = 2")
    assert as_contender(f"command:{line}") != before


@BOTH
def test_no_network_without_the_option(write, extract, spec):
    write("mine.py", STARTS)
    with socket.create_server(("127.0.0.1", 0)) as ours:
        write("tool.py", f"import socket; socket.create_connection({ours.getsockname()}); print(1)")
        assert extract(spec).status == "error"
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept()
        allowed = as_contender(spec, Permissions(network=True))
        assert allowed != as_contender(spec) and extract(allowed).text == "1\n"
        ours.accept()[0].close()


def test_a_function_that_hides_its_attempt_still_fails(write, extract):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        write(
            "mine.py",
            f"""
            import contextlib, socket
            def extract(html):
                with contextlib.suppress(OSError):
                    socket.create_connection({ours.getsockname()})
                return "text"
            """,
        )
        assert "tried to reach the network" in extract("mine.py::extract").error


def test_where_the_network_cannot_be_kept_away_a_command_needs_the_option(monkeypatch):
    monkeypatch.setattr(no_network, "can_be_enforced", lambda: False)
    with pytest.raises(UserError, match="add --allow-network"):
        as_contender("command:cat")
    assert as_contender("command:cat", Permissions(network=True))


def test_there_a_function_runs_but_starts_no_program(write, extract, monkeypatch, here):
    write("other/sitecustomize.py", "import os\nos.uname = lambda: os.uname_result('abcde')")
    monkeypatch.setenv("PYTHONPATH", str(here / "other"))
    write("mine.py", STARTS + "def plain(html): return 'text'")
    write("tool.py", "print(1)")
    assert extract("mine.py::plain").text == "text"
    assert "add --allow-network" in extract("mine.py::extract").error
    assert extract(as_contender("mine.py::extract", Permissions(network=True))).text == "1\n"


@BOTH
@pytest.mark.parametrize(
    ("holds", "limits", "status"),
    [(1, Limits(seconds=3), "timeout"), (400, Limits(seconds=120, memory_mb=200), "error")],
)
def test_a_program_has_the_limits_and_is_ended(
    write, extract, tmp_path, spec, holds, limits, status
):
    write("mine.py", STARTS)
    write(
        "tool.py",
        f"""
        import os, time
        open({str(tmp_path / "pid")!r}, "w").write(str(os.getpid()))
        held = b"x" * {holds} * 2**20
        time.sleep(600)
        """,
    )
    found = extract(spec, limits=limits)
    assert (found.status, found.memory_mb) == (status, 200 if status == "error" else None)
    pid = int((tmp_path / "pid").read_text())
    assert not still_running([each for each in psutil.process_iter() if each.pid == pid])
