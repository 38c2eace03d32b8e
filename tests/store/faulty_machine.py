"""The `sixway` command in a process of its own, on a machine with something wrong."""

import ctypes
import os
import resource
import subprocess
import sys

_DROP_CAPABILITY, _IGNORE_PERMISSIONS = 24, (1, 2)


def sixway(*words, largest_file=None, **options):
    """Permissions bind it even under root, and a file that outgrows `largest_file` bytes fails."""

    def limit():
        if largest_file:
            resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
        if os.geteuid() == 0:
            for capability in _IGNORE_PERMISSIONS:
                ctypes.CDLL(None).prctl(_DROP_CAPABILITY, capability, 0, 0, 0)

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    command = [sys.executable, "-B", "-m", "sixway.cli", *map(str, words)]
    return subprocess.run(command, text=True, preexec_fn=limit, timeout=600, **options)


def only_message(done):
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    return done.stderr
