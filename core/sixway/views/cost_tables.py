"""The parts of the document of costs that need no run: speed, start-up and memory, and footprint.

Each part has its tables, its sentences and its cautions. The end of the file has the ways in which
they write numbers and names.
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
from sixway.analysis.cost.speed import (
    BUSY,
    ENOUGH_REPEATS,
    FEW_REPEATS,
    STEADY_SPREAD,
    UNSTEADY,
    Span,
    Speed,
    Timing,
)
from sixway.extractors import Contender
from sixway.phrases import DASH, counted, fraction, listed
from sixway.runtimes.machine import machine_line
from sixway.store.costs import BESIDE_OTHERS, DOCUMENTED, WITH_EXTRAS, Footprint, Installed
from sixway.views.document import Aside, Block, Cell, Chart, Column, Grid, Reveal, Table, Text

DOUBTS = {
    BUSY: "the machine was busy",
    FEW_REPEATS: f"there were fewer than {ENOUGH_REPEATS} repeats",
    UNSTEADY: f"repeats differed by {STEADY_SPREAD:.0%} or more",
}
"""The words for each reason why times are only a rough guide."""

_LARGEST_PACKAGES = 3
_FOOTPRINT_COLUMNS = [
    Column("Extractor"),
    Column("Size", "What the install adds to an empty environment, less bytecode and extras."),
    Column("Packages", "The library and all that it brings with it."),
    Column("Not in the size", "Further space that it may need."),
    Column("Largest packages (MiB)"),
    Column("Licence", "The library's own, as its metadata states it."),
]

_INSTALLS = {
    BESIDE_OTHERS: "could not be installed alone, so Sixway's own copy was timed",
    WITH_EXTRAS: "had to be timed with language extras, which these pages need",
}

_Sized = list[tuple[str, Installed]]
"""The installs that succeeded, each with its label, smallest first."""


def speed_blocks(timing: Timing, reveal: Reveal, pages: str, names: Sequence[str]) -> list[Block]:
    """Build the part on speed after warm-up.

    `pages` says which were timed. `names` has their names, or is empty to give none.
    """
    blocks: list[Block] = [Text("Speed", "heading")]
    if len(timing.ranked) > 1:
        blocks.append(Text(_order(timing)))
    if timing.speeds:
        blocks.append(Grid(_steady_table(timing), "figures"))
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
    """Build the part on what a new process pays before its first text, and on memory."""
    documented = _documented(timing)
    if not documented:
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


def footprint_blocks(footprints: Sequence[Footprint], reveal: Reveal) -> list[Block]:
    """Build the part on each install's size, packages and licences."""
    if not footprints:
        return []
    footprints = sorted(footprints, key=lambda f: f.contents.size if f.contents else float("inf"))
    sized = [(label_of(f.contender), f.contents) for f in footprints if f.contents]
    blocks: list[Block] = [Text("Footprint", "heading")]
    if len(sized) > 1:
        blocks.append(Text(_extremes(sized)))
    blocks.append(Grid(Table(_FOOTPRINT_COLUMNS, list(map(_footprint_row, footprints)))))
    if failed := [footprint for footprint in footprints if footprint.problem]:
        blocks.append(Text(_failures(failed, reveal), "caution"))
    if sized:
        installed = [footprint for footprint in footprints if footprint.contents]
        blocks.append(Text(_footprint_method(installed, sized), "caption"))
        blocks.append(Aside("Every package and its licence", [Grid(_packages_table(sized))]))
    return blocks


def speed_cautions(timing: Timing, reveal: Reveal) -> list[str]:
    """Return a sentence or two for each way in which the timing's figures can mislead."""
    found = []
    if timing.suite.built_in and timing.speeds:
        tiny = (
            "The built-in pages are tiny, and real ones are often a hundred times their size. "
            "These times understate what real pages cost, and the order may differ too."
        )
        if reveal.team:
            tiny += " Time your own pages before you plan with them."
        found.append(tiny)
    if pages := timing.occasion.machine.get("not_measured"):
        found.append(
            f"Not measured, and in nobody's time: {counted(pages, 'page')} for whose language "
            "Sixway could not install an add-on."
        )
    if noise := _noise(timing, reveal):
        found.append(noise)
    if failing := [speed for speed in timing.speeds if speed.failed_pages]:
        failures = [f"{s.label} failed on {counted(s.failed_pages, 'page')}" for s in failing]
        found.append(
            f"{listed(failures)}. A failure counts as no faster than that extractor's slowest "
            "page, and a hang as the whole time limit."
        )
    for installed, remark in _INSTALLS.items():
        if labels := [s.label for s in timing.speeds if s.subject.installed == installed]:
            found.append(f"{listed(labels)} {remark}. That can slow an import.")
    for subject in timing.untimed:
        untimed = f"{label_of(subject.contender, subject.route)} could not be timed."
        found.append(f"{untimed} {subject.problem}" if reveal.team else untimed)
    if len(timing.ids) > 1:
        found.append("These rows come from separate timings of the same pages on the same machine.")
    return found


