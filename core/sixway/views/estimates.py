"""Estimates and recommendations as tables. Whatever is estimated says so."""

from sixway.analysis.estimates.choice import LEANS, Candidate, Recommendation, WeakSpot
from sixway.analysis.estimates.ranking import percent
from sixway.analysis.estimates.shape import Estimates, Figure
from sixway.phrases import DASH, counted, figure
from sixway.runs.results import Results
from sixway.views.cells import contender_cell
from sixway.views.table import Cell, Column, Table

_CHANCE = (
    "The chance that labelling all of these pages would put it first. The contenders' errors go "
    "together, so their order is surer than overlapping intervals suggest."
)


def estimates_table(results: Results, estimates: Estimates) -> Table:
    columns, shown = [Column("Extractor")], [estimates.unlabelled]
    title = f"Estimated word F1, {counted(estimates.unlabelled_pages, 'unlabelled page')}"
    columns.append(Column(title, "Against the model's suggestions, with a 95% interval."))
    if estimates.combined:
        pages = counted(estimates.unlabelled_pages + estimates.measured_pages, "page")
        title = f"Estimated with your labels, all {pages}"
        columns.append(Column(title, "Labels and estimates together, with a 95% interval."))
        shown.append(estimates.combined)
    rows = [
        [
            contender_cell(results.contenders[slot]),
            *(_cell(figures[slot]) for figures in shown),
            Cell(percent(found.chance_best)),
        ]
        for slot, found in estimates.ranking.items()
    ]
    return Table([*columns, Column("Estimated chance of being best", _CHANCE)], rows)


def _cell(found: Figure) -> Cell:
    return Cell(f"≈ {figure(found.value)}", note=f"{figure(found.low)} to {figure(found.high)}")


def candidates_table(found: Recommendation) -> Table:
    meaning = LEANS[found.priorities.lean].meaning
    columns = [
        Column("Extractor"),
        Column(found.score_title, f"Higher is better; {meaning}. With a 95% interval."),
        *_loss_columns(found.estimated),
        Column("Median call", "Timed alone. A dash means that it has not been measured."),
        Column("Size", "Installed alone. A dash means that it has not been measured."),
        Column("Verdict"),
    ]
    verdicts = {
        found.pick: "pick",
        found.runner_up: "tied runner-up" if found.tied else "runner-up",
    }
    rows = []
    for row in found.candidates:
        span = " to ".join(map(figure, row.interval or ()))
        rows.append(
            [
                Cell(row.label, note=f"{row.version} · {row.settings}", colour=row.colour),
                Cell(_about(found.estimated) + figure(row.score), note=span),
                *_loss_cells(row, found.estimated),
                Cell(DASH if row.median_ms is None else f"{row.median_ms:,.2f} ms"),
                Cell(DASH if row.size_mb is None else f"{row.size_mb:,.1f} MiB"),
                Cell("ruled out", note=row.ruled_out)
                if row.ruled_out
                else Cell(verdicts.get(row, ""), tone="good" if row is found.pick else None),
            ]
        )
    return Table(columns, rows)


def weak_spots_table(spots: list[WeakSpot], what: str, title: str, estimated: bool) -> Table:
    rows = [
        [
            Cell(spot.name, note=_detail(spot)),
            Cell(_about(estimated) + figure(spot.score, 2)),
            *_loss_cells(spot, estimated),
            Cell(spot.better or "none by much"),
        ]
        for spot in spots
    ]
    columns = [Column(what), Column(title), *_loss_columns(estimated), Column("Does better")]
    return Table(columns, rows, [str(s.position) for s in spots if s.position is not None])


def weak_spot_tables(found: Recommendation) -> list[Table]:
    """For the user's groups of pages, the user's worst pages, and the built-in shapes."""
    title, on_shapes = found.score_title, f"Text {LEANS[found.priorities.lean].score}"
    return [
        weak_spots_table(found.weak_groups, "Your pages by tag", title, found.estimated),
        weak_spots_table(found.weak_pages, "Your worst pages", title, found.estimated),
        weak_spots_table(found.weak_shapes, "Built-in shape", on_shapes, False),
    ]


def _detail(spot: WeakSpot) -> str:
    if spot.position is None:
        return f"{spot.detail} · {counted(spot.pages, 'page')}"
    return spot.detail


def _loss_columns(estimated: bool) -> list[Column]:
    marked = ", estimated" * estimated
    return [
        Column(f"Lost{marked}", "The share of the article that is missing, averaged over pages."),
        Column(f"Leaked{marked}", "The share of the output that is not article, where it answers."),
    ]


def _loss_cells(row: Candidate | WeakSpot, estimated: bool) -> list[Cell]:
    return [Cell(share_text(share, estimated)) for share in (row.lost, row.leaked)]


def share_text(share: float | None, estimated: bool) -> str:
    if share is None:
        return DASH
    return "<1%" if 0 < share < 0.01 else f"{_about(estimated)}{share:.0%}"


def _about(estimated: bool) -> str:
    return "≈ " * estimated
