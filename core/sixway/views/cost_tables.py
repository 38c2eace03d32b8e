"""How long each extractor takes for a page and to start, and how much memory it needs.

The size of each install, and its packages and licences.

How the parts of Cost write their numbers and names.

Where a timing's figures can mislead.
"""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType

from sixway.analysis.cost.footprints import MIB
from sixway.analysis.cost.plan import label_of
from sixway.analysis.cost.speed import Span, Speed, Timing
from sixway.extractors import Contender
from sixway.phrases import DASH, counted, fraction, listed
from sixway.runtimes.machine import machine_line
from sixway.store.costs import BESIDE_OTHERS, DOCUMENTED, WITH_EXTRAS, Footprint, Installed
from sixway.views.document import Aside, Block, Cell, Chart, Column, Grid, Reveal, Table, Text

_LARGEST = 3
_COLUMNS = [
    Column("Extractor"),
    Column("Size", "What the install adds to an empty environment, less bytecode and extras."),
    Column("Packages", "The library and all that it brings with it."),
    Column("Not in the size", "Further space that it may need."),
    Column("Largest packages (MiB)"),
    Column("Licence", "The library's own, as its metadata states it."),
]

_Sized = list[tuple[str, Installed]]

_INSTALLS = {
    BESIDE_OTHERS: "could not be installed alone, so Sixway's own copy was timed",
    WITH_EXTRAS: "had to be timed with language extras, which these pages need",
}


def speed_blocks(timing: Timing, reveal: Reveal, pages: str, names: Sequence[str]) -> list[Block]:
    """`pages` says which were timed. `names` has their names, or is empty to give none."""
    blocks: list[Block] = [Text("Speed", "heading")]
    blocks += [Text(_order(timing))] if len(timing.ranked) > 1 else []
    blocks += [Grid(_steady_table(timing), "figures")] if timing.speeds else []
    if cautions := speed_cautions(timing, reveal):
        blocks.append(Text(" ".join(cautions), "caution"))
    if timing.speeds:
        splits = " ".join(filter(None, map(_split, timing.speeds)))
        said = [
            _speed_method(timing, pages),
            _slowest_pages(timing, names) if names else "",
            splits,
        ]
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


def _speed_method(timing: Timing, pages: str) -> str:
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


def footprint_blocks(footprints: Sequence[Footprint], reveal: Reveal) -> list[Block]:
    if not footprints:
        return []
    footprints = sorted(footprints, key=lambda f: f.contents.size if f.contents else float("inf"))
    sized = [(label_of(f.contender), f.contents) for f in footprints if f.contents]
    blocks: list[Block] = [Text("Footprint", "heading")]
    blocks += [Text(_extremes(sized))] if len(sized) > 1 else []
    blocks.append(Grid(Table(_COLUMNS, list(map(_row, footprints)))))
    if failed := [footprint for footprint in footprints if footprint.problem]:
        blocks.append(Text(_failures(failed, reveal), "caution"))
    if sized:
        blocks.append(
            Text(_footprint_method([f for f in footprints if f.contents], sized), "caption")
        )
        blocks.append(Aside("Every package and its licence", [Grid(_packages(sized))]))
    return blocks


def _extremes(sized: _Sized) -> str:
    count, least, greatest = len(sized), sized[0][1].size, sized[-1][1].size
    field = f"Of the {count} that were installed, and not counting Python or Node,"
    if least == greatest:
        return f"{field} each takes {mebibytes(least)}."
    smallest, largest = (
        f"{listed([label for label, found in sized if found.size == size])} ({mebibytes(size)})"
        for size in (least, greatest)
    )
    small, large = most("small", count), most("larg", count)
    return f"{field} the {small} is {smallest}, and the {large} {largest}."


def _failures(failed: Sequence[Footprint], reveal: Reveal) -> str:
    said = f"{listed([label_of(f.contender) for f in failed])} could not be installed."
    if kept := sorted({day(f.measured) for f in failed if f.contents}):
        said += f" The sizes stored on {listed(kept)} are kept."
    return f"{said} {failed[0].problem}" if reveal.team else said


def _footprint_method(installed: Sequence[Footprint], sized: _Sized) -> str:
    systems = {f"{f.machine['system'].split()[0]} {f.machine['architecture']}" for f in installed}
    days = {day(footprint.measured) for footprint in installed}
    runtimes = "".join(
        f" {label} counts its DOM, and also needs {found.runtime}."
        for label, found in sized
        if found.runtime
    )
    return (
        f"Each was installed alone in an empty environment, on {listed(sorted(systems))}, on "
        f"{listed(sorted(days))}. Sizes count neither bytecode nor language extras.{runtimes}"
    )


