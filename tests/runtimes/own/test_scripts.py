"""A function whose file has inline metadata (PEP 723), which uv reads."""

import pytest

from sixway.analysis.cost.footprints import latest_footprints, measure_footprint
from sixway.progress import unwatched
from sixway.runtimes.own import as_contender
from sixway.team.offered import VARIABLE, offers
from tests.runtimes.own.test_copies import git

pytestmark = pytest.mark.registry
MINE = "scripts/mine.py::extract"
SCRIPT = """
# /// script
# dependencies = ["six"]
# [tool.uv.sources]
# six = {source}
# ///
import six
def extract(html): return getattr(six, "WORD", "the release")
"""


@pytest.fixture
def fork(write):
    """The module of a project that has the name of one on PyPI."""
    write(
        "checkout/pyproject.toml",
        """
        project = {name = "six", version = "1.16.0"}
        build-system = {requires = ["setuptools"], build-backend = "setuptools.build_meta"}
        """,
    )
    return write("checkout/six.py", "WORD = 'the fork'")


def test_it_runs_with_its_dependencies_and_no_others(write, extract):
    write(
        "scripts/mine.py",
        """
        # /// script
        # requires-python = ">=3.9"
        # dependencies = ["six==1.16.0"]
        # ///
        import importlib.util, six
        def extract(html): return f"{six.__version__} {importlib.util.find_spec('lxml')}"
        """,
    )
    assert extract(MINE).text == "1.16.0 None"


@pytest.mark.parametrize("editable", ["false", "true"])
def test_a_fork_in_a_folder_runs_as_it_is_now(write, extract, fork, here, monkeypatch, editable):
    source = f'{{path = "../checkout", editable = {editable}}}'
    write("scripts/mine.py", SCRIPT.format(source=source))
    monkeypatch.setenv(VARIABLE, f"-e {here / MINE}")
    assert extract(offers()["mine.py::extract"].chosen()).text == "the fork"
    fork.write_text("WORD = 'an edit'")
    edited = offers()["mine.py::extract"].chosen()
    assert extract(edited).text == "an edit"
    has_footprint = edited.own.requirements is not None
    assert has_footprint == (editable == "false")


def test_a_fork_in_git_runs_as_its_branch_is_now(write, extract, fork):
    for words in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Fork"]):
        git(*words)
    source = f'{{git = "{fork.parent.as_uri()}", branch = "main"}}'
    write("scripts/mine.py", SCRIPT.format(source=source))
    assert extract(MINE).text == "the fork"
    fork.write_text("WORD = 'a commit'")
    git("commit", "-qam", "Change")
    assert extract(MINE).text == "a commit"


def test_its_footprint_is_that_of_the_fork(write, fork, store):
    write("scripts/mine.py", SCRIPT.format(source='{path = "../checkout"}'))
    fork.write_text("#" * 500_000)
    measure_footprint(store, as_contender(MINE), unwatched)
    (footprint,) = latest_footprints(store).values()
    (package,) = footprint.contents.packages
    assert (package.name, package.version) == ("six", "1.16.0") and package.size > 500_000
