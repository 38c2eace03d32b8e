"""Check Sixway's footprints and import times against measurements that share no code with them.

Usage: python benchmarks/cost.py [--repeats N]. It needs the package registry, GNU find and a
quiet machine. Each library is installed a second time and counted by find. Straight after each
process that Sixway times, the same import is timed by `python -X importtime`, or Node from outside.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from uv import find_uv_bin

from sixway.analysis.cost import TimingPlan, measure
from sixway.extractors import Contender, default_contenders
from sixway.runtimes.installs import find_node
from sixway.runtimes.machine import describe_machine, machine_line
from sixway.store import Store
from sixway.suites.importing import built_in_suite
from sixway.views.cost import cost_json

SIZE_TOLERANCE, IMPORT_TOLERANCE = 0.05, 0.25
_TOP_LEVEL_IMPORT = re.compile(r"^import time: +\d+ \| +(\d+) \| (\S+)$", re.M)


def output(*command: str | Path, cwd: Path | None = None) -> str:
    """Run a command, and return all that it prints."""
    variables = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    variables["PATH"] = os.pathsep.join([str(find_node().parent), variables["PATH"]])
    # To a file, as a pipe's reader would interrupt the import at each line. And in a session of
    # its own, like Sixway's processes, since Linux shares out the cores by session.
    with tempfile.TemporaryFile("w+") as log:
        done = subprocess.run(
            command, cwd=cwd, env=variables, stdout=log, stderr=log, start_new_session=True
        )
        log.seek(0)
        said = log.read()
    if done.returncode:
        sys.exit(f"{command[0]} failed: {said}")
    return said


def found_mib(folder: Path) -> float:
    """Return a folder's size by GNU find, without bytecode."""
    sizes = output("find", folder, "-type", "f", "!", "-name", "*.pyc", "-printf", "%s\\n")
    return sum(map(int, sizes.split())) / 2**20


def install(contender: Contender, folder: Path) -> tuple[float, int]:
    """The size in MiB, and the number of packages by the installer's own list."""
    if contender.extractor.runtime == "node":
        shutil.copytree(contender.extractor.node_project, folder)
        output("npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder)
        listing = output("npm", "ls", "--omit=dev", "--all", "--parseable", cwd=folder)
        return found_mib(folder / "node_modules"), sum(
            "node_modules" in n for n in listing.split("\n")
        )
    output(find_uv_bin(), "venv", "--python", sys.executable, folder)
    empty, python = found_mib(folder), ("--python", folder / "bin" / "python")
    output(find_uv_bin(), "pip", "install", *python, *contender.requirements(with_extras=False))
    return found_mib(folder) - empty, output(find_uv_bin(), "pip", "freeze", *python).count("==")


def import_ms(contender: Contender, folder: Path) -> float:
    """Time one import of a library, by the interpreter's own means."""
    extractor = contender.extractor
    if extractor.runtime == "node":
        script = "".join(f"require('{n}');" for n in (extractor.module, *extractor.needs({})))
        return node_ms(script, folder) - node_ms("0", folder)
    log = output(folder / "bin" / "python", "-X", "importtime", "-c", f"import {extractor.module}")
    root = extractor.module.partition(".")[0]
    entries = _TOP_LEVEL_IMPORT.findall(log)
    return sum(int(micros) for micros, name in entries if name.partition(".")[0] == root) / 1000


def node_ms(script: str, folder: Path) -> float:
    """Time one script in a new Node process."""
    started = time.perf_counter()
    output(find_node(), "-e", script, cwd=folder)
    return (time.perf_counter() - started) * 1000


def main() -> int:
    """Print Sixway's figures beside the independent ones."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9)
    plan, contenders = (
        TimingPlan(pages=1, repeats=parser.parse_args().repeats),
        default_contenders(),
    )
    beside: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        folder, done = Path(scratch), None
        counted = {c.name: install(c, folder / c.name) for c in contenders}
        for contender in contenders:
            import_ms(contender, folder / contender.name)  # Writes the bytecode.

        def between_processes(doing: str, fraction: float | None) -> None:
            nonlocal done
            step_ended, done = fraction != done, fraction
            for c in contenders:
                if step_ended and doing.startswith(f"Timing {c.extractor.title},"):
                    beside[c.name].append(import_ms(c, folder / c.name))

        store = Store(str(folder / "cost.db"))
        measure(store, built_in_suite(store, "study").id, contenders, plan, True, between_processes)
        ours = cost_json(store)

    sizes = {row["extractor"]: row for row in ours["footprints"]}
    times = {row["extractor"]: row for row in ours["timing"]["contenders"] if row["documented"]}
    print(f"{machine_line(describe_machine())}; {plan.repeats} repeats\n")
    print("| Extractor | Packages | Listed | MiB | By find | Gap | Import ms | Beside it | Gap |")
    print("|---" * 9 + "|")
    met = True
    for contender in contenders:
        name = contender.name
        size, packages = sizes[name]["size_mb"], sizes[name]["packages"]
        if size is None or name not in times:
            sys.exit(f"Sixway could not measure {name}: {sizes[name]['problem']}")
        (found, listed), ms, other = (
            counted[name],
            times[name]["import_ms"],
            statistics.median(beside[name]),
        )
        size_gap, import_gap = size / found - 1, ms / other - 1
        met &= abs(size_gap) <= SIZE_TOLERANCE and abs(import_gap) <= IMPORT_TOLERANCE
        met &= packages == listed
        print(
            f"| {contender.extractor.title} | {packages} | {listed} | {size:.2f} | {found:.2f} "
            f"| {size_gap:+.1%} | {ms:.1f} | {other:.1f} | {import_gap:+.1%} |"
        )
    print(f"\nSizes within {SIZE_TOLERANCE:.0%} and imports within {IMPORT_TOLERANCE:.0%}: {met}")
    if any(row["doubt"] == "the machine was busy" for row in times.values()):
        print("The machine was busy, so run this again.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
