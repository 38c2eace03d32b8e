import json
import os
import subprocess
import sys

import pytest

from tests.runtimes.scripted_extractor import ROOT, wait_until

QUIET = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host", "127.0.0.1")


class Loopback:
    """A real scheduler and real worker processes, listening on 127.0.0.1 only."""

    wait_until = staticmethod(wait_until)

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        notice = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", notice)
        wait_until(lambda: notice.exists() and notice.read_text().rstrip().endswith("}"))
        self.address = json.loads(notice.read_text())["address"]

    def _start(self, role, *arguments, path=()):
        variables = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, [*path, ROOT / "core"]))}
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *QUIET, *arguments]
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(command, env=variables, cwd=self.folder, stderr=file)
        process.log = log
        self.processes.append(process)
        return process

    def workers(self, *names, claiming=None):
        """`claiming` is a package and a version that these workers take to be installed."""
        path = []
        if claiming:
            package, version = claiming
            path = [self.folder / names[0]]
            info = path[0] / f"{package}-{version}.dist-info"
            info.mkdir(parents=True)
            (info / "METADATA").write_text(f"Name: {package}\nVersion: {version}\n")
            # What is only on PYTHONPATH does not count as installed.
            (path[0] / "sitecustomize.py").write_text(
                "import site\n"
                f"folders = [{str(path[0])!r}, *site.getsitepackages()]\n"
                "site.getsitepackages = lambda: folders\n"
            )
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", self.folder]
        started = [
            self._start("worker", self.address, "--name", n, *options, path=path) for n in names
        ]
        wait_until(lambda: all("Registered to" in one.log.read_text() for one in started))
        return started

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture
def dask(tmp_path):
    pytest.importorskip("distributed", reason="Needs the extra `cluster`.")
    cluster = Loopback(tmp_path)
    yield cluster
    cluster.close()
