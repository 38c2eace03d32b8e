import os
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.pages.dashboard import ROOT, Server
from tests.pages.hosted_servers import Served
from tests.sample_pages import numbered, run_pages

SERVE = [sys.executable, "-m", "sixway.cli", "serve"]
# Refuses, and writes down, any attempt by the server to reach or look up another machine.
WATCHER = """
import sys

def watch(event, details):
    if event in ("socket.connect", "socket.getaddrinfo") and "127.0.0.1" not in repr(details[-5:]):
        print("REACHED OUT", details, flush=True)
        raise OSError("no network")

sys.addaudithook(watch)
"""


def refusal(*words, **variables):
    done = subprocess.run(
        [*SERVE, *words],
        cwd=ROOT,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    return done.stderr


def test_mistakes_get_one_message(tmp_path):
    db = ["--db", str(tmp_path / "results.db")]
    (tmp_path / "text.db").write_text("This is no database. " * 100)
    assert "not a Sixway store" in refusal("--db", str(tmp_path / "text.db"))
    assert "--base-path" in refusal(*db, "--base-path", "a b")
    assert "--port" in refusal(*db, "--port", "70000")
    assert "12 characters" in refusal(*db, SIXWAY_PASSPHRASE="short")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert "already in use" in refusal(*db, "--port", str(port))
        busy.close()
        message = refusal("--db", f"postgresql://user:hunter2@127.0.0.1:{port}/db")
        assert "Could not open the store" in message and "hunter2" not in message


def test_plain_streamlit_ends_with_one_message_on_a_bad_store(tmp_path):
    (tmp_path / "text.db").write_text("This is no database. " * 100)
    server = Server(tmp_path / "text.db")
    variables = {**os.environ, **server.variables}
    done = subprocess.run(
        server.command(), cwd=ROOT, env=variables, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "not a Sixway store" in done.stderr


def test_the_local_server_opens_a_browser_and_answers_only_to_its_own_name(store, tmp_path):
    run_pages(store, numbered(1), "resiliparse")
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}\n')
    browser.chmod(0o755)
    desktop = {"DISPLAY": ":99", "BROWSER": str(browser), "SSH_CONNECTION": ""}
    server = Served(store.url.database, PYTHONPATH=str(tmp_path), **desktop)

    def status(path, method="GET", **headers):
        connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
        connection.request(method, path, headers=headers)
        return connection.getresponse().status

    with server:
        assert status("/media/unknown.csv") == 404
        assert status("/media/unknown.csv", Host="rebound.example") == 403
        assert status("/_stcore/metrics", **{"X-Forwarded-For": "192.0.2.1"}) == 403
        assert status("/_stcore/upload_file/session/file", "PUT") == 403
        assert status("/_sixway/cookie", "POST", Origin=server.url) == 403
        assert status("/_sixway/report?link=unknown") == 404
        with pytest.raises(InvalidStatus):
            stream = f"ws://127.0.0.1:{server.port}/_stcore/stream"
            connect(stream, origin="https://example.org", proxy=None)
        subprocess.run([sys.executable, ROOT / "deploy/health.py", str(server.port)], check=True)
        deadline = time.monotonic() + 60
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert opened.read_text().strip() == f"{server.url}/"
    assert "REACHED OUT" not in server.log.read_text()
