"""Where the pick fails: on which pages, shapes and sites, and whether a second library helps."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sixway.analysis.mistakes import BEHIND, POOR, WeakSpot, shapes_run, weak_groups, weak_pages
from sixway.analysis.sites import NEXT_TO_NOTHING, BySite, Routing, by_site, routes
from sixway.analysis.verdict import Verdict
from sixway.phrases import counted, figure, some_of
from sixway.runs.results import Results
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.views.call import route_call
from sixway.views.cells import blocks_behind, page_address, written
from sixway.views.document import Aside, Block, Cell, Column, Grid, Reveal, Table, Text

_NAMED_SITES = 8


@dataclass(frozen=True)
class WeakSpots:
    """The groups, pages and built-in shapes on which the pick does poorly."""

    groups: list[WeakSpot] = field(default_factory=list)
    pages: list[WeakSpot] = field(default_factory=list)
    shapes: list[WeakSpot] = field(default_factory=list)
    on_shapes: tuple[Results, int] | None = None
    """The shapes suite's run and the pick's slot in it. None until it has been run there."""

    @classmethod
    def of(cls, store: Store, verdict: Verdict) -> "WeakSpots":
        """Find the weak spots of the verdict's pick."""
        if (pick := verdict.pick) is None:
            return cls()
        rivals = [each.slot for each in verdict.allowed]
        where = verdict.results, pick.slot, verdict.priorities.metric, rivals
        who = pick.contender.contender
        if who is None or (shapes := shapes_run(store, [who])) is None:
            return cls(weak_groups(*where), weak_pages(*where))
        slot = [each.contender for each in shapes.contenders].index(who)
        if slot not in shapes.able:
            return cls(weak_groups(*where), weak_pages(*where))
        failing = weak_pages(shapes, slot, verdict.priorities.metric, shapes.able, None)
        return cls(weak_groups(*where), weak_pages(*where), failing, (shapes, slot))


def weak_spot_blocks(verdict: Verdict, found: WeakSpots) -> list[Block]:
    """Build the tables of the pick's weak spots."""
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
    """Name the contender that does clearly better on a weak spot, with its score."""
    return spot.better and f"{spot.better[0]}, {written('score', spot.better[1], spot.estimated)}"


def _grid(title: str, spots: list[WeakSpot], metric: str, results: Results, slot: int) -> Grid:
    def link(spot: WeakSpot, figure: str) -> str:
        if spot.position is not None:
            return page_address(results.pages[spot.position], slot, figure)
        return blocks_behind(results, slot, figure, **{spot.field or "": spot.name})

    def name(spot: WeakSpot) -> str:
        if spot.position is None or results.run.built_in:
            return spot.name
        return results.pages[spot.position].shown_name

    rows = []
    for spot in spots:
        size = f" · {counted(spot.pages, 'page')}" if spot.position is None else ""
        figures = {metric: spot.score, "lost": spot.lost, "leaked": spot.leaked}
        rows.append(
            [
                Cell(name(spot), note=spot.detail + size, link=link(spot, metric)),
                *(
                    Cell(written(figure, value, spot.estimated), link=link(spot, figure))
                    for figure, value in figures.items()
                ),
                Cell(better_text(spot) or "none by much"),
            ]
        )
    columns = [Column(METRICS[name].title, METRICS[name].help) for name in figures]
    return Grid(Table([Column(title), *columns, Column("Does better")], rows))


def site_blocks(verdict: Verdict, reveal: Reveal) -> list[Block]:
    """Build what there is to say about each site, and about combining two extractors."""
    blocks: list[Block] = []
    if found := by_site(verdict):
        blocks.append(Text(_sites_sentence(verdict, found, reveal)))
        if found.exceptions and reveal.names:
            blocks.append(Grid(reveal.table(_exceptions_table(verdict, found))))
    if (tried := routes(verdict)) and (best := tried[0]).holds:
        blocks.append(Text(_advice(verdict, best, reveal)))
        if reveal.team:
            blocks.append(Aside("The call to paste for that", [route_call(verdict.results, best)]))
    elif tried and reveal.team:
        ways = " and ".join("a choice by site" if r.by_site else "a fallback" for r in tried)
        said = f"A second extractor would not clearly help. Sixway tried {ways}."
        blocks.append(Text(said, "caption"))
    if blocks:
        blocks.insert(0, Text("Site by site" if found else "With a fallback", "heading"))
    return blocks