def _row(footprint: Footprint) -> list[Cell]:
    who = contender_cell(label_of(footprint.contender), footprint.contender)
    if (found := footprint.contents) is None:
        return [who, Cell("Could not be installed.")]
    apart = {
        found.runtime: found.runtime_size,
        "bytecode": found.bytecode_size,
        "language extras": found.extras_size,
    }
    on_disk = f"{found.allocated_size / MIB:.1f}\xa0on\xa0disk" if found.allocated_size else ""
    return [
        who,
        Cell(mebibytes(found.size), note=on_disk),
        Cell(str(len(found.packages))),
        Cell(", ".join(f"{name}: {mebibytes(n)}" for name, n in apart.items() if n) or DASH),
        Cell(", ".join(f"{p.name} {p.size / MIB:.1f}" for p in found.packages[:_LARGEST])),
        Cell(found.licence),
    ]


def _packages(sized: _Sized) -> Table:
    columns = [Column(title) for title in ("Extractor", "Package", "Version", "MiB", "Licence")]
    rows = [
        list(map(Cell, (label, p.name, p.version, f"{p.size / MIB:.2f}", p.licence)))
        for label, found in sized
        for p in found.packages
    ]
    return Table(columns, rows)


def number(value: float) -> str:
    """Three digits at most after any leading zeros, and never an exponent."""
    places = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{min(max(places, 0), 3)}f}"


def kilobytes(size: float) -> str:
    return f"{size / 1000:,.{0 if size >= 10_000 else 1}f} kB"


def mebibytes(size: float) -> str:
    return f"{size / MIB:,.1f} MiB"


def day(when: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(when))


def most(stem: str, among: int) -> str:
    """From "fast" to "faster" of two, and "fastest" of more."""
    return stem + ("er" if among == 2 else "est")


def pages_timed(timing: Timing, named: bool, is_own: bool) -> str:
    if named:
        return timing.measured_on
    if timing.suite.built_in:
        return timing.pages_of("a suite that is built into Sixway")
    return timing.pages_of("the same suite" if is_own else "another suite")


def charts() -> ModuleType:
    """Imported only to draw, so that a terminal does without Plotly."""
    from sixway.views import charts

    return charts


def contender_cell(label: str, contender: Contender) -> Cell:
    version = "" if contender.version in label else contender.version
    return Cell(label, note=version, colour=contender.extractor.colour)


def speed_cautions(timing: Timing, reveal: Reveal) -> list[str]:
    found = []
    if timing.suite.built_in and timing.speeds:
        found.append(
            "The built-in pages are tiny, and real ones are often a hundred times their size. "
            "These times understate what real pages cost, and the order may differ too."
            + " Time your own pages before you plan with them."
            * reveal.team
        )
    if pages := timing.occasion.machine.get("not_measured"):
        found.append(
            f"Not measured, and in nobody's time: {counted(pages, 'page')} for whose language "
            "Sixway could not install an add-on."
        )
    found += [_noise(timing, reveal)]
    if failing := [speed for speed in timing.speeds if speed.failed_pages]:
        failures = [f"{s.label} failed on {counted(s.failed_pages, 'page')}" for s in failing]
        found.append(
            f"{listed(failures)}. A failure counts as no faster than that extractor's slowest "
            "page, and a hang as the whole time limit."
        )
    for installed, remark in _INSTALLS.items():
        if labels := [s.label for s in timing.speeds if s.subject.installed == installed]:
            found.append(f"{listed(labels)} {remark}. That can slow an import.")
    found += [
        f"{label_of(subject.contender, subject.route)} could not be timed."
        + f" {subject.problem}" * reveal.team
        for subject in timing.untimed
    ]
    if len(timing.ids) > 1:
        found.append("These rows come from separate timings of the same pages on the same machine.")
    return list(filter(None, found))


def _noise(timing: Timing, reveal: Reveal) -> str:
    doubted, said = defaultdict(list), []
    for speed in timing.speeds:
        if speed.doubt and speed.has_figures:
            doubted[speed.doubt].append(speed.label)
    for why, names in doubted.items():
        whose = "These times" if len(names) == len(timing.speeds) else f"Times for {listed(names)}"
        said.append(f"{whose} are only a rough guide, as {why}.")
    if noisy := [speed.label for speed in timing.ranked if timing.too_noisy(speed)]:
        said.append(f"Too noisy to rank against their neighbours: {listed(noisy)}.")
        said += ["Measure again with more repeats, on a quiet machine."] * reveal.team
    return " ".join(said)
