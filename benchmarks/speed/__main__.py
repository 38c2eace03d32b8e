"""Usage: python -m benchmarks.speed [PART...]. All parts take half an hour on two quiet cores."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed import answering, comparisons, fetching, from_python, growth, screens
from benchmarks.speed.measuring import Bench
from sixway.paths import APP_ROOT
from sixway.runtimes.machine import describe_machine, machine_line

PARTS = {
    "start": comparisons.start_up,
    "zyte": comparisons.zyte,
    "wcxb": comparisons.wcxb_sample,
    "settling": answering.settling,
    "python": from_python.from_python,
    "long": growth.long_pages,
    "many": growth.many_pages,
    "addresses": fetching.addresses,
    "screens": screens.screens,
}


def main() -> None:
    """Run the parts that were asked for."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)"
    )
    parser.add_argument("--corpora", type=Path, default=APP_ROOT.parent / "shared" / "corpora")
    parser.add_argument(
        "--stored", type=Path, help="a store that has WCXB's run, to save making it"
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if not args.corpora.is_dir():
        parser.error(f"{args.corpora} is missing. docs/pages.md says where the corpora come from.")
    print(machine_line(describe_machine()))
    for part in args.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Bench(args.corpora, Path(scratch), args.stored))


main()
