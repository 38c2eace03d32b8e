"""A finished tuning as a document: the held-out gain, how far to trust it, and the call."""

from typing import Any

from sixway.analysis.sweeps.plans import written
from sixway.analysis.sweeps.tuning import Tuned, load_tuning
from sixway.phrases import counted, figure, listed
from sixway.scoring.figures import MIN_PAGES
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.store.sweeps import pages_of_suite
from sixway.views import cells
from sixway.views.call import call_to_paste
from sixway.views.compare import difference_sentence, differences_table
from sixway.views.document import TEAM, Aside, Block, Bullets, Code, Grid, Reveal, Text
from sixway.views.gate import figure_as_json
from sixway.views.history import when
from sixway.views.sweep import failure_cautions, findings_table

_ENOUGH_PAGES = 30
"""A gain on fewer held-out pages than this comes with a caution."""


def tuning_blocks(store: Store, tuning_id: str, reveal: Reveal) -> list[Block]:
    """Build the report of a tuning, which ends on the call to paste.

    It names no page, so it is safe to share.
    """
    tuned = load_tuning(store, tuning_id)
    blocks: list[Block] = [
        Text(tuned.record.title, "heading"),
        Text(_scope(tuned, reveal), "caption"),
        Text(_headline(tuned), "lead"),
        *(Text(text, "caution") for text in _cautions(store, tuned, reveal)),
        Grid(differences_table(tuned.comparison, tuned.differences)),
        Bullets(_account(tuned, reveal)),
    ]
    if reveal.team:
        blocks += [Text("As a contender, for New run or -e:"), Code(tuned.best.spec)]
    return [
        *blocks,
        Text("The call to paste", "heading"),
        Text("Given a page in the variable html, it sets text as the search did.", "caption"),
        _call(store, tuned),
    ]


def trials_block(tuned: Tuned) -> Aside:
    """Tabulate the settings that were tried, those that reached most pages first."""
    rows = [
        {"Setting": written(trial["params"]) or "starting settings", "Pages": trial["pages"]}
        | {METRICS[name].sweep_columns[0]: value for name, value in trial["figures"].items()}
        for trial in sorted(tuned.found["trials"], key=lambda t: (-t["pages"], -t["score"]))
    ]
    note = Text(
        "A poor setting is dropped early. Compare only figures on as many pages.", "caption"
    )
    return Aside("Settings that were tried", [note, Grid(findings_table(rows))])


def tuning_json(store: Store, tuning_id: str) -> dict[str, Any]:
    """Return a tuning as JSON, with every trial."""
    tuned = load_tuning(store, tuning_id)
    return {
        "format": 1,
        "tuning": tuned.record.id,
        "request": tuned.record.request,
        "contender": tuned.best.spec,
        "held_out": {d.metric.name: figure_as_json(d) for d in tuned.differences},
        "held_out_pages": len(tuned.comparison.paired.pages),
        "cautions": _cautions(store, tuned, TEAM),
        "call": _call(store, tuned).text,
        **tuned.found,
    }


def _call(store: Store, tuned: Tuned) -> Code:
    """Return the call to paste, for the languages of the searched pages and the held-out ones."""
    pages = [*tuned.comparison.paired.pages, *pages_of_suite(store, tuned.record.suite_id)]
    return call_to_paste(tuned.best, pages)


def _scope(tuned: Tuned, reveal: Reveal) -> str:
    """Say on which pages the settings were searched and checked."""
    record = tuned.record
    searched = counted(tuned.found["search_pages"], "page")
    if reveal.names or record.built_in:
        searched += f" of “{record.suite_name}”"
    told = f"Searched on {searched}, and checked on {record.pages:,} others."
    if reveal.team:
        told += f" Tuning {record.id}, {when(record.created)}."
    return told


def _headline(tuned: Tuned) -> str:
    """Say in a sentence what the search gained on the held-out pages."""
    if not tuned.found["changes"]:
        return "No setting beat the starting ones in the search, so keep them."
    held_out = counted(len(tuned.comparison.paired.pages), "held-out page")
    return f"On {held_out}: {difference_sentence(tuned.differences[0])}"


def _account(tuned: Tuned, reveal: Reveal) -> list[str]:
    """Say what the search chose, and how."""
    found = tuned.found
    name = tuned.goal.metrics[0]
    told = [f"Best settings: {written(found['changes'])}."] if found["changes"] else []
    if edges := tuned.at_an_edge:
        advice = " A sweep can show whether going further helps." if reveal.team else ""
        told.append(f"At the end of the range that was searched: {listed(edges)}.{advice}")
    start, best = (found[key]["figures"][name] for key in ("start", "best"))
    if found["changes"] and None not in (start, best):
        told.append(
            f"On the {counted(found['best']['pages'], 'page')} that chose them, the figure went "
            f"from {figure(start)} to {figure(best)}. That flatters them: quote the held-out gain."
        )
    how = "a full grid" if found["method"] == "grid" else "Optuna"
    told.append(
        f"The search tried {counted(len(found['trials']), 'setting')} by {how}, in "
        f"{counted(found['extracted'], 'extraction')}."
    )
    if found["unscorable_pages"]:
        left_out = counted(found["unscorable_pages"], "page")
        told.append(f"Left out, for lack of the labels that this goal needs: {left_out}.")
    if tuned.groups:
        told.append(
            "Pages with a URL were held out by site, and the range treats a site's pages as one "
            f"({len(set(tuned.groups)):,} sites, counting a page with no URL as one)."
        )
    return told


def _cautions(store: Store, tuned: Tuned, reveal: Reveal) -> list[str]:
    """Say why the gain may not hold, and what it costs in other figures."""
    goal, found = tuned.goal, tuned.found
    told = failure_cautions(store, tuned.record, reveal)
    pages = len(tuned.comparison.paired.pages)
    if pages < _ENOUGH_PAGES:
        advice = (
            f" Label at least {2 * _ENOUGH_PAGES} pages, and tune again." if reveal.team else ""
        )
        told.append(f"Too few pages to trust: only {pages} were held out.{advice}")
    if goal.limited and found["best"]["score"] < 0:
        told.append(f"No setting reached {goal.condition} in the search. This is the nearest.")
    elif found["changes"] and not tuned.is_proven:
        if goal.limited and found["start"]["score"] < 0:
            told.append("These settings were chosen because the starting ones broke the limit.")
        else:
            told.append(
                "The held-out pages show no sure gain: the starting settings may be as good."
            )
    if goal.limited:
        reached = tuned.differences[1].after
        if goal.overshoot(reached):
            told.append(f"The held-out pages miss {goal.condition}: they give {figure(reached)}.")
    for other in tuned.differences[1:]:
        if other.beyond_noise and other.gain < 0:
            before, after = (
                cells.written(other.metric.name, n) for n in (other.before, other.after)
            )
            told.append(f"The price: {other.metric.title} goes from {before} to {after}.")
    if not found["by_site"]:
        told.append(
            "The pages have no URLs, or too few sites, so they were held out one by one. "
            "Pages of one site are alike: expect less on other sites."
        )
    elif not tuned.groups:
        told.append(
            f"Under {MIN_PAGES} sites were held out, so the range is taken over pages. It "
            "holds for those sites, and is too narrow for others."
        )
    return told
