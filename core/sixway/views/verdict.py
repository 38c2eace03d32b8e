"""The verdict in words, and its table of contenders, best first."""

import math
from dataclasses import replace

from sixway.analysis.verdict import (
    NEAR_THE_BEST,
    SELDOM_MEASURED,
    USES,
    Candidate,
    Priorities,
    Verdict,
)
from sixway.phrases import DASH, counted, fraction, listed, percent
from sixway.scoring.metrics import METRICS
from sixway.views import estimates
from sixway.views.cautions import not_measured, sample_sentence
from sixway.views.cells import (
    blocks_behind,
    contender_cell,
    lacking,
    metric_column,
    out_of,
    written,
    written_range,
)
from sixway.views.damage import share_cell, typical_damage
from sixway.views.document import Bar, Block, Cell, Column, Grid, Reveal, Table, Text, address
from sixway.views.headline import TOKENS, few_sites, tokens_a_page
from sixway.views.walls import wall_warnings

_ANSWERED = Column(
    "Answered", "The pages on which it returned any text, of those it was measured on."
)
_TIME = Column("Time", "The median time for one page.")
_SIZE = Column("Size", "The space that it takes when it is installed alone, without Node.")


def verdict_blocks(verdict: Verdict, reveal: Reveal) -> list[Block]:
    """Build the answer, how sure it is, and what an estimate rests on."""
    blocks: list[Block] = [Text(answer(verdict, reveal), "lead")]
    blocks.append(Text(" ".join(filter(None, [how_sure(verdict), why_the_pick(verdict)]))))
    blocks.append(Text(what_else(verdict)))
    blocks += [Text(text, "caution") for text in wall_warnings(verdict.standing)]
    if sample := sample_sentence(verdict.results.run, verdict.standing.estimated):
        blocks.append(Text(sample))
    blocks += [Text(text, "caution") for text in not_measured(verdict)]
    if verdict.standing.estimated and not verdict.standing.is_mostly_walls:
        blocks.append(Text(estimates.status(verdict, reveal), "caution"))
    return blocks


def answer(verdict: Verdict, reveal: Reveal) -> str:
    """Say which extractor to use and what it loses and leaks, or why there is no pick."""
    if (pick := verdict.pick) is None:
        return _why_no_pick(verdict, reveal)
    estimated, facts = verdict.standing.estimated, []
    if verdict.priorities.quickest and pick.ms is not None:
        facts.append(f"takes {_milliseconds(pick.ms)} a page")
    if not math.isnan(pick.lost):
        facts.append(f"loses {_share(pick.lost, estimated)} of the article text")
    if facts:
        facts[0] = f"it {facts[0]}"
    if not math.isnan(pick.leaked):
        facts.append(f"{_share(pick.leaked, estimated)} of what it returns is clutter")
    if len(facts) > 1:
        facts[-1] = f"and {facts[-1]}"
    told = f": {', '.join(facts)}" if facts else ""
    if len(verdict.candidates) == 1:
        return f"{pick.label} is the only extractor in this run{told}."
    return f"Use {pick.label}{told}."


def how_sure(verdict: Verdict) -> str:
    """Say which others may do as well as the pick, and on how many pages that rests."""
    if verdict.pick is None or len(verdict.candidates) == 1:
        return ""
    tied, others = verdict.tied, verdict.allowed[1:]
    shared = [verdict.figures.shared_pages(verdict.pick.slot, each.slot) for each in tied or others]
    most, names = max(shared, default=verdict.figures.pages), listed([each.label for each in tied])
    pages = f"{min(shared):,} to " if len(set(shared)) > 1 else ""
    pages += counted(most, "page")
    where = f"{pages} of {sites}" if (sites := few_sites(verdict.results)) else pages
    seldom = all(each.ruled_out in (None, SELDOM_MEASURED) for each in verdict.candidates)
    condition = "was measured on most pages" if seldom else "meets the priorities"
    if verdict.priorities.quickest:
        near = f"of those that reach {NEAR_THE_BEST:.0%} of the best Score"
        close = f" {names} {'is' if len(tied) == 1 else 'are'} too close to call." if tied else ""
        return f"It is the {'quickest' if others else 'only one'} {near} on {pages}.{close}"
    if not others:
        return f"No other extractor {condition}."
    field = f" that {condition}" * (len(verdict.allowed) < len(verdict.candidates))
    if not tied:
        return f"On {where}, it is ahead of every other{field} by more than chance could explain."
    if verdict.too_few or len(tied) == len(others) > 2:
        few = "is" if most == 1 else "are"
        return f"That is only a first impression: {pages} {few} not enough to rule out any other."
    rest = " The rest are clearly behind." if len(tied) < len(others) else ""
    which = "either" if len(tied) == 1 else "any of them"
    return f"It is tied with {names}: on {where}, {which} could have the best Score.{rest}"