def pages_timed(timing: Timing, named: bool = True, is_own: bool = False) -> str:
    """Say which pages were timed, as in "50 of the 181 pages of zyte".

    Unless the suite is to be `named`, say only whether it `is_own`: the one of the document.
    """
    if timing.suite.built_in:
        suite = (
            f"the built-in {timing.suite.name} suite"
            if named
            else "a suite that is built into Sixway"
        )
    elif named:
        suite = timing.suite.name
    else:
        suite = "the same suite" if is_own else "another suite"
    count, whole = len(timing.page_ids), timing.occasion.suite_pages
    pages = f"{count:,} of the {whole:,} pages" if count < whole else counted(count, "page")
    return f"{pages} of {suite}"


def _documented(timing: Timing) -> list[Speed]:
    """Return the speeds that were timed by a library's documented call."""
    return [speed for speed in timing.speeds if speed.subject.route == DOCUMENTED]


def _order(timing: Timing) -> str:
    """Say who is fastest, and how far behind the next and the last are."""
    first, second, *others = timing.ranked
    count = len(timing.ranked)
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
    """Say how many times as long the slower takes."""
    ratio = slower.median_ms / faster.median_ms
    if ratio >= 10:
        return f"{ratio:,.0f} times"
    return f"{ratio:.1f} times" if ratio >= 1.5 else f"{ratio:.2f} times"


def _speed_method(timing: Timing, pages: str) -> str:
    """Say on what, when and how the times were taken."""
    *fewer, greatest = sorted({len(speed.subject.repeats) for speed in timing.speeds})
    repeats = " or ".join([*map(str, fewer), counted(greatest, "repeat")])
    occasion = timing.occasion
    return (
        f"Timed on {pages} (median size {_kilobytes(statistics.median(occasion.page_sizes))}) on "
        f"{_day(occasion.measured)}: {repeats}, each in a fresh process, one at a time. "
        f"{machine_line(occasion.machine)}."
    )


def _slowest_pages(timing: Timing, names: Sequence[str]) -> str:
    """Name each contender's slowest page."""
    whose: dict[int, list[str]] = {}
    for speed in timing.ranked:
        whose.setdefault(speed.slowest_page, []).append(speed.label)
    each = [f"{names[place]} for {listed(labels)}" for place, labels in whose.items()]
    return f"The slowest of those pages: {'; '.join(each)}." if each else ""


def _split(speed: Speed) -> str:
    """Say how the time divides between building the DOM and reading it, where that is known."""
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


def _noise(timing: Timing, reveal: Reveal) -> str:
    """Say whose times are only a rough guide, and who is too noisy to rank."""
    doubted = defaultdict(list)
    for speed in timing.speeds:
        if speed.doubt and speed.has_figures:
            doubted[speed.doubt].append(speed.label)
    said = []
    for doubt, names in doubted.items():
        whose = "These times" if len(names) == len(timing.speeds) else f"Times for {listed(names)}"
        said.append(f"{whose} are only a rough guide, as {DOUBTS[doubt]}.")
    if noisy := [speed.label for speed in timing.ranked if timing.too_noisy(speed)]:
        said.append(f"Too noisy to rank against their neighbours: {listed(noisy)}.")
        if reveal.team:
            said.append("Measure again with more repeats, on a quiet machine.")
    return " ".join(said)


def _steady_table(timing: Timing) -> Table:
    """Tabulate the times: fastest first, with calls other than the documented ones at the end."""
    pages = "tiny pages" if timing.suite.built_in else "pages"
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
            f"CPU hours for a million {pages}",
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
    pages = len(speed.sizes)
    failed = speed.failed_pages
    if not speed.has_figures:
        return [Cell(f"No figures: it failed on {fraction(failed, pages)} pages.")]
    rank = ""
    if timing.ties(speed):
        rank = "noisy" if timing.too_noisy(speed) else "tie"
    slowest = speed.slowest_page
    about_slowest = _kilobytes(speed.sizes[slowest])
    if speed.failed_on(slowest):
        about_slowest += ", failed"
    answered = fraction(pages - failed - speed.empty_pages, pages)
    return [
        Cell(f"{number(speed.median_ms)} ms", rank, _range_of_repeats(speed, *speed.range_ms)),
        Cell(f"{number(speed.p95_ms)} ms"),
        Cell(f"{number(speed.page_ms[slowest])} ms", note=about_slowest),
        Cell(number(speed.cpu_hours_per_million), note=_range(speed.cpu_hours_interval)),
        Cell(answered, note=f"{failed:,} failed" if failed else ""),
    ]


