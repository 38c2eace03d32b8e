"""`sixway.compare` beside the command, on a few new pages and on all of WCXB once it is stored."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.speed.comparisons import plain_seconds_a_page
from benchmarks.speed.measuring import Bench, report, sixway
from sixway.store.files import back_up

_FEW = 20
_SCRIPT = """
import json, sys, time
marks = [time.perf_counter()]
import sixway
run = sixway.compare(sys.argv[1], db=sys.argv[2], progress=False)
for step in (lambda: run.verdict, run.table, run.pages, run.units):
    step()
    marks.append(time.perf_counter())
print(json.dumps([later - earlier for earlier, later in zip(marks, marks[1:])]))
"""


def from_python(bench: Bench) -> None:
    """Time `sixway.compare` beside the command."""
    few, db = bench.scratch / "few", bench.scratch / "few.db"
    few.mkdir()
    for page in sorted((bench.corpora / "zyte" / "html").iterdir())[:_FEW]:
        shutil.copy(page, few)
    command = sixway("run", few, "--db", db).seconds
    plain = plain_seconds_a_page(db, bench) * _FEW
    name = f"{_FEW} unlabelled pages"
    report(name, f"{command:.1f} s", f"{plain:.1f} s, plain loop", f"{plain / command:.2f}x")
    _beside(name, command, few, bench.scratch / "python.db")

    corpus, db = bench.corpora / "wcxb.zip", bench.scratch / "whole.db"
    if bench.stored:
        back_up(str(bench.stored), db)
    else:
        first = sixway("run", corpus, "--db", db).seconds
    command = sixway("run", corpus, "--db", db).seconds
    if not bench.stored:
        figure, met = f"{first / command:.1f}x (at least 20x)", first >= 20 * command
        report("WCXB again", f"{command:.1f} s", f"{first:.0f} s", figure, met)
    _beside("WCXB again", command, corpus, db)


def _beside(name: str, command: float, source: Path, db: Path) -> None:
    words = [sys.executable, "-c", _SCRIPT, str(source), str(db)]
    seconds, *frames = json.loads(subprocess.run(words, check=True, capture_output=True).stdout)
    baseline = f"{command:.1f} s, the command"
    report(f"{name}, from Python", f"{seconds:.1f} s", baseline, f"{seconds / command:.2f}x")
    for frame, taken in zip(("table", "pages", "units"), frames, strict=True):
        report(f"  {frame}()", f"{taken:.2f} s", f"{seconds:.1f} s", f"{taken / seconds:.2f}x")
