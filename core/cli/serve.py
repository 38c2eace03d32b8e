"""`sixway serve`."""

import argparse
import os
import sys

from core.paths import APP_ROOT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8501)
    parser.add_argument("--db")


def run(args: argparse.Namespace) -> int:
    if args.db:
        os.environ["SIXWAY_DB"] = args.db
    command = ["-m", "streamlit", "run", str(APP_ROOT / "app.py"), f"--server.port={args.port}"]
    os.execv(sys.executable, [sys.executable, *command])
