"""A finished sweep or experiment as a document, for a screen, a terminal, a report or a link."""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from sixway.analysis.sweeps.findings import MISTAKES, Findings, Rows, load_findings
from sixway.analysis.sweeps.records import failures_behind
from sixway.extractors import Contender
from sixway.phrases import counted, listed
from sixway.runs.failures import HOW_TO_RETRY, described, own_mistakes
from sixway.runs.results import Results
from sixway.store import Store
from sixway.store.results import pages_of_run
from sixway.store.sweeps import EXPERIMENT, Sweep, get_sweep
from sixway.views.document import Aside, Block, Bullets, Chart, Grid, Row, Text
from sixway.views.history import when
from sixway.views.reveal import TEAM, Reveal
from sixway.views.sweep_sentences import sweep_sentences
from sixway.views.sweep_tables import denominators, findings_table, title_of

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True)
class SweepParts:
    """The document in its three parts, for the screen, whose charts can be clicked."""

    findings: list[Block]
    charts: list[Chart]
    """In the order of `Findings.charts`."""
    tables: list[Block]
    across: int

    @property
    def rows_of_charts(self) -> list[list[Chart]]:
        return [self.charts[n : n + self.across] for n in range(0, len(self.charts), self.across)]


def sweep_blocks(
    store: Store,
    sweep_id: str,
    reveal: Reveal,
    run: Results | None = None,
    *,
    worst: int | None = None,
) -> list[Block]:
    """Return a sweep's document, which holds no page's text.

    `run` is the run that is being reported: only its pages are named or numbered, as they are in
    it. `worst` shortens the list of pages with mistakes.
    """
    parts = sweep_parts(store, sweep_id, reveal, run, worst)
    return [*parts.findings, *(Row([*row]) for row in parts.rows_of_charts), *parts.tables]


def sweep_parts(
    store: Store,
    sweep_id: str,
    reveal: Reveal,
    run: Results | None = None,
    worst: int | None = None,
) -> SweepParts:
    sweep = get_sweep(store, sweep_id)
    found = _as_revealed(store, sweep, reveal, run)
    findings: list[Block] = [
        Text(found.title, "heading"),
        Text(_scope(sweep, found, reveal, run), "caption"),
        *(Text(text, "caution") for text in failure_cautions(store, sweep, reveal)),
        Bullets(found.sentences),
    ]
    charts = [Chart.later(cache(partial(_figure, found, n))) for n in range(len(found.charts))]
    tables = [
        block
        for name, rows in found.tables.items()
        for block in _table(found, name, rows, reveal, worst)
    ]
    # Bars and heat maps need room for their labels.
    narrow = all(chart.kind == "curve" for chart in found.charts) and len(charts) != 4
    return SweepParts(findings, charts, tables, 3 if narrow else 2)


def sweep_json(store: Store, sweep_id: str) -> dict[str, Any]:
    found = _as_revealed(store, get_sweep(store, sweep_id), TEAM, None)
    return {"sweep": sweep_id, **found.as_json()}


def failure_cautions(store: Store, sweep: Sweep, reveal: Reveal) -> list[str]:
    """The same request returns the same sweep or tuning, so its failures are stored ones too."""
    told = []
    if pages := sweep.request.get("not_measured"):
        told.append(
            f"Not measured, and in no figure: {counted(pages, 'page')} for whose language Sixway "
            "could not install an add-on."
        )
    if not reveal.team or not (failures := failures_behind(store, sweep)):
        return told
    told += own_mistakes(store, sweep.id)
    rests = f"This {sweep.purpose} rests on {described(failures)}"
    if sweep.purpose == EXPERIMENT:
        return [*told, f"{rests}. Run it again for a new attempt."]
    return [*told, f"{rests}. Failures are stored, and repeating it reuses them. {HOW_TO_RETRY}"]


def _as_revealed(store: Store, sweep: Sweep, reveal: Reveal, run: Results | None) -> Findings:
    """Return the findings with only the names that this reader may see.

    Stored sentences may name any page, so they are written anew unless every name may be shown.
    """
    found = load_findings(store, sweep.id)
    all_names = reveal.names and run is None
    if not (all_names or sweep.built_in):
        found = replace(found, sentences=[], tables=_renamed(store, sweep, found, reveal, run))
    return replace(found, sentences=found.sentences or sweep_sentences(sweep, found))


def _renamed(
    store: Store, sweep: Sweep, found: Findings, reveal: Reveal, run: Results | None
) -> dict[str, Rows]:
    with store.read() as db:
        swept = pages_of_run(db, sweep.id)
    by_name, shown = {page.name: page for page in swept}, run.pages if run else swept
    by_content = {page.hash: page for page in shown}
    by_entry = {(page.entry_id, page.hash): page for page in shown}

    def number(row: dict[str, Any]) -> str:
        page = swept[row["_place"]] if "_place" in row else by_name[row["Page"]]
        same = by_entry.get((page.entry_id, page.hash)) or by_content.get(page.hash)
        return reveal.page_name(same.name, same.position) if same else "Another page"

    return {
        name: [row | {"Page": number(row)} if "Page" in row else row for row in rows]
        for name, rows in found.tables.items()
    }


def _scope(sweep: Sweep, found: Findings, reveal: Reveal, run: Results | None) -> str:
    if sweep.built_in:
        where = " built into Sixway"
    elif run:
        where = f" of {'the same' if sweep.suite_id == run.run.suite_id else 'another'} suite"
    else:
        where = f" of “{sweep.suite_name}”" * reveal.names
    told = f"On {counted(sweep.pages, 'page')}{where}"
    if versions := found.facts.get("versions"):
        named = [f"{Contender(n, v).extractor.title} {v}" for n, v in versions.items()]
        told += f", with {listed(named)}"
    return f"{told}." + f" Sweep {sweep.id}, {when(sweep.created)}." * reveal.team


def _table(
    found: Findings, name: str, rows: Rows, reveal: Reveal, worst: int | None
) -> list[Block]:
    if not rows:
        return []
    title = title_of(name)
    if name == MISTAKES:
        pages, rows = sum(found.facts.get("verdicts", {}).values()) or len(rows), rows[:worst]
        title += f": the worst {len(rows)} of {pages:,}" * (len(rows) < pages)
    blocks: list[Block] = [Grid(findings_table(rows))]
    blocks += [Text(text, "caption") for text in denominators(rows)]
    return [Text(title, "heading"), *blocks] if reveal.team else [Aside(title, blocks)]


def _figure(found: Findings, number: int) -> "go.Figure":
    from sixway.views.charts.sweeps import findings_chart  # A terminal does without Plotly.

    chart = found.charts[number]
    return findings_chart(chart, found.tables[chart.table], found.extractor)
