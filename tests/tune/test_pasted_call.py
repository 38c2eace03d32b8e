"""The call that users paste gives the run's text, in a process that knows nothing of Sixway."""

import json
import subprocess

import pytest

from sixway.extractors import EXTRACTORS, Contender
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.runs.results.details import page_detail
from sixway.runtimes import environment
from sixway.store.suites import create_suite
from sixway.suites.fixtures.study import study_suite
from sixway.suites.importer import add_pages

# Settings that change the text of the page beside them.
CASES = {
    "readability": ("charThreshold=10", "near-empty.html"),
    "trafilatura": ("include_tables=false,min_extracted_size=50", "non-prose.html"),
    "resiliparse": ("skip_elements=table, pre,list_bullets=false", "non-prose.html"),
    "newspaper4k": ("max_text=300", "realistic-page.html"),
    "goose3": ("parse_headers=false,parser_class=soup", "realistic-page.html"),
    "justext": ("length_high=120,stopwords_low=0.2", "short-paragraphs.html"),
}


def run_pasted(contender, html, tmp_path):
    where = environment(contender)
    if contender.extractor.runtime == "node":
        script = 'const html = require("fs").readFileSync(0, "utf8");\n'
        script += "{}console.log(JSON.stringify(text));"
        command = [where.executable, "-e", script.format(contender.pasteable())]
    else:
        script = (
            "import json, sys\nhtml = sys.stdin.buffer.read().decode()\n{}print(json.dumps(text))"
        )
        command = [where.executable, "-I", "-c", script.format(contender.pasteable())]
    done = subprocess.run(
        command, input=html.encode(), cwd=where.folder or tmp_path, capture_output=True, check=True
    )
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", EXTRACTORS)
def test_the_pasted_call_gives_the_runs_text(store, tmp_path, name):
    settings, page_name = CASES[name]
    page = next(page for page in study_suite() if page.name == page_name)
    suite, tuned = create_suite(store, "one"), Contender.parse(f"{name}:{settings}")
    add_pages(store, suite.id, [page.document()])
    run_id = create_run(store, suite.id, [Contender.of(name), tuned])
    execute(store, run_id)
    plain, changed = page_detail(store, load_results(store, run_id), 0).extractions
    assert changed.text not in ("", plain.text)
    assert run_pasted(tuned, page.html, tmp_path) == changed.text
