"""The recipe "Add a kind of damage" in docs/condition.md, followed on a copy of the source."""

import json
import os
import re
import shutil
import subprocess
import sys
from textwrap import dedent

from sixway.scoring.metrics import SCORER_VERSION
from tests.conftest import ROOT
from tests.sample_pages import PARAGRAPHS, article


def follow_the_recipe(package):
    recipe = (ROOT / "docs" / "condition.md").read_text().partition("### Add a kind of damage")[2]
    entry, test = map(dedent, re.findall(r"```python\n(.*?)   ```", recipe, re.DOTALL)[:2])
    for file, old, new in (
        ("vocabulary.py", "}\nDAMAGES =", entry + "}\nDAMAGES ="),
        ("content/differences.py", "    FUSED: lambda", f"{test}    FUSED: lambda"),
        ("scoring/metrics.py", f"VERSION = {SCORER_VERSION}", f"VERSION = {SCORER_VERSION + 1}"),
    ):
        source = (package / file).read_text()
        assert source.count(old) == 1
        (package / file).write_text(source.replace(old, new))


def test_a_new_kind_is_counted_in_new_runs_and_unchecked_in_old_ones(tmp_path):
    package = shutil.copytree(ROOT / "core" / "sixway", tmp_path / "core" / "sixway")
    (tmp_path / "page.html").write_text(article(PARAGRAPHS, marked=True))
    loud = "\n".join([PARAGRAPHS[0].upper(), *PARAGRAPHS[1:]])
    (tmp_path / "loud.json").write_text(json.dumps({"page": loud}))

    def sixway(*words):
        command = [sys.executable, "-m", "sixway.cli", *words, "--db=results.db"]
        variables = {**os.environ, "PYTHONPATH": str(package.parent)}
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def run():
        return json.loads(sixway("run", "page.html", "--predictions=loud.json", "--json"))

    before = run()
    assert "capitals" not in before["contenders"][0]["damage"]
    follow_the_recipe(package)

    [old] = json.loads(sixway("export", before["run"], "--format=json"))["contenders"]
    assert (old["damage"]["capitals"], old["damage"]["fused"]) == (None, 0)
    after = run()
    assert after["contenders"][0]["damage"]["capitals"] == 1
    assert after["contenders"][0]["damaged_units"] == 1
    assert after["pages"][0]["results"][0]["damage"][0]["kind"] == "capitals"
