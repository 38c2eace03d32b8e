"""Print the figures of docs/estimates.md and docs/model.md."""

import time
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from benchmarks.suggestions import simulations
from benchmarks.suggestions.corpus import Example
from sixway.extractors import EXTRACTORS
from sixway.model.classifier import WEIGHTS, Model, choose
from sixway.model.guesses import Guess
from sixway.model.inference import Evidence, infer
from sixway.model.outline import outline_of
from sixway.model.scores import RawScores
from sixway.scoring.metrics import METRICS, derive, ratio
from sixway.scoring.text_counts import TEXT_COUNTS, word_f1
from sixway.scoring.unit_counts import UNIT_COUNTS
from sixway.store import Store
from sixway.store.pages import html_of

NAMES = [extractor.title for extractor in EXTRACTORS.values()]


def show(title: str, rows: Mapping[Any, Mapping[str, Any]]) -> None:
    columns = list(next(iter(rows.values())))
    lines = [["", *columns], *([str(key), *map(_text, row.values())] for key, row in rows.items())]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(f"\n{title}")
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip(), flush=True)


def rebuilt_text(title: str, pages: Sequence[Example], raw: Mapping[str, list[RawScores]]) -> None:
    """A page without visible text has no suggestions, and scores 0."""
    six = np.array([page.measured[0] for page in pages])
    ours = {
        variant: np.array([word_f1(text, page.reference.text or "") for page, text in texts])
        for variant, texts in _texts(pages, raw).items()
    }
    types, rows = np.array([page.page_type for page in pages]), {}
    for name in ("all", *sorted(set(types) - {""})):
        some = (types == name) | (name == "all")
        means = six[some].mean(axis=0)
        rows[name] = {"pages": int(some.sum()), **{v: f1[some].mean() for v, f1 in ours.items()}}
        rows[name] |= {"best single": means.max(), "which": NAMES[means.argmax()]}
    show(f"{title}: word F1 of the text rebuilt from the suggestions", rows)


def own_metric(metric: str, pages: Sequence[Example], raw: Mapping[str, list[RawScores]]) -> None:
    """By the metric of an outside corpus's publisher."""
    outputs = _texts(pages, raw)
    outputs |= {name: [(p, p.outputs[slot]) for p in pages] for slot, name in enumerate(NAMES)}
    rows = {}
    for name, texts in outputs.items():
        counts = [page.reference.count(text) for page, text in texts]
        table = dict.fromkeys(
            (*UNIT_COUNTS, "answered", "referenced", "letters"), np.ones(len(pages))
        )
        table |= {key: np.array([row[key] for row in counts]) for key in TEXT_COUNTS}
        totals = {key: values.sum() for key, values in derive(table).items()}
        rows[name] = {METRICS[metric].title: float(METRICS[metric].of(totals))}
    show(f"Never trained on: {len(pages)} pages", rows)


def estimates(title: str, evidence: Evidence) -> None:
    belief, truth = infer(evidence), evidence.actual.mean(axis=0)
    table = np.column_stack([truth, belief.values, belief.values - truth, belief.intervals])
    columns = "measured", "estimated", "error", "low", "high"
    rows = {n: dict(zip(columns, row, strict=True)) for n, row in zip(NAMES, table, strict=True)}
    show(f"{title}: word F1 on {len(evidence.guessed):,} pages", rows)
    apart = [(a, b) for a, b in permutations(range(len(truth)), 2) if truth[a] - truth[b] > 0.02]
    right = sum(belief.values[a] > belief.values[b] for a, b in apart)
    print(f"In the right order: {right} of the {len(apart)} pairs that differ by more than 0.02")


def shares(title: str, pages: Sequence[Example], guesses: Sequence[Guess]) -> None:
    columns = {}
    for name, whole in (("lost", 2), ("leaked", 1)):
        for source, each in (("measured", pages), ("estimated", guesses)):
            kept = [ratio(one.counts[0], one.counts[whole]) for one in each]
            columns[f"{name}, {source}"] = 1 - np.nanmean(kept, axis=0)
    rows = {name: {k: v[slot] for k, v in columns.items()} for slot, name in enumerate(NAMES)}
    show(f"{title}: shares lost and leaked", rows)


def unlabelled_sets(title: str, evidence: Evidence, pages: Sequence[Example] = ()) -> None:
    rows = {f"{size} pages": simulations.unlabelled_sets(evidence, size) for size in (5, 20, 100)}
    types = np.array([page.page_type for page in pages])
    for name in sorted(set(types)):
        rows[f"20 of type {name}"] = simulations.unlabelled_sets(evidence.where(types == name), 20)
    show(f"{title}: 1,000 random sets of unlabelled pages", rows)


def labelling(title: str, evidence: Evidence) -> None:
    curve = simulations.labelling_curve(evidence)
    show(f"{title}: 95% intervals by pages labelled, 200 trials each", curve)
    rows = {}
    for column in ("width", "gap width"):
        for width in (0.15, 0.1, 0.05):
            ours = simulations.pages_needed(curve, column, width)
            alone = simulations.pages_needed(curve, f"{column}, labels alone", width)
            if ours > 0 and alone > 0:
                needed = {"with estimates": round(ours), "labels alone": round(alone)}
                rows[f"{column} {width}"] = {**needed, "ratio": ours / alone}
    if rows:
        show(f"{title}: labelled pages needed", rows)
    settled = {f"{size} pages": simulations.settling(evidence, size) for size in (50, 150)}
    show(f"{title}: labelling 200 random sets until the choice is settled", settled)


def speed(store: Store, model: Model, pages: Iterable[Example]) -> None:
    times = []
    for page in pages:
        with store.read() as db:
            html = html_of(db, page.page_id)
        start = time.process_time()
        outline = outline_of(html)
        read = time.process_time()
        choose(model.chances(outline, page.kept), outline.unit_words)
        end = time.process_time()
        times.append([read - start, end - read, end - start])
    parts = "parse, cut and outline", "features and networks", "from HTML to suggestions"
    medians, slow = np.percentile(times, [50, 95], axis=0) * 1000
    rows = {p: {"median": m, "p95": s} for p, m, s in zip(parts, medians, slow, strict=True)}
    show(f"CPU milliseconds a page; the weights take {WEIGHTS.stat().st_size / 1e6:.2f} MB", rows)


def _texts(
    pages: Sequence[Example], raw: Mapping[str, list[RawScores]]
) -> dict[str, list[tuple[Example, str]]]:
    """`raw` has scores for the pages that have text."""
    found = {}
    for variant, scores in raw.items():
        chosen = dict(zip(with_text(pages), (one.chosen for one in scores), strict=True))
        found[variant] = [(p, p.text(chosen[p]) if p in chosen else "") for p in pages]
    return found


def with_text(pages: Sequence[Example]) -> list[Example]:
    return [page for page in pages if page.outline.texts]


def _text(value: object) -> str:
    return f"{value:.4f}" if isinstance(value, float) else str(value)
