"""How time and memory grow with ten times the pages, and with a page ten times as long."""

import json
import random
from collections.abc import Callable

from benchmarks.speed.measuring import Bench, report, sixway
from sixway.inputs import Document, read_paths
from sixway.store import Store

_BLOCKS = 3000
_WORDS = [f"{a}{b}{c}" for a in "bdfgklmnprst" for b in "aeiou" for c in ("nd", "ck", "rry", "x")]
_SHAPES: dict[str, Callable[[int], str]] = {
    "prose": lambda n: "It is the " + " ".join(random.Random(n).choices(_WORDS, k=30)),
    "identical short blocks": lambda n: "Reply",
    "one template": lambda n: (
        f"This is paragraph {n} of the long article, and it reads as the rest do."
    ),
    "numbers": str,
}


def long_pages(bench: Bench) -> None:
    """Time a page of each shape against one that is ten times as long."""
    for name, block in _SHAPES.items():
        seconds = []
        for blocks in (_BLOCKS, 10 * _BLOCKS):
            texts, page = [*map(block, range(blocks))], bench.scratch / f"{name} {blocks}.html"
            page.write_text("<html lang=en><main>" + "".join(f"<p>{text}</p>" for text in texts))
            page.with_suffix(".txt").write_text("\n".join(texts[::2]))
            db = bench.scratch / "results.db"
            if not db.exists():
                Store(str(db)).engine.dispose()  # Making the store is no part of the figure.
            used = sixway("run", page, "-e", "resiliparse", "-e", "justext", "--db", db)
            seconds.append(used.own_cpu - used.import_cpu)
        short, long = seconds
        figure = f"{long / short:.1f}x (at most 15x)"
        report(
            f"A page ten times as long: {name}",
            f"{long:.2f} s",
            f"{short:.2f} s of our CPU",
            figure,
            long <= 15 * short,
        )


def many_pages(bench: Bench) -> None:
    """Measure time and memory on ten times the pages.

    Copies of WCXB are made distinct by a comment, and come as JSON Lines.
    """
    used = []
    for copies in (1, 10):
        crawl = bench.scratch / "crawl.jsonl"
        with crawl.open("w") as file:
            for page in read_paths([bench.corpora / "wcxb.zip"]):
                for copy in range(copies) if isinstance(page, Document) else ():
                    assert isinstance(page, Document)
                    html = f"{page.html}<!-- {page.name} {copy} -->"
                    print(
                        json.dumps({"html": html, "url": page.url, "reference": page.reference}),
                        file=file,
                    )
        used.append(
            sixway("run", crawl, "-e", "resiliparse", "--db", bench.scratch / f"{copies}.db")
        )
    few, many = used
    ratio = many.seconds / few.seconds
    figure = f"{ratio:.1f}x (at most 11x)"
    report(
        "Ten times the pages: time",
        f"{many.seconds:.0f} s",
        f"{few.seconds:.1f} s",
        figure,
        ratio <= 11,
    )
    ratio = many.own_peak_mb / few.own_peak_mb
    sizes = f"{many.own_peak_mb:.0f} MB", f"{few.own_peak_mb:.0f} MB"
    report(
        "Ten times the pages: Sixway's peak memory",
        *sizes,
        f"{ratio:.2f}x (at most 1.5x)",
        ratio <= 1.5,
    )
