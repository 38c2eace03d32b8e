"""The cost tables, ready to read."""

import math
from collections.abc import Sequence

from sixway.analysis.cost.figures import Row, footprint_rows
from sixway.analysis.cost.footprints import MIB, Footprint
from sixway.analysis.cost.records import label_of
from sixway.phrases import DASH, fraction
from sixway.views.table import Cell, Column, Table

_LARGEST = 3


def number(value: float) -> str:
    """Three digits at most after any leading zeros, and never an exponent."""
    places = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{min(max(places, 0), 3)}f}"


def kilobytes(size: float) -> str:
    return f"{size / 1000:,.{0 if size >= 10_000 else 1}f} kB"


def footprint_table(footprints: Sequence[Footprint]) -> Table:
    columns = [
        Column("Extractor"),
        Column("Size", "What the install adds to an empty environment, less bytecode and extras."),
        Column("Packages", "The library and all that it brings with it."),
        Column("Not in the size", "Further space that you may need."),
        Column("Largest packages (MiB)"),
        Column("Licence", "The library's own, as its metadata states it."),
    ]
    rows = []
    for footprint in footprints:
        who = footprint.contender
        cells = [_named(label_of(who), who.version, who.extractor.colour)]
        if footprint.contents is None:
            rows.append([*cells, Cell("Could not be installed.")])
            continue
        (row,) = footprint_rows([footprint])
        apart = {
            row["runtime"]: "runtime_mb",
            "bytecode": "bytecode_mb",
            "language extras": "extras_mb",
        }
        more = [f"{name}: {row[key]:.1f} MiB" for name, key in apart.items() if row[key]]
        largest = [f"{p.name} {p.size / MIB:.1f}" for p in footprint.contents.packages[:_LARGEST]]
        blocks = f"{row['allocated_mb']:.1f} in disk blocks" if row["allocated_mb"] else ""
        cells.append(Cell(f"{row['size_mb']:.1f} MiB", note=blocks))
        texts = [str(row["packages"]), ", ".join(more) or DASH, ", ".join(largest), row["licence"]]
        rows.append([*cells, *map(Cell, texts)])
    return Table(columns, rows)


def steady_table(
    speeds: Sequence[Row], sizes: Sequence[int], names: Sequence[str], tiny_pages: bool
) -> Table:
    """Fastest first, with calls other than the documented ones at the end."""
    columns = [
        Column("Extractor"),
        Column("Median page", "After warm-up, with the least and the greatest of the repeats."),
        Column("95th percentile", "One page in twenty takes longer than this."),
        Column("Slowest page", "The slowest page's median over the repeats, with its size."),
        Column(
            f"CPU hours for a million {'tiny ' * tiny_pages}pages",
            "From the mean CPU time on pages like these, with its 95% interval.",
        ),
        Column("Answered", "Pages on which it returned text. Failing never lowers a time."),
    ]
    ordered = sorted(speeds, key=lambda row: (not row["documented"], row["median_ms"] or math.inf))
    return Table(columns, [[_who(row), *_steady_cells(row, sizes, names)] for row in ordered])


def _steady_cells(row: Row, sizes: Sequence[int], names: Sequence[str]) -> list[Cell]:
    failed, pages, slowest = row["failed_pages"], row["pages"], row["slowest_page"]
    if row["median_ms"] is None:
        return [Cell(f"No figures: it failed on {fraction(failed, pages)} pages.")]
    median = [
        _range(row, "median", "ms"),
        row["dom_ms"] and f"DOM {number(row['dom_ms'])}, parse() {number(row['parse_ms'])}",
        "too noisy to rank" if row["too_noisy_to_rank"] else "tie" if row["ties"] else "",
    ]
    which = [
        kilobytes(sizes[slowest]) + ", failed" * row["slowest_failed"],
        _short(names[slowest]) if names else "",
    ]
    low, high = row["cpu_hours_low"], row["cpu_hours_high"]
    return [
        Cell(f"{number(row['median_ms'])} ms", " · ".join(filter(None, median))),
        Cell(f"{number(row['p95_ms'])} ms"),
        Cell(f"{number(row['slowest_ms'])} ms", " · ".join(filter(None, which))),
        Cell(
            number(row["cpu_hours_per_million"]), f"{number(low)} to {number(high)}" if high else ""
        ),
        Cell(
            fraction(pages - failed - row["empty_pages"], pages),
            f"{failed:,} failed" * (failed > 0),
        ),
    ]


def start_table(speeds: Sequence[Row]) -> Table:
    columns = [
        Column("Extractor"),
        Column("Interpreter start", "From launching Python or Node to the first line of a script."),
        Column("Cold import", "Importing the library into a fresh process."),
        Column("First call", "On one small page, with whatever the library loads late."),
        Column("Peak memory", "The most that the whole process held, interpreter included."),
    ]
    parts = [("start", "ms"), ("import", "ms"), ("first_call", "ms"), ("peak", "mb")]
    rows = [
        [_who(row)]
        + [
            Cell(
                f"{number(row[f'{part}_{unit}'])} {unit.replace('mb', 'MiB')}",
                _range(row, part, unit),
            )
            for part, unit in parts
        ]
        for row in speeds
    ]
    return Table(columns, rows)


def _who(row: Row) -> Cell:
    return _named(row["label"], row["version"], row["colour"])


def _named(label: str, version: str, colour: str) -> Cell:
    return Cell(label, note="" if version in label else version, colour=colour)


def _range(row: Row, part: str, unit: str) -> str:
    low, high = (number(row[f"{part}_{end}_{unit}"]) for end in ("low", "high"))
    return f"{low} to {high}" if row["repeats"] > 1 else ""


def _short(name: str) -> str:
    return name if len(name) <= 32 else f"{name[:12]}…{name[-19:]}"