def why_the_pick(verdict: Verdict) -> str:
    """Say why the pick goes ahead of those that are tied with it."""
    pick, damaged = verdict.pick, verdict.results.value("damaged")
    if pick is None or verdict.priorities.quickest or (verdict.too_few and not verdict.tie_breaks):
        return ""
    reasons = []
    for reason, other in verdict.tie_breaks:
        if reason == "damage":
            figures = f"{percent(damaged[pick.slot])} against {percent(damaged[other.slot])}"
            reasons.append(f"over {other.label} because it damages fewer blocks ({figures})")
        elif reason == "time":
            figures = f"{_milliseconds(pick.ms)} a page against {_milliseconds(other.ms)}"
            reasons.append(f"over {other.label} because it is quicker ({figures})")
        else:
            reasons.append(f"over {other.label} because it needs fewer tokens")
    if reasons:
        return f"It is the pick {', and '.join(reasons)}."
    return "It is the pick because it scores highest here." if verdict.tied else ""


def what_else(verdict: Verdict) -> str:
    """Say what the pick damages, and give its tokens and fields where they are priorities."""
    if (pick := verdict.pick) is None:
        return ""
    results, wanted = verdict.results, verdict.priorities
    said = [typical_damage(results, pick.slot)]
    if wanted.for_a_model:
        tokens, leaked = tokens_a_page(results, pick.slot)
        said.append(
            f"A page costs {tokens:,.0f} tokens, about {leaked or 0:,.0f} of them on clutter."
        )
    for field in wanted.fields:
        right, known = (results.totals[name][pick.slot] for name in METRICS[field].inputs)
        if known:
            said.append(f"Its {field} is right on {right:,.0f} of {counted(known, 'page')}.")
        else:
            said.append(f"No page's {field} is known, so that priority was not applied.")
    return " ".join(filter(None, said))


def priorities_sentence(priorities: Priorities) -> str:
    """Say what the ranking counts as better, and which limits it applies."""
    plain = Priorities(priorities.lean, quickest=priorities.quickest)
    use = next((use for use in USES.values() if use.priorities == plain), USES["latency"])
    limits = [f"at most {priorities.max_ms:g} ms a page"] if priorities.max_ms else []
    limits += [f"at most {priorities.max_mb:g} MiB installed"] if priorities.max_mb else []
    if priorities.python_only:
        limits.append("Python only")
    if priorities.fields:
        limits.append(f"{listed(list(priorities.fields))} right about as often as by the best")
    purpose = "In this ranking" if plain == Priorities() else f"For {use.title.lower()}"
    said = f"{purpose}, {use.meaning}."
    return f"{said} The limits are: {listed(limits)}." if limits else said


