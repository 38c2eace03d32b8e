"""Run with the released code on its path: `released_script.py STORE FOLDER`.

It fills the store as a team would have, and prints as JSON what that release said of each thing.
FOLDER holds the pages: `referenced`, `unlabelled`, `marked` and `theirs.json`.
"""

import io
import json
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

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

LOCATION, FOLDER = sys.argv[1], Path(sys.argv[2])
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
said["revoked"] = revoked
said["interrupted"] = interrupted
print(json.dumps(said))
