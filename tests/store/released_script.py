"""Run with the released code on its path: `released_script.py STORE FOLDER RELEASE`.

It fills the store as a team would have, and prints as JSON what that release said of each thing.
FOLDER holds the pages: `referenced`, `unlabelled`, `marked` and `theirs.json`.
"""

import io
import json
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

LOCATION, FOLDER, RELEASE = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
if RELEASE == "2526bd8":
    from core.cli import main
    from core.extractors import Contender
    from core.reports.building import Contents
    from core.reports.offline import as_html
    from core.results import load_results
    from core.runs.creating import create_run
    from core.runs.executing import execute
    from core.sharing.links import create_share, open_share, revoke_share
    from core.sharing.notes import add_note
    from core.store import open_store
    from core.suites.catalog import suite_entries
    from core.suites.labelling import set_labels
    from core.vocabulary import ARTICLE, BOILERPLATE, UNSCORED
    from core.workers import shared_pool
else:
    from sixway.store.notes import add_note
    from sixway.store.shares import revoke_share
    from tests.sites import Site

    from sixway.cli import main
    from sixway.extractors import Contender
    from sixway.runs.execution import execute
    from sixway.runs.new_run import create_run
    from sixway.runs.results import load_results
    from sixway.runtimes import shared_pool
    from sixway.store import open_store
    from sixway.store.suites import suite_entries
    from sixway.suites.labels import set_fields, set_labels
    from sixway.team.links import create_share, open_share
    from sixway.views.html import report_html as as_html
    from sixway.views.report import Contents
    from sixway.vocabulary import ARTICLE, BOILERPLATE, UNSCORED

TWO = ["-e", "resiliparse:main_content=false", "-e", "justext"]
store = open_store(LOCATION)


def sixway(*words):
    with redirect_stdout(io.StringIO()) as printed:
        assert main([*map(str, words), "--json", "--db", LOCATION]) == 0
    return json.loads(printed.getvalue())


runs = {
    "references": sixway("run", FOLDER / "referenced", *TWO),
    "predictions": sixway("run", FOLDER / "referenced", "--predictions", FOLDER / "theirs.json"),
    "no labels": sixway("run", FOLDER / "unlabelled", *TWO),
    "marked": sixway("run", FOLDER / "marked", *TWO, "--kind", "title=unscored"),
}
unlabelled = load_results(store, runs["no labels"]["run"]).run.suite_id
for entry in suite_entries(store, unlabelled)[:3]:
    labels = [BOILERPLATE, BOILERPLATE, UNSCORED, ARTICLE, ARTICLE, ARTICLE, BOILERPLATE]
    set_labels(store, entry.id, dict(enumerate(labels)))
runs["clicks"] = sixway("run", FOLDER / "unlabelled", *TWO)
# A click that no run has seen yet.
set_labels(store, suite_entries(store, unlabelled)[3].id, {0: ARTICLE})


def what_only_the_second_release_has():
    """Markdown, fields, an own contender, a sample and fetched pages."""
    referenced = load_results(store, runs["references"]["run"]).run.suite_id
    for entry in suite_entries(store, referenced)[:2]:
        set_fields(store, entry.id, {"title": "Crane to go", "date": "2026-05-01"})
    (FOLDER / "mine.py").write_text("def extract(html):\n    return html.split('<p>')[1]\n")
    others = ["-e", "trafilatura:format=markdown", "-e", f"{FOLDER}/mine.py::extract"]
    runs["markdown, fields and a function"] = sixway("run", FOLDER / "referenced", *others)
    runs["sample"] = sixway("run", FOLDER / "marked", *TWO, "--sample", 5)
    with Site() as site:
        urls = site.stories(2, marked=True)
        runs["fetched"] = sixway("run", *urls, *TWO)
    return {"urls": urls}


more = {} if RELEASE == "2526bd8" else what_only_the_second_release_has()
shared = load_results(store, runs["references"]["run"])
add_note(store, shared.run.id, None, "Kim", "A note on the run")
add_note(store, shared.run.id, shared.pages[0].page_id, "Lee", "A note on the page")

sweeps = [
    *sixway("sweep", FOLDER / "marked", "-e", "justext", "-p", "length_low=10,300")["sweeps"],
    *sixway("sweep", "--preset", "main-content")["sweeps"],
]
tuning = sixway("tune", FOLDER / "marked", "-e", "justext", "--trials", 4)
quickly = ["--pages", 4, "--repeats", 2, "--wait", 0.01]
cost = sixway("cost", FOLDER / "referenced", "-e", "justext", *quickly)

if RELEASE != "2526bd8":  # From the second release on, a run's JSON has the latest costs.
    for kind, run in runs.items():
        exported = FOLDER / f"{kind}.json"
        main(["export", run["run"], "--format", "json", "-o", str(exported), "--db", LOCATION])
        runs[kind] = json.loads(exported.read_text("utf-8"))

links = {}
for reveals in ("figures", "names", "text"):
    swept = tuple(sweep["sweep"] for sweep in sweeps)
    contents = Contents(f"Showing {reveals}", "Decide by Friday", "Kim", reveals, True, swept)
    token = create_share(store, shared.run.id, contents)
    links[reveals] = {"token": token, "html": as_html(open_share(store, token)[1])}
revoked = create_share(store, shared.run.id, Contents())
revoke_share(store, open_share(store, revoked)[0].token_hash)


class Interrupting:
    """Ctrl-C, as the run comes to its sixth extraction."""

    size, left = 1, 5

    def submit(self, task):
        if not self.left:
            raise KeyboardInterrupt
        self.left -= 1
        (future := shared_pool().submit(task)).result()
        return future


contenders = [Contender.parse("justext"), Contender.parse("resiliparse")]
interrupted = create_run(store, shared.run.suite_id, contenders)
with suppress(KeyboardInterrupt):
    execute(store, interrupted, Interrupting())

said = {"runs": runs, "sweeps": sweeps, "tuning": tuning, "cost": cost, "links": links}
said |= more
said["revoked"] = revoked
said["interrupted"] = interrupted
print(json.dumps(said))
