"""How long each extractor takes for a page and to start, and how much memory it needs."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

from sixway.analysis.cost.speed import Span, Speed
from sixway.analysis.cost.timings import Timing
from sixway.phrases import counted, fraction, listed
from sixway.runtimes.machine import machine_line
from sixway.store.cost_records import DOCUMENTED
from sixway.views.cost_cautions import speed_cautions
from sixway.views.cost_words import charts, contender_cell, day, kilobytes, most, number
from sixway.views.document import Block, Chart, Grid, Text
from sixway.views.reveal import Reveal
from sixway.views.table import Cell, Column, Table


def speed_blocks(timing: Timing, reveal: Reveal, pages: str, names: Sequence[str]) -> list[Block]:
    """`pages` says which were timed. `names` has their names, or is empty to give none."""
    blocks: list[Block] = [Text("Speed", "heading")]
    blocks += [Text(_order(timing))] if len(timing.ranked) > 1 else []
    blocks += [Grid(_steady_table(timing), "figures")] if timing.speeds else []
    if cautions := speed_cautions(timing, reveal):
        blocks.append(Text(" ".join(cautions), "caution"))
    if timing.speeds:
        splits = " ".join(filter(None, map(_split, timing.speeds)))
        said = [_method(timing, pages), _slowest_pages(timing, names) if names else "", splits]
        blocks += [Text(text, "caption") for text in said if text]
    if documented := _documented(timing):
        blocks.append(Chart.later(lambda: charts().size_chart(documented, names)))
    return blocks


def startup_blocks(timing: Timing) -> list[Block]:
    if not (documented := _documented(timing)):
        return []
    columns = [
        Column("Extractor"),
        Column("Interpreter start", "From launching Python or Node to the first line of a script."),
        Column("Cold import", "Importing the library into a fresh process."),
        Column("First call", "On one small page, with whatever the library loads late."),
        Column("Peak memory", "The most that the whole process held, interpreter included."),
    ]
    rows = [
        [
            _who(speed),
            *(_span_cell(speed, span, "ms") for span in speed.startup.values()),
            _span_cell(speed, speed.peak_mb, "MiB"),
        ]
        for speed in sorted(timing.speeds, key=lambda s: (s not in documented, s.startup_ms))
    ]
    runtimes = listed(sorted({speed.subject.runtime for speed in timing.speeds}))
    return [
        Text("Start-up and memory", "heading"),
        Text(
            "What a new process pays before its first text, as a command or a serverless function "
            f"does. Each figure is the median of the repeats, with their range, on {runtimes}."
        ),
        Grid(Table(columns, rows), "figures"),
        Chart.later(lambda: charts().cold_start_chart(documented)),
    ]


def _documented(timing: Timing) -> list[Speed]:
    return [speed for speed in timing.speeds if speed.subject.route == DOCUMENTED]


def _order(timing: Timing) -> str:
    count, (first, second, *others) = len(timing.ranked), timing.ranked
    fastest = most("fast", count)
    which = "were timed" if count == len(_documented(timing)) else "have a time"
    if ties := timing.ties(first):
        names = listed([speed.label for speed in (first, *ties)])
        return f"Of the {count} that {which}, {names} are too close to tell which is the {fastest}."
    said = (
        f"Of the {count} that {which}, {first.label} is the {fastest}, at "
        f"{number(first.median_ms)} ms for the median page. {second.label} takes "
        f"{_times(second, first)} as long"
    )
    said += f", and {others[-1].label} {_times(others[-1], first)}." if others else "."
    if unanswered := first.empty_pages + first.failed_pages:
        said += (
            f" But {first.label} gave no text for {fraction(unanswered, len(first.sizes))} pages."
        )
    return said


def _times(slower: Speed, faster: Speed) -> str:
    ratio = slower.median_ms / faster.median_ms
    return f"{ratio:,.{0 if ratio >= 10 else 1 if ratio >= 1.5 else 2}f} times"


def _method(timing: Timing, pages: str) -> str:
    *fewer, greatest = sorted({len(speed.subject.repeats) for speed in timing.speeds})
    repeats, occasion = (
        " or ".join([*map(str, fewer), counted(greatest, "repeat")]),
        timing.occasion,
    )
    return (
        f"Timed on {pages} (median size {kilobytes(statistics.median(occasion.page_sizes))}) on "
        f"{day(occasion.measured)}: {repeats}, each in a fresh process, one at a time. "
        f"{machine_line(occasion.machine)}."
    )


def _slowest_pages(timing: Timing, names: Sequence[str]) -> str:
    whose: dict[int, list[str]] = {}
    for speed in timing.ranked:
        whose.setdefault(speed.slowest_page, []).append(speed.label)
    each = [f"{names[place]} for {listed(labels)}" for place, labels in whose.items()]
    return f"The slowest of those pages: {'; '.join(each)}." if each else ""


def _split(speed: Speed) -> str:
    if not (speed.has_figures and speed.split_ms):
        return ""
    dom, parse = map(number, speed.split_ms)
    who = speed.subject.contender
    if not who.extractor.two_routes(who.params):
        return f"{speed.label} takes {dom} ms to build its DOM, then {parse} ms to read it."
    if speed.subject.route == DOCUMENTED:
        return (
            f"{speed.label} is timed as its documentation writes it: {dom} ms for new JSDOM(html), "
            f"then {parse} ms for parse(). Each is a median of its own."
        )
    return (
        f"Building the DOM through DOMParser instead, as Sixway's runs do, takes {dom} ms, then "
        f"{parse} ms for parse(). That row is not ranked."
    )


def _steady_table(timing: Timing) -> Table:
    """Fastest first, with calls other than the documented ones at the end."""
    columns = [
        Column("Extractor"),
        Column(
            "Median page",
            "After warm-up, with the range of the repeats. “Tie” and “noisy” mark times that are "
            "too close to another to rank; a steadier timing might settle a noisy one.",
        ),
        Column("95th percentile", "One in twenty of the timed pages takes longer than this."),
        Column("Slowest page", "The slowest of the timed pages, by its median over the repeats."),
        Column(
            f"CPU hours for a million {'tiny ' * timing.suite.built_in}pages",
            "From the mean CPU time on pages like these, with its 95% range.",
        ),
        Column("Answered", "Pages on which it returned text. Failing never lowers a time."),
    ]
    ordered = sorted(
        timing.speeds,
        key=lambda s: (s.subject.route != DOCUMENTED, s.median_ms if s.has_figures else math.inf),
    )
    rows = [[_who(speed), *_steady_cells(timing, speed)] for speed in ordered]
    return Table(columns, rows)


def _steady_cells(timing: Timing, speed: Speed) -> list[Cell]:
    failed, pages, slowest = speed.failed_pages, len(speed.sizes), speed.slowest_page
    if not speed.has_figures:
        return [Cell(f"No figures: it failed on {fraction(failed, pages)} pages.")]
    rank = "noisy" if timing.too_noisy(speed) else "tie" * bool(timing.ties(speed))
    repeats = _range(speed.range_ms) * (len(speed.subject.repeats) > 1)
    which = kilobytes(speed.sizes[slowest]) + ", failed" * speed.failed_on(slowest)
    return [
        Cell(f"{number(speed.median_ms)} ms", rank, repeats),
        Cell(f"{number(speed.p95_ms)} ms"),
        Cell(f"{number(speed.page_ms[slowest])} ms", note=which),
        Cell(number(speed.cpu_hours_per_million), note=_range(speed.cpu_hours_interval)),
        Cell(
            fraction(pages - failed - speed.empty_pages, pages),
            note=f"{failed:,} failed" * (failed > 0),
        ),
    ]


def _who(speed: Speed) -> Cell:
    """The row of another route goes with its documented one, which has the version."""
    cell = contender_cell(speed.label, speed.subject.contender)
    return cell if speed.subject.route == DOCUMENTED else replace(cell, note="")


def _span_cell(speed: Speed, span: Span, unit: str) -> Cell:
    repeats = _range((span.low, span.high)) * (len(speed.subject.repeats) > 1)
    return Cell(f"{number(span.median)} {unit}", note=repeats)


def _range(ends: tuple[float, float] | None) -> str:
    return "–".join(map(number, ends or ()))
