"""A whole run as JSON, written a page at a time. docs/command-line.md describes the form."""

import json
from collections.abc import Iterator
from typing import Any

from sixway.runs.results import Results
from sixway.runs.results.details import page_detail
from sixway.store import Store
from sixway.store.runs import notices_of
from sixway.views.breakdown import GROUPINGS, NOT_SET, group_totals
from sixway.views.exports.blocks import estimate_sentences
from sixway.views.exports.figures import contender_records, figures
from sixway.views.headline import headline_metrics, signature
from sixway.vocabulary import ERROR, KEPT, KINDS, LABELS, MOST, PART, UNSCORED

FORMAT = 1


def json_chunks(store: Store, results: Results) -> Iterator[str]:
    run, contenders = results.run, contender_records(store, results)
    for slot, record in enumerate(contenders):
        record["setup"] = results.contenders[slot].setup
        metrics = headline_metrics(results)
        record["intervals"] = {m: results.estimate(m).interval(slot) for m in metrics}
    head = {
        "format": FORMAT,
        "run": run.id,
        "name": run.name,
        "signature": signature(results),
        "machine": run.machine,
        "notices": notices_of(store, run.id),
        "contenders": contenders,
        "estimates": estimate_sentences(store, results) or None,
        "groups": {field: _groups(results, field) for field in GROUPINGS},
    }
    yield json.dumps(head)[:-1] + ', "pages": ['
    for place in range(len(results.pages)):
        yield ("\n" if not place else ",\n") + json.dumps(_page(store, results, place))
    yield "\n]}\n"


def _groups(results: Results, field: str) -> dict[str, list[dict[str, Any]]]:
    totals = group_totals(results, field)
    return {
        value: [figures(total, c.slot) for c in results.contenders]
        for value, total in totals.items()
        if list(totals) != [NOT_SET]
    }


def _page(store: Store, results: Results, place: int) -> dict[str, Any]:
    detail = page_detail(store, results, place)
    page = detail.page
    tags = ("name", "url", "page_type", "family", "shape", "language", "cut_short", "reference_fit")
    suggested = page.suggested or UNSCORED * len(page.labels)
    units = [
        {"text": text, "label": LABELS[label], "suggested": LABELS[guess], "kind": KINDS[kind]}
        for text, label, guess, kind in zip(
            detail.texts, page.labels, suggested, page.kinds, strict=True
        )
    ]
    answers: list[dict[str, Any]] = []
    for contender, row in zip(results.contenders, detail.extractions, strict=True):
        if row is None:
            nothing = [False] * len(units)
            answers.append({"status": ERROR, "text": "", "kept": nothing, "partly_kept": []})
            answers[-1]["error"] = contender.problem
            continue
        facts = ("status", "text", "error", "language", "seconds", "stable", "precheck")
        answer = {name: getattr(row, name) for name in facts}
        answer["kept"] = [amount in KEPT for amount in row.amounts]
        answer["partly_kept"] = [
            n for n, amount in enumerate(row.amounts) if amount in (PART, MOST)
        ]
        answers.append(answer)
    return {**{tag: getattr(page, tag) for tag in tags}, "units": units, "results": answers}
