"""Print the figures of docs/estimates.md and docs/model.md."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from benchmarks.suggestions import simulations
from benchmarks.suggestions.corpus import Example
from benchmarks.suggestions.derived import STRANGERS, TEASERS
from benchmarks.suggestions.held_out import HeldOut, real
from benchmarks.suggestions.manuals import MANUALS
from benchmarks.suggestions.training import DESIGN_FOLDS, folds_of
from sixway.extractors import EXTRACTORS
from sixway.model.classifier import WEIGHTS, Model, choose
from sixway.model.inference import infer
from sixway.model.outline import outline_of
from sixway.scoring.metrics import f_scores, ratio

NAMES = [extractor.title for extractor in EXTRACTORS.values()]
CORPORA = ("wcxb", "zyte", "news")


def show(title: str, rows: Mapping[Any, Mapping[str, Any]]) -> None:
    """Print a table."""
    columns = list(next(iter(rows.values())))
    lines = [["", *columns], *([str(key), *map(_text, row.values())] for key, row in rows.items())]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(f"\n{title}")
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip(), flush=True)


def subsets(pages: Sequence[Example]) -> dict[str, list[Example]]:
    """Sort pages by corpus, and by the other groups that are reported."""
    found = defaultdict(list)
    for page, fold in zip(pages, folds_of(pages), strict=True):
        found[page.corpus].append(page)
        if page.corpus == TEASERS:
            continue
        if fold >= DESIGN_FOLDS:
            found[f"{page.corpus}, check folds"].append(page)
        if page.corpus == "wcxb":
            found[f"wcxb: {page.page_type}"].append(page)
        if page.corpus == MANUALS:
            found[f"{MANUALS}: {page.site}"].append(page)
        if page.doubtful:
            found["doubtful references"].append(page)
        if page.language not in ("en", "de"):
            found["language: neither en nor de"].append(page)
        if page.language in ("de", "ja"):
            found[f"language: {page.language}"].append(page)
    return dict(sorted(found.items()))


def suggestions(ways: Mapping[str, HeldOut]) -> None:
    """Print how good the suggested articles are, beside the six's."""
    scores = {
        name: {p: f_scores(p.counted([p.text(held.raw[p].chosen)]))[0, 0] for p in held.pages}
        for name, held in ways.items()
    }
    rows = {}
    for name, pages in subsets(next(iter(ways.values())).pages).items():
        six = np.mean([page.measured[0] for page in pages], axis=0)
        ours = {way: np.mean([own.get(p, np.nan) for p in pages]) for way, own in scores.items()}
        rows[name] = {"pages": len(pages), **ours, "best": six.max(), "which": NAMES[six.argmax()]}
    show("Score of the text rebuilt from the suggestions, and of the best single extractor", rows)


def snippets(ways: Mapping[str, HeldOut]) -> None:
    """Print how good they are on the snippets corpus, by its own metric."""
    pages = [page for page in next(iter(ways.values())).raw if page.corpus == "snippets"]
    texts = {name: [p.text(held.raw[p].chosen) for p in pages] for name, held in ways.items()}
    texts |= {name: [page.outputs[slot] for page in pages] for slot, name in enumerate(NAMES)}
    rows = {}
    for name, own in texts.items():
        counts = [page.reference.count(text) for page, text in zip(pages, own, strict=True)]
        right, wrong, wanted = (
            sum(row[key] for row in counts)
            for key in ("wanted_found", "unwanted_found", "wanted_snippets")
        )
        rows[name] = {"F1": f_scores(np.array([right, right + wrong, wanted], float))[0]}
    show(f"Snippets on {len(pages)} pages", rows)


def estimates(held: HeldOut) -> None:
    """Print each extractor's estimated Score beside its measured one."""
    for corpus in CORPORA:
        _estimates(corpus, held, subsets(held.pages)[corpus], NAMES)


def strangers(variant: str, held: HeldOut) -> None:
    """Print the estimates for contenders that the model was not trained on."""
    _estimates(f"Other contenders, {variant}", held, held.strangers, [*NAMES, *STRANGERS])
    sets = simulations.unlabelled_sets(held.evidence(held.strangers), 20, len(NAMES))
    print(f"On sets of 20 pages, {sets['coverage']:.1%} of the others' ranges cover")


