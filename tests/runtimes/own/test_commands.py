"""A program as a contender, and the limits on it and on what a function starts."""

import shlex
import socket
import sys

import psutil
import pytest

from sixway.errors import UserError
from sixway.runtimes import Limits, Task, shared_pool
from sixway.runtimes.own import Permissions, as_contender, no_network
from tests.sample_pages import article, still_running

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


@pytest.mark.parametrize("line", ["sh tool.sh", "./tool.sh"])
def test_its_version_is_of_its_line_and_the_file_that_it_is_named_after(write, line):
    write("tool.sh", "#!/bin/sh\nsed -f rules.sed").chmod(0o755)
    write("rules.sed", "s/a/b/")
    before = as_contender(f"command:{line}")
    write("rules.sed", "s/a/c/")
    assert as_contender(f"command:{line}") == before != as_contender(f"command:{line} -x")
    write("tool.sh", "#!/bin/sh\ncat")
    assert as_contender(f"command:{line}") != before


@pytest.mark.parametrize(
    ("before", "encoding"),
    [("\n", "utf-8"), (" \r\n\t", "utf-8-sig"), ("\n\ufeff", "utf-8"), ("", "utf-16")],
)
def test_json_may_follow_white_space_or_a_byte_order_mark(here, extract, before, encoding):
    (here / "output").write_bytes(f'{before}{{"text": "Süß", "title": "T"}}\n'.encode(encoding))
    found = extract("command:cat output", fields=True)
    assert (found.text, found.fields) == ("Süß", {"title": "T"})


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("\ufeff\n Text.", "\n Text."),
        ('\n{"other": 1}', '\n{"other": 1}'),
        ("\n{ A brace.", "\n{ A brace."),
        ('{"text": "A raw\nbreak."}', "A raw\nbreak."),
    ],
)
def test_what_else_is_text(here, extract, written, text):
    (here / "output").write_bytes(written.encode())
    assert extract("command:cat output").text == text


def test_a_command_that_writes_without_end_fails_at_once_and_is_ended(write, extract, here):
    write("tool.sh", "sleep 600 & echo $! > pid\nyes | cat")
    found = extract("command:sh tool.sh", limits=Limits(memory_mb=200))
    assert found.status == "error" and found.error.startswith("Its output was over 8 MB")
    pid = int((here / "pid").read_text())
    assert not still_running([each for each in psutil.process_iter() if each.pid == pid])


def test_only_the_end_of_its_standard_error_is_held(write, extract):
    write("tool.sh", "head -c 400000000 /dev/zero >&2; sleep 0.5; printf '\\nLast.' >&2; exit 3")
    found = extract("command:sh tool.sh", limits=Limits(memory_mb=200))
    assert "exit code 3" in found.error and found.error.endswith("Last.")


@pytest.mark.parametrize(("line", "size"), [("cat", 2**20), ("head -c 5", 5)])
def test_a_page_larger_than_a_pipe_may_be_read_or_not(line, size):
    task = Task(as_contender(f"command:{line}"), b"a" * 2**20)
    assert shared_pool().submit(task).result().text == "a" * size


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
