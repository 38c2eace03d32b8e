"""A full comparison against the plain loop; the same run again; start-up; and the store's size."""

import gzip
import random
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.speed.measuring import Bench, report, sixway
from benchmarks.speed.plain_loop import Page, plain_loop
from sixway.inputs import Document, SuiteSettings, read_paths, write_suite
from sixway.runs.results import Results, load_results, page_detail
from sixway.store import Store
from sixway.store.pages import html_of
from sixway.store.runs import list_runs

_SAMPLE, _SAMPLE_SEED = 200, 2027
_RETRIES = 60


def start_up(bench: Bench) -> None:
    """Time the start of the `sixway` command."""

    def seconds(*command: object) -> float:
        started = time.perf_counter()
        subprocess.run([*map(str, command)], check=True, capture_output=True)
        return time.perf_counter() - started

    installed = Path(sys.executable).with_name("sixway")
    pairs = [(seconds(installed, "--help"), seconds(sys.executable, "-c", "")) for _ in range(20)]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    figure = f"{ours / bare:.1f}x (at most 15x)"
    report(
        "sixway --help", f"{ours:.3f} s", f"{bare:.3f} s, bare Python", figure, ours <= 15 * bare
    )


def zyte(bench: Bench) -> None:
    """Time a full comparison on Zyte's pages against the plain loop."""
    _compare("Zyte", bench.corpora / "zyte", bench)


def wcxb_sample(bench: Bench) -> None:
    """Time a full comparison on a sample of WCXB against the plain loop."""
    pages = [
        page for page in read_paths([bench.corpora / "wcxb.zip"]) if isinstance(page, Document)
    ]
    # The plain loop asks for no title, author or date, so neither may the run.
    drawn = [replace(p, fields={}) for p in random.Random(_SAMPLE_SEED).sample(pages, _SAMPLE)]
    with (bench.scratch / "sample.zip").open("wb") as file:
        write_suite(file, SuiteSettings("sample"), drawn)
    del pages, drawn
    _compare(f"{_SAMPLE} WCXB pages", bench.scratch / "sample.zip", bench)


def plain_seconds_a_page(db: Path, bench: Bench) -> float:
    """Return the plain loop's time for a page, on the pages of a store's newest run."""
    _, results, pages = _newest_run(db)
    contenders = [row.contender for row in results.contenders if row.contender]
    return sum(plain_loop(each, pages, bench.scratch)[0] for each in contenders) / len(pages)


def _newest_run(db: Path) -> tuple[Store, Results, list[Page]]:
    store = Store(str(db))
    results = load_results(store, list_runs(store)[0].id)
    with store.read() as connection:
        pages = [(html_of(connection, n.page_id), n.language, n.url) for n in results.pages]
    return store, results, pages


def _compare(name: str, source: Path, bench: Bench) -> None:
    db = bench.scratch / "results.db"
    subprocess.run(
        [sys.executable, "-m", "sixway.cli", "setup", "--strict"], check=True, capture_output=True
    )
    first = sixway("run", source, "--db", db)
    stored_bytes = sum(file.stat().st_size for file in bench.scratch.glob("results.db*"))
    again = sixway("run", source, "--db", db)

    store, results, pages = _newest_run(db)
    rows = [page_detail(store, results, place).extractions for place in range(len(pages))]
    texts = [[row.text if row else "" for row in page] for page in rows]
    plain_seconds, same, compared = 0.0, 0, 0
    for row in results.contenders:
        assert row.contender
        seconds, plain = plain_loop(row.contender, pages, bench.scratch)
        pairs = [(ours[row.slot], text) for ours, text in zip(texts, plain, strict=True)]
        equal = sum(ours == (text or "") for ours, text in pairs)
        raised = sum(text is None and bool(ours) for ours, text in pairs)
        differing = [n for n, (ours, text) in enumerate(pairs) if text not in (None, ours)]
        # newspaper4k breaks ties by chance, so see whether the plain call can give our text too.
        # The chance is in memory addresses, which other pages in between shake up.
        retries = {
            n: [p for other in pages[:_RETRIES] for p in (pages[n], other)] for n in differing
        }
        tied = sum(
            pairs[n][0] in plain_loop(row.contender, mixed, bench.scratch)[1][::2]
            for n, mixed in retries.items()
        )
        plain_seconds += seconds
        same, compared = same + equal + tied, compared + len(pairs) - raised
        in_run = f"{results.totals['seconds'][row.slot]:.1f} s"
        note = f"{equal}/{len(pairs)} same" + (f", {raised} threw" if raised else "")
        if tied:
            note += f", {tied} on a retry"
        report(f"  {row.label}", in_run, f"{seconds:.1f} s, plain", note)

    ratio = plain_seconds / first.seconds
    plain_text = f"{plain_seconds:.1f} s, plain loop"
    report(
        f"{name}, empty store",
        f"{first.seconds:.1f} s",
        plain_text,
        f"{ratio:.2f}x (at least 2.2x)",
        ratio >= 2.2,
    )
    report(f"{name}, same text", f"{same:,}", f"{compared:,} plain calls", "", same == compared)
    ratio = first.seconds / again.seconds
    report(
        f"{name}, again",
        f"{again.seconds:.2f} s",
        f"{first.seconds:.1f} s",
        f"{ratio:.1f}x (at least 20x)",
        ratio >= 20,
    )
    own = first.own_cpu - first.import_cpu
    figure = f"{own / first.cpu:.1%} (at most 10%)"
    report(
        f"{name}, our own work",
        f"{own:.1f} s",
        f"{first.cpu:.1f} s of CPU",
        figure,
        own <= 0.1 * first.cpu,
    )
    figure = f"{first.own_cpu / first.cpu:.1%}"
    report("  with Sixway's imports", f"{first.own_cpu:.1f} s", f"{first.cpu:.1f} s of CPU", figure)
    everything = [*(html for html, _, _ in pages), *(text for page in texts for text in page)]
    zipped = sum(len(gzip.compress(text.encode())) for text in everything)
    figure = f"{stored_bytes / zipped:.2f}x (at most 2x)"
    sizes = f"{stored_bytes / 1e6:.1f} MB", f"{zipped / 1e6:.1f} MB gzipped"
    report(f"{name}, store", *sizes, figure, stored_bytes <= 2 * zipped)
