"""Small pages, and short ways to run them, for tests."""

import contextlib
import time
from concurrent.futures import Future

import psutil

from sixway.extractors import Contender
from sixway.inputs import from_text
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.runtimes import shared_pool
from sixway.scoring.counts import Reference
from sixway.store.suites import create_suite
from sixway.suites.importing import add_pages

PARAGRAPHS = [
    "The harbour board met on the quay this morning, and it agreed that the old crane would be "
    "taken down before the winter, because it has not lifted anything for many years and the "
    "rust is now so deep that it could fall in a storm.",
    "Some of the fishermen who were there said that they would be sorry to see it go, but most "
    "of them were more worried about the price of diesel, which has doubled since the spring and "
    "is keeping a third of the boats at their moorings.",
    "A museum in the next county has asked if it might have the cabin, and the board will answer "
    "when it knows what the haulage is likely to cost, although the chair has already said that "
    "she would rather give it away than sell it for scrap.",
]


def article(paragraphs=PARAGRAPHS, marked=False, head="", lang="en"):
    """Units: two menu items, a title, the paragraphs and a footer."""
    keep, drop = (f' data-unit="{label}"' * marked for label in ("article", "boilerplate"))
    body = "\n".join(f"<p>{text}</p>" for text in paragraphs)
    language = f' lang="{lang}"' if lang else ""
    return (
        f"<!doctype html>\n<html{language}><head>{head}<title>Quay news</title></head>\n"
        f'<body{drop}><nav><ul><li><a href="/">Home</a></li>\n<li><a href="/h">Harbour</a></li>'
        f"</ul></nav>\n<main><article{keep}><h1>Crane to go</h1>\n{body}</article></main>\n"
        "<footer><p>Printed by the Quay Press.</p></footer></body></html>"
    )


def numbered(count, marked=True, word="Item"):
    """Another `word` gives pages of which a shared store holds no extractions yet."""
    return [
        from_text(f"{n}.html", article([f"{text} {word} {n}." for text in PARAGRAPHS], marked))
        for n in range(count)
    ]


def suite_of(store, documents, name="pages"):
    suite = create_suite(store, name)
    return suite, add_pages(store, suite.id, documents)


def run_suite(store, suite, *specs, **options):
    run_id = create_run(store, suite.id, [Contender.parse(spec) for spec in specs], **options)
    execute(store, run_id)
    return load_results(store, run_id)


def run_pages(store, documents, *specs, **options):
    return run_suite(store, suite_of(store, documents)[0], *specs, **options)


class Pausing:
    """An executor that never answers after its first few tasks."""

    size = 2

    def __init__(self, tasks):
        self.left = tasks

    def submit(self, task):
        self.left -= 1
        return shared_pool().submit(task) if self.left >= 0 else Future()


def still_running(processes):
    """Those that have not ended after a generous wait. A zombie has ended."""

    def runs(process):
        with contextlib.suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 15
    while (left := list(filter(runs, processes))) and time.monotonic() < deadline:
        time.sleep(0.1)
    return left


def word_f1(output, reference):
    """WCXB's figure for one page. Two texts without words agree."""
    counts = Reference(reference).count(output)
    total = counts["output_words"] + counts["reference_words"]
    return 2 * counts["shared_words"] / total if total else 1.0
