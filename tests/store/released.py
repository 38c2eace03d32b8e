"""A store made by the released code, which is taken from this repository's history."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import PARAGRAPHS, article

RELEASE = "2526bd8"
PAGES = 12
_ROOT = Path(__file__).parents[2]


def make_released_store(location, folder):
    """Returns what the release said of all that it stored."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=_ROOT, capture_output=True)
    if archive.returncode:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"This clone lacks commit {RELEASE}. Try `git fetch --unshallow`.")
    (code := folder / "release").mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=code, check=True)
    _write_pages(folder)
    command = [sys.executable, Path(__file__).with_name("released_script.py"), location, folder]
    variables = {**os.environ, "PYTHONPATH": str(code)}
    done = subprocess.run(command, cwd=code, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _write_pages(folder):
    predicted = {}
    for kind in ("referenced", "unlabelled", "marked"):
        (folder / kind).mkdir()
        for n in range(PAGES):
            # Some paragraphs are cut short, so that figures differ from page to page.
            texts = [
                f"{text[: 40 if (n + k) % 5 == 0 else None]} Merger {kind} {n}."
                for k, text in enumerate(PARAGRAPHS)
            ]
            file = folder / kind / f"merger-{n}.html"
            file.write_text(article(texts, marked=kind == "marked"))
            if kind == "referenced":
                file.with_suffix(".txt").write_text("\n".join(texts))
                predicted[file.stem] = "\n".join(["Home", *texts[: n % 4]])
    (folder / "theirs.json").write_text(json.dumps(predicted))
