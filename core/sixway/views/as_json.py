"""A run and its verdict as JSON, in the form that docs/command-line.md describes.

The CSV is made from the same records of figures.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from sixway.analysis.mistakes import WeakSpot
from sixway.analysis.verdict import Candidate, Priorities, Verdict, decide
from sixway.runs.left_out import wall_on
from sixway.runs.rescoring import kinds_in, of_kind
from sixway.runs.results import (
    GROUPINGS,
    NOT_SET,
    Results,
    RunContender,
    group_totals,
    groups,
    page_detail,
)
from sixway.runtimes import NOT_MEASURED
from sixway.scoring.examination import INSPECTION_COUNTS
from sixway.scoring.fields import FIELD_COUNTS
from sixway.scoring.metrics import MAIN, METRICS, STUDY, Counts
from sixway.scoring.tokens import TOKENIZER
from sixway.store import Store
from sixway.store.results import StoredOutput
from sixway.store.runs import notices_of
from sixway.views import estimates
from sixway.views.call import call_to_paste
from sixway.views.cautions import BUILT_IN_PAGES, cautions, cost_note, not_measured
from sixway.views.cells import defined
from sixway.views.document import TEAM, Code, Text
from sixway.views.failures import FAILURES
from sixway.views.headline import metrics_of, scope, signature
from sixway.views.verdict import verdict_blocks
from sixway.views.weak_spots import WeakSpots, better_text, sites_json
from sixway.vocabulary import (
    DAMAGES,
    ERROR,
    FIELDS,
    KEPT,
    KINDS,
    LABELS,
    MOST,
    PART,
    STRUCTURES,
    UNSCORED,
)

FORMAT = 1

_COUNTS = ("pages", "answered", "empty", "errors", "timeouts", "not_measured")
_LABELLED_COUNTS = ("article_units", "recovered_units", "boilerplate_units", "leaked_units")
_MIXED_COUNTS = ("mixed", "mixed_answered", "contaminating_tokens")
_PAGE_TAGS = (
    *("name", "url", "page_type", "family", "shape", "language"),
    *("cut_short", "reference_fit", "site", "folder", "fields"),
)
_OUTPUT_FACTS = ("status", "format", "error", "language", "seconds", "stable", "precheck", "tokens")
_OUTPUT_COUNTS = ("units", "kept_units", "letters", "stray_letters")


def json_chunks(
    store: Store, stored: Results, priorities: Priorities | None = None
) -> Iterator[str]:
    """Yield the whole run as JSON, a page at a time, so that a big run is never in memory."""
    verdict = decide(store, stored, priorities)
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
            "picked_for": [reason for reason, _ in verdict.tie_breaks if verdict.pick],
            "priorities": asdict(verdict.priorities),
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
    """Return each contender's record, with its ranges, damage and fields nested in it."""
    results, records = verdict.results, contender_records(verdict)
    for slot, record in enumerate(records):
        record["setup"] = results.contenders[slot].setup
        record["intervals"] = intervals(verdict, slot)
        record |= _condition(record)
    return records


def _estimate_sentences(verdict: Verdict) -> list[str] | None:
    """Return what there is to say about the run's estimates, or about why it has none."""
    if verdict.standing.estimated:
        return [estimates.status(verdict, TEAM), *estimates.notes(verdict.standing)]
    reason = estimates.why_none(verdict.results, TEAM)
    return [f"No estimates. {reason}"] if reason else None


def _groups(results: Results, field: str) -> dict[str, list[dict[str, Any]]]:
    """Return the contenders' figures for each value of a field, such as each site."""
    if list(found := groups(results, field)) == [NOT_SET]:
        return {}
    records, size = figures(group_totals(results, field)), len(results.contenders)
    return {value: records[n * size : (n + 1) * size] for n, value in enumerate(found)}


def _kinds(store: Store, results: Results) -> dict[str, list[dict[str, Any]]]:
    """Return the contenders' figures for each kind of block.

    Only the figures that count blocks can be split by their kind.
    """
    names = ("article_units", "recovered_units", "boilerplate_units", "leaked_units", *STUDY)
    found = {}
    for kind in kinds_in(results) if results.totals["labelled"].any() else ():
        totals = of_kind(store, results, kind).totals
        records = figures(totals)
        found[kind] = [{name: record[name] for name in names} for record in records]
    return found