def better_way(verdict: Verdict) -> str:
    """Say in short what more than one extractor would gain, or return "" if nothing is gained."""
    tried = routes(verdict)
    if not (tried and tried[0].holds):
        return ""
    names, route = [each.label for each in verdict.results.contenders], tried[0]
    rule = "On these sites, choosing an extractor for each"
    if route.fallback is not None:
        rule = f"{names[route.first]}, with {names[route.fallback]} where it finds nothing,"
    gain = f"from {figure(route.gain.before)} to {figure(route.gain.after)}"
    return f"{rule} would raise the Score {gain}. `sixway recommend` gives the call for that."


def sites_json(verdict: Verdict) -> dict[str, Any]:
    """Return the same as `site_blocks`, for JSON."""
    found = by_site(verdict)
    tried = [
        {"first": r.first, "fallback": r.fallback, "by_site": r.by_site, "recommended": r.holds}
        | {"score": r.gain.after, "gain": r.gain.change, "interval": r.gain.interval}
        | {"code": route_call(verdict.results, r).text if r.holds else None}
        for r in routes(verdict)
    ]
    good = found and {"good": found.sites - len(found.exceptions), **asdict(found)}
    return {"by_site": good, "routes": tried}


def _sites_sentence(verdict: Verdict, found: BySite, reveal: Reveal) -> str:
    assert verdict.pick
    good = found.sites - len(found.exceptions)
    beaten = sum(site.better is not None for site in found.exceptions)
    where = f"{good:,} of" if found.exceptions else "all"
    said = (
        f"{verdict.pick.label} is good on {where} {found.sites:,} sites: it scores {POOR} or more "
        f"there, and no other is {BEHIND} ahead."
    )
    if beaten:
        said += f" Another is clearly better on {counted(beaten, 'site')}."
    if beaten and 2 * found.single_pages > found.sites:
        said += " Most sites have one page here, which is too little to choose by."
    if reveal.names and len(found.exceptions) > _NAMED_SITES:
        said += f" The table has the {_NAMED_SITES} exceptions that matter most."
    return said


def _exceptions_table(verdict: Verdict, found: BySite) -> Table:
    assert verdict.pick
    results, metric, pick = verdict.results, verdict.priorities.metric, verdict.pick
    rows = []
    for each in found.exceptions[:_NAMED_SITES]:
        link = blocks_behind(results, pick.slot, metric, site=each.site)
        own = Cell(written(metric, each.score, verdict.standing.estimated), link=link)
        row = [Cell(each.site), Cell(f"{each.pages:,}"), own, Cell("None is clearly better.")]
        if each.better is not None and each.better_score is not None:
            who = results.contenders[each.better]
            theirs = written(metric, each.better_score, verdict.standing.estimated)
            row[3:] = [Cell(who.label, colour=who.colour), Cell(theirs)]
        rows.append(row)
    titles = ("Site", "Pages", f"{pick.label}'s Score", "Better there", "Its Score")
    return Table(list(map(Column, titles)), rows)


def _advice(verdict: Verdict, route: Routing, reveal: Reveal) -> str:
    """Say whether a second extractor would help, as a fallback or by site."""
    names = [each.label for each in verdict.results.contenders]
    if route.fallback is not None:
        rule = (
            f"{names[route.first]}, and {names[route.fallback]} where that returns fewer than "
            f"{NEXT_TO_NOTHING} letters"
        )
    else:
        own = [f"{names[slot]} on {site}" for site, slot in route.by_site.items()]
        where = some_of(own) if reveal.names else f"another on {counted(len(own), 'site')}"
        rule = f"{where}, and {names[route.first]} elsewhere"
    score = "estimated Score" if verdict.standing.estimated else "Score"
    return (
        f"You would do better with {rule}. On pages that were not used to choose this, the {score} "
        f"goes from {figure(route.gain.before)} to {figure(route.gain.after)}, which is more than "
        "chance could explain."
    )
