"""Where the pick fails, as tables."""

from dataclasses import dataclass, field

from sixway.analysis.verdict import Verdict
from sixway.analysis.weak_spots import BEHIND, POOR, WeakSpot, shapes_run, weak_groups, weak_pages
from sixway.phrases import counted
from sixway.runs.results import Results
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.views.cells import blocks_behind, page_address, written
from sixway.views.document import Block, Grid, Text
from sixway.views.table import Cell, Column, Table


@dataclass(frozen=True)
class WeakSpots:
    groups: list[WeakSpot] = field(default_factory=list)
    pages: list[WeakSpot] = field(default_factory=list)
    shapes: list[WeakSpot] = field(default_factory=list)
    on_shapes: tuple[Results, int] | None = None
    """The shapes suite's run and the pick's slot in it. None until it has been run there."""

    @classmethod
    def of(cls, store: Store, verdict: Verdict) -> "WeakSpots":
        if (pick := verdict.pick) is None:
            return cls()
        where = verdict.results, pick.slot, verdict.priorities.metric
        who = pick.contender.contender
        if who is None or (shapes := shapes_run(store, [who])) is None:
            return cls(weak_groups(*where), weak_pages(*where))
        slot = [each.contender for each in shapes.contenders].index(who)
        if slot not in shapes.able:
            return cls(weak_groups(*where), weak_pages(*where))
        failing = weak_pages(shapes, slot, verdict.priorities.metric, None)
        return cls(weak_groups(*where), weak_pages(*where), failing, (shapes, slot))


def weak_spot_blocks(verdict: Verdict, found: WeakSpots) -> list[Block]:
    assert verdict.pick
    metric, own = verdict.priorities.metric, (verdict.results, verdict.pick.slot)
    rule = f"These are where it scores below {POOR:g}, or another is at least {BEHIND:g} ahead."
    blocks: list[Block] = [Text(rule, "caption")]
    if found.groups:
        blocks.append(_grid("Group of pages", found.groups, metric, *own))
    if found.pages:
        blocks.append(_grid("Its worst pages", found.pages, metric, *own))
    else:
        blocks.append(Text("It does not fail even on its worst pages in this run."))
    if found.on_shapes and found.shapes:
        blocks.append(_grid("Built-in test shape", found.shapes, metric, *found.on_shapes))
    elif found.on_shapes:
        blocks.append(Text("It fails on none of the built-in test shapes."))
    return blocks


def better_text(spot: WeakSpot) -> str | None:
    return spot.better and f"{spot.better[0]}, {written('score', spot.better[1], spot.estimated)}"


def _grid(title: str, spots: list[WeakSpot], metric: str, results: Results, slot: int) -> Grid:
    def link(spot: WeakSpot, figure: str) -> str:
        if spot.position is not None:
            return page_address(results.pages[spot.position], slot, figure)
        return blocks_behind(results, slot, figure, **{spot.field or "": spot.name})

    rows = []
    for spot in spots:
        size = f" · {counted(spot.pages, 'page')}" * (spot.position is None)
        figures = {metric: spot.score, "lost": spot.lost, "leaked": spot.leaked}
        rows.append(
            [
                Cell(spot.name, note=spot.detail + size, link=link(spot, metric)),
                *(
                    Cell(written(name, value, spot.estimated), link=link(spot, name))
                    for name, value in figures.items()
                ),
                Cell(better_text(spot) or "none by much"),
            ]
        )
    columns = [Column(METRICS[name].title, METRICS[name].help) for name in figures]
    return Grid(Table([Column(title), *columns, Column("Does better")], rows))
