"""The `sixway` command. Each subcommand is a module here, imported only when it is chosen."""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
import traceback
from importlib import import_module
from typing import Any

from sixway.errors import CannotWork, plain_message

# In the order in which they are likely to be needed.
COMMANDS = {
    "serve": "start the dashboard (the default)",
    "run": "compare extractors on the built-in pages or on your own",
    "runs": "list stored runs",
    "show": "see what an extractor loses, leaks and damages, or one page",
    "recommend": "pick an extractor from a run, by what matters to you",
    "cost": "measure each extractor's size, import time, speed and memory",
    "sweep": "try a range of one or two parameters, or one of the study's experiments",
    "tune": "search an extractor's parameters on your pages",
    "diff": "compare two runs or contenders, and fail on a regression",
    "report": "write a run as one HTML file that works offline",
    "export": "write a run as CSV, JSON or Markdown, or a suite as a zip",
    "backup": "copy a SQLite store, even while it is in use",
    "setup": "install what Readability needs now, not on first use",
}

_READER_GONE = {errno.EPIPE, errno.ECONNRESET}
if os.name == "nt":
    _READER_GONE.add(errno.EINVAL)


def main(argv: list[str] | None = None) -> int:
    """Run a command and return its exit status.

    1 is only ever a command's own answer, such as a regression from `diff`. A failure is 2.
    """
    steady_streams()
    try:
        try:
            return _run(sys.argv[1:] if argv is None else argv)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        print("sixway: Stopped. Finished work is kept for the next time.", file=sys.stderr)
        return 130
    except Exception as error:
        if (message := plain_message(error)) is None:
            traceback.print_exc()
            message = "This is a fault in Sixway. Please report it, with the lines above."
        print(f"sixway: {''.join(c if c.isprintable() else ' ' for c in message)}", file=sys.stderr)
        return 2


def _run(words: list[str]) -> int:
    """Run the command that these words name, and return its exit code."""
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["serve", *words]
    # Our arrays are small, and idle BLAS threads would spin on the cores that the workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if words[0] not in COMMANDS:
        _overview().parse_args(words)  # Prints the help, the version or the mistake, and exits.
    # Imports and pages make many objects and little garbage, so collecting often is a waste.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)  # So is the collection at exit.
    module = import_module(f"sixway.cli.{words[0]}")
    summary = COMMANDS[words[0]]
    parser = argparse.ArgumentParser(
        prog=f"sixway {words[0]}", description=f"{summary[0].upper()}{summary[1:]}."
    )
    module.add_arguments(parser)
    return module.run(parser.parse_intermixed_args(words[1:]))


def _overview() -> argparse.ArgumentParser:
    """Return the parser that lists all commands."""
    parser = argparse.ArgumentParser(
        prog="sixway",
        description="Which article extractor should you use? What will it lose, leak and cost?",
        epilog="`sixway COMMAND --help` lists a command's options.",
    )
    parser.add_argument(
        "--version", action=_PrintVersion, nargs=0, help="show the version and exit"
    )
    commands = parser.add_subparsers(metavar="COMMAND", title="commands", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


class _PrintVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *arguments: object, **_: object) -> None:
        from importlib.metadata import version

        print(f"sixway {version('sixway')}")
        parser.exit()


class _Outlet(io.FileIO):
    """Drops what can no longer be written, so that the command goes on to its own exit code."""

    lost = False

    def write(self, data: Any) -> int:
        if not self.lost:
            try:
                return super().write(data)
            except OSError as error:
                self.lost = True
                if error.errno not in _READER_GONE and self.fileno() == 1:
                    raise CannotWork(f"Could not write the output: {error.strerror}.") from None
        return len(data)


def steady_streams() -> None:
    """Make standard output and error outlive their reader, as in `sixway diff --json | head`."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # Closed before we started.
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "w"), errors="replace"))
        elif stream is getattr(sys, f"__{name}__") and not stream.isatty():
            stream.flush()
            outlet = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            setattr(sys, name, io.TextIOWrapper(outlet, stream.encoding, "replace", None, by_line))
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
