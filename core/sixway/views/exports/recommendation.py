"""A verdict as `sixway recommend --json` gives it."""

from dataclasses import asdict
from typing import Any

from sixway.analysis.verdict import Candidate, Verdict
from sixway.analysis.weak_spots import WeakSpot
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.views import estimates
from sixway.views.call import call_to_paste
from sixway.views.cautions import BUILT_IN_PAGES, cautions, cost_note
from sixway.views.document import Code, Text
from sixway.views.exports.figures import defined
from sixway.views.headline import scope
from sixway.views.reveal import TEAM
from sixway.views.sites import sites_json
from sixway.views.verdict import verdict_blocks
from sixway.views.weak_spots import WeakSpots, better_text


def summary_of(verdict: Verdict) -> str:
    """All that the Headline opens on."""
    blocks = verdict_blocks(verdict, TEAM)
    return " ".join(block.text for block in blocks if isinstance(block, Text) and block.text)


def recommendation_json(store: Store, verdict: Verdict, weak: WeakSpots) -> dict[str, Any]:
    results, pick, estimated = verdict.results, verdict.pick, verdict.standing.estimated
    second = next(iter(verdict.allowed[1:]), None) if pick else None
    who = pick and pick.contender.contender
    code = (
        call_to_paste(who, results.pages, bool(verdict.priorities.fields))
        if who
        else Code("", "python")
    )
    notes = [scope(results), cost_note(verdict)]
    return {
        "run": results.run.id,
        "priorities": asdict(verdict.priorities),
        "score_title": "Estimated " * estimated + METRICS[verdict.priorities.metric].title,
        "estimated": estimated,
        "candidates": [_candidate(each) for each in verdict.candidates if results.has("score")],
        "pick": pick and _candidate(pick),
        "runner_up": second and _candidate(second),
        "tied": None if second is None or verdict.too_few else second in verdict.tied,
        "tied_with": [each.slot for each in verdict.tied],
        "summary": summary_of(verdict),
        "cautions": [BUILT_IN_PAGES] * results.run.built_in + cautions(store, verdict, TEAM),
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
