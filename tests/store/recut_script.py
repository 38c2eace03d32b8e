"""Run with the released code on its path: `recut_script.py STORE FOLDER`.

It makes one suite and one run for each test of the upgrade, and prints what it said of each run.
"""

import io
import json
import sys
import unicodedata
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from core.cli import main
from core.extractors import Contender
from core.reading import Predictions, from_text
from core.runs.creating import create_run
from core.runs.executing import execute
from core.sharing.notes import add_note
from core.store import open_store
from core.suites.catalog import create_suite, suite_entries
from core.suites.exporting import export_suite
from core.suites.importing import add_pages
from core.suites.labelling import set_labels, set_selectors
from recut_pages import CODE, FIRST, LAST, mistaken, moving, page, still

LOCATION, FOLDER = sys.argv[1], Path(sys.argv[2])
TWO = [Contender.parse("resiliparse:main_content=false"), Contender.parse("justext")]
REFERENCE = "\n".join([FIRST, *CODE, LAST])
store, said = open_store(LOCATION), {}


def sixway(*words):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)) as printed:
        assert main([*map(str, words), "--db", LOCATION]) == 0
    return json.loads(printed.buffer.getvalue())


def upload(name, *documents, clicks=()):
    suite = create_suite(store, name)
    add_pages(store, suite.id, documents)
    for entry in suite_entries(store, suite.id):
        set_labels(store, entry.id, dict(enumerate(clicks)))
    return suite


def run(suite, **options):
    execute(store, run_id := create_run(store, suite.id, TWO, **options))
    said[suite.name] = sixway("export", run_id, "--format", "json")
    return run_id


def document(html, **more):
    return replace(from_text(html.split("<title>")[1].split("<")[0], html), **more)


def theirs(*names):
    return [Predictions("theirs", None, dict.fromkeys(names, f"Front\n{FIRST}"))]


# Front, the title, a paragraph, the code, Share, a paragraph, Share.
CLICKS = "baaa-ab"
for name in ("clicks", "rescored", "screen", "deleted"):
    suite = upload(name, document(moving(name)), clicks=CLICKS)
    run_id = run(suite, predictions=theirs(name))
    add_note(store, run_id, suite_entries(store, suite.id)[0].page_id, "Kim", f"About {name}")
    if name == "clicks":
        with (FOLDER / "clicks.zip").open("wb") as file:
            export_suite(store, suite.id, file)

run(upload("racing", *(document(moving(f"racing {n}")) for n in range(8)), clicks=CLICKS))
run(upload("marks", document(moving("marks", marked=True))))
run(upload("reference", document(moving("reference"), reference=REFERENCE)))
run(upload("snippets", document(moving("snippets"), wanted=(FIRST[:60],), unwanted=("Front",))))
run(upload("still", document(still("still", marked=True))))
run(upload("nfd", document(still("nfd"), reference=unicodedata.normalize("NFD", LAST))))
run(upload("language", document(mistaken("language")), clicks="baaaab"))
run(upload("baseline", *(document(each(each.__name__, marked=True)) for each in (moving, still))))

suite = upload("selectors", document(moving("selectors").replace("bees", "<em>Advert</em> bees")))
set_selectors(store, suite.id, {"article": "article", "boilerplate": "body, em"})
run(suite)

# The release took the two encodings of this formula for two blocks.
formula = (
    '<p>So</p><span class="katex-display"><span class="katex"><div class="katex-mathml"><math>'
    '<mi>alpha</mi></math></div><div class="katex-html" aria-hidden="true">beta</div></span></span>'
)
run(upload("lost", document(page("lost", formula)), clicks="baaabb"))

(FOLDER / "files").mkdir()
inline = '<span data-unit="boilerplate">Advert</span> bees'
(FOLDER / "files" / "files.html").write_text(moving("files", marked=True).replace("bees", inline))
said["files"] = sixway("run", FOLDER / "files", "-e", "justext", "--json")

suite = upload("unfinished", document(moving("unfinished")), clicks=CLICKS)
unfinished = create_run(store, suite.id, TWO, predictions=theirs("unfinished"))
print(json.dumps({"runs": said, "unfinished": unfinished}))
