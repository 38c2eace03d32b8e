"""Working copies and git refs, and copies that must never pass for the release."""

import json
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import justext
import pytest
from packaging.version import Version
from uv import find_uv_bin

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.runtimes import environment
from sixway.runtimes.own import as_contender

RELEASE = metadata.version("justext")
PROJECT = f"""
[project]
name = "justext"
version = "{RELEASE}"
dependencies = {json.dumps([r for r in metadata.requires("justext") if "extra" not in r])}
optional-dependencies = {{more = ["six"]}}
[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"
[tool.setuptools.package-data]
justext = ["**/*"]
"""
PATCH = "\n_whole = justext\ndef justext(*given, **more): return _whole(*given, **more)[:1]\n"


def git(*words):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
    return subprocess.check_output(["git", "-C", "checkout", *who, *words], text=True).strip()


@pytest.fixture
def checkout(here, write):
    """The release is committed and tagged. The working copy loses most of each article."""
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(justext.__file__).parent, here / "checkout/justext", ignore=ignored)
    write("checkout/pyproject.toml", PROJECT)
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Release"], ["tag", "v1"]):
        git(*words)
    with (here / "checkout/justext/__init__.py").open("a") as file:
        file.write(PATCH)
    return here / "checkout"


@pytest.mark.registry
def test_a_working_copy_against_a_git_ref(sixway, checkout, write):
    ref, copy = f"justext @ git+{checkout.as_uri()}@v1", "justext @ ./checkout"
    assert "No regression" in sixway("diff", "justext", ref, "pages")
    said = sixway("diff", ref, copy, "pages", code=1)
    assert f"{RELEASE}+git.{git('rev-parse', 'HEAD')[:7]}" in said and f"{RELEASE}+local." in said
    assert git("status", "--porcelain", "--ignored") == "M justext/__init__.py"

    first = as_contender(f"{copy}:length_low=5")
    assert Version(first.version).public == RELEASE and first.params == {"length_low": 5}
    write("checkout/justext/new.py", "# It is not committed.")
    assert as_contender(copy).version != first.version
    (row,) = sixway("run", "pages", "-e", copy, "--json")["contenders"]
    assert "+local." in row["label"]
    assert '"./your-checkout"' in sixway("recommend", "--json")["code"]


@pytest.mark.registry
def test_a_remote_repository_by_tag_and_by_short_commit(checkout, monkeypatch):
    redirect = {
        "COUNT": "1",
        "KEY_0": f"url.{checkout.as_uri()}.insteadOf",
        "VALUE_0": "https://x.test/j",
    }
    for name, value in redirect.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    first = git("rev-parse", "--short=7", "HEAD")
    git("commit", "-qam", "Patch")
    tag, commit, head = (
        as_contender(f"justext @ git+https://x.test/j{r}") for r in ("@v1", f"@{first}", "")
    )
    assert tag == commit != head and f"+git.{first}." in tag.version


@pytest.mark.registry
def test_a_git_ref_has_its_extras_and_what_an_archive_would_leave_out(checkout, write, extract):
    write("checkout/.gitattributes", "justext/core.py export-ignore")
    git("add", ".gitattributes")
    git("commit", "-qm", "Keep a file out of archives")
    git("clone", "-q", "--depth=1", checkout.as_uri(), "../shallow")  # As in CI.
    plain, more = (as_contender(f"justext{extra} @ git+./shallow") for extra in ("", "[more]"))
    assert extract(plain).text == extract(more).text == extract("justext").text
    imports = [[each.own.executable, "-c", "import six"] for each in (plain, more)]
    assert [subprocess.run(command).returncode for command in imports] == [1, 0]
    with pytest.raises(UserError, match="has no extra 'less'"):
        as_contender("justext[less] @ git+./shallow")


@pytest.mark.registry
def test_a_git_ref_of_a_node_extractor_in_a_subfolder(here, write, extract):
    package = environment(Contender.of("readability")).folder / "node_modules/@mozilla/readability"
    shutil.copytree(package, here / "checkout/r")
    with (here / "checkout/r/Readability.js").open("a") as file:
        file.write("\nReadability.prototype.parse = () => ({ textContent: 'patched' });\n")
    write("checkout/.gitattributes", "*.js export-ignore")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Patch"]):
        git(*words)
    named = as_contender("readability @ git+./checkout#subdirectory=r")
    assert extract(named).text == "patched"
    assert as_contender("readability @ git+./checkout/r") == named


@pytest.mark.registry
def test_a_copy_of_a_node_extractor(here, extract):
    release = Contender.of("readability")
    shutil.copytree(environment(release).folder / "node_modules/@mozilla/readability", here / "r")
    with (here / "r/Readability.js").open("a") as file:
        file.write("\nReadability.prototype.parse = () => ({ textContent: 'patched' });\n")
    assert extract("readability @ ./r").text == "patched" != extract(release).text


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("justext @ ./absent", "There is no folder"),
        ("justext @ ./pages", "has none of pyproject.toml"),
        ("nothing @ ./checkout", "There is no extractor 'nothing'"),
        ("justext @ git+./checkout@v9", "no branch, tag or commit 'v9'"),
        ("justext @ git+./checkout@--help", "no git ref"),
        ("justext @ git+./pages@v1", "not a git repository"),
        ("readability[all] @ ./checkout", "has no extras"),
        pytest.param("goose3 @ git+./checkout", "`justext` does not", marks=pytest.mark.registry),
        pytest.param("goose3 @ ./checkout", "copy of justext, not of", marks=pytest.mark.registry),
    ],
)
def test_a_mistake(checkout, spec, said):
    with pytest.raises(UserError, match=said):
        as_contender(spec)


def run_apart(python, tmp_path, **variables):
    command = [python, "-m", "sixway.cli", "run", "pages", "-e", "justext", "--json"]
    variables = {**os.environ, "SIXWAY_DB": str(tmp_path / "apart.db"), **variables}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
    (row,) = json.loads(done.stdout)["contenders"]
    assert "is not run" in done.stderr and "'justext @ ./checkout'" in done.stderr
    return row["version"], row["score"]


def test_a_copy_on_pythonpath_is_not_run(sixway, checkout, write, tmp_path):
    write(
        "checkout/justext.egg-info/PKG-INFO", "Metadata-Version: 2.1\nName: justext\nVersion: 9.9"
    )
    (row,) = sixway("run", "pages", "-e", "justext", "--json")["contenders"]
    assert run_apart(sys.executable, tmp_path, PYTHONPATH=str(checkout)) == (RELEASE, row["score"])


@pytest.mark.registry
def test_nor_is_an_editable_install(sixway, checkout, here, tmp_path):
    uv, python = find_uv_bin(), here / "env/bin/python"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, "env"], check=True)
    subprocess.run(
        [uv, "pip", "install", "-q", "-p", python, "--no-deps", "-e", checkout], check=True
    )
    # After the copy, it finds all that this environment has.
    others = [each for each in sys.path if each.endswith(("site-packages", "core"))]
    (next(here.glob("env/lib/*/site-packages")) / "zz.pth").write_text("\n".join(others))
    (row,) = sixway("run", "pages", "-e", "justext", "--json")["contenders"]
    assert run_apart(python, tmp_path) == (RELEASE, row["score"])