def ranking(verdict: Verdict, reveal: Reveal, with_cost: bool = True) -> Grid:
    """Build the table of contenders, best first, with the figures that the priorities need."""
    results, metric = verdict.results, verdict.priorities.metric
    shown = list(filter(results.has, (metric, verdict.priorities.lost_metric, "leaked", "damaged")))
    fields = list(filter(results.has, verdict.priorities.fields))
    known = verdict.candidates if with_cost else []
    timed = verdict.timed_in_run or any(each.ms is not None for each in known)
    timed |= verdict.priorities.quickest
    sized = any(each.cost.size_mb is not None for each in known)
    columns = [Column("Extractor"), _ANSWERED, *(metric_column(name) for name in shown)]
    columns += map(metric_column, fields)
    optional = ((TOKENS, verdict.priorities.for_a_model), (_TIME, timed), (_SIZE, sized))
    columns += [column for column, is_shown in optional if is_shown]
    costs = address("cost", suite=results.run.suite_id)
    rows = []
    for each in verdict.candidates:
        answered = fraction(*(results.totals[name][each.slot] for name in ("answered", "pages")))
        name = contender_cell(each.contender, _mark(verdict, each))
        if each.ruled_out:
            name = replace(name, mark=f"ruled out: {each.ruled_out}")
        link = blocks_behind(results, each.slot, "answered")
        row = [name, Cell(answered, note=lacking(results.totals, each.slot), link=link)]
        row += [_figure(verdict, each, figure) for figure in shown]
        row += [replace(share_cell(results, each.slot, field), note="") for field in fields]
        if verdict.priorities.for_a_model:
            row.append(Cell(f"{tokens_a_page(results, each.slot)[0]:,.0f}"))
        if timed:
            row.append(Cell(_milliseconds(each.ms), link=costs))
        size = DASH if each.cost.size_mb is None else f"{each.cost.size_mb:,.1f} MiB"
        if sized:
            row.append(Cell(size, link=costs))
        rows.append(row)
    for absent in (each for each in results.contenders if each.problem):
        why = f"It did not run. {absent.problem if reveal.team else ''}".strip()
        rows.append([contender_cell(absent), Cell(why, tone="warn", strength=0.5)])
    return Grid(reveal.table(Table(columns, rows)), "figures ranked")


def brief_ranking(verdict: Verdict) -> Grid:
    """Build a table of only Score, Lost and Leaked, for a narrow column."""
    shown = (verdict.priorities.metric, verdict.priorities.lost_metric, "leaked")
    rows = [
        [
            Cell(each.label, colour=each.contender.colour),
            *(replace(_figure(verdict, each, name), note="", link="") for name in shown),
        ]
        for each in verdict.candidates
    ]
    return Grid(Table([Column("Extractor"), *map(metric_column, shown)], rows), "brief")


def _mark(verdict: Verdict, candidate: Candidate) -> str:
    """Return "pick", "tied" or nothing, to stand beside a contender's name."""
    if candidate is verdict.pick and len(verdict.candidates) > 1:
        return "pick"
    return "tied" if not verdict.too_few and candidate in verdict.tied else ""


def _figure(verdict: Verdict, candidate: Candidate, metric: str) -> Cell:
    is_score, slot = metric == verdict.priorities.metric, candidate.slot
    value = candidate.score if is_score else float(verdict.results.value(metric)[slot])
    if math.isnan(value):
        return Cell(DASH)
    interval = candidate.interval if is_score else None
    measured = metric == "damaged"
    return Cell(
        written(metric, value, verdict.standing.estimated and not measured),
        note=out_of(metric, verdict.results.totals, slot) if measured else written_range(interval),
        bar=Bar(float(value), candidate.contender.colour, *(interval or ())),
        link=blocks_behind(verdict.results, candidate.slot, metric),
    )


def _share(share: float, estimated: bool) -> str:
    """Write a share as it stands in a sentence: "none", "4.2%", "about 4.2%" or "under 0.1%"."""
    if share == 0:
        return "none"
    return f"about {percent(share)}".replace("about <", "under ") if estimated else percent(share)


def _milliseconds(ms: float | None) -> str:
    return DASH if ms is None else f"{ms:,.{0 if ms >= 10 else 1 if ms >= 1 else 2}f} ms"


def _why_no_pick(verdict: Verdict, reveal: Reveal) -> str:
    if verdict.standing.is_mostly_walls:
        share = "most" if verdict.results.totals["pages"].any() else "all"
        if len(verdict.results.pages) == 1:
            return "There is no pick, because this page is no article."
        return f"There is no pick, because {share} of these pages are no article."
    if all(each.ruled_out == SELDOM_MEASURED for each in verdict.candidates):
        return "There is no pick: no extractor in this run was measured on most of the pages."
    if not verdict.results.has("score"):
        return f"There is no pick. {estimates.why_none(verdict.results, reveal)}".strip()
    if not verdict.allowed:
        return "There is no pick: no extractor in this run meets all of the priorities."
    return "There is no pick: no extractor that meets the priorities found any of the article."