def _who(speed: Speed) -> Cell:
    """Return a row's first cell. Only the documented call's has the version."""
    cell = _contender_cell(speed.label, speed.subject.contender)
    return cell if speed.subject.route == DOCUMENTED else replace(cell, note="")


def _span_cell(speed: Speed, span: Span, unit: str) -> Cell:
    return Cell(f"{number(span.median)} {unit}", note=_range_of_repeats(speed, span.low, span.high))


def _range_of_repeats(speed: Speed, low: float, high: float) -> str:
    return _range((low, high)) if len(speed.subject.repeats) > 1 else ""


def _range(ends: tuple[float, float] | None) -> str:
    return "–".join(map(number, ends or ()))


def _extremes(sized: _Sized) -> str:
    """Say which installs are the smallest and the largest."""
    count = len(sized)
    least, greatest = sized[0][1].size, sized[-1][1].size
    field = f"Of the {count} that were installed, and not counting Python or Node,"
    if least == greatest:
        return f"{field} each takes {_mebibytes(least)}."

    def those_of(size: int) -> str:
        labels = [label for label, found in sized if found.size == size]
        return f"{listed(labels)} ({_mebibytes(size)})"

    small, large = most("small", count), most("larg", count)
    return f"{field} the {small} is {those_of(least)}, and the {large} {those_of(greatest)}."


def _failures(failed: Sequence[Footprint], reveal: Reveal) -> str:
    """Say which contenders could not be installed."""
    said = f"{listed([label_of(f.contender) for f in failed])} could not be installed."
    if kept := sorted({_day(f.measured) for f in failed if f.contents}):
        said += f" The sizes stored on {listed(kept)} are kept."
    return f"{said} {failed[0].problem}" if reveal.team else said


def _footprint_method(installed: Sequence[Footprint], sized: _Sized) -> str:
    """Say where, when and how the sizes were taken."""
    systems = {f"{f.machine['system'].split()[0]} {f.machine['architecture']}" for f in installed}
    days = {_day(footprint.measured) for footprint in installed}
    runtimes = "".join(
        f" {label} counts its DOM, and also needs {found.runtime}."
        for label, found in sized
        if found.runtime
    )
    return (
        f"Each was installed alone in an empty environment, on {listed(sorted(systems))}, on "
        f"{listed(sorted(days))}. Sizes count neither bytecode nor language extras.{runtimes}"
    )


def _footprint_row(footprint: Footprint) -> list[Cell]:
    who = _contender_cell(label_of(footprint.contender), footprint.contender)
    found = footprint.contents
    if found is None:
        return [who, Cell("Could not be installed.")]
    apart = {
        found.runtime: found.runtime_size,
        "bytecode": found.bytecode_size,
        "language extras": found.extras_size,
    }
    on_disk = f"{found.allocated_size / MIB:.1f}\xa0on\xa0disk" if found.allocated_size else ""
    largest = found.packages[:_LARGEST_PACKAGES]
    return [
        who,
        Cell(_mebibytes(found.size), note=on_disk),
        Cell(str(len(found.packages))),
        Cell(", ".join(f"{name}: {_mebibytes(n)}" for name, n in apart.items() if n) or DASH),
        Cell(", ".join(f"{p.name} {p.size / MIB:.1f}" for p in largest)),
        Cell(found.licence),
    ]


def _packages_table(sized: _Sized) -> Table:
    columns = [Column(title) for title in ("Extractor", "Package", "Version", "MiB", "Licence")]
    rows = [
        list(map(Cell, (label, p.name, p.version, f"{p.size / MIB:.2f}", p.licence)))
        for label, found in sized
        for p in found.packages
    ]
    return Table(columns, rows)


def number(value: float) -> str:
    """Write a number with at most three digits after any leading zeros, and no exponent."""
    places = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{min(max(places, 0), 3)}f}"


def most(stem: str, among: int) -> str:
    """Turn "fast" into "faster" among two, and into "fastest" among more."""
    return stem + ("er" if among == 2 else "est")


def charts() -> ModuleType:
    """Return the module of charts, which is imported only to draw: a terminal needs no Plotly."""
    from sixway.views import charts

    return charts


def _kilobytes(size: float) -> str:
    """Write a number of bytes in kB."""
    return f"{size / 1000:,.{0 if size >= 10_000 else 1}f} kB"


def _mebibytes(size: float) -> str:
    """Write a number of bytes in MiB."""
    return f"{size / MIB:,.1f} MiB"


def _day(when: float) -> str:
    """Write a moment's local date."""
    return time.strftime("%Y-%m-%d", time.localtime(when))


def _contender_cell(label: str, contender: Contender) -> Cell:
    """Return a contender's name in its colour, with its version unless the name has that."""
    version = "" if contender.version in label else contender.version
    return Cell(label, note=version, colour=contender.extractor.colour)