def _page(store: Store, results: Results, place: int) -> dict[str, Any]:
    """Return one page's record: its tags, its units, and what each contender returned."""
    detail = page_detail(store, results, place)
    page, counts = detail.page, results.totals_of([place])
    suggested = page.suggested or UNSCORED * len(page.labels)
    units = [
        {"text": text, "label": LABELS[label], "suggested": LABELS[guess], "kind": KINDS[kind]}
        for text, label, guess, kind in zip(
            detail.texts, page.labels, suggested, page.kinds, strict=True
        )
    ]
    scores = {name: METRICS[name].of(counts) for name in MAIN}
    answers = []
    for contender, row in zip(results.contenders, detail.extractions, strict=True):
        if row is None:
            answers.append(_no_answer(contender, len(units)))
        else:
            own = {name: defined(values[contender.slot]) for name, values in scores.items()}
            answers.append(_answer(row, own))
    return {
        **{tag: getattr(page, tag) for tag in _PAGE_TAGS},
        "estimated": bool(counts["estimated"].any()),
        "wall": wall_on(page),
        "left_out": bool(counts["left_out"].any()),
        "units": units,
        "results": answers,
    }


def _answer(row: StoredOutput, scores: dict[str, float | None]) -> dict[str, Any]:
    """Return the record of what one contender returned for one page."""
    return {
        "text": row.returned,
        **{name: getattr(row, name) for name in _OUTPUT_FACTS},
        "fields": row.fields or None,
        "damage": [{"unit": unit, "kind": kind} for unit, kind in row.found.damage],
        "not_intact": [{"unit": unit, "kind": kind} for unit, kind in row.found.failures],
        **scores,
        "kept": [amount in KEPT for amount in row.amounts],
        "partly_kept": [unit for unit, amount in enumerate(row.amounts) if amount in (PART, MOST)],
    }


def _no_answer(contender: RunContender, units: int) -> dict[str, Any]:
    """Return the record of a contender that could not run, or was not measured on the page."""
    return {
        "status": ERROR if contender.problem else NOT_MEASURED,
        "text": "",
        "kept": [False] * units,
        "partly_kept": [],
        "error": contender.problem,
        "damage": [],
        "fields": None,
    }


def figures(totals: Counts) -> list[dict[str, Any]]:
    """Return a record of counts and metrics for each place in the arrays.

    What does not apply is None.
    """
    flat = {name: values.ravel() for name, values in totals.items()}
    columns: dict[str, list[Any]] = {}

    def add(names: Sequence[str], applies: str | None = None) -> None:
        for name in names:
            lacking = np.isnan(flat[name])  # A kind of damage that was not checked.
            if applies:
                lacking |= flat[applies] == 0
            whole = np.nan_to_num(flat[name]).round().astype(int)
            columns[name] = np.ma.array(whole, mask=lacking).tolist()

    add(_COUNTS)
    add(_LABELLED_COUNTS, "labelled")
    add(_MIXED_COUNTS, "mixed")
    add(("referenced", "scored", *_OUTPUT_COUNTS), "pages")
    add(("repeated_calls", "stable"), "repeated_calls")
    add((*INSPECTION_COUNTS, "tokens", *FIELD_COUNTS), "pages")
    add(("tokens_leaked",), "scored")
    columns["estimated"] = (flat["estimated"] > 0).tolist()
    for name, metric in METRICS.items():
        if name not in ("answered", "precheck"):
            columns[name] = np.ma.masked_invalid(metric.of(flat)).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _condition(record: dict[str, Any]) -> dict[str, Any]:
    """Return the damage, structure and fields of a flat record, nested by their kind."""
    fields = {}
    for field in FIELDS:
        labelled = record[f"{field}_labelled"] or 0
        fields[field] = {
            "labelled": labelled,
            "right": record[f"{field}_right"] if labelled else None,
        }
    fields["title"]["with_site"] = record["title_with_site"] if record["title_labelled"] else None
    structure = {}
    for kind in STRUCTURES:
        on_page, kept, intact = (record[f"{kind}_{n}"] or 0 for n in ("on_page", "kept", "intact"))
        # A run of format 0002 did not count what its pages have.
        known = on_page if on_page >= kept else None
        structure[kind] = {"on_page": known, "kept": kept, "intact": intact}
    return {
        "damage": {kind: record[f"{kind}_units"] if record["pages"] else 0 for kind in DAMAGES},
        "structure": structure,
        "fields": fields,
        "tokenizer": TOKENIZER,
    }


