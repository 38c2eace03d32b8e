"""A store made by the released code, which is taken from this repository's history."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from sixway.store import open_store
from tests.postgres import fresh_postgres
from tests.sample_pages import PARAGRAPHS, article

FIRST, SECOND = RELEASES = ("2526bd8", "8652640")
"""The commits that released the store's formats 0001 and 0002."""
PAGES = 12
_ROOT = Path(__file__).parents[2]
# What is worked out as it is shown, and is not stored: the call to paste, ranges, the shortlist,
# and which of Cost's times a verdict quotes. An earlier model's estimates stay as they were.
NOT_STORED = {
    *("call", "interval", "intervals", "score_low", "score_high", "tied", "median_ms"),
    *("estimates", "estimated_word_f1_low", "estimated_word_f1_high", "estimated_chance_best"),
}


@contextmanager
def released_store(release, database, folder, script="released_script.py"):
    """The store as today's code opens it, with what the script said."""
    place = fresh_postgres() if database == "postgres" else nullcontext(str(folder / "r.db"))
    with place as location:
        said = _fill(release, location, folder, script)
        store = open_store(location)
        yield SimpleNamespace(
            **said, release=release, store=store, location=location, folder=folder
        )
        store.engine.dispose()


def changes(before, now, may_differ=NOT_STORED, path=""):
    """Where `now` lacks or alters something that `before` had. It may have more keys."""
    if isinstance(before, dict) and isinstance(now, dict):
        for key, value in before.items():
            if key not in now:
                yield f"{path}/{key} is gone"
            elif key not in may_differ and "tied" not in (value, now[key]):
                yield from changes(value, now[key], may_differ, f"{path}/{key}")
    elif isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        for place, pair in enumerate(zip(before, now, strict=True)):
            yield from changes(*pair, may_differ, f"{path}/{place}")
    elif now != (pytest.approx(before, rel=1e-12) if isinstance(before, float) else before):
        yield f"{path}: {before!r} is now {now!r}"


def _fill(release, location, folder, script):
    """Returns what the release said of all that it stored."""
    archive = subprocess.run(["git", "archive", release], cwd=_ROOT, capture_output=True)
    if archive.returncode:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"This clone lacks commit {release}. Try `git fetch --unshallow`.")
    (code := folder / "release").mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=code, check=True)
    _write_pages(folder)
    command = [sys.executable, Path(__file__).with_name(script), location, folder, release]
    variables = {**os.environ, "PYTHONPATH": os.pathsep.join([str(code), str(code / "core")])}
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
