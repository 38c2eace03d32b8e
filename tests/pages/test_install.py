"""Install as a user would, and use that copy from outside the checkout."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

from sixway.extractors import EXTRACTORS
from sixway.paths import cache_dir
from tests.pages.dashboard import ROOT, Server, open_screen, visit
from tests.sample_pages import article

pytestmark = pytest.mark.registry


def uv(*words):
    subprocess.run([find_uv_bin(), *map(str, words), "--quiet"], check=True, cwd=ROOT)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder)  # By way of the source archive, which is thus tested too.
    return next(folder.glob("*.whl"))


def files_in(folder):
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in found if path.is_file()}


def test_the_wheel_has_one_package_and_no_secret(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"sixway"}
    assert [n for n in names if ".streamlit" in n] == ["sixway/_app/.streamlit/config.toml"]
    assert not [name for name in names if "__pycache__" in name or "results.db" in name]


def test_an_editable_install_copies_nothing(tmp_path):
    uv("pip", "install", "--python", sys.executable, "--target", tmp_path, "--no-deps", "-e", ROOT)
    assert list(tmp_path.glob("*.pth"))
    assert not (tmp_path / "sixway").exists()


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_all_six_and_serves(route, request, tab, tmp_path, monkeypatch):
    source = request.getfixturevalue("wheel") if route == "wheel" else f"git+{ROOT.as_uri()}"
    venv, data, work = tmp_path / "venv", tmp_path / "data", tmp_path / "work"
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, "--constraint", ROOT / "requirements.txt", source)
    installed = files_in(venv)
    for name in ("core", "pages"):  # The user's own packages must not stand in for Sixway's.
        (work / name).mkdir(parents=True)
        (work / name / "__init__.py").write_text("raise SystemExit('the wrong package')")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    variables = {"XDG_DATA_HOME": str(data), "SIXWAY_CACHE": str(cache_dir()), "SIXWAY_DB": ""}
    sixway = venv / "bin" / "sixway"

    printed = subprocess.check_output(
        [sixway, "run", "--json"], cwd=work, env={**os.environ, **variables}
    )
    contenders = json.loads(printed)["contenders"]
    assert [row["extractor"] for row in contenders] == list(EXTRACTORS)
    assert all(row["recovered_units"] for row in contenders)
    assert (data / "sixway" / "results.db").exists()

    (notebook := tmp_path / "notebook" / "my-pages").mkdir(parents=True)
    (notebook / "a.html").write_text(article(marked=True))
    example = (
        (ROOT / "docs" / "python.md").read_text("utf-8").split("```")[1].removeprefix("python")
    )
    python, settings = venv / "bin" / "python", {**os.environ, **variables}
    said = subprocess.check_output([python, "-c", example], cwd=notebook.parent, env=settings)
    assert (
        said.startswith(b"Use ")
        and b"my_function" in (notebook.parent / "choice.html").read_bytes()
    )

    server = Server(tmp_path / "unused", **variables)
    server.command = lambda: ["env", "-C", work, sixway, "--port", str(server.port), "--no-browser"]
    with server:
        visit(tab, server)
        expect(tab.locator(".sw-table.figures tbody tr")).to_have_count(6)
        open_screen(tab, "Share")
    assert files_in(venv) == installed
    assert sorted(path.name for path in work.iterdir()) == ["core", "pages"]
