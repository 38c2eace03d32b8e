"""Time a `sixway` command, and print a figure beside its baseline."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

# The command as installed, reporting as it ends on its own process, apart from its workers.
# The peak is Linux's VmHWM, since `ru_maxrss` starts from that of the process that launched it.
_INSTRUMENTED = """
import json, sys, time
import sixway.cli.run
imports = time.process_time()
code = sixway.cli.main(sys.argv[1:])
peak_kb = int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
own = [time.process_time(), imports, peak_kb / 1024]
print(json.dumps(own))
sys.exit(code)
"""


@dataclass(frozen=True)
class Bench:
    """Where the corpora are, a folder to work in, and a store to start from."""

    corpora: Path
    scratch: Path
    stored: Path | None


@dataclass(frozen=True)
class Usage:
    """The time and memory that one command took."""

    seconds: float
    cpu: float
    """Of Sixway and all its workers."""
    own_cpu: float
    import_cpu: float
    own_peak_mb: float


def sixway(*words: object) -> Usage:
    """Run a `sixway` command, and return what it took."""
    command = [sys.executable, "-c", _INSTRUMENTED, *map(str, words)]
    variables = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    before, started = os.times(), time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    seconds, after = time.perf_counter() - started, os.times()
    if done.returncode:
        raise SystemExit(done.stderr)
    cpu = sum(after[2:4]) - sum(before[2:4])
    return Usage(seconds, cpu, *json.loads(done.stdout.splitlines()[-1]))


def report(what: str, ours: str, baseline: str, figure: str, met: bool | None = None) -> None:
    """Print one figure beside its baseline, and whether its target is met."""
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"{what:<54} {ours:>10}  against {baseline:<22} {figure:<30} {verdict}", flush=True)
