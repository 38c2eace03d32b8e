"""A whole run as JSON, written a page at a time. docs/command-line.md describes the form."""

import json
from collections.abc import Iterator
from typing import Any

from sixway.analysis.verdict import Verdict, decide
from sixway.runs.results import Results
from sixway.runs.results.details import page_detail
from sixway.runs.results.groups import GROUPINGS, NOT_SET, group_totals, groups
from sixway.runs.results.kinds import kinds_in, of_kind
from sixway.runtimes import NOT_MEASURED
from sixway.scoring.metrics import MAIN, METRICS, STUDY
from sixway.store import Store
from sixway.store.runs import notices_of
from sixway.views import estimates
from sixway.views.exports.figures import by_kind, contender_records, defined, figures, intervals
from sixway.views.headline import signature
from sixway.views.not_measured import not_measured
from sixway.views.reveal import TEAM
from sixway.views.sites import sites_json
from sixway.vocabulary import ERROR, KEPT, KINDS, LABELS, MOST, PART, UNSCORED

FORMAT = 1


def json_chunks(store: Store, stored: Results) -> Iterator[str]:
    verdict = decide(store, stored)
    run, results = stored.run, verdict.results
    head = {
        "format": FORMAT,
        "run": run.id,
        "name": run.name,
        "sample": run.sample and {"pages": run.pages, **run.sample},
        "signature": signature(results),
        "machine": run.machine,
        "notices": notices_of(store, run.id),
        "verdict": {
            "pick": verdict.pick and verdict.pick.slot,
            "tied": [c.slot for c in verdict.tied],
            "not_measured": not_measured(verdict),
            **sites_json(verdict),
        },
        "contenders": contenders_json(verdict),
        "estimates": _estimate_sentences(verdict),
        "groups": {field: _groups(results, field) for field in GROUPINGS}
        | {"kind": _kinds(store, results)},
    }
    yield json.dumps(head)[:-1] + ', "pages": ['
    for place in range(len(results.pages)):
        yield ("\n" if not place else ",\n") + json.dumps(_page(store, results, place))
    yield "\n]}\n"


def contenders_json(verdict: Verdict) -> list[dict[str, Any]]:
    results, records = verdict.results, contender_records(verdict)
    for slot, record in enumerate(records):
        record["setup"] = results.contenders[slot].setup
        record["intervals"] = intervals(verdict, slot)
        record |= by_kind(results.totals, slot)
    return records


def _estimate_sentences(verdict: Verdict) -> list[str] | None:
    if verdict.standing.estimated:
        return [estimates.status(verdict, TEAM), *estimates.notes(verdict.standing)]
    reason = estimates.why_none(verdict.results, TEAM)
    return [f"No estimates. {reason}"] if reason else None


def _groups(results: Results, field: str) -> dict[str, list[dict[str, Any]]]:
    if list(found := groups(results, field)) == [NOT_SET]:
        return {}
    records, size = figures(group_totals(results, field)), len(results.contenders)
    return {value: records[n * size : (n + 1) * size] for n, value in enumerate(found)}


def _kinds(store: Store, results: Results) -> dict[str, list[dict[str, Any]]]:
    """Only the figures that count blocks can be split by their kind."""
    names = ("article_units", "recovered_units", "boilerplate_units", "leaked_units", *STUDY)
    found = {}
    for kind in kinds_in(results) if results.totals["labelled"].any() else ():
        totals = of_kind(store, results, kind).totals
        records = figures(totals)
        found[kind] = [{name: record[name] for name in names} for record in records]
    return found


def _page(store: Store, results: Results, place: int) -> dict[str, Any]:
    detail = page_detail(store, results, place)
    page = detail.page
    tags: tuple[str, ...] = (
        "name",
        "url",
        "page_type",
        "family",
        "shape",
        "language",
        "cut_short",
        "reference_fit",
    )
    tags += ("site", "folder", "fields")
    suggested = page.suggested or UNSCORED * len(page.labels)
    units = [
        {"text": text, "label": LABELS[label], "suggested": LABELS[guess], "kind": KINDS[kind]}
        for text, label, guess, kind in zip(
            detail.texts, page.labels, suggested, page.kinds, strict=True
        )
    ]
    counts = results.totals_of([place])
    scores = {name: METRICS[name].of(counts) for name in MAIN}
    answers: list[dict[str, Any]] = []
    for contender, row in zip(results.contenders, detail.extractions, strict=True):
        if row is None:
            nothing = [False] * len(units)
            status = ERROR if contender.problem else NOT_MEASURED
            answers.append({"status": status, "text": "", "kept": nothing, "partly_kept": []})
            answers[-1] |= {"error": contender.problem, "damage": [], "fields": None}
            continue
        facts = ("status", "format", "error", "language", "seconds", "stable", "precheck", "tokens")
        answer = {"text": row.returned} | {name: getattr(row, name) for name in facts}
        answer["fields"] = row.fields or None
        for name, found in (("damage", row.found.damage), ("not_intact", row.found.failures)):
            answer[name] = [{"unit": unit, "kind": kind} for unit, kind in found]
        answer |= {name: defined(values[contender.slot]) for name, values in scores.items()}
        answer["kept"] = [amount in KEPT for amount in row.amounts]
        answer["partly_kept"] = [
            n for n, amount in enumerate(row.amounts) if amount in (PART, MOST)
        ]
        answers.append(answer)
    told = {tag: getattr(page, tag) for tag in tags} | {
        "estimated": bool(counts["estimated"].any())
    }
    return {**told, "units": units, "results": answers}