def contender_records(verdict: Verdict) -> list[dict[str, Any]]:
    """Return a flat record for each contender, in the run's order."""
    results, standing = verdict.results, verdict.standing
    candidates = {each.slot: each for each in verdict.candidates}
    marks = {each.slot: "tied" for each in verdict.tied}
    marks |= {verdict.pick.slot: "pick"} if verdict.pick else {}
    failed = {f: (f.severity(results.counts) > 0).sum(axis=0) for f in FAILURES}
    records, own_figures = [], figures(results.totals)
    for who in results.contenders:
        slot, own = who.slot, candidates.get(who.slot)
        record = {
            "extractor": who.extractor,
            "version": who.version or None,
            "params": who.params,
            "label": who.label,
            "problem": who.problem,
            **own_figures[slot],
        }
        for name in ("score", "score_keep", "score_clean"):
            record[name] = defined(standing.figures(name).values[slot])
        interval = standing.figures("score").interval(slot)
        record["score_low"], record["score_high"] = interval or (None, None)
        record["verdict"] = marks.get(slot)
        record["ruled_out"] = own and own.ruled_out
        record["median_ms"] = own and own.ms
        record["size_mb"] = own and own.cost.size_mb
        record |= _model_alone(verdict, slot)
        for failure, pages in failed.items():
            told = results.totals[failure.over][slot]
            record[f"failures_{failure.name}"] = int(pages[slot]) if told else None
        records.append(record)
    return records


def _model_alone(verdict: Verdict, slot: int) -> dict[str, float | None]:
    """Return the model's figures for the unlabelled pages, under keys that call them estimates."""
    names = [f"estimated_{n}" for n in ("word_f1", "word_f1_low", "word_f1_high", "chance_best")]
    gathered = verdict.standing.gathered
    if gathered is None or not verdict.results.totals["estimated"][slot]:
        return dict.fromkeys(names)
    belief, column = verdict.standing.model_alone, gathered.slots.index(slot)
    values = belief.values[column], *belief.intervals[column], belief.chances[column]
    return dict(zip(names, map(float, values), strict=True))


def intervals(verdict: Verdict, slot: int) -> dict[str, tuple[float, float] | None]:
    """Return the range of each of a contender's figures.

    The model's error is known for the Score, but not for Lost and Leaked.
    """
    standing = verdict.standing
    unknown = ("lost", "leaked") if standing.estimated else ()
    names = metrics_of(verdict.results)
    if verdict.priorities.metric not in names and verdict.results.has("score"):
        names.append(verdict.priorities.metric)
    return {
        name: None if name in unknown else standing.figures(name).interval(slot) for name in names
    }


def summary_of(verdict: Verdict) -> str:
    """Return the sentences that the Headline opens with, as one text."""
    blocks = verdict_blocks(verdict, TEAM)
    return " ".join(block.text for block in blocks if isinstance(block, Text) and block.text)


def recommendation_json(store: Store, verdict: Verdict, weak: WeakSpots) -> dict[str, Any]:
    """Return the verdict as `sixway recommend --json` prints it."""
    results, pick, estimated = verdict.results, verdict.pick, verdict.standing.estimated
    second = next(iter(verdict.allowed[1:]), None) if pick else None
    title = METRICS[verdict.priorities.metric].title
    code = Code("", "python")
    if pick and pick.contender.contender:
        with_fields = bool(verdict.priorities.fields)
        code = call_to_paste(pick.contender.contender, results.pages, with_fields)
    warnings = cautions(store, verdict, TEAM)
    if results.run.built_in:
        warnings.insert(0, BUILT_IN_PAGES)
    notes = [scope(results), cost_note(verdict)]
    return {
        "run": results.run.id,
        "priorities": asdict(verdict.priorities),
        "score_title": f"Estimated {title}" if estimated else title,
        "estimated": estimated,
        "candidates": [_candidate(each) for each in verdict.candidates if results.has("score")],
        "pick": pick and _candidate(pick),
        "runner_up": second and _candidate(second),
        "tied": None if second is None or verdict.too_few else second in verdict.tied,
        "tied_with": [each.slot for each in verdict.tied],
        "summary": summary_of(verdict),
        "cautions": warnings,
        "notes": [*(estimates.notes(verdict.standing) if estimated else ()), *filter(None, notes)],
        **sites_json(verdict),
        "weak_groups": list(map(_spot, weak.groups)),
        "weak_pages": list(map(_spot, weak.pages)),
        "weak_shapes": list(map(_spot, weak.shapes)),
        "shapes_run": weak.on_shapes and weak.on_shapes[0].run.id,
        "code": code.text,
        "code_language": code.language,
    }


def _candidate(each: Candidate) -> dict[str, Any]:
    who = each.contender
    return {
        "slot": who.slot,
        "label": who.label,
        "colour": who.colour,
        "version": who.version,
        "settings": who.settings_note,
        "score": defined(each.score),
        "interval": each.interval,
        "lost": defined(each.lost),
        "leaked": defined(each.leaked),
        "median_ms": each.ms,
        "size_mb": each.cost.size_mb,
        "ruled_out": each.ruled_out,
    }


def _spot(spot: WeakSpot) -> dict[str, Any]:
    shares = {"lost": defined(spot.lost), "leaked": defined(spot.leaked)}
    return {**asdict(spot), **shares, "better": better_text(spot)}