def errors(ways: Mapping[str, HeldOut]) -> None:
    """Print the estimates' errors, and how often their ranges hold the truth."""
    for way, held in ways.items():
        rows = {}
        for name, pages in subsets(held.pages).items():
            evidence = held.evidence(pages)
            belief, truth = infer(evidence), evidence.actual.mean(axis=0)
            misses, (low, high) = belief.values - truth, belief.intervals.T
            rows[name] = {
                "pages": len(pages),
                "worst error": misses[np.abs(misses).argmax()],
                "mean error": misses.mean(),
                "width": np.mean(high - low),
                "covered of 6": int(np.sum((low <= truth) & (truth <= high))),
            }
        show(f"Estimated less measured Score, {way}", rows)


def shares(held: HeldOut) -> None:
    """Print the errors of the estimated Lost and Leaked."""
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for corpus in CORPORA:
        pages = subsets(held.pages)[corpus]
        both = np.array([[held.guesses[page].counts, page.counts] for page in pages])
        for name, whole in (("Lost", 2), ("Leaked", 1)):
            guessed, measured = 1 - np.nanmean(ratio(both[:, :, 0], both[:, :, whole]), axis=0)
            rows[corpus][name] = np.abs(guessed - measured).max()
    show("Worst error of an estimated share", rows)


def unlabelled_sets(way: str, held: HeldOut) -> None:
    """Print what a user would be told about random sets of unlabelled pages."""
    rows = {}
    for name, pages in subsets(held.pages).items():
        for size in (5, 20, 100) if name in CORPORA else (20,):
            if size < len(pages):
                rows[f"{size} of {name}"] = simulations.unlabelled_sets(held.evidence(pages), size)
    show(f"{simulations.SETS:,} random sets of unlabelled pages, {way}", rows)
    sites, coverage = simulations.single_sites(held.evidence(real(held.pages)))
    print(f"On each of the {sites} sites with three pages or more, alone: {coverage:.1%} cover")


def labelling(held: HeldOut) -> None:
    """Print how the ranges narrow as pages are labelled."""
    for corpus in CORPORA:
        evidence = held.evidence(subsets(held.pages)[corpus])
        curve = simulations.labelling_curve(evidence)
        show(f"{corpus}: 95% intervals by pages labelled, 200 trials each", curve)
        rows = {}
        for column in ("width", "gap width"):
            for width in (0.1, 0.05, 0.025):
                ours = simulations.pages_needed(curve, column, width)
                alone = simulations.pages_needed(curve, f"{column}, labels alone", width)
                if ours > 0 and alone > 0:
                    needed = {"with estimates": round(ours), "labels alone": round(alone)}
                    rows[f"{column} {width}"] = needed
        if rows:
            show(f"{corpus}: labelled pages needed", rows)
        settled = {f"{size} pages": simulations.settling(evidence, size) for size in (50, 120)}
        show(f"{corpus}: labelling 200 random sets until the choice is settled", settled)


def speed(model: Model, pages: Iterable[Example]) -> None:
    """Print the model's time for a page."""
    times = []
    for page in pages:
        start = time.process_time()
        outline = outline_of(page.html)
        read = time.process_time()
        choose(model.chances(outline, page.kept), outline.unit_words)
        end = time.process_time()
        times.append([read - start, end - read, end - start])
    parts = "parse, cut and outline", "features and networks", "from HTML to suggestions"
    medians, slow = np.percentile(times, [50, 95], axis=0) * 1000
    rows = {p: {"median": m, "p95": s} for p, m, s in zip(parts, medians, slow, strict=True)}
    show(f"CPU milliseconds a page; the weights take {WEIGHTS.stat().st_size / 1e6:.2f} MB", rows)


def _estimates(title: str, held: HeldOut, pages: Sequence[Example], names: Sequence[str]) -> None:
    evidence = held.evidence(pages)
    belief, truth = infer(evidence), evidence.actual.mean(axis=0)
    table = np.column_stack([truth, belief.values, belief.values - truth, belief.intervals])
    columns = "measured", "estimated", "error", "low", "high"
    rows = {n: dict(zip(columns, row, strict=True)) for n, row in zip(names, table, strict=True)}
    show(f"{title}: Score on {len(pages):,} pages", rows)
    apart = [(a, b) for a, b in permutations(range(len(truth)), 2) if truth[a] - truth[b] > 0.02]
    right = sum(belief.values[a] > belief.values[b] for a, b in apart)
    print(f"In the right order: {right} of the {len(apart)} pairs that differ by more than 0.02")


def _text(value: object) -> str:
    return f"{value:.4f}" if isinstance(value, float) else str(value)
